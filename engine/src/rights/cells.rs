//! Rights to the cells of a cube.

use palomino_protocol::{ElementId, Error, Result};

use super::elements::Limits;
use super::guards::Purpose;
use super::{ElementRights, Right, RightObject, Rights, limit, refusal, row, within};
use crate::database::system;
use crate::{Cube, Database, Path, Space, UserId};

/// Where the cubes of private subsets and views have their user.
const OWNER_PLACE: usize = 1;

/// A user's rights to the cells of one cube.
#[derive(Debug)]
pub struct CellRights<'a> {
    pub(super) space: Space<'a>,
    pub(super) purpose: Purpose,
    /// What the user may do to every cell, by the groups that have no limits on single ones.
    pub(super) everywhere: Right,
    /// All of the groups; none for an administrator.
    pub(super) groups: Vec<GroupCells<'a>>,
    /// The places in a path at which elements are hidden.
    hiding: Vec<(usize, ElementRights<'a>)>,
}

/// What one group may do to the cells of a cube.
#[derive(Debug)]
pub(super) struct GroupCells<'a> {
    pub id: ElementId,
    role: Right,
    database: Right,
    cube: Option<Right>,
    /// The limit where none is set on the cube, an element or the cell.
    default: Right,
    pub elements: Vec<(usize, ElementLimits<'a>)>,
    pub cells: Option<&'a Cube>,
}

/// The limits at one place in a path.
#[derive(Debug)]
pub(super) enum ElementLimits<'a> {
    Inherited(Limits<'a>),
    /// Nothing but this user's element.
    Owner(UserId),
    /// This right to `password`, among the properties of users.
    Password(Right),
}

impl ElementLimits<'_> {
    #[inline]
    pub fn get(&self, id: ElementId) -> Option<Right> {
        match *self {
            Self::Inherited(ref limits) => limits.get(id),
            Self::Owner(user) => (id != user).then_some(Right::None),
            Self::Password(right) => (id == system::PASSWORD).then_some(right),
        }
    }
}

/// What it takes to do something to a cell: a right from a role, and one from the limits.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    role: Right,
    limit: Right,
}

impl Demand {
    /// Splashing zero, which empties the cells under a total.
    pub const SPLASH_ZERO: Self = Self { role: Right::Splash, limit: Right::Delete };

    /// The least right that meets it, where one right holds for role and limits alike.
    pub(super) fn right(self) -> Right {
        self.role
    }

    /// What the cells under a total must allow, when this is done to the total.
    pub(super) fn below(self) -> Self {
        Self { limit: self.limit.min(Right::Write), ..self }
    }

    #[cold]
    pub(super) fn refusal(self) -> Error {
        refusal(self.role, "each cell that the call reaches")
    }
}

impl From<Right> for Demand {
    /// Splashing takes S from a role, but only W from the limits.
    fn from(role: Right) -> Self {
        Self { role, limit: if role == Right::Splash { Right::Write } else { role } }
    }
}

impl GroupCells<'_> {
    #[inline]
    fn limit_given(&self, path: &[ElementId], cell: Option<Right>) -> Right {
        let mut lowest = lower(self.cube, cell);
        for (place, limits) in &self.elements {
            lowest = lower(lowest, limits.get(path[*place]));
        }
        lowest.unwrap_or(self.default).min(self.database)
    }

    #[inline]
    fn limit(&self, path: &[ElementId]) -> Right {
        let at = |cube| limit(cube, &[self.id].iter().chain(path).copied().collect::<Path>());
        self.limit_given(path, self.cells.and_then(at))
    }

    /// Whether it meets a demand at a path, if that has no limit of its own.
    pub fn meets_by_elements(&self, path: &[ElementId], demand: Demand) -> bool {
        self.role >= demand.role && self.limit_given(path, None) >= demand.limit
    }
}

#[inline]
fn lower(one: Option<Right>, other: Option<Right>) -> Option<Right> {
    one.zip(other).map(|(one, other)| one.min(other)).or(one).or(other)
}

impl Rights<'_> {
    /// The user's rights to a cube's cells.
    pub fn cells<'d>(&self, database: &'d Database, cube: &'d Cube) -> Result<CellRights<'d>> {
        let (space, purpose) = (Space::new(database, cube)?, Purpose::of(database, cube));
        let (mut groups, mut hiding) = (Vec::new(), Vec::new());
        if self.admin {
            return Ok(CellRights { space, purpose, everywhere: Right::Splash, groups, hiding });
        }
        let places = || space.dimensions().iter().copied().enumerate();
        let limited = matches!(purpose, Purpose::Data | Purpose::Attributes | Purpose::Properties);
        let default = limited.then(|| Right::from_letter(database.setting("DefaultRight")?));
        let cells = database.cell_rights_cube(cube).filter(|_| purpose == Purpose::Data);
        let mut everywhere = Right::None;
        for group in &self.groups {
            let mut role = group.right_to(purpose);
            let mut elements = Vec::new();
            match purpose {
                _ if limited => elements.extend(places().filter_map(|(place, dimension)| {
                    let limits = Limits::of(group.id, database, dimension)?;
                    Some((place, ElementLimits::Inherited(limits)))
                })),
                Purpose::Private => elements.push((OWNER_PLACE, ElementLimits::Owner(self.user))),
                Purpose::Shared if role == Right::Write => role = Right::Read,
                Purpose::Accounts if cube.id() == system::DATABASE_RIGHTS => role = Right::None,
                Purpose::Accounts if cube.id() == system::USER_PROPERTIES => {
                    let right = group.rights[RightObject::Password as usize];
                    elements.push((1, ElementLimits::Password(right)));
                }
                _ => {}
            }
            let group = GroupCells {
                id: group.id,
                role,
                database: self.cap(group, database),
                cube: group.cube_limit(database, cube),
                default: default.flatten().unwrap_or(Right::Delete),
                elements,
                cells: cells.filter(|cells| row(cells, group.id).next().is_some()),
            };
            if group.elements.is_empty() && group.cells.is_none() {
                everywhere = everywhere.max(within(role, group.limit(&[])));
            }
            groups.push(group);
        }
        if limited && database.setting("HideElements") == Some("Y") {
            hiding.extend(places().map(|(place, of)| (place, self.elements(database, of))));
            hiding.retain(|(_, elements)| elements.hides_any());
        }
        Ok(CellRights { space, purpose, everywhere, groups, hiding })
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
        self.reads_all() || self.meets(path, Right::Read.into())
    }

    /// Whether a valid path has an element that `HideElements` hides.
    pub fn hides(&self, path: &[ElementId]) -> bool {
        self.hiding.iter().any(|(place, elements)| elements.hides(path[*place]))
    }

    /// Takes the hidden elements out of the list for one place in a path.
    pub fn drop_hidden(&self, place: usize, ids: &mut Vec<ElementId>) {
        if let Some((_, elements)) = self.hiding.iter().find(|&&(at, _)| at == place) {
            ids.retain(|&id| !elements.hides(id));
        }
    }

    /// Whether only limits on its elements, or on passwords, keep the user from reading a cell.
    pub(super) fn bars_only_by_elements(&self, path: &[ElementId]) -> bool {
        let barred_otherwise = |group: &GroupCells<'_>| {
            let at = [group.id].iter().chain(path).copied().collect::<Path>();
            let cell = group.cells.and_then(|cells| limit(cells, &at));
            let mut elements = group.elements.iter();
            [Some(group.role), Some(group.database), group.cube, cell].contains(&Some(Right::None))
                || !elements.any(|(place, of)| of.get(path[*place]) == Some(Right::None))
        };
        self.purpose != Purpose::Private && !self.groups.iter().all(barred_otherwise)
    }

    /// Refuses unless the user may do this to the cell.
    #[inline]
    pub fn check(&self, path: &[ElementId], needed: impl Into<Demand>) -> Result<()> {
        let demand = self.demand(needed);
        if self.everywhere >= demand.right() {
            return Ok(());
        }
        self.space.kind(path)?;
        if self.meets(path, demand) { Ok(()) } else { Err(demand.refusal()) }
    }

    /// Only `cell data` has an S, so other cubes splash with what the limits must give.
    #[inline]
    pub(super) fn demand(&self, needed: impl Into<Demand>) -> Demand {
        let demand = needed.into();
        if self.purpose.object() == RightObject::CellData { demand } else { demand.limit.into() }
    }

    #[inline]
    pub(super) fn meets(&self, path: &[ElementId], demand: Demand) -> bool {
        let mut groups = self.groups.iter();
        groups.any(|group| group.role >= demand.role && group.limit(path) >= demand.limit)
    }
}
