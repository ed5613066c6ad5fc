//! Choosing the elements of a dimension by the cells that they have.

mod ranking;
mod summary;

use foldhash::HashMap;
use palomino_protocol::{CubeId, DatabaseId, DimensionId, ElementId, ErrorCode, Result};

pub use ranking::Ranking;
pub use summary::Measure;

use crate::space::ascending;
use crate::{Area, Cell, CellKind, Condition, Export, Model, Right, Rights};
use summary::{Counts, Summary};

/// Which elements to keep, by the values of their cells.
#[derive(Clone, Debug)]
pub struct DataFilter {
    /// The cube that holds the cells.
    pub cube: CubeId,
    /// The candidates in the filtered dimension, and the cells to look at in the others.
    pub area: Area,
    /// What to make of each candidate's cells.
    pub measure: Measure,
    /// What the measure, or each cell, must satisfy.
    pub condition: Option<Condition>,
    /// Only consolidated candidates (true), or only leaves (false).
    pub consolidated: Option<bool>,
    /// Which to keep of those that pass.
    pub ranking: Ranking,
    /// Whether cells are read with rules.
    pub use_rules: bool,
}

impl Model {
    /// The elements that pass a filter, by ascending id, each with the value that it passed by.
    ///
    /// Cells that the user may not read are left out, and so are candidates that have no others.
    pub fn filter(
        &self,
        database: DatabaseId,
        dimension: DimensionId,
        filter: &DataFilter,
        rights: &Rights<'_>,
    ) -> Result<Vec<(ElementId, Cell)>> {
        let reader = self.reader(database, filter.cube)?;
        let reader = if filter.use_rules { reader } else { reader.stored() };
        let (database, space) = (self.database(database)?, reader.space());
        let cube = database.cube(filter.cube)?;
        self.check_open(cube, rights.user())?;
        rights.check_cells(database, cube, Right::Read)?;
        let place = cube.place_of(dimension)?;
        space.check_area(&filter.area)?;

        let (mut area, elements) =
            (ascending(filter.area.clone()), space.dimensions()[place].elements());
        if let Some(consolidated) = filter.consolidated {
            let kept =
                |id| elements.get(id).is_some_and(|e| e.children().is_empty() != consolidated);
            area[place].retain(|&id| kept(id));
        }
        let cell_rights = rights.cells(database, cube)?;
        if !cell_rights.reads_all() {
            for (ids, dimension) in area.iter_mut().zip(space.dimensions()) {
                let limits = rights.elements(database, dimension);
                ids.retain(|&id| limits.limit(id) >= Right::Read);
            }
        }
        let mut summaries: HashMap<_, _> =
            area[place].iter().map(|&id| (id, Summary::default())).collect();
        let texts = filter.measure == Measure::Text;
        let export = Export { base: !texts, texts, ..Export::filled(area.clone()) };
        reader.export(&export, |path, cell| {
            if let Some(summary) = summaries.get_mut(&path[place])
                && cell_rights.may_read(path)
            {
                summary.add(cell, || space.kind(path) == Ok(CellKind::Consolidated), filter);
            }
        })?;

        let numeric = reader.filter_area(&area, |kind| kind != CellKind::Text);
        let all = cell_rights.count_readable(&area, place)?;
        let (numeric, mut passed) = (cell_rights.count_readable(&numeric, place)?, Vec::new());
        for id in &area[place] {
            let [all, numeric] = [&all, &numeric].map(|of| of.get(id).copied().unwrap_or(0.0));
            let summary = summaries.remove(id).unwrap_or_default();
            let value = summary.verdict(Counts { numeric, text: all - numeric }, filter);
            passed.extend(value.map(|value| (*id, value)));
        }
        Ok(filter.ranking.keep(passed))
    }
}

impl crate::Cube {
    /// The first place that a dimension has in a path.
    pub(crate) fn place_of(&self, dimension: DimensionId) -> Result<usize> {
        self.dimensions().iter().position(|&id| id == dimension).ok_or_else(|| {
            let message = format!("cube {:?} does not have the filtered dimension", self.name());
            ErrorCode::InvalidType.because(message)
        })
    }
}
