//! Cells in key order, in chunks that versions of a cube share.

pub mod bulk;
mod differences;
mod lookup;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use palomino_protocol::ElementId;

use super::keys::{Key, Keys};
use super::layout::Layout;
use super::tasks::in_tasks;
use super::{Batch, Hits, Scan};

/// The most cells in a chunk. A chunk is what a write copies and what a scan skips.
const CHUNK_CELLS: usize = 4096;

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
        let row = chunk.keys.count_below(key);
        chunk.keys.holds_at(row, key).then(|| chunk.values[row])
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

    /// Applies writes that are in key order.
    pub(super) fn merge(&mut self, writes: &Batch) {
        let (mut touched, mut start) = (Vec::new(), 0);
        while start < writes.len() {
            let at = self.chunk_for(writes.keys.get(start));
            let next = (at + 1 < self.chunks.len()).then(|| self.firsts.get(at + 1));
            let end = next.map_or(writes.len(), |next| writes.keys.count_below(next));
            touched.push((at, start..end));
            start = end;
        }
        self.rewrite(touched, |chunk, rows, _| chunk.merged(writes, rows));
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
    /// As few chunks of equal size as will hold these cells.
    fn split(keys: Keys, values: Vec<f64>) -> Vec<Arc<Self>> {
        let count = values.len().div_ceil(CHUNK_CELLS);
        if count == 1 {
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
        let (mut values, mut emptied) = (self.values.clone(), false);
        for row in hits.rows() {
            values[row] *= factor;
            emptied |= values[row] == 0.0;
        }
        if !emptied {
            return vec![Arc::new(Self { keys: self.keys.clone(), values })];
        }
        let mut keys = self.keys.empty_like(values.len());
        for row in (0..values.len()).filter(|&row| values[row] != 0.0) {
            keys.push(self.keys.get(row));
        }
        values.retain(|&value| value != 0.0);
        Self::split(keys, values)
    }

    fn merged(&self, writes: &Batch, rows: Range<usize>) -> Vec<Arc<Self>> {
        let capacity = self.values.len() + rows.len();
        let (mut keys, mut values) = (self.keys.empty_like(capacity), Vec::with_capacity(capacity));
        let (mut copied, mut row) = (0, rows.start);
        while row < rows.end {
            let key = writes.keys.get(row);
            let below = self.keys.count_below_from(copied, key);
            if below > copied {
                keys.extend_from(&self.keys, copied..below);
                values.extend_from_slice(&self.values[copied..below]);
            }
            let stored = self.keys.holds_at(below, key);
            let mut value = if stored { self.values[below] } else { 0.0 };
            copied = below + usize::from(stored);
            while writes.keys.holds_at(row, key) {
                value = writes.applied(row, value);
                row += 1;
            }
            if value != 0.0 {
                keys.push(key);
                values.push(value);
            }
        }
        keys.extend_from(&self.keys, copied..self.values.len());
        values.extend_from_slice(&self.values[copied..]);
        Self::split(keys, values)
    }
}
