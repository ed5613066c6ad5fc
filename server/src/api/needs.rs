//! What a route demands of its caller. No handler's answer or change gets past it.
//!
//! Rights to single cells and elements cannot be judged from the route, so:
//! - [`Call::commit`] puts each change to `Rights::admit`, where every kind has an arm;
//! - cells are read through `call.rights.reader(..)`, and Clippy refuses `Model::reader` here;
//! - `call.rights.cells(..)` tells which cells may be read or written, and
//!   `call.rights.elements(..)` which elements are hidden. `call.rights.user()` is the caller.

use palomino_engine::{Right, RightObject};
use palomino_protocol::{ObjectType, Result};

use super::Call;

/// Naming a database, dimension, cube or element takes R to its kind, whatever else is needed.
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
    /// What it takes to create a dimension or cube of the `type` that the call gives.
    ToCreate(RightObject),
    /// A right to the dimension that the call names.
    ToDimension(Right),
    /// A right to the cube that the call names.
    ToCube(Right),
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
            Self::ToCreate(_) if call.args.object_type() == ObjectType::UserInfo => {
                rights.check(RightObject::UserInfo, Right::Delete, Some(call.database()?))
            }
            Self::ToCreate(object) => rights.check(object, Right::Write, Some(call.database()?)),
            Self::ToDimension(right) => {
                let (database, dimension) = call.dimension()?;
                rights.check_dimension(database, dimension.kind(), right)
            }
            Self::ToCube(right) => {
                let (database, cube) = call.cube()?;
                rights.check_cube(database, cube, right)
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

    /// Whether Palo reports bad parameters before a lack of this. The handler then runs all the
    /// same, but can commit nothing, and its answer is dropped.
    pub fn comes_after_parameters(self) -> bool {
        match self {
            Self::ToCreate(_) | Self::ToDimension(_) | Self::ToCube(_) => true,
            Self::OnElements(right) | Self::OnCells(right) => right > Right::Read,
            Self::Nothing | Self::Role(..) | Self::InDatabase(..) | Self::OnCube(..) => false,
        }
    }
}
