//! Databases, and what all of a server's objects have in common.

use palomino_protocol::{
    DatabaseId, ErrorCode, MalformedRow, ObjectType, Query, Row, Status, name,
};

use crate::error::unless;
use crate::nearest::not_found;
use crate::{Client, Reply, Result};

/// A database on a server. The fields are as they were when it was fetched.
#[derive(Clone, Debug)]
pub struct Database {
    pub(crate) client: Client,
    /// Its id on the server.
    pub id: DatabaseId,
    /// Its name.
    pub name: String,
    /// How many dimensions it has, Palo's own included.
    pub dimension_count: u32,
    /// How many cubes it has, Palo's own included.
    pub cube_count: u32,
    /// Whether it is loaded and saved.
    pub status: Status,
    /// What it is for.
    pub kind: ObjectType,
}

impl Client {
    /// All databases, of every type.
    pub fn databases(&self) -> Result<Vec<Database>> {
        let query = Query::new().flag("show_system", true).flag("show_user_info", true);
        let reply = self.request_repeatable("/server/databases", &query)?;
        reply.rows().map(|row| Database::read(self, row)).collect()
    }

    /// The database of this name, in any case, if there is one.
    pub fn find_database(&self, name: &str) -> Result<Option<Database>> {
        let query = Query::new().text("name_database", name);
        let reply = self.request_repeatable("/database/info", &query);
        let reply = unless(reply, ErrorCode::DatabaseNotFound)?;
        reply.map(|reply| Database::read(self, reply.row()?)).transpose()
    }

    /// The database of this name, in any case.
    pub fn database(&self, name: &str) -> Result<Database> {
        if let Some(database) = self.find_database(name)? {
            return Ok(database);
        }
        let known = self.databases()?;
        let known = known.iter().map(|database| database.name.as_str());
        Err(not_found(ErrorCode::DatabaseNotFound, "the server has no database", name, known))
    }

    /// Creates an empty database.
    pub fn create_database(&self, name: &str) -> Result<Database> {
        name::check_database(name)?;
        let reply = self.request("/database/create", &Query::new().text("new_name", name))?;
        Database::read(self, reply.row()?)
    }
}

impl Database {
    fn read(client: &Client, mut row: Row<'_>) -> Result<Self> {
        Ok(Self {
            client: client.clone(),
            id: row.integer()?,
            name: row.text()?.into_owned(),
            dimension_count: row.integer()?,
            cube_count: row.integer()?,
            status: read_status(&mut row)?,
            kind: read_kind(&mut row)?,
        })
    }

    /// The client that fetched it.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The parameter that names this database in a raw request.
    pub fn query(&self) -> Query {
        Query::new().integer("database", self.id)
    }

    /// Has the server write it to disk.
    pub fn save(&self) -> Result<()> {
        self.client.request_repeatable("/database/save", &self.query()).map(drop)
    }

    /// Deletes it, with all that it holds.
    pub fn delete(self) -> Result<()> {
        self.client.request("/database/destroy", &self.query()).map(drop)
    }

    /// Makes a call that lists dimensions or cubes, asking for those of every type.
    pub(crate) fn list(&self, path: &str, query: Query) -> Result<Reply> {
        let flags = ["show_normal", "show_system", "show_attribute", "show_info"];
        let query = flags.into_iter().fold(query, |query, flag| query.flag(flag, true));
        self.client.request_repeatable(path, &query)
    }
}

pub(crate) fn read_status(row: &mut Row<'_>) -> Result<Status, MalformedRow> {
    Ok(Status::from_number(row.integer()?).unwrap_or_default())
}

pub(crate) fn read_kind(row: &mut Row<'_>) -> Result<ObjectType, MalformedRow> {
    Ok(ObjectType::from_number(row.integer()?).unwrap_or_default())
}
