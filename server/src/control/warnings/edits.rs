//! Edits of elements that Palo gets wrong.

use std::collections::HashSet;

use palomino_engine::{
    CellKind, Child, Dimension, Element, ElementEdit, ElementRef, Elements, Export,
};
use palomino_protocol::{ElementId, ElementType, name};

use super::{Found, Hazard};
use crate::api::Call;

pub fn check(path: &[u8], call: &Call<'_>, edits: &[ElementEdit]) -> Found {
    let (_, dimension) = call.dimension().ok()?;
    let elements = dimension.elements();
    let (mut made_textual, mut restructured) = (Vec::new(), Vec::new());
    for edit in edits {
        match edit {
            ElementEdit::SetTextLeafInBulk(element) => {
                made_textual.extend(find(elements, element).map(|element| element.id()));
                restructured.extend(find(elements, element));
            }
            ElementEdit::SetLeaf { element, .. } => restructured.extend(find(elements, element)),
            ElementEdit::Destroy(ids) => {
                restructured.extend(ids.iter().filter_map(|&id| elements.get(id)));
            }
            ElementEdit::SetChildren(parent, children) | ElementEdit::Append(parent, children) => {
                flag!(
                    children.is_empty() && path == b"/element/replace_bulk",
                    WrongData,
                    "empty-child-list",
                    "Palo leaves a total without children; give the element type 1"
                );
                let Some(parent) = find(elements, parent) else { continue };
                if children.iter().any(|child| is_textual(elements, child)) {
                    made_textual.push(parent.id());
                }
                if matches!(edit, ElementEdit::SetChildren(..)) {
                    restructured.push(parent);
                    continue;
                }
                flag!(
                    has_tangled_ancestors(elements, parent),
                    WrongData,
                    "append-under-weights",
                    "Palo may get the totals wrong above an append if they have weights or \
                     several routes; use /element/replace with all the children"
                );
            }
            _ => {}
        }
    }
    made_textual.retain(|&id| elements.cell_kind(id) == Some(CellKind::Base));
    flag!(
        !made_textual.is_empty() && holds_numbers(call, dimension, &made_textual) == Some(true),
        WrongData,
        "ghost-numbers",
        "Palo keeps the numbers of a leaf that turns to text this way, and they come back; clear \
         its cells first"
    );
    flag!(
        has_lookalikes(elements, edits),
        WrongData,
        "names-collate-alike",
        "Palo takes names for one that differ only in superscripts or invisible characters; make \
         them differ more"
    );
    flag!(
        restructured.iter().any(|&element| is_under_nested_texts(elements, element)),
        Caveat,
        "edit-under-nested-texts",
        "Palo may make a total over texts numeric, or drop its texts, after an edit two levels \
         below it; keep text elements out of nested totals"
    );
    None
}

fn find<'a>(elements: &'a Elements, element: &ElementRef) -> Option<Element<'a>> {
    match element {
        ElementRef::Id(id) => elements.get(*id),
        ElementRef::Name(name) => elements.get(elements.id_of(name)?),
    }
}

fn is_textual(elements: &Elements, child: &Child) -> bool {
    find(elements, &child.element).is_some_and(|child| child.cell_kind() == CellKind::Text)
}

/// Whether any link above an element has a weight, or any ancestor is reached twice.
fn has_tangled_ancestors(elements: &Elements, element: Element<'_>) -> bool {
    let (mut seen, mut open) = (HashSet::new(), vec![element]);
    while let Some(child) = open.pop() {
        for parent in child.parents().iter().filter_map(|&id| elements.get(id)) {
            if !seen.insert(parent.id()) || !parent.children().contains(&(child.id(), 1.0)) {
                return true;
            }
            open.push(parent);
        }
    }
    false
}

fn is_under_nested_texts(elements: &Elements, element: Element<'_>) -> bool {
    let mut parents = element.parents().iter().filter_map(|&id| elements.get(id));
    element.cell_kind() == CellKind::Text
        && parents.any(|parent| {
            element.kind() == ElementType::Consolidated || !parent.parents().is_empty()
        })
}

/// Whether any cube holds a number at one of these leaves.
fn holds_numbers(call: &Call<'_>, dimension: &Dimension, leaves: &[ElementId]) -> Option<bool> {
    let database = call.database().ok()?;
    let mut found = false;
    for cube in database.cubes_over(dimension.id()).filter(|cube| cube.filled_cells() > 0) {
        let Ok(reader) = call.rights.reader(database, cube) else { continue };
        for (place, _) in (0..).zip(cube.dimensions()).filter(|&(_, &id)| id == dimension.id()) {
            let mut area = reader.space().whole_area();
            area[place] = leaves.to_vec();
            let first =
                Export { area: Some(area), block_size: 1, texts: false, ..Export::default() };
            reader.export(&first, |_, _| found = true).ok()?;
        }
    }
    Some(found)
}

fn has_lookalikes(elements: &Elements, edits: &[ElementEdit]) -> bool {
    let names = edits.iter().filter_map(|edit| match edit {
        ElementEdit::Create { name, .. } => Some(name.as_str()),
        ElementEdit::Rename(_, name) => Some(name.as_str()),
        _ => None,
    });
    let plain = names.clone().filter(|name| !name.is_ascii()).filter_map(plain_form);
    let plain: HashSet<_> = plain.map(|plain| name::fold(&plain)).collect();
    !plain.is_empty()
        && (plain.iter().any(|plain| elements.id_of(plain).is_some())
            || names.map(name::fold).any(|name| plain.contains(&name)))
}

/// The name as Palo's collation sees it, if that differs.
fn plain_form(name: &str) -> Option<String> {
    let plain = |c: char| match "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉".chars().position(|digit| digit == c)
    {
        Some(at) => char::from_digit(at as u32 % 10, 10),
        None if matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}') => None,
        None => Some(c),
    };
    name.chars().any(|c| plain(c) != Some(c)).then(|| name.chars().filter_map(plain).collect())
}
