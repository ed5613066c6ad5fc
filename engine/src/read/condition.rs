//! Conditions on a cell's value, such as `>0 and <100` or `="apple"`.

use std::cmp::Ordering;
use std::str::FromStr;

use palomino_protocol::{Error, ErrorCode, Result, Value, number};

use super::Cell;

/// The most comparisons and brackets in a condition, which bounds how deep it nests.
const MOST_PARTS: usize = 1000;

/// Comparisons joined by `and`, `or` and `xor`, which rank equally and group to the right.
///
/// A number tests only numeric cells, of which an empty one is 0. A text tests only filled text cells.
#[derive(Clone, Debug)]
pub struct Condition(Node);

type Test = fn(Ordering) -> bool;
type Join = fn(bool, bool) -> bool;

#[derive(Clone, Debug)]
enum Node {
    /// What Palo makes of nothing after a last `and`, `or` or `xor`.
    Always,
    Compare(Test, Value),
    Join(Box<Node>, Join, Box<Node>),
}

impl Condition {
    /// Whether the cell satisfies the condition.
    pub fn holds(&self, cell: &Cell) -> bool {
        self.0.holds(cell)
    }
}

impl Node {
    fn holds(&self, cell: &Cell) -> bool {
        match (self, cell) {
            (Self::Always, _) => true,
            (Self::Join(left, join, right), _) => join(left.holds(cell), right.holds(cell)),
            (Self::Compare(test, Value::Number(bound)), Cell::Number(number)) => {
                number.unwrap_or(0.0).partial_cmp(bound).is_some_and(test)
            }
            (Self::Compare(test, Value::Text(bound)), Cell::Text(Some(text))) => {
                test(text.as_str().cmp(bound))
            }
            _ => false,
        }
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser { rest: text, parts: 0 };
        let node = parser.condition().filter(|_| parser.rest.trim_start().is_empty());
        node.map(Self).ok_or_else(|| {
            let rest: String = parser.rest.chars().take(40).collect();
            let message = format!("cannot read the condition at {rest:?}; write it like >0 and <100, in at most {MOST_PARTS} parts");
            ErrorCode::ConversionFailed.because(message)
        })
    }
}

struct Parser<'a> {
    rest: &'a str,
    parts: usize,
}

impl Parser<'_> {
    fn condition(&mut self) -> Option<Node> {
        self.parts += 1;
        (self.parts <= MOST_PARTS).then_some(())?;
        let left = if self.eat("(") {
            self.condition().filter(|_| self.eat(")"))?
        } else {
            self.comparison()?
        };
        let joins: [(_, Join); 3] =
            [("and", |a, b| a && b), ("or", |a, b| a || b), ("xor", |a, b| a != b)];
        match joins.into_iter().find(|(word, _)| self.eat(word)) {
            Some((_, join)) if self.rest.trim_start().is_empty() => {
                Some(Node::Join(Box::new(left), join, Box::new(Node::Always)))
            }
            Some((_, join)) => Some(Node::Join(Box::new(left), join, Box::new(self.condition()?))),
            None => Some(left),
        }
    }

    fn comparison(&mut self) -> Option<Node> {
        let tests: [(_, Test); 8] = [
            ("<=", Ordering::is_le),
            (">=", Ordering::is_ge),
            ("==", Ordering::is_eq),
            ("!=", Ordering::is_ne),
            ("<>", Ordering::is_ne),
            ("<", Ordering::is_lt),
            (">", Ordering::is_gt),
            ("=", Ordering::is_eq),
        ];
        let (_, test) = tests.into_iter().find(|(sign, _)| self.eat(sign))?;
        Some(Node::Compare(test, if self.eat("\"") { self.text()? } else { self.number()? }))
    }

    fn text(&mut self) -> Option<Value> {
        let mut text = String::new();
        loop {
            let (piece, rest) = self.rest.split_once('"')?;
            text.push_str(piece);
            self.rest = rest;
            let Some(rest) = rest.strip_prefix('"') else { return Some(Value::Text(text)) };
            text.push('"');
            self.rest = rest;
        }
    }

    /// As in Palo, one that is missing at the very end is 0.
    fn number(&mut self) -> Option<Value> {
        if self.rest.is_empty() {
            return Some(Value::Number(0.0));
        }
        let rest =
            self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.eE".contains(c));
        let number = number::parse(self.rest.strip_suffix(rest)?.as_bytes())?;
        self.rest = rest;
        Some(Value::Number(number))
    }

    fn eat(&mut self, word: &str) -> bool {
        self.rest = self.rest.trim_start();
        let found = self
            .rest
            .split_at_checked(word.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(word));
        found.inspect(|(_, rest)| self.rest = rest).is_some()
    }
}
