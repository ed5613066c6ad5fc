//! Rules that Palo computes wrongly, as far as their text shows.

use palomino_engine::{RuleChange, Space};

use super::{Found, Hazard};
use crate::api::Call;

/// Functions that go wrong for some arguments.
const FAULTY_FUNCTIONS: [&str; 14] = [
    "AND",
    "CLEAN",
    "CODE",
    "DATEVALUE",
    "EVEN",
    "FACT",
    "ODD",
    "OR",
    "REPLACE",
    "REPT",
    "SEARCH",
    "TRIM",
    "TRUNC",
    "VALUEDATE",
];

/// A rule in upper case, without spaces and comments, and with nothing between its quotes.
pub fn code_of(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(first) = text.chars().next() {
        let (kept, opening, closing) = match first {
            '\'' => ("''", 1, "'"),
            '"' => ("\"\"", 1, "\""),
            '/' if text.starts_with("/*") => ("", 2, "*/"),
            '/' if text.starts_with("//") => ("", 2, "\n"),
            _ => {
                code.extend(Some(first.to_ascii_uppercase()).filter(|c| !c.is_whitespace()));
                ("", first.len_utf8(), "")
            }
        };
        code.push_str(kept);
        text = text[opening..].split_once(closing).map_or("", |(_, rest)| rest);
    }
    code
}

pub fn check(change: &RuleChange) -> Found {
    let (RuleChange::Create(draft, _) | RuleChange::Rewrite(_, draft)) = change else {
        return None;
    };
    let code = code_of(&draft.definition);
    let (_, formula) = code.split_once('=').filter(|_| draft.active)?;
    let groups = groups(formula);
    let is_negative = |text: &str| text.starts_with('-') && text.parse::<f64>().is_ok();
    flag!(
        groups
            .iter()
            .any(|group| matches!(group.function, "FACT" | "REPT") && is_negative(group.last)),
        Crash,
        "rule-hangs",
        "Palo hangs in FACT and REPT with a negative count; keep it at 0 or more"
    );
    let mut words = formula.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    flag!(
        words.any(|word| word.parse().is_ok_and(|it: u64| (1 << 31..10_000_000_000).contains(&it))),
        WrongData,
        "rule-integer-wraps",
        "Palo wraps whole numbers from 2^31 to 10^10 in a rule; add .0 to them"
    );
    flag!(
        groups.iter().any(|group| group.function.is_empty() && group.compares && group.in_sum),
        WrongData,
        "rule-loses-brackets",
        "Palo stores a comparison in a sum without its brackets, so that a reload changes the \
         result; write it with IF"
    );
    let calls = |names: &[&str]| groups.iter().any(|group| names.contains(&group.function));
    flag!(
        calls(&FAULTY_FUNCTIONS),
        Caveat,
        "rule-function",
        "Palo gets AND, OR, EVEN, ODD, TRUNC, FACT, DATEVALUE, VALUEDATE and some text functions \
         wrong for some arguments; compare the results on both servers"
    );
    flag!(
        formula.contains("[[") || formula.contains("{{") || calls(&["PALO.MARKER"]),
        Caveat,
        "rule-marker",
        "Palo leaves a marked rule empty where its marker is; mark only what makes the rule 0"
    );
    flag!(
        calls(&["CONTINUE"]) && !formula.starts_with("B:") && !formula.starts_with("N:"),
        Caveat,
        "rule-continue-on-total",
        "Palo may leave out the rules of the leaves after a last CONTINUE() on a total; use STET()"
    );
    flag!(
        ["<=\"", ">=\"", "\"<=", "\">=", "<=!", ">=!", "'<=", "'>="]
            .iter()
            .any(|it| formula.contains(it)),
        Caveat,
        "rule-text-order",
        "Palo orders texts by their bytes for <= and >=, but by alphabet for < and >; use those"
    );
    None
}

pub fn check_rename(call: &Call<'_>) -> Found {
    let (database, dimension) = call.dimension().ok()?;
    let variable = format!("!'{}'", dimension.name().replace('\'', "''")).to_lowercase();
    let cubes = database.cubes_over(dimension.id());
    let mut rules = cubes
        .filter_map(|cube| Some(cube.rules().saved(&Space::new(database, cube).ok()?)))
        .flatten();
    flag!(
        rules.any(|rule| rule.draft.definition.to_lowercase().contains(&variable)),
        Caveat,
        "rule-keeps-old-name",
        "Palo keeps a dimension's old name in a rule's !'Dimension'; write those rules again"
    );
    None
}

/// What stands between a pair of round brackets.
#[derive(Default)]
struct Group<'a> {
    /// The name before it, if any.
    function: &'a str,
    /// Its last argument.
    last: &'a str,
    /// Whether it holds a comparison outside any inner group.
    compares: bool,
    /// Whether it is a term of a sum.
    in_sum: bool,
}

fn groups(formula: &str) -> Vec<Group<'_>> {
    let (mut open, mut closed) = (Vec::<(usize, Group<'_>)>::new(), Vec::new());
    for (at, c) in formula.char_indices() {
        match (c, open.last_mut()) {
            ('(', _) => {
                let before =
                    formula[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '.');
                let (function, in_sum) = (&formula[before.len()..at], before.ends_with('+'));
                open.push((at + 1, Group { function, in_sum, ..Group::default() }));
            }
            (',', Some((start, _))) => *start = at + 1,
            ('<' | '>' | '=', Some((_, group))) => group.compares = true,
            (')', _) => closed.extend(open.pop().map(|(start, group)| Group {
                last: &formula[start..at],
                in_sum: group.in_sum || formula[at + 1..].starts_with(['+', '-']),
                ..group
            })),
            _ => {}
        }
    }
    closed
}
