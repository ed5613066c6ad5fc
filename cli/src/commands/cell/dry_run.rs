//! `palomino cell set --dry-run`.

use anyhow::Result;
use palomino_client::protocol::number::format;
use palomino_client::{Cube, ElementId, Elements, Field, RowSink, Value, WriteOptions};
use palomino_testkit::splash::{Spread, preview};

use crate::context::Context;
use crate::output::{Format, Results, count};

const ROWS_IN_A_TABLE: usize = 1000;

pub fn show(
    context: &Context,
    cube: &Cube,
    (path, value): (&[ElementId], &Value),
    options: &WriteOptions,
    limit: Option<usize>,
) -> Result<()> {
    let (elements, mut results) = (cube.elements()?, context.results(Format::Table)?);
    let limit = limit.unwrap_or(if results.is_for_people() { ROWS_IN_A_TABLE } else { usize::MAX });
    let is_text = elements.iter().zip(path).any(|(all, &id)| all.is_textual(id));
    let (&Value::Number(number), false) = (value, is_text) else {
        show_text(results, cube, &elements, path, &value.to_string())?;
        context.say("A text cell is written itself, and never splashed. Nothing was written.");
        return Ok(());
    };
    let found = preview(cube, &elements, (path, number), options, limit)?;
    let (why, reason) = explain(found.spread, number, options.add);
    header(&mut results, &elements)?;
    for cell in &found.cells {
        let mut fields: Vec<_> = cell.names.iter().map(|name| Field::Text(name)).collect();
        let numbers = [Some(cell.weight), cell.old, cell.new];
        fields.extend(numbers.map(|number| number.map_or(Field::Empty, Field::Number)));
        fields.push(Field::Text(&why));
        results.put(&fields)?;
    }
    results.finish()?;
    let changed = count(found.changed as u64, "base cell");
    let listed = match found.cells.len() {
        listed if listed < found.changed => format!(", of which {listed} are listed (see --limit)"),
        _ => String::new(),
    };
    context.say(&format!("{reason}\n{changed} would change{listed}. Nothing was written."));
    Ok(())
}

fn header(results: &mut Results, elements: &[Elements]) -> std::io::Result<()> {
    let names = || elements.iter().map(Elements::dimension);
    // No dimension can have a name with `:`.
    let own = [("weight", "weight:"), ("old", "old:"), ("new", "new:"), ("why", "why:")];
    let own = own.map(|(plain, marked)| if names().any(|it| it == plain) { marked } else { plain });
    results.header(names().chain(own))
}

fn show_text(
    mut results: Results,
    cube: &Cube,
    elements: &[Elements],
    path: &[ElementId],
    text: &str,
) -> Result<()> {
    let old = cube.values(&[path])?;
    let old = old.first().map_or(Field::Empty, Field::from);
    let new = if text.is_empty() { Field::Empty } else { Field::Text(text) };
    header(&mut results, elements)?;
    if old != new {
        let names = elements.iter().zip(path).filter_map(|(all, &id)| all.with_id(id));
        let names = names.map(|element| Field::Text(&element.name));
        results
            .put(&names.chain([Field::Empty, old, new, Field::Text("set")]).collect::<Vec<_>>())?;
    }
    results.finish()
}

/// Why a cell changes, in brief for its row and in full for the summary.
fn explain(spread: Option<Spread>, value: f64, add: bool) -> (String, String) {
    let value = format(value);
    let plain = |brief: &str, full: &str| (brief.to_owned(), full.to_owned());
    match spread {
        None if add => (format!("plus {value}"), "A base cell is written itself.".to_owned()),
        None => plain("set", "A base cell is written itself."),
        Some(Spread::Nothing) => plain("", "Adding 0 changes nothing."),
        Some(Spread::Empty) => {
            plain("emptied", "The total becomes 0, so its base cells are emptied.")
        }
        Some(Spread::AddToEach(_)) => (
            format!("plus {value}"),
            format!("--splash add adds {value} to each base cell, whatever its weight."),
        ),
        Some(Spread::SetEach(_)) => (
            "set".to_owned(),
            format!("--splash set puts {value} into each base cell, whatever its weight."),
        ),
        Some(Spread::Scale { sum, goal }) => {
            let [factor, sum, goal] = [goal / sum, sum, goal].map(format);
            let full = format!(
                "The total is {sum} and must become {goal}, so each filled cell is multiplied by {factor}."
            );
            (format!("times {factor}"), full)
        }
        Some(Spread::Evenly { weight, goal }) => {
            let [weight, goal] = [weight, goal].map(format);
            let full = format!(
                "The total is empty or 0, so each base cell gets {goal} divided by the sum of the weights, {weight}."
            );
            (format!("{goal} / {weight}"), full)
        }
    }
}
