//! Checking rows against a cube's elements, as tPaloCheckElements does.

use std::time::Duration;

use palomino_protocol::name::same;
use palomino_table::{Row, Source};

use super::axis::Kind;
use super::columns::Columns;
use super::locator::{Locator, Model};
use super::rejects::{ERROR_COLUMN, RejectFile, check_distinct};
use super::{CheckOptions, OnMissing, Summary};
use crate::export::put;
use crate::load::{DEFAULT_COMMIT_SIZE, Observer};
use crate::{Cube, Error, Field, Result, RowSink};

/// Passes on the rows whose names are all elements of the cube, and rejects the others.
///
/// Defaults stand in the rows that `good` gets, and [`Summary::written`] counts those rows. Values
/// pass unchecked, and nothing is written to the server.
///
/// ```
/// use palomino_client::load::cube::CheckOptions;
/// use palomino_client::table::{Source, Writer};
/// use palomino_client::{Client, check_cube};
///
/// let server = palomino_testkit::TestServer::demo()?;
/// let sales = Client::builder(&server.url()).connect()?.database("Demo")?.cube("Sales")?;
/// let rows = "Products,Regions,Months,Years,Datatypes,Measures,Value\n\
///             Desktop L,Germany,Jan,2009,Actual,Turnover,5\n\
///             Smart Products,Germany,Jan,2009,Actual,Turnover,7\n";
/// let (source, mut good) = (Source::reader("rows", rows.as_bytes()), Writer::new(Vec::new()));
/// let summary = check_cube(&sales, source, &CheckOptions::default(), &mut good, &())?;
/// assert_eq!((summary.written, summary.rejected), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_cube(
    cube: &Cube,
    source: Source,
    options: &CheckOptions,
    good: &mut dyn RowSink,
    observer: &dyn Observer,
) -> Result<Summary> {
    options.check()?;
    check_distinct(source.path(), options.rejects.as_deref())?;
    let model = Model::fetch(cube, options)?;
    let mut table = model.open(source, options)?;
    let columns = Columns::new(&table, &model.elements, options, false)?;
    let mut locator = Locator::new(&model, &columns, options, options.on_missing, &[])?;
    let (name, headers) = (table.name().to_owned(), table.columns().to_vec());
    let open = |path| RejectFile::open(path, &headers, 0);
    let mut rejects = options.rejects.as_deref().map(open).transpose()?;
    observer.opened(&mut table);

    let passed: Vec<usize> =
        (0..headers.len()).filter(|&it| !same(&headers[it], ERROR_COLUMN)).collect();
    let header =
        |&column: &usize| match columns.dimension_at(column).filter(|_| !table.has_header()) {
            Some(axis) => Field::Text(model.elements[axis].dimension()),
            None => Field::Text(&headers[column]),
        };
    put(good, &passed.iter().map(header).collect::<Vec<_>>())?;
    let mut summary = Summary::default();
    let mut run = || {
        loop {
            if !table.wait(Duration::ZERO) {
                good.flush().map_err(Error::Output)?;
                rejects.as_mut().map(RejectFile::flush).transpose()?;
            }
            let Some(row) = table.next_row()? else { return Ok(()) };
            summary.rows += 1;
            if summary.rows.is_multiple_of(DEFAULT_COMMIT_SIZE as u64) {
                observer.progress(&summary);
            }
            let Some(reject) = locator.locate(&row)? else {
                let mut fields = Vec::with_capacity(passed.len());
                for &column in &passed {
                    match locator.targets.iter().position(|target| target.column == column) {
                        Some(measure) => fields.push(value(&row, column, locator.kind(measure))?),
                        None => fields.push(Field::Text(name_in(&locator, &row, column))),
                    }
                }
                put(good, &fields)?;
                summary.written += 1;
                summary.defaulted += u64::from(!locator.defaulted.is_empty());
                continue;
            };
            summary.rejected += 1;
            if let Some(file) = &mut rejects {
                file.write(&row.save().to_vec(), &reject.message)?;
            }
            if options.on_missing == Some(OnMissing::Stop) && !reject.misses.is_empty() {
                return Err(reject.stop(&name, "--on-missing stop"));
            }
            observer.rejected(&reject);
        }
    };
    let outcome = run();
    observer.progress(&summary);
    rejects.as_mut().map(RejectFile::flush).transpose()?;
    outcome.map(|()| summary)
}

/// A field, or the default that stands in for it.
fn name_in<'a>(locator: &Locator<'a>, row: &Row<'a>, column: usize) -> &'a str {
    locator.defaulted.iter().find(|it| it.0 == column).map_or(row.get(column), |it| it.1)
}

/// A value for the next step, in which a number no longer depends on its source's convention.
fn value<'a>(row: &Row<'a>, column: usize, kind: Kind) -> Result<Field<'a>> {
    if kind == Kind::Text {
        return Ok(Field::Text(row.text(column)));
    }
    let text = row.get(column);
    Ok(match row.number(column) {
        Ok(None) => Field::Empty,
        Ok(Some(number)) if text.parse() == Ok(number) => Field::Numeral(text),
        Ok(Some(number)) => Field::Number(number),
        Err(error) if error.is_row_error() => Field::Text(text),
        Err(error) => return Err(error.into()),
    })
}
