use std::io;

/// The result of reading a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a source, or one value in it, cannot be read. `name` is the source's, without a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field holds")]
pub enum Error {
    /// The source cannot be opened or read.
    #[error("cannot read {name}: {cause}")]
    Io { name: String, cause: io::Error },
    /// The options are wrong, or do not suit the source.
    #[error("{0}")]
    Options(String),
    /// The source is not a well-formed table.
    #[error("{name}, line {line}: {reason}")]
    Malformed { name: String, line: u64, reason: String },
    /// A column that was asked for is absent.
    #[error("{name} has no column '{column}'; {}", list(columns))]
    NoColumn { name: String, column: String, columns: Vec<String> },
    /// One field is not a number, or not a date. Reading may go on.
    #[error("{name}, line {line}, column {column}: '{value}' {reason}")]
    Value { name: String, line: u64, column: String, value: String, reason: String },
    /// A column can be read in two ways.
    #[error("{name}, line {line}, column {column}: '{value}' {reason}; settle it with {option}")]
    Ambiguous {
        name: String,
        line: u64,
        column: String,
        value: String,
        reason: String,
        option: &'static str,
    },
    /// A database refused the connection or the statement.
    #[error("{name}: {reason}")]
    Database { name: String, reason: String },
}

impl Error {
    pub(crate) fn io(name: &str, cause: io::Error) -> Self {
        Self::Io { name: name.to_owned(), cause }
    }

    pub(crate) fn malformed(name: &str, line: u64, reason: impl Into<String>) -> Self {
        Self::Malformed { name: name.to_owned(), line, reason: reason.into() }
    }

    /// Whether the fault lies in one row, which may be rejected while reading goes on.
    pub fn is_row_error(&self) -> bool {
        matches!(self, Self::Value { .. })
    }

    /// The message without the source and line, for a reject file.
    pub fn reason(&self) -> String {
        match self {
            Self::Value { column, value, reason, .. } => format!("{column}: '{value}' {reason}"),
            other => other.to_string(),
        }
    }
}

fn list(columns: &[String]) -> String {
    match columns {
        [] => "it is empty".to_owned(),
        [first, ..] if first == "1" => {
            format!("it has {} columns and no header, unless --header-line says so", columns.len())
        }
        _ => format!("its columns are {}", columns.join(", ")),
    }
}
