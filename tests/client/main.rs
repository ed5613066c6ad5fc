//! The client and its loaders against a server: a private one, or the one at `PALOMINO_TEST_URL`.
#![allow(clippy::unwrap_used, clippy::panic, reason = "these helpers serve tests")]

mod calls;
mod dimension;
mod facts;
mod faults;
mod proxy;
mod scratch;
mod support;
mod transport;
