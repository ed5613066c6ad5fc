//! The current model, and the turns that writers take to replace it.
//!
//! Readers take the current model and never wait. Writers of cells wait only for those of the same
//! cube; a change of structure has the server to itself.

use std::sync::Arc;

use arc_swap::ArcSwap;
use palomino_engine::{Change, Model};
use palomino_protocol::{CubeId, DatabaseId, Result};
use parking_lot::{Mutex, RwLock};

/// Cubes share this many locks. It is prime, since cube ids go up in steps of three.
const CUBE_LOCKS: usize = 251;

pub struct Store {
    current: ArcSwap<Model>,
    structure: RwLock<()>,
    cubes: [Mutex<()>; CUBE_LOCKS],
    publishing: Mutex<()>,
}

impl Store {
    pub fn new(model: Model) -> Self {
        let cubes = std::array::from_fn(|_| Mutex::new(()));
        Self {
            current: ArcSwap::from_pointee(model),
            structure: RwLock::new(()),
            cubes,
            publishing: Mutex::new(()),
        }
    }

    pub fn model(&self) -> Arc<Model> {
        self.current.load_full()
    }

    /// Runs `work` on the current model while no other change is made.
    pub fn with_everything<T>(&self, work: impl FnOnce(&Arc<Model>) -> Result<T>) -> Result<T> {
        let _turn = self.structure.write();
        work(&self.model())
    }

    /// Runs `work` on the current model while neither any structure nor one cube's cells change.
    pub fn with_cube<T>(
        &self,
        which: impl FnOnce(&Arc<Model>) -> Result<(DatabaseId, CubeId)>,
        work: impl FnOnce(&Arc<Model>) -> Result<T>,
    ) -> Result<T> {
        let _structure = self.structure.read();
        let (database, cube) = which(&self.model())?;
        let _turn = self.cubes[(database as usize * 97 + cube as usize) % CUBE_LOCKS].lock();
        work(&self.model())
    }

    /// Makes a change, within the turn that gave `base`, and returns the new model.
    pub fn commit(&self, base: &Arc<Model>, change: &Change) -> Result<Arc<Model>> {
        let mut next = base.apply(change)?;
        let _publishing = self.publishing.lock();
        let latest = self.model();
        if let &Change::Cells(database, cube, _) = change
            && !Arc::ptr_eq(base, &latest)
        {
            next = latest.with_cells_of(&next, database, cube)?;
        }
        let next = Arc::new(next);
        self.current.store(next.clone());
        Ok(next)
    }
}
