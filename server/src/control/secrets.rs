//! Which parts of a call must not be written down.

use palomino_engine::{Model, UserId};
use palomino_protocol::number;

use crate::api::Args;

/// What stands in the place of a secret.
pub const MASK: &str = "***";

/// The id of `#_USER_` in `System`.
const USERS: u32 = 0;

/// The cubes of `System` that hold only memberships and rights, with their ids.
const HARMLESS_CUBES: [(u32, &str); 6] = [
    (1, "#_USER_GROUP"),
    (2, "#_ROLE_RIGHT_OBJECT"),
    (3, "#_GROUP_ROLE"),
    (4, "#_ROLE_ROLE_PROPERTIES"),
    (5, "#_GROUP_GROUP_PROPERTIES"),
    (6, "#_GROUP_DATABASE_DATA"),
];

pub fn user_name(model: &Model, user: UserId) -> Option<&str> {
    let users = model.database(Model::SYSTEM).ok()?.dimension(USERS).ok()?;
    Some(users.elements().get(user)?.name())
}

/// Whether a parameter is a session or a password, even one that is misspelt and so ignored.
#[inline]
pub fn is_credential(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"sid")
        || name.windows(4).any(|part| part.eq_ignore_ascii_case(b"pass"))
}

/// Whether a parameter holds the contents of cells.
pub fn holds_cells(name: &[u8]) -> bool {
    matches!(name, b"value" | b"values" | b"condition" | b"view_subsets")
}

/// Whether a call may read or write passwords as cells: users' in `System`, or settings in `Config`.
///
/// It is judged by the parameters alone, so that a call that fails is masked too.
pub fn touches_passwords(path: &[u8], args: &Args<'_>) -> bool {
    if !(path.starts_with(b"/cell/") || matches!(path, b"/dimension/dfilter" | b"/view/calculate"))
    {
        return false;
    }
    let database = (args.filled("database"), args.get("name_database"));
    if is(database, Model::SYSTEM, "System") {
        let cube = (args.filled("cube"), args.get("name_cube"));
        return !HARMLESS_CUBES.iter().any(|&(id, name)| is(cube, id, name));
    }
    is(database, Model::CONFIG, "Config")
}

fn is(given: (Option<&[u8]>, Option<&[u8]>), id: u32, name: &str) -> bool {
    match given {
        // Palo takes what is no number for 0.
        (Some(given), _) => number::parse_id(given).unwrap_or(0) == id,
        (None, given) => given.is_some_and(|given| given.eq_ignore_ascii_case(name.as_bytes())),
    }
}
