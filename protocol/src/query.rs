//! Writing the parameters of a request.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::list;

/// List separators stay as they are: Palo decodes a value before it splits it.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b',').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'*');

/// Form-encoded parameters, fit for a URL or a POST body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    form: Vec<u8>,
}

impl Query {
    /// No parameters yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a value of any bytes, such as a list built with [`list`].
    pub fn bytes(mut self, name: &str, value: &[u8]) -> Self {
        self.start(name);
        for piece in percent_encode(value, ESCAPED) {
            self.form.extend_from_slice(piece.as_bytes());
        }
        self
    }

    /// Adds a text.
    pub fn text(self, name: &str, value: &str) -> Self {
        self.bytes(name, value.as_bytes())
    }

    /// Adds an id, a count or the number of an enumeration.
    pub fn integer(self, name: &str, value: impl itoa::Integer) -> Self {
        self.text(name, itoa::Buffer::new().format(value))
    }

    /// Adds a flag, as `1` or `0`.
    pub fn flag(self, name: &str, on: bool) -> Self {
        self.integer(name, u8::from(on))
    }

    /// Adds ids, with `,` between them.
    pub fn ids(self, name: &str, ids: &[u32]) -> Self {
        self.id_groups(name, [ids])
    }

    /// Adds paths or lists of children: `:` between the groups and `,` within.
    pub fn id_groups<'a>(
        mut self,
        name: &str,
        groups: impl IntoIterator<Item = &'a [u32]>,
    ) -> Self {
        self.start(name);
        list::write_joined(&mut self.form, groups, b':', |out, ids| {
            list::write_ids(out, ids.iter().copied());
        });
        self
    }

    /// The encoded parameters, all ASCII.
    pub fn as_bytes(&self) -> &[u8] {
        &self.form
    }

    /// The encoded parameters, all ASCII.
    pub fn into_bytes(self) -> Vec<u8> {
        self.form
    }

    fn start(&mut self, name: &str) {
        if !self.form.is_empty() {
            self.form.push(b'&');
        }
        self.form.extend(percent_encode(name.as_bytes(), ESCAPED).flat_map(str::bytes));
        self.form.push(b'=');
    }
}
