//! A block of rows over one string, which is how every kind of source hands its rows over.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Sources that build a batch field by field hand it over at this size.
const FULL_BYTES: usize = 1 << 18;

#[derive(Clone, Default)]
pub(crate) struct Batch {
    pub text: String,
    /// The length of the text that [`lay_over`](Self::lay_over) has yet to put before it.
    lead: usize,
    fields: Vec<Field>,
    rows: Vec<Record>,
    /// The first field of the row that is being built.
    open: usize,
    /// What the source held where a field reads otherwise, by ascending field.
    originals: Vec<(usize, String)>,
    /// Why rows must be refused, by their first field.
    problems: BTreeMap<u32, Box<str>>,
    /// The same rows while they still held their keys.
    pub before_lookups: Option<Box<Batch>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Field {
    start: u32,
    end: u32,
    /// The source knows it for a number, so no convention applies.
    pub is_number: bool,
}

impl Field {
    fn is_empty(self) -> bool {
        self.start == self.end
    }
}

#[derive(Clone)]
struct Record {
    line: u64,
    fields: Range<u32>,
}

/// A text without the padding around it, and with accents joined to their letters.
pub(crate) fn clean(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|c: char| c <= ' ' || c.is_whitespace() || c == '\u{feff}');
    if has_loose_accents(text) { text.nfc().collect::<String>().into() } else { text.into() }
}

pub(crate) fn has_loose_accents(text: &str) -> bool {
    // Combining marks start at U+0300, whose first byte in UTF-8 is 0xCC.
    !text.is_ascii()
        && text.bytes().fold(0, u8::max) >= 0xCC
        && is_nfc_quick(text.chars()) == IsNormalized::Maybe
}

/// Building.
impl Batch {
    /// A batch whose fields will mostly be parts of `text`, with room for these rows and fields.
    pub fn for_text(text: &str, (rows, fields): (usize, usize)) -> Self {
        let (rows, fields) = (Vec::with_capacity(rows), Vec::with_capacity(fields));
        Self { lead: text.len(), fields, rows, ..Self::default() }
    }

    /// Takes the text that the batch was built for. Only now can it be read.
    pub fn lay_over(&mut self, text: String) {
        (self.text, self.lead) = (text + &self.text, 0);
    }

    fn end(&self) -> usize {
        self.lead + self.text.len()
    }

    /// Adds a field that is a clean part of the batch's text.
    #[inline]
    pub fn push_span(&mut self, span: Range<usize>) {
        self.fields.push(Field {
            start: span.start as u32,
            end: span.end as u32,
            is_number: false,
        });
    }

    /// Adds a field, and remembers its exact text if cleaning changes it.
    pub fn push_text(&mut self, text: &str) {
        let cleaned = clean(text);
        if cleaned != text {
            self.originals.push((self.fields.len(), text.to_owned()));
        }
        let start = self.end();
        self.text.push_str(&cleaned);
        self.push_span(start..self.end());
    }

    /// Adds a field that is clean as it prints.
    pub fn push_value(&mut self, value: impl Display, is_number: bool) {
        let start = self.end() as u32;
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{value}");
        self.fields.push(Field { start, end: self.end() as u32, is_number });
    }

    /// The number of fields in the row that is being built.
    pub fn open_fields(&self) -> usize {
        self.fields.len() - self.open
    }

    /// Ends the row, which is left out if it is empty.
    #[inline]
    pub fn end_row(&mut self, line: u64) {
        if self.fields[self.open..].iter().all(|field| field.is_empty()) {
            return self.abandon_row();
        }
        let fields = self.open as u32..self.fields.len() as u32;
        self.rows.push(Record { line, fields });
        self.open = self.fields.len();
    }

    pub fn abandon_row(&mut self) {
        self.fields.truncate(self.open);
        self.originals.truncate(self.originals.partition_point(|entry| entry.0 < self.open));
    }

    pub fn is_full(&self) -> bool {
        self.bytes() >= FULL_BYTES
    }
}

/// Reading.
impl Batch {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The numbers of rows and of fields.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows.len(), self.fields.len())
    }

    /// The memory in use.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&*self.fields) + size_of_val(&*self.rows)
    }

    #[inline]
    pub fn line(&self, row: usize) -> u64 {
        self.rows[row].line
    }

    #[inline]
    pub fn problem(&self, row: usize) -> Option<&str> {
        if self.problems.is_empty() {
            return None;
        }
        self.problems.get(&self.rows[row].fields.start).map(|problem| &**problem)
    }

    #[inline]
    pub fn fields(&self, row: usize) -> &[Field] {
        let fields = &self.rows[row].fields;
        &self.fields[fields.start as usize..fields.end as usize]
    }

    #[inline]
    pub fn read(&self, field: Field) -> &str {
        self.text.get(field.start as usize..field.end as usize).unwrap_or("")
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> &str {
        self.fields(row).get(column).map_or("", |field| self.read(*field))
    }

    #[inline]
    pub fn is_number(&self, row: usize, column: usize) -> bool {
        self.fields(row).get(column).is_some_and(|field| field.is_number)
    }

    pub fn texts(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.fields(row).iter().map(|field| self.read(*field))
    }

    /// The number of fields up to the last that is filled.
    #[inline]
    pub fn width(&self, row: usize) -> usize {
        self.fields(row).iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    /// A field as the source held it, before it was cleaned.
    pub fn original(&self, row: usize, column: usize) -> &str {
        let field = self.rows[row].fields.start as usize + column;
        match self.originals.binary_search_by_key(&field, |entry| entry.0) {
            Ok(found) if column < self.fields(row).len() => &self.originals[found].1,
            _ => self.get(row, column),
        }
    }
}

/// Changing.
impl Batch {
    pub fn drop_before(&mut self, line: u64) {
        self.rows.drain(..self.rows.partition_point(|row| row.line < line));
    }

    pub fn refuse(&mut self, row: usize, problem: &str) {
        self.problems.entry(self.rows[row].fields.start).or_insert_with(|| problem.into());
    }

    /// Gives a field that the row has another, clean text.
    #[cfg(feature = "sql")]
    pub fn replace(&mut self, row: usize, column: usize, text: &str, is_number: bool) {
        let field = self.rows[row].fields.start as usize + column;
        self.push_value(text, is_number);
        self.fields.swap_remove(field);
        if let Ok(found) = self.originals.binary_search_by_key(&field, |entry| entry.0) {
            text.clone_into(&mut self.originals[found].1);
        }
    }

    /// The same rows without some columns that should be empty.
    pub fn without(&self, spacers: &[usize]) -> Self {
        let mut kept = Self::default();
        for row in 0..self.len() {
            let mut stray = false;
            for (column, &field) in self.fields(row).iter().enumerate() {
                if spacers.binary_search(&column).is_ok() {
                    stray |= !field.is_empty();
                } else if field.is_number {
                    kept.push_value(self.read(field), true);
                } else {
                    kept.push_text(self.original(row, column));
                }
            }
            let index = kept.len();
            kept.end_row(self.line(row));
            if stray && index < kept.len() {
                kept.refuse(index, "the row has a value in a column without a name");
            }
        }
        kept
    }
}
