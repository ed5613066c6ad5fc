//! A database that is deleted unless it is kept.

use palomino_client::{Client, Database, Error, ObjectType, Query, Result};

pub struct Scratch {
    pub database: Database,
    kept: bool,
}

impl Scratch {
    /// Creates a database, which must not exist.
    pub fn named(client: &Client, name: &str, kind: ObjectType) -> Result<Self> {
        let query = Query::new().text("new_name", name).integer("type", kind.number());
        client.request("/database/create", &query)?;
        Ok(Self { database: client.database(name)?, kept: false })
    }

    /// Creates a database whose name is `purpose` and a random number.
    pub fn random(client: &Client, purpose: &str, kind: ObjectType) -> Result<Self> {
        let number = getrandom::u32().map_err(|error| Error::Refused(error.to_string()))?;
        Self::named(client, &format!("{purpose}-{number:08x}"), kind)
    }

    pub fn keep(mut self) -> Database {
        self.kept = true;
        self.database.clone()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.kept {
            // The server may be gone, and then its caller has a better error to report.
            drop(self.database.clone().delete());
        }
    }
}
