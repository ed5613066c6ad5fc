//! Reading a data folder, without changing it.

use std::path::Path;
use std::time::Instant;

use palomino_engine::Model;

use super::disk::replay_cost;
use super::frame::Frames;
use super::snapshot::{self, Snapshot};
use super::{Folder, Result, damaged};

/// What a folder holds.
pub struct Recovered {
    pub model: Model,
    /// How many changes the store has ever seen.
    pub changes: u64,
    pub(super) snapshot_start: u64,
    pub(super) snapshot_bytes: u64,
    pub(super) journal_start: u64,
    /// Where the last journal's last whole record ends.
    pub(super) journal_bytes: u64,
    pub(super) replay_cost: u64,
}

impl Folder {
    /// The snapshot with the journals replayed, or nothing if the folder is new.
    pub fn recover(&self) -> Result<Option<Recovered>> {
        let mut starts = self.journals()?;
        let is_empty = |start| self.journal(start).metadata().is_ok_and(|file| file.len() == 0);
        if !self.snapshot().exists() {
            let is_new = starts.iter().all(|&start| start == 0 && is_empty(start));
            return if is_new { Ok(None) } else { Err(damaged(&self.snapshot(), "it is missing")) };
        }
        let mut state = Recovered::at(snapshot::read(&self.snapshot())?);
        let changes = state.changes;
        starts.retain(|&start| start >= changes);
        if starts.first() != Some(&changes) {
            return Err(damaged(&self.journal(changes), "it is missing"));
        }
        for start in starts {
            if start == state.changes {
                state.journal_start = start;
                state.replay(Frames::open(&self.journal(start))?)?;
            } else if start > state.changes || !is_empty(start) {
                let fault = format!("it ends after change {}, not {start}", state.changes);
                return Err(damaged(&self.journal(state.journal_start), fault));
            }
        }
        Ok(Some(state))
    }
}

/// The model after the changes in one journal.
pub fn replay_onto(model: Model, journal: &Path) -> Result<Model> {
    let mut state = Recovered::at(Snapshot { model, changes: 0, bytes: 0 });
    state.replay(Frames::open(journal)?).map(|()| state.model)
}

impl Recovered {
    fn at(Snapshot { model, changes, bytes }: Snapshot) -> Self {
        Self {
            model,
            changes,
            snapshot_start: changes,
            snapshot_bytes: bytes,
            journal_start: changes,
            journal_bytes: 0,
            replay_cost: 0,
        }
    }

    fn replay(&mut self, mut frames: Frames<'_>) -> Result<()> {
        let began = Instant::now();
        while let Some(change) = frames.read()? {
            self.model = self.model.apply(&change).map_err(|error| frames.fault(&error))?;
            self.changes = self.changes.saturating_add(1);
        }
        if frames.rest() > 0 {
            if frames.goes_on()? {
                return Err(frames.fault(&"a record fails its checksum, and sound ones follow"));
            }
            tracing::warn!(bytes = frames.rest(), "dropping a change that a crash left unfinished");
        }
        self.journal_bytes = frames.end();
        self.replay_cost += replay_cost(frames.end(), began.elapsed());
        Ok(())
    }
}
