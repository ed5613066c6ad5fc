//! Palo's `System`, which is poured into ours by name, since the engine knows its objects by id.

use std::collections::HashMap;

use palomino_engine::{
    Change, Cube, DatabaseChange, Dimension, ElementEdit, Model, stored_password,
};
use palomino_protocol::{DimensionId, ElementId, Result, Value, password_digest};

use super::structure::{Placement, Structure};

/// The dimensions whose elements keep their ids.
const LISTS: [&str; 4] = ["#_USER_", "#_GROUP_", "#_ROLE_", DATABASES];
pub const DATABASES: &str = "#_DATABASE_";

/// Comes before an MD5 digest in a password cell.
const DIGEST: &str = "\t1\t";

/// That of `_internal_suite`, an administrator. It is the same in every Palo, so it must open nothing.
const SUITE_DIGEST: &str = "532c8c43eb3a23e95d49aec74df0a457";

/// Stands for an object that our `System` does not have.
pub const UNKNOWN: u32 = u32::MAX;

/// For some of our dimensions, the name that each id has in the files.
pub type Names = HashMap<DimensionId, HashMap<ElementId, String>>;

impl Structure {
    /// Takes over the users, groups and roles.
    pub fn add_accounts(self, model: &mut Model) -> Result<(Placement, Names)> {
        let system = model.database(Model::SYSTEM)?.clone();
        let (mut placement, mut names) = (Placement::default(), Names::new());
        for (theirs, (image, rows)) in self.dimensions {
            let ours = system.dimension_named(&image.name).ok();
            placement.dimensions.0.insert(theirs, ours.map_or(UNKNOWN, Dimension::id));
            let Some(ours) = ours else { continue };
            if LISTS.contains(&ours.name()) {
                model.replace_system_elements(ours.id(), rows, image.next_element)?;
                continue;
            }
            if !ours.image().frozen {
                let new = rows.iter().filter(|row| ours.element_id(&row.name).is_err());
                let create =
                    new.map(|row| ElementEdit::Create { name: row.name.clone(), text: row.text });
                *model = model.apply(&edit_system(ours.id(), create.collect()))?;
            }
            names
                .insert(ours.id(), rows.iter().map(|row| (row.id, row.name.to_string())).collect());
        }
        for (theirs, image) in self.cubes {
            let dimensions: Vec<_> =
                image.dimensions.iter().map(|&id| placement.dimensions.of(id)).collect();
            let ours = system.cube_named(&image.name).ok().filter(|ours| {
                ours.dimensions() == dimensions
                    && image.kind != palomino_protocol::ObjectType::Virtual
            });
            placement.cubes.0.insert(theirs, ours.map_or(UNKNOWN, Cube::id));
        }
        Ok((placement, names))
    }
}

/// What to store for one of Palo's password cells, which hold plain text or a bare digest.
pub fn hashed(password: &Value) -> Result<Value> {
    let Value::Text(text) = password else { return Ok(password.clone()) };
    if text.strip_prefix(DIGEST) == Some(SUITE_DIGEST) {
        return Ok(Value::from(""));
    }
    if text.is_empty() || text.starts_with(DIGEST) {
        return stored_password(text).map(|stored| stored.as_str().into());
    }
    // Only as a digest is a default password known for one.
    hashed(&format!("{DIGEST}{}", password_digest(text.as_bytes())).as_str().into())
}

pub fn edit_system(dimension: DimensionId, edits: Vec<ElementEdit>) -> Change {
    Change::Database(Model::SYSTEM, DatabaseChange::Elements(dimension, edits))
}
