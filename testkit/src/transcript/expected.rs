//! What a reply must look like, and whether one does.

use std::fmt;

use palomino_protocol::{Row, Rows};

use crate::wire::RawReply;

const ANY_FIELD: &str = "*";
const ANY_REST: &str = "...";
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug)]
pub struct Expected {
    status: u16,
    headers: Vec<String>,
    body: String,
}

impl Expected {
    /// From a line such as `200 X-PALO-DB`.
    pub fn new(head: &str) -> Option<Self> {
        let mut words = head.split_whitespace();
        let status = words.next()?.parse().ok()?;
        Some(Self { status, headers: words.map(str::to_owned).collect(), body: String::new() })
    }

    pub fn add_line(&mut self, escaped: &str) {
        let mut chars = escaped.chars();
        while let Some(c) = chars.next() {
            let escaped = if c == '\\' { chars.next() } else { None };
            self.body.push(if escaped == Some('r') { '\r' } else { escaped.unwrap_or(c) });
        }
        self.body.push('\n');
    }

    pub fn matches(&self, reply: &RawReply, exact_numbers: bool) -> bool {
        let (wanted, got) = (Rows::new(&self.body), Rows::new(&reply.body));
        let body_matches = if self.body.trim_end() == ANY_REST {
            !reply.body.is_empty()
        } else {
            wanted.clone().count() == got.clone().count()
                && wanted.zip(got).all(|(wanted, got)| same_row(wanted, got, exact_numbers))
        };
        body_matches
            && self.status == reply.status()
            && self.headers.iter().all(|name| reply.header(name).is_some())
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}\n{}", self.status, self.headers.join(" "), self.body)
    }
}

fn same_row(wanted: Row<'_>, mut got: Row<'_>, exact_numbers: bool) -> bool {
    let same_ending = wanted.as_str().ends_with(';') == got.as_str().ends_with(';');
    for field in wanted {
        if field == ANY_REST {
            return true;
        }
        if !got.next().is_some_and(|got| same_field(field, got, exact_numbers)) {
            return false;
        }
    }
    same_ending && got.next().is_none()
}

fn same_field(wanted: &str, got: &str, exact_numbers: bool) -> bool {
    if wanted == ANY_FIELD || wanted == got {
        return true;
    }
    // Ids and counts are short integers, and must be equal.
    let are_ids = wanted.len() < 13 && wanted.parse::<i64>().is_ok() && got.parse::<i64>().is_ok();
    let (Ok(wanted), Ok(got)) = (wanted.parse::<f64>(), got.parse::<f64>()) else { return false };
    !exact_numbers && !are_ids && (wanted - got).abs() <= TOLERANCE * wanted.abs().max(1.0)
}
