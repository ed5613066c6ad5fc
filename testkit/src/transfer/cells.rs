//! Stored cells on their way from one server to another.

use std::collections::HashMap;

use palomino_client::{Area, Cell, Cube, Elements, Error, ExportOptions, Result};
use palomino_protocol::{ElementId, Value, list, number};

/// Cells with their paths end to end.
#[derive(Default)]
pub struct Cells {
    pub paths: Vec<ElementId>,
    pub values: Vec<Value>,
}

/// Hands over each stored cell of an area, by ascending ids. One that cannot be read is an error.
pub fn each(
    cube: &Cube,
    area: Area,
    mut visit: impl FnMut(&[ElementId], Value) -> Result<()>,
) -> Result<()> {
    let options =
        ExportOptions { area: Some(area), block_size: Some(50_000), ..ExportOptions::default() };
    cube.export(&options, |path, cell| match cell {
        Cell::Empty => Ok(()),
        Cell::Number(number) => visit(path, Value::Number(number)),
        Cell::Text(text) => visit(path, Value::Text(text)),
        Cell::Error(error) => {
            Err(Error::Refused(format!("a cell of {} cannot be read: {error}", cube.name)))
        }
    })
}

impl Cells {
    pub fn fetch(cube: &Cube, area: Area) -> Result<Self> {
        let mut cells = Self::default();
        each(cube, area, |path, value| {
            cells.push(path, value);
            Ok(())
        })?;
        Ok(cells)
    }

    pub fn push(&mut self, path: &[ElementId], value: Value) {
        self.paths.extend_from_slice(path);
        self.values.push(value);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[ElementId], &Value)> + Clone {
        let width = self.paths.len().checked_div(self.values.len()).unwrap_or(1);
        self.paths.chunks(width).zip(&self.values)
    }

    /// Sets them in one call, with no splashing.
    pub fn write(&self, cube: &Cube) -> Result<()> {
        if self.values.is_empty() {
            return Ok(());
        }
        let mut values = Vec::new();
        list::write_joined(&mut values, &self.values, b':', |out, value| match value {
            Value::Number(value) => number::write(out, *value),
            Value::Text(text) => list::write_quoted(out, text),
        });
        let query = cube.query().integer("splash", 0).bytes("values", &values);
        let query = query.id_groups("paths", self.iter().map(|(path, _)| path));
        cube.database().client().request_repeatable("/cell/replace_bulk", &query).map(drop)
    }
}

/// From the ids of a cube's elements on one server to those of the same names on another.
pub struct Translation(Vec<HashMap<ElementId, ElementId, foldhash::fast::RandomState>>);

impl Translation {
    pub fn new(from: &[&Elements], to: &[&Elements]) -> Self {
        let pairs = |(from, to): (&&Elements, &&Elements)| {
            from.iter().filter_map(|it| Some((it.id, to.find(&it.name)?.id))).collect()
        };
        Self(from.iter().zip(to).map(pairs).collect())
    }

    /// Puts the other server's path into `out`, if it has all of the elements.
    pub fn translate<'a>(
        &self,
        path: &[ElementId],
        out: &'a mut Vec<ElementId>,
    ) -> Option<&'a [ElementId]> {
        out.clear();
        for (ids, id) in self.0.iter().zip(path) {
            out.push(*ids.get(id)?);
        }
        Some(out)
    }
}

/// A cell by its elements' names.
pub fn names(axes: &[&Elements], path: &[ElementId]) -> String {
    let names = axes.iter().zip(path).map(|(of, &id)| of.with_id(id).map_or("?", |it| &it.name));
    names.collect::<Vec<_>>().join(", ")
}
