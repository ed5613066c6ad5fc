//! Many packed paths, kept word by word so that one dimension of all of them is one tight loop.

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::ElementId;
use smallvec::SmallVec;

use super::layout::{Field, Layout, Words};

/// The index of a path among others.
pub type Row = u32;

/// Paths of one layout, in any order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Paths {
    pub(super) words: SmallVec<[Vec<u64>; 1]>,
}

impl Field {
    /// The field's bits within its word.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::from(self.most()) << self.shift
    }

    #[inline]
    fn with(self, word: u64, id: ElementId) -> u64 {
        word & !self.mask() | u64::from(id) << self.shift
    }
}

impl Paths {
    /// So many paths whose ids are all 0.
    pub fn zeros(layout: &Layout, len: usize) -> Self {
        Self { words: (0..=layout.tail_words()).map(|_| vec![0; len]).collect() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words[0].len()
    }

    pub fn push(&mut self, layout: &Layout, path: &[ElementId]) {
        self.words.iter_mut().zip(layout.pack(path)).for_each(|(words, word)| words.push(word));
    }

    pub fn append(&mut self, other: Self) {
        if self.len() == 0 {
            *self = other;
        } else {
            self.words.iter_mut().zip(other.words).for_each(|(words, more)| words.extend(more));
        }
    }

    pub fn unpack(&self, layout: &Layout, row: usize, path: &mut [ElementId]) {
        path.iter_mut().zip(&layout.fields).for_each(|(id, &field)| *id = self.id(field, row));
    }

    #[inline]
    pub fn id(&self, field: Field, row: usize) -> ElementId {
        field.extract(self.words[field.word][row])
    }

    #[inline]
    pub fn ids(&self, field: Field) -> impl ExactSizeIterator<Item = ElementId> + Clone {
        self.words[field.word].iter().map(move |&word| field.extract(word))
    }

    /// Gives each path, in turn, the next of these ids.
    #[inline]
    pub fn set(&mut self, field: Field, ids: impl IntoIterator<Item = ElementId>) {
        let words = self.words[field.word].iter_mut();
        words.zip(ids).for_each(|(word, id)| *word = field.with(*word, id));
    }

    pub fn fill(&mut self, field: Field, id: ElementId) {
        self.words[field.word].iter_mut().for_each(|word| *word = field.with(*word, id));
    }

    pub fn take(&self, rows: &[Row]) -> Self {
        self.map(|words| rows.iter().map(|&row| words[row as usize]).collect())
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        self.map(|words| words[rows.clone()].to_vec())
    }

    /// Each path once for each id, which takes its place in the field.
    pub fn times(&self, field: Field, ids: &[ElementId]) -> Self {
        let repeated = |word: &u64| std::iter::repeat_n(*word, ids.len());
        let mut all = self.map(|words| words.iter().flat_map(repeated).collect());
        all.set(field, ids.iter().copied().cycle());
        all
    }

    /// The bits in which the paths are not all the same.
    pub fn varying(&self) -> Words {
        let varying = |words: &Vec<u64>| {
            let first = words.first().copied().unwrap_or(0);
            words.iter().fold(0, |bits, word| bits | (word ^ first))
        };
        self.words.iter().map(varying).collect()
    }

    /// Whether each path is greater than the one before.
    pub fn is_ascending(&self) -> bool {
        match &self.words[..] {
            [words] => words.is_sorted_by(|one, other| one < other),
            _ => (1..self.len()).all(|row| self.compare(row - 1, row).is_lt()),
        }
    }

    /// In ascending order and without repeats.
    pub fn ascending(mut self) -> Self {
        let [words] = &mut self.words[..] else { return self.distinct().0 };
        #[expect(
            clippy::stable_sort_primitive,
            reason = "it merges the sorted runs that it finds"
        )]
        words.sort();
        words.dedup();
        self
    }

    /// The [ascending](Self::ascending) paths, and where each of these went.
    pub fn distinct(&self) -> (Self, Vec<Row>) {
        let mut order: Vec<(u64, Row)> = self.words[0].iter().copied().zip(0..).collect();
        let compare = |one: &(u64, Row), other: &(u64, Row)| {
            one.0.cmp(&other.0).then_with(|| self.compare(one.1 as usize, other.1 as usize))
        };
        order.sort_by(compare);
        let (mut firsts, mut went) = (Vec::new(), vec![0; self.len()]);
        for same in order.chunk_by(|one, other| compare(one, other).is_eq()) {
            for &(_, row) in same {
                went[row as usize] = firsts.len() as Row;
            }
            firsts.push(same[0].1);
        }
        (self.take(&firsts), went)
    }

    /// Groups the paths that agree in some bits. Gives one path for each group, with the other bits
    /// of the very first, and the group of each path.
    pub fn groups(&self, bits: &[u64]) -> (Self, Vec<Row>) {
        let (mut groups, mut firsts) = (vec![0; self.len()], vec![0]);
        for (words, &bits) in self.words.iter().zip(bits).filter(|(_, bits)| **bits != 0) {
            let (mut known, mut last) = (HashMap::new(), None);
            firsts.clear();
            for ((group, word), row) in groups.iter_mut().zip(words).zip(0..) {
                let key = (*group, word & bits);
                *group = match last {
                    Some((last_key, group)) if last_key == key => group,
                    _ => *known.entry(key).or_insert_with(|| {
                        firsts.push(row);
                        firsts.len() as Row - 1
                    }),
                };
                last = Some((key, *group));
            }
        }
        let mut few = self.take(&firsts);
        for (words, &bits) in few.words.iter_mut().zip(bits) {
            let others = words[0] & !bits;
            for word in words {
                *word = *word & bits | others;
            }
        }
        (few, groups)
    }

    fn compare(&self, one: usize, other: usize) -> Ordering {
        let mut orders = self.words.iter().map(|words| words[one].cmp(&words[other]));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn map(&self, column: impl Fn(&[u64]) -> Vec<u64>) -> Self {
        Self { words: self.words.iter().map(|words| column(words)).collect() }
    }
}
