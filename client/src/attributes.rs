//! The attributes of a dimension's elements.

use foldhash::HashMap;
use palomino_protocol::ElementId;

use crate::error::refuse;
use crate::{Cell, Cube, Dimension, Elements, ExportOptions, Result};

/// The attributes of a dimension, with their values.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// The attributes, which are the elements of a dimension of their own.
    pub names: Elements,
    values: HashMap<[ElementId; 2], Cell>,
}

impl Attributes {
    /// What is stored for each attribute of an element, in the order of the names.
    pub fn of(&self, element: ElementId) -> impl Iterator<Item = &Cell> {
        self.names.iter().map(move |attribute| self.get(attribute.id, element))
    }

    /// What is stored for one attribute of one element.
    pub fn get(&self, attribute: ElementId, element: ElementId) -> &Cell {
        self.values.get(&[attribute, element]).unwrap_or(&Cell::Empty)
    }
}

impl Dimension {
    /// Its attributes and all their values.
    pub fn attributes(&self) -> Result<Attributes> {
        let Some(id) = self.attribute_dimension else { return Ok(Attributes::default()) };
        let names = self.database().dimension_with_id(id)?.elements()?;
        let mut values = HashMap::default();
        if !names.is_empty() {
            self.attribute_store()?.1.export(&ExportOptions::default(), |path, cell| {
                values.extend(path.try_into().ok().map(|path| (path, cell)));
                Ok(())
            })?;
        }
        Ok(Attributes { names, values })
    }

    /// The dimension of its attributes, and the cube over that dimension and this one.
    pub fn attribute_store(&self) -> Result<(Dimension, Cube)> {
        let (Some(dimension), Some(cube)) = (self.attribute_dimension, self.attribute_cube) else {
            refuse!("{} is a dimension that cannot have attributes", self.name);
        };
        Ok((self.database().dimension_with_id(dimension)?, self.database().cube_with_id(cube)?))
    }
}
