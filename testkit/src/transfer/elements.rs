//! Giving a dimension the elements of another.

use std::collections::{BTreeMap, HashMap};

use palomino_client::{Dimension, Element, ElementId, ElementType, Elements, Result};
use palomino_protocol::list;

const ELEMENTS_PER_CALL: usize = 100_000;

/// Adds the elements that `target` lacks, in their order, and then their links.
pub fn copy(source: &Elements, (target, present): &(Dimension, Elements)) -> Result<()> {
    let missing: Vec<_> = source.iter().filter(|it| present.find(&it.name).is_none()).collect();
    for chunk in missing.chunks(ELEMENTS_PER_CALL) {
        let (mut names, mut types) = (Vec::new(), Vec::new());
        list::write_joined(&mut names, chunk, b',', |out, it| list::write_quoted(out, &it.name));
        list::write_joined(&mut types, chunk, b',', |out, it| {
            out.push(if it.kind == ElementType::Text { b'2' } else { b'1' });
        });
        let query = target.query().bytes("name_elements", &names).bytes("types", &types);
        target.database().client().request("/element/create_bulk", &query)?;
    }
    if source.iter().all(|element| element.children.is_empty()) {
        return Ok(());
    }
    link(source, target)
}

/// An element's parents are listed in the order in which it got them, and its indent depends on
/// that. So round n gives each element its nth parent.
fn link(source: &Elements, target: &Dimension) -> Result<()> {
    let created = target.elements()?;
    let mut round_of = HashMap::new();
    let mut rounds = BTreeMap::<usize, BTreeMap<(u32, ElementId), &Element>>::new();
    for child in source.iter() {
        for (round, parent) in child.parents.iter().filter_map(|&id| source.with_id(id)).enumerate()
        {
            round_of.insert((parent.id, child.id), round);
            rounds.entry(round).or_default().insert((parent.level, parent.id), parent);
        }
    }
    let id = |element: &Element| created.named(&element.name).map(|it| it.id);
    for (round, parents) in rounds {
        let links = parents.into_values().map(|parent| {
            let is_due = |child: &Element| round_of.get(&(parent.id, child.id)) <= Some(&round);
            let children = source.children(parent).filter(|(child, _)| is_due(child));
            let children = children.map(|(child, weight)| Ok((id(child)?, weight)));
            Ok((id(parent)?, children.collect::<Result<Vec<_>>>()?))
        });
        for chunk in links.collect::<Result<Vec<_>>>()?.chunks(ELEMENTS_PER_CALL) {
            target.set_children(chunk)?;
        }
    }
    Ok(())
}
