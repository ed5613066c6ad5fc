//! The dimensions of a cube, which decide what a path means.

use std::sync::Arc;

use palomino_protocol::{ElementId, Error, ErrorCode, Result};

use crate::dimension::Leaves;
use crate::{Area, Cube, Database, Dimension};

/// A table of a dimension's ids is worth making up to this many of them for each path.
const IDS_PER_PATH: usize = 16;

/// What the cells at a path, or at one element, are. A path has the greatest kind of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CellKind {
    /// A stored number.
    Base,
    /// The weighted sum of the base cells under it.
    Consolidated,
    /// A stored text.
    Text,
}

/// The dimensions of one cube, in order.
#[derive(Clone, Debug)]
pub struct Space<'a> {
    dimensions: Vec<&'a Dimension>,
}

impl<'a> Space<'a> {
    /// The dimensions of a cube of this database.
    pub fn new(database: &'a Database, cube: &Cube) -> Result<Self> {
        let dimensions = cube.dimensions().iter().map(|&id| database.dimension(id));
        Ok(Self { dimensions: dimensions.collect::<Result<_>>()? })
    }

    /// One dimension for each place in a path.
    pub fn dimensions(&self) -> &[&'a Dimension] {
        &self.dimensions
    }

    /// The kind of the cell at a path, which must name an element of each dimension.
    #[inline]
    pub fn kind(&self, path: &[ElementId]) -> Result<CellKind> {
        self.check_width(path.len())?;
        let mut kinds = self.dimensions.iter().zip(path);
        kinds.try_fold(CellKind::Base, |kind, (dimension, &id)| {
            Ok(kind.max(dimension.cell_kind(id)?))
        })
    }

    /// The [`kind`](Self::kind) of each of some paths, which are given end to end.
    pub fn kinds(&self, paths: &[ElementId]) -> impl Iterator<Item = Result<CellKind>> {
        let width = self.dimensions.len();
        // A load holds base cells alone, which is quicker to see for a whole column.
        let all_base = self.dimensions.iter().enumerate().all(|(place, dimension)| {
            let (elements, mut ids) =
                (dimension.elements(), paths.iter().skip(place).step_by(width));
            (elements.next_id() as usize) < paths.len() / width * IDS_PER_PATH && {
                let flags = elements.numeric_flags();
                ids.all(|&id| flags.get(id as usize) == Some(&true))
            }
        });
        paths
            .chunks(width)
            .map(move |path| if all_base { Ok(CellKind::Base) } else { self.kind(path) })
    }

    /// Refuses a path or area that does not have one entry for each dimension.
    #[inline]
    pub fn check_width(&self, width: usize) -> Result<()> {
        if width == self.dimensions.len() { Ok(()) } else { Err(self.wrong_width(width)) }
    }

    /// Refuses an area that does not list elements of each dimension.
    pub fn check_area(&self, area: &[Vec<ElementId>]) -> Result<()> {
        self.check_width(area.len())?;
        for (dimension, ids) in self.dimensions.iter().zip(area) {
            ids.iter().try_for_each(|&id| dimension.cell_kind(id).map(drop))?;
        }
        Ok(())
    }

    /// All elements of each dimension, by position.
    pub fn whole_area(&self) -> Area {
        self.dimensions.iter().map(|dimension| dimension.elements().ids().collect()).collect()
    }

    /// How many cells there are, filled or not.
    pub fn size(&self) -> f64 {
        self.dimensions.iter().map(|dimension| dimension.elements().len() as f64).product()
    }

    /// For each dimension, the numeric leaves under the path's element.
    pub fn leaves(&self, path: &[ElementId]) -> Vec<Arc<Leaves>> {
        self.dimensions
            .iter()
            .zip(path)
            .map(|(dimension, &id)| dimension.elements().leaves(id))
            .collect()
    }

    #[cold]
    fn wrong_width(&self, width: usize) -> Error {
        let names: Vec<_> = self.dimensions.iter().map(|dimension| dimension.name()).collect();
        let message =
            format!("expected one entry for each of {}, but got {width}", names.join(", "));
        ErrorCode::InvalidCoordinates.because(message)
    }
}

/// Steps `at` to the next combination of indexes below `lengths`, last place fastest.
/// Returns false, with all indexes back at 0, after the last one.
#[inline]
pub(crate) fn advance(at: &mut [usize], length: impl Fn(usize) -> usize) -> bool {
    for (place, index) in at.iter_mut().enumerate().rev() {
        *index += 1;
        if *index < length(place) {
            return true;
        }
        *index = 0;
    }
    false
}

/// Calls `visit` with each path of an area, last dimension fastest, until it fails.
#[inline]
pub(crate) fn each_path<E>(
    area: &[impl AsRef<[ElementId]>],
    mut visit: impl FnMut(&[ElementId]) -> Result<(), E>,
) -> Result<(), E> {
    if area.iter().any(|ids| ids.as_ref().is_empty()) {
        return Ok(());
    }
    let Some((last, leading)) = area.split_last() else { return Ok(()) };
    let (mut at, mut path) = (vec![0; leading.len()], vec![0; area.len()]);
    loop {
        for ((id, ids), &index) in path.iter_mut().zip(leading).zip(&at) {
            *id = ids.as_ref()[index];
        }
        for &id in last.as_ref() {
            path[leading.len()] = id;
            visit(&path)?;
        }
        if !advance(&mut at, |place| leading[place].as_ref().len()) {
            return Ok(());
        }
    }
}

/// The number of cells in an area, or `usize::MAX` if there are more.
pub(crate) fn area_size(area: &[impl AsRef<[ElementId]>]) -> usize {
    area.iter().map(|ids| ids.as_ref().len()).fold(1, usize::saturating_mul)
}

/// The area with each list in ascending order and without repeats.
pub(crate) fn ascending(mut area: Area) -> Area {
    for ids in &mut area {
        ids.sort_unstable();
        ids.dedup();
    }
    area
}

/// Whether an [`ascending`] area holds a path.
pub(crate) fn contains(area: &[impl AsRef<[ElementId]>], path: &[ElementId]) -> bool {
    area.iter().zip(path).all(|(ids, id)| ids.as_ref().binary_search(id).is_ok())
}
