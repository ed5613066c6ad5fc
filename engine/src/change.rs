//! Everything that can be done to a model, as plain values.
//!
//! Journals hold these by the names of their variants and fields. So a name keeps its meaning for
//! good, the fields of a tuple keep their order, and a new field needs `#[serde(default)]`.

use compact_str::CompactString;
use palomino_protocol::{
    CubeId, DatabaseId, DimensionId, ElementId, ObjectType, SplashMode, Value,
};
use serde::{Deserialize, Serialize};

use crate::Area;

/// One call's worth of change, which [`Model::apply`](crate::Model::apply) makes whole or not at all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    /// Adds a database with Palo's built-in dimensions and cubes.
    CreateDatabase {
        /// Its name.
        name: String,
        /// Normal or user info.
        kind: ObjectType,
    },
    /// Gives a database another name.
    RenameDatabase(DatabaseId, String),
    /// Removes a database with all that it holds.
    DestroyDatabase(DatabaseId),
    /// Saves, unloads or loads.
    Status(crate::StatusChange),
    /// Changes the structure of a database.
    Database(DatabaseId, DatabaseChange),
    /// Changes the cells of one cube, and nothing else.
    Cells(DatabaseId, CubeId, CellChange),
    /// Changes the rules of one cube.
    Rules(DatabaseId, CubeId, crate::RuleChange),
    /// Takes or ends a lock on a cube.
    Lock(DatabaseId, CubeId, crate::LockChange),
}

/// A change to the structure of a database. Companion objects follow their owner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum DatabaseChange {
    /// Adds an empty dimension.
    CreateDimension {
        /// Its name.
        name: String,
        /// Normal or user info.
        kind: ObjectType,
    },
    /// Gives a dimension another name.
    RenameDimension(DimensionId, String),
    /// Removes a dimension that no cube uses.
    DestroyDimension(DimensionId),
    /// Edits elements, in order. Cells that are no longer cells of their kind are dropped.
    Elements(DimensionId, Vec<ElementEdit>),
    /// Adds an empty cube.
    CreateCube {
        /// Its name.
        name: String,
        /// Normal or user info.
        kind: ObjectType,
        /// Its dimensions, in order. One may occur twice.
        dimensions: Vec<DimensionId>,
    },
    /// Gives a cube another name.
    RenameCube(CubeId, String),
    /// Removes a cube.
    DestroyCube(CubeId),
}

/// One step in editing a dimension.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ElementEdit {
    /// Adds a leaf in the last position.
    Create {
        /// Its name.
        name: CompactString,
        /// Whether its cells hold text instead of numbers.
        text: bool,
    },
    /// Makes an element a leaf. Its former children stay in the dimension.
    SetLeaf {
        /// The element.
        element: ElementRef,
        /// Whether its cells hold text instead of numbers.
        text: bool,
    },
    /// As `SetLeaf` with text, but numbers that this drops still count as filled cells until the
    /// cube is emptied, as they do after Palo's `/element/replace_bulk`.
    SetTextLeafInBulk(ElementRef),
    /// Replaces an element's children. With none it becomes a numeric leaf.
    SetChildren(ElementRef, Vec<Child>),
    /// Adds children. One that is there keeps its place and takes the new weight.
    Append(ElementRef, Vec<Child>),
    /// Gives an element another name.
    Rename(ElementId, String),
    /// Puts elements at positions. The others fill the gaps in their old order.
    Move(Vec<(ElementId, u32)>),
    /// Removes elements.
    Destroy(Vec<ElementId>),
    /// Removes all elements, and lets ids start at 0 again.
    Clear,
    /// Leaves all ids below this one unused, for elements that come from elsewhere.
    SkipTo(ElementId),
    /// Puts an element's parents in this order.
    OrderParents(ElementId, Vec<ElementId>),
}

impl ElementEdit {
    /// Adds a numeric leaf.
    pub fn numeric(name: &str) -> Self {
        Self::Create { name: name.into(), text: false }
    }

    /// Adds a text leaf.
    pub fn text(name: &str) -> Self {
        Self::Create { name: name.into(), text: true }
    }
}

/// An element, which is looked up when its edit is reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ElementRef {
    /// By id.
    Id(ElementId),
    /// By name, in any case.
    Name(CompactString),
}

impl From<ElementId> for ElementRef {
    fn from(id: ElementId) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for ElementRef {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

/// A link from a consolidated element to one of its children.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Child {
    /// The child.
    pub element: ElementRef,
    /// The factor with which the child counts.
    pub weight: f64,
}

impl Child {
    /// A child of weight 1.
    pub fn of(element: impl Into<ElementRef>) -> Self {
        Self { element: element.into(), weight: 1.0 }
    }
}

/// A change to the cells of a cube.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum CellChange {
    /// Writes cells.
    Write(Writes),
    /// Empties the numbers under an area's elements, and the texts exactly at them.
    Clear(Area),
    /// Empties the cube.
    ClearAll,
}

/// Values for cells, written one after another so that each sees the results before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Writes {
    /// The cells' paths, end to end.
    #[serde(with = "crate::image::packed::ids")]
    pub paths: Vec<ElementId>,
    /// A value of the cell's kind for each path.
    #[serde(with = "crate::image::packed::values")]
    pub values: Vec<Value>,
    /// What to do at a consolidated cell.
    pub splash: SplashMode,
    /// Whether numbers are added to the cell's value instead of replacing it.
    pub add: bool,
    /// Cells that must not change, with all the base cells under them.
    pub locked: Vec<Vec<ElementId>>,
}

impl Writes {
    /// Sets one cell, splashing in the default mode.
    pub fn one(path: &[ElementId], value: impl Into<Value>) -> Self {
        Self { paths: path.to_vec(), values: vec![value.into()], ..Self::default() }
    }
}

impl From<Writes> for CellChange {
    fn from(writes: Writes) -> Self {
        Self::Write(writes)
    }
}
