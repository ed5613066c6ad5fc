//! A cube shaped like a company's sales, for the benchmarks.

use palomino_engine::{
    CellChange, Change, Child, DatabaseChange, ElementEdit, Model, Reader, Writes,
};
use palomino_protocol::{CubeId, DatabaseId, ElementId, ObjectType};

pub const CELLS: usize = 1_000_000;

/// For each dimension, the size of each level from the leaves up.
pub const SHAPE: Shape =
    &[&[4000, 200, 20, 1], &[1000, 50, 5, 1], &[12, 4, 1], &[5, 1], &[3, 1], &[5, 1]];

type Shape = &'static [&'static [u32]];

const DATABASE: DatabaseId = 2;
const BATCH: usize = 10_000;

#[derive(Clone)]
pub struct Sales {
    pub model: Model,
    cube: CubeId,
    shape: Shape,
}

impl Sales {
    pub fn new(shape: Shape) -> Self {
        let kind = ObjectType::Normal;
        let mut model =
            Model::new().apply(&Change::CreateDatabase { name: "Bench".into(), kind }).unwrap();
        let mut change = |change| {
            model = model.apply(&Change::Database(DATABASE, change)).unwrap();
            model.database(DATABASE).unwrap().clone()
        };
        let mut dimensions = Vec::new();
        for (nth, levels) in shape.iter().enumerate() {
            let name = format!("D{nth}");
            let database = change(DatabaseChange::CreateDimension { name: name.clone(), kind });
            let id = database.dimension_named(&name).unwrap().id();
            change(DatabaseChange::Elements(id, tree(levels)));
            dimensions.push(id);
        }
        let database =
            change(DatabaseChange::CreateCube { name: "Sales".into(), kind, dimensions });
        Self { cube: database.cube_named("Sales").unwrap().id(), model, shape }
    }

    pub fn top(&self) -> Vec<ElementId> {
        self.shape.iter().map(|levels| levels.iter().sum::<u32>() - 1).collect()
    }

    pub fn reader(&self) -> Reader<'_> {
        self.model.reader(DATABASE, self.cube).unwrap()
    }

    pub fn random_batches(&self) -> Vec<Change> {
        let mut random = fastrand::Rng::with_seed(1);
        let batch = |_| {
            let mut writes = Writes::default();
            for _ in 0..BATCH {
                writes.paths.extend(self.shape.iter().map(|levels| random.u32(..levels[0])));
                writes.values.push((f64::from(random.u32(1..1_000_000)) / 100.0).into());
            }
            Change::Cells(DATABASE, self.cube, writes.into())
        };
        (0..CELLS / BATCH).map(batch).collect()
    }

    pub fn with(&self, change: CellChange) -> Self {
        self.with_all(&[Change::Cells(DATABASE, self.cube, change)])
    }

    /// Reads a cell at the end, so that no write is left in the buffer.
    pub fn with_all(&self, changes: &[Change]) -> Self {
        let model =
            changes.iter().fold(self.model.clone(), |model, change| model.apply(change).unwrap());
        let sales = Self { model, ..self.clone() };
        sales.reader().cell(&vec![0; self.shape.len()]).unwrap();
        sales
    }
}

fn tree(levels: &[u32]) -> Vec<ElementEdit> {
    let names =
        (0..levels.iter().sum()).map(|id: u32| ElementEdit::numeric(&format!("Element {id}")));
    let (mut edits, mut first) = (names.collect::<Vec<_>>(), 0);
    for pair in levels.windows(2) {
        let (below, share) = (pair[0], pair[0] / pair[1]);
        for nth in 0..pair[1] {
            let children = (first + nth * share..).take(share as usize).map(Child::of);
            edits.push(ElementEdit::SetChildren((first + below + nth).into(), children.collect()));
        }
        first += below;
    }
    edits
}
