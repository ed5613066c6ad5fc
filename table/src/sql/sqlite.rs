use std::path::Path;

use rusqlite::OpenFlags;
use rusqlite::config::DbConfig;
use rusqlite::types::{Value, ValueRef};

use super::lookup::Names;
use super::statement::{self, Statement};
use super::{Connection, Dialect, Fault, ONLY_READS, push_bytes};
use crate::batch::Batch;

pub(super) fn connect(path: &Path) -> Result<Box<dyn Connection>, Fault> {
    // The system's reason is clearer than SQLite's.
    let path = path.canonicalize()?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    // Else a misspelt name in double quotes would pass for text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    Ok(Box::new(connection))
}

impl Connection for rusqlite::Connection {
    fn describe(&mut self, statement: &Statement) -> Result<Vec<String>, Fault> {
        let prepared = self.prepare(&statement.text)?;
        if !prepared.readonly() {
            return Err(ONLY_READS.into());
        }
        Ok(prepared.column_names().map(str::to_owned).collect())
    }

    fn run(
        &mut self,
        statement: &Statement,
        batch: &mut Batch,
        end_row: &mut dyn FnMut(&mut Batch) -> bool,
    ) -> Result<(), Fault> {
        let mut prepared = self.prepare(&statement.text)?;
        let width = prepared.column_count();
        let mut rows =
            prepared.query(rusqlite::params_from_iter(statement.values.iter().map(typed)))?;
        while let Some(row) = rows.next()? {
            for column in 0..width {
                match row.get_ref(column)? {
                    ValueRef::Null => batch.push_span(0..0),
                    ValueRef::Integer(number) => batch.push_value(number, true),
                    ValueRef::Real(number) => batch.push_value(number, true),
                    ValueRef::Text(bytes) => batch.push_text(str::from_utf8(bytes)?),
                    ValueRef::Blob(bytes) => push_bytes(batch, bytes),
                }
            }
            if !end_row(batch) {
                break;
            }
        }
        Ok(())
    }

    fn lookup(&mut self, names: &Names, keys: &[&str]) -> Result<Statement, Fault> {
        Ok(names.select_in(Dialect::Sqlite, keys))
    }
}

/// To SQLite every text is greater than every number, so a number must be bound as one.
fn typed(value: &statement::Value) -> Value {
    let text = &value.text;
    // One that would not print the same, such as 007, stays text.
    let integer = text.parse::<i64>().ok().filter(|number| number.to_string() == *text);
    let real = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite() && text.contains('.') && !text.starts_with("00"));
    let number = integer.map(Value::Integer).or(real.map(Value::Real));
    number.filter(|_| !value.is_text).unwrap_or_else(|| Value::Text(text.clone()))
}
