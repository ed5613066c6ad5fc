//! The text of a rule: its tree, how it is read, and how it is printed.

pub mod bind;
pub mod echo;
pub mod parse;
pub mod xml;

use palomino_protocol::{Error, ErrorCode, number};

/// A rule as it was written. [`bind`] turns the names in its areas into ids.
#[derive(Clone, Debug)]
pub struct Tree {
    pub position: Option<f64>,
    pub target: Slots,
    pub scope: Scope,
    pub body: Node,
    /// The list after `@`.
    pub markers: Vec<Node>,
}

/// The kinds of cell that a rule is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// `B:` or `N:`, which takes in text cells.
    Base,
    /// `C:`.
    Consolidated,
}

#[derive(Clone, Debug)]
pub enum Node {
    Number(f64),
    Text(String),
    /// `!'Dimension'` as typed, and once bound its place in the cube.
    Variable(String, usize),
    Source(Slots),
    Marker(Slots),
    /// The name is in upper case.
    Call(String, Vec<Node>),
    Operation(Operator, Box<[Node; 2]>),
}

/// What stands between the commas of an area, less any empty slots at the end.
pub type Slots = Vec<Option<Item>>;

#[derive(Clone, Debug)]
pub struct Item {
    pub dimension: Option<Reference>,
    /// Whether the dimension is shown in name form.
    pub qualified: bool,
    pub pick: Pick,
}

#[derive(Clone, Debug)]
pub enum Pick {
    Element(Reference),
    Offset(i32),
}

#[derive(Clone, Debug)]
pub enum Reference {
    Name(String),
    Id(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator {
    pub sign: &'static str,
    /// The function that it stands for.
    pub function: &'static str,
    pub rank: Rank,
}

/// How tightly an operator binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Comparison,
    Sum,
    Product,
}

impl Operator {
    const TIMES: Self = Self::new("*", "MUL", Rank::Product);
    const UNEQUAL: Self = Self::new("!=", "NE", Rank::Comparison);

    /// A sign comes before any that it begins with.
    const ALL: [Self; 10] = [
        Self::new("==", "EQ", Rank::Comparison),
        Self::UNEQUAL,
        Self::new("<=", "LE", Rank::Comparison),
        Self::new(">=", "GE", Rank::Comparison),
        Self::new("<", "LT", Rank::Comparison),
        Self::new(">", "GT", Rank::Comparison),
        Self::new("+", "ADD", Rank::Sum),
        Self::new("-", "DEL", Rank::Sum),
        Self::TIMES,
        Self::new("/", "DIV", Rank::Product),
    ];

    const fn new(sign: &'static str, function: &'static str, rank: Rank) -> Self {
        Self { sign, function, rank }
    }
}

/// A number as a rule shows it, which unlike a cell has a negative 0.
fn spelt(value: f64) -> String {
    if value == 0.0 && value.is_sign_negative() { "-0".into() } else { number::format(value) }
}

fn refuse(message: impl Into<String>) -> Error {
    ErrorCode::RuleSyntax.because(message)
}
