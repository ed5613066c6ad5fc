//! Functions that look at cubes and dimensions. Indexes start at 1, and one out of range gives "".

use palomino_protocol::{ElementId, ElementType, Result};

use super::{Args, Argument, Body, Function, Type, Value, numeric, textual};
use crate::{Cube, Database, Dimension, Element};

const DATABASE: Argument = (Type::Text, "a database; \"\" is the rule's own");
const CUBE: Argument = (Type::Text, "a cube; \"\" is the rule's own");
const DIMENSION: Argument = (Type::Text, "a dimension");
const ELEMENT: Argument = (Type::Text, "an element");
const INDEX: Argument = (Type::Number, "which one, from 1");
const STEPS: Argument = (Type::Number, "how many steps on; negative goes back");

const CELL: &[Argument] = &[DATABASE, CUBE, (Type::Text, "an element of each dimension")];
const WHOLE: &[Argument] = &[DATABASE, DIMENSION];
const ONE: &[Argument] = &[DATABASE, DIMENSION, ELEMENT];
const NTH: &[Argument] = &[DATABASE, DIMENSION, ELEMENT, INDEX];
const AWAY: &[Argument] = &[DATABASE, DIMENSION, ELEMENT, STEPS];
const PAIR: &[Argument] = &[DATABASE, DIMENSION, (Type::Text, "a parent"), (Type::Text, "a child")];

pub const FUNCTIONS: &[Function] = &[
    Function::new("PALO.DATA", CELL, Type::Any, "A cell of any cube.", Body::Data).repeating_last(),
    Function::new("PALO.MARKER", CELL, Type::Any, "PALO.DATA, as a marker.", Body::Data)
        .repeating_last(),
    textual("PALO.CUBEDIMENSION", &[DATABASE, CUBE, INDEX], "A dimension of a cube.", |args| {
        let (database, cube) = args.cube()?;
        let id = nth(cube.dimensions(), args.count(2));
        Ok(id.map(|id| database.dimension(id)).transpose()?.map_or("", Dimension::name).into())
    }),
    numeric("PALO.ECOUNT", WHOLE, "How many elements a dimension has.", |args| {
        Ok(args.dimension()?.elements().len().into())
    }),
    numeric("PALO.ETOPLEVEL", WHOLE, "The highest level in a dimension.", |args| {
        Ok(f64::from(args.dimension()?.elements().extent().level).into())
    }),
    textual("PALO.EFIRST", WHOLE, "The element in the first position.", |args| args.at(0.0)),
    textual("PALO.ENAME", &[DATABASE, DIMENSION, INDEX], "The element in a position.", |args| {
        args.at(args.number(2).round() - 1.0)
    }),
    numeric("PALO.EINDEX", ONE, "An element's position, from 1.", |args| {
        Ok((f64::from(args.element(2)?.position()) + 1.0).into())
    }),
    numeric("PALO.EINDENT", ONE, "An element's indent; 1 for a root.", |args| {
        Ok(f64::from(args.element(2)?.indent()).into())
    }),
    numeric("PALO.ELEVEL", ONE, "An element's level; 0 for a leaf.", |args| {
        Ok(f64::from(args.element(2)?.level()).into())
    }),
    numeric("PALO.ECHILDCOUNT", ONE, "How many children an element has.", |args| {
        Ok(args.element(2)?.children().len().into())
    }),
    numeric("PALO.EPARENTCOUNT", ONE, "How many parents an element has.", |args| {
        Ok(args.element(2)?.parents().len().into())
    }),
    textual("PALO.ETYPE", ONE, "numeric, string or consolidated.", |args| {
        Ok(Value::from(match args.element(2)?.kind() {
            ElementType::Numeric => "numeric",
            ElementType::Text => "string",
            ElementType::Consolidated => "consolidated",
        }))
    }),
    textual("PALO.ENEXT", ONE, "The element in the next position.", |args| args.away(1.0)),
    textual("PALO.EPREV", ONE, "The element in the position before.", |args| args.away(-1.0)),
    textual("PALO.EOFFSET", AWAY, "The element so many positions on.", |args| {
        args.away(args.number(3).trunc())
    }),
    textual("PALO.ECHILD", NTH, "A child of an element.", |args| {
        args.name(nth(args.element(2)?.children(), args.count(3)).map(|(child, _)| child))
    }),
    textual("PALO.EPARENT", NTH, "A parent of an element.", |args| {
        args.name(nth(args.element(2)?.parents(), args.count(3)))
    }),
    textual("PALO.ESIBLING", AWAY, "The sibling so many places on.", sibling),
    numeric("PALO.EISCHILD", PAIR, "1 for a direct child of the parent, else 0.", |args| {
        Ok(f64::from(args.weight()?.is_some()).into())
    }),
    numeric("PALO.EWEIGHT", PAIR, "The weight of a direct child, else 0.", |args| {
        Ok(args.weight()?.unwrap_or(0.0).into())
    }),
];

fn nth<T: Copy>(items: &[T], from_one: usize) -> Option<T> {
    items.get(from_one.checked_sub(1)?).copied()
}

/// Among the first parent's children, and forwards on into those of the other parents.
fn sibling(args: &Args<'_, '_>) -> Result<Value> {
    let (elements, element) = (args.dimension()?.elements(), args.element(2)?);
    let mut siblings: Vec<ElementId> = Vec::new();
    for parent in element.parents().iter().filter_map(|&id| elements.get(id)) {
        let (is_first, children) = (siblings.is_empty(), parent.children().iter().map(|it| it.0));
        siblings.extend(children.filter(|&child| is_first || child != element.id()));
    }
    if siblings.is_empty() {
        let all = (0..elements.next_id()).filter_map(|id| elements.get(id));
        siblings.extend(all.filter(|it| it.parents().is_empty()).map(|root| root.id()));
    }
    args.work.set(if element.parents().is_empty() { 5 * elements.len() } else { siblings.len() });
    let own = siblings.iter().position(|&id| id == element.id());
    let wanted = own.and_then(|own| own.checked_add_signed(args.number(3) as isize));
    args.name(wanted.and_then(|at| siblings.get(at).copied()))
}

impl<'a> Args<'_, 'a> {
    /// The cube that the first two arguments name.
    pub fn cube(&self) -> Result<(&'a Database, &'a Cube)> {
        let database = self.database()?;
        let name = Some(self.text(1)).filter(|name| !name.is_empty());
        Ok((database, database.cube_named(name.unwrap_or(self.cube.name()))?))
    }

    fn database(&self) -> Result<&'a Database> {
        match self.text(0) {
            "" => Ok(self.database),
            name => self.model.database_named(name),
        }
    }

    pub fn dimension(&self) -> Result<&'a Dimension> {
        self.database()?.dimension_named(self.text(1))
    }

    fn element(&self, index: usize) -> Result<Element<'a>> {
        let dimension = self.dimension()?;
        dimension.element(dimension.element_id(self.text(index))?)
    }

    fn name(&self, id: Option<ElementId>) -> Result<Value> {
        let elements = self.dimension()?.elements();
        Ok(id.and_then(|id| elements.get(id)).map_or("", |element| element.name()).into())
    }

    fn at(&self, position: f64) -> Result<Value> {
        let element = self.dimension()?.elements().at(position as u32).filter(|_| position >= 0.0);
        Ok(element.map_or("", |element| element.name()).into())
    }

    fn away(&self, steps: f64) -> Result<Value> {
        self.at(f64::from(self.element(2)?.position()) + steps)
    }

    fn weight(&self) -> Result<Option<f64>> {
        let (parent, child) = (self.element(2)?, self.element(3)?);
        let is_child = child.parents().contains(&parent.id());
        self.work.set(if is_child { parent.children().len() } else { 0 });
        let link = is_child.then(|| parent.children().iter().find(|(id, _)| *id == child.id()));
        Ok(link.flatten().map(|&(_, weight)| weight))
    }
}
