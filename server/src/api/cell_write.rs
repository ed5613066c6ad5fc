//! The calls under `/cell/` that write.

use palomino_engine::{CellKind, Change, Cube, Database, Right, RightObject, Space, Writes};
use palomino_protocol::{ElementId, ErrorCode, Result, SplashMode, Value, list, number};

use super::args::{self, NO_ID, missing};
use super::{Call, Reply, paths};
use crate::cores;

pub fn replace(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    write(call, database, cube, one_cell(call, database, cube)?)
}

/// The write that the parameters of `/cell/replace` ask for.
pub fn one_cell(call: &Call<'_>, database: &Database, cube: &Cube) -> Result<Writes> {
    let space = Space::new(database, cube)?;
    let path = paths::required_path(call.args, &space)?;
    paths::locked(call.args).iter().try_for_each(|path| space.kind(path).map(drop))?;
    let options = options(call)?;
    let value = match (space.kind(&path)?, call.args.get("value")) {
        (kind, Some(text)) => value(kind, text)?,
        (CellKind::Text, None) => Value::from(""),
        (_, None) => Value::from(0.0),
    };
    Ok(Writes { paths: path, values: vec![value], ..options })
}

pub fn replace_bulk(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let space = Space::new(database, cube)?;
    let list = call.args.get("values").unwrap_or_default();
    let (ids, numbers) = cores::both(
        list.len() >= paths::SHARED_BYTES / 2,
        || paths::paths(call.args, &space, Err),
        || numbers(list),
    );
    let ids = ids?;
    space.check_descent(&ids)?;
    let writes = bulk_writes(call, &space, &ids, &numbers).or_else(|error| {
        // Palo reports an unknown element before any other fault.
        let whole = ids.chunks(space.dimensions().len()).filter(|path| path[0] != NO_ID);
        let locked = paths::locked(call.args);
        let mut paths = whole.chain(locked.iter().map(Vec::as_slice));
        paths.try_for_each(|path| space.kind(path).map(drop)).and(Err(error))
    })?;
    write(call, database, cube, Writes { paths: ids, ..writes })
}

/// The values and options for some paths.
fn bulk_writes(
    call: &Call<'_>,
    space: &Space<'_>,
    ids: &[ElementId],
    numbers: &[f64],
) -> Result<Writes> {
    let (list, options) = (call.args.required("values")?, options(call)?);
    if ids.is_empty() {
        return Err(ErrorCode::CommitFailed.because("the call lists no cells"));
    }
    // Palo reports too few values first, then a path of the wrong length, and only then a bad value.
    let paths = ids.chunks(space.dimensions().len());
    if numbers.len() < paths.len() {
        return Err(missing("a value for each path"));
    }
    let mut values = Vec::with_capacity(paths.len());
    let mut texts = list::quoted(list, b':').enumerate();
    let read = space.kinds(ids).zip(numbers).try_for_each(|(kind, &number)| {
        let (kind, place) = (kind?, values.len());
        values.push(if kind == CellKind::Text || number.is_nan() {
            value(kind, &texts.find(|&(at, _)| at == place).unwrap_or_default().1)?
        } else {
            number.into()
        });
        Ok(())
    });
    if let Err(error) = read {
        (1..).zip(paths).try_for_each(|(nth, path)| check_path(space, nth, path))?;
        return Err(error);
    }
    Ok(Writes { values, ..options })
}

fn check_path(space: &Space<'_>, nth: usize, path: &[ElementId]) -> Result<()> {
    space.kind(path).map(drop).map_err(|error| match path {
        [NO_ID, ..] => {
            error.code.because(format!("path {nth} does not name one element of each dimension"))
        }
        _ => error,
    })
}

/// The cell decides how the text is read.
fn value(kind: CellKind, text: &[u8]) -> Result<Value> {
    match kind {
        CellKind::Text => args::utf8(text, ErrorCode::InvalidString).map(Value::from),
        _ => args::float(text).map(Value::from),
    }
}

/// Each item of a list as a number, or NaN. That can be read before the cells are known.
fn numbers(list: &[u8]) -> Vec<f64> {
    let mut numbers = Vec::with_capacity(memchr::memchr_iter(b':', list).count() + 1);
    numbers.extend(list::quoted(list, b':').map(|text| number::parse(&text).unwrap_or(f64::NAN)));
    numbers
}

/// How the call writes, without its cells.
fn options(call: &Call<'_>) -> Result<Writes> {
    let splash =
        SplashMode::from_number(call.args.integer("splash").unwrap_or(1)).ok_or_else(|| {
            ErrorCode::InvalidSplashMode
                .because("splash is 0 (disable), 1 (default), 2 (add) or 3 (set)")
        })?;
    let (add, locked) = (call.args.flag("add"), paths::locked(call.args));
    let options = Writes { splash, add, locked, ..Writes::default() };
    options.check_mode().map(|()| options)
}

fn write(call: &Call<'_>, database: &Database, cube: &Cube, writes: Writes) -> Result<Reply> {
    if !call.args.flag_or("event_processor", true) {
        call.rights.check(RightObject::EventProcessor, Right::Delete, Some(database))?;
    }
    call.commit(&Change::Cells(database.id(), cube.id(), writes.into()))?;
    Ok(Reply::about_cube_in(database).done())
}
