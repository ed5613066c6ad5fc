//! The calls under `/cell/` that plan: copy, with like and predict, and goal seek.

use palomino_engine::{Area, CellCopy, Change, GoalSeek, Planner, Right, Sharing, Space, Writes};
use palomino_protocol::{ErrorCode, Result, list};

use super::args::{self, missing};
use super::{Call, Reply, paths};

pub fn copy(call: &Call<'_>) -> Result<Reply> {
    write(call, |planner| {
        let space = planner.space();
        let predicts = match call.args.integer("function").unwrap_or(0) {
            0 => false,
            1 => true,
            _ => {
                let message = "function is 0 (copy) or 1 (linear regression)";
                return Err(ErrorCode::InvalidCopyFunction.because(message));
            }
        };
        let from = if predicts { Vec::new() } else { paths::required_path(call.args, space)? };
        let to =
            paths::path_in(call.args, ["path_to", "name_path_to"], space)?.ok_or_else(|| {
                ErrorCode::InvalidCoordinates.because("the call needs path_to or name_path_to")
            })?;
        let copy = CellCopy {
            from,
            to,
            like: call.args.get("value").map(args::float).transpose()?,
            use_rules: call.args.flag("use_rules"),
            locked: paths::locked(call.args),
        };
        let (database, cube) = call.cube()?;
        call.rights.check_cells(database, cube, Right::Splash)?;
        if predicts { planner.predict(&series(call)?, copy) } else { planner.copy(&copy) }
    })
}

/// The order of a series counts, so it takes neither `*` nor an empty list.
fn series(call: &Call<'_>) -> Result<Area> {
    let lists = call.args.required("area")?.split(|&byte| byte == b',');
    let ids = |items: &[u8]| match items {
        b"" | b"*" => Err(missing("element ids for each dimension of area")),
        _ => Ok(list::split(items, b':').map(args::id).collect()),
    };
    lists.map(ids).collect()
}

pub fn goal_seek(call: &Call<'_>) -> Result<Reply> {
    write(call, |planner| {
        let path = paths::required_path(call.args, planner.space())?;
        let (value, movable) = (call.args.required("value")?, movable(call, planner.space())?);
        let area = || movable.ok_or_else(|| missing("area or name_area for this type"));
        let sharing = match call.args.integer("type").unwrap_or(0) {
            0 => Sharing::Complete,
            1 => Sharing::Equal(area()?),
            2 => Sharing::Relative(area()?),
            _ => {
                area()?;
                let message = "type is 0 (complete), 1 (equal) or 2 (relative)";
                return Err(ErrorCode::InvalidType.because(message));
            }
        };
        planner.goal_seek(&GoalSeek { path, value: args::float(value)?, sharing })
    })
}

fn movable(call: &Call<'_>, space: &Space<'_>) -> Result<Option<Area>> {
    paths::area(call.args, space).map_err(|error| match error.code {
        // Palo's code for an area of the wrong length, in this call alone.
        ErrorCode::InvalidCoordinates => ErrorCode::Internal.because(error.message),
        _ => error,
    })
}

fn write(call: &Call<'_>, plan: impl FnOnce(&Planner<'_>) -> Result<Writes>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let writes = plan(&call.model.planner(database.id(), cube.id(), call.rights)?)?;
    call.commit_admitted(&Change::Cells(database.id(), cube.id(), writes.into()))?;
    Ok(Reply::about_cube_in(database).done())
}
