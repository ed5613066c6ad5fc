//! Checking and loading fact rows.

use palomino_client::load::cube::{Action, CheckOptions, LoadOptions, OnEmpty, OnMissing};
use palomino_client::load::{Pair, dimension};
use palomino_client::{ObjectType, SplashMode, check_cube};

use crate::proxy::{Fate, Proxy, WRITE};
use crate::scratch::Scratch;
use crate::support::{adding, cells, csv, fails, load, number, size, words, written};

const HEADER: &str = "Regions,Measures,Value\n";

fn rows(text: &str) -> String {
    format!("{HEADER}{}\n", text.replace(' ', "\n"))
}

fn checking(check: CheckOptions) -> LoadOptions {
    LoadOptions { check, ..LoadOptions::default() }
}

#[test]
fn repeated_cells_add_up_or_the_last_wins_however_they_are_sent() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let text = rows("Germany,Units,1 France,Units,9 GERMANY,units,2");
    for (commit, connections) in [(1, 1), (2, 3), (1000, 1), (1000, 4)] {
        for (add, expected) in [(true, "Germany,Units,3"), (false, "Germany,Units,2")] {
            let options = LoadOptions {
                add,
                commit_size: size(commit),
                connections: size(connections),
                clear: true,
                ..Default::default()
            };
            let (summary, _) = load(&cube, &text, &options).unwrap();
            assert_eq!((summary.written, summary.repeated), (3, 1));
            assert_eq!(cells(&cube), [expected, "France,Units,9"]);
        }
    }
}

#[test]
fn splashes_base_cells_and_texts_apply_in_their_order() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let text = rows(
        "All,Units,2 Germany,Units,2 All,Units,4 Italy,Note,x All,Price,2 All,Units,8 All,Units,0",
    );
    let set = LoadOptions { splash: SplashMode::Set, ..Default::default() };
    let each = LoadOptions { splash: SplashMode::Add, ..Default::default() };
    for (options, expected) in [
        (adding(), "Germany,Units,12 Germany,Price,1 France,Units,4 France,Price,1"),
        (each, "Germany,Units,14 Germany,Price,2 France,Units,14 France,Price,2"),
        (set, "Germany,Price,2 France,Price,2"),
    ] {
        for (commit, connections) in [(1, 1), (1000, 1), (3, 3)] {
            let options = LoadOptions {
                commit_size: size(commit),
                connections: size(connections),
                clear: true,
                ..options.clone()
            };
            let (summary, _) = load(&cube, &text, &options).unwrap();
            assert_eq!((summary.written, summary.splashed), (2, 5));
            assert_eq!(cells(&cube), words(&format!("{expected} Italy,Note,x")));
        }
    }
}

#[test]
fn a_bad_row_costs_only_itself_and_loads_once_mended() {
    let scratch = Scratch::new();
    let (cube, folder) = (scratch.sales(), tempfile::tempdir().unwrap());
    let path = folder.path().join("rejects.csv");
    let text = rows(
        "Italy,Units,1 Germani,Unit,2 Gap,Price,3 Italy,Price,many France,Units,5 France,Price,",
    );
    let options = checking(CheckOptions { rejects: Some(path.clone()), ..Default::default() });
    let (summary, rejects) = load(&cube, &text, &options).unwrap();
    assert_eq!((summary.rows, summary.written, summary.rejected, summary.skipped), (6, 2, 3, 1));
    assert_eq!(
        rejects[0],
        "line 3: Regions:Germani,Measures:Unit not found (did you mean 'Germany' and 'Units'?)"
    );
    assert!(rejects[1].starts_with("line 4") && rejects[1].contains("5012"), "{rejects:?}");
    assert!(rejects[2].starts_with("line 5") && rejects[2].contains("many"));

    let file = std::fs::read_to_string(&path).unwrap();
    assert!(file.starts_with(
        "Regions,Measures,Value,errorMessage\nGermani,Unit,2,\"Regions:Germani,Measures:Unit\"\n"
    ));
    let mended = file
        .replace("Germani,Unit,", "Germany,Units,")
        .replace("Gap,", "France,")
        .replace(",many,", ",4,");
    assert_eq!(load(&cube, &mended, &LoadOptions::default()).unwrap().0.written, 3);
    assert_eq!(cells(&cube).len(), 5);
}

#[test]
fn a_load_that_stops_has_written_the_rows_before() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let stop = checking(CheckOptions { on_missing: Some(OnMissing::Stop), ..Default::default() });
    let die = LoadOptions { die_on_error: true, ..Default::default() };
    let limit = LoadOptions { error_limit: Some(1), ..Default::default() };
    for (options, bad, line) in [
        (stop, "Mars,Units,1", "line 3: Regions:Mars"),
        (die.clone(), "Italy,Units,x", "line 3"),
        (die, "Gap,Price,1", "line 3"),
        (limit, "Mars,Units,1 Gap,Price,1", "line 4"),
    ] {
        cube.clear().unwrap();
        fails(
            load(&cube, &rows(&format!("Italy,Price,1 {bad} France,Units,2")), &options),
            &[line],
        );
        assert_eq!(cells(&cube), ["Italy,Price,1"], "{bad}");
    }
}

#[test]
fn an_empty_value_clears_only_on_request_and_so_does_an_empty_file() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    load(&cube, &rows("Italy,Units,1 Italy,Note,a"), &LoadOptions::default()).unwrap();
    let empty = rows("Italy,Units, Italy,Note,");
    assert_eq!(load(&cube, &empty, &LoadOptions::default()).unwrap().0.skipped, 2);
    let clear = LoadOptions { clear: true, ..Default::default() };
    fails(load(&cube, HEADER, &clear), &["--allow-empty"]);
    fails(load(&cube, &rows("Mars,Units,1"), &clear), &["--allow-empty"]);
    assert_eq!(cells(&cube).len(), 2);
    load(&cube, &empty, &LoadOptions { on_empty: OnEmpty::Clear, ..Default::default() }).unwrap();
    assert_eq!(cells(&cube).len(), 0);
}

#[test]
fn columns_are_matched_by_header_position_or_option() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let by_hand = CheckOptions {
        map: vec![Pair::new("regions", "Land")],
        fix: vec![Pair::new("Measures", "Units")],
        measure: words("Qty"),
        ..Default::default()
    };
    for (text, check) in [
        ("Amount,MEASURES,regions\n7, Units ,Italy\n", CheckOptions::default()),
        ("Land,What,Amount\nItaly,Units,7\n", CheckOptions::default()),
        ("Italy,Units,7\n", CheckOptions::default()),
        ("Regions,Units,Price\nItaly,7,\n", CheckOptions::default()),
        (
            "Qty,Land,What\n7,Italy,Units\n",
            CheckOptions { measure: words("Qty"), ..Default::default() },
        ),
        ("Id,Qty,Land,Comment\n1,7,Italy,x\n", by_hand),
        (
            "Id,Regions,Qty\n1,Italy,7\n",
            CheckOptions { measure: words("Qty=Units"), ..Default::default() },
        ),
    ] {
        load(&cube, text, &LoadOptions { clear: true, ..checking(check) }).unwrap();
        assert_eq!(cells(&cube), ["Italy,Units,7"], "{text}");
    }
    let plain = LoadOptions::default();
    fails(
        load(&cube, "Region,Measures,Value\nItaly,Units,1\n", &plain),
        &["--map Regions=", "'Region'"],
    );
    fails(load(&cube, "Regions,Units,Id,Price\nItaly,1,2,3\n", &plain), &["--measure Units,Price"]);
    fails(load(&cube, "Regions,Measures,A,B\nItaly,Units,1,2\n", &plain), &["--measure", "A, B"]);
}

#[test]
fn decimal_commas_are_read_and_an_ambiguous_column_is_an_error() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    load(&cube, "Regions;Measures;Value\nItaly;Units;573,65\n", &LoadOptions::default()).unwrap();
    let unclear =
        load(&cube, "Regions;Measures;Value\nItaly;Units;1,234\n", &LoadOptions::default());
    fails(unclear, &["line 2", "--decimal"]);
    assert_eq!(cells(&cube), ["Italy,Units,573.65"]);
}

#[test]
fn insert_update_and_delete_look_at_what_is_there() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    for commit in [1, 1000] {
        let act = |action, text: &str| {
            let options = LoadOptions { action, commit_size: size(commit), ..Default::default() };
            load(&cube, text, &options).unwrap().0.rejected
        };
        assert_eq!(
            act(Action::Insert, &rows("Italy,Units,1 Italy,Units,2 All,Price,4 France,Price,9")),
            2
        );
        assert_eq!(act(Action::Update, &rows("Italy,Units,3 Italy,Price,3 Italy,Note,x")), 2);
        assert_eq!(cells(&cube), words("Germany,Price,2 France,Price,2 Italy,Units,3"));
        assert_eq!(
            act(Action::Delete, "Regions,Measures\nAll,Price\nItaly,Units\nItaly,Note\n"),
            0
        );
        assert_eq!(cells(&cube).len(), 0);
    }
}

#[test]
fn missing_elements_are_created_under_a_parent_but_not_by_a_dry_run() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let text =
        rows("Peru,Units,1 Chile,Units,x PERU,Price,2 Cuba,Units,4 Italy,Size,1 New,Units,1");
    let options = LoadOptions {
        create_under: vec![Pair::new("Regions", "New")],
        commit_size: size(2),
        ..Default::default()
    };
    let before = scratch.outline("Regions");
    let preview = load(&cube, &text, &LoadOptions { dry_run: true, ..options.clone() }).unwrap();
    assert_eq!((scratch.outline("Regions"), cells(&cube).len()), (before.clone(), 0));
    assert_eq!(load(&cube, &text, &options).unwrap(), preview);
    assert_eq!((preview.0.created, preview.0.rejected), (2, 3));
    assert_eq!(scratch.outline("Regions"), format!("{before} Peru New(Peru Cuba) Cuba"));
    assert_eq!(number(&cube, &["New", "Units"]), 5.0);

    let filled =
        LoadOptions { create_under: vec![Pair::new("Regions", "Peru")], ..Default::default() };
    fails(load(&cube, &rows("Lima,Units,1"), &filled), &["erase", "'Peru'"]);
}

#[test]
fn many_new_elements_all_arrive_under_their_parent() {
    let scratch = Scratch::new();
    let cube = scratch.cube_over("x\nA\n");
    let text = (0..40_000).map(|number| format!("e{number},1\n")).collect::<Vec<_>>().concat();
    let options = LoadOptions { create_under: vec![Pair::new("D", "All")], ..adding() };
    let (summary, _) = load(&cube, &format!("D,V\n{text}"), &options).unwrap();
    assert_eq!((summary.created, number(&cube, &["All"])), (40_000, 40_000.0));
}

#[test]
fn aliases_and_dates_find_elements() {
    let scratch = Scratch::new();
    let names = dimension::Options {
        column: words("Name"),
        attribute: words("German"),
        ..Default::default()
    };
    scratch.dimension("Land", "Name,German\nAustria,Österreich\nA,Twin\nB,Twin\n", &names).unwrap();
    scratch.dimension("Years", "x\n2024\n", &dimension::Options::default()).unwrap();
    scratch.dimension("Months", "x\nFeb\nMar\n", &dimension::Options::default()).unwrap();
    let cube = scratch
        .database
        .create_cube("C", &["Land", "Years", "Months"], ObjectType::Normal)
        .unwrap();
    let check = CheckOptions {
        alias: vec![Pair::new("Land", "german")],
        date: Some("When".into()),
        ..Default::default()
    };
    let text =
        "Land,When,V\nÖSTERREICH,29.02.2024,1\nTwin,01.03.2024,2\nA,2024-03-01,3\nA,soon,4\n";
    assert_eq!(load(&cube, text, &checking(check)).unwrap().0.rejected, 2);
    assert_eq!(cells(&cube), ["Austria,2024,Feb,1", "A,2024,Mar,3"]);
}

#[test]
fn a_no_break_space_stands_for_a_space_unless_an_element_has_it() {
    let scratch = Scratch::new();
    let cube = scratch.cube_over("x\nNew York\nLe\u{a0}Mans\n");
    load(&cube, "D,V\nNew\u{a0}York,1\nLe\u{a0}Mans,2\n", &LoadOptions::default()).unwrap();
    assert_eq!(cells(&cube), ["New York,1", "Le\u{a0}Mans,2"]);
}

#[test]
fn a_check_passes_rows_on_with_their_defaults_and_writes_nothing() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let text = "Regions;Measures;Value\nMars;Units;1,5\nItaly;Size;2\nAll;Note;007\n";
    let default = |element| CheckOptions {
        on_missing: Some(OnMissing::Default),
        default: vec![Pair::new("Regions", element)],
        ..Default::default()
    };
    let good = written(|good| {
        fails(check_cube(&cube, csv(text), &default("Itali"), good, &()), &["'Italy'"]);
        let summary = check_cube(&cube, csv(text), &default("Italy"), good, &()).unwrap();
        assert_eq!((summary.written, summary.defaulted, summary.rejected), (2, 1, 1));
    });
    assert_eq!((good, cells(&cube).len()), (rows("Italy,Units,1.5 All,Note,007"), 0));
}

#[test]
fn sixteen_thousand_rows_take_sixteen_writes_and_one_listing_a_dimension() {
    let scratch = Scratch::new();
    let proxy = Proxy::start(&scratch.url, |_, _| Fate::Pass);
    let cube = scratch.through(&proxy, &scratch.sales());
    let text = format!("{HEADER}{}", "Italy,Units,1\n".repeat(16_000));
    load(&cube, &text, &LoadOptions { commit_size: size(1000), ..adding() }).unwrap();
    assert_eq!((proxy.count(WRITE), proxy.count("/dimension/elements")), (16, 2));
    assert_eq!(cells(&cube), ["Italy,Units,16000"]);
}
