//! What a change takes beyond the role right that its call needs: rights to the cells that it touches.

use palomino_protocol::Result;

use super::{CellRights, Right, Rights};
use crate::{CellChange, Change};

impl Rights<'_> {
    /// Refuses a change that touches what the user may not.
    pub fn check_change(&self, change: &Change) -> Result<()> {
        match change {
            _ if self.admin => Ok(()),
            Change::Cells(database, cube, change) => {
                let database = self.model.database(*database)?;
                self.cells(database, database.cube(*cube)?)?.check_change(change)
            }
            // The role right that the route names is all that these take.
            Change::CreateDatabase { .. }
            | Change::RenameDatabase(..)
            | Change::DestroyDatabase(_)
            | Change::Status(..)
            | Change::Rules(..)
            | Change::Database(..) => Ok(()),
        }
    }
}

impl CellRights<'_> {
    fn check_change(&self, change: &CellChange) -> Result<()> {
        match change {
            CellChange::Write(writes) => {
                let mut paths = writes.paths.chunks(self.space.dimensions().len());
                paths.try_for_each(|path| self.check_with_leaves(path, Right::Write))
            }
            CellChange::Clear(area) => self.check_area(area, Right::Delete),
            CellChange::ClearAll => self.check_area(&self.space.whole_area(), Right::Delete),
        }
    }
}
