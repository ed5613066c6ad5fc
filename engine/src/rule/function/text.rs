//! Functions of texts. They count characters, not bytes.

use palomino_protocol::{ErrorCode, Result, name, number};

use super::{Args, Argument, Function, Type, Value, numeric, textual};
use crate::limits::RULE_TEXT_BYTES;

const TEXT: Argument = (Type::Text, "a text");
const OTHER: Argument = (Type::Text, "another text");
const NEW: Argument = (Type::Text, "the text to put in");
const COUNT: Argument = (Type::Number, "how many");
const FROM_0: Argument = (Type::Number, "the first character, counted from 0");
const FROM_1: Argument = (Type::Number, "the first character, counted from 1");
const PATTERN: Argument = (Type::Text, "what to find; ? is any character, * any run, ~ escapes");
const STR: &[Argument] =
    &[(Type::Number, "a number"), (Type::Number, "the width"), (Type::Number, "the decimals")];

pub const FUNCTIONS: &[Function] = &[
    numeric("LEN", &[TEXT], "How many characters a text has.", |args| {
        Ok(args.text(0).chars().count().into())
    }),
    numeric("CODE", &[TEXT], "The Unicode number of the first character.", |args| {
        Ok(args.text(0).chars().next().map_or(0, |first| first as usize).into())
    }),
    numeric("VALUE", &[TEXT], "The number that a whole text spells, else 0.", |args| {
        Ok(number::parse(args.text(0).as_bytes()).unwrap_or(0.0).into())
    }),
    numeric("EXACT", &[TEXT, OTHER], "1 if the texts are the same, case too, else 0.", |args| {
        Ok(f64::from(args.text(0) == args.text(1)).into())
    }),
    numeric("SEARCH", &[PATTERN, TEXT], "Where a pattern starts, in any case, else 0.", search),
    textual("UPPER", &[TEXT], "The text in capitals.", |args| {
        Ok(args.text(0).to_uppercase().into())
    }),
    textual("LOWER", &[TEXT], "The text in small letters.", |args| {
        Ok(args.text(0).to_lowercase().into())
    }),
    textual("PROPER", &[TEXT], "The text with only each word's first letter a capital.", proper),
    textual("TRIM", &[TEXT], "The text without blanks at its ends.", |args| {
        Ok(args.text(0).trim_ascii().into())
    }),
    textual("CLEAN", &[TEXT], "The text without control characters.", |args| {
        Ok(args.text(0).chars().filter(|letter| !letter.is_control()).collect())
    }),
    textual(
        "CHAR",
        &[(Type::Number, "a number")],
        "The character of this Unicode number.",
        |args| {
            Ok(char::from_u32(args.number(0) as u32).filter(|&c| c != '\0').into_iter().collect())
        },
    ),
    textual("LEFT", &[TEXT, COUNT], "The first characters of a text; one unless told.", |args| {
        Ok(args.text(0).chars().take(count_or_one(args)).collect())
    })
    .without_last(),
    textual("RIGHT", &[TEXT, COUNT], "The last characters of a text; one unless told.", |args| {
        let letters = args.text(0).chars();
        Ok(letters.clone().skip(letters.count().saturating_sub(count_or_one(args))).collect())
    })
    .without_last(),
    textual("MID", &[TEXT, FROM_1, COUNT], "Some characters from within a text.", |args| {
        let count = if args.number(1) <= -1.0 { 0 } else { args.count(2) };
        Ok(args.text(0).chars().skip(args.count(1).saturating_sub(1)).take(count).collect())
    }),
    textual("CONCATENATE", &[TEXT, OTHER], "Two texts, one after the other.", |args| {
        check_length(args.text(0).len() + args.text(1).len())?;
        Ok([args.text(0), args.text(1)].concat().into())
    }),
    textual("REPT", &[TEXT, COUNT], "A text, so many times over.", |args| {
        check_length(args.text(0).len().saturating_mul(args.count(1)))?;
        Ok(args.text(0).repeat(args.count(1)).into())
    }),
    textual("SUBSTITUTE", &[TEXT, OTHER, NEW], "A text with each copy of another replaced.", swap),
    textual("REPLACE", &[TEXT, FROM_0, COUNT, NEW], "A text with a stretch replaced.", replace),
    textual("STR", STR, "A number as a text, padded on the left.", format),
];

fn check_length(bytes: usize) -> Result<()> {
    if bytes > RULE_TEXT_BYTES {
        return Err(ErrorCode::InvalidString.because("the text would be too long"));
    }
    Ok(())
}

fn count_or_one(args: &Args<'_, '_>) -> usize {
    if args.values.len() > 1 { args.count(1) } else { 1 }
}

#[expect(clippy::unnecessary_wraps, reason = "all bodies have one type")]
fn proper(args: &Args<'_, '_>) -> Result<Value> {
    let words = unicode_segmentation::UnicodeSegmentation::split_word_bounds(args.text(0));
    let letters = words.flat_map(|word| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters.flat_map(char::to_lowercase))
    });
    Ok(letters.collect())
}

fn swap(args: &Args<'_, '_>) -> Result<Value> {
    let (text, old, new) = (args.text(0), args.text(1), args.text(2));
    if old.is_empty() {
        return Ok(text.into());
    }
    let copies = text.matches(old).count();
    check_length(
        (text.len() - copies * old.len()).saturating_add(copies.saturating_mul(new.len())),
    )?;
    Ok(text.replace(old, new).into())
}

fn replace(args: &Args<'_, '_>) -> Result<Value> {
    if args.number(1) <= -1.0 || args.number(2) <= -1.0 {
        return Ok("".into());
    }
    check_length(args.text(0).len() + args.text(3).len())?;
    let (letters, start) = (args.text(0).chars(), args.count(1));
    let tail = letters.clone().skip(start.saturating_add(args.count(2)));
    Ok(letters.take(start).chain(args.text(3).chars()).chain(tail).collect())
}

fn format(args: &Args<'_, '_>) -> Result<Value> {
    /// No double has more decimals than this that are not 0.
    const DECIMALS: usize = 1074;
    let (value, width, decimals) = (args.number(0) + 0.0, args.count(1), args.count(2));
    if !value.is_finite() {
        return Err(ErrorCode::ConversionFailed.because("the number is too large"));
    }
    check_length(width)?;
    let digits = if args.number(2) <= -1.0 {
        fixed(value, 6).trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        fixed(value, decimals.min(DECIMALS))
    };
    Ok((" ".repeat(width.saturating_sub(digits.len())) + &digits).into())
}

/// Rounds the number as it is written, so that 2.675 is a half, and halves to even.
fn fixed(value: f64, decimals: usize) -> String {
    let written = value.to_string();
    let (whole, fraction) = written.split_once('.').unwrap_or((&written, ""));
    match fraction.split_at_checked(decimals) {
        None => format!("{whole}.{fraction:0<decimals$}"),
        Some((kept, "5")) if decimals > 0 && kept.ends_with(['0', '2', '4', '6', '8']) => {
            format!("{whole}.{kept}")
        }
        Some((_, "5")) if decimals > 0 => {
            format!("{:.decimals$}", value.abs().next_up().copysign(value))
        }
        Some(_) => format!("{value:.decimals$}"),
    }
}

fn search(args: &Args<'_, '_>) -> Result<Value> {
    /// The most pairs of characters that one search may compare.
    const COMPARISONS: usize = 1 << 22;
    let (pattern, text) = (name::fold(args.text(0)), name::fold(args.text(1)));
    let text: Vec<_> = text.chars().collect();
    // The stretches between stars, with `None` for any one character.
    let (mut stretches, mut stretch, mut letters) = (Vec::new(), Vec::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '*' => stretches.push(std::mem::take(&mut stretch)),
            '?' => stretch.push(None),
            '~' => stretch.extend(letters.next().map(Some)),
            _ => stretch.push(Some(letter)),
        }
    }
    stretches.push(stretch);
    if pattern.len().saturating_mul(text.len()) > COMPARISONS {
        return Err(ErrorCode::InvalidString.because("the texts are too long to search"));
    }
    args.work.set(pattern.len() * text.len());
    let (mut start, mut from) = (None, 0);
    for stretch in stretches {
        let fits = |&at: &usize| {
            let part = text.get(at..at + stretch.len());
            part.is_some_and(|part| {
                stretch.iter().zip(part).all(|(a, b)| a.is_none_or(|a| a == *b))
            })
        };
        let Some(at) = (from..text.len() + usize::from(start.is_some())).find(fits) else {
            return Ok(0.0.into());
        };
        (start, from) = (start.or(Some(at + 1)), at + stretch.len());
    }
    Ok(start.unwrap_or(0).into())
}
