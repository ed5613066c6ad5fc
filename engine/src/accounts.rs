//! Who may log in.

use palomino_protocol::{CubeId, DatabaseId, ElementId, ErrorCode, Result};

use crate::database::system;
use crate::rights::password::{self, Cost};
use crate::{Change, Model, Writes};

/// Identifies a user: an element of `#_USER_` in `System`.
pub type UserId = ElementId;

impl Model {
    /// The id of the user `admin`.
    pub const ADMIN: UserId = system::ADMIN;

    /// The user with this name, in any case.
    pub fn user_named(&self, name: &str) -> Option<UserId> {
        self.database(Self::SYSTEM).ok()?.dimension(system::USERS).ok()?.elements().id_of(name)
    }

    /// The name of a user.
    pub fn user_name(&self, user: UserId) -> Result<&str> {
        Ok(self.database(Self::SYSTEM)?.dimension(system::USERS)?.element(user)?.name())
    }

    /// The user with this name and password digest, who must be active and have a role.
    pub fn authenticate(&self, name: &str, digest: &str) -> Result<UserId> {
        let user = self.user_named(name).filter(|&user| {
            let stored = self.user_property(user, system::PASSWORD);
            stored.is_some_and(|stored| password::verify(stored, digest))
                && self.user_property(user, system::INACTIVE) != Some("1")
        });
        let user = user
            .ok_or_else(|| ErrorCode::AuthorizationFailed.because("wrong user name or password"))?;
        if !self.rights(user)?.has_role() {
            return Err(ErrorCode::NotAuthorized
                .because("the user is in no active group that has an active role"));
        }
        Ok(user)
    }

    /// Whether a user still has one of the passwords that every Palo starts with.
    pub fn has_default_password(&self, user: UserId) -> bool {
        self.user_property(user, system::PASSWORD).is_some_and(password::is_default)
    }

    /// Whether a cell holds a user's password.
    pub fn is_password(database: DatabaseId, cube: CubeId, path: &[ElementId]) -> bool {
        (database, cube) == (Self::SYSTEM, system::USER_PROPERTIES)
            && path.get(1) == Some(&system::PASSWORD)
    }

    fn user_property(&self, user: UserId, property: ElementId) -> Option<&str> {
        let cube = self.database(Self::SYSTEM).ok()?.cube(system::USER_PROPERTIES).ok()?;
        cube.texts.get(&[user, property][..]).map(compact_str::CompactString::as_str)
    }
}

impl Change {
    /// Gives a user a new password. The change holds only a salted hash of it.
    pub fn set_password(user: UserId, password: &[u8], cost: Cost) -> Result<Self> {
        let stored = password::hash_plain(password, cost)?;
        let write = Writes::one(&[user, system::PASSWORD], stored.as_str());
        Ok(Self::Cells(Model::SYSTEM, system::USER_PROPERTIES, write.into()))
    }
}
