//! Which role right guards which database, dimension and cube.

use palomino_protocol::{ObjectType, Result};

use super::{Group, Right, RightObject, Rights, limit};
use crate::database::{builtin, system};
use crate::{Cube, Database, Dimension};

/// What a cube holds, as far as rights care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Data,
    UserInfo,
    Attributes,
    Properties,
    Configuration,
    /// Subsets or views for everyone.
    Shared,
    /// Subsets or views of single users.
    Private,
    /// Rights within a database.
    Limits,
    /// Users, memberships and rights in `System`.
    Accounts,
    /// The log, sessions, jobs and licences.
    Monitoring,
}

impl Purpose {
    pub fn of(database: &Database, cube: &Cube) -> Self {
        let starts = |prefix: &str| cube.name().starts_with(prefix);
        match cube.kind() {
            ObjectType::Normal => Self::Data,
            ObjectType::UserInfo => Self::UserInfo,
            ObjectType::Attribute if cube.dimensions().ends_with(&[builtin::CELL_PROPERTIES]) => {
                Self::Properties
            }
            ObjectType::Attribute => Self::Attributes,
            _ if database.kind() == ObjectType::System => {
                if cube.id() <= system::DATABASE_RIGHTS {
                    Self::Accounts
                } else {
                    Self::Monitoring
                }
            }
            _ if starts("#_GROUP_") => Self::Limits,
            _ if starts("#_CONFIGURATION") => Self::Configuration,
            _ if cube.name().ends_with("_LOCAL") => Self::Private,
            _ => Self::Shared,
        }
    }

    /// The role right that guards the cells.
    pub fn object(self) -> RightObject {
        match self {
            Self::Data | Self::Properties => RightObject::CellData,
            Self::UserInfo => RightObject::UserInfo,
            Self::Attributes => RightObject::Element,
            Self::Configuration | Self::Monitoring => RightObject::System,
            Self::Shared | Self::Private => RightObject::SubsetView,
            Self::Limits | Self::Accounts => RightObject::Rights,
        }
    }
}

impl Group {
    /// Everyone may read the configuration.
    pub(super) fn right_to(&self, purpose: Purpose) -> Right {
        let least = if purpose == Purpose::Configuration { Right::Read } else { Right::None };
        self.rights[purpose.object() as usize].max(least)
    }

    /// The group's entry in `#_GROUP_CUBE_DATA`.
    pub(super) fn cube_limit(&self, database: &Database, cube: &Cube) -> Option<Right> {
        let limits = database.cube(builtin::CUBE_RIGHTS).ok();
        let limits =
            limits.filter(|of| !of.texts.is_empty() && cube.kind() == ObjectType::Normal)?;
        let listed = database.dimension(builtin::CUBES).ok()?.elements();
        limit(limits, &[self.id, listed.id_of(cube.name())?])
    }
}

/// The role right that guards a dimension's elements.
fn element_object(dimension: &Dimension) -> RightObject {
    match (dimension.kind(), dimension.name()) {
        (ObjectType::UserInfo, _) => RightObject::UserInfo,
        (ObjectType::Virtual, _) => RightObject::System,
        (ObjectType::System, "#_USER_") => RightObject::User,
        (ObjectType::System, "#_GROUP_") => RightObject::Group,
        (ObjectType::System, "#_ROLE_") => RightObject::Rights,
        (ObjectType::System, "#_SUBSET_" | "#_VIEW_") => RightObject::SubsetView,
        _ => RightObject::Element,
    }
}

impl Rights<'_> {
    /// Refuses a user who may not enter a database.
    #[inline]
    pub fn check_database(&self, database: &Database) -> Result<()> {
        self.check(RightObject::Database, Right::Read, Some(database))?;
        if database.kind() == ObjectType::System {
            self.check(RightObject::Rights, Right::Read, None)?;
        }
        Ok(())
    }

    /// Whether a dimension is listed.
    pub fn lists_dimension(&self, database: &Database, dimension: &Dimension) -> bool {
        dimension.kind() != ObjectType::UserInfo
            || self.role(RightObject::UserInfo, Some(database)) >= Right::Read
    }

    /// Refuses a user who may not rename (W) or destroy (D) a dimension of this type.
    pub fn check_dimension(&self, of: &Database, kind: ObjectType, needed: Right) -> Result<()> {
        let user_info = kind == ObjectType::UserInfo;
        let object = if user_info { RightObject::UserInfo } else { RightObject::Dimension };
        self.check(object, needed, Some(of))
    }

    /// The role right to a dimension's elements, before limits on single ones.
    pub fn element_role(&self, database: &Database, dimension: &Dimension) -> Right {
        let object = element_object(dimension);
        let right = self.role(object, Some(database));
        // Private subsets lie in cubes over the users, so their owners may list users and groups.
        let for_subsets = matches!(object, RightObject::User | RightObject::Group)
            && self.role(RightObject::SubsetView, Some(database)) >= Right::Read;
        if for_subsets { right.max(Right::Read) } else { right }
    }

    /// Refuses a user who may not do this to a dimension's elements.
    pub fn check_elements(
        &self,
        database: &Database,
        dimension: &Dimension,
        needed: Right,
    ) -> Result<()> {
        let allowed = if needed > Right::Read {
            // The model has its own refusal for these, whoever asks.
            dimension.policy.frozen && database.kind() != ObjectType::System
        } else {
            (dimension.kind(), dimension.name()) == (ObjectType::System, "#_CONFIGURATION_")
        };
        if allowed || self.element_role(database, dimension) >= needed {
            return Ok(());
        }
        self.check(element_object(dimension), needed, Some(database))
    }

    /// Whether a cube is listed.
    pub fn lists_cube(&self, database: &Database, cube: &Cube) -> bool {
        match Purpose::of(database, cube) {
            _ if self.admin => true,
            Purpose::Accounts if cube.id() == system::DATABASE_RIGHTS => false,
            purpose
            @ (Purpose::UserInfo | Purpose::Shared | Purpose::Private | Purpose::Limits) => {
                self.role(purpose.object(), Some(database)) >= Right::Read
            }
            _ => true,
        }
    }

    /// Refuses a user who may not name a cube. Users' own cubes refuse cell by cell instead.
    #[inline]
    pub fn check_cube_access(&self, database: &Database, cube: &Cube) -> Result<()> {
        if self.admin {
            return Ok(());
        }
        match Purpose::of(database, cube) {
            Purpose::Data | Purpose::UserInfo | Purpose::Configuration => Ok(()),
            purpose => self.check(purpose.object(), Right::Read, Some(database)),
        }
    }

    /// Refuses a user who may not rename (W) or destroy (D) a cube.
    pub fn check_cube(&self, database: &Database, cube: &Cube, needed: Right) -> Result<()> {
        // Palo asks for `user` here, where one would expect `user info`.
        let user_info = cube.kind() == ObjectType::UserInfo;
        let object = if user_info { RightObject::User } else { RightObject::Cube };
        self.check(object, needed, Some(database))
    }

    /// Refuses a user whose roles do not allow this on any cell of a cube.
    pub fn check_cells(&self, database: &Database, cube: &Cube, needed: Right) -> Result<()> {
        if needed <= Right::Read {
            self.check(RightObject::Cube, Right::Read, Some(database))?;
            return self.check_cube_access(database, cube);
        }
        match Purpose::of(database, cube) {
            Purpose::Data => self.check(RightObject::CellData, needed, None),
            purpose => {
                let needed = if needed == Right::Splash { Right::Write } else { needed };
                self.check(purpose.object(), needed, Some(database))
            }
        }
    }

    /// The right that `show_permission` gives for a cube.
    pub fn cube_permission(&self, database: &Database, cube: &Cube) -> Right {
        if self.admin {
            return Right::Delete;
        }
        let rights = self.groups.iter().map(|group| {
            let role = group.rights[RightObject::Cube as usize];
            let role = role.min(group.right_to(Purpose::of(database, cube)));
            // Palo shows no trace of a limit of W.
            let limit = group.cube_limit(database, cube).filter(|&limit| limit < Right::Write);
            role.min(self.cap(group, database)).min(limit.unwrap_or(Right::Delete))
        });
        rights.max().unwrap_or_default()
    }
}
