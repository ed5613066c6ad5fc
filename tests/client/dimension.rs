//! The dimension loader.

use palomino_client::Cell;
use palomino_client::load::dimension::{Action, Layout, LeafType, Mode, Options, PerColumn};
use palomino_client::load::{DatePart, Pair};

use crate::scratch::Scratch;
use crate::support::{cells, fails, number, size, words};

const TREE: &str = "parent,child\nAll,A\nAll,B\n";

fn levels(names: &str) -> Options {
    Options { levels: words(names), ..Options::default() }
}

fn mode(mode: Mode) -> Options {
    Options { mode: vec![mode.into()], ..Options::default() }
}

#[test]
fn levels_may_be_ragged_weighted_and_topped_at_any_commit_size() {
    let scratch = Scratch::new();
    let rows = "L1,L2,L3,W\nEU,West,DE,2\nEU,,CH,\neu,UK,UK,\nUS,US,NY,-1\nEU,West,FR,0.5\n";
    for commit_size in [1, 2, 1000] {
        let options = Options {
            weight: vec![Pair::new("L3", "W"), Pair::new("L2", "3")],
            top: Some("World".into()),
            commit_size: size(commit_size),
            action: Action::Recreate,
            ..levels("L1 L2 L3")
        };
        scratch.dimension("D", rows, &options).unwrap();
        let expected = "EU(West*3 CH UK*3) West(DE*2 FR*0.5) DE CH UK US(NY*-1) NY FR World(EU US)";
        assert_eq!(scratch.outline("D"), expected);
    }
}

#[test]
fn a_root_that_finds_a_parent_leaves_the_top() {
    let scratch = Scratch::new();
    let options = Options { top: Some("Top".into()), ..Options::default() };
    scratch.dimension("D", "x\nA\nB\n", &options).unwrap();
    scratch.dimension("D", "parent,child\nG,A\n", &options).unwrap();
    assert_eq!(scratch.outline("D"), "A B Top(B G) G(A)");
}

#[test]
fn a_cycle_is_refused_with_its_lines_and_a_diamond_is_not() {
    let scratch = Scratch::new();
    let cycle = scratch.dimension("D", "parent,child\nA,B\nB,C\nC,A\n", &Options::default());
    fails(cycle, &["cycle: 'A' > 'B' (line 2) > 'C' (line 3) > 'A' (line 4)"]);
    assert!(scratch.database.find_dimension("D").unwrap().is_none());

    scratch.dimension("D", "parent,child\nT,L\nT,R\nL,X\nR,X\n", &Options::default()).unwrap();
    fails(
        scratch.dimension("D", "parent,child\nX,T\n", &Options::default()),
        &["on the server", "line 2"],
    );
    let turned = Options { prune_links: true, commit_size: size(1), ..Options::default() };
    scratch.dimension("D", "parent,child\nX,L\nL,T\n", &turned).unwrap();
    assert_eq!(scratch.outline("D"), "T L(T) R X(L)");
}

#[test]
fn bad_input_is_refused_before_any_write() {
    let scratch = Scratch::new();
    let load = |rows| scratch.dimension("D", rows, &Options::default());
    fails(load("parent,child,factor\nA,B,1\nA,C,heavy\n"), &["rows.csv, line 3", "heavy"]);
    fails(load("parent,child,factor\nA,B,1\nA,B,2\n"), &["line 3", "line 2"]);
    fails(load("parent,child\nA,B\nA,\"x\ny\"\n"), &["line 3", "control character"]);
    fails(load("one,two\nA,B\n"), &["--levels", "one, two"]);
    assert!(scratch.database.find_dimension("D").unwrap().is_none());
}

#[test]
fn a_second_load_changes_only_what_differs() {
    let scratch = Scratch::new();
    let rows = "parent,child,factor\nAll,A,1\nAll,B,0.3333333333333333\n";
    let cube = scratch.cube_over(rows);
    cube.set(&["A"], 5.0).unwrap();
    cube.set(&["B"], 3.0).unwrap();
    assert!(scratch.dimension("D", rows, &Options::default()).unwrap().is_unchanged());
    assert!(scratch.dimension("D", "x\nAll\nb\n", &Options::default()).unwrap().is_unchanged());
    assert!(scratch.dimension("D", TREE, &Options::default()).unwrap().is_unchanged());

    let report =
        scratch.dimension("D", "parent,child,factor\nAll,B,-1\n", &Options::default()).unwrap();
    assert_eq!((report.reweighted, report.added, report.linked, report.unlinked), (1, 0, 0, 0));
    assert_eq!((number(&cube, &["All"]), cells(&cube).len()), (2.0, 2));
}

#[test]
fn no_stored_value_is_lost_unless_that_is_asked_for() {
    let scratch = Scratch::new();
    let cube = scratch.cube_over(TREE);
    cube.set(&["A"], 5.0).unwrap();
    let text = Options { element_type: vec![LeafType::Text.into()], ..Options::default() };
    let prune = Options { prune: true, ..Options::default() };
    for (rows, options) in
        [("parent,child\nA,A1\n", &Options::default()), ("x\nA\n", &text), ("x\nB\n", &prune)]
    {
        fails(scratch.dimension("D", rows, options), &["'A' (1 in C)", "--allow-loss"]);
        let preview =
            scratch.dimension("D", rows, &Options { dry_run: true, ..options.clone() }).unwrap();
        assert!(
            preview.refusal.is_some() && preview.losses.len() == 1 && !preview.changes.is_empty()
        );
        assert_eq!((scratch.outline("D"), cells(&cube)), ("All(A B) A B".into(), words("A,5")));
    }
    scratch.dimension("D", "parent,child\nB,B1\n", &Options::default()).unwrap();
    scratch
        .dimension("D", "parent,child\nAll,B\n", &Options { allow_loss: true, ..prune })
        .unwrap();
    assert_eq!((scratch.outline("D"), cells(&cube).len()), ("All(B) B".into(), 0));
}

#[test]
fn the_text_of_a_total_is_guarded_and_erased_numbers_stay_erased() {
    let scratch = Scratch::new();
    let cube = scratch.cube_over("x\nA\n");
    cube.set(&["A"], 5.0).unwrap();
    let texts = vec![PerColumn { column: Some("child".into()), value: LeafType::Text }];
    let options = Options { element_type: texts, allow_loss: true, ..Options::default() };
    scratch.dimension("D", "parent,child\nA,Note\n", &options).unwrap();
    cube.set(&["A"], "kept").unwrap();
    let unlink = Options { prune_links: true, ..Options::default() };
    fails(scratch.dimension("D", "x\nA\n", &unlink), &["'A' (1 in C)"]);
    scratch.dimension("D", "x\nA\n", &Options { allow_loss: true, ..unlink }).unwrap();
    assert_eq!(cube.get(&["A"]).unwrap(), Cell::Empty);
}

#[test]
fn each_mode_touches_only_the_names_in_the_input() {
    let scratch = Scratch::new();
    let cube = scratch.cube_over(TREE);
    cube.set(&["All"], 10.0).unwrap();
    fails(scratch.dimension("D", "x\nC\nA\n", &mode(Mode::Add)), &["line 3", "'A' exists"]);
    fails(scratch.dimension("D", "x\nA\nZed\n", &mode(Mode::Update)), &["line 3", "'Zed'"]);
    scratch.dimension("D", "x\nC\nc\nE\n", &mode(Mode::Add)).unwrap();
    let report = scratch.dimension("D", "x\nA\n", &mode(Mode::ForceAdd)).unwrap();
    assert_eq!((report.losses.len(), scratch.outline("D")), (1, "All(B) B C E A".into()));
    scratch.dimension("D", "x\nC\nUnknown\n", &mode(Mode::Delete)).unwrap();
    scratch.dimension("D", "x\n", &mode(Mode::Delete)).unwrap();
    assert_eq!((scratch.outline("D"), cells(&cube)), ("All(B) B E A".into(), words("B,5")));
}

#[test]
fn actions_guard_the_dimension_and_its_cubes() {
    let scratch = Scratch::new();
    let action = |action| Options { action, ..Options::default() };
    fails(scratch.dimension("D", TREE, &action(Action::None)), &["no dimension 'D'"]);
    scratch.cube_over(TREE);
    fails(scratch.dimension("D", TREE, &action(Action::Create)), &["exists"]);
    fails(scratch.dimension("D", TREE, &action(Action::Recreate)), &["--cascade", ": C"]);
    let cascade = Options { cascade: true, ..action(Action::Recreate) };
    fails(scratch.dimension("D", "parent,child\n", &cascade), &["--allow-empty"]);
    let prune = Options { prune: true, ..Options::default() };
    fails(scratch.dimension("D", "parent,child\n", &prune), &["--allow-empty"]);
    assert!(scratch.database.find_cube("C").unwrap().is_some());

    scratch.dimension("D", "parent,child\n", &Options { allow_empty: true, ..cascade }).unwrap();
    assert!(scratch.outline("D").is_empty() && scratch.database.find_cube("C").unwrap().is_none());
}

#[test]
fn the_nc_layout_and_dates_make_hierarchies() {
    let scratch = Scratch::new();
    let nc = Options { layout: Some(Layout::Nc), ..Options::default() };
    scratch.dimension("N", "N,A,\nS,Note,\nC,Sum,\n,A,2\n,B\n", &nc).unwrap();
    assert_eq!(scratch.outline("N"), "A Note Sum(A*2 B) B");
    fails(scratch.dimension("N", "N,A\n,B,1\n", &nc), &["line 2", "no C row"]);

    let date_levels = vec![DatePart::Year, DatePart::Quarter];
    let calendar = Options { date: Some("Day".into()), date_levels, ..Options::default() };
    scratch.dimension("T", "Day\n31.12.2025\n01.04.2024\n31.03.2024\n", &calendar).unwrap();
    assert_eq!(scratch.outline("T"), "2024(2024-Q1 2024-Q2) 2024-Q1 2024-Q2 2025(2025-Q4) 2025-Q4");
}

#[test]
fn an_export_rebuilds_order_types_weights_and_attributes() {
    let scratch = Scratch::new();
    scratch.dimension("D", "x\nZ\nB\n", &Options::default()).unwrap();
    let options = Options {
        attribute: words("Colour Boss=Head@Group"),
        numeric_attribute: words("Size"),
        factor: Some("W".into()),
        ..levels("Group Item")
    };
    let rows = "Group,Item,W,Colour,Head,Size\nG,A,2,red,Ann,1.5\nG,B,1,,Ann,\nH,A,-1,red,=Bo,\n";
    assert_eq!(scratch.dimension("D", rows, &options).unwrap().attribute_values, 4);
    assert!(scratch.dimension("D", rows, &options).unwrap().is_unchanged());
    fails(
        scratch.dimension("D", &rows.replace("1,red", "1,blue"), &options),
        &["line 4", "Colour"],
    );
    let text = Options { element_type: vec![LeafType::Text.into()], ..Options::default() };
    scratch.dimension("D", "x\nNote\n", &text).unwrap();

    let export = scratch.exported("D");
    assert!(export.starts_with("parent,child,factor,type,position,Colour,Boss,Size:numeric\n"));
    assert!(export.contains("G,A,2,numeric,3,red,,1.5\n"), "{export}");
    scratch.dimension("Copy", &export, &Options::default()).unwrap();
    assert_eq!(scratch.exported("Copy"), export);
}
