//! `palomino dimension`.

mod load;
mod show;

use anyhow::Result;
use clap::Args;
use palomino_client::load::args::object_type;
use palomino_client::protocol::name;
use palomino_client::{Field, ObjectType, RowSink, export_dimension};

use super::objects::{Creation, DimensionName, TypeFilter, type_field};
use super::{Outcome, Run};
use crate::context::Context;
use crate::output::Format;

commands!(Command {
    List(List),
    Show(show::Show),
    Load(load::Load),
    Export(Export),
    Create(Create),
    Delete(Delete),
});

/// List the dimensions of a database
#[derive(Args)]
pub struct List {
    /// The database
    #[arg(value_name = "DB")]
    database: String,
    /// List this cube's dimensions, in its order
    #[arg(long)]
    cube: Option<String>,
    #[command(flatten)]
    filter: TypeFilter,
}

impl Run for List {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let database = context.database(&self.database)?;
        let dimensions = match &self.cube {
            Some(cube) => database.cube(cube)?.dimensions()?,
            None => database
                .dimensions()?
                .into_iter()
                .filter(|it| self.filter.admits(it.kind))
                .collect(),
        };
        let cubes = database.cubes()?;
        let cube_name = |id| {
            let cube = cubes.iter().find(|cube| Some(cube.id) == id);
            cube.map_or(Field::Empty, |cube| Field::Text(&cube.name))
        };
        let mut results = context.results(Format::Table)?;
        let sizes = ["name", "id", "elements", "max_level", "max_indent", "max_depth"];
        results.header(sizes.into_iter().chain(["type", "attribute_cube", "rights_cube"]))?;
        for dimension in dimensions {
            results.put(&[
                Field::Text(&dimension.name),
                dimension.id.into(),
                dimension.element_count.into(),
                dimension.max_level.into(),
                dimension.max_indent.into(),
                dimension.max_depth.into(),
                type_field(dimension.kind),
                cube_name(dimension.attribute_cube),
                cube_name(dimension.rights_cube),
            ])?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}

/// Write a dimension as rows that `dimension load` reads without options
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    name: DimensionName,
}

impl Run for Export {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let dimension = self.name.fetch(context)?;
        let mut results = context.results(Format::Csv)?;
        export_dimension(&dimension, &mut results)?;
        results.finish().map(|()| Outcome::Done)
    }
}

/// Create an empty dimension
#[derive(Args)]
pub struct Create {
    #[command(flatten)]
    name: DimensionName,
    #[command(flatten)]
    creation: Creation,
    /// Its type: normal, or user-info
    #[arg(long, value_name = "TYPE", default_value = "normal", value_parser = object_type())]
    dimension_type: ObjectType,
}

impl Run for Create {
    fn check(&self) -> Result<()> {
        Ok(name::check_dimension(&self.name.dimension)?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let (database, name) = (context.database(&self.name.database)?, &self.name.dimension);
        if let Some(existing) = database.find_dimension(name)? {
            if !self.creation.replaces("dimension", name)? {
                context.say(&format!("{name}: dimension exists"));
                return Ok(Outcome::Done);
            }
            existing.delete()?;
        }
        database.create_dimension(name, self.dimension_type)?;
        context.say(&format!("{name}: dimension created"));
        Ok(Outcome::Done)
    }
}

/// Delete a dimension that no cube uses
#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    name: DimensionName,
    /// Also delete the cubes that use it
    #[arg(long)]
    cascade: bool,
    /// Do nothing if there is no such dimension
    #[arg(long)]
    if_exists: bool,
}

impl Run for Delete {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let (database, name) = (context.database(&self.name.database)?, &self.name.dimension);
        if self.if_exists && database.find_dimension(name)?.is_none() {
            return Ok(Outcome::Done);
        }
        let dimension = database.dimension(name)?;
        if self.cascade {
            for cube in dimension.delete_with_cubes()? {
                context.say(&format!("{cube}: cube deleted"));
            }
        } else {
            dimension.delete()?;
        }
        context.say(&format!("{name}: dimension deleted"));
        Ok(Outcome::Done)
    }
}
