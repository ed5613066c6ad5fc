#![allow(clippy::unwrap_used)]

use std::io::Cursor;

use palomino_table::{Hints, Options, Result, Source, Table};

pub fn source(bytes: impl AsRef<[u8]>) -> Source {
    Source::reader("in.csv", Cursor::new(bytes.as_ref().to_vec()))
}

pub fn open(bytes: impl AsRef<[u8]>) -> Table {
    Table::open(source(bytes), &Options::default(), &Hints::default()).unwrap()
}

/// Opens the bytes as a file on disk, which can be read twice.
pub fn open_file(bytes: impl AsRef<[u8]>) -> (Table, tempfile::NamedTempFile) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let table = Table::open(Source::file(file.path()), &Options::default(), &Hints::default());
    (table.unwrap(), file)
}

/// Each row's fields joined by `|`, with a `!` after a row that has a problem.
pub fn rows(table: &mut Table) -> Result<Vec<String>> {
    let mut rows = Vec::new();
    while let Some(row) = table.next_row()? {
        let mark = if row.problem().is_some() { "!" } else { "" };
        rows.push(row.fields().collect::<Vec<_>>().join("|") + mark);
    }
    Ok(rows)
}

pub fn numbers(table: &mut Table, column: usize) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    while let Some(row) = table.next_row()? {
        numbers.extend(row.number(column)?);
    }
    Ok(numbers)
}

#[track_caller]
pub fn assert_fails<T>(result: Result<T>, parts: &[&str]) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
