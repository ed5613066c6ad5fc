//! The rows of one commit, as cells.

use palomino_protocol::ElementId;
use palomino_table::{SavedRow, SavedRows};

use super::axis::Kind;
use super::rejects::Reject;
use crate::wire::{self, Content};
use crate::{Cube, WriteOptions};

/// One value for one cell.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// Its row times the number of measures, plus its measure. Unlike its place in the batch,
    /// this is the same in every run, whichever rows are rejected.
    pub(super) slot: u32,
    pub(super) kind: Kind,
    pub(super) number: f64,
    /// For a text cell, its place among the batch's texts.
    pub(super) text: u32,
}

#[derive(Default)]
pub(super) struct Batch {
    /// The number of dimensions.
    pub(super) width: usize,
    /// The number of slots in a row.
    pub(super) measures: usize,
    pub(super) rows: SavedRows,
    pub(super) items: Vec<Item>,
    pub(super) paths: Vec<ElementId>,
    pub(super) texts: Vec<String>,
    /// The request that writes all its items, if that is likely to be sent.
    pub(super) whole_form: Option<Vec<u8>>,
    /// The rows rejected while reading, by their place.
    pub(super) rejects: Vec<(usize, Reject)>,
    pub(super) skipped: u64,
    pub(super) defaulted: u64,
    /// The dimension and name of each element created for it.
    pub(super) created: Vec<(String, String)>,
    /// Of the source up to the batch's end, if there is a checkpoint.
    pub(super) digest: u64,
    /// The row after the batch, at which the load stops, and the option that says so.
    pub(super) fatal: Option<(SavedRow, Reject, &'static str)>,
}

impl Batch {
    #[inline]
    pub(super) fn path(&self, item: usize) -> &[ElementId] {
        &self.paths[item * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn content(&self, item: usize) -> Content<'_> {
        match self.items[item] {
            Item { kind: Kind::Text, text, .. } => Content::Text(&self.texts[text as usize]),
            Item { number, .. } => Content::Number(number),
        }
    }

    pub(super) fn row_of(&self, item: usize) -> usize {
        self.items[item].slot as usize / self.measures
    }

    pub(super) fn line_of(&self, item: usize) -> u64 {
        self.rows.get(self.row_of(item)).map_or(0, |row| row.line())
    }

    /// The request that writes these items.
    pub(super) fn form(
        &self,
        cube: &Cube,
        options: &WriteOptions,
        items: impl Iterator<Item = usize> + Clone,
    ) -> Vec<u8> {
        let cells = items.map(|item| (self.path(item), self.content(item)));
        wire::bulk_form(cube.query(), options, cells)
    }

    pub(super) fn slots(&self, items: &[usize]) -> Vec<u32> {
        items.iter().map(|&item| self.items[item].slot).collect()
    }

    /// Stands for a cell where a collision, one in 2^64, does no harm.
    #[inline]
    pub(super) fn cell_hash(&self, item: usize) -> u64 {
        use std::hash::BuildHasher;
        foldhash::quality::FixedState::default().hash_one(self.path(item))
    }
}
