//! Printing a bound rule in Palo's canonical form.

use palomino_protocol::name;

use super::bind::place_of;
use super::{Item, Node, Operator, Pick, Rank, Reference, Scope, Slots, Tree, spelt};
use crate::Space;
use crate::rule::deeper;

/// How the text of an active rule is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `['Measure':'Cost','Jan']`.
    Names,
    /// `{19:1,17@0}`.
    Ids,
    /// As `Ids`, with every digit and bracket that it takes to get the very same rule back.
    Saved,
}

pub fn echo(tree: &Tree, space: &Space<'_>, notation: Notation) -> String {
    let mut printer = Printer { space, notation, out: String::new() };
    printer.area(&tree.target, 1);
    printer.out += match tree.scope {
        Scope::All => " = ",
        Scope::Base => " = B:",
        Scope::Consolidated => " = C:",
    };
    printer.node(&tree.body);
    if !tree.markers.is_empty() {
        printer.out += " @ ";
        printer.list(&tree.markers, Printer::node);
    }
    printer.out
}

struct Printer<'a> {
    space: &'a Space<'a>,
    notation: Notation,
    out: String,
}

impl Printer<'_> {
    fn node(&mut self, node: &Node) {
        deeper(|| match node {
            Node::Number(value) => {
                let short = spelt(*value);
                let loses = self.notation == Notation::Saved && short.parse() != Ok(*value);
                let digits = if loses { format!("{value:e}") } else { short };
                self.out += &digits;
            }
            Node::Text(text) => self.quoted(text, "\""),
            Node::Variable(typed, place) => {
                let current = self.space.dimensions()[*place].name();
                self.out += "!";
                self.quoted(if name::same(typed, current) { typed } else { current }, "'");
            }
            Node::Source(slots) => self.area(slots, 1),
            Node::Marker(slots) => self.area(slots, 2),
            Node::Call(name, arguments) => {
                let compares = |it: &Operator| it.rank == Rank::Comparison && it.function == name;
                let lower = Operator::ALL.iter().any(compares).then(|| name.to_ascii_lowercase());
                self.out += lower.as_ref().unwrap_or(name);
                self.out += "(";
                self.list(arguments, Self::node);
                self.out += ")";
            }
            Node::Operation(operator, operands) => self.operation(*operator, operands),
        });
    }

    fn operation(&mut self, operator: Operator, [left, right]: &[Node; 2]) {
        let exact = self.notation == Notation::Saved;
        let bracketed = |node: &Node, on_right: bool| match node {
            Node::Variable(..) => operator.rank == Rank::Comparison,
            Node::Operation(inner, _) => {
                let regroups = on_right && (exact || matches!(operator.sign, "-" | "/"));
                operator.rank == Rank::Comparison
                    || inner.rank < operator.rank
                    || (inner.rank == operator.rank && regroups)
            }
            _ => false,
        };
        if !exact && is_negation(operator, left) {
            self.out += "-";
            // Two minus signs in a row would not parse.
            return self.operand(right, bracketed(right, true) || starts_with_minus(right));
        }
        self.operand(left, bracketed(left, false));
        self.out.extend([" ", operator.sign, " "]);
        self.operand(right, bracketed(right, true));
    }

    fn operand(&mut self, node: &Node, bracketed: bool) {
        self.out.extend(bracketed.then_some('('));
        self.node(node);
        self.out.extend(bracketed.then_some(')'));
    }

    fn area(&mut self, slots: &Slots, brackets: usize) {
        let [open, close] =
            if self.notation == Notation::Names { ["[[", "]]"] } else { ["{{", "}}"] };
        self.out += &open[..brackets];
        self.list(slots, |printer, slot| slot.iter().for_each(|item| printer.item(item)));
        self.out += &close[..brackets];
    }

    fn item(&mut self, item: &Item) {
        let Some(place) = place_of(item, self.space) else { return };
        let (dimension, by_name) =
            (self.space.dimensions()[place], self.notation == Notation::Names);
        if !by_name {
            self.out.extend([&*dimension.id().to_string(), if item.qualified { ":" } else { "@" }]);
        } else if item.qualified {
            self.quoted(dimension.name(), "'");
            self.out += ":";
        }
        match &item.pick {
            Pick::Offset(steps) => self.out.extend(["offset(", &steps.to_string(), ")"]),
            Pick::Element(Reference::Id(id)) if by_name => {
                self.quoted(dimension.element(*id).map_or("", |element| element.name()), "'");
            }
            Pick::Element(Reference::Id(id)) => self.out += &id.to_string(),
            Pick::Element(Reference::Name(name)) => self.quoted(name, "'"),
        }
    }

    fn list<T>(&mut self, items: &[T], print: impl Fn(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            self.out.extend((index > 0).then_some(','));
            print(self, item);
        }
    }

    fn quoted(&mut self, text: &str, quote: &str) {
        self.out.extend([quote, &text.replace(quote, &quote.repeat(2)), quote]);
    }
}

fn is_negation(operator: Operator, left: &Node) -> bool {
    operator == Operator::TIMES && matches!(left, Node::Number(-1.0))
}

fn starts_with_minus(mut node: &Node) -> bool {
    while let Node::Operation(Operator { rank: Rank::Product, .. }, operands) = node {
        node = &operands[0];
    }
    matches!(node, Node::Number(value) if value.is_sign_negative())
}
