//! The rows of Palo's files: fields that end in `;`, under `[SECTION]` lines, between `#` comments.

use std::io::{Read, Take};

use csv::{ByteRecord, Reader, ReaderBuilder};
use palomino_protocol::{ElementId, Error, Result as Parsed, list, number};

use super::source::Source;
use super::{ImportError, Result, malformed};
use crate::limits::IMPORTED_ROW_BYTES;

/// Seconds and microseconds. Palo does not pad the latter, so the pair is no decimal number.
pub type Time = (u64, u32);

/// A file, positioned at one of its rows.
pub struct Rows<'a> {
    label: String,
    reader: Reader<Take<Box<dyn Read + 'a>>>,
    row: ByteRecord,
    section: String,
    /// Whether the last line so far is the comment with which Palo ends a file.
    ended: bool,
}

impl<'a> Rows<'a> {
    pub fn open(source: &'a mut Source, file: &str) -> Result<Self> {
        Ok(Self::new(source.label(file), source.read(file)?))
    }

    pub fn new(label: String, input: Box<dyn Read + 'a>) -> Self {
        let mut builder = ReaderBuilder::new();
        let reader = builder.delimiter(b';').has_headers(false).flexible(true);
        let (reader, row) = (reader.from_reader(input.take(0)), ByteRecord::new());
        Self { label, reader, row, section: String::new(), ended: false }
    }

    /// Moves to the next row that holds data, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.reader.get_mut().set_limit(IMPORTED_ROW_BYTES);
            let found = self.reader.read_byte_record(&mut self.row);
            if self.reader.get_ref().limit() == 0 {
                let most = IMPORTED_ROW_BYTES >> 20;
                return Err(self.blame(malformed(format!("a row has more than {most} MiB"))));
            }
            if !found.map_err(|error| self.blame(malformed(error.to_string())))? {
                return Ok(false);
            }
            let first = self.row.get(0).unwrap_or_default();
            self.ended = first.starts_with(b"# PALO") && first.ends_with(b"END");
            match first {
                [b'#', ..] => {}
                [b'[', name @ .., b']'] => self.section = String::from_utf8_lossy(name).into(),
                _ => return Ok(true),
            }
        }
    }

    /// Gives each row to `take`, and refuses a file that is cut short.
    pub fn each(mut self, mut take: impl FnMut(&Self) -> Parsed<()>) -> Result<()> {
        while self.advance()? {
            take(&self).map_err(|error| self.blame(error))?;
        }
        if !self.ended {
            let fault = "it lacks Palo's last line, so it is cut short, encrypted or not Palo's";
            return Err(super::unreadable(&self.label, &fault));
        }
        Ok(())
    }

    /// The error with the file and line of the current row.
    pub fn blame(&self, error: Error) -> ImportError {
        let line = self.row.position().map(csv::Position::line);
        ImportError::Unreadable { file: self.label.clone(), line, fault: error.message }
    }

    pub fn section(&self) -> &str {
        &self.section
    }

    /// Whether the row has a field at this place. The `;` after the last one leaves an empty one.
    pub fn has(&self, place: usize) -> bool {
        place + 1 < self.row.len()
    }

    pub fn bytes(&self, place: usize) -> Parsed<&[u8]> {
        let field = self.row.get(place).filter(|_| self.has(place));
        field.ok_or_else(|| malformed(format!("the row has no field {}", place + 1)))
    }

    pub fn text(&self, place: usize) -> Parsed<&str> {
        str::from_utf8(self.bytes(place)?).map_err(|_| expected(place, "UTF-8"))
    }

    pub fn id(&self, place: usize) -> Parsed<u32> {
        id(self.bytes(place)?, place)
    }

    pub fn number(&self, place: usize) -> Parsed<f64> {
        number::parse(self.bytes(place)?).ok_or_else(|| expected(place, "a finite number"))
    }

    pub fn ids(&self, place: usize) -> Parsed<Vec<ElementId>> {
        let mut ids = Vec::new();
        self.append_ids(place, &mut ids).map(|()| ids)
    }

    pub fn append_ids(&self, place: usize, ids: &mut Vec<ElementId>) -> Parsed<()> {
        split(self.bytes(place)?, b',').try_for_each(|text| id(text, place).map(|id| ids.push(id)))
    }

    /// Lists of ids, with `outer` between the lists and `inner` within each.
    pub fn id_lists(&self, place: usize, outer: u8, inner: u8) -> Parsed<Vec<Vec<ElementId>>> {
        let ids = |list| split(list, inner).map(|text| id(text, place)).collect();
        split(self.bytes(place)?, outer).map(ids).collect()
    }

    /// The children in one field, with their weights from the next.
    pub fn links(&self, place: usize) -> Parsed<Vec<(ElementId, f64)>> {
        let weights: Option<Vec<_>> =
            split(self.bytes(place + 1)?, b',').map(number::parse).collect();
        match (self.ids(place)?, weights) {
            (ids, Some(weights)) if ids.len() == weights.len() => {
                Ok(ids.into_iter().zip(weights).collect())
            }
            _ => Err(expected(place + 1, "one weight for each child")),
        }
    }

    pub fn time(&self, place: usize) -> Parsed<Time> {
        let (seconds, micros) = self.text(place)?.split_once('.').unwrap_or_default();
        seconds.parse().ok().zip(micros.parse().ok()).ok_or_else(|| expected(place, "a time"))
    }
}

fn split(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    list::split(text, separator).filter(move |_| !text.is_empty())
}

fn id(text: &[u8], place: usize) -> Parsed<u32> {
    number::parse_id(text).ok_or_else(|| expected(place, "an id, or a list of them"))
}

fn expected(place: usize, what: &str) -> Error {
    malformed(format!("field {} is not {what}", place + 1))
}
