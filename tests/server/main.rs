//! The server as its clients meet it: over a socket.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic like the tests")]

mod storage;
mod transcripts;
