use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::batch::Batch;
use crate::feed::Feed;
use crate::{Hints, Options, Result, file};

/// Where rows come from. Nothing is read until [`Table::open`](crate::Table::open).
pub struct Source {
    pub(crate) name: String,
    pub(crate) kind: Kind,
}

pub(crate) enum Kind {
    File(PathBuf),
    Reader(Box<dyn Read + Send>),
    Rows(Vec<Vec<String>>),
}

impl Source {
    /// What a user gives as FILE: a path, `-` for standard input, or a database URL.
    pub fn new(location: &str) -> Self {
        Self::relative_to(location, Path::new(""))
    }

    /// As [`new`](Self::new), with relative paths, those in `sqlite://` URLs too, under `folder`.
    pub fn relative_to(location: &str, folder: &Path) -> Self {
        match location {
            "-" => Self::reader("standard input", std::io::stdin()),
            path => Self::file(folder.join(path)),
        }
    }

    /// A file, whatever its name looks like.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { name: path.display().to_string(), kind: Kind::File(path) }
    }

    /// The bytes of a file. Messages call it `name`.
    pub fn reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.to_owned(), kind: Kind::Reader(Box::new(reader)) }
    }

    /// Rows in memory, read as a file's are: the header, if any, comes first.
    pub fn rows(
        name: &str,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>,
    ) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect();
        Self { name: name.to_owned(), kind: Kind::Rows(rows) }
    }

    /// The name for messages. It never holds a password.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file behind the source, if there is one.
    pub fn path(&self) -> Option<&Path> {
        match &self.kind {
            Kind::File(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn open(self, options: &Options, hints: &Hints<'_>) -> Result<Opened> {
        match self.kind {
            Kind::File(path) => file::open_path(&self.name, &path, options, hints),
            Kind::Reader(reader) => file::open(&self.name, reader, None, options, hints),
            Kind::Rows(rows) => {
                let feed = Feed::spawn(&self.name, move |sink| {
                    let mut batch = Batch::default();
                    for (line, row) in (1..).zip(rows) {
                        for field in &row {
                            batch.push_text(field);
                        }
                        batch.end_row(line);
                        if batch.is_full() {
                            sink.flush(&mut batch)?;
                        }
                    }
                    sink.flush(&mut batch)
                })?;
                Ok(Opened { prefers_point: true, ..Opened::new(feed) })
            }
        }
    }
}

/// Reads a source again from its first line.
pub(crate) type Reopen = Box<dyn Fn() -> Result<Feed<Batch>> + Send>;

/// A source whose rows have started to arrive.
pub(crate) struct Opened {
    pub feed: Feed<Batch>,
    pub progress: Progress,
    pub reopen: Option<Reopen>,
    /// It may fall silent for any length of time.
    pub is_live: bool,
    /// Whoever writes such a source means `1.234` to be a fraction.
    pub prefers_point: bool,
}

impl Opened {
    pub fn new(feed: Feed<Batch>) -> Self {
        let progress = Progress::default();
        Self { feed, progress, reopen: None, is_live: false, prefers_point: false }
    }
}

/// How far reading has come. A clone follows the same table, from any thread.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub(crate) read: Arc<AtomicU64>,
    pub(crate) total: Option<u64>,
}

impl Progress {
    /// The bytes read so far.
    pub fn bytes_read(&self) -> u64 {
        self.read.load(Ordering::Relaxed)
    }

    /// The bytes in all, where that is known.
    pub fn bytes_total(&self) -> Option<u64> {
        self.total
    }
}
