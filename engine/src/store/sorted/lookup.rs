//! Listing and looking up many cells at a time, for rules.

use std::sync::Arc;

use super::{Chunk, Sorted};
use crate::store::keys::{Key, Keys};
use crate::store::layout::Words;
use crate::store::tasks::in_tasks;
use crate::store::{Hits, Layout, Numbers, Paths, Scan};

/// How many keys a lookup compares at once, starting where the one before it ended.
const NEAR: usize = 16;

impl Numbers {
    /// As [`Numbers::sorted`], in a layout that holds every path whose ids are below `bounds`.
    pub fn sorted_within(&self, bounds: &[u32]) -> Arc<Sorted> {
        let mut state = self.0.lock();
        state.merge();
        if !state.sorted.layout.holds(bounds) {
            Arc::make_mut(&mut state.sorted).widen(bounds);
        }
        state.sorted.clone()
    }
}

impl Paths {
    #[inline]
    fn key<'k>(&self, row: usize, tail: &'k mut Words) -> Key<'k> {
        tail.iter_mut().zip(&self.words[1..]).for_each(|(word, words)| *word = words[row]);
        Key { head: self.words[0][row], tail }
    }
}

impl Sorted {
    /// How paths are packed.
    pub fn packing(&self) -> &Layout {
        &self.layout
    }

    /// Other cells in the same layout. The paths ascend, and those whose value is 0 are left out.
    pub fn with_cells(&self, paths: &Paths, values: impl Iterator<Item = f64>) -> Self {
        let mut tail = Words::from_elem(0, self.layout.tail_words());
        let mut keys = Keys::with_capacity(tail.len(), paths.len());
        let mut kept = Vec::with_capacity(paths.len());
        for (row, value) in values.enumerate().filter(|&(_, value)| value != 0.0) {
            keys.push(paths.key(row, &mut tail));
            kept.push(value);
        }
        let mut cells = Self { layout: self.layout.clone(), ..Self::default() };
        cells.rewrite(vec![(0, (keys, kept))], |_, (keys, values), _| Chunk::split(keys, values));
        cells
    }

    /// The paths of the cells that a scan selects, in ascending order.
    pub fn paths(&self, scan: &Scan<'_>) -> Paths {
        let found = in_tasks(self.candidates(scan).collect(), |task| {
            let (mut paths, mut hits) = (Paths::zeros(&self.layout, 0), Hits::default());
            for chunk in task.iter().map(|&at| &self.chunks[at]) {
                scan.select(&chunk.keys, &mut hits);
                paths.words[0].extend(hits.rows().map(|row| chunk.keys.heads[row]));
                for (nth, words) in paths.words[1..].iter_mut().enumerate() {
                    words.extend(hits.rows().map(|row| chunk.keys.tail(row)[nth]));
                }
            }
            paths
        });
        let mut all = Paths::zeros(&self.layout, 0);
        for paths in found {
            all.append(paths);
        }
        all
    }

    /// The value at each path, or `missing`. It is fastest for paths that ascend.
    #[inline]
    pub fn get_all(&self, paths: &Paths, missing: f64) -> Vec<f64> {
        let mut values = vec![missing; paths.len()];
        let (mut tail, mut row) = (Words::from_elem(0, self.layout.tail_words()), 0);
        while row < paths.len() {
            let key = paths.key(row, &mut tail);
            let Some(chunk) = self.chunks.get(self.chunk_for(key)) else { break };
            let at = chunk.keys.count_below(key);
            if chunk.keys.holds_at(at, key) {
                values[row] = chunk.values[at];
            }
            row += 1;
            if tail.is_empty() {
                row += chunk.follow(at, &paths.words[0][row - 1..], &mut values[row..]);
            }
        }
        values
    }
}

impl Chunk {
    /// Looks up the one-word keys that follow one which belongs at `at`, for as long as they ascend
    /// within the chunk. Returns how many that were.
    fn follow(&self, mut at: usize, wanted: &[u64], values: &mut [f64]) -> usize {
        let heads = &self.keys.heads[..];
        let last = heads[heads.len() - 1];
        for (done, (pair, value)) in wanted.windows(2).zip(&mut *values).enumerate() {
            let key = pair[1];
            if key < pair[0] || key > last {
                return done;
            }
            at += match heads[at..].first_chunk::<NEAR>() {
                Some(near) if near[NEAR - 1] >= key => near.partition_point(|&head| head < key),
                _ => heads[at..].partition_point(|&head| head < key),
            };
            *value = std::hint::select_unpredictable(heads[at] == key, self.values[at], *value);
        }
        values.len()
    }
}
