//! What locks refuse.

use std::sync::Arc;

use palomino_protocol::{DimensionId, ElementId, Error, ErrorCode, Result, SplashMode, Value};

use super::Lock;
use crate::database::system;
use crate::write::{Block, Region};
use crate::{
    Area, CellChange, CellKind, Change, Cube, Database, ElementEdit, ElementRef, Elements, Model,
    Space, UserId, Writes,
};

impl Lock {
    /// Whether it shares a stored cell with a lock that would cover these elements.
    pub(super) fn meets(&self, space: &Space<'_>, other: Option<&Area>) -> bool {
        let Some((own, other)) = self.covered.as_ref().zip(other) else { return true };
        space.dimensions().iter().zip(own.iter().zip(other)).all(|(dimension, (own, other))| {
            let is_leaf =
                |id| dimension.elements().get(id).is_some_and(|e| e.children().is_empty());
            other.iter().any(|&id| own.binary_search(&id).is_ok() && is_leaf(id))
        })
    }

    /// Whether it covers any cell of an area.
    fn touches(&self, area: &[impl AsRef<[ElementId]>]) -> bool {
        let mut lists = self.covered.iter().flat_map(|own| own.iter().zip(area));
        lists.all(|(own, ids)| ids.as_ref().iter().any(|id| own.binary_search(id).is_ok()))
    }

    /// Whether it covers every cell of an area.
    fn holds(&self, area: &[&[ElementId]]) -> bool {
        let mut lists = self.covered.iter().flat_map(|own| own.iter().zip(area));
        lists.all(|(own, ids)| ids.iter().all(|id| own.binary_search(id).is_ok()))
    }

    /// Refuses anyone but its owner.
    pub fn check_owner(&self, user: UserId) -> Result<()> {
        if self.user == user {
            return Ok(());
        }
        let message = format!("another user holds lock {} on {}", self.id, self.label);
        Err(ErrorCode::LockedByAnother.because(message))
    }
}

impl Model {
    /// Refuses any use of a cube that another user has locked whole, unless that user is deleted.
    #[inline]
    pub fn check_open(&self, cube: &Cube, user: UserId) -> Result<()> {
        match cube.locks() {
            [lock] if lock.covered.is_none() && self.lock_owner(lock).is_some() => {
                lock.check_owner(user)
            }
            _ => Ok(()),
        }
    }

    /// The name of a lock's owner, unless that user is deleted.
    pub fn lock_owner(&self, lock: &Lock) -> Option<&str> {
        let users = self.database(Self::SYSTEM).ok()?.dimension(system::USERS).ok()?;
        Some(users.elements().get(lock.user)?.name())
    }

    /// Refuses a change of cells that locks do not allow this user.
    #[inline]
    pub fn check_locks(&self, whole: &Change, user: UserId) -> Result<()> {
        let &Change::Cells(database, cube, ref change) = whole else { return Ok(()) };
        let database = self.database(database)?;
        let cube = database.cube(cube)?;
        if cube.locks().is_empty() {
            return Ok(());
        }
        let space = &Space::new(database, cube)?;
        match change {
            CellChange::Write(writes) => cube.check_writes(space, writes, user),
            CellChange::Clear(area) => {
                space.check_area(area)?;
                let lists = space.dimensions().iter().zip(area);
                let leaves: Area = lists.map(|(of, ids)| of.elements().leaf_ids(ids)).collect();
                let hit =
                    cube.locks().iter().filter(|lock| lock.touches(area) || lock.touches(&leaves));
                let refusal = hit.into_iter().try_for_each(|lock| lock.check_owner(user));
                // Palo lets anyone clear what is empty.
                let after = || {
                    self.apply(whole)?
                        .database(database.id())?
                        .cube(cube.id())
                        .map(Cube::filled_cells)
                };
                if refusal.is_err() && after()? == cube.filled_cells() { Ok(()) } else { refusal }
            }
            CellChange::ClearAll => Err(blocked(cube, "it cannot be cleared")),
        }
    }
}

impl Cube {
    fn check_writes(&self, space: &Space<'_>, writes: &Writes, user: UserId) -> Result<()> {
        let spared = Block::all(space, &writes.locked)?;
        for (path, value) in writes.paths.chunks(space.dimensions().len()).zip(&writes.values) {
            if space.kind(path)? != CellKind::Consolidated {
                let mut locks = self.locks().iter();
                if let Some(lock) = locks.find(|lock| lock.user != user && lock.covers(path))
                    && (writes.add || !self.holds(path, value))
                {
                    return lock.check_owner(user);
                }
            } else if writes.splash != SplashMode::Disable {
                self.check_splash(&Region::new(Block(space.leaves(path)), &spared)?.free, user)?;
            }
        }
        Ok(())
    }

    /// Palo lets anyone write to a locked cell the value that it has.
    fn holds(&self, path: &[ElementId], value: &Value) -> bool {
        match value {
            Value::Number(number) => self.numbers.sorted().get(path).unwrap_or(0.0) == *number,
            Value::Text(text) => self.texts.get(path).map_or("", |own| own.as_str()) == text,
        }
    }

    /// A splash must stay within one lock, or outside all: otherwise a rollback would undo half of it.
    fn check_splash(&self, blocks: &[Block], user: UserId) -> Result<()> {
        let hit = || {
            let locks = self.locks().iter();
            locks.filter(|lock| blocks.iter().any(|block| lock.touches(&block.ids())))
        };
        hit().try_for_each(|lock| lock.check_owner(user))?;
        match hit().find(|lock| !blocks.iter().all(|block| lock.holds(&block.ids()))) {
            Some(lock) => Err(ErrorCode::BlockedByLock.because(format!(
                "the total reaches beyond lock {} on {}, so a rollback could not undo the splash",
                lock.id, lock.label
            ))),
            None => Ok(()),
        }
    }
}

impl Block {
    /// The base cells under each of some paths.
    pub(crate) fn all(space: &Space<'_>, paths: &[Vec<ElementId>]) -> Result<Vec<Self>> {
        paths.iter().map(|path| space.kind(path).map(|_| Self(space.leaves(path)))).collect()
    }
}

impl Database {
    /// Makes edits, unless they alter more than the order of a dimension that a locked cube uses.
    pub(crate) fn edit_unless_locked(
        &mut self,
        id: DimensionId,
        edits: &[ElementEdit],
    ) -> Result<()> {
        let refusal = self.cubes_over(id).find(|cube| !cube.locks().is_empty()).and_then(|cube| {
            let elements = Arc::as_ref(&self.dimension(id).ok()?.elements);
            let refusal = blocked(cube, "its dimensions cannot be edited");
            Some(match edits.iter().find(|edit| !is_harmless(edit, elements))? {
                ElementEdit::Clear => refusal,
                _ => ErrorCode::DimensionLocked.because(refusal.message),
            })
        });
        let renames = matches!(edits, [ElementEdit::Rename(..)]);
        let after_locks = |error: &Error| match error.code {
            ErrorCode::ElementNameInUse => renames,
            code => matches!(code, ErrorCode::CircularReference | ErrorCode::ElementExists),
        };
        // As in Palo, most faults of the edit itself are reported first.
        match self.edit_elements(id, edits) {
            Err(error) if !after_locks(&error) => Err(error),
            outcome => refusal.map_or(outcome, Err),
        }
    }
}

fn is_harmless(edit: &ElementEdit, elements: &Elements) -> bool {
    let find = |element: &ElementRef| match element {
        &ElementRef::Id(id) => elements.get(id),
        ElementRef::Name(name) => elements.get(elements.id_of(name)?),
    };
    let is_leaf = |element, text| {
        let leaf = find(element).filter(|element| element.children().is_empty());
        leaf.is_some_and(|leaf| (leaf.cell_kind() == CellKind::Text) == text)
    };
    match edit {
        ElementEdit::Move(_) => true,
        ElementEdit::SetLeaf { element, text } => is_leaf(element, *text),
        ElementEdit::SetTextLeafInBulk(element) => is_leaf(element, true),
        ElementEdit::Destroy(ids) => ids.is_empty(),
        _ => false,
    }
}

fn blocked(cube: &Cube, consequence: &str) -> Error {
    ErrorCode::BlockedByLock.because(format!(
        "cube {:?} is locked, so {consequence}; commit or roll back its locks first",
        cube.name()
    ))
}
