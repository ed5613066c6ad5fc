//! Views: subsets of dimensions, laid on axes, and the cells that they span.

mod attributes;
mod hierarchy;
mod order;
mod pattern;
mod subset;

use foldhash::{HashSet, HashSetExt};
use palomino_protocol::{CubeId, DatabaseId, ElementId, ErrorCode, Result};

pub use attributes::AttributeTable;
pub use hierarchy::{Hierarchy, Reach, Revolve, Tier};
pub use order::{Order, Scope, SortKey, Tree};
pub use pattern::Pattern;
pub use subset::{Member, Picking, Subset};

use crate::{Area, Cell, Export, Model, Path, Right, Rights, limits};

/// Subsets on axes.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// With a cube, one for each of its dimensions.
    pub subsets: Vec<Subset>,
    /// Each lists its subsets, outermost first.
    pub axes: Vec<Vec<AxisPart>>,
    /// The cube whose cells are wanted.
    pub cube: Option<CubeId>,
}

/// A subset on an axis.
#[derive(Clone, Copy, Debug)]
pub struct AxisPart {
    /// Its place in [`View::subsets`].
    pub subset: usize,
    /// The earlier part of the axis under whose members zeros are looked for.
    pub parent: Option<usize>,
    /// Whether members are left out if all their cells are empty or 0.
    pub suppress_zeros: bool,
}

/// What a view shows.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The members of each subset.
    pub members: Vec<Vec<Member>>,
    /// For each axis its tuples, end to end. A tuple has the place of one member of each part.
    pub axes: Vec<Vec<usize>>,
    /// The filled cells that the user may read, in ascending order.
    pub cells: Vec<(Path, Cell)>,
}

impl Model {
    /// Works out a view, as far as a user may see it.
    pub fn view(&self, database: DatabaseId, view: &View, rights: &Rights<'_>) -> Result<Sheet> {
        let mut sheet = Sheet::default();
        let mut room = limits::ROWS_PER_VIEW;
        for subset in &view.subsets {
            let members = self.members(database, subset, rights)?;
            room = room.checked_sub(members.len()).ok_or_else(too_large)?;
            sheet.members.push(members);
        }
        let places = view.cube.map(|cube| sheet.read_cells(self, database, cube, view, rights));
        let places = places.transpose()?;
        for axis in &view.axes {
            sheet.axes.push(sheet.tuples(axis, places.as_deref())?);
        }
        Ok(sheet)
    }
}

impl Sheet {
    /// Returns the place of each subset in a path.
    fn read_cells(
        &mut self,
        model: &Model,
        database: DatabaseId,
        cube: CubeId,
        view: &View,
        rights: &Rights<'_>,
    ) -> Result<Vec<usize>> {
        let reader = model.reader(database, cube)?;
        let database = model.database(database)?;
        let cube = database.cube(cube)?;
        model.check_open(cube, rights.user())?;
        rights.check_cells(database, cube, Right::Read)?;
        reader.space().check_width(view.subsets.len())?;
        let (mut places, mut area): (_, Area) = (Vec::new(), vec![Vec::new(); view.subsets.len()]);
        for (subset, members) in view.subsets.iter().zip(&self.members) {
            let fits = |place: &usize| cube.dimensions()[*place] == subset.dimension;
            let place = (0..area.len()).filter(fits).find(|place| !places.contains(place));
            let place = place.ok_or_else(|| {
                ErrorCode::InvalidCoordinates.because("each dimension of the cube needs one subset")
            })?;
            area[place] = members.iter().map(|member| member.id).collect();
            places.push(place);
        }
        let (rights, block_size) = (rights.cells(database, cube)?, limits::ROWS_PER_VIEW + 1);
        let export = Export { block_size, ..Export::filled(area) };
        let mut filled = 0;
        reader.export(&export, |path, cell| {
            filled += 1;
            if rights.may_read(path) {
                self.cells.push((path.into(), cell));
            }
        })?;
        if filled < block_size { Ok(places) } else { Err(too_large()) }
    }

    fn tuples(&self, axis: &[AxisPart], places: Option<&[usize]>) -> Result<Vec<usize>> {
        let mut tuples = Vec::new();
        for (width, part) in axis.iter().enumerate() {
            let members = self.members.get(part.subset).ok_or_else(|| {
                ErrorCode::IdNotFound.because("an axis names a subset that the view lacks")
            })?;
            // The parts that this one lies under, and what the filled cells have in them.
            let above = |&at: &usize| axis[at].parent.filter(|&parent| parent < at);
            let chain: Vec<_> = std::iter::successors(above(&width), above).collect();
            let filled = places.filter(|_| part.suppress_zeros).map(|places| {
                let parts = chain.iter().map(|&at| &axis[at]).chain([part]);
                self.filled_at(&parts.map(|part| places[part.subset]).collect::<Vec<_>>())
            });
            let (outer, count) =
                (std::mem::take(&mut tuples), |all: &[usize]| all.len() / width.max(1));
            let count = if width == 0 { 1 } else { count(&outer) };
            if count.saturating_mul(members.len()) > limits::ROWS_PER_VIEW * TRIALS_PER_ROW {
                return Err(too_large());
            }
            for tuple in (0..count).map(|nth| &outer[nth * width..][..width]) {
                let ids = chain.iter().map(|&at| self.members[axis[at].subset][tuple[at]].id);
                let mut key: Path = ids.chain([0]).collect();
                for (nth, member) in members.iter().enumerate() {
                    key[chain.len()] = member.id;
                    if filled.as_ref().is_none_or(|filled| filled.contains(&key)) {
                        tuples.extend(tuple.iter().chain([&nth]));
                    }
                }
                if tuples.len() > limits::ROWS_PER_VIEW {
                    return Err(too_large());
                }
            }
        }
        Ok(tuples)
    }

    /// The combinations of elements, at some places of a path, that have a cell other than 0.
    fn filled_at(&self, places: &[usize]) -> HashSet<Path> {
        let mut filled = HashSet::new();
        for (path, _) in self.cells.iter().filter(|(_, cell)| *cell != Cell::Number(Some(0.0))) {
            filled.insert(places.iter().map(|&place| -> ElementId { path[place] }).collect());
        }
        filled
    }
}

/// How many tuples may be tried for each row that a view may have, where zeros are suppressed.
const TRIALS_PER_ROW: usize = 16;

fn too_large() -> palomino_protocol::Error {
    let limit = limits::ROWS_PER_VIEW;
    let message =
        format!("a view has at most {limit} members, and as many filled cells; narrow it");
    ErrorCode::TooManyCells.because(message)
}
