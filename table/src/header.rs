//! Tells the header from the titles above it and from data, by what the caller knows.

use std::collections::BTreeMap;

use palomino_protocol::name::same;

use crate::batch::Batch;
use crate::convention::Spelling;
use crate::feed::Feed;
use crate::{Date, Error, Hints, Options, Result};

/// How many rows are looked at.
const SAMPLE_ROWS: usize = 100;

#[derive(Default)]
pub(crate) struct Header {
    pub columns: Vec<String>,
    pub is_present: bool,
    /// Where the data starts.
    pub first_line: u64,
    /// Empty columns without a name, which are left out.
    pub spacers: Vec<usize>,
    /// The columns that a database aggregated, and the statement that did it.
    pub measures: Vec<usize>,
    pub statement: Option<String>,
}

/// What the fields of one row are.
#[derive(Clone, Copy, Default)]
struct Profile {
    fields: usize,
    filled: usize,
    /// Expected column names, and those of them that name no element as well.
    names: usize,
    pure_names: usize,
    elements: usize,
    /// Numbers and dates, and those of them that name neither an element nor a column.
    values: usize,
    pure_values: usize,
}

impl Profile {
    fn of(rows: &Batch, row: usize, hints: &Hints<'_>) -> Self {
        let mut profile = Self { fields: rows.fields(row).len(), ..Self::default() };
        for text in rows.texts(row).filter(|text| !text.is_empty()) {
            let (name, element) = (hints.names(text), hints.knows(text));
            let value = !name && (f64::readings(text).any() || Date::readings(text).any());
            profile.filled += 1;
            profile.names += usize::from(name);
            profile.pure_names += usize::from(name && !element);
            profile.elements += usize::from(element);
            profile.values += usize::from(value);
            profile.pure_values += usize::from(value && !element);
        }
        profile
    }

    /// An element may share its dimension's name, and a column of measures may be named 2024.
    fn names_columns(self) -> bool {
        self.names > 0 && (self.values == 0 || self.pure_names > usize::from(self.pure_values > 0))
    }

    fn is_mostly_elements(self) -> bool {
        self.elements * 2 >= self.filled
    }
}

/// Finds the header in the first batch that can hold it, and leaves the data in the feed.
pub(crate) fn take(
    name: &str,
    feed: &mut Feed<Batch>,
    options: &Options,
    hints: &Hints<'_>,
) -> Result<Header> {
    let mut first = Batch::default();
    while first.is_empty() {
        let Some(batch) = feed.take()? else { break };
        first = batch;
        first.drop_before(options.header_line.unwrap_or(0));
    }
    let header = find(name, &first, options, hints)?;
    first.drop_before(header.first_line);
    if !first.is_empty() {
        feed.queue.push_front(first);
    }
    Ok(header)
}

fn find(name: &str, rows: &Batch, options: &Options, hints: &Hints<'_>) -> Result<Header> {
    if let Some(line) = options.header_line {
        let row = (0..rows.len()).find(|&row| rows.line(row) == line);
        let absent = || Error::malformed(name, line, "--header-line names a line without a row");
        return named(name, rows, row.ok_or_else(absent)?, hints);
    }
    if options.no_header || rows.is_empty() {
        return Ok(numbered(rows, 0, hints));
    }
    if hints.headerless {
        // In the N/C layout only a title has more than a letter, and nothing after it.
        let is_title = |row: usize| rows.width(row) == 1 && rows.get(row, 0).len() > 1;
        let first = (0..rows.len()).find(|&row| !is_title(row));
        return Ok(numbered(rows, first.unwrap_or(0), hints));
    }
    let sample = 0..rows.len().min(SAMPLE_ROWS);
    let profiles: Vec<Profile> = sample.map(|row| Profile::of(rows, row, hints)).collect();
    let usual = commonest(profiles.iter().map(|profile| profile.filled));
    let is_full = |profile: &Profile| profile.filled * 2 > usual;

    // Nothing that is plainly data may be dropped as a title.
    let above_data = profiles.iter().enumerate().take_while(|(_, profile)| {
        profile.names_columns() || !(is_full(profile) && profile.is_mostly_elements())
    });
    let best = above_data
        .filter(|(_, profile)| profile.names_columns())
        .max_by_key(|&(row, profile)| (profile.names, profile.filled >= usual, usize::MAX - row));
    if let Some((row, _)) = best {
        return named(name, rows, row, hints);
    }

    let row = profiles.iter().position(is_full).unwrap_or(0);
    let (first, below) = (profiles[row], &profiles[row + 1..]);
    if first.values > 0 || first.is_mostly_elements() {
        let is_title = |above: &Profile| {
            above.elements + above.values == 0 && (above.fields == 1 || hints.is_element.is_some())
        };
        let titles = profiles[..row].iter().take_while(|above| is_title(above)).count();
        return Ok(numbered(rows, titles, hints));
    }
    let differs_from_data = below.iter().filter(|row| row.values > 0).count() * 2 > below.len();
    if hints.has_positions() && !differs_from_data {
        let line = rows.line(row);
        let reason = format!(
            "this row may be a header or data; settle it with --header-line {line} or --no-header"
        );
        return Err(Error::malformed(name, line, reason));
    }
    named(name, rows, row, hints)
}

fn named(name: &str, rows: &Batch, row: usize, hints: &Hints<'_>) -> Result<Header> {
    let line = rows.line(row);
    let mut header = Header { is_present: true, first_line: line + 1, ..Header::default() };
    let below = row + 1..rows.len().min(row + SAMPLE_ROWS);
    let filled_below = |column: usize| {
        let is_filled =
            |&row: &usize| rows.texts(row).nth(column).is_some_and(|text| !text.is_empty());
        below.clone().filter(is_filled).count()
    };
    // A stray field under a trailing separator is a fault of its row, not another column.
    let mut width = rows.fields(row).len();
    while width > rows.width(row) && filled_below(width - 1) * 2 <= below.len() {
        width -= 1;
    }
    for (column, text) in rows.texts(row).take(width).enumerate() {
        if hints.names(text) && header.columns.iter().any(|other| same(other, text)) {
            let reason = format!("two columns are named '{text}'; rename one");
            return Err(Error::malformed(name, line, reason));
        } else if !text.is_empty() {
            header.columns.push(text.to_owned());
        } else if filled_below(column) > 0 || hints.has_positions() {
            header.columns.push((header.columns.len() + 1).to_string());
        } else {
            header.spacers.push(column);
        }
    }
    Ok(header)
}

fn numbered(rows: &Batch, first: usize, hints: &Hints<'_>) -> Header {
    let data = first..rows.len();
    let mut width = data.clone().map(|row| rows.width(row)).max().unwrap_or(0);
    if hints.is_element.is_some() && !hints.headerless {
        // Facts are all as wide, so a wider row is faulty.
        width = width.min(commonest(data.clone().map(|row| rows.fields(row).len())));
    }
    let columns = (1..=width).map(|number| number.to_string()).collect();
    let first_line = if data.is_empty() { 0 } else { rows.line(first) };
    Header { columns, first_line, ..Header::default() }
}

/// The most frequent count, and of equally frequent ones the largest.
fn commonest(counts: impl Iterator<Item = usize>) -> usize {
    let mut frequencies = BTreeMap::<usize, usize>::new();
    for count in counts {
        *frequencies.entry(count).or_default() += 1;
    }
    frequencies.into_iter().max_by_key(|entry| entry.1).map_or(0, |entry| entry.0)
}
