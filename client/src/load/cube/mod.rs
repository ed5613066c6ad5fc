//! Checking and loading fact rows, as tPaloCheckElements and tPaloOutputMulti do.
//!
//! The caller's thread reads rows into batches while a second one commits the batch before.

mod axis;
mod batch;
mod check;
mod columns;
mod committer;
mod landmarks;
mod ledger;
mod locator;
mod options;
mod reader;
mod rejects;
mod repeats;
mod sender;
mod spellings;
mod witness;

use std::path::Path;
use std::sync::mpsc;

use palomino_table::Source;
use serde::{Deserialize, Serialize};

pub use check::check_cube;
pub use options::{Action, CheckOptions, LoadOptions, OnEmpty, OnMissing};
pub use rejects::{Miss, Reject};
pub use repeats::TRACKED_CELLS;

use super::Observer;
use crate::error::refuse;
use crate::{Cube, Result};
use batch::Batch;
use columns::Columns;
use committer::Committer;
use ledger::Ledger;
use locator::{Locator, Model};
use reader::Reader;
use sender::Sender;

/// What became of the rows. With several measure columns, all but `rows` count each value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Summary {
    /// The rows read.
    pub rows: u64,
    /// Written to a base or text cell.
    pub written: u64,
    /// Written to a consolidated cell.
    pub splashed: u64,
    /// Left out because the value is empty.
    pub skipped: u64,
    /// Rejected.
    pub rejected: u64,
    /// Written to a cell that an earlier row had written.
    pub repeated: u64,
    /// There may be more repeats: the load has over [`TRACKED_CELLS`] cells, or was resumed.
    pub repeated_is_minimum: bool,
    /// The rows in which a default stood in for a name.
    pub defaulted: u64,
    /// The elements created.
    pub created: u64,
    /// The rows that earlier runs had dealt with. The other counts include them.
    pub resumed: u64,
}

/// Writes the rows of a source to a cube, in their order and in bounded memory.
///
/// A bad row costs only itself. A load that stops has written the rows before the one at fault.
/// A lost connection or an expired session never makes a value count twice or go missing.
pub fn load_cube(
    cube: &Cube,
    source: Source,
    options: &LoadOptions,
    observer: &dyn Observer,
) -> Result<Summary> {
    options.check()?;
    let checkpoint = options.checkpoint.as_deref().filter(|_| !options.dry_run);
    rejects::check_distinct(source.path(), options.check.rejects.as_deref())?;
    let model = Model::fetch(cube, &options.check)?;
    let mut table = model.open(source, &options.check)?;
    let needs_values = options.action != Action::Delete;
    let columns = Columns::new(&table, &model.elements, &options.check, needs_values)?;
    let locator = Locator::new(
        &model,
        &columns,
        &options.check,
        options.on_missing(),
        &options.create_under,
    )?;
    let ledger = match checkpoint {
        Some(path) => Ledger::open(path, describe(cube, &columns, options))?,
        None => Ledger::default(),
    };
    rejects::check_distinct(checkpoint, options.check.rejects.as_deref())?;
    observer.opened(&mut table);

    let (name, headers) = (table.name().to_owned(), table.columns().to_vec());
    let mut reader = Reader::new(table, locator, options);
    let sender = Sender::new(cube, &model.elements, options, ledger);
    let interrupted = match checkpoint {
        Some(path) => resume(&mut reader, &sender, &name, path)?,
        None => None,
    };
    let measures = columns.measures.iter().map(|measure| measure.column).collect();
    let mut committer = Committer::new(sender, name, &headers, measures, options, observer)?;
    run(&mut reader, &mut committer, interrupted, cube)?;
    committer.finish()
}

fn run(
    reader: &mut Reader<'_>,
    committer: &mut Committer<'_>,
    mut first: Option<Batch>,
    cube: &Cube,
) -> Result<()> {
    std::thread::scope(|scope| {
        let (batches, inbox) = mpsc::sync_channel::<Batch>(1);
        let commits = scope.spawn(|| inbox.into_iter().try_for_each(|it| committer.commit(&it)));
        let mut feed = || {
            while (first.is_some() || !reader.ended) && !commits.is_finished() {
                let mut batch = first.take().unwrap_or_else(|| reader.read(None));
                reader.create_elements(&mut batch)?;
                reader.spell_out(&mut batch, cube);
                if !batch.rows.is_empty() || batch.fatal.is_some() {
                    // If the committer is gone, it has the error to tell.
                    drop(batches.send(batch));
                }
            }
            reader.failure.take().map_or(Ok(()), Err)
        };
        let fed = feed();
        drop(batches);
        crate::join(commits).and(fed)
    })
}

/// Brings the reader to where the checkpoint is, and returns the batch that was under way.
fn resume(
    reader: &mut Reader<'_>,
    sender: &Sender<'_>,
    source: &str,
    path: &Path,
) -> Result<Option<Batch>> {
    let (progress, under_way) = {
        let ledger = sender.ledger();
        (ledger.progress.clone(), ledger.batch)
    };
    let done = progress.summary.rows;
    let same_start = reader.skip(done)? == progress.digest || done == 0;
    let batch = under_way.filter(|_| same_start).map(|(rows, _)| reader.read(Some(rows)));
    reader.failure.take().map_or(Ok(()), Err)?;
    if !same_start || batch.as_ref().map(|it| it.digest) != under_way.map(|it| it.1) {
        refuse!(
            "{source} does not begin with the rows that the checkpoint {} has loaded; to load it \
             from its first row, delete the checkpoint",
            path.display()
        );
    }
    progress.landmarks.check(&sender.lanes[0], batch.as_ref())?;
    if !progress.finished && sender.ledger().in_doubt.is_empty() {
        witness::check_undisturbed(&sender.lanes[0], &progress.recent)?;
    }
    sender.settle_doubts()?;
    Ok(batch)
}

/// What must stay the same for a checkpoint to apply.
fn describe(cube: &Cube, columns: &Columns, options: &LoadOptions) -> String {
    let feeds = columns.feeds.iter().map(|feed| match feed {
        columns::Feed::Column(column) => format!("column {}", column.index + 1),
        columns::Feed::Fixed(name) => palomino_protocol::name::fold(name).into(),
        columns::Feed::Measures => "measures".to_owned(),
    });
    let measures = columns.measures.iter().map(|it| format!("value {}", it.column + 1));
    format!(
        "{}/{} ({}) add {} splash {} action {}",
        cube.database().name,
        cube.name,
        feeds.chain(measures).collect::<Vec<_>>().join(", "),
        options.add,
        options.splash.number(),
        options.action as u8
    )
}
