//! Reading a cube that has active rules.

use std::ops::ControlFlow;
use std::rc::Rc;

use palomino_protocol::{ElementId, Result};

use super::{Cell, Reader};
use crate::limits::CELLS_PER_AREA;
use crate::rule::eval::{Evaluator, Selection, Site, Stop};
use crate::store::Paths;
use crate::{Model, RuleId};

/// One read of a cube with its rules.
pub(super) struct Ruled<'a> {
    evaluator: Evaluator<'a>,
    site: Rc<Site<'a>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn with_rules_in(self, model: &'a Model) -> Self {
        Self { rules: self.cube.rules.any_active().then_some(model), ..self }
    }

    /// Reads what is stored, and the totals of that, as if the cube had no rules.
    ///
    /// Rules may use the clock and chance, so only such a reader gives the same answer every time.
    pub fn stored(self) -> Self {
        Self { rules: None, ..self }
    }

    /// The first rule that fits the cell at a path, whatever it gives.
    #[inline]
    pub fn rule_at(&self, path: &[ElementId]) -> Option<RuleId> {
        let kind = self.rules.and_then(|_| self.space.kind(path).ok())?;
        self.cube.rules.first_for(path, kind)
    }

    /// None if there are no rules to heed.
    #[inline]
    pub(super) fn ruled(&self) -> Result<Option<Ruled<'a>>> {
        self.rules.map(|model| self.open(model)).transpose()
    }

    fn open(&self, model: &'a Model) -> Result<Ruled<'a>> {
        let mut evaluator = Evaluator::new(model);
        Ok(Ruled { site: evaluator.open(self.database, self.cube)?, evaluator })
    }
}

impl Ruled<'_> {
    /// The cells at valid paths, which lie end to end.
    pub fn cells(&mut self, ids: &[ElementId]) -> Result<Vec<Cell>> {
        let (layout, mut cells) = (self.site.layout(), Vec::new());
        let width = layout.fields.len();
        for ids in ids.chunks(CELLS_PER_AREA * width) {
            let mut paths = Paths::zeros(layout, 0);
            ids.chunks(width).for_each(|path| paths.push(layout, path));
            self.evaluator.allow_for(paths.len());
            for value in self.evaluator.cells(&self.site, &paths).map_err(Stop::error)?.values() {
                self.evaluator.spend(4 * value.text().len()).map_err(Stop::error)?;
                cells.push(value.into());
            }
        }
        Ok(cells)
    }

    /// Visits cells in ascending order. `visit` tells whether it passed the cell on to the caller.
    pub fn walk(
        &mut self,
        selection: Selection<'_>,
        mut visit: impl FnMut(&[ElementId], Cell) -> ControlFlow<(), bool>,
    ) -> Result<()> {
        /// Finding where to look costs about as much as this many cells do.
        const CELLS_PER_WALK: usize = 16;
        self.evaluator.allow_for(CELLS_PER_WALK);
        self.evaluator.walk(&self.site, selection, &mut visit).map_err(Stop::error)
    }
}
