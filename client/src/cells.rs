//! Reading and writing cells.

use palomino_protocol::{ElementId, ErrorCode, MalformedRow, Query, Row, SplashMode, Value, name};

use crate::cube::is_void;
use crate::error::refuse;
use crate::wire::{self, Content};
use crate::{Area, Cube, Reply, Result};

/// Half of what Palo answers in one call.
pub(crate) const CELLS_PER_READ: usize = 10_000;

/// What reading a cell gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing is stored, and no total or rule gives a value.
    Empty,
    /// A number.
    Number(f64),
    /// A text.
    Text(String),
    /// The cell cannot be read, or its rule failed.
    Error(palomino_protocol::Error),
}

impl Cell {
    /// Reads the first three fields of a cell's row in a raw reply.
    pub fn read(row: &mut Row<'_>) -> Result<Self, MalformedRow> {
        Ok(match (row.integer::<u32>()?, row.integer::<u32>()?) {
            (99, code) => Self::Error(ErrorCode::from_number(code).because(row.text()?)),
            (_, 0) => row.text().map(|_| Self::Empty)?,
            (2, _) => Self::Text(row.text()?.into_owned()),
            _ => Self::Number(row.number()?),
        })
    }

    /// The number, if the cell holds one.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }
}

/// How values are written.
#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// How a number for a consolidated cell reaches the base cells.
    pub splash: SplashMode,
    /// Add numbers to what is there. Palo allows it with the splash modes Default and Disable.
    pub add: bool,
    /// Let the server's event processor see the write.
    pub event_processor: bool,
    /// Cells that a splash must leave alone.
    pub locked: Vec<Vec<ElementId>>,
}

/// Which cells [`Cube::export`] gives. The default is every stored cell.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// The part of the cube; all of it if `None`.
    pub area: Option<Area>,
    /// Include totals.
    pub consolidated: bool,
    /// Give what rules compute instead of what is stored.
    pub rules: bool,
    /// Include empty cells.
    pub empty: bool,
    /// The cells fetched in one request; 100,000 if `None`.
    pub block_size: Option<u32>,
}

impl Cube {
    /// Reads the cell with these element names.
    pub fn get(&self, names: &[impl AsRef<str>]) -> Result<Cell> {
        Ok(self.values(&[self.path(names)?])?.pop().unwrap_or(Cell::Empty))
    }

    /// Writes the cell with these element names, splashing in the default way if it is a total.
    pub fn set(&self, names: &[impl AsRef<str>], value: impl Into<Value>) -> Result<()> {
        self.write(&self.path(names)?, &value.into(), &WriteOptions::default())
    }

    /// Reads cells by their ids, any number of them.
    pub fn values(&self, paths: &[impl AsRef<[ElementId]>]) -> Result<Vec<Cell>> {
        Ok(self.values_and_rules(paths)?.into_iter().map(|(cell, _)| cell).collect())
    }

    /// Writes one cell by its ids. For many, [`load_cube`](crate::load_cube) is far quicker.
    pub fn write(&self, path: &[ElementId], value: &Value, options: &WriteOptions) -> Result<()> {
        let content = match value {
            Value::Number(number) if !number.is_finite() => refuse!("a cell cannot hold {number}"),
            Value::Number(number) => Content::Number(*number),
            Value::Text(text) => name::check_text(text).map(|()| Content::Text(text))?,
        };
        // In `/cell/replace`, adding 0 to a total makes a real Palo empty it. Not so in bulk.
        let add = options.add && matches!(content, Content::Number(_));
        let options = WriteOptions { add, ..options.clone() };
        let form = wire::bulk_form(self.query(), &options, std::iter::once((path, content)));
        let repeatable = !add && options.splash != SplashMode::Add;
        self.client().call("/cell/replace_bulk", &form, repeatable).map(drop)
    }

    /// Hands each cell to `visit`, in ascending order of ids, while the next block is fetched.
    pub fn export(
        &self,
        options: &ExportOptions,
        mut visit: impl FnMut(&[ElementId], Cell) -> Result<()>,
    ) -> Result<()> {
        let block_size = options.block_size.unwrap_or(100_000).max(1);
        let mut query = self
            .query()
            .integer("blocksize", block_size)
            .flag("base_only", !options.consolidated)
            .flag("use_rules", options.rules)
            .flag("skip_empty", !options.empty);
        match &options.area {
            Some(area) if is_void(area) => return Ok(()),
            Some(area) => query = wire::with_area(query, area),
            None => {}
        }
        let width = self.dimension_ids.len().max(1);
        let fetch = |query: &Query| {
            Block::read(&self.client().request_repeatable("/cell/export", query)?, width)
        };
        let mut next = Some(fetch(&query)?);
        while let Some(Block { paths, cells }) = next {
            next = std::thread::scope(|scope| {
                let last =
                    paths.rchunks(width).next().filter(|_| cells.len() >= block_size as usize);
                let coming =
                    last.map(|last| scope.spawn(|| fetch(&query.clone().ids("path", last))));
                paths.chunks(width).zip(cells).try_for_each(|(path, cell)| visit(path, cell))?;
                coming.map(crate::join).transpose()
            })?;
        }
        Ok(())
    }

    /// Reads what is stored in cells, whatever rules compute for them.
    pub(crate) fn stored(&self, paths: &[impl AsRef<[ElementId]>]) -> Result<Vec<Cell>> {
        let read = |((mut cell, has_rule), path): ((Cell, bool), &[ElementId])| {
            if has_rule {
                cell = Cell::Empty;
                let area = Some(path.iter().map(|&id| Some(vec![id])).collect());
                let options = ExportOptions { area, consolidated: true, ..Default::default() };
                self.export(&options, |_, stored| {
                    cell = stored;
                    Ok(())
                })?;
            }
            Ok(cell)
        };
        let cells = self.values_and_rules(paths)?;
        cells.into_iter().zip(paths.iter().map(AsRef::as_ref)).map(read).collect()
    }

    fn values_and_rules(&self, paths: &[impl AsRef<[ElementId]>]) -> Result<Vec<(Cell, bool)>> {
        let mut cells = Vec::with_capacity(paths.len());
        for chunk in paths.chunks(CELLS_PER_READ) {
            let query = self.query().id_groups("paths", chunk.iter().map(AsRef::as_ref));
            let reply =
                self.client().request_repeatable("/cell/values", &query.flag("show_rule", true))?;
            let mut rows = reply.rows();
            for _ in chunk {
                let mut row = rows.next().ok_or_else(|| MalformedRow::new("a cell", ""))?;
                cells.push((Cell::read(&mut row)?, row.next().is_some_and(|id| !id.is_empty())));
            }
        }
        Ok(cells)
    }
}

/// The cells of one reply to an export.
#[derive(Default)]
struct Block {
    paths: Vec<ElementId>,
    cells: Vec<Cell>,
}

impl Block {
    fn read(reply: &Reply, width: usize) -> Result<Self> {
        let (mut block, mut rows) = (Self::default(), reply.rows().peekable());
        // The last row tells the progress.
        while let Some(mut row) = rows.next().filter(|_| rows.peek().is_some()) {
            block.cells.push(Cell::read(&mut row)?);
            let path = row.next().unwrap_or_default();
            let ids = path.as_bytes().split(|&byte| byte == b',');
            block.paths.extend(ids.map_while(palomino_protocol::number::parse_id));
            if block.paths.len() != block.cells.len() * width {
                return Err(MalformedRow::new("a path", path).into());
            }
        }
        Ok(block)
    }
}
