//! The rows that a scan selected in a chunk, each with its slot and weight.

use std::borrow::Cow;

use super::Mark;
use crate::limits;

/// Above any slot, yet one from each dimension can be added up.
const MISS: u32 = u32::MAX / (2 * limits::DIMENSIONS_PER_CUBE as u32);

/// Up to this many slots each get several running sums.
const FEW_SLOTS: usize = 512;
const LANES: usize = 4;

/// Marks by index, as columns. The last is a miss, and stands for all that lie beyond.
#[derive(Debug)]
pub struct Table {
    slots: Cow<'static, [u32]>,
    /// None if all are 1, as they mostly are.
    weights: Vec<f64>,
}

impl Table {
    /// Lets index 0 through as it is.
    pub const PASS: Self = Self { slots: Cow::Borrowed(&[0, MISS]), weights: Vec::new() };

    /// A table for indices below `count`. Those without a mark are misses.
    pub fn new(count: usize, marks: impl Iterator<Item = (usize, Mark)>) -> Self {
        let (mut slots, mut weights) = (vec![MISS; count + 1], Vec::new());
        for (at, mark) in marks {
            slots[at] = mark.slot;
            if mark.weight != 1.0 {
                weights.resize(count + 1, 1.0);
                weights[at] = mark.weight;
            }
        }
        Self { slots: slots.into(), weights }
    }
}

#[derive(Debug, Default)]
pub struct Hits {
    rows: Vec<u16>,
    /// One for each row, or none if all have slot 0.
    slots: Vec<u32>,
    /// One for each row, or none if all have `weight`.
    weights: Vec<f64>,
    weight: f64,
}

impl Hits {
    /// Starts on another chunk, and gives the list for its rows.
    pub(super) fn begin(&mut self, weight: f64) -> &mut Vec<u16> {
        self.rows.clear();
        self.slots.clear();
        self.weights.clear();
        self.weight = weight;
        &mut self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|&row| usize::from(row))
    }

    /// Visits each selected cell's weight and value.
    #[inline]
    pub fn each(&self, values: &[f64], mut visit: impl FnMut(f64, f64)) {
        if self.weights.is_empty() {
            self.rows().for_each(|row| visit(self.weight, values[row]));
        } else {
            self.rows().zip(&self.weights).for_each(|(row, &weight)| visit(weight, values[row]));
        }
    }

    /// Combines each row's mark with another. Being a function of its own keeps the loop in registers.
    #[inline(never)]
    pub(super) fn mark(&mut self, table: &Table, index_of: impl Fn(usize) -> usize) {
        let (slots, Some(beyond)) = (&table.slots[..], table.slots.len().checked_sub(1)) else {
            return;
        };
        let index_of = move |row: u16| index_of(usize::from(row)).min(beyond);
        self.slots.resize(self.rows.len(), 0);
        for (slot, &row) in self.slots.iter_mut().zip(&self.rows) {
            *slot += slots[index_of(row)];
        }
        if !table.weights.is_empty() {
            self.weights.resize(self.rows.len(), self.weight);
            for (weight, &row) in self.weights.iter_mut().zip(&self.rows) {
                *weight *= table.weights[index_of(row)];
            }
        }
    }

    pub(super) fn drop_misses(&mut self) {
        fn keep_hits<T: Copy>(column: &mut Vec<T>, slots: &[u32]) {
            let (items, mut kept) = (&mut column[..], 0);
            for (at, &slot) in slots.iter().enumerate().take(items.len()) {
                items[kept] = items[at];
                kept += usize::from(slot < MISS);
            }
            column.truncate(kept);
        }
        let slots = self.slots.clone();
        keep_hits(&mut self.rows, &slots);
        keep_hits(&mut self.weights, &slots);
        keep_hits(&mut self.slots, &slots);
    }
}

/// A running sum for each slot. One that nothing was added to is `-0.0`, and no other is.
///
/// Neighbouring cells mostly share a slot. They take turns at its lanes, so that no addition
/// waits for the one before it.
pub struct Sums {
    lanes: usize,
    sums: Vec<f64>,
}

impl Sums {
    pub fn new(slots: usize) -> Self {
        let lanes = if slots <= FEW_SLOTS { LANES } else { 1 };
        Self { lanes, sums: vec![-0.0; slots * lanes] }
    }

    /// Adds each selected cell's weighted value to its slot.
    pub fn add(&mut self, hits: &Hits, values: &[f64]) {
        let (sums, lanes) = (&mut self.sums[..], self.lanes);
        if !hits.slots.is_empty() {
            let mut slots = hits.slots.iter().enumerate();
            return hits.each(values, |weight, value| {
                if let Some((nth, &slot)) = slots.next() {
                    sums[slot as usize * lanes + (nth & (lanes - 1))] += weight * value + 0.0;
                }
            });
        }
        let mut running = [0.0; 8];
        let (blocks, rest) = hits.rows.as_chunks::<8>();
        for rows in blocks.iter().map(|block| &block[..]).chain([rest]) {
            running.iter_mut().zip(rows).for_each(|(sum, &row)| *sum += values[usize::from(row)]);
        }
        if !hits.is_empty() {
            sums[0] += hits.weight * running.iter().sum::<f64>() + 0.0;
        }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, other)| *sum += other);
        self
    }

    /// The sum of each slot.
    pub fn totals(&self) -> impl Iterator<Item = f64> {
        self.sums.chunks(self.lanes).map(|lanes| lanes.iter().fold(-0.0, |sum, lane| sum + lane))
    }
}
