//! What the cells of one candidate come to. Only filled cells are visited; empty ones are counted.

use super::DataFilter;
use crate::Cell;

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

/// How many readable cells a candidate has, filled or not.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub numeric: f64,
    pub text: f64,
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
