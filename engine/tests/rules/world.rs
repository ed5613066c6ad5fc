//! Small random models: two sparse cubes, with rules that are kept both as trees and in the engine.

use std::collections::BTreeMap;

use fastrand::Rng;
use palomino_engine::{
    Change, Child, DatabaseChange, ElementEdit, Model, RuleChange, RuleDraft, Writes,
};
use palomino_protocol::{CubeId, DatabaseId, DimensionId, ObjectType, Value};

pub const DATABASE: DatabaseId = 2;
pub const MAIN: usize = 0;
pub const OTHER: usize = 1;
const CUBE_NAMES: [&str; 2] = ["Main", "Other"];

pub type Path = Vec<u32>;

/// What rules may be made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Kit {
    /// Everything, with sources that mostly point away from cycles.
    Everything,
    /// Only what passes every error on, with sources that point anywhere.
    Sums,
}

#[derive(Clone)]
pub struct Dimension {
    pub name: String,
    /// By id, which is also the position.
    pub elements: Vec<(String, Kind)>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Number,
    Text,
    Total(Vec<(u32, f64)>),
}

pub struct Cube {
    pub id: CubeId,
    pub dimensions: Vec<Dimension>,
    pub cells: BTreeMap<Path, Value>,
    pub rules: Vec<Rule>,
}

pub struct Rule {
    pub target: Vec<(usize, u32)>,
    pub scope: &'static str,
    pub body: Expr,
}

pub enum Expr {
    Number(f64),
    Text(String),
    Name(usize),
    /// Elements to go to, and perhaps a number of positions to move along one place.
    Source(Vec<(usize, u32)>, Option<(usize, i32)>),
    Data(usize, Vec<Expr>),
    Call(&'static str, Vec<Expr>),
}

pub struct World {
    pub model: Model,
    pub cubes: Vec<Cube>,
    random: Rng,
    kit: Kit,
}

fn dimension(name: &str, prefix: &str, leaves: u32, others: &[Kind]) -> Dimension {
    let kinds = (0..leaves).map(|_| Kind::Number).chain(others.iter().cloned());
    let elements = kinds.enumerate().map(|(id, kind)| (format!("{prefix}{id}"), kind)).collect();
    Dimension { name: name.into(), elements }
}

fn total(ids: std::ops::Range<u32>) -> Kind {
    Kind::Total(ids.map(|id| (id, 1.0)).collect())
}

impl World {
    pub fn new(seed: u64, kit: Kit) -> Self {
        let create = Change::CreateDatabase { name: "D".into(), kind: ObjectType::Normal };
        let model = Model::new().apply(&create).unwrap();
        let mut world = Self { model, cubes: Vec::new(), random: Rng::with_seed(seed), kit };
        let weighted = Kind::Total(vec![(5, 2.0), (1, -1.0), (4, 0.5)]);
        let region = dimension("Region", "r", 5, &[total(0..3), weighted, total(0..5)]);
        let time = dimension("Time", "t", 4, &[total(0..4)]);
        let measure = dimension("Measure", "m", 6, &[Kind::Text, total(0..6)]);
        let mut main = vec![region, time.clone(), measure];
        // Dimensions of one element that once had many, so that a path takes two words.
        let padding = if world.random.u8(..4) == 0 { 6 } else { 0 };
        main.extend((0..padding).map(|nth| dimension(&format!("Pad{nth}"), "p", 1, &[])));
        // It lacks some of the regions, and has leaves where they are totals.
        let zone = dimension("Zone", "r", 4 + 3 * world.random.u32(..2), &[total(1..4)]);
        world.add_cube(main);
        world.add_cube(vec![time, zone]);
        for cube in [MAIN, OTHER] {
            for _ in 0..world.random.usize(..=if cube == MAIN { 6 } else { 1 }) {
                world.add_rule(cube);
            }
        }
        world
    }

    /// The grand total of the main cube.
    pub fn top(&self) -> Path {
        self.cubes[MAIN].dimensions.iter().map(|it| it.elements.len() as u32 - 1).collect()
    }

    pub fn text(&self) -> String {
        let rules = self.cubes.iter().flat_map(|cube| cube.rules.iter().map(|it| cube.rule(it)));
        rules.collect::<Vec<_>>().join("\n")
    }

    fn restructure(&mut self, change: DatabaseChange) {
        self.model = self.model.apply(&Change::Database(DATABASE, change)).unwrap();
    }

    fn add_dimension(&mut self, dimension: &Dimension) -> DimensionId {
        let id = |model: &Model| {
            model
                .database(DATABASE)
                .unwrap()
                .dimension_named(&dimension.name)
                .map(palomino_engine::Dimension::id)
        };
        if let Ok(id) = id(&self.model) {
            return id;
        }
        let (name, kind) = (dimension.name.clone(), ObjectType::Normal);
        self.restructure(DatabaseChange::CreateDimension { name, kind });
        let mut edits = Vec::new();
        for (name, kind) in &dimension.elements {
            edits.push(ElementEdit::Create { name: name.into(), text: *kind == Kind::Text });
            if let Kind::Total(children) = kind {
                let child = |&(id, weight): &(u32, f64)| Child { element: id.into(), weight };
                let children = children.iter().map(child).collect();
                edits.push(ElementEdit::SetChildren(name.as_str().into(), children));
            }
        }
        if dimension.elements.len() == 1 {
            edits.extend((1..600).map(|id| ElementEdit::numeric(&id.to_string())));
            edits.push(ElementEdit::Destroy((1..600).collect()));
        }
        let id = id(&self.model).unwrap();
        self.restructure(DatabaseChange::Elements(id, edits));
        id
    }

    fn add_cube(&mut self, dimensions: Vec<Dimension>) {
        let ids = dimensions.iter().map(|it| self.add_dimension(it)).collect();
        let (name, kind) = (CUBE_NAMES[self.cubes.len()], ObjectType::Normal);
        self.restructure(DatabaseChange::CreateCube { name: name.into(), kind, dimensions: ids });
        let id = self.model.database(DATABASE).unwrap().cube_named(name).unwrap().id();
        let mut cube = Cube { id, dimensions, cells: BTreeMap::new(), rules: Vec::new() };
        for _ in 0..self.random.usize(..50) {
            let path: Path = cube
                .dimensions
                .iter()
                .map(|it| self.random.u32(..it.elements.len() as u32))
                .collect();
            let value = if cube.kinds(&path).any(|kind| *kind == Kind::Text) {
                Value::Text(format!("r{}", self.random.u32(..6)))
            } else if cube.kinds(&path).all(|kind| *kind == Kind::Number) {
                Value::Number(self.random.choice([-2.0, -1.0, 0.5, 1.0, 2.0, 4.0]).unwrap())
            } else {
                continue;
            };
            let write = Change::Cells(DATABASE, id, Writes::one(&path, value.clone()).into());
            self.model = self.model.apply(&write).unwrap();
            cube.cells.insert(path, value);
        }
        self.cubes.push(cube);
    }

    fn add_rule(&mut self, cube: usize) {
        let mut target = self.elements(cube, 5);
        let mut measure = 0;
        if cube == MAIN && self.random.u8(..8) > 0 {
            measure = self.random.u32(1..8);
            target.push((2, measure));
        }
        let scope = self.random.choice(["B:", "B:", "B:", "C:", ""]).unwrap();
        let rule = Rule { target, scope, body: self.expr(cube, measure, 3) };
        let definition = self.cubes[cube].rule(&rule);
        let draft = RuleDraft { definition, active: true, ..RuleDraft::default() };
        let create = Change::Rules(DATABASE, self.cubes[cube].id, RuleChange::Create(draft, None));
        self.model = self.model.apply(&create).unwrap();
        self.cubes[cube].rules.push(rule);
    }

    /// Elements of the first two dimensions, each with a chance of one in `odds`.
    fn elements(&mut self, cube: usize, odds: u8) -> Vec<(usize, u32)> {
        let pick = |place: usize| {
            let id = self.random.u32(..self.cubes[cube].dimensions[place].elements.len() as u32);
            (self.random.u8(..odds) == 0).then_some((place, id))
        };
        (0..2).filter_map(pick).collect()
    }

    fn expr(&mut self, cube: usize, measure: u32, depth: u32) -> Expr {
        let sums = [("+", 2), ("-", 2), ("MAX", 2), ("ABS", 1)];
        let others = [("*", 2), ("*", 2), ("/", 2), ("IF", 3), ("IF", 3), (">", 2), ("==", 2)];
        let rare = [("ISERROR", 1), ("AND", 2), ("NOT", 1), ("SUM", 3)];
        let choices = if self.kit == Kit::Sums {
            sums.to_vec()
        } else {
            [&sums[..], &others, &rare].concat()
        };
        if depth == 0 || self.random.u8(..4) == 0 {
            return self.operand(cube, measure);
        }
        let (name, count) = self.random.choice(choices).unwrap();
        Expr::Call(name, (0..count).map(|_| self.expr(cube, measure, depth - 1)).collect())
    }

    fn operand(&mut self, cube: usize, measure: u32) -> Expr {
        let anywhere = self.kit == Kit::Sums || self.random.u8(..20) == 0;
        let lower = self.random.u32(..if anywhere { 8 } else { measure.max(1) });
        let name = |prefix: &str, id: u32| Expr::Text(format!("{prefix}{id}"));
        match self.random.u8(..16) {
            0 => Expr::Number(self.random.choice([0.0, 1.0, -2.0]).unwrap()),
            1 => Expr::Call("STET", Vec::new()),
            2 => Expr::Call("CONTINUE", Vec::new()),
            3 => Expr::Call("==", vec![Expr::Name(1), name("t", self.random.u32(..5))]),
            _ if cube == OTHER => Expr::Source(vec![(1, 0)], None),
            4 => Expr::Source(Vec::new(), Some((self.random.usize(..2), -1))),
            5 => Expr::Source(
                vec![(2, lower)],
                Some((self.random.usize(..2), self.random.i32(-2..3))),
            ),
            6 => Expr::Data(OTHER, vec![Expr::Name(1), Expr::Name(0)]),
            7 => Expr::Data(OTHER, vec![name("t", 1), Expr::Source(vec![(2, 6)], None)]),
            8 => Expr::Data(OTHER, vec![Expr::Name(1), name("r", self.random.u32(..5))]),
            9 => Expr::Source(vec![(2, 6)], None),
            _ => Expr::Source([self.elements(cube, 6), vec![(2, lower)]].concat(), None),
        }
    }
}

impl Cube {
    pub fn kinds<'c>(&'c self, path: &'c [u32]) -> impl Iterator<Item = &'c Kind> {
        self.dimensions.iter().zip(path).map(|(it, &id)| &it.elements[id as usize].1)
    }

    fn rule(&self, rule: &Rule) -> String {
        format!("{} = {}{}", self.area(&rule.target, None), rule.scope, self.expr(&rule.body))
    }

    fn area(&self, elements: &[(usize, u32)], offset: Option<(usize, i32)>) -> String {
        let element = |&(place, id): &(usize, u32)| {
            format!("'{}'", self.dimensions[place].elements[id as usize].0)
        };
        let offset =
            offset.map(|(place, by)| format!("'{}':offset({by})", self.dimensions[place].name));
        format!("[{}]", elements.iter().map(element).chain(offset).collect::<Vec<_>>().join(","))
    }

    fn expr(&self, expr: &Expr) -> String {
        let list = |exprs: &[Expr], joint: &str| {
            exprs.iter().map(|it| self.expr(it)).collect::<Vec<_>>().join(joint)
        };
        match expr {
            Expr::Number(number) => number.to_string(),
            Expr::Text(text) => format!("\"{text}\""),
            Expr::Name(place) => format!("!'{}'", self.dimensions[*place].name),
            Expr::Source(elements, offset) => self.area(elements, *offset),
            Expr::Data(cube, names) => {
                format!("PALO.DATA(\"D\",\"{}\",{})", CUBE_NAMES[*cube], list(names, ","))
            }
            Expr::Call(name, arguments) if name.starts_with(char::is_alphabetic) => {
                format!("{name}({})", list(arguments, ","))
            }
            Expr::Call(sign, operands) => format!("({})", list(operands, &format!(" {sign} "))),
        }
    }
}
