//! The numbers of a whole area, in one pass over the stored cells.
//!
//! In each dimension, leaves that count towards the same targets in the same proportions form a
//! class. The scan adds each cell to the one slot of its classes; only then does each slot fan out
//! to the targets. So a cell costs the same however many totals it is part of.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::ElementId;

use super::Reader;
use crate::dimension::{Elements, Leaves};
use crate::space::{Space, advance};
use crate::store::{Mark, Scan, Sieve, Sorted, Sums};

/// An area whose classes need more slots than this is split.
const SLOTS: usize = 1 << 16;

/// Adding anything to `-0.0`, even `0.0`, gives something else. So it can stand for "empty".
pub const EMPTY: f64 = -0.0;

pub fn filled(sum: f64) -> Option<f64> {
    (sum.to_bits() != EMPTY.to_bits()).then_some(sum)
}

/// The numbers of an area, last dimension fastest.
pub(super) struct Totals(Vec<f64>);

impl Totals {
    pub fn get(&self, index: usize) -> Option<f64> {
        self.0.get(index).copied().and_then(filled)
    }
}

/// Some of one dimension's targets.
#[derive(Clone, Copy)]
struct Axis<'a> {
    elements: &'a Elements,
    targets: &'a [Arc<Leaves>],
    /// Where the first of them lies in the result, and how far apart they lie.
    offset: usize,
    stride: usize,
}

/// For each class, the places of its targets among those of the axis, with their weights.
type Classes = Vec<Vec<(usize, f64)>>;

impl Reader<'_> {
    pub(super) fn totals(&self, area: &[impl AsRef<[ElementId]>]) -> Totals {
        let targets = self.space.dimensions().iter().zip(area).map(|(dimension, ids)| {
            ids.as_ref().iter().map(|&id| dimension.elements().leaves(id)).collect()
        });
        self.totals_of(&targets.collect::<Vec<_>>())
    }

    /// The weighted sums for each combination of one set of leaves from each dimension.
    pub(super) fn totals_of(&self, targets: &[Vec<Arc<Leaves>>]) -> Totals {
        Totals(add_up(&self.space, self.numbers(), targets))
    }
}

/// As [`Reader::totals_of`], over any cells of a space.
pub fn add_up(space: &Space<'_>, numbers: &Sorted, targets: &[Vec<Arc<Leaves>>]) -> Vec<f64> {
    if targets.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let mut stride = targets.iter().map(Vec::len).product();
    let mut sums = vec![EMPTY; stride];
    let axes = space.dimensions().iter().zip(targets).map(|(dimension, targets)| {
        stride /= targets.len();
        Axis { elements: dimension.elements(), targets, offset: 0, stride }
    });
    add_axes(numbers, &axes.collect::<Vec<_>>(), &mut sums);
    sums
}

fn add_axes(numbers: &Sorted, axes: &[Axis<'_>], sums: &mut [f64]) {
    let (mut sieves, mut classes, mut slots) = (Vec::new(), Vec::new(), 1);
    for axis in axes.iter().rev() {
        let (sieve, own) = axis.classify(slots);
        slots = slots.saturating_mul(own.len());
        if slots > SLOTS {
            return add_halves(numbers, axes, sums);
        }
        sieves.insert(0, sieve);
        classes.insert(0, own);
    }
    let scan = Scan::new(numbers, sieves);
    let merged = numbers.fold(&scan, || Sums::new(slots), Sums::add).into_iter().reduce(Sums::and);
    let mut at = vec![0; axes.len()];
    for slot in merged.iter().flat_map(Sums::totals) {
        if let Some(sum) = filled(slot) {
            fan_out(axes, &classes, &at, sum, sums);
        }
        advance(&mut at, |place| classes[place].len());
    }
}

fn add_halves(numbers: &Sorted, axes: &[Axis<'_>], sums: &mut [f64]) {
    // The first dimension that can be split, since a scan skips most of what lies outside it.
    let Some(place) = axes.iter().position(|axis| axis.targets.len() > 1) else { return };
    let (axis, mut axes) = (axes[place], axes.to_vec());
    let (front, back) = axis.targets.split_at(axis.targets.len() / 2);
    for (targets, skipped) in [(front, 0), (back, front.len())] {
        axes[place] = Axis { targets, offset: axis.offset + skipped * axis.stride, ..axis };
        add_axes(numbers, &axes, sums);
    }
}

fn fan_out(axes: &[Axis<'_>], classes: &[Classes], at: &[usize], sum: f64, sums: &mut [f64]) {
    let Some(axis) = axes.first() else { return sums[0] += sum + 0.0 };
    for &(target, weight) in &classes[0][at[0]] {
        let sums = &mut sums[axis.offset + target * axis.stride..];
        fan_out(&axes[1..], &classes[1..], &at[1..], weight * sum, sums);
    }
}

impl<'a> Axis<'a> {
    /// The classes, and a sieve that sends the nth class to slot `n * spacing`.
    fn classify(&self, spacing: usize) -> (Sieve<'a>, Classes) {
        if let [only] = self.targets {
            return (Sieve::of(only, self.elements), vec![vec![(0, 1.0)]]);
        }
        let mut links: Vec<(ElementId, u32, u64)> = Vec::new();
        for (leaves, target) in self.targets.iter().zip(0..) {
            links.extend(
                leaves
                    .ids
                    .iter()
                    .zip(&leaves.weights)
                    .map(|(&id, weight)| (id, target, weight.to_bits())),
            );
        }
        links.sort_by_key(|&(id, ..)| id);
        let (mut ids, mut marks, mut signature) = (Vec::new(), Vec::new(), Vec::new());
        let (mut classes, mut known) = (Classes::new(), HashMap::new());
        for links in links.chunk_by(|one, other| one.0 == other.0) {
            // A weight that all its targets agree on goes with the leaf, which keeps classes few.
            let shared = links.iter().all(|link| link.2 == links[0].2);
            let one = 1_f64.to_bits();
            signature.clear();
            signature.extend(
                links
                    .iter()
                    .map(|&(_, target, weight)| (target, if shared { one } else { weight })),
            );
            let class = known.get(&signature).copied().unwrap_or_else(|| {
                classes.push(
                    signature
                        .iter()
                        .map(|&(target, weight)| (target as usize, f64::from_bits(weight)))
                        .collect(),
                );
                known.insert(signature.clone(), classes.len() - 1);
                classes.len() - 1
            });
            ids.push(links[0].0);
            marks.push(Mark {
                slot: (class * spacing) as u32,
                weight: f64::from_bits(if shared { links[0].2 } else { one }),
            });
        }
        (Sieve::marked(Cow::Owned(ids), marks.into_iter()).among(self.elements), classes)
    }
}
