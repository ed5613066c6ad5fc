//! The loaders' options and reports.

#[cfg(feature = "clap")]
pub mod args;
mod column;
pub mod cube;
pub mod dimension;
mod loss;

use std::num::NonZeroUsize;
use std::str::FromStr;

use palomino_protocol::ObjectType;
use palomino_table::Table;

pub use column::DatePart;
pub use loss::Loss;

use crate::error::refuse;
use crate::{Error, Result};

/// The rows or elements in one request, unless an option says otherwise.
pub const DEFAULT_COMMIT_SIZE: usize = 10_000;

/// Follows a load as it runs. `()` is the observer that does nothing.
pub trait Observer: Sync {
    /// The source is open, and no row has been read.
    fn opened(&self, _table: &mut Table) {}

    /// A batch of fact rows is done. This is also called just before a load fails.
    fn progress(&self, _summary: &cube::Summary) {}

    /// An element is created for a fact row, or in a dry run would be.
    fn created(&self, _dimension: &str, _element: &str) {}

    /// A fact row is rejected.
    fn rejected(&self, _reject: &cube::Reject) {}
}

impl Observer for () {}

/// An option of the form `NAME=VALUE`, such as a dimension and an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// What stands before the first `=`.
    pub name: String,
    /// What stands after it.
    pub value: String,
}

impl Pair {
    /// A pair of these texts.
    pub fn new(name: &str, value: &str) -> Self {
        Self { name: name.trim().to_owned(), value: value.trim().to_owned() }
    }
}

impl FromStr for Pair {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let pair = text.split_once('=').map(|(name, value)| Self::new(name, value));
        pair.ok_or_else(|| Error::Options("expected NAME=VALUE, as in Years=2024".to_owned()))
    }
}

fn commit_size(option: Option<NonZeroUsize>) -> usize {
    // A batch is held in memory whole.
    option.map_or(DEFAULT_COMMIT_SIZE, NonZeroUsize::get).min(1_000_000)
}

fn check_kind(name: &str, actual: ObjectType, wanted: Option<ObjectType>) -> Result<()> {
    match wanted {
        Some(wanted) if wanted != actual => {
            refuse!("{name} is of the type {actual:?}, not {wanted:?}")
        }
        _ => Ok(()),
    }
}

/// Refuses the first combination of options that applies.
fn check_conflicts(conflicts: &[(bool, &str)]) -> Result<()> {
    let conflict = conflicts.iter().find(|(applies, _)| *applies);
    conflict.map_or(Ok(()), |(_, message)| Err(Error::Options((*message).to_owned())))
}
