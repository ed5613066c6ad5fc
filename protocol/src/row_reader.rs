//! Reading the rows of a reply.

use std::borrow::Cow;
use std::str::FromStr;

/// A row that does not hold what its call promises.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected} in the reply, but found {found:?}")]
pub struct MalformedRow {
    /// What the field should have been.
    pub expected: &'static str,
    /// The start of what was there.
    pub found: String,
}

impl MalformedRow {
    /// Keeps only the start of `found`, which may be a whole page.
    pub fn new(expected: &'static str, found: &str) -> Self {
        Self { expected, found: found.chars().take(60).collect() }
    }
}

/// The rows of a reply's body. A quoted text may span lines.
#[derive(Clone, Debug)]
pub struct Rows<'a> {
    rest: &'a str,
}

impl<'a> Rows<'a> {
    /// Starts at the first row.
    pub fn new(body: &'a str) -> Self {
        Self { rest: body }
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        take_until(&mut self.rest, b'\n').map(|rest| Row { rest })
    }
}

/// A cursor over the fields of one row. As an iterator it gives them with their quotes.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Row<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        take_until(&mut self.rest, b';')
    }
}

impl<'a> Row<'a> {
    /// The fields not yet read, as they were sent.
    pub fn as_str(&self) -> &'a str {
        self.rest
    }

    /// Reads a text, quoted or not.
    pub fn text(&mut self) -> Result<Cow<'a, str>, MalformedRow> {
        let field = self.field("a text")?;
        Ok(match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inside) if inside.contains('"') => Cow::Owned(inside.replace("\"\"", "\"")),
            Some(inside) => Cow::Borrowed(inside),
            None => Cow::Borrowed(field),
        })
    }

    /// Reads an id, a count or the number of an enumeration.
    pub fn integer<T: FromStr>(&mut self) -> Result<T, MalformedRow> {
        parse(self.field("an integer")?, "an integer")
    }

    /// Reads a number. A real Palo may send `inf` or `nan`.
    pub fn number(&mut self) -> Result<f64, MalformedRow> {
        parse(self.field("a number")?, "a number")
    }

    /// Reads an id or number whose field may be empty.
    pub fn optional<T: FromStr>(&mut self) -> Result<Option<T>, MalformedRow> {
        let field = self.field("a number or nothing")?;
        (!field.is_empty()).then(|| parse(field, "a number or nothing")).transpose()
    }

    /// Reads ids or numbers with `,` between them.
    pub fn list<T: FromStr>(&mut self) -> Result<Vec<T>, MalformedRow> {
        self.field("a list")?.split_terminator(',').map(|item| parse(item, "a list")).collect()
    }

    fn field(&mut self, expected: &'static str) -> Result<&'a str, MalformedRow> {
        self.next().ok_or_else(|| MalformedRow::new(expected, ""))
    }
}

fn parse<T: FromStr>(field: &str, expected: &'static str) -> Result<T, MalformedRow> {
    field.parse().map_err(|_| MalformedRow::new(expected, field))
}

/// Takes the text before the first `end` that stands outside quotes, and drops that `end`.
#[inline]
fn take_until<'a>(text: &mut &'a str, end: u8) -> Option<&'a str> {
    if text.is_empty() {
        return None;
    }
    let mut in_quotes = false;
    let length = text.bytes().position(|byte| {
        in_quotes ^= byte == b'"';
        byte == end && !in_quotes
    });
    let (taken, rest) = text.split_at(length.unwrap_or(text.len()));
    *text = rest.get(1..).unwrap_or_default();
    Some(taken)
}

#[cfg(test)]
mod tests {
    use super::Rows;

    #[test]
    fn a_quoted_text_may_hold_separators_and_line_breaks() {
        let mut rows = Rows::new("2;1;\"a\n\"\"b\"\";c\";0,1;;\n1000;1000;\n");
        let mut row = rows.next().unwrap();
        assert_eq!((row.integer(), row.integer()), (Ok(2), Ok(1)));
        assert_eq!(row.text().unwrap(), "a\n\"b\";c");
        assert_eq!(row.list(), Ok(vec![0, 1]));
        assert_eq!(row.optional::<u32>(), Ok(None));
        assert!(row.number().is_err());
        assert_eq!(rows.map(Iterator::count).collect::<Vec<_>>(), [2]);
    }
}
