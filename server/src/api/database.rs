//! The calls under `/database/`.

use palomino_engine::{Change, Database};
use palomino_protocol::{ErrorCode, Result};

use super::{Call, Reply};

pub fn info(call: &Call<'_>) -> Result<Reply> {
    Ok(describe(call, call.database()?))
}

pub fn dimensions(call: &Call<'_>) -> Result<Reply> {
    let database = call.database()?;
    let shown = database.dimensions().filter(|dimension| {
        call.args.shows(dimension.kind(), "show_info")
            && call.rights.lists_dimension(database, dimension)
    });
    Ok(Reply::about_database(database).dimensions(call, database, shown))
}

pub fn cubes(call: &Call<'_>) -> Result<Reply> {
    let database = call.database()?;
    let shown = database.cubes().filter(|cube| {
        call.args.shows(cube.kind(), "show_info") && call.rights.lists_cube(database, cube)
    });
    Reply::about_database(database).cubes(call, database, shown)
}

pub fn create(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    let name = new_name(call)?;
    if let Some(file) = super::saving::backup_file(call)? {
        return Ok(describe(call, &super::saving::restore(call, file, &name)?));
    }
    let model =
        call.commit(&Change::CreateDatabase { name: name.clone(), kind: call.args.object_type() })?;
    Ok(describe(call, model.database_named(&name)?))
}

pub fn rename(call: &Call<'_>) -> Result<Reply> {
    let id = call.database_loaded_or_not()?.id();
    Ok(describe(call, call.commit(&Change::RenameDatabase(id, new_name(call)?))?.database(id)?))
}

pub fn destroy(call: &Call<'_>) -> Result<Reply> {
    let model = call.commit(&Change::DestroyDatabase(call.database_loaded_or_not()?.id()))?;
    Ok(Reply::about_server(&model).done())
}

fn new_name(call: &Call<'_>) -> Result<String> {
    call.args.text("new_name", ErrorCode::InvalidDatabaseName).map(str::to_owned)
}

fn describe(call: &Call<'_>, database: &Database) -> Reply {
    Reply::about_database(database).databases(call, [database])
}
