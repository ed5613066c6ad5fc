//! Just enough of SQL's grammar to tell names and values from the rest.

use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Word,
    /// `"name"` or `` `name` ``
    Name,
    /// `'text'`, or a date without its quotes, which SQL would take for a subtraction.
    Value,
    Space,
    Comment,
    /// A quote that is never closed, with all that follows it.
    Open,
    Sign,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// The number of brackets that are open before it.
    pub depth: isize,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }
}

/// Tokens that together spell the whole text.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut depth) = (Vec::new(), 0, 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let run = |test: fn(char) -> bool| rest.find(|c| !test(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            '\'' | '"' | '`' => match closing(rest, first) {
                Some(length) => (if first == '\'' { Kind::Value } else { Kind::Name }, length),
                None => (Kind::Open, rest.len()),
            },
            _ if rest.starts_with("--") => (Kind::Comment, run(|c| c != '\n')),
            _ if rest.starts_with("/*") => {
                (Kind::Comment, rest.find("*/").map_or(rest.len(), |end| end + 2))
            }
            _ if starts_with_date(rest) => (Kind::Value, 10),
            _ if first.is_whitespace() => (Kind::Space, run(char::is_whitespace)),
            _ if is_letter(first) => (Kind::Word, run(is_letter)),
            _ => (Kind::Sign, first.len_utf8()),
        };
        tokens.push(Token { kind, text: &rest[..length], start, depth });
        depth += isize::from(first == '(') - isize::from(first == ')');
        start += length;
    }
    tokens
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn starts_with_date(text: &str) -> bool {
    let fits =
        |(byte, model): (u8, u8)| if model == b'-' { byte == model } else { byte.is_ascii_digit() };
    text.len() >= 10 && text.bytes().zip("0000-00-00".bytes()).all(fits)
}

/// The length of the quoted text that starts `text`. A doubled quote stands for itself.
fn closing(text: &str, quote: char) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end += text[end + 1..].find(quote)? + 2;
    }
    Some(end)
}

/// The text inside the quotes, if it is one quoted name or value, and else the text itself.
pub(super) fn unquote(text: &str) -> String {
    match text.chars().next() {
        Some(quote @ ('\'' | '"' | '`')) if closing(text, quote) == Some(text.len()) => {
            text[1..text.len() - 1].replace(&format!("{quote}{quote}"), &text[..1])
        }
        _ => text.to_owned(),
    }
}

/// The trimmed parts between the `separator`s that stand outside quotes and brackets.
pub(super) fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for token in tokens(text).iter().filter(|token| token.depth == 0 && token.is(separator)) {
        parts.push(text[start..token.start].trim());
        start = token.start + token.text.len();
    }
    parts.push(text[start..].trim());
    parts
}

/// Refuses a fragment that could reach beyond its place in a statement.
pub(super) fn check_fragment(text: &str) -> Result<()> {
    let tokens = tokens(text);
    let count = |sign: &str| tokens.iter().filter(|token| token.is(sign)).count();
    let fault = if text.trim().is_empty() {
        "is empty"
    } else if tokens.iter().any(|token| token.kind == Kind::Open) {
        "has a quote that is not closed"
    } else if count("(") != count(")") || tokens.iter().any(|token| token.depth < 0) {
        "has brackets that do not pair"
    } else if count(";") + count("#") > 0 || tokens.iter().any(|token| token.kind == Kind::Comment)
    {
        "may hold no ; and no comment"
    } else {
        return Ok(());
    };
    Err(Error::Options(format!("'{text}' {fault}")))
}
