//! Which elements of a copy's source go to which of its target.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use palomino_protocol::{ElementId, ErrorCode, Result};
use smallvec::SmallVec;

use crate::space::advance;
use crate::{Dimension, limits};

/// For each of some elements of a dimension, those that it leads to.
pub(super) enum Links {
    /// Each of these leads to itself.
    Same(Vec<ElementId>),
    Listed(HashMap<ElementId, SmallVec<[ElementId; 2]>>),
}

impl Links {
    /// From source to target. Totals with equally many children pair them up in order, all the way down.
    pub fn pairing(dimension: &Dimension, from: ElementId, to: ElementId) -> Result<Self> {
        let elements = dimension.elements();
        if from == to {
            return Ok(Self::Same(elements.leaves(from).ids.clone()));
        }
        if elements.leaves(from).overlaps(&elements.leaves(to)) {
            let (from, to) = (dimension.element(from)?.name(), dimension.element(to)?.name());
            let message = format!("cannot copy {from:?} to {to:?}, since they share base elements");
            return Err(ErrorCode::Internal.because(message));
        }
        // From the last child to the first, so that of several sources for a target the last wins.
        let (mut sources, mut seen, mut stack) = (HashMap::new(), HashSet::new(), vec![(from, to)]);
        while let Some((from, to)) = stack.pop() {
            let (froms, tos) =
                (dimension.element(from)?.children(), dimension.element(to)?.children());
            if froms.is_empty() || froms.len() != tos.len() {
                sources.entry(to).or_insert(from);
            } else if seen.insert((from, to)) {
                check_size(seen.len().saturating_mul(froms.len()))?;
                stack.extend(froms.iter().zip(tos).map(|(from, to)| (from.0, to.0)));
            }
        }
        Ok(Self::of(sources.into_iter().map(|(to, from)| (from, to))))
    }

    /// From each leaf under a target of this pairing to the targets above it.
    pub fn upwards(&self, dimension: &Dimension) -> Self {
        match self {
            Self::Same(ids) => Self::Same(ids.clone()),
            Self::Listed(links) => Self::of(links.values().flatten().flat_map(|&target| {
                let leaves = dimension.elements().leaves(target).ids.clone();
                leaves.into_iter().map(move |leaf| (leaf, target))
            })),
        }
    }

    pub fn of(pairs: impl Iterator<Item = (ElementId, ElementId)>) -> Self {
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable();
        let runs = pairs.chunk_by(|one, other| one.0 == other.0);
        Self::Listed(runs.map(|run| (run[0].0, run.iter().map(|pair| pair.1).collect())).collect())
    }

    pub fn starts(&self) -> Vec<ElementId> {
        match self {
            Self::Same(ids) => ids.clone(),
            Self::Listed(links) => links.keys().copied().collect(),
        }
    }

    #[inline]
    fn ends<'a>(&'a self, start: &'a ElementId) -> &'a [ElementId] {
        match self {
            Self::Same(_) => std::slice::from_ref(start),
            Self::Listed(links) => links.get(start).map_or(&[], SmallVec::as_slice),
        }
    }
}

/// Visits the paths that a path of [`Links::starts`] leads to.
#[inline]
pub(super) fn follow(
    links: &[Links],
    path: &[ElementId],
    mut visit: impl FnMut(&[ElementId]) -> Result<()>,
) -> Result<()> {
    let ends: SmallVec<[_; 12]> =
        links.iter().zip(path).map(|(links, id)| links.ends(id)).collect();
    let mut at = SmallVec::<[usize; 12]>::from_elem(0, path.len());
    loop {
        let end: SmallVec<[_; 12]> = ends.iter().zip(&at).map(|(ids, &nth)| ids[nth]).collect();
        visit(&end)?;
        if !advance(&mut at, |place| ends[place].len()) {
            return Ok(());
        }
    }
}

pub(super) fn check_size(cells: usize) -> Result<()> {
    if cells > limits::CELLS_PER_COPY {
        let limit = limits::CELLS_PER_COPY;
        let message = format!("a copy may write at most {limit} cells; copy lower totals");
        return Err(ErrorCode::TooManyCells.because(message));
    }
    Ok(())
}
