//! The parameters that name cells: paths, lists of paths, and areas.

use std::hint::select_unpredictable;

use palomino_engine::{Area, Dimension, Space};
use palomino_protocol::{ElementId, Error, ErrorCode, Result, list, number};

use super::args::{self, Args, NO_ID};
use crate::limits::IDS_PER_REQUEST;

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
    mut unknown: impl FnMut(Error) -> Result<()>,
) -> Result<Vec<ElementId>> {
    let width = space.dimensions().len();
    check_count(args.get("paths").or(args.get("name_paths")).unwrap_or_default(), width)?;
    if let Some(text) = args.get("paths") {
        return Ok(id_paths(text, width));
    }
    let text =
        args.get("name_paths").ok_or_else(|| invalid("the call needs paths or name_paths"))?;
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
        end_path(&mut ids, start, width);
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
    let count = memchr::memchr_iter(b':', text).count() + usize::from(!text.is_empty());
    let (mut ids, mut rest) = (vec![NO_ID; count * width], text);
    for path in ids.chunks_mut(width) {
        if !take_path(&mut rest, path) {
            path.fill(NO_ID);
        }
    }
    ids
}

/// Takes ids up to a colon off the text, and says whether they were as many as the path has.
///
/// The lengths of ids cannot be foreseen, so nothing but the colon leads to a branch.
#[inline]
fn take_path(text: &mut &[u8], path: &mut [ElementId]) -> bool {
    const BAD: u64 = NO_ID as u64;
    let (mut place, mut id, mut digits, mut length) = (0, 0, 0, 0);
    let last = path.len() - 1;
    for &byte in text.iter().take_while(|&&byte| byte != b':') {
        path[place.min(last)] = (id | select_unpredictable(digits == 0, BAD, 0)) as ElementId;
        let (comma, digit) = (byte == b',', u64::from(byte.wrapping_sub(b'0')));
        let longer = (id * 10 + select_unpredictable(digit < 10, digit, BAD)).min(BAD);
        (id, digits) = (select_unpredictable(comma, 0, longer), usize::from(!comma));
        place += usize::from(comma);
        length += 1;
    }
    path[place.min(last)] = if digits == 0 { NO_ID } else { id as ElementId };
    *text = text.get(length + 1..).unwrap_or_default();
    place == last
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
