//! Copies and goal seeks that Palo gets wrong.

use palomino_engine::{Cell, CellKind, Space};

use super::{Found, Hazard};
use crate::api::{Call, paths};

pub fn check_copy(call: &Call<'_>) -> Found {
    let locked = Some(paths::locked(call.args)).filter(|locked| !locked.is_empty())?;
    let (database, cube) = call.cube().ok()?;
    let reader = call.rights.reader(database, cube).ok()?;
    let space = reader.space();
    let target = paths::path_in(call.args, ["path_to", "name_path_to"], space).ok()??;
    let leaves = space.leaves(&target);
    flag!(
        locked.iter().any(|path| {
            space.kind(path) == Ok(CellKind::Base)
                && leaves.iter().zip(path).all(|(leaves, &id)| leaves.contains(id))
                && matches!(reader.cell(path), Ok(Cell::Number(Some(_))))
        }),
        WrongData,
        "copy-onto-locked",
        "Palo fails a copy whose target holds a filled cell of locked_paths; copy around it"
    );
    None
}

pub fn check_goal_seek(call: &Call<'_>) -> Found {
    let (database, cube) = call.cube().ok()?;
    let space = Space::new(database, cube).ok()?;
    let path = paths::path(call.args, &space).ok()??;
    let mut families = space.dimensions().iter().zip(path).filter_map(|(dimension, id)| {
        let parent = *dimension.elements().get(id)?.parents().first()?;
        Some((id, dimension.elements().get(parent)?.children()))
    });
    if call.args.integer("type").unwrap_or(0) == 0 {
        flag!(
            families.any(|(_, siblings)| siblings.len() > 2),
            WrongData,
            "goal-seek-many-siblings",
            "Palo spreads a complete goal seek erratically over three or more siblings; use type 2"
        );
        return None;
    }
    flag!(
        call.args.get("area").is_none(),
        WrongData,
        "goal-seek-named-area",
        "Palo ignores name_area in a goal seek; give area by ids"
    );
    flag!(
        families.any(|(id, siblings)| !siblings.contains(&(id, 1.0))),
        WrongData,
        "goal-seek-own-weight",
        "Palo ignores the cell's own weight in a goal seek, so its parent moves; write the siblings"
    );
    None
}
