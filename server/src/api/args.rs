//! The parameters of a call, read as Palo reads them.

use palomino_protocol::{Error, ErrorCode, ObjectType, Params, Result, list, number};

/// Stands for an id that is no number. Palo takes such a one for 0, and acts on the wrong object.
pub const NO_ID: u32 = u32::MAX;

pub struct Args<'a>(Params<'a>);

pub fn missing(what: &str) -> Error {
    ErrorCode::MissingParameter.because(format!("the call needs {what}"))
}

pub fn id(text: &[u8]) -> u32 {
    number::parse_id(text).unwrap_or(NO_ID)
}

/// The ids in a parameter. With anything else in it, Palo takes the parameter for missing.
pub fn ids(text: &[u8], name: &str) -> Result<Vec<u32>> {
    let ids = list::split(text, b',').map(number::parse_id).collect::<Option<_>>();
    ids.ok_or_else(|| missing(&format!("ids, with commas between them, for {name}")))
}

/// A count or the number of an enumeration. Whatever else is there counts as 0.
pub fn integer(text: &[u8]) -> u32 {
    let too_large = !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    number::parse_id(text).unwrap_or(if too_large { u32::MAX } else { 0 })
}

#[inline]
pub fn float(text: &[u8]) -> Result<f64> {
    number::parse(text).ok_or_else(|| {
        let start = text[..text.len().min(40)].escape_ascii();
        ErrorCode::ConversionFailed.because(format!("\"{start}\" is not a finite number"))
    })
}

#[inline]
pub fn utf8(bytes: &[u8], refusal: ErrorCode) -> Result<&str> {
    str::from_utf8(bytes)
        .map_err(|error| refusal.because(format!("text must be sent as UTF-8: {error}")))
}

impl<'a> Args<'a> {
    pub fn new(params: Params<'a>) -> Self {
        Self(params)
    }

    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter()
    }

    /// The value, unless it is absent or empty.
    pub fn filled(&self, name: &str) -> Option<&[u8]> {
        self.get(name).filter(|value| !value.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<&[u8]> {
        self.get(name).ok_or_else(|| missing(name))
    }

    /// The text, which is empty if absent.
    pub fn text(&self, name: &str, refusal: ErrorCode) -> Result<&str> {
        utf8(self.get(name).unwrap_or_default(), refusal)
    }

    pub fn id(&self, name: &str) -> Option<u32> {
        self.filled(name).map(id)
    }

    pub fn integer(&self, name: &str) -> Option<u32> {
        self.get(name).map(integer)
    }

    /// A flag that is off unless it is exactly `1`.
    pub fn flag(&self, name: &str) -> bool {
        self.flag_or(name, false)
    }

    pub fn flag_or(&self, name: &str, absent: bool) -> bool {
        self.get(name).map_or(absent, |value| value == b"1")
    }

    /// The `type` of a new object. One that does not exist is refused like `System`.
    pub fn object_type(&self) -> ObjectType {
        ObjectType::from_number(self.integer("type").unwrap_or(0)).unwrap_or(ObjectType::System)
    }

    /// Whether a listing includes objects of this type. `user_info` names the flag for type 3.
    pub fn shows(&self, kind: ObjectType, user_info: &str) -> bool {
        match kind {
            ObjectType::Normal => self.flag_or("show_normal", true),
            ObjectType::System | ObjectType::Virtual => self.flag("show_system"),
            ObjectType::Attribute => self.flag("show_attribute"),
            ObjectType::UserInfo => self.flag(user_info),
        }
    }
}
