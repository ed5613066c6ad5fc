//! The names of the files, and the lock on them.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::{FORMAT, Result, StorageError, damaged, io_at};

const FORMAT_PREFIX: &str = "palomino data format ";
const JOURNAL_PREFIX: &str = "journal-";

/// A data folder that this process has to itself.
pub struct Folder {
    path: PathBuf,
    /// The system releases the lock when the process ends, however it does.
    _locked: File,
}

impl Folder {
    /// Opens a folder, or starts one.
    pub fn lock(path: &Path) -> Result<Self> {
        let marker = path.join("FORMAT");
        if !marker.exists() {
            if ["palo.csv", "database.csv"].iter().any(|name| path.join(name).exists()) {
                return Err(StorageError::Foreign(path.to_owned()));
            }
            if path.join("snapshot").exists() {
                return Err(damaged(&marker, "it is missing"));
            }
            fs::create_dir_all(path).map_err(io_at(path))?;
        }
        let mut file = private().read(true).create(true).open(&marker).map_err(io_at(&marker))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StorageError::InUse(path.to_owned()),
            TryLockError::Error(error) => io_at(&marker)(error),
        })?;
        let mut text = Vec::new();
        file.read_to_end(&mut text).map_err(io_at(&marker))?;
        if text.is_empty() && !path.join("snapshot").exists() {
            text = format!("{FORMAT_PREFIX}{FORMAT}\n").into_bytes();
            file.write_all(&text).and_then(|()| file.sync_all()).map_err(io_at(&marker))?;
            sync_names(&path.join(".."))?;
        }
        let text = String::from_utf8_lossy(&text);
        match text.strip_prefix(FORMAT_PREFIX).and_then(|number| number.trim().parse().ok()) {
            Some(1..=FORMAT) => Ok(Self { path: path.to_owned(), _locked: file }),
            Some(format @ 1..) => Err(StorageError::Newer { path: path.to_owned(), format }),
            _ => Err(damaged(&marker, "it names no format")),
        }
    }

    pub(super) fn snapshot(&self) -> PathBuf {
        self.path.join("snapshot")
    }

    pub(super) fn unfinished_snapshot(&self) -> PathBuf {
        self.path.join("snapshot.tmp")
    }

    /// The journal that goes on after this many changes.
    pub(super) fn journal(&self, start: u64) -> PathBuf {
        self.path.join(format!("{JOURNAL_PREFIX}{start}"))
    }

    /// The starts of all journals, in ascending order.
    pub(super) fn journals(&self) -> Result<Vec<u64>> {
        let mut starts = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(io_at(&self.path))? {
            let name = entry.map_err(io_at(&self.path))?.file_name();
            let start = name.to_str().and_then(|name| name.strip_prefix(JOURNAL_PREFIX));
            starts.extend(start.and_then(|start| start.parse::<u64>().ok()));
        }
        starts.sort_unstable();
        Ok(starts)
    }

    /// Opens a journal for appending. A new one is there to stay.
    pub(super) fn open_journal(&self, start: u64) -> Result<File> {
        let path = self.journal(start);
        if path.exists() {
            return private().open(&path).map_err(io_at(&path));
        }
        let file = private().create(true).open(&path).map_err(io_at(&path))?;
        self.sync().inspect_err(|_| drop(fs::remove_file(&path)))?;
        Ok(file)
    }

    /// Removes what the snapshot has made needless. What stays is removed the next time.
    pub(super) fn tidy(&self, snapshot_start: u64) {
        let old = self.journals().into_iter().flatten().filter(|&start| start < snapshot_start);
        for path in old.map(|start| self.journal(start)).chain([self.unfinished_snapshot()]) {
            let _ = fs::remove_file(path);
        }
    }

    pub(super) fn sync(&self) -> Result<()> {
        sync_names(&self.path)
    }
}

/// Makes a folder's entries survive a loss of power. Windows neither needs nor allows it.
pub(super) fn sync_names(folder: &Path) -> Result<()> {
    match File::open(folder) {
        Ok(file) => file.sync_all().map_err(io_at(folder)),
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Ok(()),
        Err(error) => Err(io_at(folder)(error)),
    }
}

/// For appending to files that only their owner may read, since they hold password hashes.
pub(super) fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
