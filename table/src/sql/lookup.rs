//! Replaces keys by their names from a table, fetching only the keys that occur.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::statement::{Scope, Statement};
use super::{Database, Dialect, failure, token};
use crate::batch::Batch;
use crate::feed::{FOREVER, Feed};
use crate::source::Opened;
use crate::table::position;
use crate::{Error, Options, Progress, Result};

const KEYS_PER_QUERY: usize = 1000;
/// Past this many keys a lookup forgets them all, so that memory stays bounded.
const KNOWN_KEYS: usize = 500_000;

/// `--lookup COLUMN=TABLE(KEY,NAME)`
pub(super) struct Lookup {
    column: String,
    names: Names,
}

/// Where the names are.
pub(super) struct Names {
    table: String,
    pub key: String,
    name: String,
}

impl Names {
    /// `SELECT key, name FROM table`
    pub fn select(&self, dialect: Dialect) -> Statement {
        let mut statement = Statement::new(dialect);
        statement.sql("SELECT ").name(&self.key).sql(", ").name(&self.name);
        statement.sql(" FROM ").table(&self.table);
        statement
    }

    /// The same for some keys, where the database compares a key with a value of any type.
    pub fn select_in(&self, dialect: Dialect, keys: &[&str]) -> Statement {
        let mut statement = self.select(dialect);
        statement.sql(" WHERE ").name(&self.key).among(keys, "");
        statement
    }
}

impl Lookup {
    pub fn parse_all(options: &Options) -> Result<Vec<Self>> {
        let parse = |text: &String| {
            let (column, rest) = text.split_once('=')?;
            let (table, columns) = rest.trim().strip_suffix(')')?.split_once('(')?;
            let [key, name] = *token::split(columns, ",") else { return None };
            let (key, name) = (token::unquote(key), token::unquote(name));
            let names = Names { table: table.trim().to_owned(), key, name };
            Some(Self { column: column.trim().to_owned(), names })
        };
        let wrong =
            |text| Error::Options(format!("--lookup takes COLUMN=TABLE(KEY,NAME), not '{text}'"));
        options.lookup.iter().map(|text| parse(text).ok_or_else(|| wrong(text))).collect()
    }
}

/// The rows of a source with names for their keys. A row whose key has no single name is refused.
pub(crate) fn look_up(
    opened: Opened,
    (source, columns): (&str, &[String]),
    options: &Options,
    (url, folder): (String, PathBuf),
) -> Result<Opened> {
    let (mut feed, progress) = (opened.feed, &opened.progress);
    let lookups = Lookup::parse_all(options)?;
    let resolver = |lookup: Lookup| {
        let column = position(source, columns, &lookup.column)?;
        Ok(Resolver { column, lookup, known: HashMap::new(), progress: progress.clone() })
    };
    let mut resolvers: Vec<Resolver> = lookups.into_iter().map(resolver).collect::<Result<_>>()?;
    let (ready, is_ready) = std::sync::mpsc::channel();
    let mut named = Feed::spawn(source, move |sink| {
        let mut database = Database::connect(&url, &folder)?;
        resolvers.iter_mut().try_for_each(|resolver| resolver.prepare(&mut database))?;
        let _ = ready.send(());
        while let Some(mut batch) = feed.take()? {
            batch.before_lookups = Some(Box::new(batch.clone()));
            for resolver in &mut resolvers {
                resolver.fetch(&mut database, &batch)?;
                resolver.replace(&mut batch);
            }
            sink.send(batch)?;
        }
        Ok(())
    })?;
    // A wrong table or column is reported before the caller acts on the source.
    if is_ready.recv().is_err() {
        named.is_ready(FOREVER);
        named.check()?;
    }
    Ok(Opened { feed: named, reopen: None, ..opened })
}

enum Match {
    None,
    One { name: Box<str>, is_number: bool },
    Several,
}

struct Resolver {
    column: usize,
    lookup: Lookup,
    known: HashMap<Box<str>, Match>,
    progress: Progress,
}

impl Resolver {
    /// Spells the columns as the database does.
    fn prepare(&mut self, database: &mut Database) -> Result<()> {
        let names = &mut self.lookup.names;
        let mut probe = Statement::new(database.dialect);
        let columns = database.describe(probe.sql("SELECT * FROM ").table(&names.table))?;
        let scope = Scope { source: &names.table, columns: &columns };
        names.key = scope.require(&names.key)?.to_owned();
        names.name = scope.require(&names.name)?.to_owned();
        Ok(())
    }

    fn fetch(&mut self, database: &mut Database, batch: &Batch) -> Result<()> {
        if self.known.len() > KNOWN_KEYS {
            self.known.clear();
        }
        let mut keys = Vec::new();
        for key in (0..batch.len()).map(|row| batch.get(row, self.column)) {
            if !key.is_empty() && !self.known.contains_key(key) {
                self.known.insert(key.into(), Match::None);
                keys.push(key);
            }
        }
        for keys in keys.chunks(KEYS_PER_QUERY) {
            let statement = database.connection.lookup(&self.lookup.names, keys);
            let statement = statement.map_err(|fault| failure(&database.name, &fault))?;
            self.progress.lookups.fetch_add(1, Ordering::Relaxed);
            // A database that ignores case also sends rows for keys of other queries.
            let asked: HashSet<&str> = keys.iter().copied().collect();
            database.run(&statement, |found| {
                let found = std::mem::take(found);
                for row in (0..found.len()).filter(|&row| asked.contains(found.get(row, 0))) {
                    let Some(entry) = self.known.get_mut(found.get(row, 0)) else { continue };
                    let (name, is_number) = (found.get(row, 1).into(), found.is_number(row, 1));
                    let is_first = matches!(entry, Match::None);
                    *entry = if is_first { Match::One { name, is_number } } else { Match::Several };
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn replace(&self, batch: &mut Batch) {
        let Lookup { column, names: Names { table, .. } } = &self.lookup;
        for row in 0..batch.len() {
            let key = batch.get(row, self.column);
            let fault = match self.known.get(key) {
                None => continue,
                Some(Match::One { name, is_number }) if !name.is_empty() => {
                    batch.replace(row, self.column, name, *is_number);
                    continue;
                }
                Some(Match::One { .. }) => "has no name",
                Some(Match::None) => "has no match",
                Some(Match::Several) => "has several matches",
            };
            batch.refuse(row, &format!("{column}: '{key}' {fault} in {table}"));
        }
    }
}
