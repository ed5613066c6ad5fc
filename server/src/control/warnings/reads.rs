//! Reads that Palo dies of, or answers wrongly.

use memchr::memmem;
use palomino_engine::{CellKind, Space};
use palomino_protocol::list;

use super::{Found, Hazard};
use crate::api::{Call, paths};

const ONLY_LEAVES: u32 = 256;
const PERCENTAGES: u32 = 512 | 1024 | 2048;

pub fn check(path: &[u8], call: &Call<'_>, rows: &[u8]) -> Found {
    match path {
        b"/cell/value" | b"/cell/values" => check_rows(call, rows),
        b"/cell/area" => check_area(call).or_else(|| check_rows(call, rows)),
        b"/cell/export" => check_export(call),
        b"/dimension/dfilter" => check_filter(call),
        _ => None,
    }
}

fn check_rows(call: &Call<'_>, rows: &[u8]) -> Found {
    let has = |start: &[u8]| rows.starts_with(&start[1..]) || memmem::find(rows, start).is_some();
    if has(b"\n99;") {
        flag!(
            has(b"\n99;8003;") || has(b"\n99;1007;"),
            Caveat,
            "rule-error",
            "Palo leaves a failed rule out of totals, or gives inf or nan for it; mend the rule"
        );
        flag!(
            has(b"\n99;1009;") && call.cube().ok()?.1.name().ends_with("_LOCAL"),
            Caveat,
            "others-local-subsets",
            "Palo lets users read each other's local subsets and views; keep no secret there"
        );
    }
    flag!(
        has(b"\n1;1;0;") && call.args.get("function").is_none(),
        Caveat,
        "total-of-zero",
        "Palo calls a total of 0 filled when it is first read, and empty later; treat both alike"
    );
    None
}

/// Whether some of the cube's cells are closed to the caller.
fn is_limited(call: &Call<'_>) -> bool {
    let limited = |(database, cube)| Ok(!call.rights.cells(database, cube)?.reads_all());
    !call.rights.is_admin() && call.cube().and_then(limited) == Ok(true)
}

fn check_area(call: &Call<'_>) -> Found {
    flag!(
        matches!(call.args.integer("function"), Some(3 | 4)) && is_limited(call),
        Caveat,
        "unreadable-cells-counted",
        "Palo lets a maximum or minimum reveal cells that the user may not read"
    );
    flag!(
        list::split(call.args.get("properties")?, b',').any(|id| id == b"0") && is_limited(call),
        Caveat,
        "rights-property-in-area",
        "Palo gives wrong rights as property 0 of an area; read them with /cell/values"
    );
    None
}

fn check_export(call: &Call<'_>) -> Found {
    let (args, (database, cube)) = (call.args, call.cube().ok()?);
    let space = Space::new(database, cube).ok()?;
    if args.integer("type") == Some(2) {
        let mut elements = space.dimensions().iter().flat_map(|it| it.elements().iter());
        flag!(
            !args.flag_or("skip_empty", true)
                && !elements.any(|element| element.cell_kind() == CellKind::Text),
            Crash,
            "export-empty-texts",
            "Palo dies of skip_empty=0 with type=2 in a cube without text cells; leave one out"
        );
        flag!(
            args.flag("use_rules") && cube.rules().any_active(),
            WrongData,
            "export-texts-with-rules",
            "Palo exports numbers too for type=2 with use_rules=1; sort the rows by their type"
        );
    }
    if let Ok(Some(after)) = paths::path(args, &space)
        && let Ok(Some(area)) = paths::area(args, &space)
    {
        flag!(
            area.iter().zip(&after).any(|(ids, id)| !ids.contains(id)),
            WrongData,
            "export-path-outside-area",
            "Palo exports nothing after a path outside the area; pass the last path that it gave"
        );
    }
    flag!(
        args.filled("properties").is_some() && !args.flag("base_only"),
        Caveat,
        "export-properties-of-totals",
        "Palo drops the properties of totals in an export; read them with /cell/values"
    );
    flag!(
        is_limited(call),
        Caveat,
        "export-reveals-filled",
        "Palo's export has an error row for each filled cell that the user may not read"
    );
    None
}

fn check_filter(call: &Call<'_>) -> Found {
    let mode = call.args.integer("mode").unwrap_or(0);
    let mut percentages = list::split(call.args.get("values").unwrap_or_default(), b':').skip(1);
    flag!(
        mode & ONLY_LEAVES != 0
            && (mode & PERCENTAGES != 0
                || percentages.any(|it| palomino_protocol::number::parse(it) > Some(0.0))),
        WrongData,
        "filter-leaves-by-percent",
        "Palo keeps every leaf for mode 256 with a percentage; list the leaves in area instead"
    );
    flag!(
        is_limited(call),
        Caveat,
        "filter-ignores-rights",
        "Palo filters by cells that the user may not read, and shows their values"
    );
    None
}
