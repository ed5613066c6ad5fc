//! `palomino cube view`.

use anyhow::{Context as _, Result, bail};
use clap::Args;
use palomino_client::load::Pair;
use palomino_client::{Branch, Cell, Element, Elements, Field, RowSink, places};

use crate::commands::objects::CubeName;
use crate::commands::{Outcome, Run};
use crate::context::Context;
use crate::output::{Format, TreeLines};

const MOST_CELLS: usize = 2_000_000;

/// Show a report: one dimension down the side and one across the top
///
/// Every other dimension stands at its highest root, unless --fix names an element.
#[derive(Args)]
pub struct View {
    #[command(flatten)]
    name: CubeName,
    /// The dimension down the side
    #[arg(long, value_name = "DIM")]
    rows: String,
    /// The dimension across the top
    #[arg(long, alias = "cols", value_name = "DIM")]
    columns: Option<String>,
    /// The element of another dimension; of the rows or columns, where to start
    #[arg(long, value_name = "DIM=ELEMENT")]
    fix: Vec<Pair>,
    /// Show only this many levels below the first rows
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    /// Show only this many levels below the first columns
    #[arg(long, value_name = "N")]
    column_depth: Option<usize>,
    /// Leave out the rows that have no value
    #[arg(long)]
    skip_empty: bool,
    /// In a table, round to this many decimals and group the thousands
    #[arg(long, value_name = "N")]
    decimals: Option<u8>,
}

impl Run for View {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let elements = cube.elements()?;
        let down = places(&elements, &self.rows)?[0];
        let across = self.columns.as_ref().map(|name| -> Result<usize> {
            let other = places(&elements, name)?.into_iter().find(|&axis| axis != down);
            other.context("--rows and --columns must be different dimensions")
        });
        let across = across.transpose()?;
        let fixed = self.fixed(&elements)?;
        let (mut path, mut caption) = (vec![0; elements.len()], Vec::new());
        for axis in (0..elements.len()).filter(|&axis| axis != down && Some(axis) != across) {
            let dimension = elements[axis].dimension();
            let element = match fixed[axis][..] {
                [] => {
                    elements[axis].top().with_context(|| format!("{dimension} has no elements"))?
                }
                [element] => element,
                _ => bail!("--fix names several elements of {dimension}, which has room for one"),
            };
            path[axis] = element.id;
            caption.push(format!("{dimension}: {}", element.name));
        }

        let mut results = context.results(Format::Table)?;
        let for_people = results.is_for_people();
        let rows = branches(&elements[down], &fixed[down], self.depth, for_people);
        let columns =
            across.map(|it| branches(&elements[it], &fixed[it], self.column_depth, false));
        let width = columns.as_ref().map_or(1, Vec::len);
        if rows.len().saturating_mul(width) > MOST_CELLS {
            bail!(
                "that is over {MOST_CELLS} cells: narrow it with --depth, --column-depth or --fix"
            );
        }
        let mut paths = Vec::new();
        for row in &rows {
            path[down] = row.element.id;
            for column in 0..width {
                if let (Some(axis), Some(columns)) = (across, &columns) {
                    path[axis] = columns[column].element.id;
                }
                paths.extend_from_slice(&path);
            }
        }
        let cells = cube.values(&paths.chunks(path.len()).collect::<Vec<_>>())?;

        if !caption.is_empty() {
            context.say(&caption.join(" · "));
        }
        results.set_decimals(self.decimals);
        let names = columns.iter().flatten().map(|column| column.element.name.as_str());
        let value = columns.is_none().then_some("Value");
        results.header([elements[down].dimension()].into_iter().chain(names).chain(value))?;
        let mut lines = TreeLines::default();
        for (at, row) in rows.iter().enumerate() {
            let cells = &cells[at * width..][..width];
            let label = if for_people { lines.label(row) } else { row.element.name.clone() };
            if !self.skip_empty || cells.iter().any(|cell| *cell != Cell::Empty) {
                let fields = [Field::Text(&label)].into_iter().chain(cells.iter().map(Field::from));
                results.put(&fields.collect::<Vec<_>>())?;
            }
        }
        results.finish().map(|()| Outcome::Done)
    }
}

impl View {
    /// The elements that `--fix` names in each dimension.
    fn fixed<'a>(&self, elements: &'a [Elements]) -> Result<Vec<Vec<&'a Element>>> {
        let mut fixed = vec![Vec::new(); elements.len()];
        for pair in &self.fix {
            for axis in places(elements, &pair.name)? {
                fixed[axis].push(elements[axis].named(&pair.value)?);
            }
        }
        Ok(fixed)
    }
}

/// With `repeats`, an element that has several parents appears under each.
fn branches<'a>(
    elements: &'a Elements,
    tops: &[&'a Element],
    depth: Option<usize>,
    repeats: bool,
) -> Vec<Branch<'a>> {
    let tops = if tops.is_empty() { elements.roots().collect() } else { tops.to_vec() };
    let mut seen = std::collections::HashSet::new();
    let shown = |branch: &Branch<'_>| {
        branch.depth <= depth.unwrap_or(usize::MAX) && (repeats || seen.insert(branch.element.id))
    };
    elements.tree(tops.into_iter()).filter(shown).collect()
}
