//! Rights to the cells of a cube.

use palomino_protocol::{ElementId, Result};

use super::elements::Limits;
use super::{ElementRights, Right, RightObject, Rights, limit, refusal, row, within};
use crate::database::builtin;
use crate::space::each_path;
use crate::{Cube, Database, Path, Space};

/// A user's rights to the cells of one cube.
#[derive(Debug)]
pub struct CellRights<'a> {
    pub(super) space: Space<'a>,
    /// What the user may do to every cell, by the groups that have no element or cell limits.
    everywhere: Right,
    groups: Vec<GroupCells<'a>>,
    /// The places in a path at which elements are hidden.
    hiding: Vec<(usize, ElementRights<'a>)>,
}

#[derive(Debug)]
struct GroupCells<'a> {
    id: ElementId,
    role: Right,
    database: Right,
    cube: Option<Right>,
    default: Right,
    elements: Vec<(usize, Limits<'a>)>,
    cells: Option<&'a Cube>,
}

impl GroupCells<'_> {
    #[inline]
    fn limit(&self, path: &[ElementId]) -> Right {
        let elements = self.elements.iter().filter_map(|(place, limits)| limits.get(path[*place]));
        let cell = self
            .cells
            .and_then(|cube| limit(cube, &[self.id].iter().chain(path).copied().collect::<Path>()));
        elements.chain(self.cube).chain(cell).min().unwrap_or(self.default).min(self.database)
    }
}

impl Rights<'_> {
    /// The user's rights to a cube's cells.
    pub fn cells<'d>(&self, database: &'d Database, cube: &'d Cube) -> Result<CellRights<'d>> {
        let space = Space::new(database, cube)?;
        let (groups, hiding) = (Vec::new(), Vec::new());
        let mut rights = CellRights { space, everywhere: Right::Splash, groups, hiding };
        if self.admin {
            return Ok(rights);
        }
        rights.everywhere = Right::None;
        let places = || rights.space.dimensions().iter().enumerate();
        let default = database.setting("DefaultRight").and_then(Right::from_letter);
        let listed = database.dimension(builtin::CUBES)?.elements().id_of(cube.name());
        for group in &self.groups {
            let elements = places()
                .filter_map(|(place, of)| Some((place, Limits::of(group.id, database, of)?)));
            let cubes = database.cube(builtin::CUBE_RIGHTS)?;
            rights.groups.push(GroupCells {
                id: group.id,
                role: group.rights[RightObject::CellData as usize],
                database: self.cap(group, database),
                cube: listed.and_then(|id| limit(cubes, &[group.id, id])),
                default: default.unwrap_or(Right::Delete),
                elements: elements.collect(),
                cells: database.cell_rights_cube(cube).filter(|of| row(of, group.id).count() > 0),
            });
        }
        let elements = places().map(|(place, of)| (place, self.elements(database, of)));
        rights.hiding = elements.filter(|(_, elements)| elements.hides_any()).collect();
        Ok(rights)
    }
}

impl CellRights<'_> {
    /// Whether every cell may be read, so that none need be asked about.
    #[inline]
    pub fn reads_all(&self) -> bool {
        self.everywhere >= Right::Read && self.hiding.is_empty()
    }

    /// The right to the cell at a valid path.
    #[inline]
    pub fn right(&self, path: &[ElementId]) -> Right {
        let rights = self.groups.iter().map(|group| within(group.role, group.limit(path)));
        rights.fold(self.everywhere, Right::max)
    }

    /// Whether the cell at a valid path may be read. Filters leave out those that may not.
    #[inline]
    pub fn may_read(&self, path: &[ElementId]) -> bool {
        self.reads_all() || (self.right(path) >= Right::Read && !self.hides(path))
    }

    /// Whether a valid path has an element that `HideElements` hides.
    pub fn hides(&self, path: &[ElementId]) -> bool {
        self.hiding.iter().any(|(place, elements)| elements.hides(path[*place]))
    }

    /// Refuses unless the user may do this to the cell.
    ///
    /// Splashing takes S from a role but only W from the limits.
    #[inline]
    pub fn check(&self, path: &[ElementId], needed: Right) -> Result<()> {
        if self.everywhere >= needed {
            return Ok(());
        }
        self.space.kind(path)?;
        let least = if needed == Right::Splash { Right::Write } else { needed };
        let allows = |group: &GroupCells<'_>| group.role >= needed && group.limit(path) >= least;
        if self.groups.iter().any(allows) { Ok(()) } else { Err(refusal(needed, "the cell")) }
    }

    /// As [`check`](Self::check), for each cell of an area.
    pub fn check_area(&self, area: &[Vec<ElementId>], needed: Right) -> Result<()> {
        if self.everywhere >= needed {
            return Ok(());
        }
        each_path(area, |path| self.check(path, needed))
    }

    /// As [`check`](Self::check), for a cell and all base cells under it: the source of a copy
    /// with R, the target of a splash with S.
    pub fn check_with_leaves(&self, path: &[ElementId], needed: Right) -> Result<()> {
        if self.everywhere >= needed {
            return Ok(());
        }
        self.check(path, needed)?;
        let leaves = self.space.leaves(path);
        self.check_area(&leaves.iter().map(|of| of.ids.clone()).collect::<Vec<_>>(), needed)
    }
}
