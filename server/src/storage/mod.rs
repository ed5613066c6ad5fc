//! The data folder: a snapshot of the model, and a journal of the changes since.
//!
//! `docs/storage.md` describes the files, and why a crash at any moment leaves them whole.

mod disk;
mod folder;
mod frame;
mod palo;
mod recovery;
pub(crate) mod snapshot;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use disk::{Disk, Record};
pub(crate) use folder::Folder;
pub use palo::ImportError;
pub(crate) use palo::{Backups, import};
pub(crate) use recovery::{Recovered, replay_onto};

/// The format that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;

/// What an acknowledged change survives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Durability {
    /// A loss of power: the reply waits for the disk.
    #[default]
    Always,
    /// The death of the process: the operating system writes to the disk when it likes.
    Os,
}

/// Why a data folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StorageError {
    /// The operating system refused.
    #[error("cannot use {}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The refusal.
        cause: io::Error,
    },
    /// Another server holds the folder.
    #[error("another server is using {}; stop it, or choose another folder", .0.display())]
    InUse(PathBuf),
    /// A later release wrote the folder.
    #[error("{} has format {format}, but this release reads only up to {FORMAT}; use a newer release", path.display())]
    Newer {
        /// The folder.
        path: PathBuf,
        /// Its format.
        format: u32,
    },
    /// The folder is a real Palo's.
    #[error("{} holds Palo's files; open it with --import, and give --data-dir a folder of its own", .0.display())]
    Foreign(PathBuf),
    /// A file is missing, or not as it was written.
    #[error("{} is damaged: {fault}. Nothing was changed; restore the folder from a copy", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        fault: String,
    },
}

type Result<T> = std::result::Result<T, StorageError>;

fn io_at(path: &Path) -> impl Fn(io::Error) -> StorageError {
    move |cause| StorageError::Io { path: path.to_owned(), cause }
}

fn damaged(path: &Path, fault: impl Into<String>) -> StorageError {
    StorageError::Damaged { path: path.to_owned(), fault: fault.into() }
}
