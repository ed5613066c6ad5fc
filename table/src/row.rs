use std::sync::Arc;

use crate::batch::{Batch, Field};
use crate::convention::{Convention, Readings, Spelling};
use crate::table::Layout;
use crate::{Date, Error, Result, SavedRow, Table, number};

/// A batch, with the layout of the table that it came from.
pub(crate) struct Block {
    pub batch: Batch,
    pub layout: Arc<Layout>,
}

/// One row, borrowed from its table. A column past the row's end reads as empty.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) table: &'a Table,
    pub(crate) block: &'a Arc<Block>,
    pub(crate) index: usize,
    pub(crate) fields: &'a [Field],
}

impl<'a> Row<'a> {
    /// The line on which the row starts, from 1; for a database, the row's number.
    #[inline]
    pub fn line(&self) -> u64 {
        self.block.batch.line(self.index)
    }

    /// A field without the spaces around it. SQL's NULL is empty.
    #[inline]
    pub fn get(&self, column: usize) -> &'a str {
        self.fields.get(column).map_or("", |field| self.block.batch.read(*field))
    }

    /// A field as the value of a text cell: it keeps spaces that stood inside quotes.
    pub fn text(&self, column: usize) -> &'a str {
        self.block.batch.original(self.index, column)
    }

    /// Every field, as [`get`](Self::get) gives it.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let (block, index) = (self.block, self.index);
        let width = block.batch.width(index).max(block.layout.columns.len());
        (0..width).map(move |column| block.batch.get(index, column))
    }

    /// A field as a finite number, by its column's convention; `None` if it is empty.
    #[inline]
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        if self.fields.get(column).is_some_and(|field| field.is_number) {
            let number = number::plain(self.get(column));
            return number.map(Some).ok_or_else(|| self.refuse(column, "is not a number".into()));
        }
        self.read(column)
    }

    /// A field as a date, by its column's convention; `None` if it is empty.
    pub fn date(&self, column: usize) -> Result<Option<Date>> {
        self.read(column)
    }

    /// Why the row must be refused, if it must: it has more fields than the header, say, or a key
    /// that was looked up has no match or several.
    #[inline]
    pub fn problem(&self) -> Option<&'a str> {
        let Block { batch, layout } = &**self.block;
        let width = layout.columns.len();
        if self.fields.len() > width && batch.width(self.index) > width && !layout.is_ragged {
            return Some(
                "the row has too many fields; put quotes around a value that holds the separator",
            );
        }
        batch.problem(self.index)
    }

    /// Keeps the row beyond the next one, without copying it.
    #[inline]
    pub fn save(&self) -> SavedRow {
        SavedRow { block: Arc::clone(self.block), index: self.index }
    }

    #[inline]
    fn read<T: Spelling>(&self, column: usize) -> Result<Option<T>> {
        let text = self.get(column);
        if text.is_empty() {
            return Ok(None);
        }
        let convention = self.block.layout.convention::<T>(column);
        if convention.get() == 0 {
            convention.set(self.block.layout.given[T::SLOT].unwrap_or(T::ALL));
        }
        let set = convention.get();
        let value = if set.is_power_of_two() {
            T::read(text, set.trailing_zeros() as usize)
        } else {
            T::readings(text).agreed(set)
        };
        value.map_or_else(|| self.settle(column, convention), Ok).map(Some)
    }

    /// Reads a field that the conventions known so far do not agree on.
    #[cold]
    fn settle<T: Spelling>(&self, column: usize, convention: &Convention) -> Result<T> {
        let (text, layout) = (self.get(column), &self.block.layout);
        let readings: Readings<T> = T::readings(text);
        if !readings.any() {
            return Err(self.refuse(column, format!("is not a {}", T::NOUN)));
        }
        convention.learn::<T>(&self.block.batch, column);
        if readings.conflict(convention.get()) {
            let customary = T::customary(text, layout.prefers_point);
            self.table.look_ahead(customary.is_some(), &|batch| {
                convention.learn::<T>(batch, column);
                !readings.conflict(convention.get())
            })?;
            if readings.conflict(convention.get()) {
                let Some(customary) = customary else {
                    let values: Vec<String> = readings
                        .under(convention.get())
                        .map(|reading| reading.1.to_string())
                        .collect();
                    return Err(
                        self.ambiguous::<T>(column, format!("may be {}", values.join(" or ")))
                    );
                };
                convention.assume(customary);
            }
        }
        if let Some((_, value)) = readings.under(convention.get()).next() {
            return Ok(value);
        }
        let (noun, option) = (T::NOUN, T::OPTION);
        let spelling = T::CONVENTIONS[convention.get().trailing_zeros() as usize];
        Err(match (layout.given[T::SLOT], convention.witness()) {
            (Some(_), _) => self.refuse(column, format!("is not a {noun} by {option} {spelling}")),
            (None, Some(line)) => self.refuse(
                column,
                format!("is not a {noun} as line {line} spells them ({option} {spelling})"),
            ),
            _ => self.ambiguous::<T>(column, format!("shows that earlier {noun}s were misread")),
        })
    }

    fn column_name(&self, column: usize) -> String {
        self.block.layout.columns.get(column).cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    fn refuse(&self, column: usize, reason: String) -> Error {
        let (name, value) = (self.table.name().to_owned(), self.get(column).to_owned());
        Error::Value { name, line: self.line(), column: self.column_name(column), value, reason }
    }

    fn ambiguous<T: Spelling>(&self, column: usize, reason: String) -> Error {
        let (name, value) = (self.table.name().to_owned(), self.get(column).to_owned());
        let column = self.column_name(column);
        Error::Ambiguous { name, line: self.line(), column, value, reason, option: T::SETTLE }
    }
}
