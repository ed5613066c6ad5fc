//! What a check or a load of fact rows is told.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use palomino_protocol::{ObjectType, SplashMode};

#[cfg(feature = "clap")]
use crate::load::args::{object_type, splash_mode};
use crate::load::{Pair, check_conflicts};
use crate::{Result, WriteOptions};

const MOST_CONNECTIONS: usize = 64;

/// How rows name cells. By default columns are matched to dimensions by their headers.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct CheckOptions {
    /// The column of values, which lets other columns be ignored. Several, also as
    /// `COLUMN=ELEMENT`, are elements of the dimension that has no column
    #[cfg_attr(feature = "clap", arg(long, alias = "measures", value_name = "COLUMN", value_delimiter = ',', help_heading = COLUMNS))]
    pub measure: Vec<String>,
    /// The dimension whose elements the measure columns are
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIM", help_heading = COLUMNS))]
    pub measure_dimension: Option<String>,
    /// The column of a dimension; of a date also `COLUMN:year`, `:quarter`, `:month` or `:day`
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIM=COLUMN", help_heading = COLUMNS))]
    pub map: Vec<Pair>,
    /// One element of a dimension for all rows
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIM=ELEMENT", help_heading = COLUMNS))]
    pub fix: Vec<Pair>,
    /// A column of dates that stands for the dimensions Year, Quarter, Month and Day
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = COLUMNS))]
    pub date: Option<String>,
    /// Also find a dimension's elements by the value of this attribute
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIM=ATTRIBUTE", help_heading = COLUMNS))]
    pub alias: Vec<Pair>,
    /// The type that the cube must have
    #[cfg_attr(feature = "clap", arg(long, value_name = "TYPE", value_parser = object_type(), help_heading = COLUMNS))]
    pub cube_type: Option<ObjectType>,

    /// What to do with a name that is no element; `reject`, or `default` if one is given
    #[cfg_attr(feature = "clap", arg(long, value_name = "ACTION", help_heading = BAD_ROWS))]
    pub on_missing: Option<OnMissing>,
    /// The element that stands in for a dimension's unknown names
    #[cfg_attr(feature = "clap", arg(long, value_name = "DIM=ELEMENT", help_heading = BAD_ROWS))]
    pub default: Vec<Pair>,
    /// Write the rejected rows here, with an errorMessage column; mended, the file loads
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = BAD_ROWS))]
    pub rejects: Option<PathBuf>,

    /// How the source is read.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub source: palomino_table::Options,
}

/// How fact rows are written. The default sets each cell, and splashes totals in the default way.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct LoadOptions {
    /// How a value for a consolidated cell reaches the base cells
    #[cfg_attr(feature = "clap", arg(long, value_name = "MODE", default_value = "default", value_parser = splash_mode(), help_heading = WRITING))]
    pub splash: SplashMode,
    /// Add each value to what the cell holds
    #[cfg_attr(feature = "clap", arg(long, help_heading = WRITING))]
    pub add: bool,
    /// Which cells may be written
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = WRITING))]
    pub action: Action,
    /// Empty the cube before the first good row is written
    #[cfg_attr(feature = "clap", arg(long, help_heading = WRITING))]
    pub clear: bool,
    /// With --clear, empty the cube even if there is no good row
    #[cfg_attr(feature = "clap", arg(long, help_heading = WRITING))]
    pub allow_empty: bool,
    /// Let the server's event processor see the writes
    #[cfg_attr(feature = "clap", arg(long, help_heading = WRITING))]
    pub event_processor: bool,
    /// Rows in one request; 10000 unless given
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = WRITING))]
    pub commit_size: Option<NonZeroUsize>,
    /// Count and reject as a load would, and change nothing on the server
    #[cfg_attr(feature = "clap", arg(long, help_heading = WRITING))]
    pub dry_run: bool,

    /// How rows name cells.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub check: CheckOptions,
    /// With --on-missing create, the parent of a dimension's new elements. If any is given, only
    /// those dimensions grow
    #[cfg_attr(feature = "clap", arg(long, alias = "parent", value_name = "DIM=PARENT", help_heading = BAD_ROWS))]
    pub create_under: Vec<Pair>,
    /// What to do with an empty value
    #[cfg_attr(feature = "clap", arg(long, value_name = "ACTION", value_enum, default_value_t, help_heading = BAD_ROWS))]
    pub on_empty: OnEmpty,
    /// Stop at the first rejected row
    #[cfg_attr(feature = "clap", arg(long, help_heading = BAD_ROWS))]
    pub die_on_error: bool,
    /// Stop when more than this many rows are rejected
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = BAD_ROWS))]
    pub error_limit: Option<u64>,

    /// Write over this many connections, with the same result as over one
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = LONG_LOADS))]
    pub connections: Option<NonZeroUsize>,
    /// Keep the progress in this file; the same command then resumes where it stopped
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", help_heading = LONG_LOADS))]
    pub checkpoint: Option<PathBuf>,
    /// Write at most this many rows a second
    #[cfg_attr(feature = "clap", arg(long, alias = "rate", value_name = "ROWS", help_heading = LONG_LOADS))]
    pub rate_limit: Option<NonZeroU32>,
}

#[cfg(feature = "clap")]
const COLUMNS: &str = "Matching columns to the cube";
#[cfg(feature = "clap")]
const BAD_ROWS: &str = "Bad rows";
#[cfg(feature = "clap")]
const WRITING: &str = "Writing";
#[cfg(feature = "clap")]
const LONG_LOADS: &str = "Long loads";

impl CheckOptions {
    /// Finds what is wrong with the options of a check, without touching a source or a server.
    pub fn check(&self) -> Result<()> {
        let creates = self.on_missing == Some(OnMissing::Create);
        check_conflicts(&[(creates, "a check writes nothing: --on-missing create is for a load")])?;
        self.check_common()
    }

    fn check_common(&self) -> Result<()> {
        let defaults = self.on_missing == Some(OnMissing::Default);
        check_conflicts(&[(
            defaults && self.default.is_empty(),
            "--on-missing default needs --default DIM=ELEMENT",
        )])?;
        Ok(self.source.check()?)
    }
}

impl LoadOptions {
    /// Finds what is wrong with the options themselves, without touching a source or a server.
    pub fn check(&self) -> Result<()> {
        let (deletes, on_missing) = (self.action == Action::Delete, self.on_missing());
        let creates = on_missing == Some(OnMissing::Create);
        check_conflicts(&[
            (
                self.add && matches!(self.splash, SplashMode::Add | SplashMode::Set),
                "Palo allows --add only with --splash default or disable (its error 1018)",
            ),
            (self.add && deletes, "--add cannot go with --action delete"),
            (self.add && self.on_empty == OnEmpty::Clear, "--add cannot go with --on-empty clear"),
            (creates && deletes, "--on-missing create cannot go with --action delete"),
            (!self.create_under.is_empty() && !creates, "--create-under needs --on-missing create"),
            (self.connections() > MOST_CONNECTIONS, "--connections may be at most 64"),
        ])?;
        self.check.check_common()
    }

    pub(super) fn on_missing(&self) -> Option<OnMissing> {
        self.check.on_missing.or((!self.create_under.is_empty()).then_some(OnMissing::Create))
    }

    pub(super) fn write(&self) -> WriteOptions {
        WriteOptions {
            splash: if self.action == Action::Delete { SplashMode::Default } else { self.splash },
            add: self.add,
            event_processor: self.event_processor,
            locked: Vec::new(),
        }
    }

    pub(super) fn connections(&self) -> usize {
        self.connections.map_or(1, NonZeroUsize::get)
    }

    /// How many rows may be rejected before the load stops.
    pub(super) fn allowed_rejects(&self) -> u64 {
        if self.die_on_error { 0 } else { self.error_limit.unwrap_or(u64::MAX) }
    }
}

/// What happens to a row with a name that is no element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum OnMissing {
    /// Reject the row
    Reject,
    /// Use the dimension's --default, or reject the row if it has none
    Default,
    /// Stop at this row
    Stop,
    /// Create the element (a load only)
    Create,
}

/// What happens to a row whose value is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum OnEmpty {
    /// Leave the cell alone, and count the row
    #[default]
    Skip,
    /// Empty the cell
    Clear,
    /// Reject the row
    Reject,
}

/// Which cells a load may write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Action {
    /// Any
    #[default]
    #[cfg_attr(feature = "clap", value(alias = "insert-or-update"))]
    Upsert,
    /// Empty ones; a filled cell is a reject
    Insert,
    /// Filled ones; an empty cell is a reject
    Update,
    /// None: each cell named is emptied, and no value is needed
    Delete,
}
