//! The arguments and words that the commands for databases, dimensions and cubes share.

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use palomino_client::load::args::object_type;
use palomino_client::{Cube, Dimension, Field, ObjectType, Status};

use crate::context::Context;

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct CubeName {
    /// The database
    #[arg(value_name = "DB")]
    pub database: String,
    /// The cube
    pub cube: String,
}

impl CubeName {
    pub fn fetch(&self, context: &Context) -> Result<Cube> {
        Ok(context.database(&self.database)?.cube(&self.cube)?)
    }
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct DimensionName {
    /// The database
    #[arg(value_name = "DB")]
    pub database: String,
    /// The dimension
    #[arg(value_name = "DIM")]
    pub dimension: String,
}

impl DimensionName {
    pub fn fetch(&self, context: &Context) -> Result<Dimension> {
        Ok(context.database(&self.database)?.dimension(&self.dimension)?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Action {
    /// It must not exist
    Create,
    /// Create it unless it exists
    #[value(alias = "create-if-not-exists")]
    CreateIfMissing,
    /// Delete it with its data if it exists, and create it
    Recreate,
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Creation {
    /// What to do if it exists
    #[arg(long, default_value = "create")]
    action: Action,
    /// Short for --action create-if-missing
    #[arg(long, alias = "if-not-exists", conflicts_with = "action")]
    if_missing: bool,
}

impl Creation {
    /// Whether an object that exists is to be replaced, as opposed to kept.
    pub fn replaces(&self, noun: &str, name: &str) -> Result<bool> {
        if self.action == Action::Create && !self.if_missing {
            bail!("the {noun} {name} exists already; give --action create-if-missing or recreate");
        }
        Ok(self.action == Action::Recreate)
    }
}

#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct TypeFilter {
    /// List those of this type
    #[arg(long = "type", value_name = "TYPE", default_value = "normal", value_parser = object_type())]
    #[arg(aliases = ["cube-type", "dimension-type"])]
    kind: ObjectType,
    /// List those of every type
    #[arg(long, conflicts_with = "kind")]
    all: bool,
}

impl TypeFilter {
    pub fn admits(&self, kind: ObjectType) -> bool {
        self.all || kind == self.kind
    }
}

pub fn type_field(kind: ObjectType) -> Field<'static> {
    Field::Text(match kind {
        ObjectType::Normal => "normal",
        ObjectType::System => "system",
        ObjectType::Attribute => "attribute",
        ObjectType::UserInfo => "user-info",
        ObjectType::Virtual => "virtual",
    })
}

pub fn status_field(status: Status) -> Field<'static> {
    Field::Text(match status {
        Status::Unloaded => "unloaded",
        Status::Saved => "saved",
        Status::Changed => "changed",
    })
}
