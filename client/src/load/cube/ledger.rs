//! What has become of each value of the current batch, and the checkpoint file that records it.
//!
//! The file is a log with one JSON [`Entry`] a line. An entry is on disk before the request that it
//! announces goes out. Replaying the log gives back the ledger as it was when a load was killed.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Summary;
use super::landmarks::Landmarks;
use super::witness::{Attempt, Witness};
use crate::error::refuse;
use crate::{Error, Result};

/// Past this size the log starts again from its last [`Progress`].
const LARGEST_LOG: u64 = 4 << 20;
const FIRST_BYTES: &[u8] = br#"{"palomino-checkpoint-1":"#;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Fate {
    #[default]
    Open,
    /// Fit for the action insert or update.
    Screened,
    Written,
    Refused,
}

/// The state between two batches.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The cube, and the options that decide what a row does.
    pub(super) load: String,
    pub(super) summary: Summary,
    /// Of the `summary.rows` rows dealt with.
    pub(super) digest: u64,
    pub(super) reject_bytes: u64,
    pub(super) cleared: bool,
    pub(super) finished: bool,
    /// Some of the cells last added to.
    pub(super) recent: Vec<Witness>,
    pub(super) landmarks: Landmarks,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Entry {
    #[serde(rename = "palomino-checkpoint-1")]
    Progress(Progress),
    Batch {
        rows: usize,
        slots: usize,
        digest: u64,
    },
    Screened {
        slots: Vec<u32>,
        refused: Vec<(u32, String)>,
    },
    Sending {
        slots: Vec<u32>,
        attempt: Attempt,
    },
    /// Settles the request whose first slot this is.
    Outcome {
        first: u32,
        written: bool,
    },
    Refused {
        slot: u32,
        reason: String,
    },
}

#[derive(Default)]
pub(super) struct Ledger {
    pub(super) progress: Progress,
    /// The rows and digest of the batch that is under way.
    pub(super) batch: Option<(usize, u64)>,
    pub(super) fates: Vec<Fate>,
    /// Why values of the batch are refused, by their slot.
    pub(super) refusals: BTreeMap<u32, String>,
    /// The requests without an outcome, by their first slot.
    pub(super) in_doubt: BTreeMap<u32, (Vec<u32>, Attempt)>,
    log: Option<(PathBuf, File)>,
}

impl Ledger {
    /// Replays a checkpoint file, or starts one. `load` must be what it was before.
    pub(super) fn open(path: &Path, load: String) -> Result<Self> {
        let mut file = open_log(path).map_err(Error::file(path))?;
        let mut bytes = Vec::new();
        (&mut file).take(1 << 30).read_to_end(&mut bytes).map_err(Error::file(path))?;
        let name = path.display();
        if !bytes.starts_with(FIRST_BYTES) && !FIRST_BYTES.starts_with(&bytes) {
            refuse!("{name} exists and is not a checkpoint: name another file");
        }
        let mut ledger = Self::default();
        // A line without its end was being written when the load died, so nothing followed it.
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        for line in bytes[..whole].split_inclusive(|&byte| byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(entry) => ledger.apply(entry),
                Err(error) => refuse!("the checkpoint {name} is damaged: {error}"),
            }
        }
        if whole > 0 && ledger.progress.load != load {
            refuse!("{name} is the checkpoint of a load with another cube or other options");
        }
        file.set_len(whole as u64)
            .and_then(|()| file.seek(io::SeekFrom::End(0)))
            .map_err(Error::file(path))?;
        ledger.log = Some((path.to_owned(), file));
        if whole == 0 {
            ledger.record(Entry::Progress(Progress { load, ..Progress::default() }))?;
            sync_folder(path);
        }
        Ok(ledger)
    }

    pub(super) fn record(&mut self, entry: Entry) -> Result<()> {
        if let Some((path, file)) = &mut self.log {
            append(path, file, &entry).map_err(Error::file(path))?;
        }
        self.apply(entry);
        Ok(())
    }

    /// How many values of the batch are refused.
    pub(super) fn refused(&self) -> u64 {
        self.refusals.len() as u64
    }

    fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Progress(progress) => (self.progress, self.batch) = (progress, None),
            Entry::Batch { rows, slots, digest } => {
                self.batch = Some((rows, digest));
                self.refusals.clear();
                self.fates.clear();
                self.fates.resize(slots.min(1 << 24), Fate::Open);
            }
            Entry::Screened { slots, refused } => {
                self.mark(&slots, Fate::Screened);
                for (slot, reason) in refused {
                    self.apply(Entry::Refused { slot, reason });
                }
            }
            Entry::Sending { slots, attempt } => {
                self.progress.recent.clear();
                self.in_doubt.insert(slots.first().copied().unwrap_or(0), (slots, attempt));
            }
            Entry::Outcome { first, written } => {
                if let Some((slots, attempt)) = self.in_doubt.remove(&first).filter(|_| written) {
                    self.mark(&slots, Fate::Written);
                    self.progress.recent = attempt.witnesses;
                }
            }
            Entry::Refused { slot, reason } => {
                self.refusals.insert(slot, reason);
                self.mark(&[slot], Fate::Refused);
            }
        }
    }

    fn mark(&mut self, slots: &[u32], fate: Fate) {
        for &slot in slots {
            if let Some(known) = self.fates.get_mut(slot as usize) {
                *known = fate;
            }
        }
    }
}

fn open_log(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    // The log names the session, so that a later run can end it.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Err(io::Error::other("another load is using it")),
        _ => Ok(file),
    }
}

fn append(path: &Path, file: &mut File, entry: &Entry) -> io::Result<()> {
    let mut line = serde_json::to_vec(entry)?;
    line.push(b'\n');
    if matches!(entry, Entry::Progress(_)) && file.metadata()?.len() > LARGEST_LOG {
        let next_path = path.with_added_extension("next");
        let mut next = open_log(&next_path)?;
        next.set_len(0)?;
        next.write_all(&line)?;
        next.sync_data()?;
        std::fs::rename(next_path, path)?;
        sync_folder(path);
        *file = next;
        return Ok(());
    }
    file.write_all(&line)?;
    if matches!(entry, Entry::Sending { .. }) { file.sync_data() } else { Ok(()) }
}

/// Not every system can; a killed process loses nothing either way.
fn sync_folder(path: &Path) {
    let folder = std::path::absolute(path).map(|path| path.with_file_name(""));
    drop(folder.and_then(File::open).and_then(|folder| folder.sync_all()));
}
