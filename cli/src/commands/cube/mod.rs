//! `palomino cube`.

mod export;
mod load;
mod view;

use anyhow::{Result, bail};
use clap::Args;
use palomino_client::load::Pair;
use palomino_client::load::args::object_type;
use palomino_client::protocol::name;
use palomino_client::{Field, ObjectType, RowSink};

use super::objects::{Creation, CubeName, TypeFilter, status_field, type_field};
use super::{Outcome, Run};
use crate::context::Context;
use crate::output::Format;

commands!(Command {
    List(List),
    Create(Create),
    Check(load::Check),
    Load(load::Load),
    View(view::View),
    Read(export::Read),
    Export(export::Export),
    Clear(Clear),
    Delete(Delete),
});

/// List the cubes of a database
#[derive(Args)]
pub struct List {
    /// The database
    #[arg(value_name = "DB")]
    database: String,
    #[command(flatten)]
    filter: TypeFilter,
}

impl Run for List {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let database = context.database(&self.database)?;
        let (cubes, dimensions) = (database.cubes()?, database.dimensions()?);
        let mut results = context.results(Format::Table)?;
        results.header(["name", "id", "dimensions", "cells", "filled_cells", "status", "type"])?;
        for cube in cubes.iter().filter(|cube| self.filter.admits(cube.kind)) {
            let find = |id: &u32| Some(dimensions.iter().find(|it| it.id == *id)?.name.as_str());
            let names: Vec<&str> = cube.dimension_ids.iter().filter_map(find).collect();
            results.put(&[
                Field::Text(&cube.name),
                cube.id.into(),
                Field::Names(&names),
                Field::Number(cube.cell_count),
                Field::Number(cube.filled_count as f64),
                status_field(cube.status),
                type_field(cube.kind),
            ])?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}

/// Create an empty cube
#[derive(Args)]
pub struct Create {
    #[command(flatten)]
    name: CubeName,
    /// Its dimensions, in order
    #[arg(value_name = "DIM", required = true)]
    dimensions: Vec<String>,
    #[command(flatten)]
    creation: Creation,
    /// Its type: normal, or user-info
    #[arg(long, value_name = "TYPE", default_value = "normal", value_parser = object_type())]
    cube_type: ObjectType,
}

impl Run for Create {
    fn check(&self) -> Result<()> {
        Ok(name::check_cube(&self.name.cube)?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let (database, name) = (context.database(&self.name.database)?, &self.name.cube);
        if let Some(existing) = database.find_cube(name)? {
            let ids = self.dimensions.iter().map(|name| Ok(database.dimension(name)?.id));
            let ids = ids.collect::<Result<Vec<_>>>()?;
            if self.creation.replaces("cube", name)? {
                existing.delete()?;
            } else if existing.dimension_ids == ids {
                context.say(&format!("{name}: cube exists"));
                return Ok(Outcome::Done);
            } else {
                bail!(
                    "the cube {name} exists with other dimensions; --action recreate replaces it"
                );
            }
        }
        database.create_cube(name, &self.dimensions, self.cube_type)?;
        context.say(&format!("{name}: cube created over {}", self.dimensions.join(", ")));
        Ok(Outcome::Done)
    }
}

/// Empty a cube, or a part of it
#[derive(Args)]
pub struct Clear {
    #[command(flatten)]
    name: CubeName,
    /// Empty only the cells at and under this element
    #[arg(long, value_name = "DIM=ELEMENT")]
    fix: Vec<Pair>,
}

impl Run for Clear {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        if self.fix.is_empty() {
            cube.clear()?;
        } else {
            cube.clear_area(&export::area(&cube.elements()?, &self.fix, true)?)?;
        }
        context.say(&format!("{}: cleared", cube.name));
        Ok(Outcome::Done)
    }
}

/// Delete a cube, with its cells and rules
#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    name: CubeName,
    /// Do nothing if there is no such cube
    #[arg(long)]
    if_exists: bool,
}

impl Run for Delete {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let (database, name) = (context.database(&self.name.database)?, &self.name.cube);
        if !self.if_exists || database.find_cube(name)?.is_some() {
            database.cube(name)?.delete()?;
            context.say(&format!("{name}: cube deleted"));
        }
        Ok(Outcome::Done)
    }
}
