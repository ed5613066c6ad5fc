//! Which separator a text has. What the file or the caller knows comes before the sniffer.

use csv_nose::Sniffer;

use super::split::{Splitter, declared_separator, line_ends};
use crate::batch::Batch;
use crate::{Hints, Options};

const USUAL: [u8; 4] = *b",;\t|";
/// What else the sniffer would take for a separator, though in names it is text.
const UNUSUAL: &str = " ^~#&/§";
const SAMPLE_LINES: usize = 100;

/// The separator, or `None` for a single column.
pub(super) fn find(
    sample: &str,
    is_whole: bool,
    options: &Options,
    hints: &Hints<'_>,
) -> Option<u8> {
    if let Some(separator) = declared_separator(sample) {
        return Some(separator);
    }
    let sample = from_header(sample, is_whole, options);
    let splits: Vec<(u8, Batch)> = USUAL
        .into_iter()
        .filter(|separator| sample.as_bytes().contains(separator))
        .map(|separator| (separator, rows(sample, Some(separator))))
        .filter(|(_, rows)| (0..rows.len()).any(|row| rows.fields(row).len() > 1))
        .collect();
    if is_one_named_column(&splits, hints) {
        return None;
    }
    let scores: Vec<_> = splits.iter().map(|(_, rows)| recognised(rows, hints)).collect();
    let best = scores.iter().max()?;
    let best_splits = splits.iter().zip(&scores).filter(|(_, score)| *score == best);
    let candidates: Vec<u8> = best_splits.map(|(split, _)| split.0).collect();
    match *candidates {
        [only] => Some(only),
        _ => sniff(sample, &candidates),
    }
}

/// Whether a pipe has given more than the lines above its table.
pub(super) fn is_past_titles(sample: &str, options: &Options, hints: &Hints<'_>) -> bool {
    let sample = from_header(sample, false, options);
    let skip = usize::from(declared_separator(sample).is_some());
    let given = options.separator_byte().ok().flatten();
    let separates = |byte: u8| USUAL.contains(&byte) || given == Some(byte);
    options.no_header
        || line_ends(sample) > 3
        || sample
            .lines()
            .skip(skip)
            .map(str::trim)
            .any(|line| line.bytes().any(separates) || hints.names(line) || hints.knows(line))
}

/// The first whole lines, from the header on where its line is given.
fn from_header<'a>(sample: &'a str, is_whole: bool, options: &Options) -> &'a str {
    let end = if sample.contains('\n') { '\n' } else { '\r' };
    let mut lines = sample.split_inclusive(end).filter(|line| is_whole || line.ends_with(end));
    let above = options.header_line.unwrap_or(0).saturating_sub(1) as usize;
    let start: usize = lines.by_ref().take(above).map(str::len).sum();
    let length: usize = lines.take(SAMPLE_LINES).map(str::len).sum();
    &sample[start..start + length]
}

fn rows(sample: &str, separator: Option<u8>) -> Batch {
    Splitter::new(separator).split(sample.to_owned(), true).0
}

/// The most expected columns in any row, then the number of known elements in all.
fn recognised(rows: &Batch, hints: &Hints<'_>) -> (usize, usize) {
    let names = |row| rows.texts(row).filter(|text| hints.names(text)).count();
    let elements = |row| rows.texts(row).filter(|text| hints.knows(text)).count();
    ((0..rows.len()).map(names).max().unwrap_or(0), (0..rows.len()).map(elements).sum())
}

/// Whether the one expected column stands alone on its line. A spreadsheet saves a single column
/// without quoting the separators that it does not use itself.
fn is_one_named_column(splits: &[(u8, Batch)], hints: &Hints<'_>) -> bool {
    let stands_alone = |rows: &Batch| {
        let named = (0..rows.len()).filter(|&row| rows.texts(row).any(|text| hints.names(text)));
        named.map(|row| rows.fields(row).len()).max() == Some(1)
    };
    hints.columns.len() == 1 && splits.iter().all(|(_, rows)| stands_alone(rows))
}

fn sniff(sample: &str, candidates: &[u8]) -> Option<u8> {
    let is_ruled_out = |c: char| {
        UNUSUAL.contains(c)
            || u8::try_from(c)
                .is_ok_and(|byte| USUAL.contains(&byte) && !candidates.contains(&byte))
    };
    let sample = sample.replace(is_ruled_out, "");
    let found = Sniffer::new().sniff_bytes(sample.as_bytes()).ok()?.dialect.delimiter;
    candidates.contains(&found).then_some(found)
}
