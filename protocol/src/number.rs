//! Numbers as Palo prints them (C's `%.15g`) and reads them (C's `strtod`).

use crate::{digits, list};

const DIGITS: u32 = 15;

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// The number as Palo prints it.
pub fn format(number: f64) -> String {
    let mut out = Vec::new();
    write(&mut out, number);
    String::from_utf8_lossy(&out).into_owned()
}

/// Appends the number as Palo prints it.
#[inline]
pub fn write(out: &mut Vec<u8>, number: f64) {
    if f64::from(number as u32) == number {
        return list::write_id(out, number as u32);
    }
    if !number.is_finite() {
        return out.extend_from_slice(number.to_string().to_lowercase().as_bytes());
    }
    if number < 0.0 {
        out.push(b'-');
    }
    let (rounded, exponent) = round(number.abs());
    let high = digits::eight((rounded / 100_000_000) as u32);
    let low = digits::eight((rounded % 100_000_000) as u32);
    let digits = (u128::from(high) | u128::from(low) << 64) >> 8;
    if !(-4..DIGITS as i32).contains(&exponent) {
        write_with_point(out, digits, 1);
        out.extend_from_slice(format!("e{exponent:+03}").as_bytes());
    } else if exponent < 0 {
        digits::append(out, *b"0.000", (1 - exponent) as usize);
        write_significant(out, digits, 0);
    } else {
        write_with_point(out, digits, exponent as usize + 1);
    }
}

/// `digits` holds one digit in each byte, the first in the lowest.
#[inline]
fn write_with_point(out: &mut Vec<u8>, digits: u128, before_point: usize) {
    let fraction = digits >> (8 * before_point);
    write_significant(out, digits ^ (fraction << (8 * before_point)), before_point);
    if fraction != 0 {
        out.push(b'.');
        write_significant(out, fraction, 0);
    }
}

/// Leaves out the zeros at the end, but writes `at_least` digits.
#[inline]
fn write_significant(out: &mut Vec<u8>, digits: u128, at_least: usize) {
    let zeros = u128::from(digits::ZEROS) << 64 | u128::from(digits::ZEROS);
    let significant = 16 - digits.leading_zeros() as usize / 8;
    digits::append(out, (digits | zeros).to_le_bytes(), significant.max(at_least));
}

/// The first 15 digits of a positive number, rounded half to even, and the exponent of the first.
#[inline]
fn round(number: f64) -> (u64, i32) {
    if !(1e-4..1e14).contains(&number) {
        let text = format!("{number:.14e}").replace('.', "");
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        return (digits.parse().unwrap_or(0), exponent.parse().unwrap_or(0));
    }
    // In this range the scaled mantissa fits 128 bits, so integer arithmetic is exact.
    let bits = number.to_bits();
    let mantissa = u128::from(bits & ((1 << 52) - 1) | (1 << 52));
    let binary_exponent = (bits >> 52) as i32 - 1023;
    let shift = 52 - binary_exponent;
    // 78913 / 2^18 is log10(2), which gives the decimal exponent or one less.
    let mut exponent = (binary_exponent * 78_913) >> 18;
    // This spares most numbers a second round, and a branch that cannot be foreseen.
    exponent +=
        i32::from(exponent >= 0 && number >= POWERS_OF_TEN[(exponent + 1).max(0) as usize] as f64);
    loop {
        let scaled = mantissa * u128::from(POWERS_OF_TEN[(14 - exponent) as usize]);
        let odd = (scaled >> shift) & 1;
        let digits = ((scaled + (1 << (shift - 1)) - 1 + odd) >> shift) as u64;
        if digits < POWERS_OF_TEN[DIGITS as usize] {
            return (digits, exponent);
        }
        exponent += 1;
    }
}

/// Reads a finite number. Blanks may come before it, and nothing may follow.
pub fn parse(text: &[u8]) -> Option<f64> {
    let text = text.trim_ascii_start();
    fast_float2::parse(text).ok().or_else(|| parse_hex(text)).filter(|number| number.is_finite())
}

#[cold]
fn parse_hex(text: &[u8]) -> Option<f64> {
    let text = std::str::from_utf8(text).ok()?.to_ascii_lowercase();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let text = text.strip_prefix(['-', '+']).unwrap_or(&text).strip_prefix("0x")?;
    let (mantissa, exponent) = text.split_once('p').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).peekable();
    digits.peek()?;
    let value = digits.try_fold(0.0, |sum, c| Some(sum * 16.0 + f64::from(c.to_digit(16)?)))?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    Some(sign * value * exponent.exp2())
}

/// Reads an id, a position or a count: decimal digits only.
#[inline]
pub fn parse_id(text: &[u8]) -> Option<u32> {
    let id = text.iter().try_fold(0_u32, |id, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then_some(())?;
        id.checked_mul(10)?.checked_add(u32::from(digit))
    });
    id.filter(|_| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn prints_as_c_does() {
        for (number, text) in [
            (1.5, "1.5"),
            (100_000.0, "100000"),
            (-0.0025, "-0.0025"),
            (0.0001, "0.0001"),
            (0.000_01, "1e-05"),
            (0.1 + 0.2, "0.3"),
            (0.999_999_999_999_999_9, "1"),
            (99_999_999_999_999.98, "100000000000000"),
            (999_999_999_999_999.9, "1e+15"),
            (10_000_000_000_000.25, "10000000000000.2"),
            (10_000_000_000_000.75, "10000000000000.8"),
            (-1e-100, "-1e-100"),
            (-0.0, "0"),
        ] {
            assert_eq!(format(number), text);
        }
    }

    #[test]
    fn reads_as_strtod_does() {
        for (text, number) in [("+5", 5.0), (".5", 0.5), ("  5.", 5.0), ("-0x1.8p1", -3.0)] {
            assert_eq!(parse(text.as_bytes()), Some(number), "{text}");
        }
        for text in ["", "3 ", "1e", "1,5", "0x", ".", "nan", "inf", "1e999"] {
            assert_eq!(parse(text.as_bytes()), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn rounds_as_the_standard_library_does(digits in 1.0..10.0_f64, exponent in -7..17) {
            let number = digits * 10_f64.powi(exponent);
            prop_assert_eq!(format(number).parse::<f64>(), format!("{number:.14e}").parse());
        }
    }
}
