//! Looking up the names in a rule, and checking its calls.

use palomino_protocol::{Error, Result};

use super::{Item, Node, Pick, Reference, Scope, Slots, Tree, refuse};
use crate::rule::deeper;
use crate::rule::function::{Function, Type};
use crate::{Dimension, Space};

const MARKER: &str = "PALO.MARKER";

/// After this, every item names its dimension and element by id, and every call is valid.
pub fn bind(tree: &mut Tree, space: &Space<'_>) -> Result<()> {
    check_shape(tree)?;
    bind_area(&mut tree.target, space)?;
    std::iter::once(&mut tree.body)
        .chain(&mut tree.markers)
        .try_for_each(|node| bind_node(node, space).map(drop))
}

/// The checks that need no cube.
pub fn check_shape(tree: &Tree) -> Result<()> {
    check_no_offset(&tree.target, "a target")?;
    if tree.scope == Scope::Consolidated && !tree.markers.is_empty() {
        return Err(refuse("a C: rule takes no markers after @"));
    }
    let is_marker = |node: &Node| match node {
        Node::Call(name, _) => name == MARKER,
        node => matches!(node, Node::Marker(_)),
    };
    if !tree.markers.iter().all(is_marker) {
        return Err(refuse("only [[areas]] and PALO.MARKER may follow @"));
    }
    Ok(())
}

/// The place in the cube and the pick of each item of a bound area.
pub fn placed<'s>(
    slots: &'s Slots,
    space: &'s Space<'_>,
) -> impl Iterator<Item = (usize, &'s Pick)> + 's {
    slots.iter().flatten().filter_map(|item| Some((place_of(item, space)?, &item.pick)))
}

pub fn place_of(item: &Item, space: &Space<'_>) -> Option<usize> {
    place(item.dimension.as_ref()?, space).ok()
}

fn place(dimension: &Reference, space: &Space<'_>) -> Result<usize> {
    let found = space.dimensions().iter().position(|other| match dimension {
        Reference::Name(name) => palomino_protocol::name::same(name, other.name()),
        Reference::Id(id) => *id == other.id(),
    });
    found.ok_or_else(|| match dimension {
        Reference::Name(name) => refuse(format!("the cube has no dimension named {name:?}")),
        Reference::Id(id) => refuse(format!("the cube has no dimension with the id {id}")),
    })
}

/// Returns the type, as far as the text tells it.
fn bind_node(node: &mut Node, space: &Space<'_>) -> Result<Type> {
    match node {
        Node::Number(_) => Ok(Type::Number),
        Node::Text(_) => Ok(Type::Text),
        Node::Variable(name, bound) => {
            *bound = place(&Reference::Name(name.clone()), space)?;
            Ok(Type::Text)
        }
        Node::Source(slots) => bind_area(slots, space).map(|()| Type::Any),
        Node::Marker(slots) => {
            check_no_offset(slots, "a marker")?;
            bind_area(slots, space).map(|()| Type::Any)
        }
        Node::Call(name, arguments) => {
            let plain = |node: &Node| matches!(node, Node::Text(_) | Node::Variable(..));
            if name == MARKER && !arguments.iter().all(plain) {
                return Err(refuse("PALO.MARKER takes only \"texts\" and !'variables'"));
            }
            bind_call(name, name, arguments, space)
        }
        Node::Operation(operator, operands) => {
            bind_call(operator.function, operator.sign, &mut operands[..], space)
        }
    }
}

fn bind_call(name: &str, shown: &str, arguments: &mut [Node], space: &Space<'_>) -> Result<Type> {
    let function = Function::named(name)?;
    let (least, most, given) = (function.least, function.most, arguments.len());
    if !(least..=most).contains(&given) {
        let wanted = if given < least { format!("least {least}") } else { format!("most {most}") };
        return Err(refuse(format!("{shown} takes at {wanted} arguments, but has {given}")));
    }
    for (index, argument) in arguments.iter_mut().enumerate() {
        let wanted = match (function.takes(index), deeper(|| bind_node(argument, space))?) {
            (Type::Number, Type::Text) => "a number; VALUE makes one",
            (Type::Text, Type::Number) => "a text; STR makes one",
            _ => continue,
        };
        return Err(refuse(format!("argument {} of {shown} must be {wanted}", index + 1)));
    }
    Ok(function.gives)
}

fn check_no_offset(slots: &Slots, what: &str) -> Result<()> {
    if slots.iter().flatten().any(|item| matches!(item.pick, Pick::Offset(_))) {
        return Err(refuse(format!("{what} cannot have an offset")));
    }
    Ok(())
}

fn bind_area(slots: &mut Slots, space: &Space<'_>) -> Result<()> {
    let (dimensions, mut taken) = (space.dimensions(), Vec::new());
    for item in slots.iter_mut().flatten() {
        let Some(reference) = &item.dimension else { continue };
        let dimension = dimensions[place(reference, space)?];
        if taken.contains(&dimension.id()) {
            return Err(refuse(format!("an area names dimension {:?} twice", dimension.name())));
        }
        taken.push(dimension.id());
        bind_item(item, dimension)?;
    }
    for (slot, item) in slots.iter_mut().enumerate() {
        let Some(item) = item else { continue };
        let Pick::Element(Reference::Name(name)) = &item.pick else { continue };
        let (before, from) = dimensions.split_at(slot.min(dimensions.len()));
        if from.is_empty() {
            return Err(refuse(format!("{name:?} stands past the cube's last dimension")));
        }
        let mut free = from.iter().chain(before).filter(|other| !taken.contains(&other.id()));
        let dimension =
            free.find(|other| other.elements().id_of(name).is_some()).ok_or_else(|| {
                refuse(format!("no dimension that the area leaves free has an element {name:?}"))
            })?;
        taken.push(dimension.id());
        bind_item(item, dimension)?;
    }
    Ok(())
}

fn bind_item(item: &mut Item, dimension: &Dimension) -> Result<()> {
    item.dimension = Some(Reference::Id(dimension.id()));
    if let Pick::Element(element) = &mut item.pick {
        let id = match element {
            Reference::Name(name) => dimension.element_id(name),
            Reference::Id(id) => dimension.element(*id).map(|_| *id),
        };
        *element = Reference::Id(id.map_err(|error: Error| refuse(error.message))?);
    }
    Ok(())
}
