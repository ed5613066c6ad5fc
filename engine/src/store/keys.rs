//! A column of packed paths of any width.

use std::ops::Range;

use palomino_protocol::ElementId;

use super::layout::Layout;

/// How many keys a search compares at a time.
const FAN: usize = 8;

/// A packed path. Most cubes need only the head, and then pay nothing for the tail.
#[derive(Clone, Copy, Debug, PartialOrd, Ord, Eq)]
pub struct Key<'a> {
    pub head: u64,
    pub tail: &'a [u64],
}

impl PartialEq for Key<'_> {
    /// Comparing the slices with `==` would call `memcmp` even when they are empty.
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && self.tail.iter().eq(other.tail)
    }
}

impl<'a> Key<'a> {
    #[inline]
    pub fn from_words(words: &'a [u64]) -> Self {
        let (head, tail) = words.split_first().unwrap_or((&0, &[]));
        Self { head: *head, tail }
    }

    #[inline]
    pub fn word(self, nth: usize) -> u64 {
        if nth == 0 { self.head } else { self.tail[nth - 1] }
    }
}

/// Keys of one width. The heads lie side by side, so that scans and searches read only them.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    pub heads: Vec<u64>,
    tails: Vec<u64>,
    tail_words: usize,
}

impl Keys {
    pub fn with_capacity(tail_words: usize, capacity: usize) -> Self {
        let tails = Vec::with_capacity(capacity * tail_words);
        Self { heads: Vec::with_capacity(capacity), tails, tail_words }
    }

    /// No keys, and room for `capacity` as wide as these.
    pub fn empty_like(&self, capacity: usize) -> Self {
        Self::with_capacity(self.tail_words, capacity)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Key<'_> {
        Key { head: self.heads[row], tail: self.tail(row) }
    }

    #[inline]
    pub fn tail(&self, row: usize) -> &[u64] {
        if self.tail_words == 0 {
            &[]
        } else {
            &self.tails[row * self.tail_words..][..self.tail_words]
        }
    }

    #[inline]
    pub fn push(&mut self, key: Key<'_>) {
        self.heads.push(key.head);
        if self.tail_words > 0 {
            self.tails.extend_from_slice(key.tail);
        }
    }

    #[inline]
    pub fn push_path(&mut self, layout: &Layout, path: &[ElementId]) {
        let start = self.tails.len();
        if self.tail_words > 0 {
            self.tails.resize(start + self.tail_words, 0);
        }
        self.heads.push(layout.pack_into(path, &mut self.tails[start..]));
    }

    #[inline]
    pub fn extend_from(&mut self, other: &Self, rows: Range<usize>) {
        if self.tail_words > 0 {
            self.tails.extend_from_slice(
                &other.tails[rows.start * self.tail_words..rows.end * self.tail_words],
            );
        }
        self.heads.extend_from_slice(&other.heads[rows]);
    }

    /// Of ascending keys, how many are less than `key`.
    #[inline]
    pub fn count_below(&self, key: Key<'_>) -> usize {
        // Unlike those of a binary search, the loads of one round wait for memory together.
        let (mut below, mut rest) = (0, &self.heads[..]);
        while rest.len() > FAN {
            let step = rest.len() / FAN;
            let passed = (1..FAN).filter(|nth| rest[nth * step - 1] < key.head).count();
            let end = if passed == FAN - 1 { rest.len() } else { (passed + 1) * step };
            (below, rest) = (below + passed * step, &rest[passed * step..end]);
        }
        self.past_smaller_tails(below + rest.iter().filter(|&&head| head < key.head).count(), key)
    }

    /// Of ascending keys, how many are at most `key`.
    #[inline]
    pub fn count_up_to(&self, key: Key<'_>) -> usize {
        let below = self.count_below(key);
        below + usize::from(self.holds_at(below, key))
    }

    /// As [`Keys::count_below`], for an answer that is at least `from` and probably near it.
    #[inline]
    pub fn count_below_from(&self, from: usize, key: Key<'_>) -> usize {
        let near = self.heads[from..].iter().take_while(|&&head| head < key.head).count();
        self.past_smaller_tails(from + near, key)
    }

    #[inline]
    pub fn holds_at(&self, row: usize, key: Key<'_>) -> bool {
        row < self.len() && self.get(row) == key
    }

    #[inline]
    fn past_smaller_tails(&self, mut low: usize, key: Key<'_>) -> usize {
        let mut high = if self.tail_words == 0 { low } else { self.len() };
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle) < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }
}
