//! A database: dimensions, and the cubes over them.

pub(crate) mod builtin;
mod companions;
mod structure;
pub(crate) mod system;

use compact_str::CompactString;
use palomino_protocol::{CubeId, DatabaseId, DimensionId, ErrorCode, ObjectType, Result, Status};

use crate::catalog::{Catalog, Named};
use crate::{CellChange, Cube, Dimension, Space};

/// Dimensions, and cubes over them.
#[derive(Clone, Debug)]
pub struct Database {
    pub(crate) id: DatabaseId,
    pub(crate) name: CompactString,
    pub(crate) kind: ObjectType,
    pub(crate) status: Status,
    pub(crate) token: u32,
    pub(crate) dimensions: Catalog<Dimension>,
    pub(crate) cubes: Catalog<Cube>,
}

impl Named for Database {
    const NOUN: &'static str = "database";
    const NOT_FOUND: ErrorCode = ErrorCode::DatabaseNotFound;
    const NAME_IN_USE: ErrorCode = ErrorCode::DatabaseNameInUse;

    fn name_mut(&mut self) -> &mut CompactString {
        &mut self.name
    }
}

impl Database {
    pub(crate) fn new(id: DatabaseId, name: &str, kind: ObjectType, token: u32) -> Self {
        let (status, dimensions, cubes) = Default::default();
        Self { id, name: name.into(), kind, status, token, dimensions, cubes }
    }

    /// The id within its server.
    pub fn id(&self) -> DatabaseId {
        self.id
    }

    /// The name, as it was spelt when given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the database is for.
    pub fn kind(&self) -> ObjectType {
        self.kind
    }

    /// Whether the structure changed since the database was saved.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Changes with any structure in the database. It is also the token of each cube.
    pub fn token(&self) -> u32 {
        self.token
    }

    /// The dimensions, by ascending id.
    pub fn dimensions(&self) -> impl ExactSizeIterator<Item = &Dimension> {
        self.dimensions.iter()
    }

    /// The dimension with this id.
    pub fn dimension(&self, id: DimensionId) -> Result<&Dimension> {
        self.dimensions.get(id)
    }

    /// The dimension with this name, in any case.
    pub fn dimension_named(&self, name: &str) -> Result<&Dimension> {
        self.dimensions.named(name)
    }

    /// The cubes, by ascending id.
    pub fn cubes(&self) -> impl ExactSizeIterator<Item = &Cube> {
        self.cubes.iter()
    }

    /// The cubes that have this dimension.
    pub fn cubes_over(&self, dimension: DimensionId) -> impl Iterator<Item = &Cube> {
        self.cubes().filter(move |cube| cube.dimensions().contains(&dimension))
    }

    /// The cube with this id.
    pub fn cube(&self, id: CubeId) -> Result<&Cube> {
        self.cubes.get(id)
    }

    /// The cube with this name, in any case.
    pub fn cube_named(&self, name: &str) -> Result<&Cube> {
        self.cubes.named(name)
    }

    /// An entry of `#_CONFIGURATION`, such as `ClientCache`.
    pub fn setting(&self, name: &str) -> Option<&str> {
        let cube = self.companion("#_CONFIGURATION")?;
        let id = self.dimension(*cube.dimensions().first()?).ok()?.elements().id_of(name)?;
        cube.texts.get(&[id][..]).map(CompactString::as_str)
    }

    pub(crate) fn write(&mut self, cube: CubeId, change: &CellChange) -> Result<()> {
        if matches!(change, CellChange::Clear(_)) && self.cube(cube)?.filled_cells() == 0 {
            // As in Palo, the area is not looked at, and the cube's status stays as it is.
            return Ok(());
        }
        self.update_cube(cube, |cube, space| cube.change_as_step(space, change))
    }

    fn update_cube(
        &mut self,
        id: CubeId,
        update: impl FnOnce(&mut Cube, &Space<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut cubes = std::mem::take(&mut self.cubes);
        cubes.get(id)?.numbers.make_room();
        let cube = cubes.get_mut(id)?;
        cube.mark_changed();
        update(cube, &Space::new(self, cube)?)?;
        self.cubes = cubes;
        Ok(())
    }
}
