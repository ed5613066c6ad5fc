//! Functions of numbers. Outside its domain, each gives 0.

use super::{Argument, Body, Function, Type, numeric};

const X: Argument = (Type::Number, "a number");
const Y: Argument = (Type::Number, "another number");
const NUMBERS: &[Argument] = &[(Type::Number, "one or more numbers")];
const BOUNDS: &[Argument] = &[(Type::Number, "the lower bound"), (Type::Number, "the upper bound")];

const fn unary(name: &'static str, about: &'static str, body: fn(f64) -> f64) -> Function {
    Function::new(name, &[X], Type::Number, about, Body::Unary(body))
}

const fn binary(name: &'static str, about: &'static str, body: fn(f64, f64) -> f64) -> Function {
    Function::new(name, &[X, Y], Type::Number, about, Body::Binary(body))
}

pub const fn several(name: &'static str, about: &'static str, body: Body) -> Function {
    Function::new(name, NUMBERS, Type::Number, about, body).repeating_last()
}

pub const FUNCTIONS: &[Function] = &[
    binary("ADD", "The first number plus the second.", |x, y| x + y),
    binary("DEL", "The first number minus the second.", |x, y| x - y),
    binary("MUL", "The first number times the second.", times).product(),
    binary("DIV", "The first number divided by the second; 0 if that is 0.", divided).product(),
    binary("QUOTIENT", "The whole part of a division.", |x, y| divided(x, y).trunc()).product(),
    binary("MOD", "The remainder of a division, with the sign of the divisor.", modulo).product(),
    binary("POWER", "The first number to the power of the second.", |x, y| (x + 0.0).powf(y)),
    binary("LOG", "The logarithm of the first number to the base of the second.", |x, base| {
        if x > 0.0 && base > 0.0 { x.ln() / base.ln() } else { 0.0 }
    }),
    binary("ROUND", "The first number rounded to so many decimals, halves away from 0.", round),
    unary("ABS", "The number without its sign.", f64::abs),
    unary("SIGN", "1, 0 or -1, as the number is positive, 0 or negative.", |x| {
        if x == 0.0 { 0.0 } else { x.signum() }
    }),
    unary("SIN", "The sine of an angle in radians.", f64::sin),
    unary("COS", "The cosine of an angle in radians.", f64::cos),
    unary("TAN", "The tangent of an angle in radians.", f64::tan),
    unary("ASIN", "The angle, in radians, that has this sine.", |x| {
        if x.abs() <= 1.0 { x.asin() } else { 0.0 }
    }),
    unary("ACOS", "The angle, in radians, that has this cosine.", |x| {
        if x.abs() <= 1.0 { x.acos() } else { 0.0 }
    }),
    unary("ATAN", "The angle, in radians, that has this tangent.", f64::atan),
    unary("EXP", "e to the power of the number.", f64::exp),
    unary("LN", "The logarithm to base e.", |x| if x > 0.0 { x.ln() } else { 0.0 }),
    unary("LOG10", "The logarithm to base 10.", |x| if x > 0.0 { x.log10() } else { 0.0 }),
    unary("SQRT", "The square root.", |x| x.max(0.0).sqrt()),
    unary("CEILING", "The number rounded up to a whole one.", f64::ceil),
    unary("FLOOR", "The number rounded down to a whole one.", f64::floor),
    unary("INT", "The same as FLOOR.", f64::floor),
    unary("TRUNC", "The number without its decimals.", f64::trunc),
    unary("EVEN", "The next even number, going away from 0.", |x| {
        ((x.abs() / 2.0).ceil() * 2.0).copysign(x)
    }),
    unary("ODD", "The next odd number, going away from 0.", |x| {
        (((x.abs() - 1.0) / 2.0).ceil() * 2.0 + 1.0).copysign(x + 0.0)
    }),
    unary("FACT", "The factorial of the number's whole part.", |x| {
        // 171! is the first that overflows.
        if x <= -1.0 { 0.0 } else { (1..=x.min(171.0) as u8).map(f64::from).product() }
    }),
    several("SUM", "The sum of the numbers.", Body::Several(|all| all.iter().sum())),
    several("PRODUCT", "The product of the numbers.", Body::Several(|all| fold(all, times)))
        .product(),
    several("MIN", "The least of the numbers.", Body::Several(|all| fold(all, f64::min))),
    several("MAX", "The greatest of the numbers.", Body::Several(|all| fold(all, f64::max))),
    several("AVERAGE", "The mean of the numbers; empty cells count.", Body::Several(mean)),
    several("COUNT", "How many arguments there are; empty cells count.", Body::Count),
    several("FIRST", "The first of the numbers.", Body::Pick(|_| 0)),
    several("LAST", "The last of the numbers.", Body::Pick(|count| count - 1)),
    numeric("PI", &[], "The ratio of a circle's circumference to its diameter.", |_| {
        Ok(std::f64::consts::PI.into())
    }),
    chance("RAND", &[], "A random number from 0 to 1.", |_| fastrand::f64()),
    chance("RANDBETWEEN", BOUNDS, "A random real number between two bounds.", |bounds| {
        bounds[0] + fastrand::f64() * (bounds[1] - bounds[0])
    }),
];

const fn chance(
    name: &'static str,
    arguments: &'static [Argument],
    about: &'static str,
    body: fn(&[f64]) -> f64,
) -> Function {
    Function::new(name, arguments, Type::Number, about, Body::Chance(body))
}

/// 0 times anything is 0, even times what overflowed.
fn times(x: f64, y: f64) -> f64 {
    if x == 0.0 || y == 0.0 { 0.0 } else { x * y }
}

fn divided(x: f64, y: f64) -> f64 {
    if x == 0.0 || y == 0.0 { 0.0 } else { x / y }
}

fn modulo(x: f64, y: f64) -> f64 {
    if x == 0.0 || y == 0.0 { 0.0 } else { x - y * (x / y).floor() }
}

fn round(x: f64, decimals: f64) -> f64 {
    let scale = 10_f64.powf(decimals.trunc());
    let rounded = divided((x * scale).round(), scale);
    if (x * scale).is_finite() { rounded } else { x }
}

fn mean(all: &[f64]) -> f64 {
    all.iter().sum::<f64>() / all.len() as f64
}

fn fold(all: &[f64], join: fn(f64, f64) -> f64) -> f64 {
    all.iter().copied().reduce(join).unwrap_or(0.0)
}
