//! What each field of a column has led to before. A load asks this for every field that it reads.

use foldhash::HashMap;

/// A map from texts, in which a short one is found without following a pointer.
#[derive(Default)]
pub(super) struct Spellings<T> {
    short: HashMap<(u64, u64), T>,
    long: HashMap<Box<str>, T>,
}

impl<T: Copy> Spellings<T> {
    #[allow(clippy::inline_always, reason = "a row's look-ups then overlap")]
    #[inline(always)]
    pub(super) fn get(&self, text: &str) -> Option<T> {
        match pack(text.as_bytes()) {
            Some(key) => self.short.get(&key).copied(),
            None => self.get_long(text),
        }
    }

    #[inline(never)]
    fn get_long(&self, text: &str) -> Option<T> {
        self.long.get(text).copied()
    }

    pub(super) fn insert(&mut self, text: &str, value: T) {
        match pack(text.as_bytes()) {
            Some(key) => self.short.insert(key, value),
            None => self.long.insert(text.into(), value),
        };
    }

    pub(super) fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }
}

/// Up to 15 bytes as two words that no other bytes give: their start, their end and their length.
#[inline]
fn pack(bytes: &[u8]) -> Option<(u64, u64)> {
    let (start, end) = match bytes.len() {
        0 | 16.. => return None,
        8.. => (
            u64::from_le_bytes(*bytes.first_chunk()?),
            u64::from_be_bytes(*bytes.last_chunk()?) << 8,
        ),
        4.. => {
            let word = |four: &[u8; 4]| u64::from(u32::from_le_bytes(*four));
            (word(bytes.first_chunk()?), word(bytes.last_chunk()?) << 8)
        }
        length => {
            let start = u16::from_le_bytes([bytes[0], bytes[length / 2]]);
            (start.into(), u64::from(bytes[length - 1]) << 8)
        }
    };
    Some((start, end | bytes.len() as u64))
}

#[cfg(test)]
mod tests {
    use super::Spellings;

    #[test]
    fn texts_that_differ_in_one_byte_or_in_length_are_told_apart() {
        let texts = |length: usize| {
            let odd = move |at| format!("{}b{}", "\0".repeat(at), "\0".repeat(length - at - 1));
            (0..length).map(odd).chain(["\0".repeat(length)])
        };
        let texts: Vec<String> = (0..20).flat_map(texts).collect();
        let mut spellings = Spellings::default();
        for (number, text) in texts.iter().enumerate() {
            spellings.insert(text, number);
        }
        assert!(texts.iter().enumerate().all(|(number, text)| spellings.get(text) == Some(number)));
    }
}
