//! The functions of the rule language. Each is defined here once: signature, description and value.

mod control;
mod date;
mod math;
mod palo;
mod text;
mod value;

use std::cmp::Ordering;

use palomino_protocol::{ErrorCode, Result};

pub use value::{Args, Value};

/// The most arguments of a function that takes any number.
const MANY: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Text,
    /// Either, as the cells decide.
    Any,
}

/// A type and a description.
pub type Argument = (Type, &'static str);

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub about: &'static str,
    /// The last one stands for all that follow it.
    pub arguments: &'static [Argument],
    pub least: usize,
    pub most: usize,
    pub gives: Type,
    pub body: Body,
    /// Whether it is 0 as soon as any argument is.
    pub is_product: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Body {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    Several(fn(&[f64]) -> f64),
    /// Gets `None` for values that have no order.
    Compare(fn(Option<Ordering>) -> bool),
    General(fn(&Args<'_, '_>) -> Result<Value>),
    /// Differs from cell to cell, whatever the arguments.
    Chance(fn(&[f64]) -> f64),
    /// How many arguments there are. None is evaluated.
    Count,
    /// The argument at an index, given how many there are. No other is evaluated.
    Pick(fn(usize) -> usize),
    If,
    IsError,
    Stet,
    Continue,
    Data,
}

impl Function {
    /// All functions, each with its category.
    pub fn all() -> impl Iterator<Item = (&'static str, &'static Self)> {
        let tables = [
            ("MATH_TRIG", math::FUNCTIONS),
            ("CONTROL", control::FUNCTIONS),
            ("PALO", palo::FUNCTIONS),
            ("TEXT", text::FUNCTIONS),
            ("DATE_TIME", date::FUNCTIONS),
        ];
        tables.into_iter().flat_map(|(category, table)| table.iter().map(move |it| (category, it)))
    }

    /// The function with this upper-case name.
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = Self::all().map(|(_, function)| function).find(|it| it.name == name);
        found.ok_or_else(|| {
            let message = format!("there is no function {name}; /rule/functions lists them");
            ErrorCode::RuleSyntax.because(message)
        })
    }

    /// The type of the argument at an index.
    pub fn takes(&self, index: usize) -> Type {
        self.arguments.get(index).or(self.arguments.last()).map_or(Type::Any, |(kind, _)| *kind)
    }

    const fn new(
        name: &'static str,
        arguments: &'static [Argument],
        gives: Type,
        about: &'static str,
        body: Body,
    ) -> Self {
        let count = arguments.len();
        Self { name, about, arguments, least: count, most: count, gives, body, is_product: false }
    }

    const fn repeating_last(self) -> Self {
        Self { most: MANY, ..self }
    }

    const fn without_last(self) -> Self {
        Self { least: self.least - 1, ..self }
    }

    const fn product(self) -> Self {
        Self { is_product: true, ..self }
    }
}

/// A function of any values that gives a number.
const fn numeric(
    name: &'static str,
    arguments: &'static [Argument],
    about: &'static str,
    body: fn(&Args<'_, '_>) -> Result<Value>,
) -> Function {
    Function::new(name, arguments, Type::Number, about, Body::General(body))
}

/// A function of any values that gives a text.
const fn textual(
    name: &'static str,
    arguments: &'static [Argument],
    about: &'static str,
    body: fn(&Args<'_, '_>) -> Result<Value>,
) -> Function {
    Function::new(name, arguments, Type::Text, about, Body::General(body))
}
