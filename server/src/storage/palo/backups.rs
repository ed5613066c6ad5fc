//! The one folder in which calls may write and read backups.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use palomino_engine::{Database, Model};
use palomino_protocol::{DatabaseId, Error, ErrorCode, Result};
use parking_lot::Mutex;
use tempfile::{NamedTempFile, TempDir};

use super::{backup, import};

/// The folder is made when it is first needed.
pub enum Backups {
    Lasting(PathBuf),
    Temporary(Mutex<Option<TempDir>>),
}

impl Backups {
    pub fn new(data_dir: Option<&Path>) -> Self {
        data_dir.map_or(Self::Temporary(Mutex::default()), |dir| Self::Lasting(dir.join("backups")))
    }

    /// Writes a new backup, which is there whole or not at all.
    pub fn write(&self, file: &str, database: &Database) -> Result<()> {
        let write = || {
            let path = self.locate(file)?;
            if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) {
                return Err(io::Error::other("the name must end in .zip"));
            }
            let unfinished = NamedTempFile::new_in(self.folder()?)?;
            backup::write(BufWriter::new(unfinished.as_file()), database)?;
            unfinished.as_file().sync_all()?;
            unfinished.persist_noclobber(&path)?;
            super::super::folder::sync_names(path.parent().unwrap_or(&path))
                .map_err(io::Error::other)
        };
        write().map_err(|error| failed(file, &error))
    }

    /// The model with a backup's database, and the id that it gets.
    pub fn restore(
        &self,
        file: &str,
        model: &Model,
        name: Option<&str>,
    ) -> Result<(Model, DatabaseId)> {
        let path = self.locate(file).map_err(|error| failed(file, &error))?;
        if !path.symlink_metadata().is_ok_and(|found| found.is_file()) {
            return Err(failed(file, &"the backup folder has no such file"));
        }
        import::restore(model, &path, name)
            .map_err(|error| ErrorCode::ZipFailed.because(error.to_string()))
    }

    /// A path within the folder. One that leads out gets the same answer whether or not it exists.
    fn locate(&self, file: &str) -> io::Result<PathBuf> {
        let folder = self.folder()?;
        let path = folder.join(file);
        let parent = path.parent().and_then(|parent| parent.canonicalize().ok());
        let inside = parent.filter(|parent| parent.starts_with(&folder)).zip(path.file_name());
        inside.map(|(parent, name)| parent.join(name)).ok_or_else(|| {
            io::Error::other("it is not in the server's backup folder; give a bare file name")
        })
    }

    fn folder(&self) -> io::Result<PathBuf> {
        match self {
            Self::Lasting(folder) => {
                fs::create_dir_all(folder).and_then(|()| folder.canonicalize())
            }
            Self::Temporary(slot) => {
                let mut slot = slot.lock();
                let folder = slot.take().map_or_else(|| TempDir::with_prefix("palomino-"), Ok)?;
                slot.insert(folder).path().canonicalize()
            }
        }
    }
}

fn failed(file: &str, cause: &dyn std::fmt::Display) -> Error {
    ErrorCode::ZipFailed.because(format!("cannot use the backup {file:?}: {cause}"))
}
