//! The calls under `/dimension/`.

use palomino_engine::{Database, DatabaseChange, Dimension, ElementEdit, ElementRights};
use palomino_protocol::{ElementId, ErrorCode, Result, list};

use super::{Call, Reply, args};

pub fn info(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    Ok(describe(call, database, dimension))
}

pub fn cubes(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    let shown = database.cubes_over(dimension.id()).filter(|cube| {
        call.args.shows(cube.kind(), "show_info") && call.rights.lists_cube(database, cube)
    });
    Reply::about_database(database).cubes(call, database, shown)
}

pub fn element(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    let position = call.args.integer("position").unwrap_or(0);
    let element = dimension.elements().at(position).ok_or_else(|| {
        let message = format!("dimension {:?} has no position {position}", dimension.name());
        ErrorCode::InvalidPosition.because(message)
    })?;
    call.rights.elements(database, dimension).check_visible(element.id())?;
    Ok(Reply::about_dimension(dimension).elements(call, dimension, &[element.id()]))
}

pub fn elements(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    let rights = call.rights.elements(database, dimension);
    let ids = listed_ids(call, dimension, &rights)?;
    let mut limit =
        list::split(call.args.get("limit").unwrap_or_default(), b',').map(args::integer);
    let mut start = limit.next().unwrap_or(0) as usize;
    let count = limit.next().unwrap_or(u32::MAX) as usize;
    let mut reply = Reply::about_dimension(dimension);
    if count == 0 {
        reply.rows.verbatim(format!("{}\n", ids.len()).as_bytes());
        return Ok(reply);
    }
    if call.args.flag("mode") && call.args.get("parent").is_none() {
        let some_are_hidden = ids.len() < dimension.elements().len();
        reply.rows.integer(u32::from(some_are_hidden)).end();
    }
    if let Some(wanted) = call.args.id("element") {
        let found = (start..ids.len()).find(|&at| ids[at] == wanted);
        let missing = || {
            ErrorCode::ElementNotFound
                .because(format!("the element {wanted} is not in that part of the list"))
        };
        let at = if start <= ids.len() { found.ok_or_else(missing)? } else { start };
        start = at / count * count;
        reply.rows.integer(start as u32).end();
    }
    let rest = ids.get(start..).unwrap_or_default();
    Ok(reply.elements(call, dimension, &rest[..count.min(rest.len())]))
}

/// Of the elements that are not hidden: all, the roots, or the children of one.
fn listed_ids(
    call: &Call<'_>,
    dimension: &Dimension,
    rights: &ElementRights<'_>,
) -> Result<Vec<ElementId>> {
    let elements = dimension.elements();
    let mut ids: Vec<_> = match call.args.get("parent") {
        None => elements.ids().collect(),
        Some([]) => elements
            .iter()
            .filter(|element| element.parents().iter().all(|&parent| rights.hides(parent)))
            .map(|root| root.id())
            .collect(),
        Some(parent) => {
            let parent = dimension.element(args::id(parent))?;
            rights.check_visible(parent.id())?;
            parent.children().iter().map(|&(child, _)| child).collect()
        }
    };
    if rights.hides_any() {
        ids.retain(|&id| !rights.hides(id));
    }
    Ok(ids)
}

pub fn create(call: &Call<'_>) -> Result<Reply> {
    let (database, name) = (call.database()?, new_name(call)?);
    let change =
        DatabaseChange::CreateDimension { name: name.clone(), kind: call.args.object_type() };
    let database = call.restructure(database, change)?;
    Ok(describe(call, &database, database.dimension_named(&name)?))
}

pub fn rename(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    let database = call
        .restructure(database, DatabaseChange::RenameDimension(dimension.id(), new_name(call)?))?;
    Ok(describe(call, &database, database.dimension(dimension.id())?))
}

pub fn clear(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    let edit =
        call.args.integer("type").filter(|&kind| kind != 0).map_or(ElementEdit::Clear, |kind| {
            let doomed =
                dimension.elements().iter().filter(|element| element.kind().number() == kind);
            ElementEdit::Destroy(doomed.map(|element| element.id()).collect())
        });
    let database =
        call.restructure(database, DatabaseChange::Elements(dimension.id(), vec![edit]))?;
    Ok(describe(call, &database, database.dimension(dimension.id())?))
}

pub fn destroy(call: &Call<'_>) -> Result<Reply> {
    let (database, dimension) = call.dimension()?;
    let database = call.restructure(database, DatabaseChange::DestroyDimension(dimension.id()))?;
    Ok(Reply::about_database(&database).done())
}

fn new_name(call: &Call<'_>) -> Result<String> {
    args::utf8(call.args.required("new_name")?, ErrorCode::InvalidDimensionName).map(str::to_owned)
}

fn describe(call: &Call<'_>, database: &Database, dimension: &Dimension) -> Reply {
    Reply::about_dimension(dimension).dimensions(call, database, [dimension])
}
