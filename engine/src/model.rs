//! The state of a whole server, and the one place where it changes.

use std::sync::LazyLock;

use palomino_protocol::{CubeId, DatabaseId, ErrorCode, ObjectType, Result, name};

use crate::catalog::Catalog;
use crate::database::{builtin, system};
use crate::{Change, Database, DatabaseChange, Reader};

/// All databases of a server at one moment. Clones share what they have in common.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) databases: Catalog<Database>,
    pub(crate) token: u32,
    pub(crate) data_token: u32,
}

/// Clients read tokens as signed 32-bit numbers.
pub(crate) fn token_after(token: u32) -> u32 {
    token.wrapping_add(1) % (1 << 31)
}

impl Default for Model {
    fn default() -> Self {
        Self::new()
    }
}

impl Model {
    /// The id of `System`, which holds users, groups and roles.
    pub const SYSTEM: DatabaseId = 0;
    /// The id of `Config`, which Jedox's other products use.
    pub const CONFIG: DatabaseId = 1;

    /// What a new Palo holds: the databases `System` and `Config`.
    #[expect(clippy::expect_used, reason = "built from constants alone, in every test")]
    pub fn new() -> Self {
        static NEW: LazyLock<Model> = LazyLock::new(|| Model::build().expect("valid built-ins"));
        NEW.clone()
    }

    fn build() -> Result<Self> {
        let mut model = Self { databases: Catalog::default(), token: 1, data_token: 1 };
        model.databases.add(|id| Database::new(id, "System", ObjectType::System, 1))?;
        system::fill_system(model.databases.get_mut(Self::SYSTEM)?)?;
        model.add_database("Config", ObjectType::UserInfo)?;
        system::fill_config(model.databases.get_mut(Self::CONFIG)?)?;
        Ok(model)
    }

    /// Lets tokens count on from `token`, so that a client's cache from another server is stale here.
    pub fn with_tokens_after(self, token: u32) -> Self {
        Self { token: token_after(token), data_token: token_after(token), ..self }
    }

    /// Changes with any structure anywhere.
    pub fn token(&self) -> u32 {
        self.token
    }

    /// Changes with any cell anywhere.
    pub fn data_token(&self) -> u32 {
        self.data_token
    }

    /// The databases, by ascending id.
    pub fn databases(&self) -> impl ExactSizeIterator<Item = &Database> {
        self.databases.iter()
    }

    /// The database with this id.
    pub fn database(&self, id: DatabaseId) -> Result<&Database> {
        self.databases.get(id)
    }

    /// The database with this name, in any case.
    pub fn database_named(&self, name: &str) -> Result<&Database> {
        self.databases.named(name)
    }

    /// Reads the cells of a cube, with the values that its rules give them.
    pub fn reader(&self, database: DatabaseId, cube: CubeId) -> Result<Reader<'_>> {
        let database = self.database(database)?;
        Ok(Reader::new(database, database.cube(cube)?)?.with_rules_in(self))
    }

    /// The model after a change. The same model and change always give the same result.
    pub fn apply(&self, change: &Change) -> Result<Self> {
        let mut next = self.clone();
        if let Change::Cells(..) = change {
            next.data_token = token_after(self.data_token);
        } else if !matches!(change, Change::Status(_)) {
            next.token = token_after(self.token);
        }
        match change {
            Change::CreateDatabase { name, kind } => next.create_database(name, *kind),
            Change::RenameDatabase(id, name) => next.rename_database(*id, name),
            Change::DestroyDatabase(id) => next.destroy_database(*id),
            Change::Status(change) => next.change_status(*change),
            Change::Database(id, change) => next.change_database(*id, change),
            Change::Lock(id, cube, change) => next.change_lock(*id, *cube, change),
            Change::Cells(id, cube, change) => next.databases.get_mut(*id)?.write(*cube, change),
            Change::Rules(id, cube, change) => {
                next.data_token = token_after(self.data_token);
                next.change_rules(*id, *cube, change)
            }
        }?;
        next.retire_rules(self, change)?;
        Ok(next)
    }

    /// This model with one cube's cells as they are in `source`, which has the same structure.
    ///
    /// It lets a long write run on an older model while other cubes are written.
    pub fn with_cells_of(&self, source: &Self, database: DatabaseId, cube: CubeId) -> Result<Self> {
        let mut next = Self { data_token: token_after(self.data_token), ..self.clone() };
        next.databases.get_mut(database)?.cubes.adopt(&source.database(database)?.cubes, cube)?;
        Ok(next)
    }

    fn create_database(&mut self, name: &str, kind: ObjectType) -> Result<()> {
        if !matches!(kind, ObjectType::Normal | ObjectType::UserInfo) {
            return Err(ErrorCode::InvalidDatabaseType.because("a database has the type 0 or 3"));
        }
        name::check_database(name)?;
        self.add_database(name, kind)?;
        self.databases.get_mut(Self::SYSTEM)?.relist(system::DATABASES, None, Some(name))
    }

    fn add_database(&mut self, name: &str, kind: ObjectType) -> Result<()> {
        let system = self.database(Self::SYSTEM)?.clone();
        let id = self.databases.add(|id| Database::new(id, name, kind, self.token))?;
        builtin::fill(self.databases.get_mut(id)?, &system)
    }

    fn rename_database(&mut self, id: DatabaseId, name: &str) -> Result<()> {
        let old = self.own_database_name(id, ErrorCode::DatabaseNotRenamable)?;
        name::check_database(name)?;
        self.databases.rename(id, name)?;
        self.databases.get_mut(id)?.token = self.token;
        self.databases.get_mut(Self::SYSTEM)?.relist(system::DATABASES, Some(&old), Some(name))
    }

    fn destroy_database(&mut self, id: DatabaseId) -> Result<()> {
        let old = self.own_database_name(id, ErrorCode::DatabaseNotDeletable)?;
        self.databases.remove(id)?;
        self.databases.get_mut(Self::SYSTEM)?.relist(system::DATABASES, Some(&old), None)
    }

    fn own_database_name(&self, id: DatabaseId, refusal: ErrorCode) -> Result<String> {
        let name = self.database(id)?.name();
        if id <= Self::CONFIG {
            return Err(refusal.because(format!("{name} belongs to the server")));
        }
        Ok(name.to_owned())
    }

    fn change_database(&mut self, id: DatabaseId, change: &DatabaseChange) -> Result<()> {
        self.databases.get_mut(id)?.change(change, self.token)?;
        if id == Self::SYSTEM {
            let system = self.database(id)?.clone();
            for other in self.databases().map(Database::id).skip(1).collect::<Vec<_>>() {
                builtin::follow(self.databases.get_mut(other)?, &system)?;
            }
        }
        Ok(())
    }
}
