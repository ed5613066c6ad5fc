//! A rule compiled for one cube. It holds ids and places, so it outlasts renames.

use std::sync::Arc;

use palomino_protocol::{ElementId, Result};

use super::function::{Body, Function};
use super::language::bind::{bind, placed};
use super::language::echo::echo;
use super::language::parse::parse;
use super::language::{Node, Pick, Reference, Scope, Slots, Tree};
use super::{Notation, deeper};
use crate::{CellKind, Space};

#[derive(Debug)]
pub struct Formula {
    tree: Tree,
    /// The elements, by place, that a cell must have.
    pub target: Vec<(usize, ElementId)>,
    pub body: Expr,
    /// Whether the body has only numbers, sources and the four basic operations.
    pub is_arithmetic: bool,
    /// The places along which it steps to a neighbour, by an offset or by a function.
    pub offsets: Vec<usize>,
    named: Vec<(usize, ElementId)>,
}

#[derive(Debug)]
pub struct Expr {
    pub op: Op,
    /// The places of the cell that the value depends on, in ascending order.
    pub depends: Vec<usize>,
    pub reads_cells: bool,
    pub is_random: bool,
}

#[derive(Debug)]
pub enum Op {
    Number(f64),
    Text(Arc<str>),
    /// The name of the cell's element at this place.
    Name(usize),
    /// Another cell of the cube, reached by a step at each of some places.
    Source(Vec<(usize, Step)>),
    Call(&'static Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    To(ElementId),
    /// So many positions on.
    By(i32),
}

impl Formula {
    pub fn compile(definition: &str, space: &Space<'_>) -> Result<Self> {
        let mut tree = parse(definition)?;
        bind(&mut tree, space)?;
        let mut compiler =
            Compiler { space, named: Vec::new(), offsets: Vec::new(), is_arithmetic: true };
        compiler.steps(&tree.target);
        let (target, body) = (compiler.named.clone(), compiler.expr(&tree.body)?);
        let is_arithmetic = compiler.is_arithmetic;
        tree.markers.iter().try_for_each(|marker| compiler.expr(marker).map(drop))?;
        Ok(Self {
            tree,
            target,
            body,
            is_arithmetic,
            offsets: compiler.offsets,
            named: compiler.named,
        })
    }

    pub fn text(&self, space: &Space<'_>, notation: Notation) -> String {
        echo(&self.tree, space, notation)
    }

    /// The position that stood in front of the text.
    pub fn position(&self) -> Option<f64> {
        self.tree.position
    }

    /// The elements that its areas name, by place.
    pub fn named(&self) -> impl Iterator<Item = (usize, ElementId)> + '_ {
        self.named.iter().copied()
    }

    pub fn is_for(&self, kind: CellKind) -> bool {
        match self.tree.scope {
            Scope::All => true,
            Scope::Base => kind != CellKind::Consolidated,
            Scope::Consolidated => kind == CellKind::Consolidated,
        }
    }
}

struct Compiler<'a> {
    space: &'a Space<'a>,
    named: Vec<(usize, ElementId)>,
    offsets: Vec<usize>,
    is_arithmetic: bool,
}

impl Compiler<'_> {
    fn expr(&mut self, node: &Node) -> Result<Expr> {
        let op = match node {
            Node::Number(number) => Op::Number(*number),
            Node::Text(text) => Op::Text(text.as_str().into()),
            Node::Variable(_, place) => Op::Name(*place),
            Node::Source(slots) | Node::Marker(slots) => Op::Source(self.steps(slots)),
            Node::Call(name, arguments) => self.call(name, arguments)?,
            Node::Operation(operator, operands) => self.call(operator.function, &**operands)?,
        };
        let places = 0..self.space.dimensions().len();
        let depends = places.filter(|place| match &op {
            Op::Number(_) | Op::Text(_) => false,
            Op::Name(own) => own == place,
            Op::Source(steps) => {
                !steps.iter().any(|(own, step)| own == place && matches!(step, Step::To(_)))
            }
            Op::Call(function, arguments) => {
                matches!(function.body, Body::Stet | Body::Continue | Body::Chance(_))
                    || arguments.iter().any(|it| it.depends.binary_search(place).is_ok())
            }
        });
        let (reads_cells, is_random) = match &op {
            Op::Call(function, arguments) => (
                matches!(function.body, Body::Stet | Body::Continue | Body::Data)
                    || arguments.iter().any(|it| it.reads_cells),
                matches!(function.body, Body::Chance(_)) || arguments.iter().any(|it| it.is_random),
            ),
            op => (matches!(op, Op::Source(_)), false),
        };
        Ok(Expr { depends: depends.collect(), reads_cells, is_random, op })
    }

    fn call(&mut self, name: &str, arguments: &[Node]) -> Result<Op> {
        self.is_arithmetic &= matches!(name, "ADD" | "DEL" | "MUL" | "DIV");
        let function = Function::named(name)?;
        let arguments = arguments.iter().map(|node| deeper(|| self.expr(node)));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?;
        if matches!(name, "PALO.EPREV" | "PALO.ENEXT" | "PALO.EOFFSET" | "PALO.ESIBLING") {
            self.offsets.extend(arguments.get(2).into_iter().flat_map(|from| &from.depends));
        }
        Ok(match function.body {
            Body::Count => Op::Number(arguments.len() as f64),
            Body::Pick(index) => {
                let picked = arguments.swap_remove(index(arguments.len()));
                Op::Call(Function::named("SUM")?, vec![picked])
            }
            _ => Op::Call(function, arguments),
        })
    }

    fn steps(&mut self, slots: &Slots) -> Vec<(usize, Step)> {
        let steps = placed(slots, self.space).filter_map(|(place, pick)| match *pick {
            Pick::Element(Reference::Id(id)) => {
                self.named.push((place, id));
                Some((place, Step::To(id)))
            }
            Pick::Offset(steps) => {
                self.offsets.push(place);
                Some((place, Step::By(steps)))
            }
            Pick::Element(Reference::Name(_)) => None,
        });
        steps.collect()
    }
}
