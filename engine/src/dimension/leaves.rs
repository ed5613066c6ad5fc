//! The numeric leaves under an element, with their weights.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::ElementId;
use parking_lot::Mutex;

use super::Elements;
use super::derive::Direction;
use crate::CellKind;

/// A sum this much smaller than its terms is what rounding left of 0, as in 0.1 + 0.2 - 0.3.
const ROUNDING: f64 = 1e-13;

/// The cache is emptied when it holds this many times the dimension's elements.
const CACHED_LEAVES_PER_ELEMENT: usize = 16;

/// The sum, or 0 if it is 0 but for rounding. `magnitude` is the sum of its terms' absolute values.
pub fn snap_to_zero(sum: f64, magnitude: f64) -> f64 {
    if sum.is_finite() && sum.abs() <= magnitude * ROUNDING { 0.0 } else { sum }
}

/// A set of numeric leaves of one dimension, each with a weight.
#[derive(Clone, Debug, Default)]
pub struct Leaves {
    /// In ascending order.
    pub ids: Vec<ElementId>,
    pub weights: Vec<f64>,
    /// The one weight of them all, if no other numeric leaf has an id between theirs.
    pub solid: Option<f64>,
}

impl AsRef<[ElementId]> for Leaves {
    fn as_ref(&self) -> &[ElementId] {
        &self.ids
    }
}

impl Leaves {
    /// Leaves of weight 1, from ascending ids.
    pub fn of(ids: Vec<ElementId>) -> Self {
        Self::weighted(ids.into_iter().map(|id| (id, 1.0)), |_| true)
    }

    /// Those that are also in `other`, and the rest.
    pub fn partition(&self, other: &Self) -> (Self, Self) {
        let part = |inside: bool| {
            let leaves = self.ids.iter().copied().zip(self.weights.iter().copied());
            Self::weighted(leaves.filter(|(id, _)| other.contains(*id) == inside), |_| true)
        };
        (part(true), part(false))
    }

    pub fn contains(&self, id: ElementId) -> bool {
        self.ids.binary_search(&id).is_ok()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (few, many) =
            if self.ids.len() < other.ids.len() { (self, other) } else { (other, self) };
        few.ids.iter().any(|&id| many.contains(id))
    }

    pub fn total_weight(&self) -> f64 {
        snap_to_zero(
            self.weights.iter().sum(),
            self.weights.iter().map(|weight| weight.abs()).sum(),
        )
    }

    fn weighted(
        ascending: impl Iterator<Item = (ElementId, f64)>,
        may_hold_numbers: impl Fn(ElementId) -> bool,
    ) -> Self {
        let (ids, weights): (Vec<_>, Vec<_>) = ascending.unzip();
        let gapless = ids.windows(2).all(|pair| !(pair[0] + 1..pair[1]).any(&may_hold_numbers));
        let uniform = |first: &f64| gapless && weights.iter().all(|weight| weight == first);
        let solid = weights.first().copied().filter(uniform);
        Self { ids, weights, solid }
    }
}

/// Valid until links or kinds change, when the edited elements get a new one.
#[derive(Debug, Default)]
pub(super) struct LeafCache(Mutex<(HashMap<ElementId, Arc<Leaves>>, usize)>);

impl Elements {
    /// The leaves that a number at this element is the weighted sum of; none for a textual one.
    pub(crate) fn leaves(&self, id: ElementId) -> Arc<Leaves> {
        match self.cell_kind(id) {
            Some(CellKind::Base) => return Arc::new(Leaves::of(vec![id])),
            Some(CellKind::Text) | None => return Arc::default(),
            Some(CellKind::Consolidated) => {}
        }
        if let Some(leaves) = self.leaf_cache.0.lock().0.get(&id) {
            return leaves.clone();
        }
        let leaves = Arc::new(self.numeric_leaves(self.weigh(id).into_iter()));
        let (cache, size) = &mut *self.leaf_cache.0.lock();
        if *size > self.len() * CACHED_LEAVES_PER_ELEMENT {
            (*cache, *size) = (HashMap::new(), 0);
        }
        *size += leaves.ids.len();
        cache.insert(id, leaves.clone());
        leaves
    }

    /// The leaves of any type at or under any of these elements, in ascending order.
    pub(crate) fn leaf_ids(&self, ids: &[ElementId]) -> Vec<ElementId> {
        let totals = self.totals_in_order(ids.iter().copied(), Direction::Down).unwrap_or_default();
        let below = totals.iter().flat_map(|&total| self.children(total)).map(|&(child, _)| child);
        let reached = ids.iter().copied().chain(below);
        let mut leaves: Vec<_> = reached.filter(|&id| self.children(id).is_empty()).collect();
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }

    /// The numeric leaves at or under any of these elements, each with weight 1.
    pub(crate) fn leaves_of_any(&self, ids: &[ElementId]) -> Leaves {
        self.numeric_leaves(self.leaf_ids(ids).into_iter().map(|id| (id, 1.0)))
    }

    /// How many leaves can hold numbers.
    pub(crate) fn numeric_leaf_count(&self) -> usize {
        self.numeric_leaf_count
    }

    fn numeric_leaves(&self, ascending: impl Iterator<Item = (ElementId, f64)>) -> Leaves {
        let numeric = |id| self.cell_kind(id) == Some(CellKind::Base);
        Leaves::weighted(ascending.filter(|&(id, _)| numeric(id)), numeric)
    }

    /// Each leaf's sum, over all routes to it, of the product of the weights on the way.
    /// Each total is visited once, however many routes lead through it.
    fn weigh(&self, top: ElementId) -> Vec<(ElementId, f64)> {
        let mut totals: HashMap<ElementId, (f64, f64)> = [(top, (1.0, 1.0))].into_iter().collect();
        let mut routes = Vec::new();
        for total in self.totals_in_order([top], Direction::Down).unwrap_or_default() {
            let (sum, magnitude) = totals.remove(&total).unwrap_or_default();
            let factor = snap_to_zero(sum, magnitude);
            for &(child, weight) in self.children(total) {
                if self.cell_kind(child) == Some(CellKind::Base) {
                    routes.push((child, factor * weight));
                } else {
                    let (sum, magnitude) = totals.entry(child).or_default();
                    *sum += factor * weight;
                    *magnitude += (factor * weight).abs();
                }
            }
        }
        routes.sort_by_key(|&(leaf, _)| leaf);
        let merge = |same_leaf: &[(ElementId, f64)]| {
            let weights = same_leaf.iter().map(|&(_, weight)| weight);
            (same_leaf[0].0, snap_to_zero(weights.clone().sum(), weights.map(f64::abs).sum()))
        };
        routes.chunk_by(|one, other| one.0 == other.0).map(merge).collect()
    }
}
