//! Changing the cells of a cube: writing, splashing and clearing.

mod clear;
mod preview;
pub(crate) mod region;
mod splash;

use std::sync::Arc;

use palomino_protocol::{ElementId, Error, ErrorCode, Result, SplashMode, Value, name};

use crate::space::contains;
use crate::store::{Batch, Numbers};
use crate::{CellChange, CellKind, Cube, Space, Writes, limits};
pub use preview::{CellDifference, Preview};
pub(crate) use region::{Block, Region};
pub use splash::Spread;

/// Adding less than this cannot overflow, so the cell need not be read first.
const SAFE_ADDEND: f64 = 1e290;

/// How many writes are gathered before the store gets them.
const BATCH_CELLS: usize = 1 << 15;

impl Writes {
    /// Refuses a text at or under a locked path.
    fn check_locked_texts(&self, space: &Space<'_>) -> Result<()> {
        if self.locked.is_empty() {
            return Ok(());
        }
        let cells = self.paths.chunks(space.dimensions().len()).zip(&self.values);
        for (path, _) in cells.filter(|(_, value)| matches!(value, Value::Text(_))) {
            let places = space.dimensions().iter().zip(path);
            let above: Vec<_> =
                places.map(|(of, &id)| of.elements().with_ancestors(&[id])).collect();
            if self
                .locked
                .iter()
                .any(|lock| lock.iter().zip(&above).all(|(id, ids)| ids.contains(id)))
            {
                return Err(locked());
            }
        }
        Ok(())
    }

    /// Refuses to add with a splash mode that does not allow it.
    pub fn check_mode(&self) -> Result<()> {
        if self.add && matches!(self.splash, SplashMode::Add | SplashMode::Set) {
            return Err(
                ErrorCode::InvalidSplashMode.because("add=1 goes only with splash=0 or splash=1")
            );
        }
        Ok(())
    }
}

impl Cube {
    pub(crate) fn change(&mut self, space: &Space<'_>, change: &CellChange) -> Result<()> {
        match change {
            CellChange::Write(writes) => self.write(space, writes).map(drop),
            CellChange::Clear(area) => self.clear(space, area),
            CellChange::ClearAll => {
                self.clear_all();
                Ok(())
            }
        }
    }

    /// Returns what the last splash did, if there was one.
    fn write(&mut self, space: &Space<'_>, writes: &Writes) -> Result<Option<Spread>> {
        writes.check_mode()?;
        let width = space.dimensions().len();
        if writes.paths.len() != writes.values.len() * width {
            return Err(ErrorCode::InvalidCoordinates.because("each value needs one whole path"));
        }
        let mut writer = Writer::new(&mut self.numbers, space, writes)?;
        writes.check_locked_texts(space)?;
        let cells = writes.paths.chunks(width).zip(&writes.values);
        for ((path, value), kind) in cells.zip(space.kinds(&writes.paths)) {
            match (kind?, value) {
                (CellKind::Text, Value::Text(text)) if text.is_empty() => {
                    drop(self.texts.remove(path));
                }
                (CellKind::Text, Value::Text(text)) => {
                    name::check_text(text)?;
                    self.texts.insert(path.into(), text.into());
                }
                (CellKind::Base, &Value::Number(number)) if number.is_finite() => {
                    writer.write_base(path, number)?;
                }
                (CellKind::Consolidated, &Value::Number(number)) if number.is_finite() => {
                    writer.splash(path, number)?;
                }
                (kind, value) => {
                    let wanted = if kind == CellKind::Text { "text" } else { "a finite number" };
                    return Err(ErrorCode::ConversionFailed
                        .because(format!("the cell holds {wanted}, not {value}")));
                }
            }
        }
        writer.flush();
        Ok(writer.last_spread)
    }
}

/// Writes the numbers of one call.
struct Writer<'a> {
    numbers: &'a mut Numbers,
    batch: Batch,
    space: &'a Space<'a>,
    splash: SplashMode,
    add: bool,
    locks: Vec<Block>,
    /// How many more cells the call may fill by splashing.
    room: usize,
    last_spread: Option<Spread>,
}

impl<'a> Writer<'a> {
    fn new(numbers: &'a mut Numbers, space: &'a Space<'a>, writes: &Writes) -> Result<Self> {
        let lock = |path: &Vec<ElementId>| {
            space.kind(path)?;
            let axes = space.dimensions().iter().zip(path);
            Ok(Block(
                axes.map(|(dimension, &id)| Arc::new(dimension.elements().leaves_of_any(&[id])))
                    .collect(),
            ))
        };
        let locks = writes.locked.iter().map(lock);
        let bounds: Vec<_> =
            space.dimensions().iter().map(|dimension| dimension.elements().next_id()).collect();
        let mut batch = numbers.batch(&bounds);
        batch.reserve(writes.values.len().min(BATCH_CELLS));
        Ok(Self {
            locks: locks.collect::<Result<_>>()?,
            batch,
            numbers,
            space,
            splash: writes.splash,
            add: writes.add,
            room: limits::CELLS_PER_SPLASH,
            last_spread: None,
        })
    }

    #[inline]
    fn write_base(&mut self, path: &[ElementId], number: f64) -> Result<()> {
        if self.locks.iter().any(|lock| contains(&lock.ids(), path)) {
            return Err(locked());
        }
        if self.add && number.abs() > SAFE_ADDEND {
            self.check_sum(path, number)?;
        }
        self.batch.push(path, number, self.add);
        if self.batch.len() >= BATCH_CELLS {
            self.flush();
        }
        Ok(())
    }

    #[cold]
    fn check_sum(&mut self, path: &[ElementId], addend: f64) -> Result<()> {
        self.flush();
        finite(self.numbers.sorted().get(path).unwrap_or(0.0) + addend).map(drop)
    }

    fn flush(&mut self) {
        self.numbers.write(&mut self.batch);
    }
}

fn locked() -> Error {
    ErrorCode::InvalidCoordinates.because("the cell is among the locked paths")
}

fn finite(number: f64) -> Result<f64, Error> {
    let overflow = || ErrorCode::ConversionFailed.because("the result is too large for a cell");
    number.is_finite().then_some(number).ok_or_else(overflow)
}
