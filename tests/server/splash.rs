//! Holds the engine to the exact model, and to what each splash mode promises.

use std::collections::BTreeMap;

use palomino_engine::{Cell, Change, Child, DatabaseChange, ElementEdit, Export, Model, Writes};
use palomino_protocol::{CubeId, DatabaseId, ErrorCode, ObjectType, SplashMode};
use palomino_testkit::splash::{Call, Case, Cube, Path, cases};
use proptest::prelude::*;

const DATABASE: DatabaseId = 2;

struct Engine {
    model: Model,
    cube: CubeId,
}

impl Engine {
    fn holding(cube: &Cube) -> Self {
        let kind = ObjectType::Normal;
        let change =
            |model: Model, change| model.apply(&Change::Database(DATABASE, change)).unwrap();
        let mut model =
            Model::new().apply(&Change::CreateDatabase { name: "D".into(), kind }).unwrap();
        let mut dimensions = Vec::new();
        for (nth, hierarchy) in cube.dimensions().iter().enumerate() {
            model = change(model, DatabaseChange::CreateDimension { name: nth.to_string(), kind });
            let id =
                model.database(DATABASE).unwrap().dimension_named(&nth.to_string()).unwrap().id();
            let creations = (0..hierarchy.size()).map(|id| ElementEdit::numeric(&id.to_string()));
            let links = hierarchy.totals.iter().zip(hierarchy.leaves..).map(|(children, total)| {
                let children = children
                    .iter()
                    .map(|&(id, weight)| Child { element: id.into(), weight: weight.to_f64() });
                ElementEdit::SetChildren(total.into(), children.collect())
            });
            model = change(model, DatabaseChange::Elements(id, creations.chain(links).collect()));
            dimensions.push(id);
        }
        model = change(model, DatabaseChange::CreateCube { name: "C".into(), kind, dimensions });
        let id = model.database(DATABASE).unwrap().cube_named("C").unwrap().id();
        Self { model, cube: id }.write(cube.cells(), Writes::default()).unwrap()
    }

    fn write(
        &self,
        cells: impl IntoIterator<Item = (Path, f64)>,
        mut writes: Writes,
    ) -> Result<Self, ErrorCode> {
        for (path, value) in cells {
            writes.paths.extend(path);
            writes.values.push(value.into());
        }
        let model = self.model.apply(&Change::Cells(DATABASE, self.cube, writes.into()));
        Ok(Self { model: model.map_err(|error| error.code)?, cube: self.cube })
    }

    fn apply(&self, call: &Call) -> Result<Self, ErrorCode> {
        let writes = Writes {
            splash: call.splash,
            add: call.add,
            locked: call.locked.clone(),
            ..Writes::default()
        };
        self.write(call.writes.iter().map(|(path, value)| (path.clone(), value.to_f64())), writes)
    }

    fn export(&self, consolidated: bool) -> BTreeMap<Path, f64> {
        let mut cells = BTreeMap::new();
        let reader = self.model.reader(DATABASE, self.cube).unwrap();
        let export = Export { consolidated, ..Export::default() };
        reader
            .export(&export, |path, cell| _ = cells.insert(path.to_vec(), number(&cell).unwrap()))
            .unwrap();
        cells
    }

    fn value(&self, path: &Path) -> Option<f64> {
        number(&self.model.reader(DATABASE, self.cube).unwrap().cell(path).unwrap())
    }
}

fn number(cell: &Cell) -> Option<f64> {
    let Cell::Number(number) = cell else { panic!("{cell:?} is not numeric") };
    *number
}

fn close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-7 * one.abs().max(1.0)
}

fn at(cells: &BTreeMap<Path, f64>, path: &Path) -> f64 {
    cells.get(path).copied().unwrap_or(0.0)
}

/// One write to a consolidated cell, with no locks and no add flag.
fn splashes(mode: SplashMode) -> impl Strategy<Value = (Cube, Call, Path, f64)> {
    cases().prop_filter_map("no total", move |Case { cube, mut call }| {
        let (path, value) = call.writes.swap_remove(0);
        let call = Call::one(path.clone(), value, mode);
        (!cube.is_base(&path)).then_some((cube, call, path, value.to_f64()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_call_ends_as_in_the_exact_model(Case { cube, call } in cases()) {
        let before = Engine::holding(&cube);
        let (got, wanted) = (before.apply(&call), cube.apply(&call));
        prop_assert_eq!(got.as_ref().err(), wanted.as_ref().err());
        if let (Ok(got), Ok(wanted)) = (got, wanted) {
            let (got, wanted) = (got.export(false), wanted.cells());
            for path in got.keys().chain(wanted.keys()) {
                prop_assert!(close(at(&got, path), at(&wanted, path)), "{got:?} is not {wanted:?}");
            }
        }
        prop_assert_eq!(before.export(false), cube.cells(), "the call changed the model that it started from");
    }

    #[test]
    fn totals_are_those_of_the_exact_model(Case { cube, call } in cases()) {
        let engine = Engine::holding(&cube);
        let exported = engine.export(true);
        for path in call.writes.iter().map(|(path, _)| path).chain(&call.locked) {
            for got in [engine.value(path), exported.get(path).copied()] {
                let wanted = cube.value(path);
                prop_assert_eq!(got.is_some(), wanted.is_some());
                prop_assert!(close(got.unwrap_or(0.0), wanted.unwrap_or(0.0)), "{got:?} is not {wanted:?}");
            }
        }
    }

    #[test]
    fn default_reaches_the_value_and_keeps_shares((cube, call, path, value) in splashes(SplashMode::Default)) {
        if let Ok(after) = Engine::holding(&cube).apply(&call) {
            prop_assert!(close(after.value(&path).unwrap_or(0.0), value));
            let (old, new) = (cube.cells(), after.export(false));
            if let Some(total) = cube.value(&path).filter(|&total| total != 0.0) {
                for cell in cube.area(&path).keys() {
                    prop_assert!(close(at(&new, cell), at(&old, cell) / total * value));
                }
            }
        }
    }

    #[test]
    fn set_and_add_touch_each_base_cell_once(
        (cube, call, path, value) in prop_oneof![splashes(SplashMode::Set), splashes(SplashMode::Add)]
    ) {
        let (old, new) = (cube.cells(), Engine::holding(&cube).apply(&call).unwrap().export(false));
        for cell in cube.area(&path).keys() {
            let kept = if call.splash == SplashMode::Add { at(&old, cell) } else { 0.0 };
            prop_assert_eq!(at(&new, cell), kept + value);
        }
    }

    #[test]
    fn a_preview_lists_exactly_the_cells_that_change(Case { cube, mut call } in cases()) {
        call.writes.truncate(1);
        let (before, (path, value)) = (Engine::holding(&cube), &call.writes[0]);
        let write = Writes { splash: call.splash, add: call.add, locked: call.locked.clone(), ..Writes::one(path, value.to_f64()) };
        let preview = before.model.preview(DATABASE, before.cube, &write, usize::MAX);
        let after = before.apply(&call);
        prop_assert_eq!(preview.as_ref().err().map(|error| &error.code), after.as_ref().err());
        if let (Ok(preview), Ok(after)) = (preview, after) {
            let mut cells = cube.cells();
            prop_assert_eq!((preview.changed, preview.spread.is_none()), (preview.cells.len(), cube.is_base(path)));
            for cell in preview.cells {
                prop_assert!(cells.remove(&cell.path) == cell.old && cell.old != cell.new);
                cells.extend(cell.new.map(|new| (cell.path, new)));
            }
            prop_assert_eq!(cells, after.export(false));
        }
    }

    #[test]
    fn disable_is_refused((cube, call, _, _) in splashes(SplashMode::Disable)) {
        prop_assert_eq!(Engine::holding(&cube).apply(&call).err(), Some(ErrorCode::SplashDisabled));
    }

    #[test]
    fn cells_outside_the_area_or_under_a_lock_never_move(Case { cube, call } in cases()) {
        if let Ok(after) = Engine::holding(&cube).apply(&call) {
            let (old, new) = (cube.cells(), after.export(false));
            for cell in old.keys().chain(new.keys()) {
                let written = call.writes.iter().any(|(path, _)| cube.area(path).contains_key(cell));
                if !written || call.locked.iter().any(|lock| cube.area(lock).contains_key(cell)) {
                    prop_assert_eq!(new.get(cell), old.get(cell));
                }
            }
        }
    }
}
