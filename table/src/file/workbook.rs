//! The rows of one sheet. A row's line is its number in the sheet.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, Sheet, SheetType, SheetVisible, Sheets};
use palomino_protocol::name::same;

use super::Input;
use crate::batch::Batch;
use crate::feed::{Feed, Sink};
use crate::{Error, Result};

pub(super) fn read(name: &str, mut input: Input, sheet: Option<String>) -> Result<Feed<Batch>> {
    let source = name.to_owned();
    Feed::spawn(name, move |sink| {
        let broken = |cause: &dyn Display| {
            let reason = format!("it is not a workbook, or a damaged or locked one ({cause})");
            Error::io(&source, io::Error::other(reason))
        };
        let mut packed = Vec::new();
        input.read_to_end(&mut packed).map_err(|cause| Error::io(&source, cause))?;
        let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&packed[..]))
            .map_err(|cause| broken(&cause))?;
        let sheet = choose(&source, workbook.sheets_metadata(), sheet.as_deref())?;
        let mut rows = Rows { sink, batch: Batch::default(), row: 0 };
        if let Sheets::Xlsx(xlsx) = &mut workbook {
            let mut cells = xlsx.worksheet_cells_reader(&sheet).map_err(|cause| broken(&cause))?;
            while let Some(cell) = cells.next_cell().map_err(|cause| broken(&cause))? {
                rows.add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        } else {
            // The library streams no other format.
            let range = workbook.worksheet_range(&sheet).map_err(|cause| broken(&cause))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                rows.add((top + row as u32, left + column as u32), value)?;
            }
        }
        rows.end_row();
        sink.flush(&mut rows.batch)
    })
}

/// The sheet that is asked for, or else the first that a person sees.
fn choose(name: &str, sheets: &[Sheet], wanted: Option<&str>) -> Result<String> {
    let found = match wanted {
        Some(wanted) => sheets
            .iter()
            .find(|sheet| same(&sheet.name, wanted))
            .or_else(|| sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?)),
        None => sheets.iter().find(|sheet| {
            sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
        }),
    };
    found.map(|sheet| sheet.name.clone()).ok_or_else(|| {
        let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
        let wanted = wanted.map_or("to show".to_owned(), |wanted| format!("'{wanted}'"));
        Error::Options(format!("{name} has no sheet {wanted}; --sheet may be {}", names.join(", ")))
    })
}

/// Gathers cells, which come in order and without the empty ones, into rows.
struct Rows<'a> {
    sink: &'a Sink<Batch>,
    batch: Batch,
    row: u32,
}

impl Rows<'_> {
    /// As many as a sheet can have.
    const COLUMNS: usize = 1 << 14;

    fn add(&mut self, (row, column): (u32, u32), value: &Data) -> Result<()> {
        if row != self.row {
            self.end_row();
            self.row = row;
            if self.batch.is_full() {
                self.sink.flush(&mut self.batch)?;
            }
        }
        let batch = &mut self.batch;
        while batch.open_fields() < Self::COLUMNS.min(column as usize) {
            batch.push_span(0..0);
        }
        match value {
            Data::Int(_) | Data::Float(_) => batch.push_value(value, true),
            Data::String(text) => batch.push_text(text),
            Data::Bool(truth) => batch.push_value(if *truth { "TRUE" } else { "FALSE" }, false),
            Data::DateTime(span) if span.is_duration() => batch.push_value(span.as_f64(), true),
            Data::DateTime(moment) => {
                let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
                let date = format_args!("{year:04}-{month:02}-{day:02}");
                let time = format_args!("{hour:02}:{minute:02}:{second:02}");
                match moment.as_f64() {
                    days if days < 1.0 => batch.push_value(time, false),
                    days if days.fract() == 0.0 => batch.push_value(date, false),
                    _ => batch.push_value(format_args!("{date} {time}"), false),
                }
            }
            other => batch.push_value(other, false),
        }
        Ok(())
    }

    fn end_row(&mut self) {
        self.batch.end_row(u64::from(self.row) + 1);
    }
}
