//! Writing the rows of a reply.

use crate::{list, number};

/// Builds the body of a reply: fields that each end in `;`, in rows that end in a line feed.
#[derive(Debug, Default)]
pub struct RowWriter {
    body: Vec<u8>,
}

impl RowWriter {
    /// An empty body.
    pub fn new() -> Self {
        Self::with_capacity(256)
    }

    /// An empty body with room for so many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { body: Vec::with_capacity(bytes) }
    }

    /// Makes room for so many more bytes.
    pub fn reserve(&mut self, bytes: usize) {
        self.body.reserve(bytes);
    }

    /// Adds a field whose bytes the caller appends.
    #[inline]
    pub fn field(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        write(&mut self.body);
        self.body.push(b';');
        self
    }

    /// Adds an empty field.
    #[inline]
    pub fn empty(&mut self) -> &mut Self {
        self.field(|_| ())
    }

    /// Adds a text without quotes. It must hold no `;`, quote or line break.
    #[inline]
    pub fn bare(&mut self, text: &str) -> &mut Self {
        self.field(|out| out.extend_from_slice(text.as_bytes()))
    }

    /// Adds an id, a count or the number of an enumeration.
    #[inline]
    pub fn integer(&mut self, integer: u32) -> &mut Self {
        list::write_id_before(&mut self.body, integer, b';');
        self
    }

    /// Adds an id, or an empty field.
    pub fn optional(&mut self, id: Option<u32>) -> &mut Self {
        match id {
            Some(id) => self.integer(id),
            None => self.empty(),
        }
    }

    /// Adds a number, as `%.15g`.
    #[inline]
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.field(|out| number::write(out, value))
    }

    /// Adds a text, in quotes.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.field(|out| list::write_quoted(out, text))
    }

    /// Adds ids, with `,` between them.
    #[inline]
    pub fn ids(&mut self, ids: impl IntoIterator<Item = u32>) -> &mut Self {
        self.field(|out| list::write_ids(out, ids))
    }

    /// Adds numbers, with `,` between them.
    pub fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> &mut Self {
        self.field(|out| list::write_joined(out, numbers, b',', number::write))
    }

    /// Ends the row.
    #[inline]
    pub fn end(&mut self) {
        self.body.push(b'\n');
    }

    /// Adds bytes that are not made of fields, or rows that another writer made.
    pub fn verbatim(&mut self, bytes: &[u8]) {
        self.body.extend_from_slice(bytes);
    }

    /// The body so far.
    pub fn as_bytes(&self) -> &[u8] {
        &self.body
    }

    /// The body.
    pub fn into_bytes(self) -> Vec<u8> {
        self.body
    }
}
