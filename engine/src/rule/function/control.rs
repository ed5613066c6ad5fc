//! Comparisons, logic, and the functions that choose where a value comes from.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::math::several;
use super::{Argument, Body, Function, Type};

const VALUE: Argument = (Type::Any, "a number or a text");
const NUMBER: Argument = (Type::Number, "a number");
const BRANCHES: &[Argument] = &[
    (Type::Any, "the condition; 0 and any text are false"),
    (Type::Any, "the value if it holds"),
    (Type::Any, "the value otherwise"),
];

const fn compare(
    name: &'static str,
    about: &'static str,
    holds: fn(Option<Ordering>) -> bool,
) -> Function {
    Function::new(name, &[VALUE, VALUE], Type::Number, about, Body::Compare(holds))
}

pub const FUNCTIONS: &[Function] = &[
    compare("EQ", "1 if the values are equal, else 0.", |order| order == Some(Equal)),
    compare("NE", "1 if the values differ, else 0.", |order| order != Some(Equal)),
    compare("LT", "1 if the first value is the lesser, else 0.", |order| order == Some(Less)),
    compare("GT", "1 if the first value is the greater, else 0.", |order| order == Some(Greater)),
    compare("LE", "1 if the first value is at most the second, else 0.", |order| {
        order.is_some_and(Ordering::is_le)
    }),
    compare("GE", "1 if the first value is at least the second, else 0.", |order| {
        order.is_some_and(Ordering::is_ge)
    }),
    several("AND", "1 if no number is 0, else 0.", Body::Several(all)).product(),
    several("OR", "1 if any number is not 0, else 0.", Body::Several(any)),
    Function::new("NOT", &[NUMBER], Type::Number, "1 for 0, else 0.", Body::Unary(not)),
    Function::new("IF", BRANCHES, Type::Any, "One of two values, by a condition.", Body::If),
    Function::new("ISERROR", &[VALUE], Type::Number, "1 for an error, else 0.", Body::IsError),
    Function::new("STET", &[], Type::Any, "The stored value, or a total's sum.", Body::Stet),
    Function::new("CONTINUE", &[], Type::Any, "What the next rule gives.", Body::Continue),
];

fn all(numbers: &[f64]) -> f64 {
    f64::from(!numbers.contains(&0.0))
}

fn any(numbers: &[f64]) -> f64 {
    f64::from(numbers.iter().any(|&number| number != 0.0))
}

fn not(number: f64) -> f64 {
    f64::from(number == 0.0)
}
