//! The limit on how much of a hierarchy one call may walk. Each total is resolved on its own, so
//! many totals that lie over the same great many elements take quadratic time and memory.

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::{ElementId, ErrorCode, Result};

use super::Dimension;
use super::derive::Direction;
use crate::Space;
use crate::limits::ELEMENTS_UNDER_TOTALS;

impl Dimension {
    /// Refuses these elements if too much lies under any `at_once` neighbours among their totals.
    pub(crate) fn check_descent(
        &self,
        ids: impl Iterator<Item = ElementId>,
        at_once: usize,
    ) -> Result<()> {
        let elements = self.elements();
        let is_small =
            |totals: usize| totals.saturating_mul(elements.len()) <= ELEMENTS_UNDER_TOTALS;
        if is_small(elements.len() - elements.numeric_leaf_count) {
            return Ok(());
        }
        let mut totals: Vec<_> = ids.filter(|&id| !elements.children(id).is_empty()).collect();
        totals.sort_unstable();
        totals.dedup();
        if is_small(totals.len()) {
            return Ok(());
        }
        let order = elements.totals_in_order(totals.iter().copied(), Direction::Down);
        let order = order.unwrap_or_default();
        // Routes are counted, but a walk follows no link twice.
        let links = order.iter().map(|&total| elements.children(total).len()).sum();
        let mut sizes = HashMap::with_capacity(order.len());
        for &total in order.iter().rev() {
            let size = |(child, _): &(ElementId, f64)| 1 + sizes.get(child).unwrap_or(&0);
            sizes
                .insert(total, elements.children(total).iter().map(size).sum::<usize>().min(links));
        }
        let size = |totals: &[ElementId]| totals.iter().filter_map(|id| sizes.get(id)).sum();
        if totals.chunks(at_once).map(size).any(|size: usize| size > ELEMENTS_UNDER_TOTALS) {
            return Err(ErrorCode::TooManyCells.because(format!(
                "the totals of {:?} in one call may lie over {ELEMENTS_UNDER_TOTALS} elements in \
                 all; name fewer of them",
                self.name()
            )));
        }
        Ok(())
    }
}

impl Space<'_> {
    /// Refuses paths, given end to end, whose totals lie over too many elements in all.
    pub fn check_descent(&self, paths: &[ElementId]) -> Result<()> {
        let width = self.dimensions().len();
        self.dimensions().iter().enumerate().try_for_each(|(place, dimension)| {
            dimension.check_descent(paths.iter().skip(place).step_by(width).copied(), usize::MAX)
        })
    }

    pub(crate) fn check_area_descent(&self, area: &[Vec<ElementId>], at_once: usize) -> Result<()> {
        let mut lists = self.dimensions().iter().zip(area);
        lists.try_for_each(|(dimension, ids)| dimension.check_descent(ids.iter().copied(), at_once))
    }
}
