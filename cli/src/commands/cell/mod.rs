//! `palomino cell`.

mod dry_run;

use anyhow::{Context as _, Result};
use clap::Args;
use palomino_client::load::args::splash_mode;
use palomino_client::load::cube::LoadOptions;
use palomino_client::protocol::number;
use palomino_client::{Cell, Cube, ElementId, Field, SplashMode, Value, WriteOptions};

use super::objects::CubeName;
use super::{Outcome, Run};
use crate::context::Context;
use crate::output::Format;

commands!(Command { Get(Get), Set(Set), });

/// Print the bare value of a cell; for an empty cell, an empty line
#[derive(Args)]
pub struct Get {
    #[command(flatten)]
    name: CubeName,
    /// One element of each dimension, in the cube's order
    #[arg(value_name = "ELEMENT", required = true)]
    elements: Vec<String>,
}

impl Run for Get {
    fn run(&self, context: &Context) -> Result<Outcome> {
        match self.name.fetch(context)?.get(&self.elements)? {
            Cell::Error(error) => Err(error.into()),
            cell => {
                context.results(Format::Table)?.bare(Field::from(&cell)).map(|()| Outcome::Done)
            }
        }
    }
}

/// Write a number or a text to a cell; a number for a total is splashed
#[derive(Args)]
pub struct Set {
    #[command(flatten)]
    name: CubeName,
    /// One element of each dimension, in the cube's order
    #[arg(value_name = "ELEMENT", required = true)]
    elements: Vec<String>,
    /// The value; 0 or an empty text empties the cell
    #[arg(long, allow_hyphen_values = true)]
    value: String,
    /// How a value for a consolidated cell reaches the base cells
    #[arg(long, value_name = "MODE", default_value = "default", value_parser = splash_mode())]
    splash: SplashMode,
    /// Add the value to what the cell holds
    #[arg(long)]
    add: bool,
    /// Let the server's event processor see the write
    #[arg(long)]
    event_processor: bool,
    /// Write nothing, and show which base cells would change, from what to what, and why
    #[arg(long)]
    dry_run: bool,
    /// With --dry-run, list at most so many cells; 1000 in a table, and otherwise all
    #[arg(long, value_name = "N", requires = "dry_run")]
    limit: Option<usize>,
}

impl Run for Set {
    fn check(&self) -> Result<()> {
        Ok(LoadOptions { add: self.add, splash: self.splash, ..LoadOptions::default() }.check()?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let path = cube.path(&self.elements)?;
        let Self { splash, add, event_processor, .. } = *self;
        let options = WriteOptions { splash, add, event_processor, locked: Vec::new() };
        let value = self.value_for(&cube, &path)?;
        if self.dry_run {
            dry_run::show(context, &cube, (&path, &value), &options, self.limit)?;
        } else {
            cube.write(&path, &value, &options)?;
        }
        Ok(Outcome::Done)
    }
}

impl Set {
    /// The cell decides: `007` is a text in a text cell, and 7 in a numeric one.
    fn value_for(&self, cube: &Cube, path: &[ElementId]) -> Result<Value> {
        let text = self.value.as_str();
        let parsed =
            if text.is_empty() { Some(0.0) } else { number::parse(text.trim().as_bytes()) };
        let same_either_way = parsed.is_some_and(|it| it.to_string() == text && text.len() < 16);
        if !same_either_way && cube.elements()?.iter().zip(path).any(|(it, &id)| it.is_textual(id))
        {
            return Ok(text.into());
        }
        let wrong =
            || format!("the cell holds numbers, and '{text}' is not a number such as 1234.56");
        Ok(parsed.with_context(wrong)?.into())
    }
}
