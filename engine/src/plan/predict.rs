//! Predicting a cell from a series of others.

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::{ErrorCode, Result};

use super::{CellCopy, Planner, each_number};
use crate::dimension::snap_to_zero;
use crate::space::ascending;
use crate::{Area, Right, Writes};

impl Planner<'_> {
    /// The writes that copy the last cell of a series to the target, scaled to the value that a
    /// least-squares line through the series has at the target's position.
    ///
    /// `series` lists several elements in one dimension, and replaces the copy's `from` and `like`.
    pub fn predict(&self, series: &Area, copy: CellCopy) -> Result<Writes> {
        self.space().check_area(series)?;
        let mut several = (0..series.len()).filter(|&place| series[place].len() != 1);
        let (Some(place), None) = (several.next(), several.next()) else {
            let message = "the area must list several elements in exactly one dimension";
            return Err(ErrorCode::InvalidArea.because(message));
        };
        self.check_numeric(&copy.to)?;
        self.rights.check_area(series, Right::Read)?;
        let (area, mut values) = (ascending(series.clone()), HashMap::new());
        each_number(self.reader(copy.use_rules), area.clone(), |path, value| {
            values.insert(path[place], value);
            Ok(())
        })?;
        let dimension = self.space().dimensions()[place];
        let position = |id| dimension.element(id).map(|element| f64::from(element.position()));
        let points = area[place].iter();
        let points = points.map(|id| Ok((position(*id)?, values.get(id).copied().unwrap_or(0.0))));
        let like = on_line(&points.collect::<Result<Vec<_>>>()?, position(copy.to[place])?);
        let from = series.iter().filter_map(|ids| ids.last().copied()).collect();
        self.copy(&CellCopy { from, like: Some(like), ..copy })
    }
}

/// The value at `x` of the line that fits the points best. Through one point it is level.
fn on_line(points: &[(f64, f64)], x: f64) -> f64 {
    let sum = |term: &dyn Fn(f64, f64) -> f64| points.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
    let count = points.len() as f64;
    let (mean_x, mean_y) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
    let spread = sum(&|x, _| (x - mean_x).powi(2));
    let slope = if spread == 0.0 { 0.0 } else { sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread };
    snap_to_zero(mean_y + slope * (x - mean_x), mean_y.abs())
}
