//! A typed, blocking client for Palo 5.1 and Palomino, and the loaders built on it.
//!
//! A [`Client`] leads to [`Database`], [`Dimension`] and [`Cube`] handles, and makes raw requests
//! for whatever they lack. [`load_dimension`], [`check_cube`] and [`load_cube`] do the work of
//! Talend's tPaloDimension, tPaloCheckElements and tPaloOutputMulti, on rows from any
//! [`Source`](table::Source).
//!
//! ```
//! use palomino_client::load::{cube, dimension};
//! use palomino_client::table::Source;
//! use palomino_client::{Cell, Client, ObjectType, load_cube, load_dimension};
//!
//! let server = palomino_testkit::TestServer::start()?;
//! let shop = Client::connect(&server.url(), "admin", "admin")?.create_database("Shop")?;
//!
//! let regions = Source::reader("regions", &b"Area,Country\nWest,France\nWest,Spain\n"[..]);
//! let levels = vec!["Area".into(), "Country".into()];
//! load_dimension(&shop, "Regions", regions, &dimension::Options { levels, ..Default::default() }, &())?;
//! let sales = shop.create_cube("Sales", &["Regions"], ObjectType::Normal)?;
//!
//! let facts = Source::reader("facts", &b"Regions,Value\nFrance,30\nSpain,10\nMars,1\n"[..]);
//! let summary = load_cube(&sales, facts, &cube::LoadOptions::default(), &())?;
//! assert_eq!((summary.written, summary.rejected), (2, 1));
//!
//! sales.set(&["West"], 100.0)?;
//! assert_eq!(sales.get(&["France"])?, Cell::Number(75.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The feature `clap` makes the loaders' options `clap::Args`; `sql` adds the database drivers.

mod attributes;
mod builder;
mod cells;
mod client;
mod cube;
mod database;
mod dimension;
mod element;
mod error;
mod export;
mod http;
pub mod load;
mod nearest;
mod planning;
mod reply;
mod retry;
mod rule;
mod wire;

pub use attributes::Attributes;
pub use builder::Builder;
pub use cells::{Cell, ExportOptions, WriteOptions};
pub use client::Client;
pub use cube::{Area, Cube, places};
pub use database::Database;
pub use dimension::Dimension;
pub use element::{Branch, Element, Elements};
pub use error::{Error, Result};
pub use export::{Field, RowSink, export_cube, export_dimension, read_cube};
pub use load::cube::{check_cube, load_cube};
pub use load::dimension::load_dimension;
pub use nearest::nearest;
pub use palomino_protocol::{
    self as protocol, ElementId, ElementType, ErrorCode, ObjectType, Query, SplashMode, Status,
    Value,
};
pub use palomino_table as table;
pub use planning::{CopyOptions, Lock, Sharing};
pub use reply::Reply;
pub use rule::Rule;

#[cfg(doctest)]
#[doc = include_str!("../../docs/client.md")]
struct Manual;

/// The result of a scoped thread; its panic becomes the caller's.
fn join<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
