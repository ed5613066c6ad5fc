//! `palomino database`.

use anyhow::Result;
use clap::Args;
use palomino_client::protocol::name;
use palomino_client::{Field, RowSink};

use super::objects::{Creation, status_field, type_field};
use super::{Outcome, Run};
use crate::context::Context;
use crate::output::Format;

commands!(Command { List(List), Create(Create), Save(Save), Delete(Delete), });

/// List the databases
#[derive(Args)]
pub struct List;

impl Run for List {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let databases = context.client()?.databases()?;
        let mut results = context.results(Format::Table)?;
        results.header(["name", "id", "dimensions", "cubes", "status", "type"])?;
        for database in databases {
            results.put(&[
                Field::Text(&database.name),
                database.id.into(),
                database.dimension_count.into(),
                database.cube_count.into(),
                status_field(database.status),
                type_field(database.kind),
            ])?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}

/// Create an empty database
#[derive(Args)]
pub struct Create {
    /// Its name
    #[arg(value_name = "DB")]
    database: String,
    #[command(flatten)]
    creation: Creation,
}

impl Run for Create {
    fn check(&self) -> Result<()> {
        Ok(name::check_database(&self.database)?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let client = context.client()?;
        if let Some(existing) = client.find_database(&self.database)? {
            if !self.creation.replaces("database", &existing.name)? {
                context.say(&format!("{}: database exists", existing.name));
                return Ok(Outcome::Done);
            }
            existing.delete()?;
        }
        context.say(&format!("{}: database created", client.create_database(&self.database)?.name));
        Ok(Outcome::Done)
    }
}

/// Have the server write a database to disk
#[derive(Args)]
pub struct Save {
    /// The database
    #[arg(value_name = "DB")]
    database: String,
}

impl Run for Save {
    fn run(&self, context: &Context) -> Result<Outcome> {
        context.database(&self.database)?.save()?;
        context.say(&format!("{}: database saved", self.database));
        Ok(Outcome::Done)
    }
}

/// Delete a database, with all that it holds
#[derive(Args)]
pub struct Delete {
    /// The database
    #[arg(value_name = "DB")]
    database: String,
    /// Do nothing if there is no such database
    #[arg(long)]
    if_exists: bool,
}

impl Run for Delete {
    fn run(&self, context: &Context) -> Result<Outcome> {
        if !self.if_exists || context.client()?.find_database(&self.database)?.is_some() {
            context.database(&self.database)?.delete()?;
            context.say(&format!("{}: database deleted", self.database));
        }
        Ok(Outcome::Done)
    }
}
