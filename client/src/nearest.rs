//! Helping with names in messages: the nearest one to a misspelling, and short lists.

use palomino_protocol::{ErrorCode, name::fold};

use crate::Error;

/// Longer names are compared by their start, which bounds the quadratic distance.
const COMPARED: usize = 64;

/// The candidate that `name` most likely misspells, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let start = |text: &str| fold(&text[..text.floor_char_boundary(COMPARED)]);
    let name = start(name);
    let mut allowed = (name.chars().count() * 2 / 5).max(1);
    let mut best = None;
    for candidate in candidates {
        let folded = start(candidate);
        if least_distance(&name, &folded) <= allowed {
            let distance = strsim::osa_distance(&name, &folded);
            if distance <= allowed {
                best = Some(candidate);
                if distance <= 1 {
                    break;
                }
                allowed = distance - 1;
            }
        }
    }
    best
}

/// A cheap lower bound of the edit distance: the characters that one has and the other lacks.
fn least_distance(one: &str, other: &str) -> usize {
    let mut balance = [0_i8; 64];
    one.chars().for_each(|c| balance[c as usize % 64] += 1);
    other.chars().for_each(|c| balance[c as usize % 64] -= 1);
    let surplus = |sign: i8| balance.iter().map(|&n| (n * sign).max(0) as usize).sum::<usize>();
    surplus(1).max(surplus(-1))
}

/// `; did you mean 'X'?`, or nothing.
pub(crate) fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map(|near| format!("; did you mean '{near}'?")).unwrap_or_default()
}

/// The error for a name that is not among `known`. `lack` is such as "the server has no database".
pub(crate) fn not_found<'a>(
    code: ErrorCode,
    lack: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    code.because(format!("{lack} '{name}'{}", hint(name, known))).into()
}

/// The first few items, with commas between them and a count of the rest.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let first: Vec<String> = items.by_ref().take(12).map(|item| item.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_close_name_is_suggested_and_a_far_one_is_not() {
        let names = ["France", "Germany", "Germania", "Österreich"];
        assert_eq!(nearest("GREMANY", names), Some("Germany"));
        assert_eq!(nearest("Osterreich", names), Some("Österreich"));
        assert_eq!(nearest("Smart Products", names), None);
        assert_eq!(nearest(&"ä".repeat(1000), names), None);
    }
}
