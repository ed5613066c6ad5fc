//! Stands in for `sql` in a build without the drivers.

use std::path::{Path, PathBuf};

use crate::source::Opened;
use crate::{Error, Options, Result};

fn absent() -> Error {
    Error::Options("reading a database needs the feature `sql` of palomino-table".into())
}

pub(crate) fn redact(_: &str) -> String {
    "the database".to_owned()
}

pub(crate) fn check(options: &Options) -> Result<()> {
    if options.selects() { Err(absent()) } else { Ok(()) }
}

pub(crate) fn open(_: &str, _: &Path, _: &Options) -> Result<Opened> {
    Err(absent())
}

pub(crate) fn look_up(
    _: Opened,
    _: (&str, &[String]),
    _: &Options,
    _: (String, PathBuf),
) -> Result<Opened> {
    Err(absent())
}
