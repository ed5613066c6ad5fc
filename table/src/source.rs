use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::batch::Batch;
use crate::feed::Feed;
use crate::header::{self, Header};
use crate::{Error, Hints, Options, Result, file, sql};

/// Where rows come from. Nothing is read until [`Table::open`](crate::Table::open).
pub struct Source {
    name: String,
    kind: Kind,
    /// What relative paths in URLs start from.
    folder: PathBuf,
}

enum Kind {
    File(PathBuf),
    Reader(Box<dyn Read + Send>),
    Rows(Vec<Vec<String>>),
    Database(String),
}

impl Source {
    /// What a user gives as FILE: a path, `-` for standard input, or a database URL.
    pub fn new(location: &str) -> Self {
        Self::relative_to(location, Path::new(""))
    }

    /// As [`new`](Self::new), with relative paths, those in `sqlite://` URLs too, under `folder`.
    pub fn relative_to(location: &str, folder: &Path) -> Self {
        let is_url = location.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/'));
        let source = match location {
            "-" => Self::reader("standard input", std::io::stdin()),
            url if is_url => Self::of(sql::redact(url), Kind::Database(url.to_owned())),
            path => Self::file(folder.join(path)),
        };
        Self { folder: folder.to_owned(), ..source }
    }

    fn of(name: String, kind: Kind) -> Self {
        Self { name, kind, folder: PathBuf::new() }
    }

    /// A file, whatever its name looks like.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::of(path.display().to_string(), Kind::File(path))
    }

    /// The bytes of a file. Messages call it `name`.
    pub fn reader(name: &str, reader: impl Read + Send + 'static) -> Self {
        Self::of(name.to_owned(), Kind::Reader(Box::new(reader)))
    }

    /// Rows in memory, read as a file's are: the header, if any, comes first.
    pub fn rows(
        name: &str,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>,
    ) -> Self {
        let rows = rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect();
        Self::of(name.to_owned(), Kind::Rows(rows))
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

    /// Starts reading, and finds the header. The feed holds only data, with its keys looked up.
    pub(crate) fn open(self, options: &Options, hints: &Hints<'_>) -> Result<(Opened, Header)> {
        let Self { name, kind, folder } = self;
        let url = if let Kind::Database(url) = &kind { Some(url.clone()) } else { None };
        if url.is_some() && options.describes_file() {
            let reason =
                "--separator, --encoding, --header-line, --no-header and --sheet are for files";
            return Err(Error::Options(format!("{name} is a database, but {reason}")));
        } else if url.is_none() && options.selects() {
            let reason = "--query, --table and the options that go with them need a database URL";
            return Err(Error::Options(format!("{name} is a file, but {reason}")));
        }
        let keyed = options.lookup.iter().filter_map(|lookup| Some(lookup.split_once('=')?.0));
        let columns: Vec<&str> = hints.columns.iter().copied().chain(keyed).collect();
        let hints = &Hints { columns: &columns, ..*hints };
        let mut opened = match kind {
            Kind::File(path) => file::open_path(&name, &path, options, hints)?,
            Kind::Reader(reader) => file::open(&name, reader, None, options, hints)?,
            Kind::Rows(rows) => {
                Opened { prefers_point: true, ..Opened::new(feed_rows(&name, rows)?) }
            }
            Kind::Database(url) => sql::open(&url, &folder, options)?,
        };
        let header = match opened.header.take() {
            Some(header) => header,
            None => header::take(&name, &mut opened.feed, options, hints)?,
        };
        if !header.spacers.is_empty() {
            let (mut feed, spacers) = (opened.feed, header.spacers.clone());
            opened.reopen = None;
            opened.feed = Feed::spawn(&name, move |sink| {
                while let Some(batch) = feed.take()? {
                    sink.flush(&mut batch.without(&spacers))?;
                }
                Ok(())
            })?;
        }
        if !options.lookup.is_empty() {
            let url = options.lookup_in.clone().or(url).ok_or_else(|| {
                Error::Options(format!("{name} is a file, so --lookup needs --lookup-in URL"))
            })?;
            opened = sql::look_up(opened, (&name, &header.columns), options, (url, folder))?;
        }
        Ok((opened, header))
    }
}

fn feed_rows(name: &str, rows: Vec<Vec<String>>) -> Result<Feed<Batch>> {
    Feed::spawn(name, move |sink| {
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
    })
}

/// Reads a source again from its first line.
pub(crate) type Reopen = Box<dyn Fn() -> Result<Feed<Batch>> + Send>;

/// A source whose rows have started to arrive.
pub(crate) struct Opened {
    pub feed: Feed<Batch>,
    /// Known from the start where the source describes itself.
    pub header: Option<Header>,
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
        Self { feed, header: None, progress, reopen: None, is_live: false, prefers_point: false }
    }
}

/// How far reading has come. A clone follows the same table, from any thread.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub(crate) read: Arc<AtomicU64>,
    pub(crate) total: Option<u64>,
    pub(crate) lookups: Arc<AtomicU64>,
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

    /// The queries sent so far to look up keys.
    pub fn lookup_queries(&self) -> u64 {
        self.lookups.load(Ordering::Relaxed)
    }
}
