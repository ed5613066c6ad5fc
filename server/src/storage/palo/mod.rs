//! Palo 5.1's own files: importing its folders and backups, and writing backups as it does.

mod accounts;
mod backup;
mod backups;
mod cells;
mod import;
mod journal;
mod replay;
mod rows;
mod source;
mod structure;

pub(crate) use backups::Backups;
pub(crate) use import::import;
use palomino_protocol::{Error, ErrorCode};

/// Why Palo's files cannot be imported.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// A file cannot be read, or does not hold what Palo writes.
    #[error("cannot import {file}{}: {fault}", line.map_or(String::new(), |line| format!(", line {line}")))]
    Unreadable {
        /// The file or folder.
        file: String,
        /// The line, from 1.
        line: Option<u64>,
        /// What is wrong.
        fault: String,
    },
    /// The cells of some cubes are not there as text.
    #[error(
        "cannot import the cells of {database}: {}. Save it in a Palo that runs without \
         no-csv-save, or pass --allow-empty-cubes to leave these cubes empty",
        cubes.join("; ")
    )]
    MissingCubes {
        /// The database.
        database: String,
        /// Each cube's name, and what is wrong with its file.
        cubes: Vec<String>,
    },
}

type Result<T> = std::result::Result<T, ImportError>;

fn unreadable(file: &str, fault: &dyn std::fmt::Display) -> ImportError {
    ImportError::Unreadable { file: file.to_owned(), line: None, fault: fault.to_string() }
}

/// A fault whose file and line the caller adds.
fn malformed(fault: impl Into<String>) -> Error {
    ErrorCode::ConversionFailed.because(fault)
}
