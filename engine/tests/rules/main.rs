//! Holds rules, as every kind of read gives them, to a naive evaluator that goes cell by cell.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic like the tests")]

mod naive;
mod world;

use palomino_engine::{Cell, Change, Expansion, Export, Function, Notation, RuleChange, Space};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use naive::Naive;
use world::{DATABASE, Kit, MAIN, Path, World};

fn agree(got: &Cell, wanted: &Cell) -> bool {
    match (got, wanted) {
        (Cell::Number(Some(one)), Cell::Number(Some(other))) => {
            (one - other).abs() <= 1e-9 * one.abs().max(1.0)
        }
        (Cell::Error(_), Cell::Error(_)) => true,
        _ => got == wanted,
    }
}

fn is_empty(cell: &Cell) -> bool {
    matches!(cell, Cell::Number(None) | Cell::Text(None))
}

fn check(world: &World, kit: Kit) {
    let reader = world.model.reader(DATABASE, world.cubes[MAIN].id).unwrap();
    let mut naive = Naive::new(world);
    // Shown only if the test fails.
    println!("\nThe rules:\n{}", world.text());
    let mut compare = |how: &str, path: &Path, got: &Cell, lenient: bool| {
        let wanted = match naive.cell(MAIN, path, lenient) {
            Some(wanted) => wanted,
            None if kit == Kit::Sums => Cell::Error(palomino_protocol::ErrorCode::RuleCycle),
            // What a cycle gives, where an error can be absorbed, depends on where it is entered.
            None => return,
        };
        assert!(agree(got, &wanted), "{how} {path:?}: {got:?}, not {wanted:?}");
    };

    let (area, mut all) = (reader.space().whole_area(), Vec::new());
    let keep = |path: &[u32], cell: Cell| {
        all.push((path.to_vec(), cell));
        Ok(())
    };
    if let Err(error) = reader.area(&area, keep) {
        // A tangle of cycles that absorb one another's errors may fail the read as a whole.
        let is_tangle = kit == Kit::Everything && Naive::new(world).has_cycle(MAIN, &area);
        return assert!(is_tangle, "{error}");
    }
    for (path, cell) in &all {
        compare("area", path, cell, false);
    }
    let some: Vec<_> = all.iter().map(|(path, _)| path).rev().step_by(17).collect();
    for (path, cell) in some.iter().zip(reader.cells(some.iter().map(|path| &path[..]))) {
        compare("list", path, &cell.unwrap(), false);
        compare("cell", path, &reader.cell(path).unwrap(), false);
    }

    let mut exported: Vec<(Path, Cell)> = Vec::new();
    loop {
        let after = exported.last().map(|(path, _)| path.clone());
        let (use_rules, consolidated, before) = (true, true, exported.len());
        let block = Export { after, block_size: 150, use_rules, consolidated, ..Export::default() };
        reader.export(&block, |path, cell| exported.push((path.to_vec(), cell))).unwrap();
        if exported.len() < before + block.block_size {
            break;
        }
    }
    assert!(exported.is_sorted_by(|one, other| one.0 < other.0));
    assert!(!exported.iter().any(|(_, cell)| is_empty(cell)));
    for (path, cell) in &all {
        let found = exported.binary_search_by(|(other, _)| other.cmp(path));
        let empty =
            if naive::is_text(world, MAIN, path) { Cell::Text(None) } else { Cell::Number(None) };
        compare("export", path, found.map_or(&empty, |at| &exported[at].1), true);
        assert_eq!(reader.rule_at(path), naive::rule_at(world, MAIN, path), "{cell:?}");
    }

    let top: Vec<_> = world.top().into_iter().map(|id| vec![id]).collect();
    let leaves = vec![Expansion::Leaves; top.len()];
    let count = |_: &[u32], cell: Cell| {
        let wanted = Naive::new(world).count(MAIN, &world.top());
        assert!(wanted.is_none_or(|wanted| agree(&cell, &wanted)), "{cell:?}");
        Ok(())
    };
    reader.area_function(&top, Function::Count, &leaves, count).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(4),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn all_reads_agree_with_the_naive_evaluator(seed: u64) {
        check(&World::new(seed, Kit::Everything), Kit::Everything);
    }

    #[test]
    fn exactly_the_cells_that_reach_a_cycle_are_errors(seed: u64) {
        check(&World::new(seed, Kit::Sums), Kit::Sums);
    }

    #[test]
    fn saved_rules_come_back_the_same(seed: u64) {
        let world = World::new(seed, Kit::Everything);
        let id = world.cubes[MAIN].id;
        let texts = |model: &palomino_engine::Model| {
            let database = model.database(DATABASE).unwrap();
            let cube = database.cube(id).unwrap();
            let (space, rules) = (Space::new(database, cube).unwrap(), cube.rules());
            let named = rules.ids().map(|id| rules.get(id, &space, Notation::Names).unwrap());
            (rules.saved(&space), named.collect::<Vec<_>>())
        };
        let (saved, named) = texts(&world.model);
        let restore = |rules| Change::Rules(DATABASE, id, RuleChange::Restore { rules, next_id: 0 });
        let from_ids = world.model.apply(&restore(saved.clone())).unwrap();
        prop_assert_eq!(texts(&from_ids), (saved, named.clone()));
        let from_names = world.model.apply(&restore(named.clone())).unwrap();
        prop_assert!(texts(&from_names).1.iter().all(|rule| rule.draft.active));
    }
}
