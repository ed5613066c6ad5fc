//! Which role right guards which database, dimension and cube.

use palomino_protocol::{ObjectType, Result};

use super::{Right, RightObject, Rights};
use crate::{Cube, Database, Dimension};

impl Rights<'_> {
    /// Refuses a user who may not enter a database.
    pub fn check_database(&self, database: &Database) -> Result<()> {
        self.check(RightObject::Database, Right::Read, Some(database))?;
        if database.kind() == ObjectType::System {
            self.check(RightObject::Rights, Right::Read, None)?;
        }
        Ok(())
    }

    /// Refuses a user who may not do this to a dimension's elements.
    pub fn check_elements(&self, database: &Database, _: &Dimension, needed: Right) -> Result<()> {
        self.check(RightObject::Element, needed, Some(database))
    }

    /// Refuses a user who may not do this to any cell of a cube.
    pub fn check_cells(&self, database: &Database, _: &Cube, needed: Right) -> Result<()> {
        self.check(RightObject::Cube, Right::Read, Some(database))?;
        if needed > Right::Read {
            self.check(RightObject::CellData, needed, None)?;
        }
        Ok(())
    }
}
