//! Rows kept until it is known whether they go to a reject file.

use std::sync::Arc;

use crate::convention::Spelling;
use crate::row::Block;
use crate::{Date, Row};

/// A row kept beyond the next one. It holds on to the block of rows that it was read with.
#[derive(Clone)]
pub struct SavedRow {
    pub(crate) block: Arc<Block>,
    pub(crate) index: usize,
}

impl SavedRow {
    /// As [`Row::line`].
    pub fn line(&self) -> u64 {
        self.block.batch.line(self.index)
    }

    /// The fields for a reject file, at least one for each column. A number or date that only
    /// the rest of its column explained is spelt so that it reads the same alone, and a key that
    /// was looked up is a key again.
    pub fn to_vec(&self) -> Vec<String> {
        let (Block { batch: read, layout }, row) = (&*self.block, self.index);
        let batch = read.before_lookups.as_deref().unwrap_or(read);
        let field = |column| {
            let text = batch.get(row, column);
            let is_as_read = text == read.get(row, column) && !batch.is_number(row, column);
            let respelt =
                || self.respell::<f64>(text, column).or_else(|| self.respell::<Date>(text, column));
            let respelt = is_as_read.then(respelt).flatten();
            respelt.unwrap_or_else(|| batch.original(row, column).to_owned())
        };
        (0..batch.width(row).max(layout.columns.len())).map(field).collect()
    }

    fn respell<T: Spelling>(&self, text: &str, column: usize) -> Option<String> {
        let set = self.block.layout.convention::<T>(column).get();
        let readings = set.is_power_of_two().then(|| T::readings(text))?;
        let (convention, value) = readings.under(set).next()?;
        readings.conflict(T::ALL).then(|| value.respell(convention))
    }
}

/// A list of rows, in which one that follows the last costs nothing. Since they hold on to their
/// blocks, keep those of a commit, not those of a file.
#[derive(Clone, Default)]
pub struct SavedRows {
    /// The first of each run of neighbours, and its place in the list.
    runs: Vec<(usize, SavedRow)>,
    len: usize,
}

impl SavedRows {
    /// Adds a row at the end.
    #[inline]
    pub fn push(&mut self, row: &Row<'_>) {
        let follows = |(start, first): &(usize, SavedRow)| {
            Arc::ptr_eq(&first.block, row.block) && first.index + self.len - start == row.index
        };
        if !self.runs.last().is_some_and(follows) {
            self.runs.push((self.len, row.save()));
        }
        self.len += 1;
    }

    /// The row at this place, from 0.
    pub fn get(&self, place: usize) -> Option<SavedRow> {
        let (start, first) = self.runs[..self.runs.partition_point(|run| run.0 <= place)].last()?;
        (place < self.len).then(|| SavedRow { index: first.index + place - start, ..first.clone() })
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}
