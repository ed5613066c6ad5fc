//! The calls under `/cell/` that write.

use palomino_engine::{CellKind, Change, Cube, Database, Right, RightObject, Space, Writes};
use palomino_protocol::{ElementId, ErrorCode, Result, SplashMode, Value, list};

use super::args::{self, NO_ID, missing};
use super::{Call, Reply, paths};

pub fn replace(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let space = Space::new(database, cube)?;
    let path = paths::required_path(call.args, &space)?;
    let value = match (space.kind(&path)?, call.args.get("value")) {
        (kind, Some(text)) => value(kind, text)?,
        (CellKind::Text, None) => Value::from(""),
        (_, None) => Value::from(0.0),
    };
    write(call, database, cube, path, vec![value])
}

pub fn replace_bulk(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let space = Space::new(database, cube)?;
    let ids = paths::paths(call.args, &space, Err)?;
    let mut texts = list::quoted(call.args.required("values")?, b':');
    if ids.is_empty() {
        return Err(ErrorCode::CommitFailed.because("the call lists no cells"));
    }
    let paths = ids.chunks(space.dimensions().len());
    let mut values = Vec::with_capacity(paths.len());
    for path in paths {
        let kind = space.kind(path).map_err(|error| match path {
            [NO_ID, ..] => error.code.because(format!(
                "path {} does not name one element of each dimension",
                values.len() + 1
            )),
            _ => error,
        })?;
        values.push(value(kind, &texts.next().ok_or_else(|| missing("a value for each path"))?)?);
    }
    write(call, database, cube, ids, values)
}

/// The cell decides how the text is read.
#[inline]
fn value(kind: CellKind, text: &[u8]) -> Result<Value> {
    match kind {
        CellKind::Text => args::utf8(text, ErrorCode::InvalidString).map(Value::from),
        _ => args::float(text).map(Value::from),
    }
}

fn write(
    call: &Call<'_>,
    database: &Database,
    cube: &Cube,
    paths: Vec<ElementId>,
    values: Vec<Value>,
) -> Result<Reply> {
    let splash =
        SplashMode::from_number(call.args.integer("splash").unwrap_or(1)).ok_or_else(|| {
            ErrorCode::InvalidSplashMode
                .because("splash is 0 (disable), 1 (default), 2 (add) or 3 (set)")
        })?;
    if !call.args.flag_or("event_processor", true) {
        call.rights.check(RightObject::EventProcessor, Right::Delete, Some(database))?;
    }
    let writes = Writes {
        paths,
        values,
        splash,
        add: call.args.flag("add"),
        locked: paths::locked(call.args),
    };
    call.commit(&Change::Cells(database.id(), cube.id(), writes.into()))?;
    Ok(Reply::about_cube_in(database).done())
}
