//! The calls under `/element/`.

use std::collections::HashSet;

use palomino_engine::{Child, DatabaseChange, Dimension, ElementEdit, ElementRef};
use palomino_protocol::{ElementId, ElementType, ErrorCode, Result, list, name};

use super::args::{self, missing};
use super::children::{Groups, Weights};
use super::{Call, Reply};

pub fn info(call: &Call<'_>) -> Result<Reply> {
    let (_, dimension) = call.dimension()?;
    Ok(Reply::about_dimension(dimension).elements(
        call,
        dimension,
        &[call.element(dimension)?.id()],
    ))
}

pub fn create(call: &Call<'_>) -> Result<Reply> {
    let (weights, (_, dimension)) = (Weights::of(call.args)?, call.dimension()?);
    let (id, kind) = (dimension.elements().next_id(), element_type(call.args.integer("type"))?);
    let name = new_name(call)?;
    let mut edits = vec![creation(name, kind)];
    // A name that is in use is reported before any fault of the children.
    if kind == ElementType::Consolidated && dimension.elements().id_of(name).is_none() {
        edits.push(ElementEdit::SetChildren(
            id.into(),
            Groups::by_id_or_name(call.args)?.single(&weights)?,
        ));
    }
    edit_one(call, id, edits)
}

pub fn create_bulk(call: &Call<'_>) -> Result<Reply> {
    let (weights, (_, dimension)) = (Weights::of(call.args)?, call.dimension()?);
    let names: Vec<_> = list::quoted(call.args.required("name_elements")?, b',').collect();
    let kinds = element_types(call, names.len())?;
    let groups = match call.args.get("types") {
        Some(_) => Some(Groups::by_later_name(call.args)?),
        None if kinds.contains(&ElementType::Consolidated) => {
            let groups = Groups::by_id_or_name(call.args)?;
            groups.check_existing(dimension, names.len())?;
            Some(groups)
        }
        None => None,
    };
    let children = groups.map(|groups| children_of_many(groups, &weights, &kinds)).transpose()?;
    let creations =
        names.iter().zip(&kinds).map(|(name, &kind)| Ok(creation(valid_name(name)?, kind)));
    let mut edits = creations.collect::<Result<Vec<_>>>()?;
    let ids = dimension.elements().next_id()..ElementId::MAX;
    for ((id, kind), children) in ids.zip(kinds).zip(children.unwrap_or_default()) {
        match kind {
            ElementType::Consolidated => edits.push(ElementEdit::SetChildren(id.into(), children)),
            _ if children.is_empty() => {}
            _ => return Err(ErrorCode::InvalidElementType.because("only type 4 can have children")),
        }
    }
    edit_many(call, edits)
}

pub fn replace(call: &Call<'_>) -> Result<Reply> {
    let (weights, (_, dimension)) = (Weights::of(call.args)?, call.dimension()?);
    let kind = element_type(call.args.integer("type"))?;
    let (id, mut edits) = if let Ok(element) = call.element(dimension) {
        (element.id(), Vec::new())
    } else {
        let name = call.args.get("new_name").or(call.args.get("name_element")).unwrap_or_default();
        (dimension.elements().next_id(), vec![creation(valid_name(name)?, kind)])
    };
    let has_children = kind == ElementType::Consolidated && call.args.get("children") != Some(b"");
    let children = if has_children {
        let groups = Groups::by_id_or_name(call.args)?;
        check_given(&groups, !weights.is_absent())?;
        groups.single(&weights)?
    } else {
        Vec::new()
    };
    edits.push(redefinition(id.into(), kind, children));
    edit_one(call, id, edits)
}

pub fn replace_bulk(call: &Call<'_>) -> Result<Reply> {
    let (weights, (_, dimension)) = (Weights::of(call.args)?, call.dimension()?);
    let elements = listed(call, |name| Ok(ElementRef::from(name)))?;
    let kinds = element_types(call, elements.len())?;
    let (mut edits, mut created) = (Vec::new(), HashSet::new());
    for (element, &kind) in elements.iter().zip(&kinds) {
        if let ElementRef::Name(name) = element
            && dimension.elements().id_of(name).is_none()
            && created.insert(name::fold(name))
        {
            edits.push(creation(name, kind));
        }
    }
    let children = if kinds.contains(&ElementType::Consolidated) || call.args.get("types").is_some()
    {
        children_of_many(Groups::by_id(call.args), &weights, &kinds)?
    } else {
        vec![Vec::new(); kinds.len()]
    };
    let definitions = elements.into_iter().zip(kinds).zip(children);
    edits.extend(definitions.map(|((element, kind), children)| match kind {
        ElementType::Text => ElementEdit::SetTextLeafInBulk(element),
        _ => redefinition(element, kind, children),
    }));
    edit_many(call, edits)
}

pub fn append(call: &Call<'_>) -> Result<Reply> {
    let (weights, id) = (Weights::of(call.args)?, call.element(call.dimension()?.1)?.id());
    let children = Groups::by_id_or_name(call.args)?.single(&weights)?;
    edit_one(call, id, vec![ElementEdit::Append(id.into(), children)])
}

pub fn rename(call: &Call<'_>) -> Result<Reply> {
    let id = call.element(call.dimension()?.1)?.id();
    edit_one(call, id, vec![ElementEdit::Rename(id, new_name(call)?.to_owned())])
}

pub fn move_one(call: &Call<'_>) -> Result<Reply> {
    let id = call.element(call.dimension()?.1)?.id();
    edit_one(
        call,
        id,
        vec![ElementEdit::Move(vec![(id, call.args.integer("position").unwrap_or(0))])],
    )
}

pub fn move_bulk(call: &Call<'_>) -> Result<Reply> {
    let ids = listed_ids(call, call.dimension()?.1)?;
    let positions: Vec<_> =
        list::split(call.args.required("positions")?, b',').map(args::integer).collect();
    if positions.len() != ids.len() {
        return Err(missing("one position for each element"));
    }
    edit_many(call, vec![ElementEdit::Move(ids.into_iter().zip(positions).collect())])
}

pub fn destroy(call: &Call<'_>) -> Result<Reply> {
    edit_many(call, vec![ElementEdit::Destroy(vec![call.element(call.dimension()?.1)?.id()])])
}

pub fn destroy_bulk(call: &Call<'_>) -> Result<Reply> {
    let (_, dimension) = call.dimension()?;
    let ids = listed_ids(call, dimension)?;
    // Palo objects to an unknown id only beside a known one.
    let any_known = ids.iter().any(|&id| dimension.elements().get(id).is_some());
    edit_many(call, vec![ElementEdit::Destroy(if any_known { ids } else { Vec::new() })])
}

fn edit(call: &Call<'_>, edits: Vec<ElementEdit>) -> Result<Dimension> {
    let (database, dimension) = call.dimension()?;
    let database = call.restructure(database, DatabaseChange::Elements(dimension.id(), edits))?;
    database.dimension(dimension.id()).cloned()
}

fn edit_one(call: &Call<'_>, id: ElementId, edits: Vec<ElementEdit>) -> Result<Reply> {
    let dimension = edit(call, edits)?;
    Ok(Reply::about_dimension(&dimension).elements(call, &dimension, &[id]))
}

fn edit_many(call: &Call<'_>, edits: Vec<ElementEdit>) -> Result<Reply> {
    Ok(Reply::about_dimension(&edit(call, edits)?).done())
}

fn creation(name: &str, kind: ElementType) -> ElementEdit {
    ElementEdit::Create { name: name.into(), text: kind == ElementType::Text }
}

fn redefinition(element: ElementRef, kind: ElementType, children: Vec<Child>) -> ElementEdit {
    match kind {
        ElementType::Consolidated => ElementEdit::SetChildren(element, children),
        leaf => ElementEdit::SetLeaf { element, text: leaf == ElementType::Text },
    }
}

fn check_given(groups: &Groups, needed: bool) -> Result<()> {
    if needed && groups.is_absent() {
        Err(missing("children for its weights or its elements of type 4"))
    } else {
        Ok(())
    }
}

fn children_of_many(
    groups: Groups,
    weights: &Weights,
    kinds: &[ElementType],
) -> Result<Vec<Vec<Child>>> {
    check_given(&groups, !weights.is_absent() || kinds.contains(&ElementType::Consolidated))?;
    groups.weighted(weights, kinds.len())
}

/// The elements that `elements` or `name_elements` lists.
fn listed<T: From<ElementId>>(
    call: &Call<'_>,
    mut by_name: impl FnMut(&str) -> Result<T>,
) -> Result<Vec<T>> {
    if let Some(ids) = call.args.get("elements") {
        return Ok(args::ids(ids, "elements")?.into_iter().map(T::from).collect());
    }
    let names =
        call.args.get("name_elements").ok_or_else(|| missing("elements or name_elements"))?;
    list::quoted(names, b',').map(|name| by_name(valid_name(&name)?)).collect()
}

fn listed_ids(call: &Call<'_>, dimension: &Dimension) -> Result<Vec<ElementId>> {
    listed(call, |name| dimension.element_id(name))
}

fn element_type(number: Option<u32>) -> Result<ElementType> {
    number.and_then(ElementType::from_number).ok_or_else(|| {
        ErrorCode::InvalidElementType
            .because("the type is 1 (numeric), 2 (string) or 4 (consolidated)")
    })
}

fn element_types(call: &Call<'_>, count: usize) -> Result<Vec<ElementType>> {
    let Some(types) = call.args.get("types") else {
        return Ok(vec![element_type(call.args.integer("type"))?; count]);
    };
    let types = list::split(types, b',');
    if types.clone().count() != count {
        return Err(missing("one type for each element"));
    }
    types.map(|number| element_type(Some(args::integer(number)))).collect()
}

fn new_name<'a>(call: &Call<'a>) -> Result<&'a str> {
    call.args.text("new_name", ErrorCode::InvalidElementName)
}

fn valid_name(name: &[u8]) -> Result<&str> {
    args::utf8(name, ErrorCode::InvalidElementName)
}
