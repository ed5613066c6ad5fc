//! Where each dimension's id lies within a key.

use palomino_protocol::ElementId;
use smallvec::SmallVec;

use super::keys::Key;

/// The top bit of a word stays clear, so that a borrow out of its first field can be seen.
const BITS_PER_WORD: u32 = 63;

/// A packed path: one word, unless the cube's ids need more than 63 bits.
pub type Words = SmallVec<[u64; 4]>;

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    /// The greatest id that fits.
    #[inline]
    pub fn most(self) -> ElementId {
        u32::MAX >> (32 - self.bits)
    }

    #[inline]
    pub fn extract(self, word: u64) -> ElementId {
        (word >> self.shift) as u32 & self.most()
    }

    #[inline]
    pub fn of(self, key: Key<'_>) -> ElementId {
        self.extract(key.word(self.word))
    }
}

/// One field for each dimension, the first in the highest bits.
#[derive(Debug, Default)]
pub struct Layout {
    pub fields: Vec<Field>,
    /// How many of them lie in the first word.
    in_head: usize,
}

impl Layout {
    /// Room for ids below `bounds`, with each word's spare bits shared out for growth.
    pub fn new(bounds: &[u32]) -> Self {
        let (mut fields, mut word, mut used) = (Vec::new(), 0, 0);
        for bound in bounds {
            let bits = bound.saturating_sub(1).max(1).ilog2() + 1;
            if used + bits > BITS_PER_WORD {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            fields.push(Field { word, shift: 0, bits });
        }
        for fields in fields.chunk_by_mut(|one, other| one.word == other.word) {
            let used: u32 = fields.iter().map(|field| field.bits).sum();
            let spare = (BITS_PER_WORD - used) / fields.len() as u32;
            let mut shift = 0;
            for field in fields.iter_mut().rev() {
                (field.shift, field.bits) = (shift, (field.bits + spare).min(32));
                shift += field.bits;
            }
        }
        Self { in_head: fields.partition_point(|field| field.word == 0), fields }
    }

    pub fn holds(&self, bounds: &[u32]) -> bool {
        let fits = |(field, bound): (&Field, &u32)| bound.saturating_sub(1) <= field.most();
        self.fields.len() == bounds.len() && self.fields.iter().zip(bounds).all(fits)
    }

    /// Whether a cell at this path can be stored.
    #[inline]
    pub fn fits(&self, path: &[ElementId]) -> bool {
        self.fields.iter().zip(path).all(|(field, &id)| id <= field.most())
    }

    /// The number of words after the first.
    #[inline]
    pub fn tail_words(&self) -> usize {
        self.fields.last().map_or(0, |field| field.word)
    }

    /// Packs a path that [fits](Self::fits).
    #[inline]
    pub fn pack(&self, path: &[ElementId]) -> Words {
        let mut words = Words::from_elem(0, self.tail_words() + 1);
        words[0] = self.pack_into(path, &mut words[1..]);
        words
    }

    /// Returns the first word of a packed path, and puts the others into `tail`, which holds zeros.
    #[inline]
    pub fn pack_into(&self, path: &[ElementId], tail: &mut [u64]) -> u64 {
        let placed = |(field, &id): (&Field, &ElementId)| u64::from(id) << field.shift;
        if !tail.is_empty() {
            for pair in self.fields.iter().zip(path).skip(self.in_head) {
                tail[pair.0.word - 1] |= placed(pair);
            }
        }
        self.fields[..self.in_head].iter().zip(path).map(placed).fold(0, |head, id| head | id)
    }

    #[inline]
    pub fn unpack(&self, key: Key<'_>, path: &mut [ElementId]) {
        let (head, tail) = path.split_at_mut(self.in_head.min(path.len()));
        head.iter_mut().zip(&self.fields).for_each(|(id, field)| *id = field.extract(key.head));
        tail.iter_mut()
            .zip(&self.fields[self.in_head..])
            .for_each(|(id, field)| *id = field.of(key));
    }
}
