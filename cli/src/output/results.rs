//! Rows of results, in any of the formats.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use palomino_client::{Field, RowSink};
use palomino_table::Writer;
use serde_json::Value;

use super::Format;
use super::destination::Destination;
use super::table::Table;

type Out = Box<dyn Write>;

/// Takes a header and then rows. Nothing is certain to be written before [`finish`](Self::finish).
pub struct Results {
    printer: Printer,
    destination: Destination,
}

enum Printer {
    Table(BufWriter<Out>, Table),
    Csv(Writer<Out>),
    Json { out: BufWriter<Out>, keys: Option<Vec<String>>, any_row: bool },
}

impl Results {
    pub(super) fn new((out, destination): (Out, Destination), format: Format) -> Self {
        let printer = match format {
            Format::Table => Printer::Table(BufWriter::new(out), Table::default()),
            Format::Csv => Printer::Csv(Writer::new(out)),
            Format::Json => Printer::Json { out: BufWriter::new(out), keys: None, any_row: false },
        };
        Self { printer, destination }
    }

    pub fn is_for_people(&self) -> bool {
        matches!(self.printer, Printer::Table(..))
    }

    /// In a table, rounds numbers to this many decimals and groups their thousands.
    pub fn set_decimals(&mut self, decimals: Option<u8>) {
        if let Printer::Table(_, table) = &mut self.printer {
            table.decimals = decimals;
        }
    }

    pub fn header<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
        self.put(&names.into_iter().map(Field::Text).collect::<Vec<_>>())
    }

    /// Prints one value with nothing around it, in place of any rows.
    pub fn bare(self, field: Field<'_>) -> Result<()> {
        match self.printer {
            Printer::Csv(mut writer) if field != Field::Empty => {
                writer.put(&[field])?;
                writer.flush()?;
            }
            Printer::Csv(_) => {}
            Printer::Table(mut out, _) => {
                writeln!(out, "{}", super::table::plain(&field))?;
                out.flush()?;
            }
            Printer::Json { mut out, .. } => {
                writeln!(out, "{}", json(&field))?;
                out.flush()?;
            }
        }
        Ok(self.destination.complete()?)
    }

    pub fn finish(mut self) -> Result<()> {
        match &mut self.printer {
            Printer::Table(out, table) => table.print(out)?,
            Printer::Csv(_) => {}
            Printer::Json { out, any_row, .. } => {
                writeln!(out, "{}]", if *any_row { "\n" } else { "[" })?;
            }
        }
        self.flush()?;
        Ok(self.destination.complete()?)
    }
}

impl RowSink for Results {
    fn put(&mut self, fields: &[Field<'_>]) -> io::Result<()> {
        match &mut self.printer {
            Printer::Table(_, table) => table.push(fields),
            Printer::Csv(writer) => writer.put(fields)?,
            Printer::Json { keys: keys @ None, .. } => {
                *keys = Some(fields.iter().map(|field| json(field).to_string()).collect());
            }
            Printer::Json { out, keys: Some(keys), any_row } => {
                out.write_all(if std::mem::replace(any_row, true) { b",\n{" } else { b"[\n{" })?;
                for (at, (key, field)) in keys.iter().zip(fields).enumerate() {
                    for piece in [if at == 0 { "" } else { "," }, key, ":"] {
                        out.write_all(piece.as_bytes())?;
                    }
                    match field {
                        Field::Text(text) => serde_json::to_writer(&mut *out, text)?,
                        other => serde_json::to_writer(&mut *out, &json(other))?,
                    }
                }
                out.write_all(b"}")?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.printer {
            Printer::Table(out, _) | Printer::Json { out, .. } => out.flush(),
            Printer::Csv(writer) => writer.flush(),
        }
    }
}

fn json(field: &Field<'_>) -> Value {
    match *field {
        Field::Empty => Value::Null,
        Field::Flag(flag) => flag.into(),
        Field::Names(names) => names.into(),
        Field::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            (number as i64).into()
        }
        Field::Number(number) => number.into(),
        Field::Numeral(text) => text.parse().map_or(text.into(), |it| json(&Field::Number(it))),
        Field::Text(text) => text.into(),
        Field::Error(error) => {
            serde_json::json!({ "error": error.code.number(), "message": error.message })
        }
    }
}
