//! The server as its clients meet it: over a socket.
#![allow(clippy::panic, clippy::unwrap_used, reason = "helpers of tests may panic like the tests")]

mod control;
mod core_faults;
mod endpoints;
mod kit;
mod limits;
mod long_lists;
mod planning;
mod rights;
mod rules;
mod session;
mod splash;
mod storage;
mod transcripts;
mod web;
mod wire;
