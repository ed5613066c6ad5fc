//! A database without its cells, and the part of it that a user wants.

use std::collections::HashMap;

use palomino_client::{Area, Cube, Database, Dimension, Elements, Error, ObjectType, Result};
use palomino_protocol::{DimensionId, name};

/// The dimensions whose elements the server makes by itself.
const MIRRORS: [&str; 5] = ["#_USER_", "#_GROUP_", "#_CUBE_", "#_DIMENSION_", "#_CUBE_PROPERTIES_"];

/// The starts of the names of the cubes that Palo keeps beside a cube.
const COMPANIONS: [&str; 2] = ["#_GROUP_CELL_DATA_", "#_CELL_PROPERTIES_"];

/// A part of a database; by default all of it. Dimensions, attributes and rights are always whole.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Only these cubes, if any are named.
    pub cubes: Vec<String>,
    /// Dimensions and elements: in a cube that has the dimension, only the cells at and under them.
    pub fixes: Vec<(String, String)>,
    /// None of the cubes' own cells.
    pub no_cells: bool,
}

/// Whether a user made an object of this type, as opposed to the server.
pub fn is_made(kind: ObjectType) -> bool {
    matches!(kind, ObjectType::Normal | ObjectType::UserInfo)
}

pub fn is_mirror(dimension: &Dimension) -> bool {
    dimension.kind == ObjectType::Virtual || MIRRORS.contains(&dimension.name.as_str())
}

pub struct Outline {
    pub dimensions: Vec<(Dimension, Elements)>,
    /// Those in the slice.
    pub cubes: Vec<Cube>,
    places: HashMap<DimensionId, usize>,
}

impl Outline {
    pub fn fetch(database: &Database, slice: &Slice) -> Result<Self> {
        let dimensions =
            database.dimensions()?.into_iter().map(|it| it.elements().map(|all| (it, all)));
        let dimensions = dimensions.collect::<Result<Vec<_>>>()?;
        let places = dimensions.iter().map(|(dimension, _)| dimension.id).zip(0..).collect();
        let mut cubes = database.cubes()?;
        cubes.retain(|cube| {
            let owner = COMPANIONS.iter().find_map(|start| cube.name.strip_prefix(start));
            let owner = if is_made(cube.kind) { Some(cube.name.as_str()) } else { owner };
            cube.kind != ObjectType::Virtual && owner.is_none_or(|owner| slice.has_cube(owner))
        });
        Ok(Self { dimensions, cubes, places })
    }

    pub fn dimension(&self, wanted: &str) -> Option<&(Dimension, Elements)> {
        self.dimensions.iter().find(|(dimension, _)| name::same(&dimension.name, wanted))
    }

    pub fn cube(&self, wanted: &str) -> Option<&Cube> {
        self.cubes.iter().find(|cube| name::same(&cube.name, wanted))
    }

    /// The elements of each of a cube's dimensions.
    pub fn axes(&self, cube: &Cube) -> Result<Vec<&Elements>> {
        let axes =
            cube.dimension_ids.iter().map(|id| Some(&self.dimensions[*self.places.get(id)?].1));
        axes.collect::<Option<_>>().ok_or_else(|| {
            Error::Refused(format!(
                "a dimension of the cube {} is hidden from this user",
                cube.name
            ))
        })
    }
}

impl Slice {
    /// Refuses names that the database lacks, which would otherwise quietly select nothing.
    pub(super) fn check(&self, database: &Database) -> Result<()> {
        self.cubes.iter().try_for_each(|cube| database.cube(cube).map(drop))?;
        self.fixes
            .iter()
            .try_for_each(|(of, element)| database.dimension(of)?.element(element).map(drop))
    }

    fn has_cube(&self, cube: &str) -> bool {
        self.cubes.is_empty() || self.cubes.iter().any(|named| name::same(named, cube))
    }

    /// The cells of a cube that are in the slice.
    pub(super) fn area(&self, cube: &Cube, axes: &[&Elements]) -> Area {
        let list = |elements: &&Elements| {
            if elements.dimension() == "#_CUBE_" && !self.cubes.is_empty() {
                return Some(
                    elements.iter().filter(|it| self.has_cube(&it.name)).map(|it| it.id).collect(),
                );
            }
            if elements.is_empty() || (self.no_cells && is_made(cube.kind)) {
                return Some(Vec::new());
            }
            let fixes = self.fixes.iter().filter(|(of, _)| name::same(of, elements.dimension()));
            fixes.clone().next().filter(|_| is_made(cube.kind))?;
            let tops = fixes.filter_map(|(_, element)| elements.find(element));
            Some(elements.tree(tops).filter(|it| !it.is_repeat).map(|it| it.element.id).collect())
        };
        axes.iter().map(list).collect()
    }
}
