//! Text to rows. A field is used where it lies, unless its quotes need `csv-core` to read them.

use csv_core::ReadFieldResult;
use wide::u8x16;

use crate::batch::{Batch, clean, has_loose_accents};
use crate::writer::needs_guard;

/// The longest row. Without a limit, one stray quote would draw a whole file into memory.
pub(super) const ROW_LIMIT: usize = 4 << 20;
const OPEN_QUOTE: &str = "a quote opens here and is not closed";

pub(super) struct Splitter {
    /// The line on which the next row starts.
    pub line: u64,
    /// What ends a field.
    stops: [u8x16; 3],
    quoted: csv_core::Reader,
    /// The start of a row whose end has not arrived.
    pending: String,
    after_return: bool,
    scratch: Vec<u8>,
    last_shape: (usize, usize),
}

/// Why a row has no end.
enum Stop {
    NeedsMore,
    OpenQuote,
}

/// A piece of text, and what is known of it as a whole.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    is_last: bool,
    has_loose_accents: bool,
}

impl Piece<'_> {
    /// Whether a field is sure to read as it stands.
    #[inline]
    fn is_clean(self, field: &[u8]) -> bool {
        // Padding, quotes and apostrophes all sort before `(`.
        field.first().is_none_or(|first| (b'('..0x80).contains(first))
            && field.last().is_none_or(|last| (b'!'..0x80).contains(last))
            && !self.has_loose_accents
    }
}

impl Splitter {
    /// Without a separator, each line is one field.
    pub fn new(separator: Option<u8>) -> Self {
        let separator = separator.unwrap_or(b'\n');
        Self {
            line: 1,
            stops: [separator, b'\n', b'\r'].map(u8x16::splat),
            quoted: csv_core::ReaderBuilder::new().delimiter(separator).build(),
            pending: String::new(),
            after_return: false,
            scratch: Vec::new(),
            last_shape: (0, 0),
        }
    }

    /// The line that the text so far ends on.
    pub fn last_line(&self) -> u64 {
        self.line + line_ends(&self.pending)
    }

    /// The rows that this text completes, and the fault that ends the file, if it has one.
    pub fn split(&mut self, mut text: String, is_last: bool) -> (Batch, Option<&'static str>) {
        if !self.pending.is_empty() {
            text.insert_str(0, &self.pending);
        }
        let piece = Piece { text: &text, is_last, has_loose_accents: has_loose_accents(&text) };
        let mut batch = Batch::for_text(&text, self.last_shape);
        let (mut at, mut fault) = (0, None);
        while at < text.len() {
            if std::mem::take(&mut self.after_return) && text.as_bytes()[at] == b'\n' {
                at += 1;
                continue;
            }
            match self.row(piece, at, &mut batch) {
                Ok(next) => at = next,
                Err(stop) => {
                    batch.abandon_row();
                    fault = match stop {
                        Stop::OpenQuote => Some(OPEN_QUOTE),
                        Stop::NeedsMore if text.len() - at < ROW_LIMIT => None,
                        Stop::NeedsMore => {
                            Some("the row is longer than 4 MB; is a quote left open?")
                        }
                    };
                    break;
                }
            }
        }
        text.get(at..).unwrap_or("").clone_into(&mut self.pending);
        batch.lay_over(text);
        let (rows, fields) = batch.shape();
        self.last_shape = (rows + rows / 16, fields + fields / 16);
        (batch, fault)
    }

    /// Reads the row that starts at `start`, and says where the next one does.
    #[inline]
    fn row(&mut self, piece: Piece<'_>, start: usize, batch: &mut Batch) -> Result<usize, Stop> {
        let bytes = piece.text.as_bytes();
        let (mut at, mut lines) = (start, 1);
        loop {
            let mut end = field_end(bytes, at, &self.stops);
            if end == bytes.len() && !piece.is_last {
                return Err(Stop::NeedsMore);
            }
            match &bytes[at..end] {
                field if piece.is_clean(field) => batch.push_span(at..end),
                [b'"', inner @ .., b'"']
                    if piece.is_clean(inner) && inner.iter().all(|&byte| byte != b'"') =>
                {
                    batch.push_span(at + 1..end - 1);
                }
                _ => {
                    let first_end = end;
                    end = self.dressed_field(piece, at, end, batch)?;
                    lines += line_ends(piece.text.get(first_end..end).unwrap_or(""));
                }
            }
            at = end + 1;
            match bytes.get(end) {
                Some(b'\r') => self.after_return = true,
                Some(b'\n') | None => {}
                Some(_) => continue,
            }
            break;
        }
        // A table that was copied from Markdown brings its fences along.
        let is_fence = batch.open_fields() == 1 && bytes[start..].starts_with(b"```");
        if is_fence || (self.line == 1 && declared_separator(&piece.text[start..]).is_some()) {
            batch.abandon_row();
        } else {
            batch.end_row(self.line);
        }
        self.line += lines;
        Ok(at)
    }

    /// Reads a field that may have padding, quotes or a guard, and says where it really ends.
    fn dressed_field(
        &mut self,
        piece: Piece<'_>,
        at: usize,
        end: usize,
        batch: &mut Batch,
    ) -> Result<usize, Stop> {
        let field = &piece.text[at..end];
        let opening = end - field.trim_start().len();
        if piece.text[opening..end].starts_with('"')
            && let Some((text, length)) = self.unquote(&piece.text[opening..], piece.is_last)?
        {
            batch.push_text(unguard(text));
            return Ok(opening + length);
        }
        batch.push_text(unguard(&clean(field)));
        Ok(end)
    }

    /// The text of the quoted field that starts `input`, and its length there. `None` where the
    /// quotes are part of the text, as in `"Best" bike`.
    fn unquote(&mut self, input: &str, is_last: bool) -> Result<Option<(&str, usize)>, Stop> {
        self.scratch.resize(self.scratch.len().max(input.len()), 0);
        self.quoted.reset();
        let (result, read, written) = self.quoted.read_field(input.as_bytes(), &mut self.scratch);
        let length = match result {
            ReadFieldResult::Field { .. } => read - 1,
            _ if is_last => read,
            _ => return Err(Stop::NeedsMore),
        };
        let raw = input.get(..length).unwrap_or("");
        let closed = raw.trim_end();
        let text = self.scratch.get(..written.saturating_sub(raw.len() - closed.len()));
        let text = text.and_then(|text| str::from_utf8(text).ok()).unwrap_or("");
        // The library forgives a quote that is never closed, which would swallow other rows.
        let quotes = text.bytes().filter(|&byte| byte == b'"').count();
        if closed.ends_with('"') && closed.len() == text.len() + quotes + 2 {
            Ok(Some((text, length)))
        } else if line_ends(raw) > 0 || raw.matches('"').count() == 1 {
            Err(Stop::OpenQuote)
        } else {
            Ok(None)
        }
    }
}

/// The next separator or line end, or else the end of the text. Most fields are shorter than a
/// call of `memchr` is worth, so sixteen bytes are tested at once in a register.
#[inline]
fn field_end(bytes: &[u8], mut at: usize, stops: &[u8x16; 3]) -> usize {
    while let Some(chunk) = bytes[at..].first_chunk().copied().map(u8x16::new) {
        let [first, second, third] = *stops;
        let hits = (chunk.cmp_eq(first) | chunk.cmp_eq(second) | chunk.cmp_eq(third)).move_mask();
        if hits != 0 {
            return at + hits.trailing_zeros() as usize;
        }
        at += 16;
    }
    let goes_on = |byte: &&u8| stops.iter().all(|stop| stop.as_array_ref()[0] != **byte);
    at + bytes[at..].iter().take_while(goes_on).count()
}

/// Takes off the apostrophe that keeps a spreadsheet from running a text.
fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// The separator that a first line such as `sep=;` declares.
pub(super) fn declared_separator(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').as_bytes().split_at_checked(4)?;
    let (&separator, rest) = rest.split_first()?;
    let mut tail = rest.iter().take_while(|byte| !b"\r\n".contains(byte));
    (key.eq_ignore_ascii_case(b"sep=")
        && separator.is_ascii()
        && !b"\"\r\n".contains(&separator)
        && tail.all(|byte| *byte == separator || b"\" ".contains(byte)))
    .then_some(separator)
}

pub(super) fn line_ends(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n')).count() as u64
}
