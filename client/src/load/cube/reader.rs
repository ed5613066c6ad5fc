//! Reading fact rows into batches.

use std::time::{Duration, Instant};

use palomino_protocol::{SplashMode, name};
use palomino_table::{Row, Table};
use xxhash_rust::xxh3::Xxh3Default;

use super::axis::Kind;
use super::batch::{Batch, Item};
use super::locator::Locator;
use super::rejects::Reject;
use super::{Action, LoadOptions, OnEmpty, OnMissing};
use crate::load::commit_size;
use crate::{Cube, Result};

/// How long a row from an open pipe waits for others to join its batch.
const LINGER: Duration = Duration::from_millis(200);
/// The most values in a batch that has grown.
const LARGEST_GROWTH: usize = 250_000;

pub(super) struct Reader<'a> {
    table: Table,
    pub(super) ended: bool,
    /// The failure of the source that ended the last batch.
    pub(super) failure: Option<crate::Error>,
    batch_size: usize,
    /// The links that were sent for the last batch's new elements.
    links: usize,
    cells: Cells<'a>,
    digest: Option<Xxh3Default>,
    rejected: u64,
}

/// Turns a row into its cells.
struct Cells<'a> {
    locator: Locator<'a>,
    options: &'a LoadOptions,
    /// The values of the current row, by measure.
    values: Vec<(usize, Kind, f64)>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(table: Table, locator: Locator<'a>, options: &'a LoadOptions) -> Self {
        // Under a rate limit, small batches keep the flow even.
        let most = options.rate_limit.map_or(usize::MAX, |rate| rate.get().div_ceil(10) as usize);
        let most = most.min(10_000_000 / locator.targets.len().max(1));
        Self {
            table,
            ended: false,
            failure: None,
            batch_size: commit_size(options.commit_size).min(most).max(1),
            links: 0,
            cells: Cells { locator, options, values: Vec::new() },
            digest: options.checkpoint.as_ref().map(|_| Xxh3Default::new()),
            rejected: 0,
        }
    }

    /// Passes over the rows that an earlier run has dealt with, and returns their digest.
    pub(super) fn skip(&mut self, rows: u64) -> Result<u64> {
        for _ in 0..rows {
            let Some(row) = self.table.next_row()? else { break };
            absorb(self.digest.as_mut(), &row);
        }
        Ok(self.digest.as_ref().map_or(0, Xxh3Default::digest))
    }

    /// The next batch, which is short or empty if a pipe falls silent. To repeat a batch of an
    /// earlier run, give its number of rows.
    pub(super) fn read(&mut self, repeat: Option<usize>) -> Batch {
        let (size, locator) = (repeat.unwrap_or_else(|| self.next_size()), &self.cells.locator);
        let (width, measures) = (locator.axes.len(), locator.targets.len().max(1));
        let room = size.min(crate::load::DEFAULT_COMMIT_SIZE);
        let mut batch = Batch {
            width,
            measures,
            items: Vec::with_capacity(room),
            paths: Vec::with_capacity(room * width),
            ..Batch::default()
        };
        if let Err(error) = self.fill(&mut batch, size, repeat.is_some()) {
            (self.ended, self.failure) = (true, Some(error));
        }
        batch.digest = self.digest.as_ref().map_or(0, Xxh3Default::digest);
        batch
    }

    /// A parent's children are sent whole for each batch that adds to them. Batches that grow with
    /// that list keep the work in proportion to the rows.
    fn next_size(&self) -> usize {
        let Cells { locator, options, .. } = &self.cells;
        let is_stated = options.commit_size.is_some() || options.rate_limit.is_some();
        let grown = self.links.min(LARGEST_GROWTH / locator.targets.len().max(1));
        if is_stated { self.batch_size } else { self.batch_size.max(grown) }
    }

    fn fill(&mut self, batch: &mut Batch, size: usize, is_repeat: bool) -> Result<()> {
        let deadline = Instant::now() + LINGER;
        while batch.rows.len() < size {
            if !is_repeat && !self.table.wait(Duration::ZERO) {
                let left = deadline.saturating_duration_since(Instant::now());
                if left.is_zero() || !self.table.wait(left) {
                    break;
                }
            }
            let Some(row) = self.table.next_row()? else {
                self.ended = true;
                break;
            };
            if let Some(reject) = self.cells.add(&row, batch)? {
                self.rejected += 1;
                let stop = stopping_option(self.cells.options, &reject, self.rejected);
                if let Some(option) = stop.filter(|_| !is_repeat) {
                    // The row stays outside the checkpoint, so that it can be mended.
                    (self.ended, batch.fatal) = (true, Some((row.save(), reject, option)));
                    break;
                }
                batch.rejects.push((batch.rows.len(), reject));
            }
            absorb(self.digest.as_mut(), &row);
            batch.rows.push(&row);
        }
        Ok(())
    }

    /// Writes a batch's request now, so that it can go out as soon as the last one is answered.
    pub(super) fn spell_out(&self, batch: &mut Batch, cube: &Cube) {
        let options = self.cells.options;
        if options.connections() == 1 {
            batch.whole_form = Some(batch.form(cube, &options.write(), 0..batch.items.len()));
        }
    }

    /// Creates the elements that a batch needs.
    pub(super) fn create_elements(&mut self, batch: &mut Batch) -> Result<()> {
        self.links = 0;
        if batch.items.is_empty() {
            return Ok(());
        }
        for (at, axis) in self.cells.locator.axes.iter_mut().enumerate() {
            let names = axis.take_uncreated();
            if !self.cells.options.dry_run {
                let ids = batch.paths.iter_mut().skip(at).step_by(batch.width);
                self.links += axis.create(&names, ids)?;
            }
            batch.created.extend(names.into_iter().map(|name| (axis.name().to_owned(), name)));
        }
        Ok(())
    }
}

/// The option under which a load stops at its `count`-th reject, if there is one.
pub(super) fn stopping_option(
    options: &LoadOptions,
    reject: &Reject,
    count: u64,
) -> Option<&'static str> {
    if options.check.on_missing == Some(OnMissing::Stop) && !reject.misses.is_empty() {
        return Some("--on-missing stop");
    }
    let option = if options.die_on_error { "--die-on-error" } else { "--error-limit" };
    (count > options.allowed_rejects()).then_some(option)
}

#[inline]
fn absorb(digest: Option<&mut Xxh3Default>, row: &Row<'_>) {
    let Some(digest) = digest else { return };
    for field in row.fields() {
        digest.update(field.as_bytes());
        digest.update(&[0xff]);
    }
    digest.update(&[0xfe]);
}

impl Cells<'_> {
    /// Adds all of a row's cells to the batch, or none.
    #[inline]
    fn add(&mut self, row: &Row<'_>, batch: &mut Batch) -> Result<Option<Reject>> {
        if let Some(reject) = self.locator.locate(row)? {
            return Ok(Some(reject));
        }
        let reject = |message: &str| Ok(Some(Reject::new(row.line(), message)));
        let deletes = self.options.action == Action::Delete;
        self.values.clear();
        for measure in 0..batch.measures {
            let kind = self.locator.kind(measure);
            let value = match self.locator.targets.get(measure).filter(|_| !deletes) {
                None => Some(0.0),
                Some(target) if kind == Kind::Text => match row.text(target.column) {
                    "" => None,
                    text => match name::check_text(text) {
                        Ok(()) => Some(0.0),
                        Err(error) => return reject(&error.message),
                    },
                },
                Some(target) => match row.number(target.column) {
                    Ok(number) => number,
                    Err(error) => return Reject::for_field(row, error).map(Some),
                },
            };
            match (value, self.options.on_empty) {
                (None, OnEmpty::Skip) => {}
                (None, OnEmpty::Reject) => return reject("the value is empty"),
                _ if kind == Kind::Total && self.options.splash == SplashMode::Disable => {
                    return reject("the cell is consolidated, and splashing is disabled");
                }
                (None, _) if kind == Kind::Total && self.options.splash == SplashMode::Add => {
                    return reject("--splash add cannot clear a consolidated cell");
                }
                _ => self.values.push((measure, kind, value.unwrap_or(0.0))),
            }
        }
        for &(measure, kind, number) in &self.values {
            let slot = (batch.rows.len() * batch.measures + measure) as u32;
            batch.items.push(Item { slot, kind, number, text: batch.texts.len() as u32 });
            batch.paths.extend_from_slice(self.locator.path(measure));
            if kind == Kind::Text {
                let target = self.locator.targets.get(measure).filter(|_| !deletes);
                batch.texts.push(target.map_or("", |it| row.text(it.column)).to_owned());
            }
        }
        batch.skipped += (batch.measures - self.values.len()) as u64;
        batch.defaulted += u64::from(!self.locator.defaulted.is_empty());
        Ok(None)
    }
}
