//! Rows from SQLite, PostgreSQL and MySQL. A connection lives on the thread of its feed, since
//! the drivers block.

mod address;
mod lookup;
mod mysql;
mod postgres;
mod select;
mod sqlite;
mod statement;
mod token;

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

pub(crate) use address::redact;
pub(crate) use lookup::look_up;

use crate::batch::Batch;
use crate::feed::{FOREVER, Feed};
use crate::header::Header;
use crate::source::Opened;
use crate::{Error, Options, Result};
use address::Address;
use lookup::Lookup;
use select::Select;
use statement::{Scope, Statement};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Sqlite,
    Postgres,
    Mysql,
}

/// What a driver says went wrong. It never holds the password.
type Fault = Box<dyn std::error::Error>;

/// A session that can only read.
trait Connection {
    /// The names of a statement's columns, without running it.
    fn describe(&mut self, statement: &Statement) -> Result<Vec<String>, Fault>;

    /// Adds each row's fields to `batch`, then calls `end_row`, until that says to stop.
    fn run(
        &mut self,
        statement: &Statement,
        batch: &mut Batch,
        end_row: &mut dyn FnMut(&mut Batch) -> bool,
    ) -> Result<(), Fault>;

    /// The statement that fetches `key, name` for these keys.
    fn lookup(&mut self, names: &lookup::Names, keys: &[&str]) -> Result<Statement, Fault>;
}

/// A connection, and what its errors are called.
struct Database {
    name: String,
    dialect: Dialect,
    connection: Box<dyn Connection>,
}

impl Database {
    fn connect(url: &str, folder: &Path) -> Result<Self> {
        let name = redact(url);
        let address = Address::parse(url, folder)?;
        let connection = match &address {
            Address::Sqlite(path) => sqlite::connect(path),
            Address::Server(server) if server.dialect == Dialect::Postgres => {
                postgres::connect(server)
            }
            Address::Server(server) => mysql::connect(server),
        };
        let connection = connection.map_err(|fault| {
            failure(
                &name,
                &format!("cannot connect: {fault}{}", address.advice(&fault.to_string())),
            )
        })?;
        Ok(Self { name, dialect: address.dialect(), connection })
    }

    fn describe(&mut self, statement: &Statement) -> Result<Vec<String>> {
        match self.connection.describe(statement) {
            Ok(columns) if columns.is_empty() => Err(failure(&self.name, &ONLY_READS)),
            columns => columns.map_err(|fault| failure(&self.name, &fault)),
        }
    }

    /// Runs a statement, and hands `take` the rows whenever they fill a batch, and at the end.
    fn run(
        &mut self,
        statement: &Statement,
        mut take: impl FnMut(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        let (mut batch, mut row, mut taken) = (Batch::default(), 0, Ok(()));
        let mut end_row = |batch: &mut Batch| {
            row += 1;
            batch.end_row(row);
            if batch.is_full() {
                taken = take(batch);
            }
            taken.is_ok()
        };
        let ran = self.connection.run(statement, &mut batch, &mut end_row);
        ran.map_err(|fault| failure(&self.name, &fault))?;
        taken.and_then(|()| take(&mut batch))
    }
}

const ONLY_READS: &str =
    "a source is only read, so the statement must be a query that changes nothing";

fn failure(name: &str, reason: &dyn std::fmt::Display) -> Error {
    Error::Database { name: name.to_owned(), reason: reason.to_string() }
}

/// Finds what is wrong with the options for databases, without connecting to one.
pub(crate) fn check(options: &Options) -> Result<()> {
    if options.selects() {
        Select::parse(options)?;
    }
    if let Some(url) = &options.lookup_in {
        Address::parse(url, Path::new(""))?;
    }
    Lookup::parse_all(options).map(drop)
}

/// Starts the statement that the options ask for, and waits for its first rows.
pub(crate) fn open(url: &str, folder: &Path, options: &Options) -> Result<Opened> {
    let select = Select::parse(options)?;
    let (url, folder) = (url.to_owned(), folder.to_owned());
    let (sender, receiver) = mpsc::channel();
    let mut feed = Feed::spawn(&redact(&url), move |sink| {
        let mut database = Database::connect(&url, &folder)?;
        let columns = database.describe(&select.probe(database.dialect))?;
        let scope = Scope { source: &database.name, columns: &columns };
        let statement = select.statement(database.dialect, scope)?;
        let (columns, measures) = select.output(columns);
        let header = Header { columns, measures, is_present: true, ..Header::default() };
        let _ = sender.send(Header { statement: Some(statement.to_string()), ..header });
        database.run(&statement, |batch| sink.flush(batch))
    })?;
    feed.is_ready(FOREVER);
    feed.check()?;
    Ok(Opened { header: receiver.try_recv().ok(), prefers_point: true, ..Opened::new(feed) })
}

/// Adds a field of bytes: as text if they are text, else in hexadecimal.
fn push_bytes(batch: &mut Batch, bytes: &[u8]) {
    let hexadecimal =
        |f: &mut std::fmt::Formatter<'_>| bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"));
    match str::from_utf8(bytes) {
        Ok(text) => batch.push_text(text),
        Err(_) => batch.push_value(std::fmt::from_fn(hexadecimal), false),
    }
}
