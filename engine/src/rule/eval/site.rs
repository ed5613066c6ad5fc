//! A cube that is open for evaluation.

use std::sync::Arc;

use palomino_protocol::{ElementId, Result};

use crate::database::system;
use crate::rule::formula::Formula;
use crate::store::{Field, Layout, Paths, Sorted, Words};
use crate::{CellKind, Cube, Database, Elements, Model, Space};

pub struct Site<'a> {
    /// Tells it from the evaluator's other sites.
    pub(super) index: usize,
    pub(super) database: &'a Database,
    pub(super) cube: &'a Cube,
    pub(super) space: Space<'a>,
    /// In a layout that holds every path, filled or not.
    pub(super) numbers: Arc<Sorted>,
}

impl<'a> Site<'a> {
    pub(super) fn new(index: usize, database: &'a Database, cube: &'a Cube) -> Result<Self> {
        let space = Space::new(database, cube)?;
        let bounds: Vec<_> = space.dimensions().iter().map(|it| it.elements().next_id()).collect();
        Ok(Self { index, database, cube, space, numbers: cube.numbers.sorted_within(&bounds) })
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.numbers.packing()
    }

    #[inline]
    pub(super) fn field(&self, place: usize) -> Field {
        self.layout().fields[place]
    }

    #[inline]
    pub(super) fn elements(&self, place: usize) -> &'a Elements {
        self.space.dimensions()[place].elements()
    }

    pub(super) fn places(&self) -> std::ops::Range<usize> {
        0..self.space.dimensions().len()
    }

    /// The active rules for cells of a kind, with their indexes, from one index on.
    pub(super) fn rules(
        &self,
        kind: CellKind,
        first: usize,
    ) -> impl Iterator<Item = (usize, &'a Formula)> + use<'a> {
        let formulas = self.cube.rules.active.iter().map(|(_, formula)| &**formula);
        formulas.enumerate().skip(first).filter(move |(_, formula)| formula.is_for(kind))
    }

    pub(super) fn formula(&self, index: usize) -> &'a Formula {
        &self.cube.rules.active[index].1
    }

    #[inline]
    pub(super) fn kind(&self, place: usize, id: ElementId) -> CellKind {
        self.elements(place).cell_kind(id).unwrap_or(CellKind::Base)
    }

    pub(super) fn is_password(&self, path: &[ElementId]) -> bool {
        (self.database.id(), self.cube.id()) == (Model::SYSTEM, system::USER_PROPERTIES)
            && path.ends_with(&[system::PASSWORD])
    }

    /// The element so many positions on.
    #[inline]
    pub(super) fn offset(&self, place: usize, id: ElementId, steps: i32) -> Option<ElementId> {
        let position = self.elements(place).get(id)?.position().checked_add_signed(steps)?;
        Some(self.elements(place).at(position)?.id())
    }

    /// The bits that some places take in a packed path.
    pub(super) fn bits(&self, places: impl IntoIterator<Item = usize>) -> Words {
        let mut bits = Words::from_elem(0, self.layout().tail_words() + 1);
        for field in places.into_iter().map(|place| self.field(place)) {
            bits[field.word] |= field.mask();
        }
        bits
    }

    /// For each place, the element that all of some paths have there, if they do.
    pub(super) fn common(&self, paths: &Paths) -> Vec<Option<ElementId>> {
        let varying = paths.varying();
        let common = |&field: &Field| {
            (varying[field.word] & field.mask() == 0).then(|| paths.ids(field).next())?
        };
        self.layout().fields.iter().map(common).collect()
    }
}
