//! Loading a dimension, as tPaloDimension does: read, plan, refuse or report, and only then write.

mod apply;
mod options;
mod plan;
mod read;
mod report;
mod shape;
mod values;
mod wanted;

use palomino_protocol::{ErrorCode, ObjectType, name};
use palomino_table::Source;

pub use options::{Action, Layout, LeafType, Mode, Options, PerColumn};
pub use report::{Change, Report};

use super::{Loss, Observer, check_kind, commit_size};
use crate::error::refuse;
use crate::nearest::listed;
use crate::{Attributes, Database, Dimension, Elements, Result};
use plan::Plan;

/// Makes the dimension `name` hold the elements, links and attributes of a source.
///
/// The whole source is checked before the first write, and only what differs is written. So a load
/// that fails on the way is mended by running it again.
pub fn load_dimension(
    database: &Database,
    name: &str,
    source: Source,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Report> {
    options.check()?;
    let (kept, doomed) = match find(database, name, options)? {
        found if options.action == Action::Recreate => (None, found),
        found => (found, None),
    };
    let existing = match &kept {
        Some(dimension) => dimension.elements()?,
        None => Elements::new(name, Vec::new()),
    };
    let stored = kept.as_ref().map_or(Ok(Attributes::default()), Dimension::attributes)?;
    let wanted = read::read(source, options, &stored.names, observer)?;
    let empties = match &doomed {
        Some(dimension) => dimension.element_count > 0,
        None => (options.prune || options.prune_links) && !existing.is_empty(),
    };
    if wanted.elements.is_empty() && empties && !options.allow_empty {
        refuse!(
            "{} holds no elements, so this would empty {name}; give --allow-empty if that is meant",
            wanted.source
        );
    }

    let plan = Plan::new(&wanted, &existing, options)?;
    let assignments = values::changed(&plan, &stored)?;
    let mut report = Report::new(&plan, &assignments, options.dry_run);
    report.is_new = kept.is_none();
    if let Some(dimension) = &kept {
        report.losses = plan.at_stake().losses(dimension, &existing)?;
    }
    let mut allowed = check_losses(&plan, &report.losses, options);
    if let Some(dimension) = &doomed {
        report.deleted = dimension.element_count.into();
        let whole =
            |cube: crate::Cube| Loss { cube: cube.name, element: None, cells: cube.filled_count };
        report.losses = dimension.cubes()?.into_iter().map(whole).collect();
        allowed = if options.cascade { Ok(()) } else { dimension.refuse_if_used() };
    }
    if options.dry_run {
        return Ok(Report { refusal: allowed.err().map(|error| error.to_string()), ..report });
    }
    allowed?;

    let kind = options.dimension_type.or(doomed.as_ref().map(|dimension| dimension.kind));
    let kind = kind.filter(|&kind| kind == ObjectType::UserInfo).unwrap_or_default();
    doomed.map(Dimension::delete_with_cubes).transpose()?;
    let dimension = kept.map_or_else(|| database.create_dimension(name, kind), Ok)?;
    let commit_size = commit_size(options.commit_size);
    if !report.losses.is_empty() {
        apply::clear_hidden_numbers(&dimension, &plan)?;
    }
    let ids = apply::apply(&dimension, &plan, commit_size)?;
    values::write(&dimension, &plan, &assignments, &ids, commit_size)?;
    Ok(report)
}

/// The dimension as it is now, if the action allows for that.
fn find(database: &Database, name: &str, options: &Options) -> Result<Option<Dimension>> {
    let needed = options.action == Action::None
        || options.dimension_type == Some(ObjectType::System)
        || shape::common_traits(options).mode == Mode::Delete;
    let found =
        if needed { Some(database.dimension(name)?) } else { database.find_dimension(name)? };
    match &found {
        None => name::check_dimension(name)?,
        Some(dimension) if options.action == Action::Create => {
            let message =
                format!("{} exists, which --action create does not allow", dimension.name);
            return Err(ErrorCode::DimensionNameInUse.because(message).into());
        }
        // As in Talend, the type Attribute also finds normal dimensions.
        Some(dimension)
            if dimension.kind == ObjectType::Normal
                && options.dimension_type == Some(ObjectType::Attribute) => {}
        Some(dimension) => check_kind(&dimension.name, dimension.kind, options.dimension_type)?,
    }
    Ok(found)
}

fn check_losses(plan: &Plan<'_>, losses: &[Loss], options: &Options) -> Result<()> {
    let unasked: Vec<String> = (losses.iter())
        .filter_map(|loss| Some((loss, loss.element.as_ref()?)))
        .filter(|(_, element)| !options.allow_loss && !plan.is_removed_by_mode(element))
        .map(|(loss, element)| format!("'{element}' ({} in {})", loss.cells, loss.cube))
        .collect();
    if !unasked.is_empty() {
        refuse!(
            "this load would erase the stored cells of {}, so nothing was changed; --dry-run shows \
             why, and --allow-loss goes ahead",
            listed(unasked)
        );
    }
    Ok(())
}
