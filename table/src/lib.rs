//! Rows for the loaders, from any source: CSV as people save it, workbooks, pipes and SQL.
//!
//! Name a [`Source`], open it as a [`Table`] with the user's [`Options`] and your own [`Hints`],
//! and read each [`Row`]. A [`Writer`] writes CSV that is safe in a spreadsheet and loads back.
//!
//! ```
//! use palomino_table::{Hints, Options, Source, Table};
//!
//! let source = Source::reader("sales.csv", "Region,Value\nWest,1.5\n".as_bytes());
//! let mut table = Table::open(source, &Options::default(), &Hints::default())?;
//! let (region, value) = (table.column("region")?, table.column("value")?);
//! while let Some(row) = table.next_row()? {
//!     assert_eq!((row.line(), row.get(region), row.number(value)?), (2, "West", Some(1.5)));
//! }
//! # Ok::<(), palomino_table::Error>(())
//! ```
//!
//! A consumer has three duties:
//! - refuse a row that has a [`Row::problem`];
//! - stop at any [`Error`] but one that [costs only its row](Error::is_row_error);
//! - on a pipe that stays open, flush its work when [`Table::wait`] says that no row is ready.
//!
//! The feature `clap` makes [`Options`] a `clap::Args`; `sql` adds the database drivers.

mod batch;
mod convention;
mod date;
mod error;
mod feed;
mod file;
mod header;
mod number;
mod options;
mod row;
mod saved;
mod source;
#[cfg_attr(not(feature = "sql"), path = "no_sql.rs")]
mod sql;
mod table;
mod writer;

pub use error::{Error, Result};
pub use jiff::civil::Date;
pub use options::{DateOrder, Decimal, Hints, Options};
pub use row::Row;
pub use saved::{SavedRow, SavedRows};
pub use source::{Progress, Source};
pub use table::Table;
pub use writer::Writer;
