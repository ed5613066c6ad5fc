//! Cubes.

use palomino_protocol::{
    CubeId, DimensionId, ElementId, ErrorCode, ObjectType, Query, Row, Status, name,
};

use crate::database::{read_kind, read_status};
use crate::error::{refuse, unless};
use crate::nearest::{hint, listed, not_found};
use crate::{Client, Database, Dimension, Elements, Result, wire};

/// For each dimension of a cube, some of its elements, or `None` for all.
pub type Area = Vec<Option<Vec<ElementId>>>;

/// A cube of a database. The fields are as they were when it was fetched.
#[derive(Clone, Debug)]
pub struct Cube {
    database: Database,
    /// Its id in the database.
    pub id: CubeId,
    /// Its name.
    pub name: String,
    /// Its dimensions, in order.
    pub dimension_ids: Vec<DimensionId>,
    /// How many cells it has, which may be more than any integer holds.
    pub cell_count: f64,
    /// How many cells hold a value.
    pub filled_count: u64,
    /// Whether it is loaded and saved.
    pub status: Status,
    /// What it is for.
    pub kind: ObjectType,
}

impl Database {
    /// All cubes, of every type.
    pub fn cubes(&self) -> Result<Vec<Cube>> {
        let reply = self.list("/database/cubes", self.query())?;
        reply.rows().map(|row| Cube::read(self, row)).collect()
    }

    /// The cube of this name, in any case, if there is one.
    pub fn find_cube(&self, name: &str) -> Result<Option<Cube>> {
        unless(self.cube_by(&self.query().text("name_cube", name)), ErrorCode::CubeNotFound)
    }

    /// The cube of this name, in any case.
    pub fn cube(&self, name: &str) -> Result<Cube> {
        if let Some(cube) = self.find_cube(name)? {
            return Ok(cube);
        }
        let (known, lack) = (self.cubes()?, format!("{} has no cube", self.name));
        let known = known.iter().map(|cube| cube.name.as_str());
        Err(not_found(ErrorCode::CubeNotFound, &lack, name, known))
    }

    /// Creates an empty cube over the named dimensions, of the normal or the user-info type.
    pub fn create_cube(
        &self,
        name: &str,
        dimensions: &[impl AsRef<str>],
        kind: ObjectType,
    ) -> Result<Cube> {
        name::check_cube(name)?;
        let ids = dimensions.iter().map(|name| Ok(self.dimension(name.as_ref())?.id));
        let query = self
            .query()
            .text("new_name", name)
            .ids("dimensions", &ids.collect::<Result<Vec<_>>>()?)
            .integer("type", kind.number());
        Cube::read(self, self.client().request("/cube/create", &query)?.row()?)
    }

    pub(crate) fn cube_with_id(&self, id: CubeId) -> Result<Cube> {
        self.cube_by(&self.query().integer("cube", id))
    }

    fn cube_by(&self, query: &Query) -> Result<Cube> {
        Cube::read(self, self.client().request_repeatable("/cube/info", query)?.row()?)
    }
}

impl Cube {
    pub(crate) fn read(database: &Database, mut row: Row<'_>) -> Result<Self> {
        let (id, name) = (row.integer()?, row.text()?.into_owned());
        row.next();
        Ok(Self {
            database: database.clone(),
            id,
            name,
            dimension_ids: row.list()?,
            cell_count: row.optional()?.unwrap_or_default(),
            filled_count: row.optional()?.unwrap_or_default(),
            status: read_status(&mut row)?,
            kind: read_kind(&mut row)?,
        })
    }

    /// The database that holds it.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// The parameters that name this cube in a raw request.
    pub fn query(&self) -> Query {
        self.database.query().integer("cube", self.id)
    }

    /// Its dimensions, in order.
    pub fn dimensions(&self) -> Result<Vec<Dimension>> {
        self.dimension_ids.iter().map(|&id| self.database.dimension_with_id(id)).collect()
    }

    /// The elements of each of its dimensions, in order.
    pub fn elements(&self) -> Result<Vec<Elements>> {
        self.dimensions()?.iter().map(Dimension::elements).collect()
    }

    /// The ids of a cell, from one element name for each dimension. Cells are addressed by id,
    /// since Palo's name paths cannot hold a name with `,` or `:`.
    pub fn path(&self, names: &[impl AsRef<str>]) -> Result<Vec<ElementId>> {
        let dimensions = self.dimensions()?;
        if names.len() != dimensions.len() {
            let message = format!(
                "a cell of {} takes {} elements, not {}: one each of {}",
                self.name,
                dimensions.len(),
                names.len(),
                listed(dimensions.iter().map(|dimension| &dimension.name))
            );
            return Err(ErrorCode::InvalidCoordinates.because(message).into());
        }
        let pairs = dimensions.iter().zip(names);
        pairs.map(|(dimension, name)| Ok(dimension.element(name.as_ref())?.id)).collect()
    }

    /// Empties every cell. Rules stay.
    pub fn clear(&self) -> Result<()> {
        let query = self.query().flag("complete", true);
        self.client().request_repeatable("/cube/clear", &query).map(drop)
    }

    /// Empties the numbers under the area's elements, and the texts exactly at them.
    pub fn clear_area(&self, area: &Area) -> Result<()> {
        if !is_void(area) {
            self.client()
                .request_repeatable("/cube/clear", &wire::with_area(self.query(), area))?;
        }
        Ok(())
    }

    /// Deletes the cube, with its cells and rules.
    pub fn delete(self) -> Result<()> {
        self.client().request("/cube/destroy", &self.query()).map(drop)
    }

    /// The same cube, reached in a session of its own.
    pub(crate) fn fork(&self) -> Self {
        let mut cube = self.clone();
        cube.database.client = self.client().fork();
        cube
    }

    pub(crate) fn client(&self) -> &Client {
        self.database.client()
    }
}

/// Whether an area has no cell. It must not be sent, since to Palo an empty list means all.
pub(crate) fn is_void(area: &Area) -> bool {
    area.is_empty() || area.iter().flatten().any(Vec::is_empty)
}

/// The places of a dimension among a cube's, from [`Cube::elements`]: at least one, and
/// more if the cube uses it twice.
pub fn places(dimensions: &[Elements], name: &str) -> Result<Vec<usize>> {
    let names = || dimensions.iter().map(Elements::dimension);
    let places: Vec<usize> =
        (0..).zip(names()).filter(|it| name::same(it.1, name)).map(|it| it.0).collect();
    if places.is_empty() {
        refuse!(
            "the cube has no dimension '{name}', only {}{}",
            listed(names()),
            hint(name, names())
        );
    }
    Ok(places)
}
