//! Pipes, pieces and broken streams.

use std::io::{Read, Write};
use std::time::Duration;

use palomino_table::{Hints, Options, Source, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{assert_fails, numbers, open, open_file, rows};

/// Gives a few bytes at a time.
struct Trickle(std::io::Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

#[test]
fn rows_come_from_a_pipe_that_stays_open() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"Region,Value\nWest,1.234\nEa").unwrap();
    let source = Source::reader("pipe", reader);
    let mut table = Table::open(source, &Options::default(), &Hints::default()).unwrap();
    assert_eq!(table.next_row().unwrap().unwrap().number(1).unwrap(), Some(1.234));
    assert!(!table.wait(Duration::from_millis(10)));
    writer.write_all(b"st,\"2,5\"\n").unwrap();
    assert!(table.wait(Duration::from_secs(30)));
    let row = table.next_row().unwrap().unwrap();
    assert_eq!(row.get(0), "East");
    assert_fails(row.number(1), &["line 3", "misread", "--decimal"]);
    drop(writer);
    assert!(table.next_row().unwrap().is_none());
}

#[test]
fn a_cut_gzip_file_is_an_error() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(format!("a,b\n{}", "x,12345\n".repeat(1000)).as_bytes()).unwrap();
    let bytes = gzip.finish().unwrap();
    assert_fails(numbers(&mut open(&bytes[..bytes.len() / 2]), 1), &["cannot read in.csv"]);
}

#[test]
fn rows_span_pieces_and_progress_reaches_the_end() {
    let text = format!("a,b\r\n{}", "\"é\r\n\"\"x\",12\r\n".repeat(40_000));
    let (mut table, _file) = open_file(&text);
    let mut line = 0;
    while let Some(row) = table.next_row().unwrap() {
        line += 2;
        assert_eq!((row.line(), row.get(0), row.get(1)), (line, "é\r\n\"x", "12"));
    }
    let progress = table.progress();
    assert_eq!((line, progress.bytes_read()), (80_000, text.len() as u64));
    assert_eq!(progress.bytes_total(), Some(text.len() as u64));
}

#[test]
fn rows_in_memory_read_as_a_file_does() {
    let source = Source::rows("rows", [["Region", "Value"], ["", ""], [" West ", "1.234"]]);
    let mut table = Table::open(source, &Options::default(), &Hints::default()).unwrap();
    assert_eq!(table.preview(5), [["West", "1.234"]]);
    let row = table.next_row().unwrap().unwrap();
    assert_eq!((row.line(), row.number(1).unwrap()), (3, Some(1.234)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// A reader that panicked would end its table with an I/O error.
    #[test]
    fn any_text_reads_or_is_refused(text in "[a1,;.\"' \t\r\n=%é€:/(\u{308}\u{feff}-]{0,60}", step in 1..9usize) {
        let source = Source::reader("any", Trickle(std::io::Cursor::new(text.into_bytes()), step));
        let read = Table::open(source, &Options::default(), &Hints::default()).and_then(|mut table| {
            table.preview(2);
            if let Some(row) = table.next_row()? {
                let _ = (row.number(0), row.date(1), row.save().to_vec());
            }
            rows(&mut table)
        });
        prop_assert!(!matches!(read, Err(palomino_table::Error::Io { .. })), "{read:?}");
    }
}
