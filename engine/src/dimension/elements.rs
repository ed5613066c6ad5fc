//! The elements of a dimension, and how they are read.

use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use palomino_protocol::{ElementId, ElementType, name};
use smallvec::SmallVec;

use super::leaves::LeafCache;
use super::names::{NameHash, NameIndex};
use crate::CellKind;
use crate::paged::Paged;

/// The elements of one dimension. An edit of a clone costs about what it touches.
#[derive(Clone, Debug, Default)]
pub struct Elements {
    pub(super) nodes: Paged<Node>,
    /// `None` for an id that is not in use.
    pub(super) kinds: Paged<Option<CellKind>>,
    pub(super) positions: Paged<u32>,
    pub(super) by_position: Paged<ElementId>,
    pub(super) by_name: NameIndex,
    pub(super) next_id: ElementId,
    pub(super) numeric_leaf_count: usize,
    pub(super) extent: OnceLock<Extent>,
    pub(super) numeric_flags: OnceLock<Arc<[bool]>>,
    pub(super) leaf_cache: Arc<LeafCache>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub name: CompactString,
    /// In the order in which they were attached.
    pub parents: SmallVec<[ElementId; 4]>,
    pub children: Option<Arc<Vec<(ElementId, f64)>>>,
    pub level: u32,
    /// Kept only for totals, so that a new root need not touch every leaf. Children read them.
    pub indent: u32,
    pub depth: u32,
}

impl Node {
    #[inline]
    pub fn children(&self) -> &[(ElementId, f64)] {
        self.children.as_deref().map_or(&[], Vec::as_slice)
    }
}

/// The greatest level, indent and depth in a dimension; all 0 if it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// See [`Element::level`].
    pub level: u32,
    /// See [`Element::indent`].
    pub indent: u32,
    /// See [`Element::depth`].
    pub depth: u32,
}

impl Elements {
    /// How many elements there are.
    pub fn len(&self) -> usize {
        self.by_name.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id that the next element will get. All ids in use are below it.
    pub fn next_id(&self) -> ElementId {
        self.next_id
    }

    /// The element with this id.
    #[inline]
    pub fn get(&self, id: ElementId) -> Option<Element<'_>> {
        Some(Element {
            id,
            cell_kind: self.cell_kind(id)?,
            node: self.nodes.get(id)?,
            elements: self,
        })
    }

    /// The element at this position.
    pub fn at(&self, position: u32) -> Option<Element<'_>> {
        self.get(self.by_position.at(position)).filter(|_| (position as usize) < self.len())
    }

    /// The id of the element with this name, in any case.
    #[inline]
    pub fn id_of(&self, name: &str) -> Option<ElementId> {
        self.find(NameHash::of(name), name)
    }

    #[inline]
    pub(super) fn find(&self, hash: NameHash, name: &str) -> Option<ElementId> {
        self.by_name
            .find(hash, |id| self.nodes.get(id).is_some_and(|node| name::same(&node.name, name)))
    }

    /// The kind of the cells at the element with this id.
    #[inline]
    pub fn cell_kind(&self, id: ElementId) -> Option<CellKind> {
        self.kinds.at(id)
    }

    /// The ids, by position.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = ElementId> + '_ {
        (0..self.len() as u32).map(|position| self.by_position.at(position))
    }

    /// The elements, by position.
    pub fn iter(&self) -> impl Iterator<Item = Element<'_>> {
        self.ids().filter_map(|id| self.get(id))
    }

    /// The greatest level, indent and depth.
    pub fn extent(&self) -> Extent {
        *self.extent.get_or_init(|| {
            self.iter().fold(Extent::default(), |most, element| Extent {
                level: most.level.max(element.level()),
                indent: most.indent.max(element.indent()),
                depth: most.depth.max(element.depth()),
            })
        })
    }

    /// For each id, whether it is that of a numeric leaf.
    pub(crate) fn numeric_flags(&self) -> &[bool] {
        let is_numeric = |id| self.cell_kind(id) == Some(CellKind::Base);
        self.numeric_flags.get_or_init(|| (0..self.next_id).map(is_numeric).collect())
    }

    #[inline]
    pub(super) fn children(&self, id: ElementId) -> &[(ElementId, f64)] {
        self.nodes.get(id).map_or(&[], Node::children)
    }

    /// The kinds lie closer together than the nodes, and settle it for most elements.
    #[inline]
    pub(super) fn is_total(&self, id: ElementId) -> bool {
        self.cell_kind(id) != Some(CellKind::Base) && !self.children(id).is_empty()
    }

    #[inline]
    pub(super) fn parents(&self, id: ElementId) -> &[ElementId] {
        self.nodes.get(id).map_or(&[], |node| &node.parents)
    }
}

/// One element of a dimension.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    id: ElementId,
    cell_kind: CellKind,
    node: &'a Node,
    elements: &'a Elements,
}

impl<'a> Element<'a> {
    /// The id within its dimension.
    #[inline]
    pub fn id(&self) -> ElementId {
        self.id
    }

    /// The name, as it was spelt when given.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.node.name
    }

    /// The place in the dimension's order, from 0.
    #[inline]
    pub fn position(&self) -> u32 {
        self.elements.positions.at(self.id)
    }

    /// The longest way down to a leaf, which has 0.
    #[inline]
    pub fn level(&self) -> u32 {
        self.node.level
    }

    /// One more than the first parent's indent; 1 for a root.
    #[inline]
    pub fn indent(&self) -> u32 {
        self.parent_nodes().next().map_or(1, |first| first.indent + 1)
    }

    /// The longest way up to a root, which has 0.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.parent_nodes().map(|parent| parent.depth + 1).max().unwrap_or(0)
    }

    /// Consolidated if it has children, even if its cells hold text.
    #[inline]
    pub fn kind(&self) -> ElementType {
        match self.cell_kind {
            _ if !self.children().is_empty() => ElementType::Consolidated,
            CellKind::Text => ElementType::Text,
            _ => ElementType::Numeric,
        }
    }

    /// Text if it is a text leaf or has one below it.
    #[inline]
    pub fn cell_kind(&self) -> CellKind {
        self.cell_kind
    }

    /// The parents, in the order in which they were attached.
    #[inline]
    pub fn parents(&self) -> &'a [ElementId] {
        &self.node.parents
    }

    /// The children, with their weights.
    #[inline]
    pub fn children(&self) -> &'a [(ElementId, f64)] {
        self.node.children()
    }

    #[inline]
    fn parent_nodes(&self) -> impl Iterator<Item = &Node> {
        self.parents().iter().filter_map(|&parent| self.elements.nodes.get(parent))
    }
}
