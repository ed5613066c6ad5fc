//! Planning: copying, predicting and goal seeking.
//!
//! Each is worked out from a model into plain [`Writes`]. So locks and the journal treat it
//! as any other write, and a replay does not depend on what rules once read from other cubes.

mod copy;
mod goal_seek;
mod pairing;
mod predict;
mod splashes;

use std::ops::ControlFlow;

use palomino_protocol::{CubeId, DatabaseId, ElementId, ErrorCode, Result};

pub use copy::CellCopy;
pub use goal_seek::{GoalSeek, Sharing};

use crate::store::{Scan, Sieve};
use crate::{Area, Cell, CellKind, CellRights, Cube, Export, Model, Reader, Rights, Space, Writes};

/// Works out, for one user and cube, the writes that a planning call stands for.
#[derive(Debug)]
pub struct Planner<'a> {
    cube: &'a Cube,
    stored: Reader<'a>,
    ruled: Reader<'a>,
    rights: CellRights<'a>,
}

impl Model {
    /// Plans changes to a cube, within a user's rights.
    pub fn planner(
        &self,
        database: DatabaseId,
        cube: CubeId,
        rights: &Rights<'_>,
    ) -> Result<Planner<'_>> {
        let (stored, ruled) = (self.reader(database, cube)?.stored(), self.reader(database, cube)?);
        let database = self.database(database)?;
        let cube = database.cube(cube)?;
        Ok(Planner { cube, stored, ruled, rights: rights.cells(database, cube)? })
    }
}

impl<'a> Planner<'a> {
    /// The cube's dimensions.
    pub fn space(&self) -> &Space<'a> {
        self.stored.space()
    }

    fn reader(&self, use_rules: bool) -> &Reader<'a> {
        if use_rules { &self.ruled } else { &self.stored }
    }

    fn check_numeric(&self, path: &[ElementId]) -> Result<()> {
        if self.space().kind(path)? == CellKind::Text {
            return Err(ErrorCode::InvalidElementType.because("this call needs numeric cells"));
        }
        Ok(())
    }
}

/// The value of a numeric cell, which is 0 if it is empty.
fn number(cell: &Cell) -> Result<f64> {
    match *cell {
        Cell::Number(number) => Ok(number.unwrap_or(0.0)),
        Cell::Text(_) => Ok(0.0),
        Cell::Error(code) => Err(code.because("a rule fails in a cell that the call needs")),
    }
}

/// Visits the cells of an area, totals too, that hold a number other than 0, until it fails.
fn each_number(
    reader: &Reader<'_>,
    area: Area,
    mut visit: impl FnMut(&[ElementId], f64) -> Result<()>,
) -> Result<()> {
    let export = Export { texts: false, ..Export::filled(area) };
    let mut outcome = Ok(());
    reader.export(&export, |path, cell| {
        if outcome.is_ok() {
            outcome = match number(&cell) {
                Ok(0.0) => Ok(()),
                number => number.and_then(|number| visit(path, number)),
            };
        }
    })?;
    outcome
}

impl Writes {
    #[inline]
    fn push(&mut self, path: &[ElementId], number: f64) {
        self.paths.extend_from_slice(path);
        self.values.push(number.into());
    }
}

impl Cube {
    fn each_stored(&self, mut visit: impl FnMut(&[ElementId], f64)) {
        let cells = self.numbers.sorted();
        let scan = Scan::new(&cells, self.dimensions().iter().map(|_| Sieve::all()).collect());
        let _ = cells.visit(&scan, None, |path, number| {
            visit(path, number);
            ControlFlow::<()>::Continue(())
        });
    }
}
