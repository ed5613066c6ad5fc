//! The parameters of a request, within the limits on their number and length.

use palomino_protocol::{ErrorCode, Params, Result};

use crate::limits::{ITEMS_PER_LIST, PARAMETERS};

/// Those of the body win over those of the query.
pub fn parse<'a>(query: &'a [u8], body: &'a [u8]) -> Result<Params<'a>> {
    if has_more(query, b'&', PARAMETERS) || has_more(body, b'&', PARAMETERS) {
        let message = format!("a request has at most {PARAMETERS} parameters");
        return Err(ErrorCode::TooManyCells.because(message));
    }
    let mut params = Params::parse(query);
    params.extend(body);
    for (name, value) in params.iter() {
        if separators(name).iter().any(|&separator| has_more(value, separator, ITEMS_PER_LIST)) {
            let name = name[..name.len().min(40)].escape_ascii();
            let message =
                format!("{name} has at most {ITEMS_PER_LIST} items; send smaller batches");
            return Err(ErrorCode::TooManyCells.because(message));
        }
    }
    Ok(params)
}

/// What stands between the items of a parameter. Commas within paths have a limit of their own.
fn separators(name: &[u8]) -> &'static [u8] {
    match name {
        b"value" => b"",
        b"paths" | b"name_paths" | b"values" => b":",
        _ => b":,",
    }
}

fn has_more(list: &[u8], separator: u8, most: usize) -> bool {
    list.len() >= most && memchr::memchr_iter(separator, list).count() >= most
}
