//! Reading the parameters of a request.

use std::borrow::Cow;

/// The decoded parameters of a request. Values are bytes, since clients may send any.
#[derive(Clone, Debug, Default)]
pub struct Params<'a> {
    pairs: Vec<(&'a [u8], Cow<'a, [u8]>)>,
}

impl<'a> Params<'a> {
    /// Reads a query string or a form body.
    pub fn parse(form: &'a [u8]) -> Self {
        let mut params = Self { pairs: Vec::with_capacity(8) };
        params.extend(form);
        params
    }

    /// Reads a further form, whose parameters win over those already read.
    pub fn extend(&mut self, form: &'a [u8]) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'&', form).chain([form.len()]) {
            let pair = &form[start..end];
            start = end + 1;
            match memchr::memchr(b'=', pair) {
                Some(equals) => self.pairs.push((&pair[..equals], decode(&pair[equals + 1..]))),
                None if pair.is_empty() => {}
                None => self.pairs.push((pair, Cow::Borrowed(&[]))),
            }
        }
    }

    /// The value of a parameter; of a repeated one, the last.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.pairs.iter().rev().find(|(key, _)| *key == name.as_bytes()).map(|(_, value)| &**value)
    }

    /// All names and values, in the order sent.
    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.pairs.iter().map(|(name, value)| (*name, &**value))
    }
}

fn decode(value: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr2(b'%', b'+', value).is_none() {
        return Cow::Borrowed(value);
    }
    let spaced: Vec<u8> =
        value.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    Cow::Owned(percent_encoding::percent_decode(&spaced).collect())
}

#[cfg(test)]
mod tests {
    use super::Params;

    #[test]
    fn junk_is_skipped_and_the_last_value_wins() {
        let mut params = Params::parse(b"&=&-&a=1&b=x+y%2B%zz%&a=2");
        assert_eq!(params.get("a"), Some(&b"2"[..]));
        assert_eq!(params.get("b"), Some(&b"x y+%zz%"[..]));
        params.extend(b"a=body");
        assert_eq!(params.get("a"), Some(&b"body"[..]));
        assert_eq!(params.get("A"), None);
    }
}
