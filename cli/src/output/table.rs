//! Aligned columns for people.

use std::io::{self, Write};

use palomino_client::Field;
use palomino_client::protocol::number;
use unicode_width::UnicodeWidthStr;

use super::printable;

/// Holds every row, since the widest decides the layout. The first is the header.
#[derive(Default)]
pub struct Table {
    pub decimals: Option<u8>,
    rows: Vec<Vec<String>>,
    /// The width of each column, and whether it holds a number.
    columns: Vec<(usize, bool)>,
}

impl Table {
    pub fn push(&mut self, fields: &[Field<'_>]) {
        self.columns.resize(self.columns.len().max(fields.len()), (0, false));
        let cells = fields.iter().zip(&mut self.columns).map(|(field, (width, numeric))| {
            let text = match (field, self.decimals) {
                (Field::Number(number), Some(decimals)) => rounded(*number, decimals),
                _ => printable(&plain(field)).into_owned(),
            };
            *width = text.width().max(*width);
            *numeric |= matches!(field, Field::Number(_) | Field::Numeral(_));
            text
        });
        self.rows.push(cells.collect());
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let rule: Vec<String> = self.columns.iter().map(|(width, _)| "─".repeat(*width)).collect();
        let Some((header, rows)) = self.rows.split_first() else { return Ok(()) };
        for row in [header, &rule].into_iter().chain(rows) {
            let mut line = String::new();
            for (text, (width, numeric)) in row.iter().zip(&self.columns) {
                let gap = " ".repeat(width.saturating_sub(text.width()));
                line.extend(if *numeric { [&gap, text, "  "] } else { [text, &gap, "  "] });
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

pub fn plain(field: &Field<'_>) -> String {
    match *field {
        Field::Empty => String::new(),
        Field::Names(names) => names.join(", "),
        Field::Flag(flag) => if flag { "yes" } else { "no" }.to_owned(),
        Field::Number(value) => number::format(value),
        Field::Numeral(text) | Field::Text(text) => text.to_owned(),
        Field::Error(error) => format!("#ERROR {}", error.code.number()),
    }
}

fn rounded(number: f64, decimals: u8) -> String {
    let mut text = format!("{:.*}", decimals.into(), number.abs());
    let whole = text.find('.').unwrap_or(text.len());
    for at in (1..whole).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    if number < 0.0 && text.contains(|c: char| ('1'..='9').contains(&c)) {
        text.insert(0, '-');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::rounded;

    #[test]
    fn thousands_are_grouped_and_zero_has_no_sign() {
        assert_eq!(rounded(-1_234_567.891, 2), "-1,234,567.89");
        assert_eq!(rounded(999.6, 0), "1,000");
        assert_eq!(rounded(123.0, 0), "123");
        assert_eq!(rounded(-0.001, 1), "0.0");
    }
}
