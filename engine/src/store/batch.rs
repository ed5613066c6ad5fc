//! Writes to base cells that wait to be merged.

use std::sync::Arc;

use palomino_protocol::ElementId;

use super::keys::{Key, Keys};
use super::layout::Layout;

/// Writes in the order in which they take effect. None needs the cell's old value until it is merged.
#[derive(Clone, Debug)]
pub struct Batch {
    layout: Arc<Layout>,
    pub(super) keys: Keys,
    pub(super) values: Vec<f64>,
    pub(super) adds: Vec<bool>,
}

impl Batch {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        let keys = Keys::with_capacity(layout.tail_words(), 0);
        Self { layout, keys, values: Vec::new(), adds: Vec::new() }
    }

    /// An empty batch for the same cube.
    pub fn empty_like(&self) -> Self {
        Self::new(self.layout.clone())
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn reserve(&mut self, more: usize) {
        self.keys.heads.reserve_exact(more);
        self.values.reserve_exact(more);
        self.adds.reserve_exact(more);
    }

    /// Sets the cell to the value, or adds the value to it.
    #[inline]
    pub fn push(&mut self, path: &[ElementId], value: f64, add: bool) {
        self.keys.push_path(&self.layout, path);
        self.values.push(value);
        self.adds.push(add);
    }

    /// Repeats the writes of `endings`, whose paths begin with zeros, with `start` in place of those.
    pub fn push_all(&mut self, start: &[ElementId], endings: &Self) {
        self.keys.extend_joined(Key::from_words(&self.layout.pack(start)), &endings.keys);
        self.values.extend_from_slice(&endings.values);
        self.adds.extend_from_slice(&endings.adds);
    }

    pub(super) fn take(&mut self) -> Self {
        std::mem::replace(self, self.empty_like())
    }
}
