//! The crate as its users see it: sources in, rows out.

#[cfg(feature = "sql")]
mod databases;
mod layout;
mod samples;
#[cfg(feature = "sql")]
mod sql;
mod streams;
mod support;
mod values;
mod writing;
