//! The objects that Palo keeps beside each dimension and cube. Names alone tie them together.

use palomino_protocol::ObjectType;

use crate::{Cube, Database, Dimension};

pub fn attribute_dimension(dimension: &str) -> String {
    format!("#_{dimension}_")
}

pub fn attribute_cube(dimension: &str) -> String {
    format!("#_{dimension}")
}

pub fn element_rights_cube(dimension: &str) -> String {
    format!("#_GROUP_DIMENSION_DATA_{dimension}")
}

pub fn cell_rights_cube(cube: &str) -> String {
    format!("#_GROUP_CELL_DATA_{cube}")
}

pub fn properties_cube(cube: &str) -> String {
    format!("#_CELL_PROPERTIES_{cube}")
}

/// The cubes that go with a dimension, whether or not this one has them all.
pub fn cubes_of_dimension(dimension: &str) -> [String; 3] {
    let attribute_rights = element_rights_cube(&attribute_dimension(dimension));
    [attribute_rights, attribute_cube(dimension), element_rights_cube(dimension)]
}

pub fn cubes_of_cube(cube: &str) -> [String; 2] {
    [cell_rights_cube(cube), properties_cube(cube)]
}

impl Database {
    /// The dimension that lists a dimension's attributes; for such a one, the dimension it describes.
    pub fn attribute_partner(&self, dimension: &Dimension) -> Option<&Dimension> {
        if dimension.kind() == ObjectType::Attribute {
            let owner = dimension.name().strip_prefix("#_")?.strip_suffix('_')?;
            let owner = self.dimension_named(owner).ok()?;
            return (owner.kind() != ObjectType::System).then_some(owner);
        }
        let partner = self.dimension_named(&attribute_dimension(dimension.name())).ok();
        partner.filter(|partner| partner.kind() == ObjectType::Attribute)
    }

    /// The cube that holds the attribute values of a dimension's elements.
    pub fn attribute_cube(&self, dimension: &Dimension) -> Option<&Cube> {
        self.companion(&attribute_cube(dimension.name()))
    }

    /// The cube that holds each group's right to a dimension's elements.
    pub fn element_rights_cube(&self, dimension: &Dimension) -> Option<&Cube> {
        self.companion(&element_rights_cube(dimension.name()))
    }

    /// The cube that holds each group's right to a cube's cells.
    pub(crate) fn cell_rights_cube(&self, cube: &Cube) -> Option<&Cube> {
        self.companion(&cell_rights_cube(cube.name()))
    }

    /// The cube that holds the properties of a cube's cells.
    pub fn properties_cube(&self, cube: &Cube) -> Option<&Cube> {
        self.companion(&properties_cube(cube.name()))
    }

    /// A cube of the user's own that happens to have such a name is no companion.
    pub(super) fn companion(&self, name: &str) -> Option<&Cube> {
        let cube = self.cube(self.cubes.id_of(name)?).ok()?;
        matches!(cube.kind(), ObjectType::System | ObjectType::Attribute).then_some(cube)
    }
}
