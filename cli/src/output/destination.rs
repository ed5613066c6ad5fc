//! Standard output, or a file that appears only when it is complete.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The file that is being written, and the one that it will replace.
pub struct Destination {
    replacing: Option<(PathBuf, PathBuf)>,
}

impl Destination {
    pub fn open(path: Option<&Path>) -> Result<(Box<dyn Write>, Self)> {
        let direct = Self { replacing: None };
        let Some(path) = path else { return Ok((Box::new(io::stdout()), direct)) };
        let failed = || format!("cannot write {}", path.display());
        let old = fs::symlink_metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok((Box::new(File::create(path).with_context(failed)?), direct));
        }
        let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
        let file = File::create_new(&partial).with_context(failed)?;
        let destination = Self { replacing: Some((partial, path.to_owned())) };
        old.map(|old| file.set_permissions(old.permissions())).transpose().with_context(failed)?;
        Ok((Box::new(file), destination))
    }

    pub fn complete(mut self) -> io::Result<()> {
        self.replacing.take().map_or(Ok(()), |(partial, path)| fs::rename(partial, path))
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        if let Some((partial, _)) = &self.replacing {
            drop(fs::remove_file(partial));
        }
    }
}
