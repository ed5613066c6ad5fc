//! Reading cells on behalf of a user.

use palomino_protocol::{ElementId, ErrorCode, Result};

use super::guards::Purpose;
use super::{CellRights, Right, Rights};
use crate::read::export::thousandths;
use crate::space::ascending;
use crate::{Area, Cell, Cube, Database, Expansion, Export, Function, Reader, Space};

/// The id of `#_Rights` among the cell properties. Its value is the reader's right to the cell.
const RIGHTS_PROPERTY: ElementId = 0;

/// An export that must leave cells out reads at least this many at a time.
const LEAST_BLOCK: usize = 1024;

/// A [`Reader`] that gives [`Cell::Error`] in place of each cell that its user may not read.
#[derive(Debug)]
pub struct UserReader<'a> {
    pub(crate) reader: Reader<'a>,
    rights: CellRights<'a>,
    /// Whether every cell is given as it is.
    open: bool,
    admin: bool,
}

impl<'a> Rights<'a> {
    /// Reads the cells of a cube, as far as the user may.
    pub fn reader(&self, database: &'a Database, cube: &'a Cube) -> Result<UserReader<'a>> {
        let reader = self.model.reader(database.id(), cube.id())?;
        let rights = self.cells(database, cube)?;
        let open = rights.reads_all() && rights.purpose != Purpose::Properties;
        Ok(UserReader { reader, rights, open, admin: self.admin })
    }

    /// Reads the properties of a cube's cells.
    pub fn properties(&self, database: &'a Database, cube: &Cube) -> Result<Properties<'a>> {
        let values = database.properties_cube(cube).ok_or_else(|| {
            let message = format!("cube {:?} has no cell properties", cube.name());
            ErrorCode::CubeNotFound.because(message)
        })?;
        Ok(Properties(self.model.reader(database.id(), values.id())?))
    }
}

/// The properties of a cube's cells. Whoever may read a cell may read its properties.
#[derive(Debug)]
pub struct Properties<'a>(Reader<'a>);

impl Properties<'_> {
    /// Refuses an id that is no property.
    pub fn check(&self, id: ElementId) -> Result<()> {
        let last = self.0.space().dimensions().last();
        last.map_or(Ok(()), |properties| properties.cell_kind(id).map(drop))
    }

    /// One property of the cell at a valid path, if `cells` may read that.
    pub fn get(&self, cells: &UserReader<'_>, path: &[ElementId], id: ElementId) -> Option<Cell> {
        if !cells.rights.may_read(path) {
            return None;
        }
        if id == RIGHTS_PROPERTY {
            let right = if cells.admin { Right::Delete } else { cells.rights.right(path) };
            return Some(Cell::Text(Some(right.letter().into())));
        }
        self.0.cell(&[path, &[id]].concat()).ok()
    }
}

impl<'a> UserReader<'a> {
    /// The cube's dimensions.
    pub fn space(&self) -> &Space<'a> {
        self.reader.space()
    }

    /// The user's rights to the cube's cells.
    pub fn rights(&self) -> &CellRights<'a> {
        &self.rights
    }

    /// See [`Reader::cell`].
    pub fn cell(&self, path: &[ElementId]) -> Result<Cell> {
        Ok(self.screen(path, self.reader.cell(path)?))
    }

    /// See [`Reader::rule_at`].
    pub fn rule_at(&self, path: &[ElementId]) -> Option<crate::RuleId> {
        self.reader.rule_at(path).filter(|_| self.rights.may_read(path))
    }

    /// See [`Reader::cells`].
    pub fn cells<'p>(
        &self,
        paths: impl Iterator<Item = &'p [ElementId]> + Clone,
    ) -> Vec<Result<Cell>> {
        let cells = self.reader.cells(paths.clone());
        if self.open {
            return cells;
        }
        cells.into_iter().zip(paths).map(|(cell, path)| Ok(self.screen(path, cell?))).collect()
    }

    /// See [`Reader::area`].
    pub fn area(
        &self,
        area: &Area,
        mut visit: impl FnMut(&[ElementId], Cell) -> Result<()>,
    ) -> Result<()> {
        self.reader.area(area, |path, cell| visit(path, self.screen(path, cell)))
    }

    /// See [`Reader::area_function`]. Cells that the user may not read do not count.
    pub fn area_function(
        &self,
        area: &Area,
        function: Function,
        expansions: &[Expansion],
        mut visit: impl FnMut(&[ElementId], Cell) -> Result<()>,
    ) -> Result<()> {
        let counts = |path: &[ElementId]| self.rights.may_read(path);
        self.reader.area_function_of(area, function, expansions, counts, |path, cell| {
            visit(path, self.screen(path, cell))
        })
    }

    /// See [`Reader::export`]. The condition never sees a cell that the user may not read.
    ///
    /// Such a cell gets a row if empty cells are asked for, or if its elements alone bar it.
    pub fn export(
        &self,
        export: &Export,
        mut visit: impl FnMut(&[ElementId], Cell),
    ) -> Result<u32> {
        if self.rights.reads_all() {
            return self.reader.export(export, visit);
        } else if export.block_size == 0 {
            return Ok(0);
        }
        let area = ascending(export.area.clone().unwrap_or_else(|| self.visible_area()));
        let (mut room, mut progress) = (export.block_size, 1000);
        let mut block = Export { area: Some(area.clone()), condition: None, ..export.clone() };
        loop {
            let (mut read, mut last) = (0, Vec::new());
            self.reader.export(&block, |path, cell| {
                read += 1;
                if read == block.block_size {
                    last = path.to_vec();
                }
                if let Some(cell) = self.exported(export, path, cell).filter(|_| room > 0) {
                    visit(path, cell);
                    room -= 1;
                    if room == 0 {
                        progress = thousandths(&area, path);
                    }
                }
            })?;
            if room == 0 || read < block.block_size {
                return Ok(progress);
            }
            block.after = Some(last);
            block.block_size = block.block_size.saturating_mul(2).max(LEAST_BLOCK);
        }
    }

    #[inline]
    fn exported(&self, export: &Export, path: &[ElementId], cell: Cell) -> Option<Cell> {
        if self.rights.may_read(path) {
            return export.accepts(&cell).then_some(cell);
        }
        (!export.skip_empty || self.rights.bars_only_by_elements(path)).then(|| self.barred(path))
    }

    fn visible_area(&self) -> Area {
        let mut area = self.space().whole_area();
        area.iter_mut().enumerate().for_each(|(place, ids)| self.rights.drop_hidden(place, ids));
        area
    }

    #[inline]
    fn screen(&self, path: &[ElementId], cell: Cell) -> Cell {
        if self.open {
            cell
        } else if !self.rights.may_read(path) {
            self.barred(path)
        } else if self.rights.purpose == Purpose::Properties && path.ends_with(&[RIGHTS_PROPERTY]) {
            Cell::Text(Some(self.rights.right(path).letter().into()))
        } else {
            cell
        }
    }

    fn barred(&self, path: &[ElementId]) -> Cell {
        let hidden = self.rights.hides(path);
        Cell::Error(if hidden { ErrorCode::ElementNotFound } else { ErrorCode::NotAuthorized })
    }
}
