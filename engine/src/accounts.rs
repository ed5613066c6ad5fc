//! Who may log in.

use palomino_protocol::{ElementId, ErrorCode, Result, password_digest};

use crate::database::system;
use crate::{Cell, Change, Model, Writes};

/// Identifies a user: an element of `#_USER_` in `System`.
pub type UserId = ElementId;

const PASSWORD: ElementId = 0;
const ADMIN_GROUP: ElementId = 0;

/// A password as `#_USER_USER_PROPERTIES` holds it.
pub(crate) fn stored_password(digest: &str) -> String {
    format!("\t1\t{digest}")
}

impl Model {
    /// The id of the user `admin`.
    pub const ADMIN: UserId = 0;

    /// The user with this name and password digest. Only members of the group `admin` get in.
    pub fn authenticate(&self, name: &str, digest: &str) -> Result<UserId> {
        let refused = || ErrorCode::AuthorizationFailed.because("wrong user name or password");
        let users = self.database(Self::SYSTEM)?.dimension(system::USERS)?.elements();
        let user = users.id_of(name).ok_or_else(refused)?;
        let holds = |cube, property, text: &str| -> Result<bool> {
            let cell = self.reader(Self::SYSTEM, cube)?.cell(&[user, property])?;
            Ok(cell == Cell::Text(Some(text.into())))
        };
        if !holds(system::USER_PROPERTIES, PASSWORD, &stored_password(digest))? {
            return Err(refused());
        }
        if !holds(system::USER_GROUP, ADMIN_GROUP, "1")? {
            return Err(ErrorCode::NotAuthorized.because("only the group admin may log in"));
        }
        Ok(user)
    }
}

impl Change {
    /// Gives a user a new password.
    pub fn set_password(user: UserId, password: &str) -> Self {
        let stored = stored_password(&password_digest(password.as_bytes()));
        let write = Writes::one(&[user, PASSWORD], stored.as_str());
        Self::Cells(Model::SYSTEM, system::USER_PROPERTIES, write.into())
    }
}
