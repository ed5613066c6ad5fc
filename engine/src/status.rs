//! Saving, unloading and loading, which change only what a database or cube says about itself.
//!
//! Nothing leaves memory on unloading, and nothing waits for a save to be kept.

use palomino_protocol::{CubeId, DatabaseId, ErrorCode, ObjectType, Result, Status};
use serde::{Deserialize, Serialize};

use crate::model::token_after;
use crate::{Cube, Database, Model};

/// A change to the [`Status`] of databases and cubes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum StatusChange {
    /// Marks all loaded databases and cubes as saved.
    SaveAll,
    /// Marks a database's structure as saved.
    SaveStructure(DatabaseId),
    /// Marks a database and its loaded cubes as saved.
    SaveDatabase(DatabaseId),
    /// Marks a cube as saved.
    SaveCube(DatabaseId, CubeId),
    /// Saves a database and takes it out of use.
    UnloadDatabase(DatabaseId),
    /// Saves a cube and takes it out of use.
    UnloadCube(DatabaseId, CubeId),
    /// Puts an unloaded database back in use, with all its cubes.
    LoadDatabase(DatabaseId),
    /// Puts an unloaded cube back in use.
    LoadCube(DatabaseId, CubeId),
}

impl Model {
    pub(crate) fn change_status(&mut self, change: StatusChange) -> Result<()> {
        match change {
            StatusChange::SaveAll => {
                let ids: Vec<_> = self.databases().map(Database::id).collect();
                let save = |id| self.change_status(StatusChange::SaveDatabase(id));
                ids.into_iter().try_for_each(save)?;
            }
            StatusChange::SaveStructure(id) => save(&mut self.databases.get_mut(id)?.status),
            StatusChange::SaveDatabase(id) => {
                let database = self.databases.get_mut(id)?;
                save(&mut database.status);
                database.mark_cubes_saved(Status::Changed)?;
            }
            StatusChange::SaveCube(id, cube) => {
                save(&mut self.databases.get_mut(id)?.cubes.get_mut(cube)?.status);
            }
            StatusChange::UnloadDatabase(Self::SYSTEM) => {
                return Err(ErrorCode::NotAuthorized.because("System cannot be unloaded"));
            }
            StatusChange::UnloadDatabase(id) => {
                self.change_status(StatusChange::SaveDatabase(id))?;
                self.retokened(id)?.status = Status::Unloaded;
            }
            StatusChange::UnloadCube(id, cube) => {
                let cube = self.retokened(id)?.cubes.get_mut(cube)?;
                if !matches!(cube.kind(), ObjectType::Normal | ObjectType::UserInfo) {
                    let message = format!("{} belongs to the server", cube.name());
                    return Err(ErrorCode::SystemCube.because(message));
                }
                cube.status = Status::Unloaded;
            }
            StatusChange::LoadDatabase(id) if self.database(id)?.status == Status::Unloaded => {
                let database = self.retokened(id)?;
                database.status = Status::Saved;
                database.mark_cubes_saved(Status::Unloaded)?;
            }
            StatusChange::LoadCube(id, cube)
                if self.database(id)?.cube(cube)?.status == Status::Unloaded =>
            {
                self.retokened(id)?.cubes.get_mut(cube)?.status = Status::Saved;
            }
            StatusChange::LoadDatabase(_) | StatusChange::LoadCube(..) => {}
        }
        Ok(())
    }

    fn retokened(&mut self, id: DatabaseId) -> Result<&mut Database> {
        self.token = token_after(self.token);
        let database = self.databases.get_mut(id)?;
        database.token = self.token;
        Ok(database)
    }
}

fn save(status: &mut Status) {
    if *status == Status::Changed {
        *status = Status::Saved;
    }
}

impl Database {
    /// This database, unless it is unloaded.
    pub fn loaded(&self) -> Result<&Self> {
        if self.status == Status::Unloaded {
            let message = format!("{:?} is unloaded; call /database/load", self.name());
            return Err(ErrorCode::DatabaseNotLoaded.because(message));
        }
        Ok(self)
    }

    fn mark_cubes_saved(&mut self, from: Status) -> Result<()> {
        let cubes = self.cubes().filter(|cube| cube.status == from);
        for id in cubes.map(Cube::id).collect::<Vec<_>>() {
            self.cubes.get_mut(id)?.status = Status::Saved;
        }
        Ok(())
    }
}

impl Cube {
    /// This cube, unless it is unloaded.
    pub fn loaded(&self) -> Result<&Self> {
        if self.status == Status::Unloaded {
            let message = format!("{:?} is unloaded; call /cube/load", self.name());
            return Err(ErrorCode::CubeNotLoaded.because(message));
        }
        Ok(self)
    }
}
