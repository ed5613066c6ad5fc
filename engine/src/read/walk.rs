//! Walking the numeric cells of an area of any size in ascending order.

use std::ops::ControlFlow;
use std::sync::Arc;

use palomino_protocol::ElementId;

use super::Reader;
use crate::dimension::Leaves;
use crate::space::{area_size, each_path};
use crate::store::{Scan, Sieve};
use crate::{Area, CellKind};

/// The most cells that are computed at a time.
const BLOCK: usize = 4096;

/// The most elements of one dimension whose totals are computed at a time.
pub(super) const WINDOW: usize = BLOCK / 4;

/// Which numeric cells to visit.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    /// Ascending lists without textual elements.
    pub area: &'a Area,
    /// Only cells after this one.
    pub after: Option<&'a [ElementId]>,
    pub skip_empty: bool,
}

impl Reader<'_> {
    pub(super) fn walk(
        &self,
        walk: Walk<'_>,
        mut visit: impl FnMut(&[ElementId], Option<f64>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut after = walk.after;
        let mut visit = |path: &[ElementId], number: Option<f64>| {
            after = after.filter(|&after| path <= after);
            let skipped = after.is_some() || (walk.skip_empty && number.is_none());
            if skipped { ControlFlow::Continue(()) } else { visit(path, number) }
        };
        let axes =
            || self.space.dimensions().iter().map(|dimension| dimension.elements()).zip(walk.area);
        let leaves: Vec<_> =
            axes().map(|(elements, ids)| Arc::new(elements.leaves_of_any(ids))).collect();
        let only_base = axes().all(|(elements, ids)| {
            ids.iter().all(|&id| elements.cell_kind(id) == Some(CellKind::Base))
        });
        if walk.skip_empty && only_base {
            let sieves =
                axes().zip(&leaves).map(|((elements, _), leaves)| Sieve::of(leaves, elements));
            let scan = Scan::new(self.numbers(), sieves.collect());
            return self
                .numbers()
                .visit(&scan, walk.after, |path, number| visit(path, Some(number)));
        }
        if area_size(walk.area) == 0 {
            return ControlFlow::Continue(());
        }
        self.descend(walk, &leaves, &mut Vec::new(), &mut visit)
    }

    /// Visits the cells that begin with `prefix`. `leaves` holds all that lie under the area.
    fn descend(
        &self,
        walk: Walk<'_>,
        leaves: &[Arc<Leaves>],
        prefix: &mut Vec<ElementId>,
        visit: &mut impl FnMut(&[ElementId], Option<f64>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let place = prefix.len();
        let Some((ids, later)) = walk.area[place..].split_first() else {
            return ControlFlow::Continue(());
        };
        let resume = walk.after.and_then(|after| after.strip_prefix(&prefix[..])?.first());
        let ids = &ids[resume.map_or(0, |first| ids.partition_point(|id| id < first))..];
        let later_size = area_size(later);
        for window in ids.chunks(WINDOW) {
            let prune = walk.skip_empty && window.len().saturating_mul(later_size) > BLOCK;
            let window =
                if prune { self.occupied(prefix, window, leaves) } else { window.to_vec() };
            for run in window.chunks((BLOCK / later_size).max(1)) {
                if later_size > BLOCK {
                    prefix.push(run[0]);
                    self.descend(walk, leaves, prefix, visit)?;
                    prefix.pop();
                    continue;
                }
                let fixed = prefix.iter().map(std::slice::from_ref);
                let block: Vec<_> =
                    fixed.chain([run]).chain(later.iter().map(Vec::as_slice)).collect();
                let (totals, mut index) = (self.totals(&block), 0);
                let visited = each_path(&block, |path| {
                    index += 1;
                    visit(path, totals.get(index - 1)).break_value().map_or(Ok(()), Err)
                });
                visited.map_or_else(ControlFlow::Break, ControlFlow::Continue)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Those of the elements that may follow `prefix` in a filled cell.
    fn occupied(
        &self,
        prefix: &[ElementId],
        ids: &[ElementId],
        leaves: &[Arc<Leaves>],
    ) -> Vec<ElementId> {
        let targets = self.space.dimensions().iter().enumerate().map(|(place, dimension)| {
            let of = |&id: &ElementId| dimension.elements().leaves(id);
            match prefix.get(place) {
                Some(id) => vec![of(id)],
                None if place == prefix.len() => ids.iter().map(of).collect(),
                None => vec![leaves[place].clone()],
            }
        });
        let totals = self.totals_of(&targets.collect::<Vec<_>>());
        ids.iter()
            .enumerate()
            .filter(|&(at, _)| totals.get(at).is_some())
            .map(|(_, &id)| id)
            .collect()
    }
}
