//! Cells in key order, in chunks that versions of a cube share.

pub mod bulk;
mod differences;
mod lookup;
mod merge;

use std::ops::ControlFlow;
use std::sync::Arc;

use palomino_protocol::ElementId;
use smallvec::SmallVec;

use super::keys::{Key, Keys};
use super::layout::Layout;
use super::tasks::in_tasks;
use super::{Batch, Hits, Scan};

/// The most cells in a chunk. A chunk is what a write copies and what a scan skips.
const CHUNK_CELLS: usize = 4096;

const SEARCHES_AT_ONCE: usize = 32;

/// Ascending keys with their values; never empty. Scaling keeps the keys, so they are shared apart.
#[derive(Debug)]
struct Chunk {
    keys: Arc<Keys>,
    values: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Sorted {
    layout: Arc<Layout>,
    chunks: Vec<Arc<Chunk>>,
    /// The first key of each chunk.
    firsts: Keys,
    len: usize,
}

impl Sorted {
    pub fn len(&self) -> usize {
        self.len
    }

    pub(super) fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    #[inline]
    pub fn get(&self, path: &[ElementId]) -> Option<f64> {
        self.layout.fits(path).then_some(())?;
        let words = self.layout.pack(path);
        let key = Key::from_words(&words);
        let chunk = self.chunks.get(self.chunk_for(key))?;
        chunk.value_at(chunk.keys.count_below(key), key).copied()
    }

    /// As [`Sorted::get`] for paths in any order. Their searches take turns, and so wait for memory together.
    pub fn get_each<'p>(
        &self,
        paths: impl Iterator<Item = &'p [ElementId]> + Clone,
    ) -> Vec<Option<f64>> {
        let mut values = vec![None; paths.clone().count()];
        let (mut keys, mut places) = (self.firsts.empty_like(values.len()), Vec::new());
        for (place, path) in
            paths.enumerate().filter(|(_, path)| self.len > 0 && self.layout.fits(path))
        {
            keys.push_path(&self.layout, path);
            places.push(place);
        }
        let mut searches = Vec::with_capacity(SEARCHES_AT_ONCE);
        for (places, first) in places.chunks(SEARCHES_AT_ONCE).zip((0..).step_by(SEARCHES_AT_ONCE))
        {
            searches.extend((first..first + places.len()).map(|row| {
                let chunk = &*self.chunks[self.chunk_for(keys.get(row))];
                (chunk, chunk.keys.search(keys.get(row)))
            }));
            for _ in 0..CHUNK_CELLS.ilog2() {
                for (_, search) in &mut searches {
                    search.narrow::<2>();
                }
            }
            let found = searches
                .drain(..)
                .map(|(chunk, search)| chunk.value_at(search.finish(), search.key));
            let found: SmallVec<[_; SEARCHES_AT_ONCE]> = found.collect();
            places.iter().zip(found).for_each(|(&place, value)| values[place] = value.copied());
        }
        values
    }

    /// Folds the cells that a scan selects into one accumulator for each task, in key order.
    pub fn fold<A: Send>(
        &self,
        scan: &Scan<'_>,
        start: impl Fn() -> A + Sync,
        fold: impl Fn(&mut A, &Hits, &[f64]) + Sync,
    ) -> Vec<A> {
        in_tasks(self.candidates(scan).collect(), |task| {
            let (mut folded, mut hits) = (start(), Hits::default());
            for chunk in task.iter().map(|&at| &self.chunks[at]) {
                scan.select(&chunk.keys, &mut hits);
                fold(&mut folded, &hits, &chunk.values);
            }
            folded
        })
    }

    /// Visits the cells that a scan selects, in key order, starting at or a little before `from`.
    pub fn visit<B>(
        &self,
        scan: &Scan<'_>,
        from: Option<&[ElementId]>,
        mut visit: impl FnMut(&[ElementId], f64) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let from = from.filter(|path| self.layout.fits(path)).map(|path| self.layout.pack(path));
        let from = Key::from_words(from.as_deref().unwrap_or(scan.lowest()));
        let first = self.chunk_for(from);
        let (mut hits, mut path) = (Hits::default(), vec![0; self.layout.fields.len()]);
        for chunk in self.candidates(scan).filter(|&at| at >= first).map(|at| &self.chunks[at]) {
            scan.select(&chunk.keys, &mut hits);
            let start = chunk.keys.count_below(from);
            for row in hits.rows().filter(|&row| row >= start) {
                self.layout.unpack(chunk.keys.get(row), &mut path);
                visit(&path, chunk.values[row])?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Multiplies the cells that a scan selects, dropping those that become 0.
    pub fn scale(&mut self, scan: &Scan<'_>, factor: f64) {
        let work = self.candidates(scan).map(|at| (at, ())).collect();
        self.rewrite(work, |chunk, (), hits| {
            scan.select(&chunk.keys, hits);
            if hits.is_empty() { vec![chunk] } else { chunk.scaled(hits, factor) }
        });
    }

    /// Packs all keys anew, with room for ids below `bounds`. Their order stays.
    pub(super) fn widen(&mut self, bounds: &[u32]) {
        let layout = Arc::new(Layout::new(bounds));
        let old = std::mem::replace(&mut self.layout, layout.clone());
        self.rewrite((0..self.chunks.len()).map(|at| (at, ())).collect(), |chunk, (), _| {
            let mut keys = Keys::with_capacity(layout.tail_words(), chunk.values.len());
            let mut path = vec![0; bounds.len()];
            for row in 0..chunk.values.len() {
                old.unpack(chunk.keys.get(row), &mut path);
                keys.push_path(&layout, &path);
            }
            Chunk::split(keys, chunk.values.clone())
        });
    }

    /// The chunk that holds the key, or would take it.
    #[inline]
    fn chunk_for(&self, key: Key<'_>) -> usize {
        self.firsts.count_up_to(key).saturating_sub(1)
    }

    fn candidates(&self, scan: &Scan<'_>) -> impl Iterator<Item = usize> {
        let first = self.chunk_for(Key::from_words(scan.lowest()));
        let end = if scan.is_empty() {
            0
        } else {
            self.firsts.count_up_to(Key::from_words(scan.highest()))
        };
        (first..end).filter(move |&at| {
            at + 1 == end || scan.may_select(self.firsts.get(at), self.firsts.get(at + 1))
        })
    }

    /// Puts any number of chunks in the place of each of some, which come in ascending order.
    ///
    /// An old chunk goes as soon as its successors are made, so a merge needs little extra memory.
    fn rewrite<T: Send>(
        &mut self,
        work: Vec<(usize, T)>,
        successors: impl Fn(Arc<Chunk>, T, &mut Hits) -> Vec<Arc<Chunk>> + Sync,
    ) {
        let mut kept: Vec<_> = std::mem::take(&mut self.chunks).into_iter().map(Some).collect();
        let keys = || Arc::new(Keys::with_capacity(self.layout.tail_words(), 0));
        let mut take = |at: usize| {
            let chunk = kept.get_mut(at).and_then(Option::take);
            chunk.unwrap_or_else(|| Arc::new(Chunk { keys: keys(), values: Vec::new() }))
        };
        let work = work.into_iter().map(|(at, detail)| (at, take(at), detail)).collect();
        let made = in_tasks(work, |task| {
            let mut hits = Hits::default();
            let made = task
                .into_iter()
                .map(|(at, chunk, detail)| (at, successors(chunk, detail, &mut hits)));
            made.collect::<Vec<_>>()
        });
        let (mut kept, mut passed) = (kept.into_iter(), 0);
        for (at, chunks) in made.into_iter().flatten() {
            self.chunks.extend(kept.by_ref().take(at - passed).flatten().chain(chunks));
            passed = at;
        }
        self.chunks.extend(kept.flatten());
        self.len = self.chunks.iter().map(|chunk| chunk.values.len()).sum();
        self.firsts = Keys::with_capacity(self.layout.tail_words(), self.chunks.len());
        for chunk in &self.chunks {
            self.firsts.push(chunk.keys.get(0));
        }
    }
}

impl Chunk {
    #[inline]
    fn value_at(&self, row: usize, key: Key<'_>) -> Option<&f64> {
        self.keys.holds_at(row, key).then(|| &self.values[row])
    }

    /// As few chunks of equal size as will hold these cells.
    fn split(keys: Keys, values: Vec<f64>) -> Vec<Arc<Self>> {
        let count = values.len().div_ceil(CHUNK_CELLS);
        if count == 1 && values.capacity() <= values.len() + values.len() / 8 {
            return vec![Arc::new(Self { keys: Arc::new(keys), values })];
        }
        let piece = |nth: usize| {
            let rows = nth * values.len() / count..(nth + 1) * values.len() / count;
            let mut own = keys.empty_like(rows.len());
            own.extend_from(&keys, rows.clone());
            Arc::new(Self { keys: Arc::new(own), values: values[rows].to_vec() })
        };
        (0..count).map(piece).collect()
    }

    fn scaled(&self, hits: &Hits, factor: f64) -> Vec<Arc<Self>> {
        let mut values = self.values.clone();
        hits.rows().for_each(|row| values[row] *= factor);
        self.with(values, std::iter::empty())
    }
}
