//! A test kit for code that talks to Palo: private servers, snapshots, faults, transcripts, copies
//! between servers, and the maths of splashing.
//!
//! ```
//! use palomino_testkit::client::{Cell, ErrorCode};
//! use palomino_testkit::control::Fault;
//! use palomino_testkit::Model;
//!
//! let server = Model::new("Shop")
//!     .dimension("Region").total("Europe", ["France", "Spain"])
//!     .cube("Sales", ["Region"]).cell(["France"], 30.0).cell(["Spain"], 10.0)
//!     .start()?;
//! let sales = server.client()?.database("Shop")?.cube("Sales")?;
//!
//! server.control().inject(Fault::on("/cell/replace_bulk").error(ErrorCode::LockedByAnother))?;
//! assert!(sales.set(&["Europe"], 100.0).is_err());
//! sales.set(&["Europe"], 100.0)?;
//! assert_eq!(sales.get(&["France"])?, Cell::Number(75.0));
//!
//! server.control().reset()?;
//! assert_eq!(sales.get(&["France"])?, Cell::Number(30.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod control;
mod model;
mod scratch;
mod server;
pub mod splash;
mod transcript;
pub mod transfer;
pub mod wire;

pub use model::Model;
pub use palomino_client as client;
pub use palomino_server::Config;
pub use server::{StartError, TestServer};
pub use transcript::{Mismatch, Replay, Transcript, TranscriptError};
