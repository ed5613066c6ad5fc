//! Jedox's own sample files, where they lie beside the repository.
#![allow(clippy::unwrap_used)]

use std::collections::HashSet;
use std::path::Path;

use palomino_table::{Hints, Options, Source, Table};

use crate::support::{numbers, rows};

fn open(name: &str, headerless: bool) -> Option<Table> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/jedox-samples");
    if !folder.exists() {
        eprintln!("skipped: {} is absent", folder.display());
        return None;
    }
    let hints = Hints { headerless, ..Hints::default() };
    Some(Table::open(Source::relative_to(name, &folder), &Options::default(), &hints).unwrap())
}

#[test]
fn each_file_has_its_rows_and_columns() {
    for (name, columns, count) in [
        ("PaloRegionsPC.csv", 3, 24),
        ("FileToOlap.csv", 7, 327),
        ("BikerCustomerRegions.csv", 6, 440),
        ("BikerProducts.csv", 9, 295),
        ("BikerProductCategories.csv", 4, 41),
    ] {
        let Some(mut table) = open(name, false) else { return };
        let rows = rows(&mut table).unwrap();
        assert_eq!((table.columns().len(), rows.len()), (columns, count), "{name}");
        assert!(!rows.iter().any(|row| row.ends_with('!')), "{name}");
    }
    let customers = rows(&mut open("BikerCustomerRegions.csv", false).unwrap()).unwrap();
    assert_eq!(customers[1], "298|City Cycling|José|Austria|East|40%");
    assert_eq!(rows(&mut open("PaloProductsNC.csv", true).unwrap()).unwrap()[0], "N|Desktop L|");
    assert_eq!(numbers(&mut open("BikerProducts.csv", false).unwrap(), 8).unwrap()[0], 0.3);
}

#[test]
fn order_lines_have_their_dates_and_total() {
    let Some(mut table) = open("BikerOrderlines.csv", false) else { return };
    let (date, value) = (table.column("OrderDate").unwrap(), table.column("LineTotal").unwrap());
    let (mut dates, mut total) = (HashSet::new(), 0.0);
    while let Some(row) = table.next_row().unwrap() {
        dates.insert(row.date(date).unwrap().unwrap());
        total += row.number(value).unwrap().unwrap();
    }
    assert_eq!(dates.len(), 366);
    assert!((total - 54_531_866.230_595_2).abs() < 1e-5, "{total}");
}
