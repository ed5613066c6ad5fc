//! Numbers and dates, and how a column's convention is settled.
#![allow(clippy::unwrap_used)]

use palomino_table::{DateOrder, Decimal, Hints, Options, Result, Table};

use crate::support::{assert_fails, numbers, open, open_file, source};

fn column(values: &[&str], options: &Options) -> Table {
    let text = format!("Key;Value\nk;{}\n", values.join("\nk;"));
    Table::open(source(text), options, &Hints { columns: &["Key"], ..Hints::default() }).unwrap()
}

fn read(values: &[&str]) -> Result<Vec<f64>> {
    numbers(&mut column(values, &Options::default()), 1)
}

fn dates(values: &[&str], date_order: Option<DateOrder>) -> Result<Vec<String>> {
    let mut table = column(values, &Options { date_order, ..Options::default() });
    let mut dates = Vec::new();
    while let Some(row) = table.next_row()? {
        dates.extend(row.date(1)?.map(|date| date.to_string()));
    }
    Ok(dates)
}

#[test]
fn numbers_that_explain_themselves() {
    for (text, number) in [
        ("573,65", 573.65),
        ("573.65", 573.65),
        ("0,123", 0.123),
        ("1234.567", 1234.567),
        ("1,234.5", 1234.5),
        ("-1.234,5", -1234.5),
        ("1.234.567", 1_234_567.0),
        ("12,34,567", 1_234_567.0),
        ("1\u{a0}234,567", 1234.567),
        ("1'234.50", 1234.5),
        ("7%", 0.07),
        ("12,5 %", 0.125),
        ("(12.25)", -12.25),
        ("12,25-", -12.25),
        ("−3", -3.0),
        ("+.5", 0.5),
        ("1,234E+03", 1234.0),
        ("-$1,234.50", -1234.5),
        ("5,50 €", 5.5),
    ] {
        assert_eq!(read(&[text]).unwrap(), [number], "{text}");
    }
}

#[test]
fn other_texts_cost_their_row() {
    let texts = [
        "NaN",
        "inf",
        "n/a",
        "#DIV/0!",
        "ca. 5",
        "1,2,3",
        "1 2",
        "--1",
        "(1",
        "1e999",
        "-",
        ".",
        "5%%",
        "1-2",
        "31.01.2024",
    ];
    for text in texts {
        let error = read(&[text]).unwrap_err();
        assert!(error.is_row_error(), "{text}");
        assert_eq!(
            error.to_string(),
            format!("in.csv, line 2, column Value: '{text}' is not a number")
        );
    }
}

#[test]
fn the_column_or_the_option_settles_a_number() {
    assert_eq!(read(&["1,234", "", "2,5"]).unwrap(), [1.234, 2.5]);
    assert_eq!(read(&["1,234", "2.5"]).unwrap(), [1234.0, 2.5]);
    assert_eq!(read(&["1.234", "2,5"]).unwrap(), [1234.0, 2.5]);
    for text in ["1,234", "1.234"] {
        assert!(!read(&[text]).unwrap_err().is_row_error());
        assert_fails(read(&["7", text]), &["line 3", text, "--decimal"]);
    }
    let comma = Options { decimal: Some(Decimal::Comma), ..Options::default() };
    assert_eq!(numbers(&mut column(&["1,234", "1.234"], &comma), 1).unwrap(), [1.234, 1234.0]);
    assert_fails(numbers(&mut column(&["1.5"], &comma), 1), &["--decimal comma"]);
}

#[test]
fn a_comma_file_has_decimal_points_unless_it_shows_otherwise() {
    assert_eq!(numbers(&mut open("a,b\nx,1.234\n"), 1).unwrap(), [1.234]);
    assert_eq!(numbers(&mut open("a,b\nx,1.234\nx,\"2,5\"\n"), 1).unwrap(), [1234.0, 2.5]);
    assert_fails(numbers(&mut open("a,b\nx,\"1,234\"\n"), 1), &["--decimal"]);
}

#[test]
fn one_odd_value_does_not_turn_the_column() {
    let mut table = column(&["2,5", "1.5", "3.25"], &Options::default());
    let error = table.next_row().unwrap().unwrap().number(1).unwrap_err();
    assert!(error.is_row_error() && error.reason().contains("line 3"), "{error}");
    assert_eq!(numbers(&mut table, 1).unwrap(), [1.5, 3.25]);
}

#[test]
fn evidence_may_come_late() {
    let text = format!("a;b\n{}x;2,5\n", "x;1.234\n".repeat(60_000));
    let (on_disk, _file) = open_file(&text);
    for mut table in [on_disk, open(&text)] {
        assert_eq!(numbers(&mut table, 1).unwrap().iter().sum::<f64>(), 1234.0 * 60_000.0 + 2.5);
    }
}

#[test]
fn dates_that_explain_themselves() {
    for text in [
        "2024-01-31",
        "2024/1/31",
        "20240131",
        "31.01.2024",
        "31.1.24",
        "31/01/24",
        "1/31/2024 9:05 PM",
        "2024-01-31T23:59:59+02:00",
        "31 Jan 2024",
        "31-JAN-24",
        "31. Januar 2024",
        "Wednesday, January 31st, 2024",
        "45322",
    ] {
        assert_eq!(dates(&[text], None).unwrap(), ["2024-01-31"], "{text}");
    }
    for text in ["2024-02-30", "2024", "Jan 08", "13/13/2024", "1 jui 2024", "soon"] {
        assert!(dates(&[text], None).unwrap_err().is_row_error(), "{text}");
    }
}

#[test]
fn the_column_or_the_option_settles_a_date() {
    assert_eq!(dates(&["01/02/2024", "13/02/2024"], None).unwrap()[0], "2024-02-01");
    assert_eq!(dates(&["01/02/2024", "02/13/2024"], None).unwrap()[0], "2024-01-02");
    assert_eq!(dates(&["01.02.2024"], None).unwrap(), ["2024-02-01"]);
    assert_eq!(dates(&["01/02/2024"], Some(DateOrder::Mdy)).unwrap(), ["2024-01-02"]);
    assert_eq!(dates(&["24/01/31"], Some(DateOrder::Ymd)).unwrap(), ["2024-01-31"]);
    assert_fails(dates(&["01/01/2024", "01/02/2024"], None), &["line 3", "--date-order"]);
    assert_fails(dates(&["24-01-31"], None), &["2031-01-24 or 2024-01-31"]);
}

#[test]
fn a_saved_row_reads_the_same_without_its_column() {
    for (values, saved) in
        [(["1.234", "2,5"], "1234"), (["1,234", "2,5"], "1,2340"), (["3,5", "2,5"], "3,5")]
    {
        let mut table = column(&values, &Options::default());
        let row = table.next_row().unwrap().unwrap();
        let number = row.number(1).unwrap().unwrap();
        assert_eq!(row.save().to_vec(), ["k", saved]);
        assert_eq!(read(&[saved]).unwrap(), [number]);
    }
}
