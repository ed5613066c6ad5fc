//! The dimensions and cubes that every database has from the start.

use std::sync::Arc;

use palomino_protocol::ObjectType::{Attribute, System};
use palomino_protocol::{CubeId, DimensionId, ElementId, ObjectType, Result};

use super::system;
use crate::dimension::{Loss, Policy};
use crate::model::token_after;
use crate::{Database, ElementEdit, Writes};

pub const USERS: DimensionId = 0;
pub const GROUPS: DimensionId = 1;
pub const CUBES: DimensionId = 3;
pub const DIMENSIONS: DimensionId = 6;
pub const CELL_PROPERTIES: DimensionId = 12;
pub const CUBE_RIGHTS: CubeId = 2;
const CONFIGURATION: CubeId = 3;
pub const PROPERTY_RIGHTS: CubeId = 10;

/// The id of the last built-in setting. Those before it are switches.
pub const DEFAULT_RIGHT: ElementId = 2;

pub const OPEN: Policy = Policy { frozen: false, all_text: false, protected: 0 };
pub const FROZEN: Policy = Policy { frozen: true, ..OPEN };
pub const TEXT: Policy = Policy { all_text: true, ..OPEN };

/// The dimensions that show those of `System`, with their ids here and there.
const MIRRORS: [(DimensionId, DimensionId); 2] = [(USERS, system::USERS), (GROUPS, system::GROUPS)];

/// Fills an empty database. The order of the steps gives Palo's ids.
pub fn fill(database: &mut Database, system: &Database) -> Result<()> {
    for name in ["#_USER_", "#_GROUP_", "#_CUBE_PROPERTIES_"] {
        add_dimension(database, name, System, FROZEN, "")?;
    }
    add_list(database, "#_CUBE_", FROZEN)?;
    database.add_cube("#_GROUP_CUBE_DATA", System, &[GROUPS, CUBES])?;
    let settings = "ClientCache,HideElements,DefaultRight";
    let policy = Policy { protected: DEFAULT_RIGHT + 1, ..TEXT };
    let settings = add_dimension(database, "#_CONFIGURATION_", System, policy, settings)?;
    database.add_cube("#_CONFIGURATION", System, &[settings])?;
    add_list(database, "#_DIMENSION_", FROZEN)?;
    let subsets = add_list(database, "#_SUBSET_", TEXT)?;
    let views = add_list(database, "#_VIEW_", TEXT)?;
    let properties = "#_Rights,FormatString,CellNote";
    add_dimension(
        database,
        "#_CELL_PROPERTIES_",
        Attribute,
        Policy { protected: 3, ..OPEN },
        properties,
    )?;
    database.add_element_rights(CELL_PROPERTIES)?;
    database.add_cube("#_SUBSET_LOCAL", System, &[DIMENSIONS, USERS, subsets])?;
    database.add_cube("#_SUBSET_GLOBAL", System, &[DIMENSIONS, subsets])?;
    database.add_cube("#_VIEW_LOCAL", System, &[CUBES, USERS, views])?;
    database.add_cube("#_VIEW_GLOBAL", System, &[CUBES, views])?;
    follow(database, system)?;
    fill_default_rights(database)
}

/// Sets `DefaultRight`, and each group's right to the property `#_Rights`, where they are empty.
pub fn fill_default_rights(database: &mut Database) -> Result<()> {
    let groups = database.dimension(GROUPS)?.elements().ids();
    let mut cells: Vec<_> = groups.map(|group| (PROPERTY_RIGHTS, vec![group, 0], "R")).collect();
    cells.push((CONFIGURATION, vec![DEFAULT_RIGHT], "D"));
    for (cube, path, right) in cells {
        if !database.cube(cube)?.texts.contains_key(&path[..]) {
            set_text(database, cube, &path, right)?;
        }
    }
    Ok(())
}

/// Shows `System`'s current users and groups in another database.
pub fn follow(database: &mut Database, system: &Database) -> Result<()> {
    for (here, there) in MIRRORS {
        let (old, new) = (database.dimension(here)?.elements.clone(), system.dimension(there)?);
        if !Arc::ptr_eq(&old, &new.elements) {
            let mirror = database.dimensions.get_mut(here)?;
            (mirror.elements, mirror.token) = (new.elements.clone(), new.token);
            database.token = token_after(database.token);
            database.drop_lost_cells(here, &Loss::between(&old, &new.elements, old.ids()))?;
        }
    }
    Ok(())
}

fn add_list(database: &mut Database, name: &str, policy: Policy) -> Result<DimensionId> {
    let id = add_dimension(database, name, System, policy, "")?;
    database.add_attributes(id)?;
    Ok(id)
}

pub(super) fn add_dimension(
    database: &mut Database,
    name: &str,
    kind: ObjectType,
    policy: Policy,
    elements: &str,
) -> Result<DimensionId> {
    let id = database.add_dimension(name, kind)?;
    database.dimensions.get_mut(id)?.policy = policy;
    add_elements(database, id, elements)?;
    Ok(id)
}

/// Adds the elements that `names` lists between commas. They are text, unless marked with a `+`.
pub(super) fn add_elements(database: &mut Database, id: DimensionId, names: &str) -> Result<()> {
    let edit =
        |name: &str| name.strip_prefix('+').map_or(ElementEdit::text(name), ElementEdit::numeric);
    database.edit_elements(id, &names.split_terminator(',').map(edit).collect::<Vec<_>>())
}

pub(super) fn set_text(
    database: &mut Database,
    cube: CubeId,
    path: &[ElementId],
    text: &str,
) -> Result<()> {
    database.write(cube, &Writes::one(path, text).into())
}
