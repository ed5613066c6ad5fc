//! The calls under `/cube/`.

use std::sync::atomic::{AtomicU32, Ordering};

use palomino_engine::{
    CellChange, Change, Cube, Database, DatabaseChange, Right, RightObject, Space,
};
use palomino_protocol::{DimensionId, ErrorCode, Result, list};

use super::args::{self, missing};
use super::reply::Token;
use super::{Call, Reply};

pub fn info(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    describe(call, database, cube)
}

pub fn create(call: &Call<'_>) -> Result<Reply> {
    let database = call.database()?;
    let name = valid_name(call.args.required("new_name")?)?;
    let (kind, dimensions) = (call.args.object_type(), dimension_ids(call, database)?);
    let database = call.restructure(
        database,
        DatabaseChange::CreateCube { name: name.clone(), kind, dimensions },
    )?;
    describe(call, &database, database.cube_named(&name)?)
}

fn dimension_ids(call: &Call<'_>, database: &Database) -> Result<Vec<DimensionId>> {
    call.rights.check(RightObject::Dimension, Right::Read, Some(database))?;
    if let Some(ids) = call.args.get("dimensions") {
        return args::ids(ids, "dimensions");
    }
    let names =
        call.args.get("name_dimensions").ok_or_else(|| missing("dimensions or name_dimensions"))?;
    let id =
        |name| Ok(database.dimension_named(args::utf8(name, ErrorCode::DimensionNotFound)?)?.id());
    list::split_terminated(names, b',').map(id).collect()
}

pub fn rename(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let Some(name) = call.args.get("new_name") else { return describe(call, database, cube) };
    let database =
        call.restructure(database, DatabaseChange::RenameCube(cube.id(), valid_name(name)?))?;
    describe(call, &database, database.cube(cube.id())?)
}

pub fn clear(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let change = if call.args.flag("complete") {
        CellChange::ClearAll
    } else if cube.filled_cells() == 0 && call.args.get("area").is_some() {
        // Palo does not look at the area of an empty cube.
        return describe(call, database, cube);
    } else {
        let area = call.area(&Space::new(database, cube)?, &call.rights.cells(database, cube)?)?;
        CellChange::Clear(area.ok_or_else(|| missing("area, name_area or complete=1"))?)
    };
    let model = call.commit(&Change::Cells(database.id(), cube.id(), change))?;
    let database = model.database(database.id())?;
    describe(call, database, database.cube(cube.id())?)
}

pub fn destroy(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    Ok(Reply::about_database(&call.restructure(database, DatabaseChange::DestroyCube(cube.id()))?)
        .done())
}

fn valid_name(name: &[u8]) -> Result<String> {
    args::utf8(name, ErrorCode::InvalidCubeName).map(str::to_owned)
}

fn describe(call: &Call<'_>, database: &Database, cube: &Cube) -> Result<Reply> {
    /// Without `ClientCache`, a token that never repeats keeps clients from caching cells.
    static NEVER_THE_SAME: AtomicU32 = AtomicU32::new(1 << 30);
    let cache_token = match database.setting("ClientCache") {
        Some("Y") => database.token().wrapping_add(cube.data_token()),
        _ => NEVER_THE_SAME.fetch_add(1, Ordering::Relaxed),
    };
    let mut reply = Reply::about_cube_in(database).cubes(call, database, [cube])?;
    reply.tokens.push((Token::ClientCache, cache_token % (1 << 31)));
    Ok(reply)
}
