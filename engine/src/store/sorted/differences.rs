//! Comparing two versions of a cube's numbers, in time that follows the chunks that they do not share.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashSet;
use palomino_protocol::ElementId;

use super::{Chunk, Key, Sorted};

/// A place among the cells of the chunks that one version has and the other lacks.
struct Cursor<'a> {
    cells: &'a Sorted,
    /// Those that are left; the current one is last.
    chunks: Vec<&'a Chunk>,
    row: usize,
    path: Vec<ElementId>,
}

impl<'a> Cursor<'a> {
    fn new(cells: &'a Sorted, other: &Sorted) -> Self {
        let shared: HashSet<*const Chunk> = other.chunks.iter().map(Arc::as_ptr).collect();
        let own = cells.chunks.iter().rev().filter(|chunk| !shared.contains(&Arc::as_ptr(chunk)));
        let path = vec![0; cells.layout.fields.len()];
        Self { cells, chunks: own.map(Arc::as_ref).collect(), row: 0, path }
    }

    #[inline]
    fn cell(&self) -> Option<(Key<'a>, f64)> {
        self.chunks.last().map(|chunk| (chunk.keys.get(self.row), chunk.values[self.row]))
    }

    #[inline]
    fn unpack(&mut self, key: Key<'_>) -> &[ElementId] {
        self.cells.layout.unpack(key, &mut self.path);
        &self.path
    }

    #[inline]
    fn advance(&mut self) {
        self.row += 1;
        if self.chunks.pop_if(|chunk| chunk.values.len() == self.row).is_some() {
            self.row = 0;
        }
    }
}

impl Sorted {
    /// Visits, in ascending order, each cell that is otherwise in `newer`, with its number here or 0.
    pub fn differences(&self, newer: &Self, mut visit: impl FnMut(&[ElementId], f64)) {
        let (mut olds, mut news) = (Cursor::new(self, newer), Cursor::new(newer, self));
        let packed_alike = Arc::ptr_eq(&self.layout, &newer.layout);
        loop {
            let (old, new) = (olds.cell(), news.cell());
            let order = match (old, new) {
                (Some((old, _)), Some((new, _))) if packed_alike => old.cmp(&new),
                (Some((old, _)), Some((new, _))) => olds.unpack(old).cmp(news.unpack(new)),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return,
            };
            match (old.filter(|_| order.is_le()), new.filter(|_| order.is_ge())) {
                (Some((_, old)), Some((_, new))) if old == new => {}
                (Some((key, old)), _) => visit(olds.unpack(key), old),
                (None, Some((key, _))) => visit(news.unpack(key), 0.0),
                (None, None) => {}
            }
            if order.is_le() {
                olds.advance();
            }
            if order.is_ge() {
                news.advance();
            }
        }
    }
}
