//! Replies, and the rows that describe databases, dimensions, elements and cubes.

use std::ops::Range;

use hyper::header::HeaderName;
use palomino_engine::{Cube, Database, Dimension, Element, Model, Right, RightObject, Space};
use palomino_protocol::{ElementId, ObjectType, Result, RowWriter};

use super::Call;
use crate::cores;

/// So many rows take longer to print than a thread takes to wake.
const ELEMENTS_PER_CORE: usize = 2000;

/// Room for most rows of elements.
const ELEMENT_BYTES: usize = 64;

/// The numbers by which clients tell whether what they have cached is still right.
#[derive(Clone, Copy)]
pub enum Token {
    Server,
    Database,
    Dimension,
    Cube,
    ClientCache,
}

impl Token {
    pub fn header(self) -> HeaderName {
        match self {
            Self::Server => const { HeaderName::from_static("x-palo-sv") },
            Self::Database => const { HeaderName::from_static("x-palo-db") },
            Self::Dimension => const { HeaderName::from_static("x-palo-dim") },
            Self::Cube => const { HeaderName::from_static("x-palo-cb") },
            Self::ClientCache => const { HeaderName::from_static("x-palo-cc") },
        }
    }
}

/// The rows of a call that succeeded, with the token of its subject.
pub struct Reply {
    pub rows: RowWriter,
    pub tokens: Vec<(Token, u32)>,
    /// Whether it holds a page instead of rows.
    pub html: bool,
}

impl Reply {
    /// A reply with no token.
    pub fn plain() -> Self {
        Self { rows: RowWriter::new(), tokens: Vec::new(), html: false }
    }

    pub fn about_server(model: &Model) -> Self {
        Self::new(Token::Server, model.token())
    }

    pub fn about_database(database: &Database) -> Self {
        Self::new(Token::Database, database.token())
    }

    pub fn about_dimension(dimension: &Dimension) -> Self {
        Self::new(Token::Dimension, dimension.token())
    }

    pub fn about_cube_in(database: &Database) -> Self {
        Self::new(Token::Cube, database.token())
    }

    fn new(token: Token, value: u32) -> Self {
        Self { tokens: vec![(token, value)], ..Self::plain() }
    }

    /// Adds the row that says only that the call succeeded.
    pub fn done(mut self) -> Self {
        self.rows.integer(1).end();
        self
    }

    pub fn databases<'a>(
        mut self,
        call: &Call<'_>,
        databases: impl IntoIterator<Item = &'a Database>,
    ) -> Self {
        for database in databases {
            self.rows.integer(database.id()).text(database.name());
            for count in [database.dimensions().len(), database.cubes().len()] {
                self.rows.integer(database.loaded().map_or(0, |_| count as u32));
            }
            self.rows.integer(database.status().number()).integer(database.kind().number());
            self.rows.integer(database.token());
            self.end_row(call, || call.rights.role(RightObject::Database, Some(database)));
        }
        self
    }

    pub fn dimensions<'a>(
        mut self,
        call: &Call<'_>,
        database: &Database,
        dimensions: impl IntoIterator<Item = &'a Dimension>,
    ) -> Self {
        for dimension in dimensions {
            let extent = dimension.elements().extent();
            self.rows
                .integer(dimension.id())
                .text(dimension.name())
                .integer(dimension.elements().len() as u32);
            self.rows.integer(extent.level).integer(extent.indent).integer(extent.depth);
            self.rows.integer(dimension.kind().number());
            let partner = database.attribute_partner(dimension);
            let shown = partner.filter(|partner| partner.kind() != ObjectType::UserInfo);
            self.rows.optional(shown.map(Dimension::id));
            self.rows.optional(database.attribute_cube(dimension).map(Cube::id));
            self.rows.optional(database.element_rights_cube(dimension).map(Cube::id));
            self.rows.integer(dimension.token());
            self.end_row(call, || call.rights.role(RightObject::Dimension, Some(database)));
        }
        self
    }

    pub fn elements(mut self, call: &Call<'_>, dimension: &Dimension, ids: &[ElementId]) -> Self {
        let named = call.args.flag("show_permission").then(|| call.dimension().ok()).flatten();
        let rights: Vec<_> = named.map_or_else(Vec::new, |(database, dimension)| {
            let role = call.rights.element_role(database, dimension);
            let rights = call.rights.elements(database, dimension);
            ids.iter().map(|&id| rights.limit(id).min(role)).collect()
        });
        let print = |rows: &mut RowWriter, part: Range<usize>| {
            for at in part {
                let Some(element) = dimension.elements().get(ids[at]) else { continue };
                write_element(rows, element, element.indent(), element.depth());
                if let Some(right) = rights.get(at) {
                    rows.text(right.letter());
                }
                rows.end();
            }
        };
        let middle = ids.len() / 2;
        let mut back = RowWriter::with_capacity((ids.len() - middle) * ELEMENT_BYTES);
        self.rows.reserve(ids.len() * ELEMENT_BYTES);
        cores::both(
            middle >= ELEMENTS_PER_CORE,
            || print(&mut self.rows, 0..middle),
            || print(&mut back, middle..ids.len()),
        );
        self.rows.verbatim(back.as_bytes());
        self
    }

    pub fn cubes<'a>(
        mut self,
        call: &Call<'_>,
        database: &Database,
        cubes: impl IntoIterator<Item = &'a Cube>,
    ) -> Result<Self> {
        for cube in cubes {
            self.rows.integer(cube.id()).text(cube.name());
            self.rows
                .integer(cube.dimensions().len() as u32)
                .ids(cube.dimensions().iter().copied());
            let filled = cube.loaded().map_or(0, Cube::filled_cells);
            self.rows.number(Space::new(database, cube)?.size()).number(filled as f64);
            self.rows.integer(cube.status().number()).integer(cube.kind().number());
            self.rows.integer(database.token());
            self.end_row(call, || call.rights.cube_permission(database, cube));
        }
        Ok(self)
    }

    fn end_row(&mut self, call: &Call<'_>, permission: impl FnOnce() -> Right) {
        if call.args.flag("show_permission") {
            self.rows.text(permission().letter());
        }
        self.rows.end();
    }
}

/// The fields of an element's row. A view decides on the indent and depth itself.
#[inline]
pub fn write_element(rows: &mut RowWriter, element: Element<'_>, indent: u32, depth: u32) {
    let (parents, children) = (element.parents(), element.children());
    rows.integer(element.id()).text(element.name()).integer(element.position());
    rows.integer(element.level()).integer(indent).integer(depth);
    rows.integer(element.kind().number());
    rows.integer(parents.len() as u32).ids(parents.iter().copied());
    rows.integer(children.len() as u32).ids(children.iter().map(|&(child, _)| child));
    rows.numbers(children.iter().map(|&(_, weight)| weight));
}
