//! `palomino dimension show`.

use anyhow::Result;
use clap::Args;
use palomino_client::{Attributes, Elements, Field, RowSink};

use crate::commands::objects::DimensionName;
use crate::commands::{Outcome, Run};
use crate::context::Context;
use crate::output::{Format, Results, TreeLines};

/// Show a dimension as a tree; as CSV or JSON, with a row for each element
#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    name: DimensionName,
    /// Show only this many levels below the roots
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
}

impl Run for Show {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let dimension = self.name.fetch(context)?;
        let (elements, attributes) = (dimension.elements()?, dimension.attributes()?);
        let mut results = context.results(Format::Table)?;
        let depth = self.depth.unwrap_or(usize::MAX);
        if results.is_for_people() {
            tree(&mut results, &elements, &attributes, depth)?;
        } else {
            list(&mut results, &elements, &attributes, depth)?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}

fn tree(
    results: &mut Results,
    elements: &Elements,
    attributes: &Attributes,
    depth: usize,
) -> Result<()> {
    results.header(
        [elements.dimension(), "type", "weight"].into_iter().chain(attributes.names.names()),
    )?;
    let mut lines = TreeLines::default();
    for branch in elements.tree(elements.roots()).filter(|branch| branch.depth <= depth) {
        let mut label = lines.label(&branch);
        if branch.is_repeat && !branch.element.children.is_empty() {
            label.push_str(" (see above)");
        }
        let weight = branch.parent.map_or(Field::Empty, |_| Field::Number(branch.weight));
        let mut fields = vec![Field::Text(&label), Field::Text(branch.element.type_name()), weight];
        fields.extend(attributes.of(branch.element.id).map(Field::from));
        results.put(&fields)?;
    }
    Ok(())
}

fn list(
    results: &mut Results,
    elements: &Elements,
    attributes: &Attributes,
    depth: usize,
) -> Result<()> {
    let header = ["name", "id", "position", "type", "level", "depth", "parents", "children"];
    results.header(header.into_iter().chain(attributes.names.names()))?;
    for element in elements.iter().filter(|element| element.depth as usize <= depth) {
        let parents = element.parents.iter().filter_map(|&id| elements.with_id(id));
        let parents: Vec<&str> = parents.map(|parent| parent.name.as_str()).collect();
        let children: Vec<&str> = elements.children(element).map(|it| it.0.name.as_str()).collect();
        let mut fields = vec![
            Field::Text(&element.name),
            element.id.into(),
            element.position.into(),
            Field::Text(element.type_name()),
            element.level.into(),
            element.depth.into(),
            Field::Names(&parents),
            Field::Names(&children),
        ];
        fields.extend(attributes.of(element.id).map(Field::from));
        results.put(&fields)?;
    }
    Ok(())
}
