//! The grammar of rules.

use palomino_protocol::{Result, number};
use winnow::ascii::{Caseless, digit0, digit1};
use winnow::combinator::{
    alt, cut_err, delimited, eof, fail, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::error::{ContextError, ErrMode};
use winnow::token::{any, none_of, one_of, rest, take_till, take_until, take_while};
use winnow::{ModalResult, Parser};

use super::{Item, Node, Operator, Pick, Rank, Reference, Scope, Slots, Tree, refuse};
use crate::limits::{RULE_BYTES, RULE_NESTING};
use crate::rule::deeper;

/// An error's context says what was expected.
type Problem = ErrMode<ContextError<&'static str>>;
type Parsed<T> = ModalResult<T, ContextError<&'static str>>;

/// A node, and how many levels it has.
type Tall = (Node, usize);

const SHALLOWER: &str = "an expression that is nested less deeply";

pub fn parse(text: &str) -> Result<Tree> {
    if text.len() > RULE_BYTES {
        return Err(refuse(format!("a rule has at most {RULE_BYTES} bytes; split it")));
    }
    rule.parse(text).map_err(|error| {
        let wanted = error.inner().context().next().unwrap_or(&"something else");
        let (before, after) = text.split_at_checked(error.offset()).unwrap_or((text, ""));
        let (place, found) = (before.chars().count() + 1, after.chars().take(20));
        let found: String = found.collect();
        let found =
            if found.is_empty() { "where the rule ends".into() } else { format!("{found:?}") };
        refuse(format!("expected {wanted} at character {place}, {found}"))
    })
}

fn rule(input: &mut &str) -> Parsed<Tree> {
    let position = opt(preceded((token("position"), token("=")), signed)).parse_next(input)?;
    // As in Palo, whatever stands before the target is passed over.
    repeat::<_, _, (), _, _>(0.., preceded(skip, none_of(['[', '{']))).parse_next(input)?;
    let target =
        need("a target such as ['Sales']", |input: &mut &str| area(input, 1)).parse_next(input)?;
    need("=", token("=")).parse_next(input)?;
    let scope = alt((
        alt((token("B:"), token("N:"))).value(Scope::Base),
        token("C:").value(Scope::Consolidated),
    ));
    let scope = opt(scope).parse_next(input)?.unwrap_or(Scope::All);
    let (body, _) = expression(input, Rank::Comparison, 0)?;
    let marker = (|input: &mut &str| operand(input, 0)).map(|(node, _)| node);
    let markers =
        opt(preceded(token("@"), separated(1.., marker, token(",")))).parse_next(input)?;
    need("an operator or the end", eof).parse_next(input)?;
    Ok(Tree { position, target, scope, body, markers: markers.unwrap_or_default() })
}

/// Operands joined by operators that bind at least as tightly as `loosest`.
fn expression(input: &mut &str, loosest: Rank, depth: usize) -> Parsed<Tall> {
    let tighter = |input: &mut &str| match loosest {
        Rank::Comparison => expression(input, Rank::Sum, depth),
        Rank::Sum => expression(input, Rank::Product, depth),
        Rank::Product => deeper(|| operand(input, depth)),
    };
    let mut left = tighter(input)?;
    while let Some(found) = opt(operator.verify(|found| found.rank == loosest)).parse_next(input)? {
        let right = tighter(input)?;
        left = operation(input, found, left, right)?;
    }
    Ok(left)
}

fn operation(input: &mut &str, operator: Operator, left: Tall, right: Tall) -> Parsed<Tall> {
    let height = within_limit(input, left.1.max(right.1) + 1)?;
    Ok((Node::Operation(operator, Box::new([left.0, right.0])), height))
}

fn within_limit(input: &mut &str, levels: usize) -> Parsed<usize> {
    if levels > RULE_NESTING { need(SHALLOWER, fail).parse_next(input) } else { Ok(levels) }
}

fn operator(input: &mut &str) -> Parsed<Operator> {
    let signs = Operator::ALL.map(|operator| operator.sign.value(operator));
    preceded(skip, alt(("<>".value(Operator::UNEQUAL), alt(signs)))).parse_next(input)
}

fn operand(input: &mut &str, depth: usize) -> Parsed<Tall> {
    let depth = within_limit(input, depth + 1)?;
    let leaf = alt((
        signed.map(Node::Number),
        quoted('"').map(Node::Text),
        preceded(token("!"), quoted('\'')).map(|name| Node::Variable(name, 0)),
    ));
    if let Some(leaf) = opt(leaf).parse_next(input)? {
        return Ok((leaf, 1));
    }
    let negated = opt(token("-")).parse_next(input)?.is_some();
    let bracket = |input: &mut &str| expression(input, Rank::Comparison, depth);
    let compound = alt((
        (|input: &mut &str| area(input, 2)).map(|slots| (Node::Marker(slots), 1)),
        (|input: &mut &str| area(input, 1)).map(|slots| (Node::Source(slots), 1)),
        delimited(token("("), bracket, need("an operator or )", ")")),
        |input: &mut &str| call(input, depth),
    ));
    let found = need("a number, a \"text\", an area or a function", compound).parse_next(input)?;
    if negated {
        operation(input, Operator::TIMES, (Node::Number(-1.0), 1), found)
    } else {
        Ok(found)
    }
}

fn call(input: &mut &str, depth: usize) -> Parsed<Tall> {
    let letters = take_while(0.., |c: char| c.is_ascii_alphanumeric() || "._".contains(c));
    let name = (one_of(|c: char| c.is_ascii_alphabetic()), letters).take();
    let name: &str = terminated(name, need("( after a function's name", "(")).parse_next(input)?;
    let argument = |input: &mut &str| expression(input, Rank::Comparison, depth);
    let arguments = terminated(separated(1.., argument, token(",")), need(", or )", ")"));
    let arguments: Vec<Tall> = alt((token(")").value(Vec::new()), arguments)).parse_next(input)?;
    let (nodes, heights): (_, Vec<_>) = arguments.into_iter().unzip();
    let height = within_limit(input, heights.into_iter().max().unwrap_or(0) + 1)?;
    Ok((Node::Call(name.to_ascii_uppercase(), nodes), height))
}

/// Names in square brackets or ids in braces, `brackets` of them on either side.
fn area(input: &mut &str, brackets: usize) -> Parsed<Slots> {
    let list = |[open, close]: [&'static str; 2], item: fn(&mut &str) -> Parsed<Item>| {
        let slots = separated(1.., opt(item), token(","));
        delimited(token(&open[..brackets]), slots, need(&close[..brackets], &close[..brackets]))
    };
    let mut slots: Slots =
        alt((list(["[[", "]]"], named_item), list(["{{", "}}"], id_item))).parse_next(input)?;
    while slots.pop_if(|slot| slot.is_none()).is_some() {}
    Ok(slots)
}

fn named_item(input: &mut &str) -> Parsed<Item> {
    let name = || quoted('\'').map(Reference::Name);
    let first = name().parse_next(input)?;
    let pick = need("an 'element' or an offset", alt((name().map(Pick::Element), offset)));
    Ok(match opt(preceded(token(":"), pick)).parse_next(input)? {
        Some(pick) => Item { dimension: Some(first), qualified: true, pick },
        None => Item { dimension: None, qualified: false, pick: Pick::Element(first) },
    })
}

fn id_item(input: &mut &str) -> Parsed<Item> {
    let id = || preceded(skip, whole.parse_to()).map(Reference::Id);
    let pick = alt((
        preceded(token("@"), id()).map(|id| (false, Pick::Element(id))),
        preceded(token(":"), alt((id().map(Pick::Element), offset))).map(|pick| (true, pick)),
    ));
    let (dimension, (qualified, pick)) =
        (id(), need("@ or : and an element's id", pick)).parse_next(input)?;
    Ok(Item { dimension: Some(dimension), qualified, pick })
}

fn offset(input: &mut &str) -> Parsed<Pick> {
    let steps = (sign, whole.parse_to::<i32>()).map(|(sign, steps)| i32::from(sign) * steps);
    let start = (skip, Caseless("offset"), token("("));
    delimited(start, need("a whole number", steps), need(")", ")"))
        .map(Pick::Offset)
        .parse_next(input)
}

fn sign(input: &mut &str) -> Parsed<i8> {
    let sign = delimited(skip, opt(one_of(['+', '-'])), skip).parse_next(input)?;
    Ok(if sign == Some('-') { -1 } else { 1 })
}

fn signed(input: &mut &str) -> Parsed<f64> {
    let exponent = || (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    let fraction = alt(((digit1, ".", digit0).void(), (".", digit1).void()));
    let size = alt(((fraction, opt(exponent())).take(), (digit1, exponent()).take(), whole));
    let size = size.verify_map(|text: &str| number::parse(text.as_bytes()));
    (sign, size).map(|(sign, size)| f64::from(sign) * size).parse_next(input)
}

/// Digits without a leading zero.
fn whole<'i>(input: &mut &'i str) -> Parsed<&'i str> {
    alt(("0", digit1)).parse_next(input)
}

fn quoted<'i>(quote: char) -> impl Parser<&'i str, String, Problem> {
    let letters = repeat(0.., alt((none_of(quote), (quote, quote).value(quote))));
    // Palo drops line breaks, even here.
    let letters = letters.map(|text: String| text.replace('\n', ""));
    delimited((skip, quote), letters, cut_err(quote).context("a closing quote"))
}

fn token<'i>(text: &'static str) -> impl Parser<&'i str, &'i str, Problem> {
    preceded(skip, text)
}

fn need<'i, T>(
    wanted: &'static str,
    parser: impl Parser<&'i str, T, Problem>,
) -> impl Parser<&'i str, T, Problem> {
    preceded(skip, cut_err(parser).context(wanted))
}

/// Passes over comments, and over characters that start no token.
fn skip(input: &mut &str) -> Parsed<()> {
    let token_start = alt((
        one_of(|c: char| c.is_ascii_alphanumeric() || "[]{}()\"',:@+-*/=<>".contains(c)).void(),
        ('!', one_of(['\'', '='])).void(),
        ('.', digit1).void(),
    ));
    let skipped = alt((
        ("/*", alt(((take_until(0.., "*/"), "*/").void(), rest.void()))).void(),
        ("//", take_till(0.., '\n')).void(),
        (not(peek(token_start)), any).void(),
    ));
    repeat(0.., skipped).parse_next(input)
}
