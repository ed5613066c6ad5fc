use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use palomino_protocol::name::same;

use crate::batch::Batch;
use crate::convention::{Convention, Set, Spelling};
use crate::feed::{Arrival, FOREVER};
use crate::row::Block;
use crate::source::Opened;
use crate::{Error, Hints, Options, Progress, Result, Row, Source};

/// How much of a source that cannot be read twice is held while a column's convention is open.
const LOOK_AHEAD_BYTES: usize = 64 << 20;
/// How long a pipe is given to settle a convention, with and without a custom to go by.
const LOOK_AHEAD_TIMES: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(5)];

/// What all the rows of a table share.
pub(crate) struct Layout {
    pub columns: Vec<String>,
    pub is_ragged: bool,
    pub prefers_point: bool,
    /// The conventions that the options state, for numbers and for dates.
    pub given: [Option<Set>; 2],
    /// Those of each column, and last those of any fields beyond.
    conventions: Vec<[Convention; 2]>,
}

impl Layout {
    #[inline]
    pub fn convention<T: Spelling>(&self, column: usize) -> &Convention {
        &self.conventions[column.min(self.columns.len())][T::SLOT]
    }
}

/// An open source: its columns, and its rows in order. Empty rows are left out.
pub struct Table {
    name: String,
    has_header: bool,
    first_line: u64,
    measures: Vec<usize>,
    statement: Option<String>,
    block: Arc<Block>,
    next: usize,
    /// A row looks ahead through it while it borrows the table.
    source: RefCell<Opened>,
}

impl Table {
    /// Opens a source and finds its header.
    pub fn open(source: Source, options: &Options, hints: &Hints<'_>) -> Result<Self> {
        options.check()?;
        let name = source.name().to_owned();
        let (source, header) = source.open(options, hints)?;
        let layout = Layout {
            conventions: (0..=header.columns.len()).map(|_| Default::default()).collect(),
            columns: header.columns,
            is_ragged: hints.headerless,
            prefers_point: source.prefers_point,
            given: [
                options.decimal.map(|mark| 1 << mark as u8),
                options.date_order.map(|order| 1 << order as u8),
            ],
        };
        Ok(Self {
            name,
            has_header: header.is_present,
            first_line: header.first_line,
            measures: header.measures,
            statement: header.statement,
            block: Arc::new(Block { batch: Batch::default(), layout: Arc::new(layout) }),
            next: 0,
            source: RefCell::new(source),
        })
    }

    /// The source's name for messages. It never holds a password.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The column names; `1`, `2`, `3`... where there is no header. An empty source has none.
    pub fn columns(&self) -> &[String] {
        &self.block.layout.columns
    }

    /// Whether the source names its columns.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The position of the column with this name, in any case.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.columns().iter().position(|column| same(column, name.trim()))
    }

    /// The position of a column that the user named, or gave by its number from 1.
    pub fn column(&self, name: &str) -> Result<usize> {
        position(&self.name, self.columns(), name)
    }

    /// The columns that hold the results of `--aggregate`. Each is a measure, named by its column.
    pub fn measures(&self) -> &[usize] {
        &self.measures
    }

    /// The statement that a database was sent, for a dry run.
    pub fn statement(&self) -> Option<&str> {
        self.statement.as_deref()
    }

    /// Up to `count` of the next rows, for a dry run. They are still to be read afterwards.
    pub fn preview(&mut self, count: usize) -> Vec<Vec<String>> {
        let feed = &mut self.source.get_mut().feed;
        feed.is_ready(FOREVER);
        let current = (self.next..self.block.batch.len()).map(|row| (&self.block.batch, row));
        let later =
            feed.queue.iter().flat_map(|batch| (0..batch.len()).map(move |row| (batch, row)));
        let rows = current.chain(later).take(count);
        rows.map(|(batch, row)| batch.texts(row).map(str::to_owned).collect()).collect()
    }

    /// A handle for a progress bar.
    pub fn progress(&self) -> Progress {
        self.source.borrow().progress.clone()
    }

    /// Waits up to `timeout` and says whether [`next_row`](Self::next_row) would now return at
    /// once. False means that a pipe is open but silent. It is cheap enough to call for each row.
    #[inline]
    pub fn wait(&mut self, timeout: Duration) -> bool {
        let source = self.source.get_mut();
        self.next < self.block.batch.len() || !source.is_live || source.feed.is_ready(timeout)
    }

    /// The next row, or `None` at the end. Any error here ends the table.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        while self.next == self.block.batch.len() {
            let Some(batch) = self.source.get_mut().feed.take()? else { return Ok(None) };
            self.block = Arc::new(Block { batch, layout: Arc::clone(&self.block.layout) });
            self.next = 0;
        }
        let (block, index) = (&self.block, self.next);
        self.next += 1;
        Ok(Some(Row { table: self, block, index, fields: block.batch.fields(index) }))
    }

    /// Shows other batches to `settles` until it is content: all of a file, by reading it again,
    /// and of anything else as much as may be held and waited for.
    pub(crate) fn look_ahead(&self, hurry: bool, settles: &dyn Fn(&Batch) -> bool) -> Result<()> {
        let source = &mut *self.source.borrow_mut();
        if let Some(reopen) = &source.reopen {
            let mut feed = reopen()?;
            while let Some(mut batch) = feed.take()? {
                batch.drop_before(self.first_line);
                if settles(&batch) {
                    break;
                }
            }
            return Ok(());
        }
        let patience = if source.is_live { LOOK_AHEAD_TIMES[usize::from(!hurry)] } else { FOREVER };
        let start = Instant::now();
        let (mut seen, mut bytes) = (0, 0);
        while bytes < LOOK_AHEAD_BYTES {
            if let Some(batch) = source.feed.queue.get(seen) {
                if settles(batch) {
                    break;
                }
                (seen, bytes) = (seen + 1, bytes + batch.bytes());
            } else if source.feed.receive(patience.saturating_sub(start.elapsed())) != Arrival::Item
            {
                break;
            }
        }
        Ok(())
    }
}

/// The position of a column that is given by name or by number.
pub(crate) fn position(source: &str, columns: &[String], wanted: &str) -> Result<usize> {
    let wanted = wanted.trim();
    let by_number =
        || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < columns.len());
    let found = columns.iter().position(|column| same(column, wanted)).or_else(by_number);
    found.ok_or_else(|| Error::NoColumn {
        name: source.to_owned(),
        column: wanted.to_owned(),
        columns: columns.to_vec(),
    })
}
