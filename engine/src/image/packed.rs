//! Long lists of ids and numbers as little-endian bytes, which are stored at the speed of a copy.

use palomino_protocol::{ElementId, Value};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

/// Ids, each as wide as the greatest needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Ids {
    U8(ByteBuf),
    U16(ByteBuf),
    U32(ByteBuf),
}

impl Ids {
    pub fn pack(ids: &[ElementId]) -> Self {
        match ids.iter().fold(0, |all, id| all | id) {
            0..=0xff => Self::U8(bytes(ids.iter().map(|&id| [id as u8]))),
            0x100..=0xffff => Self::U16(bytes(ids.iter().map(|&id| (id as u16).to_le_bytes()))),
            _ => Self::U32(bytes(ids.iter().map(|id| id.to_le_bytes()))),
        }
    }

    pub fn unpack(&self) -> Option<Vec<ElementId>> {
        match self {
            Self::U8(bytes) => items(bytes, |[id]| id.into()),
            Self::U16(bytes) => items(bytes, |id| u16::from_le_bytes(id).into()),
            Self::U32(bytes) => items(bytes, u32::from_le_bytes),
        }
    }
}

fn bytes<const N: usize>(items: impl Iterator<Item = [u8; N]>) -> ByteBuf {
    items.collect::<Vec<_>>().into_flattened().into()
}

fn items<const N: usize, T>(bytes: &[u8], read: impl Fn([u8; N]) -> T) -> Option<Vec<T>> {
    let (items, rest) = bytes.as_chunks();
    rest.is_empty().then(|| items.iter().map(|&item| read(item)).collect())
}

/// Numeric cells as columns: one of ids for each dimension, and one of values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NumberBlock {
    pub(crate) ids: Vec<Ids>,
    values: ByteBuf,
}

impl NumberBlock {
    pub(crate) fn new(ids: Vec<Ids>, values: &[f64]) -> Self {
        Self { ids, values: bytes(values.iter().map(|value| value.to_le_bytes())) }
    }

    pub(crate) fn values(&self) -> Option<Vec<f64>> {
        items(&self.values, f64::from_le_bytes)
    }
}

/// For `#[serde(with)]` on a list of ids.
pub(crate) mod ids {
    use super::{Deserialize, Deserializer, ElementId, Ids, Serialize, Serializer, uneven};

    pub fn serialize<S: Serializer>(ids: &[ElementId], out: S) -> Result<S::Ok, S::Error> {
        Ids::pack(ids).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<ElementId>, D::Error> {
        Ids::deserialize(input)?.unpack().ok_or_else(uneven::<D>)
    }
}

/// For `#[serde(with)]` on a list of values.
pub(crate) mod values {
    use std::borrow::Cow;

    use super::{
        ByteBuf, Deserialize, Deserializer, Serialize, Serializer, Value, bytes, items, uneven,
    };

    #[derive(Serialize, Deserialize)]
    enum Values<'a> {
        Numbers(ByteBuf),
        Mixed(Cow<'a, [Value]>),
    }

    pub fn serialize<S: Serializer>(values: &[Value], out: S) -> Result<S::Ok, S::Error> {
        let mut mixed = false;
        let numbers = bytes(values.iter().map(|value| match value {
            Value::Number(number) => number.to_le_bytes(),
            Value::Text(_) => {
                mixed = true;
                [0; 8]
            }
        }));
        if mixed { Values::Mixed(values.into()) } else { Values::Numbers(numbers) }.serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<Value>, D::Error> {
        match Values::deserialize(input)? {
            Values::Numbers(bytes) => {
                items(&bytes, |number| f64::from_le_bytes(number).into()).ok_or_else(uneven::<D>)
            }
            Values::Mixed(values) => Ok(values.into_owned()),
        }
    }
}

fn uneven<'a, D: Deserializer<'a>>() -> D::Error {
    D::Error::custom("a packed list ends within an item")
}
