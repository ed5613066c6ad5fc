//! Calls that we refuse, and that Palo dies of or carries out.

use palomino_engine::{CellKind, Model, Right, Space};
use palomino_protocol::{Error, ErrorCode, list, number};

use super::{Found, Hazard};
use crate::api::{Args, Call, paths};

pub fn check(path: &[u8], call: &Call<'_>, error: &Error) -> Found {
    use ErrorCode as Code;
    let args = call.args;
    match (path, error.code) {
        (b"/element/replace_bulk" | b"/element/create_bulk", Code::MissingParameter) => {
            return check_children(path, args);
        }
        (b"/cell/replace" | b"/cell/replace_bulk", code) => return check_write(call, code),
        (b"/dimension/element", Code::InvalidPosition) => flag!(
            true,
            WrongData,
            "position-past-end",
            "Palo may answer a position past the end with element 0; stop at the element count"
        ),
        (b"/cube/rollback", Code::ConversionFailed) => flag!(
            true,
            WrongData,
            "steps-not-a-number",
            "Palo undoes all steps if steps is no number; send a whole number"
        ),
        (b"/dimension/dfilter", Code::InvalidMode) => flag!(
            true,
            WrongData,
            "filter-without-function",
            "Palo gives arbitrary elements for a mode without a function; set one of its bits"
        ),
        (b"/database/rename", Code::InvalidDatabaseName) => flag!(
            args.get("new_name")?.starts_with(b"."),
            WrongData,
            "database-name-with-dot",
            "Palo renames a database to a name with a leading dot; choose another"
        ),
        (_, Code::InvalidElementName | Code::InvalidDimensionName | Code::InvalidCubeName) => {
            flag!(
                args.iter().any(|(_, value)| str::from_utf8(value).is_err()),
                WrongData,
                "name-not-utf8",
                "Palo stores a name that is not UTF-8; encode it"
            );
        }
        (_, Code::DatabaseNotFound) => return check_id(args, "database"),
        (_, Code::DimensionNotFound) => return check_id(args, "dimension"),
        (_, Code::CubeNotFound) => return check_id(args, "cube"),
        (_, Code::ElementNotFound) => return check_id(args, "element"),
        _ => {}
    }
    None
}

fn check_id(args: &Args<'_>, name: &str) -> Found {
    flag!(
        !args.filled(name)?.iter().all(u8::is_ascii_digit),
        WrongData,
        "id-not-a-number",
        "Palo takes an id that is no number for 0, and acts on that object; send its digits"
    );
    None
}

fn check_children(path: &[u8], args: &Args<'_>) -> Found {
    let replaces = path == b"/element/replace_bulk";
    let children = args.get(if replaces { "children" } else { "name_children" });
    let mut types = list::split(args.get("types").unwrap_or_default(), b',');
    flag!(
        children.is_none() && types.any(|kind| kind == b"4"),
        Crash,
        "total-without-children",
        "Palo dies of a 4 in types without children; give them, or make the element numeric"
    );
    let count = |group| list::split_terminated(group, b',').count();
    let mut weights = list::split_terminated(args.filled("weights")?, b':').map(count);
    let mut children = list::split(children?, b':').map(count);
    flag!(
        replaces && children.any(|children| weights.next().unwrap_or(0) < children),
        Crash,
        "too-few-weights",
        "Palo dies of fewer weights than children; give a weight for each, or none at all"
    );
    None
}

fn check_write(call: &Call<'_>, code: ErrorCode) -> Found {
    let (database, cube) = call.cube().ok()?;
    let (args, space) = (call.args, Space::new(database, cube).ok()?);
    let totals = || {
        let ids =
            paths::paths(args, &space, Err).ok().or_else(|| paths::path(args, &space).ok()?);
        let ids = ids.unwrap_or_default();
        let paths = ids.chunks(space.dimensions().len());
        let totals = paths.filter(|path| space.kind(path) == Ok(CellKind::Consolidated));
        totals.map(<[_]>::to_vec).collect::<Vec<_>>()
    };
    match code {
        ErrorCode::ConversionFailed => flag!(
            list::quoted(args.get("values").or(args.get("value"))?, b':')
                .any(|value| is_not_finite(&value)),
            WrongData,
            "not-finite",
            "Palo stores nan and inf, and every total above the cell reads so; send a finite number"
        ),
        ErrorCode::InvalidString => flag!(
            args.get("values").is_some(),
            WrongData,
            "bad-text-in-bulk",
            "Palo stores control characters and broken UTF-8 in a bulk write; clean the text"
        ),
        ErrorCode::SplashNotPossible => {
            flag!(
                args.filled("locked_paths").is_some() && space.dimensions().len() > 1,
                WrongData,
                "locked-weights-cancel",
                "Palo may store inf where the weights of the unlocked cells add up to 0; write \
                 the base cells"
            );
            flag!(
                totals().iter().flat_map(|path| space.leaves(path)).any(|leaves| {
                    leaves.total_weight() == 0.0 && leaves.weights.iter().sum::<f64>() != 0.0
                }),
                WrongData,
                "weights-nearly-cancel",
                "Palo splashes values near 1e16 where the weights add up to 0 but for rounding; \
                 write the base cells"
            );
        }
        ErrorCode::BlockedByLock => flag!(
            true,
            WrongData,
            "splash-above-lock",
            "Palo splashes from above a lock, and a rollback then misses cells; lock the total"
        ),
        ErrorCode::NotAuthorized => {
            let rights = call.rights.cells(database, cube).ok()?;
            flag!(
                totals().iter().any(|path| {
                    rights.check(path, Right::Splash).is_ok()
                        && rights.check_with_leaves(path, Right::Splash).is_err()
                }),
                WrongData,
                "splash-over-protected",
                "Palo lets a splash overwrite cells that the user may not write; put them in \
                 locked_paths"
            );
        }
        ErrorCode::InvalidPermission => flag!(
            (database.id(), cube.name()) == (Model::SYSTEM, "#_USER_GROUP")
                && call.rights.is_admin(),
            WrongData,
            "admin-leaves-group",
            "Palo lets admin leave the group admin, which locks everyone out; keep it in"
        ),
        _ => {}
    }
    None
}

fn is_not_finite(text: &[u8]) -> bool {
    let parsed = str::from_utf8(text).ok().and_then(|text| text.trim_start().parse::<f64>().ok());
    number::parse(text).is_none() && parsed.is_some_and(|number| !number.is_finite())
}
