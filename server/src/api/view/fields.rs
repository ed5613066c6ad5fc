//! The text of a view: groups between `$`, of fields between `;`, some of them lists with `:`.

use palomino_protocol::{ErrorCode, Result, list};

use crate::api::args;

/// Splits at the separators that are not between quotes. One at the very end is ignored.
pub fn split(text: &[u8], separator: u8) -> Vec<&[u8]> {
    let mut quoted = false;
    let parts = text.split(|&byte| {
        quoted ^= byte == b'"';
        byte == separator && !quoted
    });
    let mut parts: Vec<_> = parts.collect();
    parts.pop_if(|last| last.is_empty());
    parts
}

/// The fields of one group. Past their end, all read as empty.
pub struct Fields<'a>(std::vec::IntoIter<&'a [u8]>);

impl<'a> Fields<'a> {
    pub fn new(group: &'a [u8]) -> Self {
        Self(split(group, b';').into_iter())
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    fn raw(&mut self) -> &'a [u8] {
        self.0.next().unwrap_or_default()
    }

    pub fn text(&mut self) -> Result<String> {
        string(&list::quoted(self.raw(), b';').next().unwrap_or_default())
    }

    /// The text, unless it is empty.
    pub fn filled(&mut self) -> Result<Option<String>> {
        Ok(Some(self.text()?).filter(|text| !text.is_empty()))
    }

    pub fn list(&mut self) -> Result<Vec<String>> {
        let field = self.raw();
        let last = field.ends_with(b":").then(Default::default);
        list::quoted(field, b':').chain(last).map(|item| string(&item)).collect()
    }

    pub fn number(&mut self) -> Result<Option<f64>> {
        self.filled()?.map(|text| args::float(text.as_bytes())).transpose()
    }

    /// A count or a set of flags. One below 0 reads as 0.
    pub fn integer(&mut self) -> Result<Option<u32>> {
        Ok(self.number()?.map(|number| number as u32))
    }

    /// Flags, of which those in `valid` exist and each pair in `conflicts` excludes itself.
    pub fn flags(&mut self, valid: u32, conflicts: &[u32]) -> Result<Flags> {
        let flags = self.integer()?.unwrap_or(0);
        if flags & !valid != 0 || conflicts.iter().any(|&pair| pair & !flags == 0) {
            let message =
                format!("the flags {flags} of a filter are unknown or contradict each other");
            return Err(ErrorCode::InvalidType.because(message));
        }
        Ok(Flags(flags))
    }
}

#[derive(Clone, Copy)]
pub struct Flags(u32);

impl Flags {
    /// Whether any of these bits is set.
    pub fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }
}

fn string(bytes: &[u8]) -> Result<String> {
    args::utf8(bytes, ErrorCode::InvalidString).map(str::to_owned)
}
