use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use crate::batch::Batch;
use crate::source::Kind;
use crate::{Error, Hints, Options, Progress, Result, Row, Source};

/// An open source: its columns, and its rows in order. Empty rows are left out.
pub struct Table {
    batch: Arc<Batch>,
    next: usize,
    has_header: bool,
    measures: Vec<usize>,
    statement: Option<String>,
    progress: Progress,
}

impl Table {
    /// Opens a source and finds its header.
    pub fn open(source: Source, options: &Options, hints: &Hints<'_>) -> Result<Self> {
        options.check()?;
        let name = source.name;
        let mut rows = match source.kind {
            Kind::File(path) => std::fs::File::open(path).and_then(read_csv),
            Kind::Reader(reader) => read_csv(reader),
            Kind::Rows(rows) => Ok((1..).zip(rows).collect()),
        }
        .map_err(|cause| Error::Io { name: name.clone(), cause })?;
        let has_header = !(options.no_header || hints.headerless || rows.is_empty());
        let width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);
        let numbers = || (1..=width).map(|number| number.to_string()).collect();
        let columns = if has_header { rows.remove(0).1 } else { numbers() };
        let batch = Arc::new(Batch { name, columns, rows });
        let progress = Progress::default();
        Ok(Self { batch, next: 0, has_header, measures: Vec::new(), statement: None, progress })
    }

    /// The source's name for messages. It never holds a password.
    pub fn name(&self) -> &str {
        &self.batch.name
    }

    /// The column names; `1`, `2`, `3`... where there is no header. An empty source has none.
    pub fn columns(&self) -> &[String] {
        &self.batch.columns
    }

    /// Whether the source names its columns.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The position of the column with this name, in any case.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim().to_lowercase();
        self.columns().iter().position(|column| column.to_lowercase() == name)
    }

    /// The position of a column that the user named, or gave by its number from 1.
    pub fn column(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| Error::NoColumn {
            name: self.name().to_owned(),
            column: name.to_owned(),
            columns: self.columns().to_vec(),
        })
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
        self.batch.rows[self.next..].iter().take(count).map(|row| row.1.clone()).collect()
    }

    /// A handle for a progress bar.
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// Waits up to `timeout` and says whether [`next_row`](Self::next_row) would now return at
    /// once. False means that a pipe is open but silent. It is cheap enough to call for each row.
    pub fn wait(&mut self, _timeout: Duration) -> bool {
        true
    }

    /// The next row, or `None` at the end. Any error here ends the table.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        let index = self.next;
        self.next = self.batch.rows.len().min(index + 1);
        Ok((index < self.next).then_some(Row { batch: &self.batch, index }))
    }
}

fn read_csv(input: impl Read) -> std::io::Result<Vec<(u64, Vec<String>)>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(input);
    let row = |record: csv::StringRecord| {
        (record.position().map_or(0, csv::Position::line), record.iter().map(Into::into).collect())
    };
    Ok(reader.into_records().map(|record| record.map(row)).collect::<Result<_, _>>()?)
}
