//! The calls that save, load, unload and shut down.

use palomino_engine::{Change, StatusChange};
use palomino_protocol::Result;

use super::{Call, Reply};

pub fn save_server(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    if call.args.flag("complete") {
        call.commit(&Change::Status(StatusChange::SaveAll))?;
    }
    Ok(Reply::about_server(call.model).done())
}

/// What is in memory is what is stored, so there is nothing to read again.
pub fn load_server(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    call.commit(&Change::Status(StatusChange::SaveAll))?;
    Ok(Reply::about_server(call.model).done())
}

pub fn shutdown(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    call.shared.shutdown.send_replace(true);
    Ok(Reply::about_server(call.model).done())
}

pub fn save_database(call: &Call<'_>) -> Result<Reply> {
    let id = call.database()?.id();
    let change = if call.args.flag("complete") {
        StatusChange::SaveDatabase(id)
    } else {
        StatusChange::SaveStructure(id)
    };
    Ok(Reply::about_database(call.commit(&Change::Status(change))?.database(id)?).done())
}

pub fn load_database(call: &Call<'_>) -> Result<Reply> {
    let id = call.database_loaded_or_not()?.id();
    let model = call.commit(&Change::Status(StatusChange::LoadDatabase(id)))?;
    Ok(Reply::about_database(model.database(id)?).done())
}

pub fn unload_database(call: &Call<'_>) -> Result<Reply> {
    let id = call.database()?.id();
    let model = call.commit(&Change::Status(StatusChange::UnloadDatabase(id)))?;
    Ok(Reply::about_database(model.database(id)?).done())
}

pub fn save_cube(call: &Call<'_>) -> Result<Reply> {
    let (id, cube) = call.cube_ids()?;
    let model = call.commit(&Change::Status(StatusChange::SaveCube(id, cube)))?;
    Ok(Reply::about_cube_in(model.database(id)?).done())
}

pub fn load_cube(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube_loaded_or_not()?;
    let model = call.commit(&Change::Status(StatusChange::LoadCube(database.id(), cube.id())))?;
    Ok(Reply::about_cube_in(model.database(database.id())?).done())
}

pub fn unload_cube(call: &Call<'_>) -> Result<Reply> {
    let (id, cube) = call.cube_ids()?;
    let model = call.commit(&Change::Status(StatusChange::UnloadCube(id, cube)))?;
    Ok(Reply::about_cube_in(model.database(id)?).done())
}
