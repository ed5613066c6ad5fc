//! Numbers as people write them: `1,234.5`, `1.234,5`, `1 234,5`, `40%`, `(12)`, `12-`, `€ 5`.

use crate::Decimal;
use crate::convention::{Readings, Spelling};

const MINUS: [char; 3] = ['-', '−', '–'];
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

impl Spelling for f64 {
    const NOUN: &str = "number";
    const OPTION: &str = "--decimal";
    const SETTLE: &str = "--decimal point or --decimal comma";
    const CONVENTIONS: &[&str] = &["point", "comma"];
    const SLOT: usize = 0;

    #[inline]
    fn readings(text: &str) -> Readings<Self> {
        let point = read(text, Decimal::Point);
        let has_mark = text.bytes().any(|byte| byte == b'.' || byte == b',');
        Readings([point, if has_mark { read(text, Decimal::Comma) } else { point }, None])
    }

    #[inline]
    fn read(text: &str, convention: usize) -> Option<Self> {
        read(text, if convention == 0 { Decimal::Point } else { Decimal::Comma })
    }

    fn customary(text: &str, prefers_point: bool) -> Option<usize> {
        (prefers_point && !text.contains(',')).then_some(Decimal::Point as usize)
    }

    fn respell(self, convention: usize) -> String {
        // It keeps to its convention, as the other values of its column do.
        match self.to_string() {
            plain if convention == Decimal::Comma as usize && plain.contains('.') => {
                plain.replace('.', ",") + "0"
            }
            plain => plain,
        }
    }
}

/// A number as programs write it.
#[inline]
pub(crate) fn plain(text: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

#[inline]
fn read(text: &str, decimal: Decimal) -> Option<f64> {
    let number = if decimal == Decimal::Point { plain(text) } else { plain_with_comma(text) };
    number.or_else(|| read_dressed(text, decimal))
}

fn plain_with_comma(text: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let swapped = buffer.get_mut(..text.len())?;
    for (slot, byte) in swapped.iter_mut().zip(text.bytes()) {
        *slot = match byte {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    plain(swapped)
}

fn read_dressed(text: &str, decimal: Decimal) -> Option<f64> {
    let (digits, is_negative, is_percent) = undress(text)?;
    let (mark, group_mark) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, tail) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let has_exponent = tail.contains(['e', 'E']);
    let separator = whole.chars().find(|c| !c.is_ascii_digit());
    if let Some(separator) = separator {
        let is_mark = separator == group_mark || GROUP_MARKS.contains(&separator);
        if !is_mark || has_exponent || !is_grouped(whole, separator) {
            return None;
        }
    }
    if tail.contains(group_mark) {
        return None;
    }

    // Moving the point, where dividing would round a second time, keeps 7% exactly 0.07.
    let shift = if is_percent && !has_exponent { "e-2" } else { "" };
    let tail = tail.bytes().map(|byte| if byte == mark as u8 { b'.' } else { byte });
    let mut buffer = [0; 128];
    let mut length = 0;
    for byte in whole.bytes().filter(u8::is_ascii_digit).chain(tail).chain(shift.bytes()) {
        *buffer.get_mut(length)? = byte;
        length += 1;
    }
    let number = plain(&buffer[..length])? / if is_percent && has_exponent { 100.0 } else { 1.0 };
    Some(if is_negative { -number } else { number })
}

/// The digits of a number, whether it is negative, and whether it is a percentage.
fn undress(text: &str) -> Option<(&str, bool, bool)> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
    let (before, rest) = text.split_at(text.find(is_digit)?);
    let (digits, after) = rest.split_at(rest.rfind(is_digit)? + 1);
    let (mut signs, mut units, mut is_negative, mut is_percent) = (0, 0, false, false);
    if before.contains('(') != after.contains(')') {
        return None;
    }
    let marks = before.chars().map(|c| (c, true)).chain(after.chars().map(|c| (c, false)));
    for (mark, is_before) in marks.filter(|(c, _)| !c.is_whitespace()) {
        match (mark, is_before) {
            ('+', true) => signs += 1,
            (')', false) => {}
            ('€' | '$' | '£' | '¥', _) => units += 1,
            ('%', false) => (units, is_percent) = (units + 1, true),
            _ if MINUS.contains(&mark) || (mark == '(' && is_before) => {
                (signs, is_negative) = (signs + 1, true);
            }
            _ => return None,
        }
    }
    (signs <= 1 && units <= 1).then_some((digits, is_negative, is_percent))
}

/// Whether the digits stand in thousands, or in India's lakhs and crores.
fn is_grouped(whole: &str, separator: char) -> bool {
    let fits = |group: &str, least: usize| {
        (least..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut groups = whole.split(separator);
    !whole.starts_with('0')
        && groups.next().is_some_and(|first| fits(first, 1))
        && groups.next_back().is_some_and(|last| fits(last, 3))
        && groups.all(|group| fits(group, if separator == ',' { 2 } else { 3 }))
}
