//! Writing to a data folder: appending changes, waiting for the disk, and taking snapshots.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use palomino_engine::{Change, Model};
use parking_lot::Mutex;

use super::{Durability, Folder, Recovered, Result, frame, io_at, snapshot};

/// A snapshot is taken in the background when a replay would cost this much, and
/// `BACKGROUND_FACTOR` times the last snapshot's size. So snapshots take a fixed share of the work.
const BACKGROUND_FLOOR: u64 = 64 << 20;
const BACKGROUND_FACTOR: u64 = 4;

/// A save takes a snapshot unless a replay costs less than this share of the last one's size.
const SAVE_SHARE: u64 = 16;

/// What replaying some changes would cost, in bytes. A splash is short to write and long to redo.
pub fn replay_cost(bytes: u64, work: Duration) -> u64 {
    bytes + work.as_nanos() as u64 / 8
}

/// A change, ready for the journal.
pub struct Record {
    bytes: Vec<u8>,
    cost: u64,
}

impl Record {
    pub fn of(change: &Change) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(256);
        frame::encode(change, &mut bytes)?;
        Ok(Self { cost: 0, bytes })
    }

    /// Notes how long the change took to apply.
    pub fn with_work(self, work: Duration) -> Self {
        Self { cost: replay_cost(self.bytes.len() as u64, work), ..self }
    }
}

/// An open data folder. Its locks are taken in the order of the fields.
pub struct Disk {
    folder: Folder,
    durability: Durability,
    /// Held while a snapshot is taken.
    snapshotting: Mutex<()>,
    /// How many changes are surely on the disk. Whoever holds this flushes for all who wait.
    flushed: Mutex<u64>,
    tail: Mutex<Tail>,
    /// Set when nobody can know what the files hold. Then they must stay as they are.
    failure: OnceLock<String>,
}

/// The end of the journal.
struct Tail {
    file: Arc<File>,
    bytes: u64,
    changes: u64,
    /// The model after all these changes.
    model: Arc<Model>,
    /// Of the changes that no snapshot holds, finished or not.
    replay_cost: u64,
    snapshot_bytes: u64,
    background: Option<JoinHandle<()>>,
}

impl Disk {
    /// Goes on where a recovery ended, and clears away what a crash left.
    pub fn resume(folder: Folder, durability: Durability, state: Recovered) -> Result<Self> {
        let path = folder.journal(state.journal_start);
        if path.metadata().map_err(io_at(&path))?.len() > state.journal_bytes {
            truncate(&path, state.journal_bytes).map_err(io_at(&path))?;
        }
        folder.tidy(state.snapshot_start);
        let mut disk = Self::new(folder, durability, Arc::new(state.model), state.journal_start)?;
        let tail = disk.tail.get_mut();
        (tail.bytes, tail.changes) = (state.journal_bytes, state.changes);
        (tail.replay_cost, tail.snapshot_bytes) = (state.replay_cost, state.snapshot_bytes);
        Ok(disk)
    }

    /// Opens the journal that follows `start` changes, whose result is `model`.
    pub fn new(
        folder: Folder,
        durability: Durability,
        model: Arc<Model>,
        start: u64,
    ) -> Result<Self> {
        let tail = Mutex::new(Tail {
            file: Arc::new(folder.open_journal(start)?),
            bytes: 0,
            changes: start,
            model,
            replay_cost: 0,
            snapshot_bytes: 0,
            background: None,
        });
        let (snapshotting, flushed, failure) = (Mutex::new(()), Mutex::new(start), OnceLock::new());
        Ok(Self { folder, durability, snapshotting, flushed, tail, failure })
    }

    /// Hands a change to the operating system, whole or not at all. `model` is its result.
    pub fn append(self: &Arc<Self>, record: &Record, model: &Arc<Model>) -> io::Result<()> {
        let mut tail = self.tail.lock();
        self.check_health()?;
        if let Err(error) = tail.file.as_ref().write_all(&record.bytes) {
            self.vital(tail.file.set_len(tail.bytes))?;
            return Err(error);
        }
        tail.bytes += record.bytes.len() as u64;
        tail.changes += 1;
        tail.model = model.clone();
        tail.replay_cost += record.cost;
        if tail.replay_cost > BACKGROUND_FLOOR.max(tail.snapshot_bytes * BACKGROUND_FACTOR)
            && tail.background.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let (disk, thread) = (self.clone(), thread::Builder::new().name("snapshot".into()));
            tail.background = thread.spawn(move || disk.compact()).ok();
        }
        Ok(())
    }

    /// Waits until the changes so far may be acknowledged.
    pub fn settle(&self) -> io::Result<()> {
        if self.durability == Durability::Always { self.flush() } else { Ok(()) }
    }

    /// Puts the changes so far on the disk, in a form that is quick to open.
    pub fn save(&self) -> io::Result<()> {
        let worthwhile = |tail: &Tail| tail.replay_cost > tail.snapshot_bytes / SAVE_SHARE;
        let turn = self.snapshotting.lock();
        if worthwhile(&self.tail.lock()) {
            drop(turn);
            self.compact();
        }
        self.flush()
    }

    /// Makes another model the stored one. The caller keeps changes away meanwhile.
    pub fn replace(&self, model: Arc<Model>) -> Result<()> {
        let _turn = self.snapshotting.lock();
        let (_, changes) = self.next_journal()?;
        self.install(&model, changes)?;
        self.tail.lock().model = model;
        Ok(())
    }

    /// Leaves the folder with nothing to replay, if there is room for that.
    pub fn close(&self) {
        let background = self.tail.lock().background.take();
        drop(background.map(JoinHandle::join));
        if self.tail.lock().replay_cost > 0 {
            self.compact();
        }
    }

    fn flush(&self) -> io::Result<()> {
        let wanted = self.tail.lock().changes;
        let mut flushed = self.flushed.lock();
        if *flushed < wanted {
            self.check_health()?;
            let tail = self.tail.lock();
            let (file, changes) = (tail.file.clone(), tail.changes);
            drop(tail);
            self.vital(file.sync_data())?;
            *flushed = changes;
        }
        Ok(())
    }

    /// A failure loses nothing, since the journals stay.
    fn compact(&self) {
        let _turn = self.snapshotting.lock();
        let taken = self.next_journal().and_then(|(model, changes)| self.install(&model, changes));
        if let Err(error) = taken {
            tracing::warn!(%error, "cannot take a snapshot; the journal is kept instead");
        }
    }

    /// Starts a new journal, and returns the state before it.
    fn next_journal(&self) -> Result<(Arc<Model>, u64)> {
        let path = self.folder.snapshot();
        // Writers wait only for what they add during this first flush.
        self.flush().map_err(io_at(&path))?;
        let (mut flushed, mut tail) = (self.flushed.lock(), self.tail.lock());
        tail.replay_cost = 0;
        self.check_health().map_err(io_at(&path))?;
        if *flushed < tail.changes {
            self.vital(tail.file.sync_data()).map_err(io_at(&path))?;
            *flushed = tail.changes;
        }
        (tail.file, tail.bytes) = (Arc::new(self.folder.open_journal(tail.changes)?), 0);
        Ok((tail.model.clone(), tail.changes))
    }

    fn install(&self, model: &Model, changes: u64) -> Result<()> {
        let unfinished = self.folder.unfinished_snapshot();
        let _ = fs::remove_file(&unfinished);
        let bytes = snapshot::write(&unfinished, model, changes)
            .and_then(|bytes| fs::rename(&unfinished, self.folder.snapshot()).map(|()| bytes))
            .inspect_err(|_| drop(fs::remove_file(&unfinished)))
            .map_err(io_at(&unfinished))?;
        self.vital(self.folder.sync())?;
        self.tail.lock().snapshot_bytes = bytes;
        self.folder.tidy(changes);
        Ok(())
    }

    /// After a failed flush, a second one may report success for data that the system dropped.
    fn vital<E: ToString>(&self, result: std::result::Result<(), E>) -> std::result::Result<(), E> {
        result.inspect_err(|error| drop(self.failure.set(error.to_string())))
    }

    fn check_health(&self) -> io::Result<()> {
        self.failure.get().map_or(Ok(()), |cause| {
            Err(io::Error::other(format!("the disk has failed ({cause}); restart the server")))
        })
    }
}

fn truncate(path: &std::path::Path, bytes: u64) -> io::Result<()> {
    let file = File::options().write(true).open(path)?;
    file.set_len(bytes)?;
    file.sync_all()
}
