//! What rollbacks, copies and goal seeks must do in any cube.

use std::collections::BTreeMap;

use palomino_engine::{
    Cell, CellChange, CellCopy, Change, Child, DatabaseChange, ElementEdit, Export, GoalSeek,
    LockChange, Model, Planner, Sharing, Writes,
};
use palomino_protocol::ObjectType::Normal;
use palomino_protocol::{Result, SplashMode};
use proptest::collection::vec;
use proptest::prelude::*;

/// Each of the three dimensions has the leaves 0 to 7, these totals as 8 to 10, and the text 11.
const FAMILIES: [&[u32]; 3] = [&[0, 1, 2], &[3, 4, 5], &[6, 7]];
const TEXT: u32 = 11;
const DATABASE: u32 = 2;

type Path = [u32; 3];

#[derive(Clone, Debug)]
struct Cube {
    model: Model,
    id: u32,
}

fn leaves(id: u32) -> Vec<u32> {
    id.checked_sub(8).map_or(vec![id], |nth| FAMILIES[nth as usize].to_vec())
}

fn family(leaf: u32) -> u32 {
    8 + FAMILIES.iter().position(|leaves| leaves.contains(&leaf)).unwrap() as u32
}

fn combinations<T: Copy>([xs, ys, zs]: [Vec<T>; 3]) -> Vec<[T; 3]> {
    let pairs = xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y)));
    pairs.flat_map(|(x, y)| zs.iter().map(move |&z| [x, y, z])).collect()
}

fn close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-8 * one.abs().max(1.0)
}

impl Cube {
    fn new(weights: &[f64], cells: &[(Path, i32)]) -> Self {
        let create = Change::CreateDatabase { name: "D".into(), kind: Normal };
        let mut edits: Vec<_> = (0..TEXT).map(|id| ElementEdit::numeric(&id.to_string())).collect();
        edits.push(ElementEdit::text("note"));
        for (leaves, total) in FAMILIES.iter().zip(8_u32..) {
            let child = |&id: &u32| Child { element: id.into(), weight: weights[id as usize] };
            edits.push(ElementEdit::SetChildren(total.into(), leaves.iter().map(child).collect()));
        }
        let mut model = Model::new().apply(&create).unwrap();
        for change in [
            DatabaseChange::CreateDimension { name: "X".into(), kind: Normal },
            DatabaseChange::Elements(13, edits),
            DatabaseChange::CreateCube { name: "C".into(), kind: Normal, dimensions: vec![13; 3] },
        ] {
            model = model.apply(&Change::Database(DATABASE, change)).unwrap();
        }
        let id = model.database(DATABASE).unwrap().cube_named("C").unwrap().id();
        let paths = cells.iter().flat_map(|&(path, _)| path).collect();
        let values = cells.iter().map(|&(_, value)| f64::from(value).into()).collect();
        Self { model, id }.with(Writes { paths, values, ..Writes::default() }).unwrap()
    }

    fn with(&self, change: impl Into<CellChange>) -> Result<Self> {
        let change = Change::Cells(DATABASE, self.id, change.into());
        Ok(Self { model: self.model.apply(&change)?, id: self.id })
    }

    fn steps(&self) -> usize {
        self.model.database(DATABASE).unwrap().cube(self.id).unwrap().locks()[0].steps()
    }

    fn locking(&self, change: LockChange) -> Self {
        Self {
            model: self.model.apply(&Change::Lock(DATABASE, self.id, change)).unwrap(),
            id: self.id,
        }
    }

    fn planned(&self, plan: impl FnOnce(&Planner<'_>) -> Result<Writes>) -> Result<Self> {
        let rights = self.model.rights(Model::ADMIN)?;
        self.with(plan(&self.model.planner(DATABASE, self.id, &rights)?)?)
    }

    fn at(&self, path: Path) -> f64 {
        match self.model.reader(DATABASE, self.id).unwrap().cell(&path).unwrap() {
            Cell::Number(number) => number.unwrap_or(0.0),
            other => panic!("{other:?} is no number"),
        }
    }

    fn stored(&self) -> BTreeMap<Vec<u32>, Cell> {
        let (reader, mut cells) = (self.model.reader(DATABASE, self.id).unwrap(), BTreeMap::new());
        reader
            .export(&Export::default(), |path, cell| drop(cells.insert(path.to_vec(), cell)))
            .unwrap();
        cells
    }
}

/// Positive values and weights, so that no splash is impossible.
fn cubes() -> impl Strategy<Value = (Vec<f64>, Vec<(Path, i32)>)> {
    let weight = prop_oneof![Just(1.0), Just(1.0), Just(2.0), Just(0.5)];
    (vec(weight, 8), vec(([0..8_u32, 0..8, 0..8], 1..100), 0..300))
}

fn changes() -> impl Strategy<Value = CellChange> {
    let path = || [0..=TEXT, 0..=TEXT, 0..=TEXT];
    let write = (path(), 0..4, any::<bool>()).prop_map(|(path, value, fill)| {
        let splash = if fill { SplashMode::Set } else { SplashMode::Default };
        let text = "x".repeat(value as usize);
        let writes = if path.contains(&TEXT) {
            Writes::one(&path, &*text)
        } else {
            Writes::one(&path, f64::from(value))
        };
        CellChange::from(Writes { splash, ..writes })
    });
    prop_oneof![5 => write, 1 => vec(vec(0..=TEXT, 1..6), 3).prop_map(CellChange::Clear)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_rollback_brings_back_an_earlier_state_of_the_locked_cells_alone(
        (weights, cells) in cubes(),
        total in 8..TEXT,
        changes in vec(changes(), 1..40),
        steps in 1..5_u32,
    ) {
        let all: Vec<_> = (0..=TEXT).collect();
        let area = Some(vec![vec![total, TEXT], all.clone(), all]);
        let take = LockChange::Take { user: Model::ADMIN, area, label: String::new() };
        let parts = |cube: &Cube| -> (BTreeMap<_, _>, BTreeMap<_, _>) {
            let inside = |id| id == total || id == TEXT || leaves(total).contains(&id);
            cube.stored().into_iter().partition(|(path, _)| inside(path[0]))
        };
        let mut cube = Cube::new(&weights, &cells).locking(take);
        let mut states = vec![parts(&cube).0];
        for change in changes {
            let before = cube.steps();
            cube = cube.with(change).unwrap();
            // A call that changes nothing may be a step too.
            if cube.steps() > before || states.last() != Some(&parts(&cube).0) {
                states.push(parts(&cube).0);
            }
        }
        let outside = parts(&cube).1;
        let whole = cube.locking(LockChange::Rollback(0));
        prop_assert_eq!(parts(&whole), (states[0].clone(), outside.clone()));
        while states.len() > 1 {
            prop_assert_eq!(cube.steps(), states.len() - 1);
            cube = cube.locking(LockChange::Undo(0, steps));
            states.truncate(states.len().saturating_sub(steps as usize).max(1));
            prop_assert_eq!(parts(&cube), (states.last().unwrap().clone(), outside.clone()));
        }
    }

    #[test]
    fn a_copy_is_one_plain_write_for_each_pair_of_cells(
        (weights, cells) in cubes(),
        from in [5..TEXT, 5..TEXT, 5..TEXT],
        to in [5..TEXT, 5..TEXT, 5..TEXT],
        like in proptest::option::of(-50..50),
    ) {
        let overlaps = |from, to| leaves(from).iter().any(|leaf| leaves(to).contains(leaf));
        let to: Path = std::array::from_fn(|at| if overlaps(from[at], to[at]) { from[at] } else { to[at] });
        let (before, like) = (Cube::new(&weights, &cells), like.map(f64::from));
        let copy = CellCopy { from: from.into(), to: to.into(), like, ..CellCopy::default() };
        let copied = before.planned(|planner| planner.copy(&copy));
        prop_assert_eq!(copied.is_err(), like.is_some() && before.at(from) == 0.0);
        let Ok(copied) = copied else { return Ok(()) };

        let pairs = std::array::from_fn(|at| match (leaves(from[at]), leaves(to[at])) {
            (froms, tos) if froms.len() == tos.len() => froms.into_iter().zip(tos).collect(),
            _ => vec![(from[at], to[at])],
        });
        let (mut wanted, factor) = (before.clone(), like.map_or(1.0, |like| like / before.at(from)));
        for pair in combinations(pairs) {
            let value = before.at(pair.map(|(from, _)| from)) * factor;
            wanted = wanted.with(Writes::one(&pair.map(|(_, to)| to), value)).unwrap();
        }
        let (got, all) = (copied.stored(), wanted.stored());
        prop_assert!(got.keys().eq(all.keys()));
        for path in combinations(to.map(leaves)) {
            prop_assert!(close(copied.at(path), wanted.at(path)), "at {path:?}");
        }
    }

    #[test]
    fn a_goal_seek_sets_its_cell_and_keeps_the_parents_totals(
        (weights, cells) in cubes(),
        path in [0..8_u32, 0..8, 0..8],
        value in -50..200_i32,
        kind in 0..3_usize,
    ) {
        let (before, all) = (Cube::new(&weights, &cells), vec![(0..8).collect::<Vec<_>>(); 3]);
        let sharing = [Sharing::Complete, Sharing::Equal(all.clone()), Sharing::Relative(all)][kind].clone();
        let seek = GoalSeek { path: path.into(), value: value.into(), sharing };
        let above = |mut path: Path, at: usize| { path[at] = family(path[at]); path };
        let lone = |at: usize| close(before.at(above(path, at)), weights[path[at] as usize] * before.at(path));
        let after = before.planned(|planner| planner.goal_seek(&seek));
        prop_assert_eq!(after.is_err(), kind == 2 && (0..3).any(lone));
        let Ok(after) = after else { return Ok(()) };

        prop_assert_eq!(after.at(path), f64::from(value));
        let block = combinations(path.map(|leaf| leaves(family(leaf))));
        for &cell in if kind == 0 { &block[..] } else { std::slice::from_ref(&path) } {
            for total in (0..3).map(|at| above(cell, at)) {
                prop_assert!(close(after.at(total), before.at(total)), "at {total:?}");
            }
        }
        let outside = |cube: &Cube| {
            let mut cells = cube.stored();
            cells.retain(|path, _| !block.iter().any(|cell| cell[..] == path[..]));
            cells
        };
        prop_assert_eq!(outside(&after), outside(&before));
    }
}
