//! Holds cubes of many chunks, and with paths of any width, to a plain map.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic like the tests")]

use std::collections::BTreeMap;

use palomino_engine::{
    Area, Cell, CellChange, Change, Child, DatabaseChange, ElementEdit, Export, Model, Writes,
};
use palomino_protocol::{CubeId, DatabaseId, DimensionId, ObjectType, SplashMode};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const DATABASE: DatabaseId = 2;
const DIMENSION: DimensionId = 13;
const CUBE: CubeId = 18;

/// The ids of the totals, which come before those of the leaves.
const ALL: u32 = 0;
const LOW: u32 = 1;
const ODD_TWICE: u32 = 2;
const FIRST_LEAF: u32 = 3;

/// A cube over several copies of one dimension, and the cells that it must hold.
struct Pair {
    model: Model,
    cells: BTreeMap<Vec<u32>, f64>,
    width: usize,
    end: u32,
    random: TestRng,
}

fn weight(total: u32, leaf: u32) -> Option<f64> {
    match total {
        ALL => Some(1.0),
        LOW => (leaf < 12).then_some(1.0),
        ODD_TWICE => (leaf % 2 == 1).then_some(2.0),
        _ => (leaf == total).then_some(1.0),
    }
}

fn path_weight(total: &[u32], cell: &[u32]) -> Option<f64> {
    total.iter().zip(cell).map(|(&total, &leaf)| weight(total, leaf)).product()
}

impl Pair {
    fn new(width: usize, leaves: u32) -> Self {
        let kind = ObjectType::Normal;
        let model = Model::new().apply(&Change::CreateDatabase { name: "D".into(), kind }).unwrap();
        let random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let mut pair = Self { model, cells: BTreeMap::new(), width, end: 0, random };
        pair.restructure(DatabaseChange::CreateDimension { name: "X".into(), kind });
        pair.restructure(DatabaseChange::CreateCube {
            name: "C".into(),
            kind,
            dimensions: vec![DIMENSION; width],
        });
        pair.grow(FIRST_LEAF + leaves);
        pair
    }

    fn restructure(&mut self, change: DatabaseChange) {
        self.model = self.model.apply(&Change::Database(DATABASE, change)).unwrap();
    }

    fn change(&mut self, change: impl Into<CellChange>) {
        self.model = self.model.apply(&Change::Cells(DATABASE, CUBE, change.into())).unwrap();
    }

    fn grow(&mut self, end: u32) {
        let mut edits: Vec<_> =
            (self.end..end).map(|id| ElementEdit::numeric(&id.to_string())).collect();
        for total in [ALL, LOW, ODD_TWICE] {
            let leaves = self.end.max(FIRST_LEAF)..end;
            let children = leaves.filter_map(|leaf| {
                Some(Child { element: leaf.into(), weight: weight(total, leaf)? })
            });
            edits.push(ElementEdit::Append(total.into(), children.collect()));
        }
        self.restructure(DatabaseChange::Elements(DIMENSION, edits));
        self.end = end;
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.random.next_u32() % bound
    }

    /// Low ids are likelier, so that cells repeat and wide keys share their first word.
    fn write(&mut self, count: usize, add: bool) {
        let mut writes = Writes { add, splash: SplashMode::Disable, ..Writes::default() };
        for _ in 0..count {
            let leaf = |place| {
                let spread = if place % 8 < 3 && (place > 7 || self.width < 8) {
                    self.end - FIRST_LEAF
                } else {
                    2
                };
                FIRST_LEAF + self.random.next_u32() % spread
            };
            let path: Vec<_> = (0..self.width).map(leaf).collect();
            let value = f64::from(self.below(7)) - 3.0;
            writes.paths.extend(&path);
            writes.values.push(value.into());
            let cell = self.cells.entry(path).or_default();
            *cell = if add { *cell + value } else { value };
        }
        self.cells.retain(|_, value| *value != 0.0);
        self.change(writes);
    }

    fn total(&self, path: &[u32]) -> Option<f64> {
        let terms =
            self.cells.iter().filter_map(|(cell, value)| Some(path_weight(path, cell)? * value));
        terms.reduce(|sum, term| sum + term)
    }

    fn random_total(&mut self) -> Vec<u32> {
        let mut path = vec![ALL; self.width];
        for _ in 0..2 {
            let place = self.below(self.width as u32) as usize;
            path[place] = self.below(FIRST_LEAF + 2);
        }
        path
    }

    fn check(&mut self) {
        let model = self.model.clone();
        let reader = model.reader(DATABASE, CUBE).unwrap();
        let (mut exported, mut export) =
            (Vec::new(), Export { block_size: 5000, ..Export::default() });
        while reader.export(&export, |path, cell| exported.push((path.to_vec(), cell))).unwrap()
            < 1000
        {
            export.after = exported.last().map(|(path, _)| path.clone());
        }
        let stored =
            self.cells.iter().map(|(path, &value)| (path.clone(), Cell::Number(Some(value))));
        assert!(exported.into_iter().eq(stored));
        for (path, &value) in self.cells.iter().step_by(97) {
            assert_eq!(reader.cell(path).unwrap(), Cell::Number(Some(value)));
        }
        for path in [(); 6].map(|()| self.random_total()) {
            assert_eq!(reader.cell(&path).unwrap(), Cell::Number(self.total(&path)), "{path:?}");
        }
        let mut area: Area = vec![vec![ALL]; self.width];
        (area[0], area[self.width - 1]) = (vec![4, LOW, ALL], vec![ODD_TWICE, LOW, self.end - 1]);
        let compare = |path: &[u32], cell| {
            assert_eq!(cell, Cell::Number(self.total(path)), "{path:?}");
            Ok(())
        };
        reader.area(&area, compare).unwrap();
    }

    fn exercise(mut self, cells: usize) {
        self.write(cells, false);
        self.check();
        // Ids outgrow their bits while writes are still buffered.
        self.write(100, true);
        self.grow(self.end * 40);
        self.write(cells / 4, true);
        self.check();

        let path = self.random_total();
        self.change(Writes::one(&path, self.total(&path).unwrap() * 2.0));
        self.cells
            .iter_mut()
            .filter(|(cell, _)| path_weight(&path, cell).is_some())
            .for_each(|(_, value)| *value *= 2.0);
        let path = self.random_total();
        self.change(CellChange::Clear(path.iter().map(|&id| vec![id]).collect()));
        self.cells.retain(|cell, _| path_weight(&path, cell).is_none());
        self.restructure(DatabaseChange::Elements(
            DIMENSION,
            vec![ElementEdit::Destroy(vec![7, 20])],
        ));
        self.cells.retain(|cell, _| !cell.contains(&7) && !cell.contains(&20));
        assert!(!self.cells.is_empty());
        self.check();
    }
}

#[test]
fn narrow_paths() {
    Pair::new(3, 40).exercise(40_000);
}

#[test]
fn paths_that_outgrow_one_word() {
    Pair::new(7, 30).exercise(12_000);
}

#[test]
fn paths_of_more_than_128_bits() {
    Pair::new(27, 25).exercise(9_000);
}

#[test]
fn a_sum_does_not_depend_on_the_number_of_threads() {
    let mut pair = Pair::new(3, 70);
    pair.change(Writes { splash: SplashMode::Set, ..Writes::one(&[ALL; 3], 0.1) });
    pair.write(5000, true);
    let sum_with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            pair.model.reader(DATABASE, CUBE).unwrap().cell(&[ALL, ODD_TWICE, ALL]).unwrap()
        })
    };
    assert_eq!(sum_with(1), sum_with(5));
}

#[test]
fn an_export_of_totals_skips_empty_space() {
    let mut pair = Pair::new(4, 3000);
    pair.change(Writes::one(&[2000, 21, 2998, 4], 5.0));
    let (mut rows, reader) = (Vec::new(), pair.model.reader(DATABASE, CUBE).unwrap());
    let mut export = Export { consolidated: true, block_size: 7, ..Export::default() };
    while reader.export(&export, |path, cell| rows.push((path.to_vec(), cell))).unwrap() < 1000 {
        export.after = rows.last().map(|(path, _)| path.clone());
    }
    assert_eq!(rows.len(), 2 * 3 * 2 * 3);
    assert!(rows.is_sorted_by(|one, other| one.0 < other.0));
    for (path, cell) in rows {
        assert_eq!(
            cell,
            Cell::Number(path_weight(&path, &[2000, 21, 2998, 4]).map(|weight| weight * 5.0))
        );
    }
}
