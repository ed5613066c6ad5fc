//! The current model, and the turns that writers take to replace it.
//!
//! Readers take the current model and never wait. Writers of cells wait only for those of the same
//! cube; a change of structure has the server to itself. A writer waits for the disk after its turn,
//! so that one flush serves many.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use arc_swap::ArcSwap;
use palomino_engine::{CellChange, Change, DatabaseChange, Model};
use palomino_protocol::{CubeId, DatabaseId, Error, ErrorCode, Result};
use parking_lot::{Mutex, RwLock};

use crate::cores;
use crate::storage::{Disk, Record, StorageError};

/// Cubes share this many locks. It is prime, since cube ids go up in steps of three.
const CUBE_LOCKS: usize = 251;

pub struct Store {
    current: ArcSwap<Model>,
    structure: RwLock<()>,
    cubes: [Mutex<()>; CUBE_LOCKS],
    publishing: Mutex<()>,
    disk: OnceLock<Arc<Disk>>,
}

impl Store {
    pub fn new(model: Model) -> Self {
        let cubes = std::array::from_fn(|_| Mutex::new(()));
        Self {
            current: ArcSwap::from_pointee(model),
            structure: RwLock::new(()),
            cubes,
            publishing: Mutex::new(()),
            disk: OnceLock::new(),
        }
    }

    /// From now on keeps every change on the disk that `open` gives for the current model.
    pub fn attach(
        &self,
        open: impl FnOnce(Arc<Model>) -> Result<Disk, StorageError>,
    ) -> Result<(), StorageError> {
        let _turn = self.structure.write();
        let disk = open(self.model())?;
        self.disk.get_or_init(|| Arc::new(disk));
        Ok(())
    }

    pub fn model(&self) -> Arc<Model> {
        self.current.load_full()
    }

    /// Runs `work` on the current model while no other change is made.
    pub fn with_everything<T>(&self, work: impl FnOnce(&Arc<Model>) -> Result<T>) -> Result<T> {
        let turn = self.structure.write();
        let result = work(&self.model())?;
        drop(turn);
        self.on_disk(|disk| disk.settle()).map(|_| result)
    }

    /// Runs `work` on the current model while neither any structure nor one cube's cells change.
    pub fn with_cube<T>(
        &self,
        which: impl FnOnce(&Arc<Model>) -> Result<(DatabaseId, CubeId)>,
        work: impl FnOnce(&Arc<Model>) -> Result<T>,
    ) -> Result<T> {
        let structure = self.structure.read();
        let (database, cube) = which(&self.model())?;
        let turn = self.cubes[(database as usize * 97 + cube as usize) % CUBE_LOCKS].lock();
        let result = work(&self.model())?;
        drop((turn, structure));
        self.on_disk(|disk| disk.settle()).map(|_| result)
    }

    /// Makes a change, within the turn that gave `base`, and returns the new model.
    pub fn commit(&self, base: &Arc<Model>, change: &Change) -> Result<Arc<Model>> {
        let began = Instant::now();
        let (next, record) = cores::both(
            self.disk.get().is_some() && is_large(change),
            || base.apply(change),
            || self.disk.get().map(|_| Record::of(change)),
        );
        let mut next = next?;
        let record = record.transpose().map_err(|cause| unwritable(&cause))?;
        let record = record.map(|record| record.with_work(began.elapsed()));
        let _publishing = self.publishing.lock();
        let latest = self.model();
        if let &Change::Cells(database, cube, _) = change
            && !Arc::ptr_eq(base, &latest)
        {
            next = latest.with_cells_of(&next, database, cube)?;
        }
        let next = Arc::new(next);
        if let Some(record) = record {
            self.on_disk(|disk| disk.append(&record, &next))?;
        }
        self.current.store(next.clone());
        Ok(next)
    }

    /// Makes another model the current one, within a turn of [`Store::with_everything`].
    pub fn replace(&self, model: Model) -> Result<Arc<Model>> {
        let model = Arc::new(model);
        self.on_disk(|disk| disk.replace(model.clone()))?;
        self.current.store(model.clone());
        Ok(model)
    }

    /// Puts all changes on the disk, in a form that is quick to open. Call it outside any turn.
    pub fn save(&self) -> Result<()> {
        self.on_disk(|disk| disk.save()).map(drop)
    }

    fn on_disk<T, E: Display>(
        &self,
        work: impl FnOnce(&Arc<Disk>) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.disk.get().map(work).transpose().map_err(|cause| unwritable(&cause))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(disk) = self.disk.get() {
            disk.close();
        }
    }
}

/// Whether a change takes longer to encode than a thread takes to wake.
fn is_large(change: &Change) -> bool {
    match change {
        Change::Cells(.., CellChange::Write(writes)) => writes.values.len() >= 4000,
        Change::Database(_, DatabaseChange::Elements(_, edits)) => edits.len() >= 64,
        _ => false,
    }
}

fn unwritable(cause: &dyn Display) -> Error {
    ErrorCode::Internal.because(format!("cannot write to the data folder: {cause}"))
}
