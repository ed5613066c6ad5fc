//! The test kit: servers, warnings, recordings, copies and splash checks.

mod record;
mod servers;
mod splash;
mod transfer;
mod warnings;
