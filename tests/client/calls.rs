//! The typed calls.

use palomino_client::load::cube::LoadOptions;
use palomino_client::load::dimension::Options;
use palomino_client::{
    Cell, ElementType, ErrorCode, ExportOptions, ObjectType, Rule, SplashMode, WriteOptions,
};

use crate::proxy::{Fate, Proxy};
use crate::scratch::Scratch;
use crate::support::{cells, fails, load, number};

#[test]
fn any_name_can_be_created_found_and_written() {
    let scratch = Scratch::new();
    let names = ["18:10", "Gas, Water", "24\" TFT; x", "Test %", "#", "ok?", "M&M", "A+B", "PC's"];
    let names = [&names[..], &["NA", "007", "7", "null", "\"q\"", "=1+1", "*", "Zürich"]].concat();
    let dimension = scratch.database.create_dimension("D", ObjectType::Normal).unwrap();
    dimension.create_elements(&names, ElementType::Numeric).unwrap();
    let cube = scratch.database.create_cube("C", &["D"], ObjectType::Normal).unwrap();
    for (name, value) in names.iter().zip(5..) {
        cube.set(&[name], f64::from(value)).unwrap();
    }
    for (name, value) in names.iter().zip(5..) {
        assert_eq!(number(&cube, &[name]), f64::from(value), "{name}");
    }

    // The same names survive being exported and loaded.
    let before = cells(&cube);
    cube.clear().unwrap();
    load(&cube, &format!("D,Value\n{}", before.join("\n")), &LoadOptions::default()).unwrap();
    assert_eq!(cells(&cube), before);
    scratch.dimension("Copy", &scratch.exported("D"), &Options::default()).unwrap();
    assert_eq!(scratch.outline("Copy"), names.join(" "));
}

#[test]
fn a_text_survives_a_bulk_write_and_an_export_in_blocks_of_one() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let rows = "Regions,Measures,Value\nGermany,Note,\"a\nb;c:d\"\nFrance,Units,2\nItaly,Note,\"x\"\"&+\"\n";
    load(&cube, rows, &LoadOptions::default()).unwrap();
    let mut found = Vec::new();
    let options = ExportOptions { block_size: Some(1), ..ExportOptions::default() };
    let visit = |_: &[u32], cell| {
        found.push(cell);
        Ok(())
    };
    cube.export(&options, visit).unwrap();
    assert_eq!(
        found,
        [Cell::Text("a\nb;c:d".into()), Cell::Number(2.0), Cell::Text("x\"&+".into())]
    );
}

#[test]
fn splashes_follow_their_mode_and_adding_nothing_changes_nothing() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let total = cube.path(&["all", "UNITS"]).unwrap();
    let write = |value: f64, splash, add| {
        cube.write(&total, &value.into(), &WriteOptions { splash, add, ..WriteOptions::default() })
    };
    cube.set(&["Germany", "Units"], 3.0).unwrap();
    write(1.0, SplashMode::Add, false).unwrap();
    write(10.0, SplashMode::Default, false).unwrap();
    write(0.0, SplashMode::Default, true).unwrap();
    assert_eq!(cells(&cube), ["Germany,Units,8", "France,Units,2"]);
    let refusal = write(1.0, SplashMode::Disable, false).unwrap_err();
    assert_eq!(refusal.code(), Some(ErrorCode::SplashDisabled));

    let locked = vec![cube.path(&["France", "Units"]).unwrap()];
    cube.write(&total, &22.0.into(), &WriteOptions { locked, ..WriteOptions::default() }).unwrap();
    assert_eq!(cells(&cube), ["Germany,Units,20", "France,Units,2"]);
    fails(write(f64::NAN, SplashMode::Set, false), &["NaN"]);
}

#[test]
fn numbers_are_sent_at_full_precision() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    cube.set(&["Germany", "Units"], 1.0 + f64::EPSILON).unwrap();
    cube.set(&["France", "Units"], 1.0).unwrap();
    assert!((number(&cube, &["Gap", "Units"]) / f64::EPSILON - 1.0).abs() < 1e-9);
}

#[test]
fn a_missing_object_is_named_with_the_nearest_one() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    fails(scratch.database.cube("Sale"), &["no cube 'Sale'", "'Sales'"]);
    fails(scratch.database.dimension("Region"), &["no dimension 'Region'", "'Regions'"]);
    fails(cube.get(&["Germani", "Units"]), &["Regions has no element 'Germani'", "'Germany'"]);
    fails(cube.get(&["Germany"]), &["takes 2 elements", "Regions, Measures"]);
    fails(scratch.database.dimension("Regions").unwrap().delete(), &["Sales", "--cascade"]);
}

#[test]
fn an_empty_list_sends_no_request() {
    let scratch = Scratch::new();
    let proxy = Proxy::start(&scratch.url, |_, _| Fate::Pass);
    let cube = scratch.through(&proxy, &scratch.sales());
    cube.add_rule(&Rule::new("['Price'] = 2")).unwrap();
    cube.delete_rules(&[]).unwrap();
    cube.dimensions().unwrap()[0].delete_elements(&[]).unwrap();
    cube.clear_area(&vec![Some(Vec::new()), None]).unwrap();
    let sent = ["/rule/destroy", "/element/destroy_bulk", "/cube/clear"].map(|it| proxy.count(it));
    assert_eq!((sent, cube.rules().unwrap().len()), ([0, 0, 0], 1));
}

#[test]
fn rules_are_added_updated_and_deleted() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let rule = Rule { external_id: "price".into(), ..Rule::new("['Price'] = ['Units'] * 2") };
    let rule = cube.add_rule(&rule).unwrap();
    let changed = Rule { comment: "a; \"b\"".into(), active: false, position: 7.0, ..rule };
    cube.update_rule(&changed).unwrap();
    assert_eq!(cube.rules().unwrap(), std::slice::from_ref(&changed));
    assert_eq!(
        cube.add_rule(&Rule::new("['Price'] = ")).unwrap_err().code(),
        Some(ErrorCode::RuleSyntax)
    );
    cube.delete_rules(&[changed.id]).unwrap();
    assert_eq!(cube.rules().unwrap(), []);
}
