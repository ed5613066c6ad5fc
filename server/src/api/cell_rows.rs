//! The rows that show cells, with the extra columns that a call asks for.

use palomino_engine::{Cell, Cube, Database, Properties, UserReader};
use palomino_protocol::{ElementId, ErrorCode, Result, RowWriter, list, number};

use super::lock::LockInfo;
use super::press::Press;
use super::{Call, Reply, args};
use crate::limits::REPLY_BYTES;

/// A reply that lists cells of one cube.
pub struct CellRows<'a> {
    reply: Reply,
    reader: &'a UserReader<'a>,
    show_path: bool,
    show_rule: bool,
    locks: Option<LockInfo<'a>>,
    properties: Option<(Properties<'a>, Vec<ElementId>)>,
    /// For rows that hold a path, and none of the extra columns.
    press: Option<Press>,
}

impl<'a> CellRows<'a> {
    pub fn new(
        call: &Call<'a>,
        (database, cube): (&'a Database, &'a Cube),
        reader: &'a UserReader<'a>,
        show_path: bool,
    ) -> Result<Self> {
        let properties = call.args.filled("properties").map(|ids| {
            let values = call.rights.properties(database, cube)?;
            let ids: Vec<_> = list::split(ids, b',').map(args::id).collect();
            ids.iter().try_for_each(|&id| values.check(id))?;
            Ok((values, ids))
        });
        let show_rule = call.args.flag("show_rule");
        let locks = call.args.flag("show_lock_info").then(|| LockInfo::new(call, cube));
        let plain = !show_rule && locks.is_none() && properties.is_none();
        Ok(Self {
            reply: Reply::about_cube_in(database),
            reader,
            show_path,
            show_rule,
            locks,
            press: (show_path && plain).then(Press::default),
            properties: properties.transpose()?,
        })
    }

    #[inline]
    pub fn cell(&mut self, path: &[ElementId], cell: &Cell) {
        let rows = &mut self.reply.rows;
        if rows.as_bytes().len() > REPLY_BYTES {
            return;
        }
        match (&mut self.press, cell) {
            (Some(press), &Cell::Number(number)) => return press.push(path, number, rows),
            (Some(press), _) => press.flush(rows),
            (None, _) => {}
        }
        write_cell(rows, cell);
        if self.show_path {
            rows.ids(path.iter().copied());
        }
        self.rule_and_lock(Some(path));
        if let Some((values, ids)) = &self.properties {
            write_properties(&mut self.reply.rows, ids, |id| values.get(self.reader, path, id));
        }
        self.reply.rows.end();
    }

    /// The reply, unless it has outgrown the limit.
    pub fn finish(mut self) -> Result<Reply> {
        self.flush();
        check_size(self.reply.rows.as_bytes().len()).map(|()| self.reply)
    }

    /// A path that names no cell, among others that do.
    pub fn error(&mut self, code: ErrorCode) {
        self.flush();
        self.reply.rows.integer(99).integer(code.number()).text(code.description());
        self.rule_and_lock(None);
        self.reply.rows.end();
    }

    fn flush(&mut self) {
        if let Some(press) = &mut self.press {
            press.flush(&mut self.reply.rows);
        }
    }

    #[inline]
    fn rule_and_lock(&mut self, path: Option<&[ElementId]>) {
        if self.show_rule {
            self.reply.rows.optional(path.and_then(|path| self.reader.rule_at(path)));
        }
        if let Some(locks) = self.locks {
            self.reply.rows.integer(path.map_or(0, |path| locks.of(path)));
        }
    }
}

/// The fields with which each cell's row begins.
#[inline]
pub fn write_cell<'r>(rows: &'r mut RowWriter, cell: &Cell) -> &'r mut RowWriter {
    match cell {
        Cell::Number(Some(number)) => rows.bare("1;1").number(*number),
        Cell::Number(None) => rows.bare("1;0;"),
        Cell::Text(Some(text)) => rows.bare("2;1").text(text),
        Cell::Text(None) => rows.bare("2;0;"),
        Cell::Error(code) => rows.integer(99).integer(code.number()).text(code.description()),
    }
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > REPLY_BYTES {
        let message = format!("a reply has at most {} MiB; ask for fewer cells", REPLY_BYTES >> 20);
        return Err(ErrorCode::TooManyCells.because(message));
    }
    Ok(())
}

fn write_properties(
    rows: &mut RowWriter,
    ids: &[ElementId],
    property: impl Fn(ElementId) -> Option<Cell>,
) {
    rows.field(|out| {
        list::write_joined(out, ids, b',', |out, &id| match property(id) {
            Some(Cell::Number(Some(value))) => number::write(out, value),
            Some(Cell::Text(Some(text))) => list::write_quoted(out, &text),
            _ => {}
        });
    });
}
