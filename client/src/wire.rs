//! The parameters that `Query` has no method for.

use palomino_protocol::{ElementId, Query, SplashMode, list};

use crate::WriteOptions;

/// Appends the shortest text that reads back as exactly this number. It needs no escaping.
#[inline]
pub(crate) fn write_number(out: &mut Vec<u8>, number: f64) {
    let whole = number as i64;
    if whole as f64 == number && whole != i64::MAX {
        out.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    } else if number.abs() < 1e16 {
        out.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
    } else {
        out.extend_from_slice(format!("{number:e}").as_bytes());
    }
}

/// Adds an area: `,` between dimensions, `:` between elements and `*` for all of them.
pub(crate) fn with_area(query: Query, area: &[Option<Vec<ElementId>>]) -> Query {
    let mut text = Vec::new();
    list::write_joined(&mut text, area, b',', |out, ids| match ids {
        Some(ids) => list::write_joined(out, ids.iter().copied(), b':', list::write_id),
        None => out.push(b'*'),
    });
    query.bytes("area", &text)
}

/// A value on its way to a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content<'a> {
    Number(f64),
    Text(&'a str),
}

/// The form of `/cell/replace_bulk`, for the cube that `cube` names.
pub(crate) fn bulk_form<'a>(
    cube: Query,
    options: &WriteOptions,
    cells: impl Iterator<Item = (&'a [ElementId], Content<'a>)> + Clone,
) -> Vec<u8> {
    let mut query = cube
        .integer("splash", options.splash.number())
        .flag("add", options.add)
        .flag("event_processor", options.event_processor);
    if !options.locked.is_empty() && options.splash != SplashMode::Disable {
        query = query.id_groups("locked_paths", options.locked.iter().map(Vec::as_slice));
    }
    let mut form = query.id_groups("paths", cells.clone().map(|cell| cell.0)).into_bytes();
    form.extend_from_slice(b"&values=");
    list::write_joined(&mut form, cells, b':', |out, (_, content)| match content {
        Content::Number(number) => write_number(out, number),
        Content::Text(text) => {
            let mut quoted = Vec::new();
            list::write_quoted(&mut quoted, text);
            // A parameter without a name is `=` and the escaped value.
            out.extend_from_slice(&Query::new().bytes("", &quoted).as_bytes()[1..]);
        }
    });
    form
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_travel_exactly_and_without_a_plus() {
        for number in [
            0.1 + 0.2,
            -7.0,
            4_503_599_627_370_495.5,
            1e21,
            1e300,
            9.223_372_036_854_776e18,
            5e-324,
        ] {
            let mut out = Vec::new();
            super::write_number(&mut out, number);
            assert!(!out.contains(&b'+'));
            assert_eq!(palomino_protocol::number::parse(&out), Some(number));
        }
    }
}
