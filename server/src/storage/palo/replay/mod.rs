//! The rows of Palo's journals, as our changes.

mod cube;
mod database;

use palomino_engine::{Change, DatabaseChange, ElementEdit, Writes};
use palomino_protocol::{CubeId, DimensionId, Error, Result};

use super::cells::Origin;
use super::import::Import;
use super::journal::COMMAND;
use super::malformed;
use super::rows::Rows;

/// The place of a row's first argument.
const ARGUMENTS: usize = COMMAND + 1;

/// Rows that are gathered into one change, since Palo writes a row for each element and cell.
#[derive(Default)]
pub enum Pending {
    #[default]
    Nothing,
    Edits(DimensionId, Vec<ElementEdit>),
    Writes(CubeId, Writes),
}

impl Import<'_> {
    /// Takes a row of a cube's journal, or of the database's.
    pub fn replay(&mut self, cube: Option<CubeId>, row: &Rows<'_>) -> Result<()> {
        let command = row.text(COMMAND)?;
        if command.ends_with("BULK_START") || command.ends_with("BULK_STOP") {
            return Ok(());
        }
        match cube.map(|theirs| self.cube(theirs)) {
            None => self.replay_structure(command, row),
            Some(Some(cube)) => self.replay_cube(cube, command, row),
            // The cube was destroyed before the structure was saved.
            Some(None) => Ok(()),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        match std::mem::take(&mut self.pending) {
            Pending::Nothing => Ok(()),
            Pending::Edits(dimension, edits) => {
                self.restructure(DatabaseChange::Elements(dimension, edits))
            }
            Pending::Writes(cube, writes) => self.write(cube, writes, Origin::Journal),
        }
    }

    fn restructure(&mut self, change: DatabaseChange) -> Result<()> {
        self.apply(&Change::Database(self.placement.database, change))
    }
}

fn unknown(command: &str) -> Error {
    malformed(format!("{command:.40} is no command of Palo 5.1; save the database in Palo first"))
}
