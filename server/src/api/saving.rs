//! The calls that save, load, unload, back up, restore and shut down.

use std::sync::Arc;

use palomino_engine::{Change, Database, Model, Right, RightObject, StatusChange};
use palomino_protocol::{ErrorCode, Result, name};

use super::{Call, Reply};

pub fn save_server(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    if call.args.flag("complete") {
        save(call, StatusChange::SaveAll)?;
    } else {
        call.shared.store.save()?;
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
    let (database, backup) = (call.database()?, backup_file(call)?);
    let id = database.id();
    if let Some(file) = backup {
        if id == Model::SYSTEM {
            return Err(ErrorCode::Internal.because("System holds passwords, and has no backups"));
        }
        call.shared.backups.write(file, database)?;
    }
    let change = if call.args.flag("complete") || backup.is_some() {
        StatusChange::SaveDatabase(id)
    } else {
        StatusChange::SaveStructure(id)
    };
    Ok(Reply::about_database(save(call, change)?.database(id)?).done())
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
    let model = save(call, StatusChange::SaveCube(id, cube))?;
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

/// The name of the backup, if the call is about one.
pub fn backup_file<'a>(call: &Call<'a>) -> Result<Option<&'a str>> {
    let file = call.args.text("external_identifier", ErrorCode::ZipFailed)?;
    Ok(Some(file).filter(|file| !file.is_empty()))
}

/// Adds the database of a backup, under its old name if `new_name` is empty.
pub fn restore(call: &Call<'_>, file: &str, new_name: &str) -> Result<Database> {
    // A copy is free of the limits that `System` puts on the original.
    call.rights.check(RightObject::System, Right::Write, None)?;
    let new_name = Some(new_name).filter(|name| !name.is_empty());
    new_name.map(name::check_database).transpose()?;
    let (model, id) = call.shared.backups.restore(file, call.model, new_name)?;
    call.shared.store.replace(model)?.database(id).cloned()
}

/// Takes a turn only for the change of status, so that no writer waits for the files.
fn save(call: &Call<'_>, change: StatusChange) -> Result<Arc<Model>> {
    let store = &call.shared.store;
    let model = store.with_everything(|model| store.commit(model, &Change::Status(change)))?;
    store.save().map(|()| model)
}
