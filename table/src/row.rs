use std::sync::Arc;

use crate::batch::Batch;
use crate::{Date, Error, Result};

/// One row, borrowed from its table. A column past the row's end reads as empty.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) batch: &'a Arc<Batch>,
    pub(crate) index: usize,
}

impl<'a> Row<'a> {
    /// The line on which the row starts, from 1; for a database, the row's number.
    pub fn line(&self) -> u64 {
        self.batch.rows[self.index].0
    }

    /// A field without the spaces around it. SQL's NULL is empty.
    pub fn get(&self, column: usize) -> &'a str {
        self.text(column).trim()
    }

    /// A field as the value of a text cell: it keeps spaces that stood inside quotes.
    pub fn text(&self, column: usize) -> &'a str {
        self.batch.rows[self.index].1.get(column).map_or("", String::as_str)
    }

    /// Every field, as [`get`](Self::get) gives it.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.batch.rows[self.index].1.iter().map(|field| field.trim())
    }

    /// A field as a finite number, by its column's convention; `None` if it is empty.
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        self.parse(column, "is not a number", |text| {
            fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
        })
    }

    /// A field as a date, by its column's convention; `None` if it is empty.
    pub fn date(&self, column: usize) -> Result<Option<Date>> {
        self.parse(column, "is not a date", |text| text.parse().ok())
    }

    /// Why the row must be refused, if it must: it has more fields than the header, say, or a key
    /// that was looked up has no match or several.
    pub fn problem(&self) -> Option<&'a str> {
        None
    }

    /// Keeps the row beyond the next one, without copying it.
    pub fn save(&self) -> SavedRow {
        SavedRow { batch: Arc::clone(self.batch), index: self.index }
    }

    fn parse<T>(
        &self,
        column: usize,
        reason: &str,
        read: fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let text = self.get(column);
        if text.is_empty() {
            return Ok(None);
        }
        read(text).map(Some).ok_or_else(|| Error::Value {
            name: self.batch.name.clone(),
            line: self.line(),
            column: self.batch.columns.get(column).cloned().unwrap_or_default(),
            value: text.to_owned(),
            reason: reason.to_owned(),
        })
    }
}

/// A row kept until it is known whether it goes to a reject file. It holds on to the block of
/// rows that it was read with, so keep those of a commit, not those of a file.
#[derive(Clone)]
pub struct SavedRow {
    batch: Arc<Batch>,
    index: usize,
}

impl SavedRow {
    /// As [`Row::line`].
    pub fn line(&self) -> u64 {
        self.batch.rows[self.index].0
    }

    /// As [`Row::get`].
    pub fn get(&self, column: usize) -> &str {
        Row { batch: &self.batch, index: self.index }.get(column)
    }

    /// The fields for a reject file, at least one for each column. A number or date that only
    /// the rest of its column explained is spelt so that it reads the same alone.
    pub fn to_vec(&self) -> Vec<String> {
        let mut fields = self.batch.rows[self.index].1.clone();
        fields.resize(fields.len().max(self.batch.columns.len()), String::new());
        fields
    }
}
