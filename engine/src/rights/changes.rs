//! What a change takes beyond the role right that its call needs: rights to what it touches.

use std::borrow::Cow;

use palomino_protocol::{ElementId, Result, SplashMode, Value};

use super::cells::Demand;
use super::guards::Purpose;
use super::{CellRights, ElementRights, Right, RightObject, Rights, entries};
use crate::{
    CellChange, CellKind, Change, Child, Cube, Database, DatabaseChange, Dimension, ElementEdit,
    ElementRef, Writes,
};

impl Rights<'_> {
    /// The change to make and to journal for one that the user asks for, if they may make it.
    ///
    /// It differs only in what it writes to the server's own cubes: rights are put in upper case,
    /// and passwords are hashed.
    pub fn admit<'c>(&self, change: &'c Change) -> Result<Cow<'c, Change>> {
        entries::check(self.model, change, self.admin)?;
        if !self.admin {
            self.check_change(change)?;
        }
        entries::to_store(self.model, change)
    }

    fn check_change(&self, change: &Change) -> Result<()> {
        match change {
            Change::Cells(database, cube, change) => {
                let database = self.model.database(*database)?;
                self.check_cell_change(database, database.cube(*cube)?, change)
            }
            Change::Database(database, DatabaseChange::Elements(dimension, edits)) => {
                let database = self.model.database(*database)?;
                let dimension = database.dimension(*dimension)?;
                self.elements(database, dimension).check_edits(dimension, edits)
            }
            // The role right that the route names is all that these take.
            Change::CreateDatabase { .. }
            | Change::RenameDatabase(..)
            | Change::DestroyDatabase(_)
            | Change::Status(..)
            | Change::Rules(..)
            | Change::Lock(..)
            | Change::Database(..) => Ok(()),
        }
    }

    fn check_cell_change(
        &self,
        database: &Database,
        cube: &Cube,
        change: &CellChange,
    ) -> Result<()> {
        let cells = self.cells(database, cube)?;
        match change {
            CellChange::Write(writes) => cells.check_writes(writes),
            CellChange::Clear(area) => cells.check_area_with_leaves(area, Right::Delete),
            CellChange::ClearAll => {
                if cells.purpose == Purpose::Data {
                    self.check(RightObject::Cube, Right::Delete, Some(database))?;
                }
                cells.check_area(&cells.space.whole_area(), Right::Delete)
            }
        }
    }
}

impl CellRights<'_> {
    fn check_writes(&self, writes: &Writes) -> Result<()> {
        if self.everywhere >= Right::Splash {
            return Ok(());
        }
        let paths = writes.paths.chunks(self.space.dimensions().len());
        paths.zip(&writes.values).try_for_each(|(path, value)| {
            let empties = match value {
                Value::Number(number) => *number == 0.0,
                Value::Text(text) => text.is_empty(),
            };
            if self.space.kind(path)? == CellKind::Consolidated {
                let demand = if empties { Demand::SPLASH_ZERO } else { Right::Splash.into() };
                if writes.splash == SplashMode::Disable {
                    // The write fails for that reason, which Palo reports first.
                    return Ok(());
                }
                return self.check_with_free_leaves(path, &writes.locked, demand);
            }
            let demand = if empties { Right::Delete } else { Right::Write }.into();
            self.meets(path, demand).then_some(()).ok_or_else(|| demand.refusal())
        })
    }
}

impl ElementRights<'_> {
    /// Refuses edits that name a hidden element.
    fn check_edits(&self, dimension: &Dimension, edits: &[ElementEdit]) -> Result<()> {
        if !self.hides_any() {
            return Ok(());
        }
        let id = |id: &ElementId| self.check_visible(*id);
        let element = |element: &ElementRef| match element {
            ElementRef::Id(known) => id(known),
            ElementRef::Name(name) => dimension.elements().id_of(name).iter().try_for_each(id),
        };
        // Rows give the ids of hidden children, and clients send those back.
        let child = |child: &Child| match child.element {
            ElementRef::Id(_) => Ok(()),
            ElementRef::Name(_) => element(&child.element),
        };
        edits.iter().try_for_each(|edit| match edit {
            ElementEdit::Create { .. } | ElementEdit::SkipTo(_) | ElementEdit::Clear => Ok(()),
            ElementEdit::SetLeaf { element: leaf, .. } | ElementEdit::SetTextLeafInBulk(leaf) => {
                element(leaf)
            }
            ElementEdit::SetChildren(parent, children) | ElementEdit::Append(parent, children) => {
                element(parent).and_then(|()| children.iter().try_for_each(child))
            }
            ElementEdit::Rename(edited, _) | ElementEdit::OrderParents(edited, _) => id(edited),
            ElementEdit::Move(moves) => moves.iter().try_for_each(|(moved, _)| id(moved)),
            ElementEdit::Destroy(ids) => ids.iter().try_for_each(id),
        })
    }
}
