//! Dimensions and cubes as the rows that the loaders read.

use palomino_protocol::{ElementId, ElementType};

use crate::cells::CELLS_PER_READ;
use crate::error::refuse;
use crate::{Area, Cell, Cube, Dimension, Element, Elements, ExportOptions, Result};

/// The first columns of an exported dimension. One for each attribute follows.
pub(crate) const DIMENSION_COLUMNS: [&str; 5] = ["parent", "child", "factor", "type", "position"];

/// One field of an exported row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field<'a> {
    /// No value.
    Empty,
    /// A number.
    Number(f64),
    /// A number in plain notation, as a file spelt it.
    Numeral(&'a str),
    /// A name or a text.
    Text(&'a str),
    /// Several names.
    Names(&'a [&'a str]),
    /// Yes or no.
    Flag(bool),
    /// Why a cell has no value.
    Error(&'a palomino_protocol::Error),
}

impl From<u32> for Field<'_> {
    fn from(integer: u32) -> Self {
        Self::Number(integer.into())
    }
}

impl<'a> From<&'a Cell> for Field<'a> {
    fn from(cell: &'a Cell) -> Self {
        match cell {
            Cell::Empty => Self::Empty,
            Cell::Number(number) => Self::Number(*number),
            Cell::Text(text) => Self::Text(text),
            Cell::Error(error) => Self::Error(error),
        }
    }
}

/// Takes rows, the header first: a CSV [`Writer`](crate::table::Writer), or a format of your own.
pub trait RowSink {
    /// Takes one row.
    fn put(&mut self, fields: &[Field<'_>]) -> std::io::Result<()>;

    /// Passes on the rows taken so far, since the next may be long in coming.
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl<W: std::io::Write> RowSink for palomino_table::Writer<W> {
    fn put(&mut self, fields: &[Field<'_>]) -> std::io::Result<()> {
        for field in fields {
            match *field {
                Field::Empty => self.field("")?,
                Field::Names(names) => self.field(&names.join(", "))?,
                Field::Flag(flag) => self.field(if flag { "true" } else { "false" })?,
                Field::Numeral(text) | Field::Text(text) => self.field(text)?,
                Field::Number(number) => {
                    let mut buffer = zmij::Buffer::new();
                    let text = buffer.format(number);
                    self.field(text.strip_suffix(".0").unwrap_or(text))?;
                }
                Field::Error(error) => self.field(&format!("#ERROR {error}"))?,
            }
        }
        self.end_row()
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Self::flush(self)
    }
}

pub(crate) fn put(sink: &mut dyn RowSink, fields: &[Field<'_>]) -> Result<()> {
    sink.put(fields).map_err(crate::Error::Output)
}

/// Writes a row for each root and each link, with types, positions and attributes.
/// [`load_dimension`](crate::load_dimension) rebuilds the dimension from it with no option.
pub fn export_dimension(dimension: &Dimension, sink: &mut dyn RowSink) -> Result<()> {
    let (elements, attributes) = (dimension.elements()?, dimension.attributes()?);
    let headers: Vec<String> = attributes.names.iter().map(attribute_header).collect();
    let header = DIMENSION_COLUMNS.into_iter().chain(headers.iter().map(String::as_str));
    put(sink, &header.map(Field::Text).collect::<Vec<_>>())?;
    for branch in elements.tree(elements.roots()) {
        let element = branch.element;
        let mut fields = vec![
            branch.parent.map_or(Field::Empty, |parent| Field::Text(&parent.name)),
            Field::Text(&element.name),
            branch.parent.map_or(Field::Empty, |_| Field::Number(branch.weight)),
            Field::Text(element.type_name()),
            Field::Number(element.position.into()),
        ];
        fields.extend(attributes.of(element.id).map(Field::from));
        put(sink, &fields)?;
    }
    Ok(())
}

/// An attribute's name, with its type after a colon unless it is plainly a text.
fn attribute_header(attribute: &Element) -> String {
    let name = &attribute.name;
    match attribute.kind {
        ElementType::Numeric => format!("{name}:numeric"),
        _ if attribute_of_header(name).0 != name => format!("{name}:text"),
        _ => name.clone(),
    }
}

/// The name and type of the attribute in a column of an exported dimension.
pub(crate) fn attribute_of_header(header: &str) -> (&str, ElementType) {
    match header.rsplit_once(':') {
        Some((name, "numeric")) => (name, ElementType::Numeric),
        Some((name, "text")) => (name, ElementType::Text),
        _ => (header, ElementType::Text),
    }
}

/// Writes a row for each cell: its elements' names, then its value. `elements` are the cube's,
/// from [`Cube::elements`]. [`load_cube`](crate::load_cube) reads the rows with no option.
pub fn export_cube(
    cube: &Cube,
    elements: &[Elements],
    options: &ExportOptions,
    sink: &mut dyn RowSink,
) -> Result<()> {
    put_cube_header(sink, elements)?;
    cube.export(options, |path, cell| put_cell(sink, elements, path, &cell))
}

/// As [`export_cube`], for every cell of an area as a report shows it: totals, rules, errors and
/// empty cells. The last dimension varies fastest.
pub fn read_cube(
    cube: &Cube,
    elements: &[Elements],
    area: &Area,
    sink: &mut dyn RowSink,
) -> Result<()> {
    put_cube_header(sink, elements)?;
    let all = |elements: &Elements| elements.iter().map(|element| element.id).collect();
    let lists: Vec<Vec<ElementId>> = area
        .iter()
        .zip(elements)
        .map(|(ids, elements)| ids.clone().unwrap_or_else(|| all(elements)))
        .collect();
    let next = |places: &Vec<usize>| {
        let axis = (0..lists.len()).rfind(|&axis| places[axis] + 1 < lists[axis].len())?;
        let mut places = places.clone();
        places[axis] += 1;
        places[axis + 1..].fill(0);
        Some(places)
    };
    let first = lists.iter().all(|ids| !ids.is_empty()).then(|| vec![0; lists.len()]);
    let mut paths = std::iter::successors(first, next)
        .map(|places| lists.iter().zip(places).map(|(ids, at)| ids[at]).collect::<Vec<_>>())
        .peekable();
    while paths.peek().is_some() {
        let block: Vec<_> = paths.by_ref().take(CELLS_PER_READ).collect();
        for (path, cell) in block.iter().zip(cube.values(&block)?) {
            put_cell(sink, elements, path, &cell)?;
        }
    }
    Ok(())
}

fn put_cube_header(sink: &mut dyn RowSink, elements: &[Elements]) -> Result<()> {
    let mut header: Vec<&str> = elements.iter().map(Elements::dimension).collect();
    let taken = header.iter().any(|name| name.eq_ignore_ascii_case("value"));
    // No dimension can have a name with `:`.
    header.push(if taken { "Value:" } else { "Value" });
    put(sink, &header.into_iter().map(Field::Text).collect::<Vec<_>>())
}

fn put_cell(
    sink: &mut dyn RowSink,
    elements: &[Elements],
    path: &[ElementId],
    cell: &Cell,
) -> Result<()> {
    let mut fields = Vec::with_capacity(path.len() + 1);
    for (elements, &id) in elements.iter().zip(path) {
        let Some(element) = elements.with_id(id) else {
            refuse!("{} got new elements while the cube was being read", elements.dimension());
        };
        fields.push(Field::Text(&element.name));
    }
    fields.push(Field::from(cell));
    put(sink, &fields)
}
