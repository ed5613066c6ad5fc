//! Patterns that names and attributes are matched against.

use palomino_protocol::{ErrorCode, Result};
use regex_lite::{Regex, RegexBuilder};

/// The most memory that one compiled pattern may take, which also bounds the time of a match.
const MOST_BYTES: usize = 1 << 16;

/// A test for texts, in which case counts. Matching takes time in proportion to the text.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    /// Matches a text in which this regular expression is found.
    pub fn regular(expression: &str) -> Result<Self> {
        RegexBuilder::new(expression).size_limit(MOST_BYTES).build().map(Self).map_err(|error| {
            let start: String = expression.chars().take(40).collect();
            ErrorCode::InvalidType.because(format!("cannot use the pattern {start:?}: {error}"))
        })
    }

    /// Matches a whole text, with `*` for any characters and `?` for one.
    pub fn wildcards(pattern: &str) -> Result<Self> {
        let literal = regex_lite::escape(pattern);
        Self::regular(&format!("(?s)^{}$", literal.replace(r"\*", ".*").replace(r"\?", ".")))
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}
