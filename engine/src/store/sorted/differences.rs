//! Comparing two versions of a cube's numbers, in time that follows the chunks that they do not share.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::HashSet;
use palomino_protocol::ElementId;

use super::{Chunk, Sorted};
use crate::Path;

impl Sorted {
    /// Visits, in ascending order, each cell that is otherwise in `newer`, with its number here or 0.
    pub fn differences(&self, newer: &Self, mut visit: impl FnMut(&[ElementId], f64)) {
        let (mut olds, mut news) = (self.unshared(newer).peekable(), newer.unshared(self));
        for (path, new) in &mut news {
            loop {
                match olds.peek().map_or(Ordering::Greater, |(old, _)| old.cmp(&path)) {
                    Ordering::Greater => break visit(&path, 0.0),
                    order => {
                        let Some((at, old)) = olds.next() else { break };
                        if order.is_lt() || old != new {
                            visit(&at, old);
                        }
                        if order.is_eq() {
                            break;
                        }
                    }
                }
            }
        }
        olds.for_each(|(path, old)| visit(&path, old));
    }

    /// The cells of the chunks that `other` lacks. They are unpacked, since layouts may differ.
    fn unshared(&self, other: &Self) -> impl Iterator<Item = (Path, f64)> {
        let shared: HashSet<*const Chunk> = other.chunks.iter().map(Arc::as_ptr).collect();
        let own = self.chunks.iter().filter(move |chunk| !shared.contains(&Arc::as_ptr(chunk)));
        own.flat_map(move |chunk| {
            chunk.values.iter().enumerate().map(move |(row, &value)| {
                let mut path = Path::from_elem(0, self.layout.fields.len());
                self.layout.unpack(chunk.keys.get(row), &mut path);
                (path, value)
            })
        })
    }
}
