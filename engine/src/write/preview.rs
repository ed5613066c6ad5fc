//! What a write would do, found by making it on a copy.

use std::ops::ControlFlow;

use palomino_protocol::{CubeId, DatabaseId, ElementId, ErrorCode, Result};

use super::Spread;
use super::region::Block;
use crate::{Model, Space, Writes};

/// The base cells that a write would change, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    /// How the number would be splashed; nothing if the cell is not consolidated.
    pub spread: Option<Spread>,
    /// How many numbers would change.
    pub changed: usize,
    /// The first of them, by ascending path.
    pub cells: Vec<CellDifference>,
}

/// A base cell before and after a write.
#[derive(Clone, Debug, PartialEq)]
pub struct CellDifference {
    /// The cell.
    pub path: Vec<ElementId>,
    /// Its number now, if it is filled.
    pub old: Option<f64>,
    /// Its number afterwards, if it is filled.
    pub new: Option<f64>,
}

impl Model {
    /// What writing one cell would do to the stored numbers, listing at most `listed` of them.
    ///
    /// It fails as the write would, but knows nothing of rights or of cube locks.
    pub fn preview(
        &self,
        database: DatabaseId,
        cube: CubeId,
        write: &Writes,
        listed: usize,
    ) -> Result<Preview> {
        if write.values.len() != 1 {
            return Err(ErrorCode::InvalidCoordinates.because("a preview is of exactly one cell"));
        }
        let database = self.database(database)?;
        let cube = database.cube(cube)?;
        let (space, old) = (Space::new(database, cube)?, cube.numbers.sorted());
        let mut copy = cube.clone();
        let spread = copy.write(&space, write)?;
        let (area, new) = (Block(space.leaves(&write.paths)), copy.numbers.sorted());

        let (mut filled, mut emptied) = (Listing::new(listed), Listing::new(listed));
        let _ = new.visit(&area.scan(&new, &space), None, |path, number| {
            filled.note(path, old.get(path), Some(number))
        });
        let _ = old.visit(&area.scan(&old, &space), None, |path, number| match new.get(path) {
            Some(_) => ControlFlow::Continue(()),
            None => emptied.note(path, Some(number), None),
        });
        let mut cells = [filled.cells, emptied.cells].concat();
        cells.sort_by(|one, other| one.path.cmp(&other.path));
        cells.truncate(listed);
        Ok(Preview { spread, changed: filled.count + emptied.count, cells })
    }
}

/// Counts all differences and keeps the first.
struct Listing {
    cells: Vec<CellDifference>,
    count: usize,
    most: usize,
}

impl Listing {
    fn new(most: usize) -> Self {
        Self { cells: Vec::new(), count: 0, most }
    }

    fn note(&mut self, path: &[ElementId], old: Option<f64>, new: Option<f64>) -> ControlFlow<()> {
        if old != new {
            self.count += 1;
            if self.cells.len() < self.most {
                self.cells.push(CellDifference { path: path.to_vec(), old, new });
            }
        }
        ControlFlow::Continue(())
    }
}
