//! What the cells of one candidate come to. Only filled cells are visited; empty ones are counted.

use palomino_protocol::{ElementId, ErrorCode, Result};

use super::DataFilter;
use crate::space::each_path;
use crate::{Area, Cell, CellKind, CellRights, Space, limits};

/// What to make of a candidate's cells. In the first four, empty cells and texts count as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The least.
    Minimum,
    /// The greatest.
    Maximum,
    /// Their sum.
    Sum,
    /// Their mean.
    Average,
    /// Some numeric cell must pass. The value is the first filled one that does.
    Any,
    /// All cells must be numeric and pass. The value is the first filled one.
    All,
    /// Some text cell must pass. The value is the first filled one that does.
    Text,
}

/// The filled cells of a candidate.
#[derive(Default)]
pub(super) struct Summary {
    filled: f64,
    /// Their sum, least or greatest.
    folded: Option<f64>,
    /// As in Palo, base cells go before totals.
    first_passed: Option<Cell>,
    first_is_total: bool,
    any_failed: bool,
}

/// How many cells a candidate has, filled or not.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    numeric: f64,
    text: f64,
}

impl DataFilter {
    fn passes(&self, cell: &Cell) -> bool {
        self.condition.as_ref().is_none_or(|condition| condition.holds(cell))
    }
}

impl Summary {
    #[inline]
    pub fn add(&mut self, cell: Cell, is_total: impl Fn() -> bool, filter: &DataFilter) {
        let number = match cell {
            Cell::Number(None) => return,
            Cell::Number(Some(number)) => number,
            Cell::Text(_) | Cell::Error(_) => 0.0,
        };
        self.filled += 1.0;
        let fold =
            |fold: fn(f64, f64) -> f64| Some(self.folded.map_or(number, |x| fold(x, number)));
        match filter.measure {
            Measure::Minimum => self.folded = fold(f64::min),
            Measure::Maximum => self.folded = fold(f64::max),
            Measure::Sum | Measure::Average => self.folded = fold(|sum, number| sum + number),
            _ if matches!(cell, Cell::Error(_)) || !filter.passes(&cell) => self.any_failed = true,
            _ if self.first_passed.is_none() || (self.first_is_total && !is_total()) => {
                (self.first_passed, self.first_is_total) = (Some(cell), is_total());
            }
            _ => {}
        }
    }

    /// The counts past which the verdict no longer depends on them.
    pub fn enough(&self, measure: Measure) -> Counts {
        let (numeric, text) = match measure {
            Measure::Average => (f64::INFINITY, 0.0),
            Measure::All => (self.filled + 1.0, 1.0),
            Measure::Text => (0.0, self.filled + 1.0),
            _ => (self.filled + 1.0, 0.0),
        };
        Counts { numeric, text }
    }

    /// The value that the candidate passes by, if it passes.
    pub fn verdict(self, counts: Counts, filter: &DataFilter) -> Option<Cell> {
        let (all, empty) = (counts.numeric + counts.text, Cell::Number(None));
        let (folded, has_zero) = (self.folded.unwrap_or(0.0), all > self.filled);
        let value = match filter.measure {
            _ if all == 0.0 => return None,
            Measure::Minimum if has_zero => Some(folded.min(0.0)),
            Measure::Maximum if has_zero => Some(folded.max(0.0)),
            Measure::Minimum | Measure::Maximum | Measure::Sum => self.folded,
            Measure::Average => Some(folded / all),
            Measure::Any => {
                let by_empty = counts.numeric > self.filled && filter.passes(&empty);
                return self.first_passed.or(by_empty.then_some(empty));
            }
            Measure::All => {
                let fails = self.any_failed || counts.text > 0.0;
                let passes = !fails && (!has_zero || filter.passes(&empty));
                return passes.then(|| self.first_passed.unwrap_or(empty));
            }
            Measure::Text => {
                let by_empty =
                    counts.text > self.filled && filter.passes(&Cell::Text(Some("".into())));
                return self.first_passed.or(by_empty.then_some(Cell::Text(None)));
            }
        };
        Some(Cell::Number(value)).filter(|value| filter.passes(value))
    }
}

/// Counts the readable cells of candidates.
pub(super) struct Others<'a> {
    space: &'a Space<'a>,
    rights: &'a CellRights<'a>,
    /// With one candidate at a time in the filtered dimension's `place`.
    area: Area,
    place: usize,
    /// The part of `area` without textual elements.
    numeric: Area,
    /// For each dimension, its textual elements.
    textual: Area,
    /// How many more cells may be asked about.
    patience: usize,
}

impl<'a> Others<'a> {
    pub fn new(space: &'a Space<'a>, area: Area, place: usize, rights: &'a CellRights<'a>) -> Self {
        let split = space.dimensions().iter().zip(&area).map(|(dimension, ids)| {
            ids.iter().partition(|&&id| dimension.elements().cell_kind(id) == Some(CellKind::Text))
        });
        let (textual, numeric) = split.unzip();
        Self { space, rights, area, place, numeric, textual, patience: limits::RIGHTS_PER_FILTER }
    }

    /// Where rights differ from cell to cell, counting stops once there are `enough`.
    pub fn count(&mut self, candidate: ElementId, enough: Counts) -> Result<Counts> {
        let is_text = self.space.dimensions()[self.place].cell_kind(candidate)? == CellKind::Text;
        for (lists, belongs) in
            [(&mut self.area, true), (&mut self.numeric, !is_text), (&mut self.textual, is_text)]
        {
            lists[self.place].clear();
            lists[self.place].extend(belongs.then_some(candidate));
        }
        if self.rights.reads_all() {
            let size = |area: &Area| area.iter().map(|ids| ids.len() as f64).product::<f64>();
            let numeric = size(&self.numeric);
            return Ok(Counts { numeric, text: size(&self.area) - numeric });
        }
        let mut counts = Counts::default();
        let numeric: Vec<_> = self.numeric.iter().map(Vec::as_slice).collect();
        counts.numeric = readable(self.rights, &numeric, enough.numeric, &mut self.patience)?;
        let short = counts.numeric < enough.numeric;
        let enough = if short && enough.text == 0.0 { enough.numeric } else { enough.text };
        // The text cells, by the first dimension in which they are textual.
        let mut lists: Vec<_> = self.area.iter().map(Vec::as_slice).collect();
        for (place, textual) in self.textual.iter().enumerate() {
            lists[place] = textual;
            counts.text += readable(self.rights, &lists, enough - counts.text, &mut self.patience)?;
            lists[place] = numeric[place];
        }
        Ok(counts)
    }
}

fn readable(
    rights: &CellRights<'_>,
    area: &[&[ElementId]],
    enough: f64,
    patience: &mut usize,
) -> Result<f64> {
    let mut count = 0.0;
    let _ = each_path(area, |path| {
        *patience = patience.checked_sub(1).filter(|_| count < enough).ok_or(())?;
        count += f64::from(rights.may_read(path));
        Ok::<_, ()>(())
    });
    if *patience == 0 {
        let limit = limits::RIGHTS_PER_FILTER;
        let message =
            format!("your rights to over {limit} cells would be needed; filter by totals");
        return Err(ErrorCode::TooManyCells.because(message));
    }
    Ok(count)
}
