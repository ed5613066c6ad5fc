//! What a user may see and do.
//!
//! Rights are ordinary text cells of `System` and of each database's rights cubes, so they are
//! saved, renamed and dropped as any cells are. They are worked out for each call from the model
//! that it runs on, and only as far as it asks. There is no cache to go stale.

mod areas;
mod cells;
mod changes;
mod elements;
mod entries;
mod guards;
mod locks;
pub(crate) mod password;
mod reader;
mod right;

use palomino_protocol::{CubeId, ElementId, Error, ErrorCode, ObjectType, Result};
use smallvec::SmallVec;

pub use cells::{CellRights, Demand};
pub use elements::ElementRights;
pub use password::{Cost, stored_password};
pub use reader::{Properties, UserReader};
pub use right::{Right, RightObject};

use crate::database::system::{self, ADMIN, RIGHT_OBJECT_COUNT};
use crate::{Cube, Database, Model, Path, UserId};

/// The cubes of memberships, each with the one that says which of its members are inactive.
const GROUPS_OF_USER: (CubeId, CubeId) = (system::USER_GROUP, system::GROUP_PROPERTIES);
const ROLES_OF_GROUP: (CubeId, CubeId) = (system::GROUP_ROLE, system::ROLE_PROPERTIES);

/// The rights of one user in one model.
#[derive(Clone, Debug)]
pub struct Rights<'a> {
    model: &'a Model,
    system: &'a Database,
    user: UserId,
    /// Members of the group `admin` are never limited, so their `groups` are not looked up.
    admin: bool,
    groups: SmallVec<[Group; 2]>,
}

/// An active group, with the best rights of its active roles.
#[derive(Clone, Debug)]
struct Group {
    id: ElementId,
    rights: [Right; RIGHT_OBJECT_COUNT],
}

impl Model {
    /// The rights of a user. It is an error if the user has been deleted.
    pub fn rights(&self, user: UserId) -> Result<Rights<'_>> {
        let system = self.database(Self::SYSTEM)?;
        let mut rights = Rights { model: self, system, user, admin: true, groups: SmallVec::new() };
        if user != Self::ADMIN {
            if system.dimension(system::USERS)?.elements().get(user).is_none() {
                return Err(ErrorCode::InvalidSession.because("the user has been deleted"));
            }
            rights.groups = groups(system, user)?;
            rights.admin = rights.groups.iter().any(|group| group.id == ADMIN);
        }
        Ok(rights)
    }

    /// The rights of someone who has not logged in: none.
    pub fn no_rights(&self) -> Result<Rights<'_>> {
        let (system, groups) = (self.database(Self::SYSTEM)?, SmallVec::new());
        Ok(Rights { model: self, system, user: UserId::MAX, admin: false, groups })
    }
}

/// The active groups of a user, or the active roles of a group.
fn active(
    system: &Database,
    (members, properties): (CubeId, CubeId),
    of: ElementId,
) -> Result<impl Iterator<Item = ElementId>> {
    let (members, properties) = (system.cube(members)?, system.cube(properties)?);
    let ids = row(members, of).filter(|&(_, text)| text == "1").map(|(path, _)| path[1]);
    Ok(ids.filter(|&id| text(properties, &[id, 0]) != Some("1")))
}

fn groups(system: &Database, user: UserId) -> Result<SmallVec<[Group; 2]>> {
    let mut groups = SmallVec::new();
    for id in active(system, GROUPS_OF_USER, user)? {
        let mut roles = active(system, ROLES_OF_GROUP, id)?.peekable();
        if roles.peek().is_none() {
            continue;
        }
        let (mut rights, granted) =
            ([Right::None; RIGHT_OBJECT_COUNT], system.cube(system::ROLE_RIGHTS)?);
        for (path, letter) in roles.flat_map(|role| row(granted, role)) {
            if let Some(best) = rights.get_mut(path[1] as usize) {
                *best = Right::from_letter(letter).unwrap_or_default().max(*best);
            }
        }
        groups.push(Group { id, rights });
    }
    Ok(groups)
}

/// The texts whose paths start with this element.
fn row(cube: &Cube, first: ElementId) -> impl Iterator<Item = (&Path, &str)> {
    let texts = cube.texts.range(Path::from_slice(&[first])..);
    texts.take_while(move |(path, _)| path[0] == first).map(|(path, text)| (path, text.as_str()))
}

fn text<'a>(cube: &'a Cube, path: &[ElementId]) -> Option<&'a str> {
    cube.texts.get(path).map(compact_str::CompactString::as_str)
}

/// The right that a rights cube sets at a path, if it sets one.
fn limit(cube: &Cube, path: &[ElementId]) -> Option<Right> {
    Right::from_letter(text(cube, path)?)
}

impl Rights<'_> {
    /// Whose rights these are.
    pub fn user(&self) -> UserId {
        self.user
    }

    /// Whether the user is in the group `admin`, which nothing limits.
    #[inline]
    pub fn is_admin(&self) -> bool {
        self.admin
    }

    /// Whether any active group gives the user an active role.
    pub(crate) fn has_role(&self) -> bool {
        self.admin || !self.groups.is_empty()
    }

    /// The ids and names of the user's active groups.
    pub fn memberships(&self) -> Result<Vec<(ElementId, &str)>> {
        let groups = self.system.dimension(system::GROUPS)?;
        let ids = active(self.system, GROUPS_OF_USER, self.user)?;
        ids.map(|id| Ok((id, groups.element(id)?.name()))).collect()
    }

    /// The name of each built-in right object, with the best right that the user's roles give.
    pub fn roles(&self) -> Result<Vec<(&str, Right)>> {
        let objects = self.system.dimension(system::RIGHT_OBJECTS)?;
        let named = |id| Ok((objects.element(id as ElementId)?.name(), self.best(id, None)));
        (0..RIGHT_OBJECT_COUNT).map(named).collect()
    }

    /// The best right that the user's roles give, within the limit on a database if one is given.
    pub fn role(&self, object: RightObject, database: Option<&Database>) -> Right {
        self.best(object as usize, database)
    }

    fn best(&self, object: usize, database: Option<&Database>) -> Right {
        if self.admin {
            let splashes = object == RightObject::CellData as usize;
            return if splashes { Right::Splash } else { Right::Delete };
        }
        let rights = self.groups.iter().map(|group| {
            let cap = database.map_or(Right::Delete, |database| self.cap(group, database));
            within(group.rights[object], cap)
        });
        rights.max().unwrap_or_default()
    }

    /// Refuses a user whose [`role`](Self::role) right is less than `needed`.
    #[inline]
    pub fn check(
        &self,
        object: RightObject,
        needed: Right,
        database: Option<&Database>,
    ) -> Result<()> {
        if self.admin || self.role(object, database) >= needed {
            return Ok(());
        }
        let objects = self.system.dimension(system::RIGHT_OBJECTS)?;
        let name = objects.element(object as ElementId)?.name();
        let place = database.map(|database| format!(" in database {:?}", database.name()));
        Err(refusal(needed, &format!("{name:?}{}", place.unwrap_or_default())))
    }

    /// A group's entry in `#_GROUP_DATABASE_DATA`.
    fn cap(&self, group: &Group, database: &Database) -> Right {
        let set = || {
            let limits = self.system.cube(system::DATABASE_RIGHTS).ok();
            let limits = limits.filter(|cube| !cube.texts.is_empty())?;
            let listed = self.system.dimension(system::DATABASES).ok()?.elements();
            limit(limits, &[group.id, listed.id_of(database.name())?])
        };
        set().filter(|_| database.kind() != ObjectType::System).unwrap_or(Right::Delete)
    }
}

/// A role's right under a limit. Limits go up to D, which takes nothing away.
#[inline]
fn within(role: Right, limit: Right) -> Right {
    if limit >= Right::Delete { role } else { role.min(limit) }
}

#[cold]
fn refusal(needed: Right, what: &str) -> Error {
    ErrorCode::NotAuthorized
        .because(format!("this takes the right {needed} to {what}; ask an administrator for it"))
}
