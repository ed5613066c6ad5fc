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

    /// Appends the other keys, each with the bits of `common` set too.
    pub fn extend_joined(&mut self, common: Key<'_>, other: &Self) {
        self.heads.extend(other.heads.iter().map(|head| head | common.head));
        let words = other.tails.iter().zip(common.tail.iter().cycle());
        self.tails.extend(words.map(|(word, common)| word | common));
    }

    /// Appends only the tails, for those who keep the heads elsewhere.
    pub fn extend_tails(&mut self, other: &Self) {
        self.tails.extend_from_slice(&other.tails);
    }

    /// Of ascending keys, how many are less than `key`.
    #[inline]
    pub fn count_below(&self, key: Key<'_>) -> usize {
        let mut search = self.search(key);
        while search.len > FAN {
            search.narrow::<FAN>();
        }
        search.finish()
    }

    /// Starts to find out what [`Keys::count_below`] gives.
    #[inline]
    pub fn search<'a>(&'a self, key: Key<'a>) -> Search<'a> {
        Search { keys: self, heads: &self.heads, key, below: 0, len: self.len() }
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

/// A search among ascending keys. The heads before `below` are less than the key's, and those
/// from `below + len` on are not.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    keys: &'a Keys,
    heads: &'a [u64],
    pub key: Key<'a>,
    below: usize,
    len: usize,
}

impl Search<'_> {
    /// Keeps one of so many parts. The loads of one round wait for memory together.
    #[inline]
    pub fn narrow<const PARTS: usize>(&mut self) {
        let step = self.len / PARTS;
        let is_less =
            |nth| self.heads.get(self.below + nth * step).is_some_and(|&head| head < self.key.head);
        self.below += step * (1..PARTS).map(|nth| usize::from(is_less(nth))).sum::<usize>();
        self.len -= step * (PARTS - 1);
    }

    /// How many keys are less.
    #[inline]
    pub fn finish(self) -> usize {
        let less =
            self.heads[self.below..][..self.len].iter().filter(|&&head| head < self.key.head);
        self.keys.past_smaller_tails(self.below + less.count(), self.key)
    }
}
