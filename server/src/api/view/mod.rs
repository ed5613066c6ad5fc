//! `/view/calculate`.

mod fields;
mod subset;

use palomino_engine::{AxisPart, Cube, Database, Member, Sheet, Subset, View};
use palomino_protocol::{ErrorCode, Params, Query, Result, list};

use super::args::Args;
use super::cell_rows::CellRows;
use super::{Call, Reply};
use fields::{Fields, split};

pub fn calculate(call: &Call<'_>) -> Result<Reply> {
    let database = call.database()?;
    let cube = call.args.id("cube").map(|_| call.cube()).transpose()?.map(|(_, cube)| cube);
    let given = |name| {
        let refusal = || ErrorCode::InvalidCoordinates.because(format!("the call needs {name}"));
        call.args.get(name).map(|text| split(text, b'$')).ok_or_else(refusal)
    };
    let (subsets, axes) = (given("view_subsets")?, given("view_axes")?);
    let (mut view, mut handles) =
        (View { cube: cube.map(Cube::id), ..View::default() }, Vec::new());
    if subsets.len() > MOST_SUBSETS || axes.len() > MOST_SUBSETS {
        let message = format!("a view has at most {MOST_SUBSETS} subsets, and as many axes");
        return Err(ErrorCode::InvalidCoordinates.because(message));
    }
    for group in subsets {
        let mut fields = Fields::new(group);
        handles.push(fields.text()?);
        view.subsets.push(subset::read(&mut fields, database)?);
    }
    view.axes = axes.into_iter().map(|group| axis(group, &handles)).collect::<Result<_>>()?;

    let sheet = call.model.view(database.id(), &view, call.rights)?;
    let mut reply = Reply::about_server(call.model);
    for (nth, (parts, tuples)) in view.axes.iter().zip(&sheet.axes).enumerate() {
        if !parts.is_empty() {
            reply.rows.verbatim(format!("[Axis {nth}]\n").as_bytes());
        }
        for (part, &at) in parts.iter().cycle().zip(tuples) {
            let (subset, members) = (&view.subsets[part.subset], &sheet.members[part.subset]);
            write_member(&mut reply, database, subset, &members[at])?;
        }
    }
    if let Some(cube) = cube {
        reply.rows.verbatim(b"[Area]\n");
        reply.rows.verbatim(&cell_rows(call, database, cube, &sheet)?);
    }
    Ok(reply)
}

/// A cube can have no more dimensions than this.
const MOST_SUBSETS: usize = palomino_engine::limits::DIMENSIONS_PER_CUBE;

/// Each part is `handle;parent handle;calculation;suppress zeros`. Palo applies no calculation.
fn axis(group: &[u8], handles: &[String]) -> Result<Vec<AxisPart>> {
    let (mut fields, mut parts) = (Fields::new(group), Vec::<AxisPart>::new());
    while fields.remaining() >= 3 && parts.len() < MOST_SUBSETS {
        let unknown = |handle: &str| {
            let message =
                format!("no subset, or none earlier on the axis, has the handle {handle:?}");
            ErrorCode::IdNotFound.because(message)
        };
        let (handle, parent, _) = (fields.text()?, fields.filled()?, fields.text()?);
        let subset =
            handles.iter().position(|own| *own == handle).ok_or_else(|| unknown(&handle))?;
        let parent = parent.map(|parent| {
            parts
                .iter()
                .position(|part| handles[part.subset] == parent)
                .ok_or_else(|| unknown(&parent))
        });
        let (parent, suppress_zeros) = (parent.transpose()?, fields.integer()? == Some(1));
        parts.push(AxisPart { subset, parent, suppress_zeros });
    }
    Ok(parts)
}

fn write_member(
    reply: &mut Reply,
    database: &Database,
    subset: &Subset,
    member: &Member,
) -> Result<()> {
    let element = database.dimension(subset.dimension)?.element(member.id)?;
    crate::api::reply::write_element(&mut reply.rows, element, member.indent, member.depth);
    reply.rows.end();
    match &member.alias {
        Some(alias) => reply.rows.text(alias),
        None => reply.rows.empty(),
    };
    let path = member.path.iter().copied();
    reply.rows.field(|out| list::write_joined(out, path, b'/', list::write_id)).end();
    Ok(())
}

/// The rows of `/cell/area` with rule and lock information, and the properties named in `view_area`.
fn cell_rows(call: &Call<'_>, database: &Database, cube: &Cube, sheet: &Sheet) -> Result<Vec<u8>> {
    let mut properties = Vec::new();
    for name in Fields::new(call.args.get("view_area").unwrap_or_default()).list()? {
        properties
            .push(database.dimension_named("#_CELL_PROPERTIES_")?.element_id(&name)?.to_string());
    }
    let columns = Query::new().integer("show_rule", 1).integer("show_lock_info", 1);
    let columns = columns.text("properties", &properties.join(","));
    let args = &Args::new(Params::parse(columns.as_bytes()));
    let reader = call.rights.reader(database, cube)?;
    let mut rows = CellRows::new(&Call { args, ..*call }, (database, cube), &reader, true)?;
    for (path, cell) in &sheet.cells {
        rows.cell(path, cell);
    }
    Ok(rows.finish()?.rows.into_bytes())
}
