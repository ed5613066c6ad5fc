//! Lists inside a parameter: items between `,` or `:`, some with CSV quotes.

use std::borrow::Cow;

use crate::{digits, number};

/// The items of a list that knows no quotes. An empty text has no items.
#[inline]
pub fn split(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> + Clone {
    let mut items = text.split(move |&byte| byte == separator);
    if text.is_empty() {
        items.next();
    }
    items
}

/// As [`split`], but one trailing separator is ignored.
#[inline]
pub fn split_terminated(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> + Clone {
    let mut items = text.split(move |&byte| byte == separator);
    if text.last().is_none_or(|&last| last == separator) {
        items.next_back();
    }
    items
}

/// The items of a list with CSV quotes. One trailing separator is ignored.
#[inline]
pub fn quoted(mut text: &[u8], separator: u8) -> impl Iterator<Item = Cow<'_, [u8]>> {
    std::iter::from_fn(move || {
        (!text.is_empty()).then(|| take_item(&mut text, |byte| byte == separator).0)
    })
}

/// Groups between `:` of items between `,`, with CSV quotes. An empty group has one empty item.
pub fn quoted_groups(mut text: &[u8]) -> Vec<Vec<Cow<'_, [u8]>>> {
    let (mut groups, mut group) = (Vec::new(), Vec::new());
    loop {
        let (item, separator) = take_item(&mut text, |byte| byte == b',' || byte == b':');
        group.push(item);
        if separator != Some(b',') {
            groups.push(std::mem::take(&mut group));
        }
        if separator.is_none() {
            return groups;
        }
    }
}

/// Visits the items of groups between `:` of items between `,`: each as an id if it is one, and
/// whether it ends its group.
///
/// The separators of 64 bytes are found at once, so that no id waits for the length of the last.
#[inline]
pub fn each_id(text: &[u8], mut visit: impl FnMut(Option<u32>, bool)) {
    let mut start = 0;
    for (block, base) in text.chunks(64).zip((0..).step_by(64)) {
        let mut separators = separators_in(block);
        while separators != 0 {
            let end = base + separators.trailing_zeros() as usize;
            let short =
                text[..end].last_chunk().and_then(|&bytes| digits::last(bytes, end - start));
            visit(short.or_else(|| number::parse_id(&text[start..end])), text[end] == b':');
            (start, separators) = (end + 1, separators & (separators - 1));
        }
    }
    if !text.is_empty() {
        visit(number::parse_id(&text[start..]), true);
    }
}

/// A bit for each `,` and `:` among up to 64 bytes.
#[inline]
fn separators_in(block: &[u8]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(byte == b',' || byte == b':');
    }
    // The multiplication gathers the lowest bits of eight bytes.
    let gathered = |&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

/// Takes one item, and the separator after it, off the text.
#[inline]
fn take_item<'a>(
    text: &mut &'a [u8],
    separates: impl Fn(u8) -> bool,
) -> (Cow<'a, [u8]>, Option<u8>) {
    let quoted = quoted_length(text);
    let length = text[quoted..].iter().position(|&byte| separates(byte));
    let (item, rest) = text.split_at(length.map_or(text.len(), |length| quoted + length));
    *text = rest.get(1..).unwrap_or_default();
    (unquote(item), rest.first().copied())
}

/// The length of the quoted text at the start, quotes included; 0 if it does not start with one.
#[inline]
fn quoted_length(text: &[u8]) -> usize {
    let mut at = 0;
    while text.get(at) == Some(&b'"') {
        at = memchr::memchr(b'"', &text[at + 1..]).map_or(text.len(), |inside| at + inside + 2);
    }
    at
}

#[inline]
fn unquote(item: &[u8]) -> Cow<'_, [u8]> {
    let Some(inside) = item.strip_prefix(b"\"") else { return Cow::Borrowed(item) };
    let inside = inside.strip_suffix(b"\"").unwrap_or(inside);
    if !inside.contains(&b'"') {
        return Cow::Borrowed(inside);
    }
    let mut after_quote = false;
    let keep = |byte: &u8| {
        after_quote = *byte == b'"' && !after_quote;
        after_quote || *byte != b'"'
    };
    Cow::Owned(inside.iter().copied().filter(keep).collect())
}

/// Appends the text between quotes, with its own quotes doubled.
pub fn write_quoted(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    let mut rest = text.as_bytes();
    while let Some(quote) = memchr::memchr(b'"', rest) {
        out.extend_from_slice(&rest[..=quote]);
        out.push(b'"');
        rest = &rest[quote + 1..];
    }
    out.extend_from_slice(rest);
    out.push(b'"');
}

/// Appends an id in decimal.
#[inline]
pub fn write_id(out: &mut Vec<u8>, id: u32) {
    match digits::short(id) {
        Some((text, length)) => digits::append(out, text.to_le_bytes(), length),
        None => write_long_id(out, id),
    }
}

#[cold]
fn write_long_id(out: &mut Vec<u8>, id: u32) {
    out.extend_from_slice(itoa::Buffer::new().format(id).as_bytes());
}

/// Appends an id and the separator after it, in one go.
#[inline(always)]
#[expect(clippy::inline_always, reason = "a call costs as much as the work")]
pub(crate) fn write_id_before(out: &mut Vec<u8>, id: u32, separator: u8) {
    if let Some((text, length)) = digits::short(id) {
        digits::append(
            out,
            (text | u64::from(separator) << (8 * length)).to_le_bytes(),
            length + 1,
        );
    } else {
        write_long_id(out, id);
        out.push(separator);
    }
}

/// Appends ids with `,` between them.
#[inline]
pub(crate) fn write_ids(out: &mut Vec<u8>, ids: impl IntoIterator<Item = u32>) {
    let start = out.len();
    for id in ids {
        write_id_before(out, id, b',');
    }
    out.truncate(start.max(out.len().saturating_sub(1)));
}

/// Appends items with a separator between them.
#[inline]
pub fn write_joined<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    separator: u8,
    mut write: impl FnMut(&mut Vec<u8>, T),
) {
    for (at, item) in items.into_iter().enumerate() {
        if at > 0 {
            out.push(separator);
        }
        write(out, item);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(text: &str) -> Vec<String> {
        quoted(text.as_bytes(), b',').map(|item| String::from_utf8_lossy(&item).into()).collect()
    }

    #[test]
    fn quotes_protect_separators_only_at_the_start_of_an_item() {
        assert_eq!(
            items(r#""a,b","5"" disk",6" disk,,"","#),
            ["a,b", "5\" disk", "6\" disk", "", ""]
        );
        assert_eq!(items(r#""""quoted""""#), ["\"quoted\""]);
        assert!(items("").is_empty());
    }

    #[test]
    fn ids_of_any_length_are_taken_and_other_items_passed_over() {
        let text = b"0,42:1234567,12345678,4294967295,4294967296,,7x,/1,\xB1,0000000000000007:9";
        let (mut ids, mut groups) = (Vec::new(), 0);
        each_id(text, |id, ends_group| {
            ids.push(id);
            groups += usize::from(ends_group);
        });
        assert_eq!(groups, 3);
        let good = [0, 42, 1_234_567, 12_345_678, u32::MAX].map(Some);
        assert_eq!(ids, [&good[..], &[None; 5], &[Some(7), Some(9)]].concat());
    }

    #[test]
    fn ids_are_written_in_decimal() {
        for id in
            (0..11_000).chain((11_000..=u32::MAX).step_by(99_991)).chain([99_999_999, 100_000_000])
        {
            let mut out = b"x".to_vec();
            write_id(&mut out, id);
            assert_eq!(out, format!("x{id}").as_bytes());
        }
    }
}
