//! The binary, driven as a user would: against a private server, or the one at `PALOMINO_TEST_URL`.
#![allow(clippy::unwrap_used, clippy::panic, reason = "these helpers serve tests")]

mod commands;
#[cfg(feature = "sql")]
#[path = "../../../table/tests/table/databases.rs"]
mod databases;
mod files;
mod jobs;
mod kit;
mod long_loads;
#[path = "../../../tests/client/proxy.rs"]
mod proxy;
mod samples;
mod scenarios;
#[path = "../../../tests/client/scratch.rs"]
mod scratch;
mod serve;
mod shell;
#[cfg(feature = "sql")]
mod sql;
