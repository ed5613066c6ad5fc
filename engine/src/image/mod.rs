//! A model as a stream of plain [`Part`]s, which say nothing of how it is laid out in memory.
//!
//! [`Model::dump`](crate::Model::dump) gives the parts and a [`Restorer`] takes them. Stored data
//! holds them by the names of their variants and fields, so a name keeps its meaning for good, and
//! a new field needs `#[serde(default)]`.
//!
//! The dump takes every struct of the model apart without `..`. State that is added to one therefore
//! does not compile until it is either kept here or marked as derived.

mod dump;
mod graft;
pub(crate) mod packed;
mod restore;

use compact_str::CompactString;
use palomino_protocol::{CubeId, DatabaseId, DimensionId, ElementId, ObjectType, Status};
use serde::{Deserialize, Serialize};

pub use graft::NextId;
pub use packed::NumberBlock;
pub use restore::Restorer;

/// One piece of a model. Each belongs to the last database, dimension or cube before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Part {
    /// The first part.
    Model {
        /// See [`Model::token`](crate::Model::token).
        token: u32,
        /// See [`Model::data_token`](crate::Model::data_token).
        data_token: u32,
        /// The id that the next database will get.
        next_database: DatabaseId,
    },
    /// A database, whose dimensions and then cubes follow.
    Database(DatabaseImage),
    /// A dimension, whose elements follow.
    Dimension(DimensionImage),
    /// The next elements of a dimension, by position.
    Elements(Vec<ElementImage>),
    /// A cube, whose cells follow.
    Cube(Box<CubeImage>),
    /// The next numbers of a cube, by ascending path.
    Numbers(NumberBlock),
    /// The next texts of a cube.
    Texts(Vec<(Vec<ElementId>, CompactString)>),
    /// The last part.
    End,
}

/// A database without its dimensions and cubes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are those of `Database`")]
pub struct DatabaseImage {
    pub id: DatabaseId,
    pub name: CompactString,
    pub kind: ObjectType,
    pub status: Status,
    pub token: u32,
    pub next_dimension: DimensionId,
    pub next_cube: CubeId,
}

/// A dimension without its elements.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the other fields are those of `Dimension`")]
pub struct DimensionImage {
    pub id: DimensionId,
    pub name: CompactString,
    pub kind: ObjectType,
    pub token: u32,
    pub next_element: ElementId,
    /// Whether only the server changes the elements.
    pub frozen: bool,
    /// Whether leaves are text, whatever was asked for.
    pub all_text: bool,
    /// Elements with an id below this cannot be renamed or destroyed.
    pub protected: u32,
    /// The dimension of `System` whose elements this one shows. Then none follow.
    pub mirrors: Option<DimensionId>,
}

/// An element, without what follows from its links.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the other fields are those of `Element`")]
pub struct ElementImage {
    pub id: ElementId,
    pub name: CompactString,
    /// Whether it is a leaf that holds text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub text: bool,
    /// The order of the parents, if there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<ElementId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<(ElementId, f64)>,
}

/// A cube without its cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the fields are those of `Cube`")]
pub struct CubeImage {
    pub id: CubeId,
    pub name: CompactString,
    pub kind: ObjectType,
    pub dimensions: Vec<DimensionId>,
    pub status: Status,
    pub data_token: u32,
    pub dropped_but_counted: usize,
    pub rules: Vec<crate::Rule>,
    pub next_rule: crate::RuleId,
    #[serde(default)]
    pub locks: crate::Locks,
}
