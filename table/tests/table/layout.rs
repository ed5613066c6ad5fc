//! Separators, quotes, encodings, titles and headers.

use std::io::Write;

use palomino_table::{Hints, Options, Result, Table};

use crate::support::{assert_fails, open, rows, source};

const CLEAN: &str = "Region,Product,Value\nÖsterreich,Desktop L,1\nWest,\"Gas, Water\",2\n";
const ROWS: [&str; 2] = ["Österreich|Desktop L|1", "West|Gas, Water|2"];

fn open_facts(bytes: impl AsRef<[u8]>) -> Result<Table> {
    let elements = ["Österreich", "West", "Desktop L", "Gas, Water", "Product", "Units", "2024"];
    let is_element = |text: &str| elements.contains(&text);
    let columns = &["Region", "Product"];
    let hints = Hints { columns, is_element: Some(&is_element), ..Hints::default() };
    Table::open(source(bytes), &Options::default(), &hints)
}

fn open_with(text: impl AsRef<[u8]>, columns: &[&str], options: &Options) -> Result<Table> {
    Table::open(source(text), options, &Hints { columns, ..Hints::default() })
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn every_way_of_saving_gives_the_clean_rows() {
    let with =
        |separator: &str| CLEAN.replace(',', separator).replace(&format!("s{separator} "), "s, ");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let texts = [
        CLEAN.to_owned(),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\t\r\n"),
        CLEAN.replace('Ö', "O\u{308}"),
        format!(",{}", CLEAN.replace('\n', "\n,")),
        with(";"),
        with(";").replace('"', ""),
        with("\t"),
        with("|"),
        with(" , "),
        with(";;"),
        format!("sep=^\r\n{}", with("^")),
        format!("```csv\n{CLEAN}```\n"),
        format!("Sales report\n\n{CLEAN}"),
        format!("Sales report,,\n,,\n{CLEAN}"),
        format!("Sales, by region, in euros\n{}", with(";")),
        format!("# Exported: 2024-01-31\n# By: me\n{CLEAN}"),
    ];
    let binary = [
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned(),
        utf16(&format!("\u{feff}{}", with("\t")), u16::to_le_bytes),
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
        gzip.finish().unwrap(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(binary) {
        let shown = String::from_utf8_lossy(&bytes);
        for mut table in [open_facts(&bytes).unwrap(), open(&bytes)] {
            assert_eq!(table.columns(), ["Region", "Product", "Value"], "{shown}");
            assert_eq!(rows(&mut table).unwrap(), ROWS, "{shown}");
        }
    }
}

#[test]
fn hints_find_a_header_under_rows_as_wide_as_it() {
    for above in ["Keys,Keys,Figures\n", "Region,all\nRun on,2024-01-31,by me\n", "2024\n"] {
        let mut table = open_facts(format!("{above}{CLEAN}")).unwrap();
        assert_eq!(rows(&mut table).unwrap(), ROWS, "{above}");
    }
    let wide = open_facts("Region,Units,2024\nWest,1,2\n").unwrap();
    assert_eq!(wide.columns(), ["Region", "Units", "2024"]);
}

#[test]
fn a_first_row_of_data_is_kept() {
    for (text, expected) in [
        ("West,Desktop L,1\nWest,Product,2\n", &["West|Desktop L|1", "West|Product|2"][..]),
        ("West,Product,2\n", &["West|Product|2"]),
        ("Report\nWset,Dsektop,1\n", &["Wset|Dsektop|1"]),
        ("West,Desktop L,a note\n", &["West|Desktop L|a note"]),
        ("West;Desktop L;1,5\nWest;Product;2,5\n", &["West|Desktop L|1,5", "West|Product|2,5"]),
        (
            "West,Product,1\nWest,Product,2\nWest,Product,3,5\n",
            &["West|Product|1", "West|Product|2", "West|Product|3|5!"],
        ),
    ] {
        let mut table = open_facts(text).unwrap();
        assert!(!table.has_header(), "{text}");
        assert_eq!(table.columns(), ["1", "2", "3"]);
        assert_eq!(rows(&mut table).unwrap(), expected);
    }
}

#[test]
fn a_first_row_that_may_be_either_needs_an_option() {
    let text = "Europe,World\nWest,Europe\n";
    assert_fails(open_with(text, &["1", "2"], &Options::default()), &["line 1", "--no-header"]);
    let no_header = Options { no_header: true, ..Options::default() };
    assert_eq!(rows(&mut open_with(text, &["1"], &no_header).unwrap()).unwrap().len(), 2);
    let header = Options { header_line: Some(1), ..Options::default() };
    assert_eq!(rows(&mut open_with(text, &["1"], &header).unwrap()).unwrap(), ["West|Europe"]);
}

#[test]
fn a_layout_without_a_header_may_have_a_title() {
    let hints = Hints { headerless: true, ..Hints::default() };
    let text = source("Products,,\nN,a\nC,all\n,a,2\n");
    let mut table = Table::open(text, &Options::default(), &hints).unwrap();
    assert_eq!(rows(&mut table).unwrap(), ["N|a|", "C|all|", "|a|2"]);
}

#[test]
fn one_column_is_not_split() {
    let text = "Our products\nName\nDesktop L\nGas, Water\na;b\nM&M / 2\n";
    let mut table = open_with(text, &["name"], &Options::default()).unwrap();
    assert_eq!(rows(&mut table).unwrap(), ["Desktop L", "Gas, Water", "a;b", "M&M / 2"]);
    assert_eq!(rows(&mut open("Full name\nDesktop L\n")).unwrap(), ["Desktop L"]);
}

#[test]
fn options_override() {
    let options = Options {
        separator: Some(":".into()),
        encoding: Some("utf-16le".into()),
        header_line: Some(2),
        ..Options::default()
    };
    let bytes = utf16("x:y\na:b\n1,2:ä\n", u16::to_le_bytes);
    assert_eq!(rows(&mut open_with(&bytes, &[], &options).unwrap()).unwrap(), ["1,2|ä"]);
    assert_fails(open_facts(bytes), &["--encoding utf-16le"]);
    assert_fails(Options { separator: Some("ab".into()), ..options }.check(), &["--separator"]);
}

#[test]
fn quotes_and_line_numbers() {
    let mut table = open("a,b\r\n\r\n24\" TFT,\"x\r\n\"\"y\"\"\"\r\n\"Best\" bike, \" z \" \r\n");
    let row = table.next_row().unwrap().unwrap();
    assert_eq!((row.line(), row.get(0), row.get(1)), (3, "24\" TFT", "x\r\n\"y\""));
    let row = table.next_row().unwrap().unwrap();
    assert_eq!((row.line(), row.get(0), row.get(1), row.text(1)), (5, "\"Best\" bike", "z", " z "));
    assert_eq!(row.get(7), "");
}

#[test]
fn a_quote_left_open_swallows_nothing() {
    for rest in ["", "\nc,2\n", "\n\"c\",2\n", &"\nc,2".repeat(1_200_000)] {
        assert_fails(rows(&mut open(format!("a,b\nx,0\n\"y,1{rest}"))), &["line 3", "quote"]);
    }
}

#[test]
fn a_row_that_is_too_wide_has_a_problem() {
    assert_eq!(rows(&mut open("a,b\nx,1,5\ny,2,,\nz\n")).unwrap(), ["x|1|5!", "y|2", "z|"]);
}

#[test]
fn columns_are_found_by_name_or_number() {
    let table = open("Straße,Ärger\nx,y\n");
    assert_eq!((table.column(" äRGER").unwrap(), table.column("1").unwrap()), (1, 0));
    assert_fails(table.column("3"), &["in.csv", "Straße, Ärger"]);
    assert_fails(open_facts("Region,REGION,Value\n"), &["two columns"]);
    assert_fails(open("").column("a"), &["empty"]);
}

#[test]
fn short_texts_in_windows_1252_are_read_as_that() {
    for name in [
        "José",
        "£ 5",
        "Åre",
        "Ærø",
        "São Paulo",
        "5 €",
        "œuf",
        "España",
        "Città",
        "m²",
        "Ísland",
        "PC’s",
    ] {
        let bytes = encoding_rs::WINDOWS_1252.encode(&format!("a,b\n{name},x\n")).0.into_owned();
        assert_eq!(rows(&mut open(bytes)).unwrap(), [format!("{name}|x")]);
    }
}

#[test]
fn the_first_accent_may_come_late_but_encodings_may_not_mix() {
    let filler = "West,1\n".repeat(50_000);
    let (latin, utf8) = (&b"Jos\xe9,1\n"[..], "José,1\n".as_bytes());
    for last in [latin, utf8] {
        let read = rows(&mut open([b"a,b\n", filler.as_bytes(), last].concat())).unwrap();
        assert_eq!(read[50_000], "José|1");
    }
    for (first, last) in [(latin, utf8), (utf8, latin)] {
        let bytes = [b"a,b\n", first, filler.as_bytes(), last].concat();
        assert_fails(rows(&mut open(bytes)), &["line 50003", "--encoding"]);
    }
}

#[test]
fn a_workbook_reads_as_its_sheet_shows() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Facts").unwrap();
    sheet.write(0, 1, "Report").unwrap().write_row(2, 1, ["Region", "Day", "Value"]).unwrap();
    let (day, format) =
        (ExcelDateTime::from_ymd(2024, 2, 1).unwrap(), Format::new().set_num_format("dd/mm/yy"));
    sheet.write(3, 1, 2024).unwrap().write_with_format(3, 2, &day, &format).unwrap();
    sheet.write(3, 3, 1.234).unwrap().write(5, 1, " West ").unwrap().write(5, 3, "2,5").unwrap();
    workbook.add_worksheet().set_name("Other").unwrap().write_column(0, 0, ["Name", "x"]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();

    let mut table = open(&bytes);
    assert_eq!(table.columns(), ["Region", "Day", "Value"]);
    assert_eq!(rows(&mut table).unwrap(), ["2024|2024-02-01|1.234", "West||2,5"]);
    assert_eq!(crate::support::numbers(&mut open(&bytes), 2).unwrap(), [1.234, 2.5]);
    let sheet = |name: &str| Options { sheet: Some(name.into()), ..Options::default() };
    for name in ["other", "2"] {
        assert_eq!(rows(&mut open_with(&bytes, &[], &sheet(name)).unwrap()).unwrap(), ["x"]);
    }
    assert_fails(open_with(&bytes, &[], &sheet("Nope")), &["Facts, Other"]);
    assert_fails(open_facts(&bytes[..bytes.len() / 2]), &["damaged"]);
}
