//! A statement under construction: names go in quoted and values bound.

use std::fmt;

use palomino_protocol::name::same;

use super::Dialect;
use super::token::{self, Kind, Token};
use crate::{Error, Result};

/// Words that are SQL's own even where a column has their name.
const KEYWORDS: [&str; 15] = [
    "and", "as", "between", "case", "else", "end", "from", "in", "is", "like", "not", "null", "or",
    "then", "when",
];
/// Types whose literals, such as `interval '1 day'`, take no parameter.
const LITERAL_TYPES: [&str; 4] = ["date", "interval", "time", "timestamp"];

pub(super) struct Statement {
    dialect: Dialect,
    pub text: String,
    pub values: Vec<Value>,
}

pub(super) struct Value {
    pub text: String,
    /// It stood in quotes, so it is text even if it looks like a number.
    pub is_text: bool,
}

/// The columns that names in an expression may refer to.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub source: &'a str,
    pub columns: &'a [String],
}

impl<'a> Scope<'a> {
    /// A column as the database spells it.
    pub fn find(self, name: &str) -> Option<&'a str> {
        let find =
            |test: fn(&str, &str) -> bool| self.columns.iter().find(|column| test(column, name));
        find(str::eq).or_else(|| find(same)).map(String::as_str)
    }

    pub fn require(self, name: &str) -> Result<&'a str> {
        self.find(name).ok_or_else(|| Error::NoColumn {
            name: self.source.to_owned(),
            column: name.to_owned(),
            columns: self.columns.to_vec(),
        })
    }
}

/// The values of `--param`, which go to each `?` in turn.
pub(super) type Params<'a> = std::slice::Iter<'a, String>;

impl Statement {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, text: String::new(), values: Vec::new() }
    }

    pub fn sql(&mut self, sql: &str) -> &mut Self {
        self.text.push_str(sql);
        self
    }

    pub fn name(&mut self, name: &str) -> &mut Self {
        let quote = if self.dialect == Dialect::Mysql { "`" } else { "\"" };
        self.sql(quote).sql(&name.replace(quote, &quote.repeat(2))).sql(quote)
    }

    /// A table, perhaps with its schema before a dot.
    pub fn table(&mut self, table: &str) -> &mut Self {
        for (index, part) in token::split(table, ".").into_iter().enumerate() {
            self.sql(if index > 0 { "." } else { "" }).name(&token::unquote(part));
        }
        self
    }

    pub fn bind(&mut self, text: &str, is_text: bool) -> &mut Self {
        self.values.push(Value { text: text.to_owned(), is_text });
        match self.dialect {
            Dialect::Postgres => self.sql(&format!("${}", self.values.len())),
            _ => self.sql("?"),
        }
    }

    /// `IN` and these values, each followed by `cast`.
    pub fn among(&mut self, values: &[&str], cast: &str) -> &mut Self {
        self.sql(if values.is_empty() { " IN (NULL" } else { " IN (" });
        for (index, value) in values.iter().enumerate() {
            // As a number, the code 1.50 would lose its zero.
            self.sql(if index > 0 { ", " } else { "" }).bind(value, value.contains('.')).sql(cast);
        }
        self.sql(")")
    }

    /// Writes items with commas between them, and `lead` before them if there are any.
    pub fn list<T>(
        &mut self,
        lead: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<&mut Self> {
        for (index, item) in items.into_iter().enumerate() {
            write(self.sql(if index == 0 { lead } else { ", " }), item)?;
        }
        Ok(self)
    }

    /// The user's own query, unchanged but for its parameters.
    pub fn query(&mut self, query: &str, params: &mut Params<'_>) -> &mut Self {
        for token in token::tokens(query) {
            match token.is("?").then(|| params.next()).flatten() {
                Some(value) => self.bind(value, false),
                None => self.sql(token.text),
            };
        }
        self
    }

    /// A column, or an expression over columns.
    pub fn term(&mut self, text: &str, scope: Scope<'_>) -> Result<()> {
        let is_name = |token: &Token<'_>| matches!(token.kind, Kind::Word | Kind::Name);
        let name = token::unquote(text);
        let is_column = match *token::tokens(text) {
            [only] => is_name(&only) && text.parse::<f64>().is_err() || scope.find(text).is_some(),
            _ => scope.find(&name).is_some(),
        };
        if is_column {
            self.name(scope.require(&name)?);
            return Ok(());
        }
        self.expression(text, scope, &mut [].iter())
    }

    pub fn expression(
        &mut self,
        text: &str,
        scope: Scope<'_>,
        params: &mut Params<'_>,
    ) -> Result<()> {
        token::check_fragment(text)?;
        let tokens = token::tokens(text);
        let is_solid = |token: &&Token<'_>| token.kind != Kind::Space;
        for (index, token) in tokens.iter().enumerate() {
            let before = tokens[..index].iter().rfind(is_solid);
            let after = tokens[index + 1..].iter().find(is_solid);
            let is = |token: Option<&Token<'_>>, words: &[&str]| {
                token.is_some_and(|token| words.iter().any(|word| token.is(word)))
            };
            let inner = token::unquote(token.text);
            match token.kind {
                Kind::Value if is(before, &LITERAL_TYPES) && is_harmless(&inner) => {
                    self.sql("'").sql(&inner).sql("'")
                }
                Kind::Value => self.bind(&inner, true),
                Kind::Name if is(before, &["."]) || is(after, &["."]) => self.name(&inner),
                Kind::Name => self.name(scope.require(&inner)?),
                Kind::Word => {
                    let is_grammar = is(Some(token), &KEYWORDS)
                        || is(before, &[".", ":", "as"])
                        || is(after, &["(", ".", "from"])
                        || after.is_some_and(|after| after.kind == Kind::Value)
                        || token.text.starts_with(|c: char| c.is_ascii_digit());
                    match scope.find(token.text).filter(|_| !is_grammar) {
                        Some(column) => self.name(column),
                        None => self.sql(token.text),
                    }
                }
                Kind::Sign if token.is("?") => {
                    let missing = || Error::Options(format!("the ? in '{text}' needs a --param"));
                    self.bind(params.next().ok_or_else(missing)?, false)
                }
                _ => self.sql(token.text),
            };
        }
        Ok(())
    }
}

fn is_harmless(literal: &str) -> bool {
    literal.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" -+:.".contains(&byte))
}

/// The statement, then its values in a comment.
impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        for (index, value) in self.values.iter().enumerate() {
            write!(f, "{}{:?}", if index == 0 { "\n-- with " } else { ", " }, value.text)?;
        }
        Ok(())
    }
}
