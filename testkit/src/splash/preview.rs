//! What a write would do to a cube on any server, found by making it in a scratch engine.

use std::collections::HashMap;

use palomino_client::{Cell, Cube, Element, Elements, Error, ExportOptions, Result, WriteOptions};
use palomino_engine::{Change, Child, DatabaseChange, ElementEdit, Model, Space, Spread, Writes};
use palomino_protocol::{CubeId, DatabaseId, ElementId, ObjectType};

/// The base cells that a write would change, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    /// How the number would be splashed; nothing for a base cell.
    pub spread: Option<Spread>,
    /// How many cells would change.
    pub changed: usize,
    /// The first of them, in the order of their elements.
    pub cells: Vec<ChangedCell>,
}

/// A base cell before and after a write.
#[derive(Clone, Debug, PartialEq)]
pub struct ChangedCell {
    /// Its elements.
    pub names: Vec<String>,
    /// The factor with which it counts in the written cell.
    pub weight: f64,
    /// Its number now, if it is filled.
    pub old: Option<f64>,
    /// Its number afterwards, if it is filled.
    pub new: Option<f64>,
}

/// What writing a number would do to the stored cells, listing at most `listed` of them. The server
/// is only read. `elements` are the cube's, from [`Cube::elements`].
///
/// It fails as the write would, but knows nothing of the right to write or of cube locks.
pub fn preview(
    cube: &Cube,
    elements: &[Elements],
    (path, value): (&[ElementId], f64),
    options: &WriteOptions,
    listed: usize,
) -> Result<Preview> {
    let paths = || std::iter::once(path).chain(options.locked.iter().map(Vec::as_slice));
    if paths().any(|path| path.len() != elements.len()) {
        return Err(Error::Options("a path has one element of each dimension".to_owned()));
    }
    let axes = elements.iter().enumerate();
    let axes = axes.map(|(place, all)| Axis::under(all, paths().map(|path| path[place])));
    let axes = axes.collect::<Result<Vec<_>>>()?;
    let local = |path: &[ElementId]| -> Vec<ElementId> {
        axes.iter().zip(path).filter_map(|(axis, id)| axis.local.get(id).copied()).collect()
    };

    let mut stored = Writes::default();
    let area = Some(axes.iter().map(Axis::leaves).collect());
    cube.export(&ExportOptions { area, ..ExportOptions::default() }, |path, cell| {
        match cell {
            Cell::Number(number) => {
                stored.paths.extend(local(path));
                stored.values.push(number.into());
            }
            Cell::Error(error) => return Err(error.into()),
            Cell::Empty | Cell::Text(_) => {}
        }
        Ok(())
    })?;
    let (model, database, id) = scratch_cube(&axes)?;
    let model = model.apply(&Change::Cells(database, id, stored.into()))?;

    let locked = options.locked.iter().map(|path| local(path)).collect();
    let write = Writes {
        splash: options.splash,
        add: options.add,
        locked,
        ..Writes::one(&local(path), value)
    };
    let found = model.preview(database, id, &write, listed)?;
    let database = model.database(database)?;
    let leaves = Space::new(database, database.cube(id)?)?.leaves(&write.paths);
    let cells = found.cells.into_iter().map(|cell| {
        let names =
            axes.iter().zip(&cell.path).map(|(axis, &id)| axis.elements[id as usize].name.clone());
        let weights = leaves.iter().zip(&cell.path);
        let weights =
            weights.map(|(of, id)| of.ids.binary_search(id).map_or(0.0, |at| of.weights[at]));
        ChangedCell {
            names: names.collect(),
            weight: weights.product(),
            old: cell.old,
            new: cell.new,
        }
    });
    Ok(Preview { spread: found.spread, changed: found.changed, cells: cells.collect() })
}

/// The part of a dimension that a write touches. An element's place in it is its id in the scratch.
struct Axis<'a> {
    elements: Vec<&'a Element>,
    local: HashMap<ElementId, ElementId>,
    is_whole: bool,
}

impl<'a> Axis<'a> {
    fn under(all: &'a Elements, tops: impl Iterator<Item = ElementId>) -> Result<Self> {
        let (mut open, mut found) = (tops.collect::<Vec<_>>(), HashMap::new());
        while let Some(id) = open.pop() {
            let element = all.with_id(id).filter(|_| !all.is_textual(id)).ok_or_else(|| {
                let dimension = all.dimension();
                Error::Refused(format!(
                    "an element of {dimension} in the area is hidden or holds text"
                ))
            })?;
            if found.insert(id, element).is_none() {
                open.extend(element.children.iter().map(|&(child, _)| child));
            }
        }
        let mut elements: Vec<_> = found.into_values().collect();
        elements.sort_unstable_by_key(|element| element.position);
        let local = elements.iter().map(|element| element.id).zip(0..).collect();
        Ok(Self { is_whole: elements.len() == all.len(), elements, local })
    }

    fn leaves(&self) -> Option<Vec<ElementId>> {
        let leaves = self.elements.iter().filter(|element| element.children.is_empty());
        (!self.is_whole).then(|| leaves.map(|element| element.id).collect())
    }

    fn edits(&self) -> Vec<ElementEdit> {
        let names = (0..self.elements.len()).map(|id| ElementEdit::numeric(&id.to_string()));
        let child =
            |&(id, weight): &(ElementId, f64)| Child { element: self.local[&id].into(), weight };
        let totals = self.elements.iter().zip(0_u32..).filter(|(it, _)| !it.children.is_empty());
        let links = totals.map(|(total, id)| {
            ElementEdit::SetChildren(id.into(), total.children.iter().map(child).collect())
        });
        names.chain(links).collect()
    }
}

fn scratch_cube(axes: &[Axis<'_>]) -> Result<(Model, DatabaseId, CubeId)> {
    let (name, kind) = ("Scratch", ObjectType::Normal);
    let mut model = Model::new().apply(&Change::CreateDatabase { name: name.into(), kind })?;
    let (database, mut dimensions) = (model.database_named(name)?.id(), Vec::new());
    for (place, axis) in axes.iter().enumerate() {
        let create = DatabaseChange::CreateDimension { name: place.to_string(), kind };
        model = model.apply(&Change::Database(database, create))?;
        let id = model.database(database)?.dimension_named(&place.to_string())?.id();
        model =
            model.apply(&Change::Database(database, DatabaseChange::Elements(id, axis.edits())))?;
        dimensions.push(id);
    }
    let create = DatabaseChange::CreateCube { name: name.into(), kind, dimensions };
    model = model.apply(&Change::Database(database, create))?;
    let cube = model.database(database)?.cube_named(name)?.id();
    Ok((model, database, cube))
}
