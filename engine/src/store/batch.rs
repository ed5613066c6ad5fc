//! Writes to base cells that wait to be merged.

use std::sync::Arc;

use palomino_protocol::ElementId;
use rayon::slice::ParallelSliceMut;

use super::keys::{Key, Keys};
use super::layout::Layout;

/// Writes in the order in which they take effect. None needs the cell's old value until it is merged.
#[derive(Clone, Debug)]
pub struct Batch {
    layout: Arc<Layout>,
    pub(super) keys: Keys,
    values: Vec<f64>,
    adds: Vec<bool>,
}

impl Batch {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        Self::with_capacity(layout, 0)
    }

    fn with_capacity(layout: Arc<Layout>, capacity: usize) -> Self {
        let keys = Keys::with_capacity(layout.tail_words(), capacity);
        Self {
            layout,
            keys,
            values: Vec::with_capacity(capacity),
            adds: Vec::with_capacity(capacity),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Sets the cell to the value, or adds the value to it.
    #[inline]
    pub fn push(&mut self, path: &[ElementId], value: f64, add: bool) {
        self.keys.push_path(&self.layout, path);
        self.values.push(value);
        self.adds.push(add);
    }

    #[inline]
    fn push_key(&mut self, key: Key<'_>, value: f64, add: bool) {
        self.keys.push(key);
        self.values.push(value);
        self.adds.push(add);
    }

    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.layout.clone()))
    }

    /// What a cell that holds `old` holds after the write in this row.
    #[inline]
    pub(super) fn applied(&self, row: usize, old: f64) -> f64 {
        if self.adds[row] { old + self.values[row] } else { self.values[row] }
    }

    /// All writes by ascending key. Those to one cell keep their order.
    pub(super) fn in_key_order(batches: impl IntoIterator<Item = Arc<Self>>) -> Self {
        let mut batches = batches.into_iter();
        let mut all =
            batches.next().map_or_else(|| Self::new(Arc::default()), Arc::unwrap_or_clone);
        for batch in batches {
            all.keys.extend_from(&batch.keys, 0..batch.len());
            all.values.extend_from_slice(&batch.values);
            all.adds.extend_from_slice(&batch.adds);
        }
        if (0..all.len()).map(|row| all.keys.get(row)).is_sorted() {
            return all;
        }
        let mut order: Vec<(u64, usize)> = all.keys.heads.iter().copied().zip(0..).collect();
        order.par_sort_unstable_by_key(|&(head, _)| head);
        let mut sorted = Self::with_capacity(all.layout.clone(), all.len());
        for same_head in order.chunk_by_mut(|one, other| one.0 == other.0) {
            same_head.sort_unstable_by_key(|&(_, row)| (all.keys.tail(row), row));
            for &mut (head, row) in same_head {
                sorted.push_key(
                    Key { head, tail: all.keys.tail(row) },
                    all.values[row],
                    all.adds[row],
                );
            }
        }
        sorted
    }
}
