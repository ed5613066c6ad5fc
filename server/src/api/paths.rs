//! The parameters that name cells: paths, lists of paths, and areas.

use palomino_engine::{Area, Dimension, Space};
use palomino_protocol::{ElementId, Error, ErrorCode, Result, list, number};

use super::args::{self, Args, NO_ID};
use crate::cores;
use crate::limits::IDS_PER_REQUEST;

/// A list of this length takes longer to read than a thread takes to wake.
pub const SHARED_BYTES: usize = 32 << 10;

/// The cell that `path` or `name_path` names.
pub fn path(args: &Args<'_>, space: &Space<'_>) -> Result<Option<Vec<ElementId>>> {
    path_in(args, ["path", "name_path"], space)
}

/// The cell that one parameter names by ids, or another by names.
pub fn path_in(
    args: &Args<'_>,
    [ids, names]: [&str; 2],
    space: &Space<'_>,
) -> Result<Option<Vec<ElementId>>> {
    let path: Vec<_> = if let Some(ids) = args.filled(ids) {
        let ids = list::split(ids, b',').map(number::parse_id).collect::<Option<_>>();
        ids.ok_or_else(|| invalid("a path is a list of element ids"))?
    } else if let Some(names) = args.filled(names) {
        let names = list::split_terminated(names, b',');
        space.check_width(names.clone().count())?;
        space
            .dimensions()
            .iter()
            .zip(names)
            .map(|(dimension, name)| by_name(dimension, name))
            .collect::<Result<_>>()?
    } else {
        return Ok(None);
    };
    space.kind(&path)?;
    Ok(Some(path))
}

pub fn required_path(args: &Args<'_>, space: &Space<'_>) -> Result<Vec<ElementId>> {
    path(args, space)?.ok_or_else(|| invalid("the call needs path or name_path"))
}

/// The cells that `paths` or `name_paths` lists, end to end.
///
/// A path of the wrong length, or with an unknown name, holds [`NO_ID`]; `unknown` hears of the name.
pub fn paths(
    args: &Args<'_>,
    space: &Space<'_>,
    unknown: impl Fn(Error) -> Result<()> + Sync,
) -> Result<Vec<ElementId>> {
    let (width, by_id) = (space.dimensions().len(), args.get("paths"));
    let text = by_id.or(args.get("name_paths"));
    let text = text.ok_or_else(|| invalid("the call needs paths or name_paths"))?;
    check_count(text, width)?;
    let read = |text: &[u8]| match by_id {
        Some(_) => Ok(id_paths(text, width)),
        None => name_paths(text, space, &unknown),
    };
    let Some((front, back)) = halves(text) else { return read(text) };
    let (front, back) = cores::both(true, || read(front), || Some(read(back)));
    let mut ids = front?;
    ids.extend(back.transpose()?.unwrap_or_default());
    Ok(ids)
}

/// A long list, cut at a colon that has a path on both sides.
fn halves(paths: &[u8]) -> Option<(&[u8], &[u8])> {
    let middle = (paths.len() >= SHARED_BYTES).then_some(paths.len() / 2)?;
    let cuts =
        |bytes: &[u8]| matches!(bytes, &[before, b':', after] if before != b':' && after != b':');
    let colon = middle + 1 + paths[middle..].windows(3).position(cuts)?;
    Some((&paths[..colon], &paths[colon + 1..]))
}

fn name_paths(
    text: &[u8],
    space: &Space<'_>,
    unknown: impl Fn(Error) -> Result<()>,
) -> Result<Vec<ElementId>> {
    let mut ids = Vec::new();
    for names in list::split_terminated(text, b':') {
        let start = ids.len();
        for (place, name) in list::split_terminated(names, b',').enumerate() {
            let id = space
                .dimensions()
                .get(place)
                .map_or(Ok(NO_ID), |dimension| by_name(dimension, name));
            ids.push(id.or_else(|error| unknown(error).map(|()| NO_ID))?);
        }
        end_path(&mut ids, start, space.dimensions().len());
    }
    Ok(ids)
}

/// Even an empty path takes room for all its ids.
fn check_count(paths: &[u8], width: usize) -> Result<()> {
    let most = IDS_PER_REQUEST / width.max(1);
    if paths.len() >= most && memchr::memchr_iter(b':', paths).count() >= most {
        let message =
            format!("a call lists at most {most} cells of this cube; send smaller batches");
        return Err(ErrorCode::TooManyCells.because(message));
    }
    Ok(())
}

fn id_paths(text: &[u8], width: usize) -> Vec<ElementId> {
    let mut ids = Vec::with_capacity((memchr::memchr_iter(b':', text).count() + 1) * width + 1);
    let mut start = 0;
    list::each_id(text, |id, ends_group| {
        // A path that is too long needs no more room than it takes to see that.
        if ids.len() <= start + width {
            ids.push(id.unwrap_or(NO_ID));
        }
        if ends_group {
            end_path(&mut ids, start, width);
            start += width;
        }
    });
    ids
}

#[inline]
fn end_path(ids: &mut Vec<ElementId>, start: usize, width: usize) {
    if ids.len() != start + width {
        ids.truncate(start);
        ids.resize(start + width, NO_ID);
    }
}

/// The cells that `locked_paths` lists.
pub fn locked(args: &Args<'_>) -> Vec<Vec<ElementId>> {
    let paths = list::split(args.get("locked_paths").unwrap_or_default(), b':');
    paths.map(|path| list::split(path, b',').map(args::id).collect()).collect()
}

/// The area that `area` or `name_area` gives. `*` or an empty list stands for all elements.
pub fn area(args: &Args<'_>, space: &Space<'_>) -> Result<Option<Area>> {
    let by_id = args.get("area");
    let Some(text) = by_id.or(args.get("name_area")) else { return Ok(None) };
    let text = text.strip_suffix(b",").filter(|_| by_id.is_none()).unwrap_or(text);
    let lists = text.split(|&byte| byte == b',');
    space.check_width(if text.is_empty() { 0 } else { lists.clone().count() })?;
    let area = space.dimensions().iter().zip(lists).map(|(dimension, items)| match items {
        b"" | b"*" => Ok(dimension.elements().ids().collect()),
        _ if by_id.is_some() => Ok(list::split(items, b':').map(args::id).collect()),
        _ => list::split_terminated(items, b':').map(|name| by_name(dimension, name)).collect(),
    });
    area.collect::<Result<_>>().map(Some)
}

#[inline]
fn by_name(dimension: &Dimension, name: &[u8]) -> Result<ElementId> {
    dimension.element_id(args::utf8(name, ErrorCode::ElementNotFound)?)
}

fn invalid(message: &str) -> Error {
    ErrorCode::InvalidCoordinates.because(message)
}
