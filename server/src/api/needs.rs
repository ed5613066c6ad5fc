//! What a route demands of its caller. It is checked before the handler runs.
//!
//! Rights to single cells and elements cannot be judged from the route, so:
//! - [`Call::commit`] puts each change to `Rights::check_change`, where every kind has an arm;
//! - `call.rights.cells(..)` tells which cells may be read or written, and
//!   `call.rights.elements(..)` which elements are hidden. `call.rights.user()` is the caller.

use palomino_engine::{Right, RightObject};
use palomino_protocol::Result;

use super::Call;

#[derive(Clone, Copy)]
pub enum Need {
    /// No right at all.
    Nothing,
    /// A role right.
    Role(RightObject, Right),
    /// A role right, within the limit on the database that the call names.
    InDatabase(RightObject, Right),
    /// The same, for a call that names a cube.
    OnCube(RightObject, Right),
    /// A right to the elements of the dimension that the call names.
    OnElements(Right),
    /// A right to the cells of the cube that the call names, before limits on single ones.
    OnCells(Right),
}

impl Need {
    pub fn check(self, call: &Call<'_>) -> Result<()> {
        let rights = call.rights;
        match self {
            _ if rights.is_admin() => Ok(()),
            Self::Nothing => Ok(()),
            Self::Role(object, right) => rights.check(object, right, None),
            Self::InDatabase(object, right) => {
                rights.check(object, right, Some(call.database_loaded_or_not()?))
            }
            Self::OnCube(object, right) => {
                rights.check(object, right, Some(call.cube_loaded_or_not()?.0))
            }
            Self::OnElements(right) => {
                let (database, dimension) = call.dimension()?;
                rights.check_elements(database, dimension, right)
            }
            Self::OnCells(right) => {
                let (database, cube) = call.cube()?;
                rights.check_cells(database, cube, right)
            }
        }
    }
}
