//! Models that the server can go back to. One costs a pointer, and later what has changed since.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use palomino_engine::{Cube, Database, Model, UserId};
use palomino_protocol::ObjectType;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::log::unix_milliseconds;
use super::secrets::user_name;
use super::{Control, ControlError};
use crate::runtime;

const MOST_SNAPSHOTS: usize = 1000;
const NAME_BYTES: usize = 200;

/// A named state of all databases, accounts included.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Its name.
    pub name: String,
    /// When it was taken, in Unix milliseconds.
    pub time: u64,
    /// The names of its normal databases.
    pub databases: Vec<String>,
    /// The filled cells of their normal cubes.
    pub cells: u64,
}

#[derive(Default)]
pub struct Snapshots {
    /// What a reset goes back to. A server that must not discard anything has none.
    start: Mutex<Option<Arc<Model>>>,
    named: Mutex<BTreeMap<String, (SystemTime, Arc<Model>)>>,
}

impl Control<'_> {
    /// Makes the current state the one that [`reset`](Self::reset) goes back to.
    pub fn mark_start(self) {
        *self.shared.control.snapshots.start.lock() = Some(self.shared.store.model());
        self.clear_log();
    }

    /// Goes back to the state after seeding, and clears the faults and the log. Snapshots stay.
    pub fn reset(self) -> Result<(), ControlError> {
        self.go_back_to(&*self.start()?)?;
        self.clear_faults();
        self.clear_log();
        Ok(())
    }

    /// Keeps the current state under a name, in the place of any snapshot of that name.
    pub fn snapshot(self, name: &str) -> Result<Snapshot, ControlError> {
        if name.is_empty() || name.len() > NAME_BYTES || name.contains(char::is_control) {
            return Err(ControlError::Invalid(format!(
                "a snapshot's name has 1 to {NAME_BYTES} bytes and no control characters"
            )));
        }
        let mut named = self.shared.control.snapshots.named.lock();
        if named.len() >= MOST_SNAPSHOTS && !named.contains_key(name) {
            return Err(ControlError::Invalid(format!(
                "a server keeps at most {MOST_SNAPSHOTS} snapshots; delete one"
            )));
        }
        let (time, model) = (SystemTime::now(), self.shared.store.model());
        let snapshot = describe(name, time, &model);
        named.insert(name.to_owned(), (time, model));
        Ok(snapshot)
    }

    /// The snapshots, by name.
    pub fn snapshots(self) -> Vec<Snapshot> {
        let named = self.shared.control.snapshots.named.lock();
        named.iter().map(|(name, (time, model))| describe(name, *time, model)).collect()
    }

    /// Goes back to a snapshot, which stays. All tokens change, so clients drop their caches.
    pub fn restore(self, name: &str) -> Result<(), ControlError> {
        self.start()?;
        let found = self.shared.control.snapshots.named.lock().get(name).cloned();
        self.go_back_to(&found.ok_or_else(|| unknown(name))?.1)
    }

    /// Forgets a snapshot.
    pub fn delete_snapshot(self, name: &str) -> Result<(), ControlError> {
        let removed = self.shared.control.snapshots.named.lock().remove(name);
        removed.map(drop).ok_or_else(|| unknown(name))
    }

    fn start(self) -> Result<Arc<Model>, ControlError> {
        self.shared.control.snapshots.start.lock().clone().ok_or(ControlError::WouldDiscard)
    }

    fn go_back_to(self, model: &Model) -> Result<(), ControlError> {
        let (store, sessions) = (&self.shared.store, &self.shared.sessions);
        let discarded = store.with_everything(|current| {
            // Ids are given out again from here on, so a session could pass to another user.
            let stays = |user: UserId| {
                user_name(model, user).is_some_and(|name| user_name(current, user) == Some(name))
            };
            sessions.retain(|_, user| stays(user));
            store.replace(model.succeeding(current)?)?;
            Ok(current.clone())
        })?;
        if let Some(recorder) = self.shared.control.recorder.get() {
            recorder
                .begin()
                .note("The server was reset or restored here, which a replay does not do.");
        }
        // Freeing takes as long as the discarded data is large, and nobody need wait for it.
        if let Ok(runtime) = runtime::shared() {
            runtime.spawn_blocking(move || drop(discarded));
        }
        Ok(())
    }
}

fn describe(name: &str, time: SystemTime, model: &Model) -> Snapshot {
    let databases = || model.databases().filter(|database| database.kind() == ObjectType::Normal);
    let cubes = databases().flat_map(Database::cubes);
    let cubes = cubes.filter(|cube| cube.kind() == ObjectType::Normal);
    Snapshot {
        name: name.to_owned(),
        time: unix_milliseconds(time),
        databases: databases().map(|database| database.name().to_owned()).collect(),
        cells: cubes.map(Cube::filled_cells).sum::<usize>() as u64,
    }
}

fn unknown(name: &str) -> ControlError {
    ControlError::NotFound(format!("there is no snapshot named {name:?}"))
}
