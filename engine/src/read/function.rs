//! Average, count, maximum and minimum of the cells below each cell of an area.

use std::ops::ControlFlow;

use palomino_protocol::{ElementId, ErrorCode, Result};

use super::ruled::Ruled;
use super::walk::Walk;
use super::{Cell, Reader, each_by_first_dimension};
use crate::rule::eval::Selection;
use crate::space::ascending;
use crate::{Area, CellKind, Elements};

/// What to make of the filled cells that a cell expands to. Weights play no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// Their mean.
    Average,
    /// How many there are.
    Count,
    /// The greatest.
    Maximum,
    /// The least.
    Minimum,
}

/// What an element stands for. A leaf always stands for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    /// The element itself.
    Itself,
    /// Its children.
    Children,
    /// The leaves under it.
    Leaves,
}

impl Expansion {
    fn of(self, id: ElementId, elements: &Elements) -> Vec<ElementId> {
        let children = elements.get(id).map_or(&[][..], |element| element.children());
        match self {
            Self::Children if !children.is_empty() => {
                children.iter().map(|&(child, _)| child).collect()
            }
            Self::Leaves => elements.leaves(id).ids.clone(),
            _ => vec![id],
        }
    }
}

impl Reader<'_> {
    /// As [`Reader::area`], but each cell is a function of the cells that it expands to.
    pub fn area_function(
        &self,
        area: &Area,
        function: Function,
        expansions: &[Expansion],
        visit: impl FnMut(&[ElementId], Cell) -> Result<()>,
    ) -> Result<()> {
        self.area_function_of(area, function, expansions, |_| true, visit)
    }

    /// The same, of only those cells that `counts` lets through.
    pub(crate) fn area_function_of(
        &self,
        area: &Area,
        function: Function,
        expansions: &[Expansion],
        counts: impl Fn(&[ElementId]) -> bool,
        mut visit: impl FnMut(&[ElementId], Cell) -> Result<()>,
    ) -> Result<()> {
        self.check_readable(area)?;
        if expansions.len() != area.len() {
            return Err(
                ErrorCode::InvalidExpandType.because("expand needs an entry for each dimension")
            );
        }
        let mut ruled = self.ruled()?;
        each_by_first_dimension(area, |path, _| {
            if self.space.kind(path)? == CellKind::Text {
                return Err(ErrorCode::InvalidElementType.because("a function needs numeric cells"));
            }
            let places = self.space.dimensions().iter().zip(path).zip(expansions);
            let expanded =
                places.map(|((dimension, &id), expansion)| expansion.of(id, dimension.elements()));
            visit(
                path,
                self.summarise(&ascending(expanded.collect()), function, &counts, ruled.as_mut())?,
            )
        })
    }

    fn summarise(
        &self,
        area: &Area,
        function: Function,
        counts: impl Fn(&[ElementId]) -> bool,
        ruled: Option<&mut Ruled<'_>>,
    ) -> Result<Cell> {
        let (mut count, mut sum, mut most, mut least) = (0.0, 0.0, f64::MIN, f64::MAX);
        let mut take = |path: &[ElementId], number: Option<f64>| {
            if let Some(number) = number.filter(|_| counts(path)) {
                (count, sum, most, least) =
                    (count + 1.0, sum + number, most.max(number), least.min(number));
            }
            ControlFlow::Continue(())
        };
        let mut failure = None;
        if let Some(ruled) = ruled {
            let kinds = &[CellKind::Base, CellKind::Consolidated];
            ruled.walk(
                Selection { area, after: None, kinds, skip_empty: true },
                |path, cell| {
                    match cell {
                        Cell::Number(number) => take(path, number)?,
                        Cell::Error(_) if counts(path) => failure = Some(cell),
                        _ => {}
                    }
                    if failure.is_some() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(false)
                    }
                },
            )?;
        } else {
            let _ = self.walk(Walk { area, after: None, skip_empty: true }, take);
        }
        Ok(failure.unwrap_or(Cell::Number((count > 0.0).then_some(match function {
            Function::Average => sum / count,
            Function::Count => count,
            Function::Maximum => most,
            Function::Minimum => least,
        }))))
    }
}
