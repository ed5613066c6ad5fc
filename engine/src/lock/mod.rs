//! Locks, which reserve part of a cube for one user and can undo what is written there.
//!
//! Only its owner can change a cell under a lock, which [`Model::check_locks`] sees
//! to before a change is made. So a lock notes every change within its area, whoever asks for it.

mod guard;
mod lineage;
mod undo;

use std::sync::Arc;

use palomino_protocol::{CubeId, DatabaseId, ElementId, ErrorCode, ObjectType, Result};
use serde::{Deserialize, Serialize};

use crate::model::token_after;
use crate::space::contains;
use crate::{Area, CellChange, CellKind, Cube, Model, Space, UserId, limits};
use undo::History;

/// Identifies a lock within a cube.
pub type LockId = u32;

/// Taking or ending a lock.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LockChange {
    /// Takes a lock, which gets the cube's next id.
    Take {
        /// Its owner.
        user: UserId,
        /// The elements to lock. With none, others cannot even read the cube and nothing is undone.
        area: Option<Area>,
        /// The area as the caller wrote it, which lists of locks show.
        label: String,
    },
    /// Ends a lock and keeps what was written.
    Commit(LockId),
    /// Undoes all steps and ends the lock.
    Rollback(LockId),
    /// Undoes up to this many of the latest steps, and keeps the lock.
    Undo(LockId, u32),
}

/// One user's hold on part of a cube.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lock {
    id: LockId,
    user: UserId,
    label: Arc<str>,
    /// The elements named, their descendants and their ancestors, ascending. None for a whole cube.
    covered: Option<Arc<Area>>,
    history: History,
}

/// The locks of one cube, with their steps, as a snapshot holds them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Locks {
    held: Vec<Lock>,
    next_id: LockId,
}

impl Lock {
    /// The id within its cube.
    pub fn id(&self) -> LockId {
        self.id
    }

    /// The owner.
    pub fn user(&self) -> UserId {
        self.user
    }

    /// The area as the owner wrote it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// How many calls have written under the lock, less those undone.
    pub fn steps(&self) -> usize {
        self.history.len()
    }

    /// Whether it is on the whole cube, which others then cannot read.
    pub fn is_complete(&self) -> bool {
        self.covered.is_none()
    }

    /// Whether a cell is locked, or is a total over one that is.
    pub fn covers(&self, path: &[ElementId]) -> bool {
        self.covered.as_ref().is_none_or(|area| contains(area, path))
    }

    /// Palo counts writing a text, or adding to a base cell, as a step even if nothing changes.
    fn always_counts(&self, space: &Space<'_>, change: &CellChange) -> bool {
        let CellChange::Write(writes) = change else { return false };
        let mut paths = writes.paths.chunks(space.dimensions().len());
        paths.any(|path| match space.kind(path) {
            Ok(CellKind::Text) => self.covers(path),
            Ok(CellKind::Base) => writes.add && self.covers(path),
            _ => false,
        })
    }
}

impl Cube {
    /// The locks, oldest first.
    #[inline]
    pub fn locks(&self) -> &[Lock] {
        &self.locks.held
    }

    /// The lock with this id.
    pub fn lock(&self, id: LockId) -> Result<&Lock> {
        self.locks().iter().find(|lock| lock.id == id).ok_or_else(|| {
            let message = format!("cube {:?} has no such lock; see /cube/locks", self.name());
            ErrorCode::LockNotFound.because(message)
        })
    }

    /// Changes cells, as one step of each lock under which any then differs.
    #[inline]
    pub(crate) fn change_as_step(&mut self, space: &Space<'_>, change: &CellChange) -> Result<()> {
        if self.locks().iter().all(|lock| lock.covered.is_none()) {
            return self.change(space, change);
        }
        let (numbers, texts) = (self.numbers.sorted(), self.texts.clone());
        self.change(space, change)?;
        let areas: Vec<_> = self.locks().iter().filter_map(|lock| lock.covered.clone()).collect();
        let steps = undo::steps(&areas, (&numbers, &texts), self);
        for (lock, step) in self.locks.held.iter_mut().zip(steps) {
            if !step.is_empty() || lock.always_counts(space, change) {
                lock.history.push(step, space.dimensions().len());
            }
        }
        Ok(())
    }

    fn take_lock(
        &mut self,
        space: &Space<'_>,
        user: UserId,
        area: Option<&Area>,
        label: &str,
    ) -> Result<()> {
        area.map(|area| space.check_area(area)).transpose()?;
        if !matches!(self.kind(), ObjectType::Normal) {
            return Err(ErrorCode::NotImplemented.because("only a normal cube can be locked"));
        }
        if self.locks().len() >= limits::LOCKS_PER_CUBE {
            let message = format!("a cube has at most {} locks", limits::LOCKS_PER_CUBE);
            return Err(ErrorCode::CannotLock.because(message));
        }
        let covered = area.map(|area| {
            let lists = space.dimensions().iter().zip(area);
            lists.map(|(dimension, ids)| dimension.elements().lineage(ids)).collect::<Area>()
        });
        if let Some(other) = self.locks().iter().find(|lock| lock.meets(space, covered.as_ref())) {
            let message = format!("the area overlaps that of lock {}, {}", other.id, other.label);
            return Err(ErrorCode::CannotLock.because(message));
        }
        let (id, covered) = (self.locks.next_id, covered.map(Arc::new));
        let history = History::default();
        self.locks.held.push(Lock { id, user, label: label.into(), covered, history });
        self.locks.next_id = id.wrapping_add(1);
        Ok(())
    }

    fn undo(&mut self, space: &Space<'_>, id: LockId, steps: Option<u32>) -> Result<()> {
        if self.lock(id)?.covered.is_none() {
            let message = "a lock on a whole cube keeps no steps to undo; commit it";
            return Err(ErrorCode::BlockedByLock.because(message));
        }
        let Some(lock) = self.locks.held.iter_mut().find(|lock| lock.id == id) else {
            return Ok(());
        };
        for step in lock.history.pop(steps.map_or(usize::MAX, |steps| steps as usize))? {
            self.mark_changed();
            self.change(space, &step.undoing(space).into())?;
        }
        Ok(())
    }

    fn release(&mut self, id: LockId) -> Result<()> {
        self.lock(id)?;
        self.locks.held.retain(|lock| lock.id != id);
        Ok(())
    }
}

impl Model {
    pub(crate) fn change_lock(
        &mut self,
        database: DatabaseId,
        id: CubeId,
        change: &LockChange,
    ) -> Result<()> {
        let database = self.databases.get_mut(database)?;
        let mut cube = database.cube(id)?.clone();
        let space = &Space::new(database, &cube)?;
        match change {
            LockChange::Take { user, area, label } => {
                cube.take_lock(space, *user, area.as_ref(), label)
            }
            &LockChange::Commit(lock) => cube.release(lock),
            &LockChange::Rollback(lock) => {
                cube.undo(space, lock, None).and_then(|()| cube.release(lock))
            }
            &LockChange::Undo(lock, steps) => cube.undo(space, lock, Some(steps)),
        }?;
        if cube.data_token() != database.cube(id)?.data_token() {
            self.data_token = token_after(self.data_token);
        }
        // Clients that cache cells cache their lock information too.
        database.token = self.token;
        *database.cubes.get_mut(id)? = cube;
        Ok(())
    }
}
