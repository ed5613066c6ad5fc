//! Spreading a number that is written to a consolidated cell over the base cells under it.

use std::ops::RangeInclusive;

use palomino_protocol::{ElementId, ErrorCode, Result, SplashMode};

use super::region::{Block, Region};
use super::{BATCH_CELLS, SAFE_ADDEND, Writer, finite};
use crate::dimension::snap_to_zero;
use crate::limits;
use crate::space::{area_size, each_path};

/// How many packed endings a fill likes to repeat at a time.
const ENDINGS: RangeInclusive<usize> = 64..=1 << 20;

/// What the stored cells of some blocks come to.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The weighted sum.
    sum: f64,
    /// The sum of the absolute values of its terms.
    magnitude: f64,
    /// The greatest absolute value of a cell.
    largest: f64,
}

impl Tally {
    #[inline]
    fn and(self, other: Self) -> Self {
        let largest = if other.largest > self.largest { other.largest } else { self.largest };
        Self { sum: self.sum + other.sum, magnitude: self.magnitude + other.magnitude, largest }
    }
}

/// What a splash does to the base cells that are not locked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spread {
    /// Nothing, since 0 is added.
    Nothing,
    /// They are emptied.
    Empty,
    /// This is added to each, whatever its weight.
    AddToEach(f64),
    /// Each is set to this, whatever its weight.
    SetEach(f64),
    /// The filled ones are multiplied by `goal / sum`.
    Scale {
        /// What they add up to now.
        sum: f64,
        /// What they must add up to.
        goal: f64,
    },
    /// They add up to 0 now, so each is set to `goal / weight`.
    Evenly {
        /// The sum of their weights.
        weight: f64,
        /// What they must add up to.
        goal: f64,
    },
}

impl Writer<'_> {
    pub(super) fn splash(&mut self, path: &[ElementId], value: f64) -> Result<()> {
        if self.splash == SplashMode::Disable {
            return Err(ErrorCode::SplashDisabled.because("the cell is consolidated, and splash=0"));
        }
        let region = Region::new(Block(self.space.leaves(path)), &self.locks)?;
        if region.free.is_empty() {
            return Err(
                ErrorCode::InvalidCoordinates.because("all base cells of the cell are locked")
            );
        }
        let spread = match self.splash {
            _ if value == 0.0 && (self.add || self.splash == SplashMode::Add) => Spread::Nothing,
            _ if value == 0.0 => Spread::Empty,
            SplashMode::Add => Spread::AddToEach(value),
            SplashMode::Set => Spread::SetEach(value),
            SplashMode::Default | SplashMode::Disable => self.reach(&region, value)?,
        };
        match spread {
            Spread::Nothing => {}
            Spread::Empty => self.scale(&region.free, 0.0),
            Spread::AddToEach(value) => self.fill(&region.free, value, true)?,
            Spread::SetEach(value) => self.fill(&region.free, value, false)?,
            Spread::Scale { sum, goal } => self.scale(&region.free, goal / sum),
            Spread::Evenly { weight, goal } => {
                self.fill(&region.free, finite(goal / weight)?, false)?;
            }
        }
        self.last_spread = Some(spread);
        Ok(())
    }

    /// How to change the free cells so that the total reads `value`, or grows by it.
    fn reach(&mut self, region: &Region, value: f64) -> Result<Spread> {
        let free = self.tally(&region.free);
        let sum = snap_to_zero(finite(free.sum)?, free.magnitude);
        let goal = if self.add { value + sum } else { value - self.tally(&region.locked).sum };
        let goal = snap_to_zero(goal, value.abs());
        if sum != 0.0 {
            finite(free.largest * (goal / sum))?;
            return Ok(Spread::Scale { sum, goal });
        }
        let weights = region.free.iter().map(Block::weight);
        let weight = snap_to_zero(finite(weights.clone().sum())?, weights.map(f64::abs).sum());
        if weight == 0.0 {
            let message = "both the values and the weights under the cell add up to 0; write its base cells instead";
            return Err(ErrorCode::SplashNotPossible.because(message));
        }
        Ok(if goal == 0.0 { Spread::Empty } else { Spread::Evenly { weight, goal } })
    }

    fn tally(&mut self, blocks: &[Block]) -> Tally {
        self.flush();
        let cells = self.numbers.sorted();
        let parts = blocks.iter().flat_map(|block| {
            cells.fold(&block.scan(&cells, self.space), Tally::default, |tally, hits, values| {
                let mut chunk = Tally::default();
                hits.each(values, |weight, value| {
                    let term = weight * value;
                    chunk =
                        chunk.and(Tally { sum: term, magnitude: term.abs(), largest: value.abs() });
                });
                *tally = tally.and(chunk);
            })
        });
        parts.fold(Tally::default(), Tally::and)
    }

    fn scale(&mut self, blocks: &[Block], factor: f64) {
        self.flush();
        let cells = self.numbers.sorted_mut();
        for block in blocks {
            cells.scale(&block.scan(cells, self.space), factor);
        }
    }

    fn fill(&mut self, blocks: &[Block], value: f64, add: bool) -> Result<()> {
        let size =
            blocks.iter().map(|block| area_size(&block.ids())).fold(0, usize::saturating_add);
        self.room = self.room.checked_sub(size).ok_or_else(|| {
            let limit = limits::CELLS_PER_SPLASH;
            ErrorCode::TooManyCells
                .because(format!("a call may fill at most {limit} cells; splash on lower totals"))
        })?;
        blocks.iter().try_for_each(|block| self.fill_area(&block.ids(), value, add))
    }

    /// Packs the paths of the last dimensions once, and repeats them for each path of the first.
    fn fill_area(&mut self, area: &[&[ElementId]], value: f64, add: bool) -> Result<()> {
        if add && value.abs() > SAFE_ADDEND {
            each_path(area, |path| self.check_sum(path, value))?;
        }
        let split =
            (1..area.len()).rfind(|&at| area_size(&area[at..]) >= *ENDINGS.start()).unwrap_or(1);
        let split = split + usize::from(area_size(&area[split..]) > *ENDINGS.end());
        let (mut endings, mut rest) = (self.batch.empty_like(), area.to_vec());
        rest[..split].fill(&[0]);
        each_path(&rest, |path| {
            endings.push(path, value, add);
            Ok(())
        })?;
        each_path(&area[..split], |start| {
            self.batch.push_all(start, &endings);
            if self.batch.len() >= BATCH_CELLS {
                // Later paths lie in later chunks, so to buffer these would save no work.
                self.flush();
                self.numbers.sorted_mut();
            }
            Ok(())
        })
    }
}
