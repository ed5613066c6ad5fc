//! The elements above and below others.

use foldhash::{HashSet, HashSetExt};
use palomino_protocol::ElementId;

use crate::{Element, Elements};

impl Elements {
    /// These elements and all below them.
    pub(crate) fn with_descendants(&self, ids: &[ElementId]) -> HashSet<ElementId> {
        self.reach(ids, |element| element.children().iter().map(|&(child, _)| child))
    }

    /// These elements and all above them.
    pub(crate) fn with_ancestors(&self, ids: &[ElementId]) -> HashSet<ElementId> {
        self.reach(ids, |element| element.parents().iter().copied())
    }

    /// These elements, and all below and above them, in ascending order.
    pub(super) fn lineage(&self, ids: &[ElementId]) -> Vec<ElementId> {
        let mut all: Vec<_> =
            self.with_descendants(ids).union(&self.with_ancestors(ids)).copied().collect();
        all.sort_unstable();
        all
    }

    fn reach<'a, I: Iterator<Item = ElementId>>(
        &'a self,
        ids: &[ElementId],
        next: impl Fn(Element<'a>) -> I,
    ) -> HashSet<ElementId> {
        let (mut reached, mut waiting) = (HashSet::new(), ids.to_vec());
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(self.get(id).into_iter().flat_map(&next));
            }
        }
        reached
    }
}
