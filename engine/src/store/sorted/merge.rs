//! Merging buffered writes into the chunks: each is sent to its chunk, and sorted only there.

use std::sync::Arc;

use super::{Batch, Chunk, Key, Keys, Sorted};

#[derive(Clone, Copy, Default)]
struct Write {
    head: u64,
    value: f64,
    /// Its place among all writes, which is also that of its key's tail.
    order: u32,
    add: bool,
    /// Of a new cell, the row of its chunk that it goes before.
    row: u16,
}

impl Write {
    #[inline]
    fn key(self, tails: &Keys) -> Key<'_> {
        Key { head: self.head, tail: tails.tail(self.order as usize) }
    }
}

impl Sorted {
    /// Applies the writes of the batches, in order.
    pub(in crate::store) fn merge(&mut self, batches: imbl::Vector<Arc<Batch>>) {
        let mut homes = Vec::with_capacity(batches.iter().map(|batch| batch.len()).sum());
        let mut counts = vec![0; self.chunks.len().max(1)];
        for batch in &batches {
            self.find_homes(&batch.keys, &mut homes);
        }
        for &home in &homes {
            counts[home as usize] += 1;
        }
        let mut next = counts.clone();
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));

        let mut writes = vec![Write::default(); homes.len()];
        let mut tails = Keys::with_capacity(self.layout.tail_words(), 0);
        let mut homes = homes.into_iter().zip(0..);
        for batch in batches {
            tails.extend_tails(&batch.keys);
            let columns = batch.keys.heads.iter().zip(&batch.values).zip(&batch.adds);
            for (((&head, &value), &add), (home, order)) in columns.zip(&mut homes) {
                writes[next[home as usize]] = Write { head, value, order, add, row: 0 };
                next[home as usize] += 1;
            }
        }
        let mut rest = &mut writes[..];
        let touched = counts.into_iter().enumerate().filter(|&(_, count)| count > 0);
        let work = touched.filter_map(|(at, count)| Some((at, rest.split_off_mut(..count)?)));
        self.rewrite(work.collect(), |chunk, writes, _| {
            writes.sort_unstable_by_key(|write| write.head);
            for same_head in writes.chunk_by_mut(|one, other| one.head == other.head) {
                same_head.sort_unstable_by_key(|write| (write.key(&tails), write.order));
            }
            chunk.merged(writes, &tails)
        });
    }

    /// Appends the chunk that takes each key. Keys in a row often share one, which saves the search.
    fn find_homes(&self, keys: &Keys, homes: &mut Vec<u32>) {
        let (firsts, mut home, mut inside) = (&self.firsts.heads, 0, 0..0);
        homes.extend(keys.heads.iter().enumerate().map(|(row, &head)| {
            if head.wrapping_sub(inside.start) >= inside.end.saturating_sub(inside.start) {
                home = self.chunk_for(keys.get(row));
                let start = if home == 0 { 0 } else { firsts[home] + 1 };
                inside = start..firsts.get(home + 1).map_or(u64::MAX, |&next| next);
            }
            home as u32
        }));
    }
}

impl Chunk {
    /// The writes that fill an empty cell are gathered at the front of `writes`.
    fn merged(&self, writes: &mut [Write], tails: &Keys) -> Vec<Arc<Self>> {
        let mut values = self.values.clone();
        let (mut row, mut added, mut next) = (0, 0, 0);
        while let Some(&first) = writes.get(next) {
            let key = first.key(tails);
            row = self.keys.count_below_from(row, key);
            let stored = self.keys.holds_at(row, key);
            let mut value = if stored { values[row] } else { 0.0 };
            while let Some(write) = writes.get(next).filter(|write| write.key(tails) == key) {
                value = if write.add { value + write.value } else { write.value };
                next += 1;
            }
            if stored {
                values[row] = value;
            } else {
                writes[added] = Write { value, row: row as u16, ..first };
                added += 1;
            }
        }
        let added = writes[..added].iter();
        self.with(values, added.map(|write| (write.row.into(), write.key(tails), write.value)))
    }

    /// This chunk with other values, and with new cells before some rows. Zeros are dropped.
    pub(super) fn with<'a>(
        &self,
        old: Vec<f64>,
        added: impl ExactSizeIterator<Item = (usize, Key<'a>, f64)>,
    ) -> Vec<Arc<Self>> {
        let emptied = old.contains(&0.0);
        if added.len() == 0 && !emptied {
            return vec![Arc::new(Self { keys: self.keys.clone(), values: old })];
        }
        let capacity = old.len() + added.len();
        let (mut keys, mut values) = (self.keys.empty_like(capacity), Vec::with_capacity(capacity));
        let mut copied = 0;
        for (row, key, value) in added.chain([(old.len(), Key::from_words(&[]), 0.0)]) {
            while copied < row {
                let zero = emptied.then(|| old[copied..row].iter().position(|&value| value == 0.0));
                let end = zero.flatten().map_or(row, |filled| copied + filled);
                keys.extend_from(&self.keys, copied..end);
                values.extend_from_slice(&old[copied..end]);
                copied = row.min(end + 1);
            }
            if value != 0.0 {
                keys.push(key);
                values.push(value);
            }
        }
        Self::split(keys, values)
    }
}
