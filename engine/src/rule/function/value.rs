//! What expressions evaluate to, and what a function sees of its call.

use std::cell::Cell;
use std::cmp::Ordering;
use std::sync::Arc;

use compact_str::CompactString;
use palomino_protocol::{ErrorCode, name};
use unicode_normalization::UnicodeNormalization;

use crate::{Cube, Database, Model};

/// An empty cell is 0 or "".
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Text(Arc<str>),
    Error(ErrorCode),
}

impl Value {
    /// A text counts as 0.
    #[inline]
    pub fn number(&self) -> f64 {
        if let Self::Number(number) = self { *number } else { 0.0 }
    }

    /// A number counts as "".
    #[inline]
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    #[inline]
    pub fn error(&self) -> Option<ErrorCode> {
        if let Self::Error(code) = self { Some(*code) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        self.error().is_none() && self.number() == 0.0 && self.text().is_empty()
    }

    /// Numbers come before texts. Texts that differ only in case have no order, yet are unequal.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => one.partial_cmp(other),
            (Self::Text(one), Self::Text(other)) if one == other => Some(Ordering::Equal),
            (Self::Text(one), Self::Text(other)) => {
                Some(alphabetical(one).cmp(&alphabetical(other))).filter(|order| order.is_ne())
            }
            _ if self.is_empty() && other.is_empty() => Some(Ordering::Equal),
            _ if !other.text().is_empty() => Some(Ordering::Less),
            _ => (!self.text().is_empty()).then_some(Ordering::Greater),
        }
    }
}

/// Sorts punctuation before digits before letters, and looks at accents only to break a tie.
fn alphabetical(text: &str) -> (Vec<(bool, usize, char)>, CompactString) {
    /// In Unicode's collation order.
    const SIGNS: &str = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let folded = name::fold(text);
    let bare = folded.nfd().filter(|&c| !unicode_normalization::char::is_combining_mark(c));
    (bare.map(|c| (c.is_alphanumeric(), SIGNS.find(c).unwrap_or(SIGNS.len()), c)).collect(), folded)
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl FromIterator<char> for Value {
    fn from_iter<I: IntoIterator<Item = char>>(letters: I) -> Self {
        letters.into_iter().collect::<String>().into()
    }
}

/// The arguments of one call, and where the rule stands.
pub struct Args<'v, 'a> {
    pub values: &'v [Value],
    pub model: &'a Model,
    pub database: &'a Database,
    pub cube: &'a Cube,
    /// The steps that the call took, if more than its texts suggest.
    pub work: Cell<usize>,
}

impl Args<'_, '_> {
    pub fn number(&self, index: usize) -> f64 {
        self.values.get(index).map_or(0.0, Value::number)
    }

    /// The whole part of a number, or 0 if it is negative.
    pub fn count(&self, index: usize) -> usize {
        self.number(index) as usize
    }

    pub fn text(&self, index: usize) -> &str {
        self.values.get(index).map_or("", Value::text)
    }
}
