use std::io::{self, BufWriter, Write};

use crate::batch::clean;

/// Quoting every usual separator keeps readers from splitting at another one.
const QUOTED: &[u8] = b",;|\t\"\r\n";

/// For each byte, whether it is ASCII that calls for no quotes.
const HARMLESS: [bool; 256] = {
    let (mut harmless, mut at) = ([false; 256], 0);
    while at < 128 {
        harmless[at] = true;
        at += 1;
    }
    at = 0;
    while at < QUOTED.len() {
        harmless[QUOTED[at] as usize] = false;
        at += 1;
    }
    harmless
};

/// Writes comma-separated UTF-8 that a [`Table`](crate::Table) reads back unchanged.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front, which reading
/// takes off again. Numbers, negative ones too, are written as they are.
pub struct Writer<W: Write> {
    out: BufWriter<W>,
    in_row: bool,
}

impl<W: Write> Writer<W> {
    /// A buffered writer; [`flush`](Self::flush) it at the end.
    pub fn new(out: W) -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, out), in_row: false }
    }

    /// Writes a whole row.
    pub fn row(&mut self, fields: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        fields.into_iter().try_for_each(|field| self.field(field.as_ref()))?;
        self.end_row()
    }

    /// Adds a field to the current row.
    #[inline]
    pub fn field(&mut self, text: &str) -> io::Result<()> {
        if std::mem::replace(&mut self.in_row, true) {
            self.out.write_all(b",")?;
        }
        if is_plain(text.as_bytes()) {
            self.out.write_all(text.as_bytes())
        } else {
            self.dress(text)
        }
    }

    fn dress(&mut self, text: &str) -> io::Result<()> {
        let guard = if needs_guard(text) { "'" } else { "" };
        if text.bytes().any(|byte| QUOTED.contains(&byte)) || clean(text) != text {
            write!(self.out, "\"{guard}{}\"", text.replace('"', "\"\""))
        } else {
            self.out.write_all(guard.as_bytes())?;
            self.out.write_all(text.as_bytes())
        }
    }

    /// Ends the current row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.in_row = false;
        self.out.write_all(b"\n")
    }

    /// Writes out what is buffered.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Whether a field is sure to need neither quotes nor a guard.
#[inline]
fn is_plain(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphanumeric)
        && text.last().is_some_and(u8::is_ascii_graphic)
        && text.iter().fold(true, |plain, &byte| plain & HARMLESS[usize::from(byte)])
}

/// Whether the text is a formula, or looks like one that is guarded already.
pub(crate) fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    let in_number = |byte: u8| byte.is_ascii_digit() || b".,%eE".contains(&byte);
    match bare.as_bytes() {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', b'0'..=b'9' | b'.', rest @ ..] if rest.iter().copied().all(in_number) => {
            false
        }
        [b'+' | b'-', rest @ ..] => !rest.is_empty() && !bare.parse().is_ok_and(f64::is_finite),
        _ => false,
    }
}
