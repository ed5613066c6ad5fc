//! Emptying cells: on request, or because their elements changed.

use std::sync::Arc;

use palomino_protocol::{DimensionId, ElementId, Result};

use super::region::Block;
use crate::dimension::Loss;
use crate::space::{ascending, contains};
use crate::store::{Mark, Numbers, Scan, Sieve};
use crate::{Area, CellKind, Cube, Space};

impl Block {
    /// The numbers that clearing an area empties. A total over texts stands only for its own text.
    pub(crate) fn cleared(space: &Space<'_>, area: &Area) -> Self {
        let axes = space.dimensions().iter().zip(area).map(|(dimension, ids)| {
            let mut ids = ids.clone();
            ids.retain(|&id| dimension.cell_kind(id) != Ok(CellKind::Text));
            Arc::new(dimension.elements().leaves_of_any(&ids))
        });
        Self(axes.collect())
    }
}

impl Cube {
    pub(super) fn clear_all(&mut self) {
        (self.numbers, self.dropped_but_counted) = (Numbers::default(), 0);
        self.texts.clear();
    }

    pub(super) fn clear(&mut self, space: &Space<'_>, area: &Area) -> Result<()> {
        space.check_area(area)?;
        let block = Block::cleared(space, area);
        let cells = self.numbers.sorted_mut();
        cells.scale(&block.scan(cells, space), 0.0);
        let area = ascending(area.clone());
        self.remove_texts(|path| contains(&area, path));
        Ok(())
    }

    /// Drops the cells that an edit of one dimension made void. `space` is as after the edit.
    pub(crate) fn drop_lost_cells(&mut self, space: &Space<'_>, edited: DimensionId, loss: &Loss) {
        if loss.everything {
            return self.clear_all();
        }
        self.remove_numbers(space, edited, &loss.numbers);
        self.dropped_but_counted += self.remove_numbers(space, edited, &loss.counted_numbers);
        if loss.texts {
            self.remove_texts(|path| !matches!(space.kind(path), Ok(CellKind::Text)));
        }
    }

    /// Removes the numbers at some elements of a dimension, and says how many there were.
    fn remove_numbers(
        &mut self,
        space: &Space<'_>,
        dimension: DimensionId,
        ids: &[ElementId],
    ) -> usize {
        if ids.is_empty() {
            return 0;
        }
        let cells = self.numbers.sorted_mut();
        let (before, places) = (cells.len(), 0..space.dimensions().len());
        let doomed =
            || Sieve::marked(ids.into(), ids.iter().map(|_| Mark { slot: 0, weight: 1.0 }));
        for place in places.clone().filter(|&place| space.dimensions()[place].id() == dimension) {
            let sieves =
                places.clone().map(|other| if other == place { doomed() } else { Sieve::all() });
            cells.scale(&Scan::new(cells, sieves.collect()), 0.0);
        }
        before - cells.len()
    }

    fn remove_texts(&mut self, doomed: impl Fn(&[ElementId]) -> bool) {
        for path in self.texts.clone().keys().filter(|path| doomed(path)) {
            self.texts.remove(path);
        }
    }
}
