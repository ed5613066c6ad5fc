//! Boxes of cells, and how kinds and rules cut them up.

use std::sync::Arc;

use palomino_protocol::ElementId;

use super::{Evaluator, Flow, Site};
use crate::CellKind;
use crate::dimension::Leaves;

/// Ascending ids of any kind. The weights mean nothing; the type is the one that scans take.
pub type Ids = Arc<Leaves>;

pub fn ids(ascending: impl IntoIterator<Item = ElementId>) -> Ids {
    Arc::new(Leaves::of(ascending.into_iter().collect()))
}

/// All combinations of one element from each list.
#[derive(Clone, Debug)]
pub struct Region(pub Vec<Ids>);

/// A region, cut into the parts that each rule is the first to fit, and what is left.
#[derive(Default)]
pub struct Pieces {
    pub ruled: Vec<(usize, Region)>,
    pub unruled: Vec<Region>,
}

impl Region {
    #[inline]
    pub fn ids(&self, place: usize) -> &[ElementId] {
        &self.0[place].ids
    }

    /// The number of cells, or `usize::MAX` if there are more.
    pub fn size(&self) -> usize {
        self.0.iter().map(|list| list.ids.len()).fold(1, usize::saturating_mul)
    }

    /// The number of ids in all lists.
    pub fn girth(&self) -> usize {
        self.0.iter().map(|list| list.ids.len()).sum()
    }

    pub fn with(&self, place: usize, list: Ids) -> Self {
        let mut region = self.clone();
        region.0[place] = list;
        region
    }

    pub fn meets(&self, target: &[(usize, ElementId)]) -> bool {
        target.iter().all(|&(place, id)| self.0[place].contains(id))
    }

    /// The numeric leaves under the elements.
    pub fn leaves(&self, site: &Site<'_>) -> Self {
        let leaves = |place| match self.ids(place) {
            [only] => site.elements(place).leaves(*only),
            several => Arc::new(site.elements(place).leaves_of_any(several)),
        };
        Self(site.places().map(leaves).collect())
    }

    /// Regions without overlap that each hold cells of one kind.
    pub fn by_kind(&self, site: &Site<'_>) -> Vec<(CellKind, Self)> {
        let (mut rest, mut found) = (self.clone(), Vec::new());
        for kind in [CellKind::Text, CellKind::Consolidated] {
            for place in site.places() {
                let is_kind = |id: &ElementId| site.kind(place, *id) == kind;
                if rest.ids(place).iter().any(is_kind) {
                    let (these, others): (Vec<_>, Vec<_>) =
                        rest.ids(place).iter().copied().partition(is_kind);
                    found.push((kind, rest.with(place, ids(these))));
                    rest.0[place] = ids(others);
                }
            }
        }
        found.push((CellKind::Base, rest));
        found.retain(|(_, region)| region.size() > 0);
        found
    }
}

impl<'a> Evaluator<'a> {
    /// Cuts a region of one kind by the rules from the index `first` on.
    pub(super) fn pieces(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        first: usize,
        region: &Region,
    ) -> Flow<Pieces> {
        self.spend(200 + 20 * site.cube.rules.active.len())?;
        let mut pieces = Pieces::default();
        pieces.unruled.extend((region.size() > 0).then(|| region.clone()));
        for (rule, formula) in site.rules(kind, first).filter(|(_, it)| region.meets(&it.target)) {
            self.spend(10 * pieces.unruled.len())?;
            let met = pieces.unruled.extract_if(.., |piece| piece.meets(&formula.target));
            for mut piece in met.collect::<Vec<_>>() {
                for &(place, id) in &formula.target {
                    if piece.ids(place).len() > 1 {
                        self.spend(300 + 20 * piece.0.len() + 12 * piece.ids(place).len())?;
                        let others = piece.ids(place).iter().copied().filter(|&other| other != id);
                        pieces.unruled.push(piece.with(place, ids(others)));
                        piece.0[place] = ids([id]);
                    }
                }
                pieces.ruled.push((rule, piece));
            }
        }
        Ok(pieces)
    }
}
