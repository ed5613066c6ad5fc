//! The rows that show cells, with the extra columns that a call asks for.

use palomino_engine::{Cell, Cube, Database, Reader};
use palomino_protocol::{ElementId, ErrorCode, Result, RowWriter, list, number};

use super::{Call, Reply, args};

/// The id of `#_Rights` among the cell properties. Its value is the caller's right to the cell.
const RIGHTS_PROPERTY: ElementId = 0;

/// A reply that lists cells of one cube.
pub struct CellRows<'a> {
    pub reply: Reply,
    show_path: bool,
    show_rule: bool,
    show_lock: bool,
    properties: Option<(Reader<'a>, Vec<ElementId>)>,
}

impl<'a> CellRows<'a> {
    pub fn new(
        call: &Call<'a>,
        database: &'a Database,
        cube: &Cube,
        show_path: bool,
    ) -> Result<Self> {
        let properties = call.args.filled("properties").map(|ids| {
            let values = database.properties_cube(cube).ok_or_else(|| {
                ErrorCode::CubeNotFound
                    .because(format!("cube {:?} has no cell properties", cube.name()))
            })?;
            let reader = call.model.reader(database.id(), values.id())?;
            let ids: Vec<_> = list::split(ids, b',').map(args::id).collect();
            if let Some(dimension) = reader.space().dimensions().last() {
                ids.iter().try_for_each(|&id| dimension.cell_kind(id).map(drop))?;
            }
            Ok((reader, ids))
        });
        Ok(Self {
            reply: Reply::about_cube_in(database),
            show_path,
            show_rule: call.args.flag("show_rule"),
            show_lock: call.args.flag("show_lock_info"),
            properties: properties.transpose()?,
        })
    }

    #[inline]
    pub fn cell(&mut self, path: &[ElementId], cell: &Cell) {
        let rows = &mut self.reply.rows;
        match cell {
            Cell::Number(Some(number)) => rows.bare("1;1").number(*number),
            Cell::Number(None) => rows.bare("1;0;"),
            Cell::Text(Some(text)) => rows.bare("2;1").text(text),
            Cell::Text(None) => rows.bare("2;0;"),
            Cell::Error(code) => rows.integer(99).integer(code.number()).text(code.description()),
        };
        if self.show_path {
            rows.ids(path.iter().copied());
        }
        self.rule_and_lock();
        if let Some((reader, ids)) = &self.properties {
            write_properties(&mut self.reply.rows, reader, ids, path);
        }
        self.reply.rows.end();
    }

    /// A cell that cannot be read, among others that can.
    pub fn error(&mut self, code: ErrorCode) {
        self.reply.rows.integer(99).integer(code.number()).text(code.description());
        self.rule_and_lock();
        self.reply.rows.end();
    }

    #[inline]
    fn rule_and_lock(&mut self) {
        if self.show_rule {
            self.reply.rows.empty();
        }
        if self.show_lock {
            self.reply.rows.integer(0);
        }
    }
}

fn write_properties(
    rows: &mut RowWriter,
    reader: &Reader<'_>,
    ids: &[ElementId],
    path: &[ElementId],
) {
    rows.field(|out| {
        list::write_joined(out, ids, b',', |out, &id| match reader.cell(&[path, &[id]].concat()) {
            _ if id == RIGHTS_PROPERTY => list::write_quoted(out, "D"),
            Ok(Cell::Number(Some(value))) => number::write(out, value),
            Ok(Cell::Text(Some(text))) => list::write_quoted(out, &text),
            _ => {}
        });
    });
}
