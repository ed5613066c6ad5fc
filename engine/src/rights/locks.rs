//! Who may take a lock.

use super::guards::Purpose;
use super::{Right, Rights};
use crate::{Cube, Database};

impl Rights<'_> {
    /// Whether the user may write to a cube, leaving limits on elements and cells aside as Palo does.
    pub fn may_lock(&self, database: &Database, cube: &Cube) -> bool {
        self.admin
            || self.groups.iter().any(|group| {
                let role = group.right_to(Purpose::of(database, cube));
                let limit = group.cube_limit(database, cube).unwrap_or(Right::Delete);
                role.min(self.cap(group, database)).min(limit) >= Right::Write
            })
    }
}
