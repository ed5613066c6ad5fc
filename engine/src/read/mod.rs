//! Reading cells: one, a list, an area, or an export in order.

mod condition;
pub(crate) mod export;
mod function;
mod listed;
mod ruled;
mod totals;
mod walk;

use std::cell::OnceCell;
use std::sync::Arc;

use compact_str::CompactString;
use palomino_protocol::{ElementId, ErrorCode, Result};

pub use condition::Condition;
pub use export::Export;
pub use function::{Expansion, Function};
pub(crate) use totals::{EMPTY, add_up, filled};

use crate::space::{area_size, each_path};
use crate::store::Sorted;
use crate::{Area, CellKind, Cube, Database, Model, Space, limits};

/// What a cell reads as. A total is filled if any base cell under it is, even if it is 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// A numeric cell, filled or empty.
    Number(Option<f64>),
    /// A text cell, filled or empty.
    Text(Option<CompactString>),
    /// A cell whose rule failed, or a total over one.
    Error(ErrorCode),
}

/// Reads the cells of one cube as they are in one model.
#[derive(Debug)]
pub struct Reader<'a> {
    database: &'a Database,
    cube: &'a Cube,
    space: Space<'a>,
    numbers: OnceCell<Arc<Sorted>>,
    /// Where rules find their sources; none if there are no rules to heed.
    rules: Option<&'a Model>,
}

impl<'a> Reader<'a> {
    /// Reads stored values.
    pub(crate) fn new(database: &'a Database, cube: &'a Cube) -> Result<Self> {
        Ok(Self {
            database,
            cube,
            space: Space::new(database, cube)?,
            numbers: OnceCell::new(),
            rules: None,
        })
    }

    /// The cube's dimensions.
    pub fn space(&self) -> &Space<'a> {
        &self.space
    }

    /// The cell at a path.
    pub fn cell(&self, path: &[ElementId]) -> Result<Cell> {
        let kind = self.space.kind(path)?;
        if let Some(mut ruled) = self.ruled()? {
            return Ok(ruled.cells(path)?.swap_remove(0));
        }
        Ok(match kind {
            CellKind::Base => Cell::Number(self.numbers().get(path)),
            CellKind::Text => self.text(path),
            CellKind::Consolidated => Cell::Number(self.total(path)),
        })
    }

    /// The cells at some paths. Totals that lie close together share one pass over the cube.
    pub fn cells<'p>(
        &self,
        paths: impl Iterator<Item = &'p [ElementId]> + Clone,
    ) -> Vec<Result<Cell>> {
        if let Some(ruled) = self.ruled().transpose() {
            let valid = paths.clone().filter(|path| self.space.kind(path).is_ok());
            let valid: Vec<_> = valid.flatten().copied().collect();
            let mut cells = ruled.and_then(|mut ruled| ruled.cells(&valid)).map(Vec::into_iter);
            let next = |path| {
                self.space.kind(path)?;
                let cells = cells.as_mut().map_err(|error| error.clone())?;
                Ok(cells.next().unwrap_or(Cell::Number(None)))
            };
            return paths.map(next).collect();
        }
        let kinds: Vec<_> = paths.clone().map(|path| self.space.kind(path).ok()).collect();
        let of_kind = |wanted| {
            let paths = paths.clone().zip(&kinds);
            paths.filter(move |(_, kind)| **kind == Some(wanted)).map(|(path, _)| path)
        };
        let mut bases = self.numbers().get_each(of_kind(CellKind::Base)).into_iter();
        let mut totals = self.totals_at(of_kind(CellKind::Consolidated)).into_iter();
        let cell = |(path, kind): (_, &_)| match kind {
            Some(CellKind::Base) => Ok(Cell::Number(bases.next().flatten())),
            Some(CellKind::Consolidated) => Ok(Cell::Number(totals.next().flatten())),
            Some(CellKind::Text) | None => self.cell(path),
        };
        paths.zip(&kinds).map(cell).collect()
    }

    /// Visits all cells of an area, in the order of its lists, first dimension fastest.
    pub fn area(
        &self,
        area: &Area,
        mut visit: impl FnMut(&[ElementId], Cell) -> Result<()>,
    ) -> Result<()> {
        self.check_readable(area)?;
        if let Some(mut ruled) = self.ruled()? {
            let mut ids = Vec::new();
            each_by_first_dimension(area, |path, _| {
                ids.extend_from_slice(path);
                Ok(())
            })?;
            let mut cells = ids.chunks(area.len()).zip(ruled.cells(&ids)?);
            return cells.try_for_each(|(path, cell)| visit(path, cell));
        }
        let totals = self.totals(area);
        each_by_first_dimension(area, |path, index| match self.space.kind(path)? {
            CellKind::Text => visit(path, self.text(path)),
            _ => visit(path, Cell::Number(totals.get(index))),
        })
    }

    fn check_readable(&self, area: &Area) -> Result<()> {
        self.space.check_area(area)?;
        if area_size(area) > limits::CELLS_PER_AREA {
            let limit = limits::CELLS_PER_AREA;
            let message =
                format!("an area has at most {limit} cells; split it or use /cell/export");
            return Err(ErrorCode::TooManyCells.because(message));
        }
        self.space.check_area_descent(area, usize::MAX)
    }

    fn numbers(&self) -> &Sorted {
        self.numbers.get_or_init(|| self.cube.numbers.sorted())
    }

    fn text(&self, path: &[ElementId]) -> Cell {
        Cell::Text(self.cube.texts.get(path).cloned())
    }
}

/// Visits each path, first dimension fastest, with its index among paths in ascending order of places.
fn each_by_first_dimension(
    area: &Area,
    mut visit: impl FnMut(&[ElementId], usize) -> Result<()>,
) -> Result<()> {
    let places: Area = area.iter().rev().map(|ids| (0..ids.len() as u32).collect()).collect();
    let mut path = vec![0; area.len()];
    each_path(&places, |reversed| {
        let mut index = 0;
        for ((id, ids), &place) in path.iter_mut().zip(area).zip(reversed.iter().rev()) {
            *id = ids[place as usize];
            index = index * ids.len() + place as usize;
        }
        visit(&path, index)
    })
}
