//! Picking the cells of an area out of a chunk, one dimension at a time.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use palomino_protocol::ElementId;

use super::Sorted;
use super::hits::{Hits, Table};
use super::keys::{Key, Keys};
use super::layout::{Field, Layout, Words};
use crate::dimension::{Elements, Leaves};

/// A table with an entry for every id is worth building up to this many entries for each leaf in it.
const ENTRIES_PER_LEAF: usize = 64;

/// What a leaf adds to a cell's slot, and multiplies its weight by.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub slot: u32,
    pub weight: f64,
}

/// A search for each first id pays when it can skip at least this many rows.
const ROWS_PER_SEARCH: usize = 256;

/// The leaves of one dimension that a scan lets through.
#[derive(Debug)]
pub struct Sieve<'a> {
    /// In ascending order.
    ids: Cow<'a, [ElementId]>,
    marks: Marks,
    /// Whether they are all that can be stored, so that no cell needs testing.
    whole: bool,
}

#[derive(Debug)]
enum Marks {
    /// Every stored id from the first to the last passes, with this weight.
    Range(f64),
    /// A mark for each id from the first to the last, and then a miss for all others.
    Dense(Table),
    /// A mark for each of the ids, and then a miss.
    Sparse(Table),
}

impl<'a> Sieve<'a> {
    /// Lets through the leaves with their weights, all to slot 0.
    pub fn of(leaves: &'a Leaves, elements: &Elements) -> Self {
        let ids = Cow::Borrowed(&leaves.ids[..]);
        let marks = leaves.weights.iter().map(|&weight| Mark { slot: 0, weight });
        let sieve = match leaves.solid {
            Some(weight) => Self { ids, marks: Marks::Range(weight), whole: false },
            None => Self::marked(ids, marks),
        };
        sieve.among(elements)
    }

    /// Lets a scan know the dimension whose numeric leaves these are.
    pub fn among(self, elements: &Elements) -> Self {
        Self { whole: self.ids.len() == elements.numeric_leaf_count(), ..self }
    }

    /// Lets through ascending ids, each with its mark.
    pub fn marked(ids: Cow<'a, [ElementId]>, marks: impl Iterator<Item = Mark>) -> Self {
        let (first, last) = (ids.first().map_or(0, |id| *id), ids.last().map_or(0, |id| *id));
        let span = (last - first) as usize + 1;
        let marks = if span > ids.len() * ENTRIES_PER_LEAF + 1024 {
            Marks::Sparse(Table::new(ids.len(), marks.enumerate()))
        } else {
            Marks::Dense(Table::new(span, ids.iter().map(|id| (id - first) as usize).zip(marks)))
        };
        Self { ids, marks, whole: false }
    }

    /// Lets through everything.
    pub fn all() -> Self {
        Self { ids: Cow::Borrowed(&[0, ElementId::MAX]), marks: Marks::Range(1.0), whole: true }
    }

    fn has_any(&self, low: ElementId, high: ElementId) -> bool {
        let next = self.ids.get(self.ids.partition_point(|&id| id < low));
        self.whole || next.is_some_and(|&id| id <= high)
    }
}

/// A sieve for each dimension, prepared for the keys of one cube.
#[derive(Debug)]
pub struct Scan<'a> {
    layout: Arc<Layout>,
    sieves: Vec<Sieve<'a>>,
    /// The corners of the box around the area; none if it can hold no stored cell.
    corners: Option<(Words, Words)>,
    /// The bit above each field of the head, if a field but the first has to be tested.
    borrows: Option<u64>,
    weight: f64,
}

impl<'a> Scan<'a> {
    pub fn new(cells: &Sorted, sieves: Vec<Sieve<'a>>) -> Self {
        let layout = cells.layout().clone();
        let fields = || layout.fields.iter().zip(&sieves);
        let bounds = fields().map(|(field, sieve)| {
            let (&first, &last) = sieve.ids.first().zip(sieve.ids.last())?;
            (first <= field.most()).then_some((first, last.min(field.most())))
        });
        let bounds: Option<(Vec<_>, Vec<_>)> = bounds.collect();
        let corners = bounds
            .filter(|_| cells.len() > 0)
            .map(|(low, high)| (layout.pack(&low), layout.pack(&high)));
        let head = || fields().filter(|(field, _)| field.word == 0);
        let boxed = head().skip(1).any(|(_, sieve)| !sieve.whole);
        let borrows = boxed.then(|| head().map(|(field, _)| 1 << (field.shift + field.bits)).sum());
        let weights = sieves.iter().map(|sieve| match sieve.marks {
            Marks::Range(weight) => weight,
            Marks::Dense(_) | Marks::Sparse(_) => 1.0,
        });
        Self { weight: weights.product(), layout, sieves, corners, borrows }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.corners.is_none()
    }

    pub(super) fn lowest(&self) -> &[u64] {
        self.corners.as_ref().map_or(&[], |(lowest, _)| lowest)
    }

    pub(super) fn highest(&self) -> &[u64] {
        self.corners.as_ref().map_or(&[], |(_, highest)| highest)
    }

    /// False if no key from `first` to `last` can be selected.
    pub(super) fn may_select(&self, first: Key<'_>, last: Key<'_>) -> bool {
        for (field, sieve) in self.layout.fields.iter().zip(&self.sieves) {
            let (low, high) = (field.of(first), field.of(last));
            let any = sieve.has_any(low, high);
            if !any || low != high {
                return any;
            }
        }
        true
    }

    pub(super) fn select(&self, keys: &Keys, hits: &mut Hits) {
        let rows = hits.begin(self.weight);
        let (lowest, highest) = (Key::from_words(self.lowest()), Key::from_words(self.highest()));
        let start = if keys.get(0) < lowest { keys.count_below(lowest) } else { 0 };
        let end =
            if keys.get(keys.len() - 1) > highest { keys.count_up_to(highest) } else { keys.len() };
        match self.borrows {
            Some(borrows) => self.each_stretch(&keys.heads, start..end, |stretch| {
                let bounds = [lowest.head, highest.head, borrows];
                rows_in_box(&keys.heads[stretch.clone()], stretch.start, bounds, rows);
            }),
            None => rows.extend(start as u16..end as u16),
        }
        for (&field, sieve) in self.layout.fields.iter().zip(&self.sieves) {
            if field.word == 0 {
                let heads = &keys.heads[..];
                sieve.refine(hits, field, move |row| heads[row]);
            } else {
                sieve.refine(hits, field, |row| keys.tail(row)[field.word - 1]);
            }
        }
    }

    /// Where many rows share their first id, they are in order of the other ids, so a search
    /// finds the stretch that can lie in the box.
    fn each_stretch(&self, heads: &[u64], rows: Range<usize>, mut visit: impl FnMut(Range<usize>)) {
        let (shift, within) = (self.layout.fields[0].shift, &heads[rows.clone()]);
        let (Some(first), Some(last)) = (within.first(), within.last()) else { return };
        let (first, last) = (first >> shift, last >> shift);
        if self.sieves[1].whole || (last - first) as usize >= rows.len() / ROWS_PER_SEARCH {
            return visit(rows);
        }
        let rest = |corner: &[u64]| corner[0] & ((1 << shift) - 1);
        for id in (first..=last).map(|id| id << shift) {
            let start = within.partition_point(|&head| head < id | rest(self.lowest()));
            let end = within.partition_point(|&head| head <= id | rest(self.highest()));
            visit(rows.start + start..rows.start + end);
        }
    }
}

impl Sieve<'_> {
    #[inline]
    fn refine(&self, hits: &mut Hits, field: Field, word_of: impl Fn(usize) -> u64) {
        let (Some(&first), Some(&last)) = (self.ids.first(), self.ids.last()) else { return };
        let id_of = move |row| field.extract(word_of(row));
        match &self.marks {
            Marks::Range(_) if self.whole || field.word == 0 => return,
            Marks::Range(_) => {
                let outside = move |row| usize::from(!(first..=last).contains(&id_of(row)));
                hits.mark(&Table::PASS, outside);
            }
            Marks::Dense(table) => {
                hits.mark(table, move |row| id_of(row).wrapping_sub(first) as usize);
            }
            Marks::Sparse(table) => {
                hits.mark(table, |row| self.ids.binary_search(&id_of(row)).unwrap_or(usize::MAX));
            }
        }
        if !self.whole {
            hits.drop_misses();
        }
    }
}

/// Lists the rows whose every field lies between that of `lowest` and that of `highest`.
///
/// A whole-word subtraction borrows across a field's upper edge exactly when that field, or one
/// below it, is too small. So two subtractions test all dimensions at once, several keys at a time.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi1+popcnt",
    "x86_64+avx2+bmi1+popcnt"
))]
fn rows_in_box(heads: &[u64], first_row: usize, bounds: [u64; 3], rows: &mut Vec<u16>) {
    let [lowest, highest, borrows] = bounds;
    for (block, base) in heads.chunks(64).zip((first_row..).step_by(64)) {
        let mut inside = 0_u64;
        for (bit, &head) in block.iter().enumerate() {
            let below = head ^ lowest ^ head.wrapping_sub(lowest);
            let above = head ^ highest ^ highest.wrapping_sub(head);
            inside |= u64::from((below | above) & borrows == 0) << bit;
        }
        rows.extend((0..inside.count_ones()).map(|_| {
            let row = base as u16 + inside.trailing_zeros() as u16;
            inside &= inside - 1;
            row
        }));
    }
}
