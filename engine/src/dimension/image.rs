//! Elements to and from their images, with ids, positions and the order of parents intact.

use palomino_protocol::{ElementId, ElementType, ErrorCode, Result};

use super::elements::Node;
use super::{Dimension, Elements};
use crate::image::ElementImage;
use crate::{Child, ElementEdit};

impl Elements {
    /// The elements, by position.
    pub(crate) fn images(&self) -> impl Iterator<Item = ElementImage> {
        // A new field is either derived from the others, or must go into the image.
        let Self {
            nodes: _,
            kinds: _,
            positions: _,
            by_position: _,
            by_name: _,
            next_id: _,
            numeric_leaf_count: _,
            extent: _,
            numeric_flags: _,
            leaf_cache: _,
        } = self;
        let Node { name: _, parents: _, children: _, level: _, indent: _, depth: _ } =
            Node::default();
        self.iter().map(|element| ElementImage {
            id: element.id(),
            name: element.name().into(),
            text: element.kind() == ElementType::Text,
            parents: if element.parents().len() > 1 { element.parents().into() } else { vec![] },
            children: element.children().into(),
        })
    }

    pub(super) fn skip_to(&mut self, id: ElementId) -> Result<()> {
        if id < self.next_id {
            return Err(ErrorCode::ElementExists.because(format!("the id {id} has been used")));
        }
        self.next_id = id;
        Ok(())
    }

    pub(super) fn order_parents(&mut self, id: ElementId, order: &[ElementId]) -> Result<()> {
        let [mut old, mut new] = [self.parents(id), order].map(<[_]>::to_vec);
        old.sort_unstable();
        new.sort_unstable();
        if old != new || old.is_empty() {
            let message = format!("the parents of the element {id} do not list it as a child");
            return Err(ErrorCode::ElementNotFound.because(message));
        }
        self.nodes.get_mut(id).parents = order.into();
        Ok(())
    }
}

impl Dimension {
    /// Gives an empty dimension its elements, which come by position.
    pub(crate) fn fill(&mut self, mut rows: Vec<ElementImage>, next_id: ElementId) -> Result<()> {
        let mut later = Vec::new();
        if !rows.is_sorted_by_key(|row| row.id) {
            later.push(ElementEdit::Move(rows.iter().map(|row| row.id).zip(0..).collect()));
            rows.sort_unstable_by_key(|row| row.id);
        }
        let (mut edits, mut orders, mut expected) = (Vec::with_capacity(rows.len()), Vec::new(), 0);
        for ElementImage { id, name, text, parents, children } in rows {
            if id >= next_id {
                let message = format!("{name:?} has the id {id}, which is not below {next_id}");
                return Err(ErrorCode::ElementNotFound.because(message));
            }
            if id != expected {
                edits.push(ElementEdit::SkipTo(id));
            }
            expected = id + 1;
            edits.push(ElementEdit::Create { name, text });
            if !children.is_empty() {
                let child = |(id, weight): (ElementId, f64)| Child { element: id.into(), weight };
                let children = children.into_iter().map(child).collect();
                later.push(ElementEdit::SetChildren(id.into(), children));
            }
            if parents.len() > 1 {
                orders.push(ElementEdit::OrderParents(id, parents));
            }
        }
        edits.extend(later.into_iter().chain(orders).chain([ElementEdit::SkipTo(next_id)]));
        self.edit(&edits).map(drop)
    }
}
