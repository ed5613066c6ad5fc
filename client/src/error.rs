//! Everything that a call or a load can end in.

use std::io;
use std::path::Path;

use palomino_protocol::{ErrorCode, MalformedRow};

/// The result of a call or a load.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call or a load failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field holds")]
pub enum Error {
    /// The server refused the call, and changed nothing.
    #[error(transparent)]
    Palo(#[from] palomino_protocol::Error),
    /// The request was never sent.
    #[error("cannot reach {url}: {cause}")]
    Unreachable { url: String, cause: io::Error },
    /// The request went out and no reply came, so a write may or may not have been applied.
    #[error("no reply from {url} to {path}: {cause}")]
    NoReply { url: String, path: String, cause: io::Error },
    /// The reply is not one that Palo gives.
    #[error("the server does not answer as Palo does: {0}")]
    Malformed(#[from] MalformedRow),
    /// The rows to load cannot be read.
    #[error(transparent)]
    Input(#[from] palomino_table::Error),
    /// The options contradict each other or cannot be understood.
    #[error("{0}")]
    Options(String),
    /// The work is not begun, or not carried on, for the reason given.
    #[error("{0}")]
    Refused(String),
    /// The caller's [`RowSink`](crate::RowSink) failed.
    #[error("cannot write the results")]
    Output(#[source] io::Error),
    /// A file of the caller's cannot be used.
    #[error("{name}: {cause}")]
    Io { name: String, cause: io::Error },
}

impl Error {
    /// Palo's code, if this is one of Palo's errors. A name that the client cannot find has the
    /// code that the server would give.
    pub fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Palo(error) => Some(error.code),
            _ => None,
        }
    }

    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        |cause| Self::Io { name: path.display().to_string(), cause }
    }
}

/// Turns the error with this code into `None`.
pub(crate) fn unless<T>(result: Result<T>, code: ErrorCode) -> Result<Option<T>> {
    match result {
        Err(error) if error.code() == Some(code) => Ok(None),
        other => other.map(Some),
    }
}

/// Returns [`Error::Refused`] with a formatted message.
macro_rules! refuse {
    ($($format:tt)*) => { return Err($crate::Error::Refused(format!($($format)*))) };
}
pub(crate) use refuse;
