//! `palomino cube export` and `palomino cube read`.

use std::collections::HashSet;
use std::num::NonZeroU32;

use anyhow::Result;
use clap::Args;
use palomino_client::load::Pair;
use palomino_client::{Area, Elements, ExportOptions, export_cube, places, read_cube};

use crate::commands::objects::CubeName;
use crate::commands::{Outcome, Run};
use crate::context::Context;
use crate::output::Format;

/// Write a cube's stored cells as rows that `cube load` reads without options
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    name: CubeName,
    /// Only the cells at and under this element; may be repeated
    #[arg(long, value_name = "DIM=ELEMENT")]
    fix: Vec<Pair>,
    /// Include totals
    #[arg(long)]
    consolidated: bool,
    /// Give what rules compute instead of what is stored
    #[arg(long, alias = "use-rules")]
    rules: bool,
    /// Cells in one request; 100000 unless given
    #[arg(long, value_name = "N", aliases = ["commit-size", "blocksize"])]
    block_size: Option<NonZeroU32>,
}

impl Run for Export {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let elements = cube.elements()?;
        let options = ExportOptions {
            area: Some(area(&elements, &self.fix, true)?),
            consolidated: self.consolidated,
            rules: self.rules,
            block_size: self.block_size.map(NonZeroU32::get),
            ..ExportOptions::default()
        };
        let mut results = context.results(Format::Csv)?;
        export_cube(&cube, &elements, &options, &mut results)?;
        results.finish().map(|()| Outcome::Done)
    }
}

/// Read every combination of some elements: totals, rules, texts, errors and empty cells
#[derive(Args)]
pub struct Read {
    #[command(flatten)]
    name: CubeName,
    /// An element to read; may be repeated. A dimension without any gives all of its own
    #[arg(long, alias = "element", value_name = "DIM=ELEMENT")]
    fix: Vec<Pair>,
}

impl Run for Read {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let elements = cube.elements()?;
        let area = area(&elements, &self.fix, false)?;
        let mut results = context.results(Format::Csv)?;
        read_cube(&cube, &elements, &area, &mut results)?;
        results.finish().map(|()| Outcome::Done)
    }
}

/// The elements that `--fix` names, each once, and with `descend` all that lie under them.
pub fn area(elements: &[Elements], fixes: &[Pair], descend: bool) -> Result<Area> {
    let mut area: Area = vec![None; elements.len()];
    let mut seen = HashSet::new();
    for pair in fixes {
        for axis in places(elements, &pair.name)? {
            let tree = elements[axis].tree([elements[axis].named(&pair.value)?].into_iter());
            let ids = tree.take(if descend { usize::MAX } else { 1 }).map(|it| it.element.id);
            area[axis].get_or_insert_default().extend(ids.filter(|&id| seen.insert((axis, id))));
        }
    }
    Ok(area)
}
