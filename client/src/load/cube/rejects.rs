//! Rejected rows: why, and the file that keeps them.

use std::fmt;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use palomino_protocol::name::same;
use palomino_table::{Row, Writer};
use serde::Serialize;

use crate::error::refuse;
use crate::{Error, Result};

pub(super) const ERROR_COLUMN: &str = "errorMessage";

/// Why a row is not written. It prints with its line and the nearest names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reject {
    /// The line on which the row starts.
    pub line: u64,
    /// The row's `errorMessage`. For unknown names it is Talend's: `Products:Smart,Years:2099`.
    pub message: String,
    /// The names that are no elements, if that is the reason.
    pub misses: Vec<Miss>,
}

/// A name that is no element of its dimension.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Miss {
    /// The dimension.
    pub dimension: String,
    /// The name in the row.
    pub value: String,
    /// The element that it resembles most. Only a dimension's first 25 unknown names get one.
    pub nearest: Option<String>,
}

impl Reject {
    pub(super) fn new(line: u64, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), misses: Vec::new() }
    }

    pub(super) fn for_misses(line: u64, misses: Vec<Miss>) -> Self {
        let pairs: Vec<_> =
            misses.iter().map(|it| format!("{}:{}", it.dimension, it.value)).collect();
        Self { line, message: pairs.join(","), misses }
    }

    /// The reject for a field that cannot be read, unless the fault is the whole source's.
    pub(super) fn for_field(row: &Row<'_>, error: palomino_table::Error) -> Result<Self> {
        if error.is_row_error() {
            Ok(Self::new(row.line(), error.reason()))
        } else {
            Err(error.into())
        }
    }

    /// The error of a load that stops at this row because of `option`.
    pub(super) fn stop(&self, source: &str, option: &str) -> Error {
        Error::Refused(format!("{source}, {self}; stopped there because of {option}"))
    }
}

impl fmt::Display for Reject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)?;
        if self.misses.is_empty() {
            return Ok(());
        }
        formatter.write_str(" not found")?;
        let near: Vec<&str> = self.misses.iter().filter_map(|it| it.nearest.as_deref()).collect();
        if !near.is_empty() {
            write!(formatter, " (did you mean '{}'?)", near.join("' and '"))?;
        }
        Ok(())
    }
}

/// Refuses to write to the file that is being read.
pub(super) fn check_distinct(input: Option<&Path>, output: Option<&Path>) -> Result<()> {
    let real = |path: Option<&Path>| path?.canonicalize().ok();
    match real(output) {
        Some(output) if Some(&output) == real(input).as_ref() => {
            refuse!(
                "{} is read by this load and would be overwritten: name another file",
                output.display()
            )
        }
        _ => Ok(()),
    }
}

/// The source's columns and an `errorMessage`, which replaces any that the source has.
pub(super) struct RejectFile {
    path: PathBuf,
    file: File,
    writer: Writer<File>,
    old_message: Option<usize>,
}

impl RejectFile {
    /// Keeps the first `kept` bytes, which an earlier run wrote.
    pub(super) fn open(path: &Path, columns: &[String], kept: u64) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let mut file =
                File::options().write(true).create(true).truncate(kept == 0).open(path)?;
            let continued = kept > 0 && file.metadata()?.len() >= kept;
            if kept > 0 {
                file.set_len(if continued { kept } else { 0 })?;
                file.seek(SeekFrom::End(0))?;
            }
            let old_message = columns.iter().position(|column| same(column, ERROR_COLUMN));
            let writer = Writer::new(file.try_clone()?);
            let mut rejects = Self { path: path.to_owned(), file, writer, old_message };
            if !continued {
                rejects.put(columns, ERROR_COLUMN)?;
            }
            Ok(rejects)
        };
        open().map_err(Error::file(path))
    }

    pub(super) fn write(&mut self, fields: &[String], message: &str) -> Result<()> {
        self.put(fields, message).map_err(Error::file(&self.path))
    }

    /// Returns the file's length.
    pub(super) fn flush(&mut self) -> Result<u64> {
        self.writer.flush().map_err(Error::file(&self.path))?;
        Ok(self.file.metadata().map_or(0, |metadata| metadata.len()))
    }

    fn put(&mut self, fields: &[String], message: &str) -> io::Result<()> {
        let kept = fields.iter().enumerate().filter(|(at, _)| Some(*at) != self.old_message);
        self.writer.row(kept.map(|(_, field)| field.as_str()).chain([message]))
    }
}
