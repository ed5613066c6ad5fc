//! The example's files, saved again as people save them, give the same cells.

use std::io::Write;

use palomino_table::{Hints, Options, Source, Table};

use crate::shell::{Shell, example, finish};

const FILES: [&str; 6] = ["products", "regions", "measures", "versions", "orders", "budget"];

type Rows = [Vec<String>];

fn rows_of(name: &str) -> Vec<Vec<String>> {
    let source = Source::file(example().join(name));
    let mut table = Table::open(source, &Options::default(), &Hints::default()).unwrap();
    let mut rows = vec![table.columns().to_vec()];
    while let Some(row) = table.next_row().unwrap() {
        rows.push(row.fields().map(str::to_owned).collect());
    }
    rows
}

fn spell(rows: &Rows, separator: &str, number: fn(&str) -> String) -> String {
    let field = |text: &String| {
        let text =
            if text.parse::<f64>().is_ok() && text != "2025" { number(text) } else { text.clone() };
        if text.contains(separator.trim_matches(' ')) { format!("\"{text}\"") } else { text }
    };
    rows.iter()
        .map(|row| row.iter().map(field).collect::<Vec<_>>().join(separator) + "\n")
        .collect()
}

fn plain(rows: &Rows, separator: &str) -> String {
    spell(rows, separator, str::to_owned)
}

fn grouped(number: &str, thousands: char, point: &str) -> String {
    let text = format!("{:.2}", number.parse::<f64>().unwrap());
    let mut text = text.replace('.', point);
    if text.trim_start_matches('-').len() > 6 {
        text.insert(text.len() - 6, thousands);
    }
    text
}

fn gzip(rows: &Rows) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(plain(rows, ",").as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn xlsx(rows: &Rows) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    for (row, fields) in (0..).zip(rows) {
        for (column, text) in (0..).zip(fields) {
            match text.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, text).unwrap(),
            };
        }
    }
    book.save_to_buffer().unwrap()
}

type Save = fn(&Rows) -> Vec<u8>;

const WAYS: [(&str, Save); 15] = [
    ("tabs", |rows| plain(rows, "\t").into()),
    ("pipes", |rows| plain(rows, "|").into()),
    ("BOM and CRLF", |rows| format!("\u{feff}{}", plain(rows, ",").replace('\n', "\r\n")).into()),
    ("UTF-16", |rows| {
        format!("\u{feff}{}", plain(rows, "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    }),
    ("Windows-1252", |rows| plain(rows, ";").chars().map(|c| c as u8).collect()),
    ("sep line", |rows| format!("sep=;\n{}", plain(rows, ";")).into()),
    ("title", |rows| format!("Export of Monday\n\n{}", plain(rows, ",")).into()),
    ("empty rows", |rows| plain(rows, ",").replace('\n', "\n\n").into()),
    ("stray spaces", |rows| plain(rows, " ; ").into()),
    ("decimal commas", |rows| spell(rows, ";", |it| it.replace('.', ",")).into()),
    ("German thousands", |rows| spell(rows, ";", |it| grouped(it, '.', ",")).into()),
    ("English thousands", |rows| spell(rows, ",", |it| grouped(it, ',', ".")).into()),
    ("percentages", |rows| {
        spell(rows, ",", |it| format!("{:.0}%", it.parse::<f64>().unwrap() * 100.0)).into()
    }),
    ("gzip", gzip),
    ("xlsx", xlsx),
];

/// Builds the example's model anew from files saved by `save`, and returns its cells.
fn cells_from(shell: &Shell, way: &str, save: Save) -> String {
    for name in FILES.map(|name| format!("{name}.csv")) {
        // A name beyond ASCII makes the encoding matter.
        let accent =
            |row: Vec<String>| row.iter().map(|it| it.replace("Spain", "España")).collect();
        shell.write(&name, save(&rows_of(&name).into_iter().map(accent).collect::<Vec<_>>()));
    }
    shell.ok("database create DB --action recreate");
    let ran = shell.run("run job.toml --var database=DB");
    assert_eq!(ran.code, 0, "{way}: {}", ran.err);
    shell.ok("cube export DB Sales")
}

#[test]
fn every_way_of_saving_gives_the_same_cells() {
    let shell = Shell::new();
    shell.copy_from(&example());
    let clean = cells_from(&shell, "clean", |rows| plain(rows, ",").into());
    assert!(clean.contains("España") && clean.lines().count() > 1000);
    for (way, save) in WAYS {
        assert!(cells_from(&shell, way, save) == clean, "{way}");
    }

    // What was exported loads back, also without its header and from standard input.
    shell.write("cells.csv", clean.split_once('\n').unwrap().1);
    let cells = std::fs::File::open(shell.folder.path().join("cells.csv")).unwrap();
    finish(shell.command("cube load DB Sales - --clear").stdin(cells)).expect(0, &[]);
    assert!(shell.ok("cube export DB Sales") == clean);
    shell.ok("database delete DB");
}
