//! Dimensions: named elements in a weighted hierarchy without cycles.

mod derive;
mod descent;
mod edit;
mod elements;
mod image;
mod leaves;
mod names;

use std::sync::Arc;

use compact_str::CompactString;
use palomino_protocol::{DimensionId, ElementId, Error, ErrorCode, ObjectType, Result};

pub(crate) use edit::Loss;
pub use elements::{Element, Elements, Extent};
pub(crate) use leaves::{Leaves, snap_to_zero};

use crate::CellKind;
use crate::catalog::Named;

/// A named list of elements that cubes share.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub(crate) id: DimensionId,
    pub(crate) name: CompactString,
    pub(crate) kind: ObjectType,
    pub(crate) policy: Policy,
    pub(crate) token: u32,
    pub(crate) elements: Arc<Elements>,
}

/// What callers may do to the elements of a dimension.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Policy {
    /// Only the engine changes them.
    pub frozen: bool,
    /// Leaves are text, whatever was asked for.
    pub all_text: bool,
    /// Elements with an id below this cannot be renamed or destroyed.
    pub protected: u32,
}

impl Named for Dimension {
    const NOUN: &'static str = "dimension";
    const NOT_FOUND: ErrorCode = ErrorCode::DimensionNotFound;
    const NAME_IN_USE: ErrorCode = ErrorCode::DimensionNameInUse;

    fn name_mut(&mut self) -> &mut CompactString {
        &mut self.name
    }
}

impl Dimension {
    pub(crate) fn new(id: DimensionId, name: &str, kind: ObjectType, token: u32) -> Self {
        let (policy, elements) = Default::default();
        Self { id, name: name.into(), kind, policy, token, elements }
    }

    /// The id within its database.
    pub fn id(&self) -> DimensionId {
        self.id
    }

    /// The name, as it was spelt when given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the dimension is for.
    pub fn kind(&self) -> ObjectType {
        self.kind
    }

    /// Changes with the dimension's elements or name.
    pub fn token(&self) -> u32 {
        self.token
    }

    /// The elements.
    #[inline]
    pub fn elements(&self) -> &Elements {
        &self.elements
    }

    /// The element with this id.
    pub fn element(&self, id: ElementId) -> Result<Element<'_>> {
        self.elements.get(id).ok_or_else(|| self.unknown_id(id))
    }

    /// The id of the element with this name, in any case.
    #[inline]
    pub fn element_id(&self, name: &str) -> Result<ElementId> {
        self.elements.id_of(name).ok_or_else(|| self.unknown(&format!("named {name:?}")))
    }

    /// The kind of the cells at an element.
    #[inline]
    pub fn cell_kind(&self, id: ElementId) -> Result<CellKind> {
        self.elements.cell_kind(id).ok_or_else(|| self.unknown_id(id))
    }

    #[cold]
    fn unknown_id(&self, id: ElementId) -> Error {
        self.unknown(&format!("with the id {id}"))
    }

    fn unknown(&self, which: &str) -> Error {
        ErrorCode::ElementNotFound
            .because(format!("dimension {:?} has no element {which}", self.name))
    }
}
