//! Sorted cells to and from blocks of plain ids, a column at a time.

use std::sync::Arc;

use super::{Chunk, Keys, Layout, Sorted};
use crate::image::NumberBlock;
use crate::image::packed::Ids;
use crate::store::keys::Key;

impl Sorted {
    /// All cells, by ascending path.
    pub fn blocks(&self) -> impl Iterator<Item = NumberBlock> {
        self.chunks.iter().map(|chunk| {
            let columns = self.layout.fields.iter().map(|&field| {
                let ids: Vec<_> = if field.word == 0 {
                    chunk.keys.heads.iter().map(|&head| field.extract(head)).collect()
                } else {
                    (0..chunk.keys.len()).map(|row| field.of(chunk.keys.get(row))).collect()
                };
                Ids::pack(&ids)
            });
            NumberBlock::new(columns.collect(), &chunk.values)
        })
    }
}

/// Builds sorted cells from blocks that are in order already.
#[derive(Debug)]
pub struct Loader {
    bounds: Vec<u32>,
    layout: Layout,
    chunks: Vec<Arc<Chunk>>,
}

impl Loader {
    /// For paths whose ids are below `bounds`.
    pub fn new(bounds: Vec<u32>) -> Self {
        Self { layout: Layout::new(&bounds), bounds, chunks: Vec::new() }
    }

    /// Appends a block of any size, unless it is malformed or out of order.
    pub fn push(&mut self, block: &NumberBlock) -> Option<()> {
        let values = block.values().filter(|values| !values.is_empty())?;
        let keys = self.keys(&block.ids, values.len())?;
        let last = self.chunks.last().map(|chunk| chunk.keys.get(chunk.keys.len() - 1));
        let ascending = keys.heads.is_sorted_by(|one, next| one < next)
            || (1..keys.len()).all(|row| keys.get(row - 1) < keys.get(row));
        let storable = values.iter().fold(true, |all, value| all & (value.abs() > 0.0));
        (ascending && storable && last < Some(keys.get(0))).then_some(())?;
        self.chunks.extend(Chunk::split(keys, values));
        Some(())
    }

    /// Puts the cells into an empty store.
    pub fn finish(self, empty: &mut Sorted) {
        if !self.chunks.is_empty() {
            empty.layout = Arc::new(self.layout);
            empty.rewrite(vec![(0, self.chunks)], |_, chunks, _| chunks);
        }
    }

    fn keys(&self, columns: &[Ids], rows: usize) -> Option<Keys> {
        (columns.len() == self.bounds.len()).then_some(())?;
        let mut words = vec![vec![0; rows]; self.layout.tail_words() + 1];
        for ((column, field), &bound) in columns.iter().zip(&self.layout.fields).zip(&self.bounds) {
            let ids = column.unpack().filter(|ids| ids.len() == rows)?;
            let mut too_large = false;
            for (word, id) in words[field.word].iter_mut().zip(ids) {
                *word |= u64::from(id) << field.shift;
                too_large |= id >= bound;
            }
            (!too_large).then_some(())?;
        }
        let mut keys = Keys::with_capacity(words.len() - 1, rows);
        if let [heads] = &words[..] {
            keys.heads.extend_from_slice(heads);
            return Some(keys);
        }
        let mut key = Vec::new();
        for row in 0..rows {
            key.splice(.., words.iter().map(|column| column[row]));
            keys.push(Key::from_words(&key));
        }
        Some(keys)
    }
}
