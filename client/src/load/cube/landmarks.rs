//! A few cells that a checkpointed load has filled. If they are empty when it resumes, the cube was
//! cleared or the server lost its data, and carrying on would leave the earlier rows out.

use palomino_protocol::ElementId;
use serde::{Deserialize, Serialize};

use super::axis::Kind;
use super::batch::Batch;
use crate::error::refuse;
use crate::{Cell, Cube, Result};

/// How many are taken from each batch, and how many older ones are kept.
const EACH: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Landmarks(Vec<Vec<ElementId>>);

impl Landmarks {
    /// Takes in a batch that has been written.
    pub(super) fn update(&mut self, cube: &Cube, batch: &Batch) -> Result<()> {
        let items = (0..batch.items.len()).step_by(batch.items.len() / EACH + 1);
        self.0.truncate(EACH);
        self.0.extend(items.map(|item| batch.path(item).to_vec()));
        let mut cells = cube.stored(&self.0)?.into_iter();
        self.0.retain(|_| cells.next().is_some_and(|cell| is_filled(&cell)));
        Ok(())
    }

    /// `under_way` is the batch that was interrupted, which may itself have emptied cells.
    pub(super) fn check(&self, cube: &Cube, under_way: Option<&Batch>) -> Result<()> {
        let is_spared = |path: &&Vec<ElementId>| {
            under_way.is_none_or(|batch| {
                let spares =
                    |at: usize| batch.items[at].kind != Kind::Total && batch.path(at) != *path;
                (0..batch.items.len()).all(spares)
            })
        };
        let spared: Vec<_> = self.0.iter().filter(is_spared).collect();
        if !spared.is_empty() && !cube.stored(&spared)?.iter().any(is_filled) {
            refuse!(
                "{} no longer holds the rows that the checkpoint has loaded: it was cleared, or the \
                 server has lost data; to load them again, delete the checkpoint",
                cube.name
            );
        }
        Ok(())
    }
}

fn is_filled(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(_)) || cell.number().is_some_and(|number| number != 0.0)
}
