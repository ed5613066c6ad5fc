//! What rules mean, one cell at a time and with every leaf of a total visited.
//!
//! Each function gives `None` as soon as it meets a cycle.

use std::collections::HashMap;

use palomino_engine::Cell;
use palomino_protocol::{ErrorCode, Value};

use crate::world::{Expr, Kind, Path, Rule, World};

const UNKNOWN: Cell = Cell::Error(ErrorCode::ElementNotFound);

pub struct Naive<'w> {
    world: &'w World,
    /// `None` while a cell is being computed, and for good if that met a cycle.
    known: HashMap<(usize, Path, bool), Option<Cell>>,
}

/// The cell that an expression is evaluated for.
#[derive(Clone, Copy)]
struct Here<'p> {
    cube: usize,
    path: &'p [u32],
    rule: usize,
    /// Whether the cell is read for a total.
    lenient: bool,
}

pub fn is_text(world: &World, cube: usize, path: &[u32]) -> bool {
    world.cubes[cube].kinds(path).any(|kind| *kind == Kind::Text)
}

fn is_total(world: &World, cube: usize, path: &[u32]) -> bool {
    !is_text(world, cube, path) && world.cubes[cube].kinds(path).any(|kind| *kind != Kind::Number)
}

fn fits(rule: &Rule, path: &[u32], is_total: bool) -> bool {
    rule.scope != if is_total { "B:" } else { "C:" }
        && rule.target.iter().all(|&(place, id)| path[place] == id)
}

pub fn rule_at(world: &World, cube: usize, path: &[u32]) -> Option<u32> {
    let is_total = is_total(world, cube, path);
    world.cubes[cube].rules.iter().position(|rule| fits(rule, path, is_total)).map(|at| at as u32)
}

fn number(cell: &Cell) -> f64 {
    if let Cell::Number(Some(number)) = cell { *number } else { 0.0 }
}

fn text(cell: &Cell) -> &str {
    if let Cell::Text(Some(text)) = cell { text } else { "" }
}

fn is_error(cell: &Cell) -> bool {
    matches!(cell, Cell::Error(_))
}

fn is_blank(cell: &Cell) -> bool {
    !is_error(cell) && number(cell) == 0.0 && text(cell).is_empty()
}

fn is_arithmetic(expr: &Expr) -> bool {
    match expr {
        Expr::Call("+" | "-" | "*" | "/", operands) => operands.iter().all(is_arithmetic),
        expr => matches!(expr, Expr::Number(_) | Expr::Source(..)),
    }
}

impl<'w> Naive<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, known: HashMap::new() }
    }

    pub fn cell(&mut self, cube: usize, path: &[u32], lenient: bool) -> Option<Cell> {
        let key = (cube, path.to_vec(), lenient);
        if !self.known.contains_key(&key) {
            self.known.insert(key.clone(), None);
            let cell = self.ruled(Here { cube, path, rule: 0, lenient });
            self.known.insert(key.clone(), cell);
        }
        self.known[&key].clone()
    }

    pub fn has_cycle(&mut self, cube: usize, area: &[Vec<u32>]) -> bool {
        let mut paths = vec![Path::new()];
        for ids in area {
            let longer = |path: &Path| ids.iter().map(|&id| [&path[..], &[id]].concat()).collect();
            paths = paths.iter().flat_map::<Vec<_>, _>(longer).collect();
        }
        paths.iter().any(|path| self.cell(cube, path, false).is_none())
    }

    /// How many leaves under a cell are filled with numbers.
    pub fn count(&mut self, cube: usize, path: &[u32]) -> Option<Cell> {
        let leaves = self.leaves(cube, path, 1.0)?;
        let count = leaves.iter().filter(|(cell, _)| number(cell) != 0.0).count();
        let error = leaves.into_iter().map(|(cell, _)| cell).find(is_error);
        Some(error.unwrap_or(Cell::Number((count > 0).then_some(count as f64))))
    }

    fn ruled(&mut self, here: Here<'_>) -> Option<Cell> {
        let Here { cube, path, .. } = here;
        let (rules, is_total) = (&self.world.cubes[cube].rules, is_total(self.world, cube, path));
        let Some(rule) = (here.rule..rules.len()).find(|&at| fits(&rules[at], path, is_total))
        else {
            return self.stored(here);
        };
        let cell = self.value(&rules[rule].body, Here { rule, ..here })?;
        Some(if is_blank(&cell) { self.empty(here) } else { cell })
    }

    fn empty(&self, here: Here<'_>) -> Cell {
        if is_text(self.world, here.cube, here.path) {
            Cell::Text(None)
        } else {
            Cell::Number(None)
        }
    }

    fn stored(&mut self, here: Here<'_>) -> Option<Cell> {
        if is_total(self.world, here.cube, here.path) {
            let leaves = self.leaves(here.cube, here.path, 1.0)?;
            let filled = leaves.iter().filter(|(cell, _)| number(cell) != 0.0);
            let sum = filled.map(|(cell, weight)| number(cell) * weight).reduce(|a, b| a + b);
            let error = leaves.into_iter().map(|(cell, _)| cell).find(is_error);
            return Some(error.unwrap_or(Cell::Number(sum)));
        }
        Some(match self.world.cubes[here.cube].cells.get(here.path) {
            Some(Value::Number(number)) => Cell::Number(Some(*number)),
            Some(Value::Text(text)) => Cell::Text(Some(text.into())),
            None => self.empty(here),
        })
    }

    /// Each leaf once for each route to it, with the route's weight.
    fn leaves(&mut self, cube: usize, path: &[u32], weight: f64) -> Option<Vec<(Cell, f64)>> {
        for (place, kind) in self.world.cubes[cube].kinds(path).enumerate() {
            if let Kind::Total(children) = kind {
                let (mut path, mut leaves) = (path.to_vec(), Vec::new());
                for &(child, share) in children {
                    path[place] = child;
                    leaves.extend(self.leaves(cube, &path, weight * share)?);
                }
                return Some(leaves);
            }
        }
        Some(vec![(self.cell(cube, path, true)?, weight)])
    }

    fn value(&mut self, expr: &Expr, here: Here<'_>) -> Option<Cell> {
        let dimensions = &self.world.cubes[here.cube].dimensions;
        match expr {
            Expr::Number(number) => Some(Cell::Number(Some(*number))),
            Expr::Text(text) => Some(Cell::Text(Some(text.into()))),
            Expr::Name(place) => {
                let (name, _) = &dimensions[*place].elements[here.path[*place] as usize];
                Some(Cell::Text(Some(name.into())))
            }
            Expr::Source(elements, offset) => {
                let mut path = here.path.to_vec();
                for &(place, id) in elements {
                    path[place] = id;
                }
                if let Some((place, by)) = *offset {
                    path[place] = path[place].wrapping_add_signed(by);
                    if path[place] as usize >= dimensions[place].elements.len() {
                        return Some(Cell::Number(None));
                    }
                }
                self.cell(here.cube, &path, here.lenient)
            }
            Expr::Data(cube, names) => {
                let names = self.values(names, here)?;
                let find = |(name, dimension): (&Cell, &crate::world::Dimension)| {
                    dimension.elements.iter().position(|it| it.0 == text(name)).map(|id| id as u32)
                };
                let path = names.iter().zip(&self.world.cubes[*cube].dimensions).map(find);
                path.collect::<Option<Path>>()
                    .map_or(Some(UNKNOWN), |path| self.cell(*cube, &path, here.lenient))
            }
            Expr::Call("STET", _) => self.stored(here),
            Expr::Call("CONTINUE", _) => self.ruled(Here { rule: here.rule + 1, ..here }),
            Expr::Call("IF", arguments) => {
                let condition = self.value(&arguments[0], here)?;
                if !is_error(&condition) {
                    return self
                        .value(&arguments[if number(&condition) == 0.0 { 2 } else { 1 }], here);
                }
                let branches =
                    if here.lenient { self.values(&arguments[1..], here)? } else { vec![UNKNOWN] };
                Some(if branches.iter().all(is_blank) { branches[0].clone() } else { condition })
            }
            Expr::Call(name, arguments) => {
                let body = &self.world.cubes[here.cube].rules[here.rule].body;
                Some(call(
                    name,
                    &self.values(arguments, here)?,
                    here.lenient || is_arithmetic(body),
                ))
            }
        }
    }

    fn values(&mut self, exprs: &[Expr], here: Here<'_>) -> Option<Vec<Cell>> {
        exprs.iter().map(|expr| self.value(expr, here)).collect()
    }
}

fn call(name: &str, cells: &[Cell], zero_absorbs: bool) -> Cell {
    let (first, last) = (&cells[0], &cells[cells.len() - 1]);
    let (x, y) = (number(first), number(last));
    let both_numbers = cells.iter().all(|cell| matches!(cell, Cell::Number(_)));
    let has_zero = cells.iter().any(|cell| !is_error(cell) && number(cell) == 0.0);
    Cell::Number(Some(match name {
        "ISERROR" => f64::from(is_error(first)),
        "*" | "/" | "AND" if has_zero && zero_absorbs => 0.0,
        _ if cells.iter().any(is_error) => return UNKNOWN,
        "+" | "SUM" => cells.iter().map(number).sum(),
        "-" => x - y,
        "*" => x * y,
        "/" if y == 0.0 => 0.0,
        "/" => x / y,
        "MAX" => x.max(y),
        "ABS" => x.abs(),
        "NOT" => f64::from(x == 0.0),
        "AND" => f64::from(!has_zero),
        "==" => f64::from(x == y && text(first) == text(last)),
        _ if both_numbers => f64::from(x > y),
        _ => f64::from(text(first) > text(last)),
    }))
}
