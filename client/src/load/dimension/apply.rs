//! Carrying out a plan, in an order in which no step erases more than the plan does.

use palomino_protocol::{ElementId, ElementType};

use super::plan::{Node, Plan, Removal};
use crate::load::loss::slices;
use crate::{Dimension, Result};

/// Returns the id of each of the plan's nodes.
pub(super) fn apply(
    dimension: &Dimension,
    plan: &Plan<'_>,
    commit_size: usize,
) -> Result<Vec<ElementId>> {
    let old_ids = |chosen: &dyn Fn(&Node<'_>) -> bool| -> Vec<ElementId> {
        plan.nodes
            .iter()
            .filter(|node| chosen(node))
            .filter_map(|node| Some(node.old?.id))
            .collect()
    };
    let delete = |ids: Vec<ElementId>| {
        ids.chunks(commit_size).try_for_each(|ids| dimension.delete_elements(ids))
    };
    let replaced = old_ids(&|node| node.removal == Some(Removal::Replaced));
    delete(replaced)?;

    let mut ids = old_ids(&|_| true);
    let is_text = |node: &Node<'_>| node.kind == ElementType::Text;
    for run in plan.nodes[ids.len()..].chunk_by(|one, other| is_text(one) == is_text(other)) {
        let kind = if is_text(&run[0]) { ElementType::Text } else { ElementType::Numeric };
        for chunk in run.chunks(commit_size) {
            let names: Vec<&str> = chunk.iter().map(|node| node.name).collect();
            ids.extend(dimension.create_elements(&names, kind)?);
        }
    }

    for kind in [ElementType::Text, ElementType::Numeric] {
        let retyped = old_ids(&|node| {
            node.removal.is_none()
                && node.kind == kind
                && node.old.is_some_and(|it| it.kind != kind)
        });
        retyped.chunks(commit_size).try_for_each(|ids| dimension.set_type(ids, kind))?;
    }

    // With children before parents, no state on the way holds a cycle.
    let parents: Vec<(ElementId, Vec<(ElementId, f64)>)> = (plan.upwards.iter())
        .map(|&index| (ids[index], &plan.nodes[index]))
        .filter(|(_, node)| !node.children.is_empty() && plan.is_relinked(node))
        .map(|(id, node)| (id, node.children.iter().map(|link| (ids[link.0], link.1)).collect()))
        .collect();
    parents.chunks(commit_size).try_for_each(|parents| dimension.set_children(parents))?;

    delete(old_ids(&|node| matches!(node.removal, Some(Removal::Deleted | Removal::Pruned))))?;
    Ok(ids)
}

/// A real Palo only hides the numbers of a leaf that gets a text child, and shows them again if it
/// becomes a leaf once more. So they are cleared first, sparing the texts at that leaf.
pub(super) fn clear_hidden_numbers(dimension: &Dimension, plan: &Plan<'_>) -> Result<()> {
    let hidden = plan.nodes.iter().filter(|node| node.textual && !node.children.is_empty());
    let hidden = hidden.filter_map(|node| node.old.filter(|old| old.kind == ElementType::Numeric));
    let ids: Vec<ElementId> = hidden.map(|old| old.id).collect();
    if ids.is_empty() {
        return Ok(());
    }
    for cube in dimension.cubes()? {
        let all_elements = cube.elements()?;
        for (_, mut area) in slices(&cube, dimension, &ids) {
            for (ids, elements) in area.iter_mut().zip(&all_elements) {
                let numeric = elements.iter().filter(|it| it.kind == ElementType::Numeric);
                ids.get_or_insert_with(|| numeric.map(|element| element.id).collect());
            }
            cube.clear_area(&area)?;
        }
    }
    Ok(())
}
