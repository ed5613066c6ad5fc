//! Committing batches one after another, and keeping the accounts.

use std::time::{Duration, Instant};

use super::axis::Kind;
use super::batch::Batch;
use super::ledger::{Entry, Fate, Progress};
use super::reader::stopping_option;
use super::rejects::{Reject, RejectFile};
use super::repeats::Repeats;
use super::sender::Sender;
use super::{LoadOptions, Summary};
use crate::Result;
use crate::error::refuse;
use crate::load::Observer;

pub(super) struct Committer<'a> {
    sender: Sender<'a>,
    source: String,
    options: &'a LoadOptions,
    observer: &'a dyn Observer,
    measure_columns: Vec<usize>,
    rejects: Option<RejectFile>,
    progress: Progress,
    /// The rows rejected by earlier runs, which do not count against the limit.
    rejected_before: u64,
    repeats: Repeats,
    /// When the rate limit lets the next batch go.
    due: Instant,
}

impl<'a> Committer<'a> {
    pub(super) fn new(
        sender: Sender<'a>,
        source: String,
        headers: &[String],
        measure_columns: Vec<usize>,
        options: &'a LoadOptions,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let mut progress = sender.ledger().progress.clone();
        progress.summary.resumed = progress.summary.rows;
        progress.summary.repeated_is_minimum |= progress.summary.rows > 0;
        let open = |path| RejectFile::open(path, headers, progress.reject_bytes);
        Ok(Self {
            sender,
            source,
            options,
            observer,
            measure_columns,
            rejects: options.check.rejects.as_deref().map(open).transpose()?,
            rejected_before: progress.summary.rejected,
            progress,
            repeats: Repeats::default(),
            due: Instant::now(),
        })
    }

    pub(super) fn commit(&mut self, batch: &Batch) -> Result<()> {
        let outcome = self.try_commit(batch);
        self.observer.progress(&self.progress.summary);
        self.rejects.as_mut().map(RejectFile::flush).transpose()?;
        outcome
    }

    pub(super) fn finish(mut self) -> Result<Summary> {
        if self.options.clear && !self.progress.cleared && !self.options.allow_empty {
            refuse!(
                "{} holds no row to write, so --clear would only empty the cube; give \
                 --allow-empty if that is meant",
                self.source
            );
        }
        self.clear_once()?;
        self.progress.finished = true;
        self.save()?;
        Ok(self.progress.summary)
    }

    fn try_commit(&mut self, batch: &Batch) -> Result<()> {
        let rows = batch.rows.len();
        if self.sender.ledger().batch.is_none() {
            if !batch.items.is_empty() {
                self.clear_once()?;
            }
            let (slots, digest) = (rows * batch.measures, batch.digest);
            self.sender.ledger().record(Entry::Batch { rows, slots, digest })?;
        }
        self.keep_pace(rows);
        let rejected = self.rejected_now() + batch.rejects.len() as u64;
        let earlier_run = self.sender.ledger().refused();
        let allowed = self.options.allowed_rejects().saturating_sub(rejected);
        let sent = self.sender.send(batch, allowed.saturating_add(earlier_run));
        self.rejected_before += earlier_run;
        let (complete, last_reject) = self.account(batch)?;
        sent?;
        if complete {
            if self.options.checkpoint.is_some() && !self.options.dry_run {
                self.progress.landmarks.update(&self.sender.lanes[0], batch)?;
            }
            (self.progress.digest, self.progress.finished) = (batch.digest, false);
            self.save()?;
        }
        if let Some((row, reject, option)) = &batch.fatal
            && complete
        {
            self.progress.summary.rows += 1;
            self.reject(&row.to_vec(), reject, false)?;
            return Err(reject.stop(&self.source, option));
        }
        match last_reject {
            Some(reject) => match stopping_option(self.options, &reject, self.rejected_now()) {
                Some(option) => Err(reject.stop(&self.source, option)),
                None => Ok(()),
            },
            None => Ok(()),
        }
    }

    fn rejected_now(&self) -> u64 {
        self.progress.summary.rejected.saturating_sub(self.rejected_before)
    }

    fn clear_once(&mut self) -> Result<()> {
        if self.options.clear && !self.progress.cleared {
            if !self.options.dry_run {
                self.sender.lanes[0].clear()?;
            }
            self.progress.cleared = true;
            self.save()?;
        }
        Ok(())
    }

    fn keep_pace(&mut self, rows: usize) {
        if let Some(rate) = self.options.rate_limit.filter(|_| !self.options.dry_run) {
            let share = Duration::from_secs_f64(rows as f64 / f64::from(rate.get()));
            self.due = (self.due + share).max(Instant::now());
            std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        }
    }

    fn save(&mut self) -> Result<()> {
        if let Some(file) = &mut self.rejects {
            self.progress.reject_bytes = file.flush()?;
        }
        let mut ledger = self.sender.ledger();
        let recent = std::mem::take(&mut ledger.progress.recent);
        ledger.record(Entry::Progress(Progress { recent, ..self.progress.clone() }))
    }

    /// Counts and reports the batch. Returns whether every value has its fate, and the last reject.
    fn account(&mut self, batch: &Batch) -> Result<(bool, Option<Reject>)> {
        let ledger = self.sender.ledger();
        let summary = &mut self.progress.summary;
        summary.rows += batch.rows.len() as u64;
        summary.skipped += batch.skipped;
        summary.defaulted += batch.defaulted;
        summary.created += batch.created.len() as u64;
        for (dimension, name) in &batch.created {
            self.observer.created(dimension, name);
        }
        let whole_rows = batch.rejects.iter().map(|(row, reject)| (*row, None, reject.clone()));
        let mut rejects: Vec<_> = whole_rows.collect();
        let (mut complete, mut written) = (true, Vec::with_capacity(batch.items.len()));
        for (at, item) in batch.items.iter().enumerate() {
            match ledger.fates.get(item.slot as usize) {
                Some(Fate::Written) => {
                    let is_total = item.kind == Kind::Total;
                    *(if is_total { &mut summary.splashed } else { &mut summary.written }) += 1;
                    written.push(batch.cell_hash(at));
                }
                Some(Fate::Refused) => {
                    let reason = ledger.refusals.get(&item.slot).cloned().unwrap_or_default();
                    let measure = Some(item.slot as usize % batch.measures);
                    rejects.push((
                        batch.row_of(at),
                        measure,
                        Reject::new(batch.line_of(at), reason),
                    ));
                }
                _ => complete = false,
            }
        }
        drop(ledger);
        self.repeats.count(&written, summary);
        rejects.sort_by_key(|(row, ..)| *row);
        for (row, measure, reject) in &rejects {
            let kept = self.rejects.as_ref().and_then(|_| batch.rows.get(*row));
            let mut fields = kept.map(|row| row.to_vec()).unwrap_or_default();
            // The row's other values are written, and must not be loaded again with this one.
            for (other, &column) in self.measure_columns.iter().enumerate() {
                if let Some(field) =
                    fields.get_mut(column).filter(|_| measure.is_some_and(|it| it != other))
                {
                    field.clear();
                }
            }
            self.reject(&fields, reject, true)?;
        }
        Ok((complete, rejects.pop().map(|(.., reject)| reject)))
    }

    fn reject(&mut self, fields: &[String], reject: &Reject, announce: bool) -> Result<()> {
        self.progress.summary.rejected += 1;
        if announce {
            self.observer.rejected(reject);
        }
        self.rejects.as_mut().map_or(Ok(()), |file| file.write(fields, &reject.message))
    }
}
