//! The attribute values that differ from what is stored, and writing them.

use std::fmt;

use palomino_protocol::{ElementId, ElementType, SplashMode, number};

use super::plan::{Plan, as_printed};
use crate::error::refuse;
use crate::wire::{self, Content};
use crate::{Attributes, Cell, Dimension, Result, WriteOptions};

pub(super) struct Assignment<'a> {
    /// One of the wanted attributes.
    pub(super) attribute: usize,
    pub(super) node: usize,
    content: Content<'a>,
}

impl fmt::Display for Assignment<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.content {
            Content::Number(value) => formatter.write_str(&number::format(value)),
            Content::Text(text) => formatter.write_str(text),
        }
    }
}

pub(super) fn changed<'a>(plan: &Plan<'a>, stored: &Attributes) -> Result<Vec<Assignment<'a>>> {
    let mut assignments = Vec::new();
    for (attribute, wanted) in plan.wanted.attributes.iter().enumerate() {
        let known = stored.names.find(&wanted.name);
        for (&element, (value, line)) in &wanted.values {
            let Some(node) = plan.node_of[element] else { continue };
            let old = known.zip(plan.nodes[node].old);
            let old = old.map_or(&Cell::Empty, |(known, old)| stored.get(known.id, old.id));
            let content = match value {
                Cell::Number(_) if plan.nodes[node].kind != ElementType::Numeric => refuse!(
                    "{}: only a numeric leaf can have the numeric attribute {}, and '{}' is none",
                    plan.wanted.at(*line),
                    wanted.name,
                    plan.nodes[node].name
                ),
                Cell::Number(number) if as_printed(*number) != old.number().unwrap_or(0.0) => {
                    Content::Number(*number)
                }
                Cell::Text(text) if value != old => Content::Text(text),
                _ => continue,
            };
            assignments.push(Assignment { attribute, node, content });
        }
    }
    Ok(assignments)
}

/// Creates the attributes that are missing, and writes. `ids` are those of the plan's nodes.
pub(super) fn write(
    dimension: &Dimension,
    plan: &Plan<'_>,
    assignments: &[Assignment<'_>],
    ids: &[ElementId],
    commit_size: usize,
) -> Result<()> {
    if plan.wanted.attributes.is_empty() {
        return Ok(());
    }
    let (names, cube) = dimension.attribute_store()?;
    let mut attribute_ids = Vec::new();
    for wanted in &plan.wanted.attributes {
        match names.elements()?.find(&wanted.name) {
            Some(known) => attribute_ids.push(known.id),
            None => attribute_ids.extend(names.create_elements(&[&wanted.name], wanted.kind)?),
        }
    }
    let options = WriteOptions { splash: SplashMode::Disable, ..WriteOptions::default() };
    for chunk in assignments.chunks(commit_size) {
        let paths: Vec<_> =
            chunk.iter().map(|it| [attribute_ids[it.attribute], ids[it.node]]).collect();
        let cells = paths.iter().zip(chunk).map(|(path, it)| (&path[..], it.content));
        let form = wire::bulk_form(cube.query(), &options, cells);
        cube.client().call("/cell/replace_bulk", &form, true)?;
    }
    Ok(())
}
