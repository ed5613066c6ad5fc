//! Cloning a database.

use std::collections::HashMap;
use std::sync::mpsc;

use palomino_client::{Client, Cube, Database, Elements, Error, ErrorCode, ObjectType, Result};
use palomino_protocol::{Value, name};

use super::cells::{self, Cells, Translation};
use super::outline::{Outline, is_made, is_mirror};
use super::{Slice, both, elements};
use crate::scratch::Scratch;

const CELLS_PER_WRITE: usize = 25_000;

/// What to copy, and where to.
#[derive(Clone, Debug, Default)]
pub struct CopyOptions {
    /// The name of the copy, if it is not the original's.
    pub name: Option<String>,
    /// Whether a database of that name is replaced. It stays until the copy is whole.
    pub overwrite: bool,
    /// The part to copy.
    pub slice: Slice,
}

/// What a copy has made.
#[derive(Clone, Debug)]
pub struct Copied {
    /// The new database.
    pub database: Database,
    /// Its dimensions, without Palo's own.
    pub dimensions: usize,
    /// Its cubes, without Palo's own.
    pub cubes: usize,
    /// The rules of all cubes.
    pub rules: usize,
    /// The cells written, attributes and rights included.
    pub cells: u64,
    /// Rights and private subsets of groups and users that the other server lacks.
    pub left_out: u64,
}

/// Copies a database to a server, whole or not at all. Numbers keep the 15 digits that Palo prints.
pub fn copy(source: &Database, to: &Client, options: &CopyOptions) -> Result<Copied> {
    let name = options.name.as_ref().unwrap_or(&source.name);
    name::check_database(name)?;
    options.slice.check(source)?;
    let replaced = to.find_database(name)?;
    if source.kind == ObjectType::System || replaced.as_ref().is_some_and(|it| it.id < 2) {
        return Err(Error::Refused("System and Config belong to their server".to_owned()));
    }
    let scratch = match &replaced {
        None => Scratch::named(to, name, source.kind)?,
        Some(_) if options.overwrite => Scratch::random(to, "copy", source.kind)?,
        Some(_) => {
            let message =
                format!("{} has a database {name}; give --as NAME, or --overwrite", to.url());
            return Err(ErrorCode::DatabaseNameInUse.because(message).into());
        }
    };
    let mut copied = fill(source, &scratch.database, &options.slice)?;
    copied.database = match replaced {
        Some(replaced) => take_over(scratch, replaced, name)?,
        None => scratch.keep(),
    };
    Ok(copied)
}

fn fill(source: &Database, target: &Database, slice: &Slice) -> Result<Copied> {
    let here = Outline::fetch(source, slice)?;
    let dimensions: Vec<_> = here.dimensions.iter().filter(|(it, _)| is_made(it.kind)).collect();
    for (dimension, _) in &dimensions {
        target.create_dimension(&dimension.name, dimension.kind)?;
    }
    let bare = Outline::fetch(target, slice)?;
    for (dimension, all) in
        here.dimensions.iter().filter(|(it, all)| !is_mirror(it) && !all.is_empty())
    {
        let twin =
            bare.dimension(&dimension.name).ok_or_else(|| lacks("dimension", &dimension.name))?;
        elements::copy(all, twin).map_err(within(&dimension.name))?;
    }
    let cubes: Vec<_> = here.cubes.iter().filter(|cube| is_made(cube.kind)).collect();
    for cube in &cubes {
        let names: Vec<_> = here.axes(cube)?.into_iter().map(Elements::dimension).collect();
        target.create_cube(&cube.name, &names, cube.kind).map_err(within(&cube.name))?;
    }
    let (database, dimensions, cubes) = (target.clone(), dimensions.len(), cubes.len());
    let mut copied = Copied { database, dimensions, cubes, rules: 0, cells: 0, left_out: 0 };

    // Rights come last, since they may shut out the user who copies.
    let (there, mut cubes) =
        (Outline::fetch(target, slice)?, here.cubes.iter().collect::<Vec<_>>());
    cubes.sort_by_key(|cube| cube.kind == ObjectType::System);
    for cube in cubes {
        let (axes, rules) = (here.axes(cube)?, cube.rules()?);
        let Some(twin) = there.cube(&cube.name) else {
            if cube.filled_count == 0 && rules.is_empty() {
                continue;
            }
            return Err(lacks("cube", &cube.name));
        };
        let ends = [(cube, &axes[..]), (twin, &there.axes(twin)?)];
        copy_cells(ends, slice, &mut copied).map_err(within(&cube.name))?;
        for rule in rules {
            twin.add_rule(&rule).map_err(within(&format!("rule {} of {}", rule.id, cube.name)))?;
            copied.rules += 1;
        }
    }
    Ok(copied)
}

/// Writes each block while the next is read.
fn copy_cells(
    [(cube, from), (twin, to)]: [(&Cube, &[&Elements]); 2],
    slice: &Slice,
    copied: &mut Copied,
) -> Result<()> {
    // A new database has a few settings and rights of its own, and may refuse to have them set.
    let preset = if twin.filled_count > 0 {
        Cells::fetch(twin, slice.area(twin, to))?
    } else {
        Cells::default()
    };
    let mut preset: HashMap<_, _> = preset.iter().collect();
    let (translation, mut buffer) = (Translation::new(from, to), Vec::new());
    let (sender, blocks) = mpsc::sync_channel::<Cells>(1);
    let write = move || blocks.into_iter().try_for_each(|block| block.write(twin));
    let read = move || {
        let send =
            |block| sender.send(block).map_err(|_| Error::Refused("a write failed".to_owned()));
        let mut block = Cells::default();
        cells::each(cube, slice.area(cube, from), |path, value| {
            if matches!(value, Value::Number(number) if !number.is_finite()) {
                let cell = cells::names(from, path);
                return Err(Error::Refused(format!(
                    "the cell {cell} holds no finite number; mend it"
                )));
            }
            match translation.translate(path, &mut buffer) {
                None if is_made(cube.kind) => {
                    return Err(Error::Refused(
                        "its dimensions changed during the copy".to_owned(),
                    ));
                }
                None => copied.left_out += 1,
                Some(path) if !preset.is_empty() && preset.remove(path) == Some(&value) => {}
                Some(path) => {
                    block.push(path, value);
                    copied.cells += 1;
                }
            }
            if block.values.len() < CELLS_PER_WRITE {
                Ok(())
            } else {
                send(std::mem::take(&mut block))
            }
        })?;
        let back = Translation::new(to, from);
        for path in preset.into_keys().filter(|path| back.translate(path, &mut buffer).is_some()) {
            block.push(path, Value::from(""));
        }
        send(block)
    };
    let (written, read) = both(write, read);
    written.and(read)
}

/// Puts the copy in the place of a database, under the limits that `System` had for that one.
fn take_over(scratch: Scratch, replaced: Database, name: &str) -> Result<Database> {
    let client = replaced.client().clone();
    let rights = client.database("System")?.cube("#_GROUP_DATABASE_DATA")?;
    let column = |name: &str| rights.dimensions()?.last().map(|it| it.element(name)).transpose();
    if let (Some(old), Some(new)) = (column(&replaced.name)?, column(&scratch.database.name)?) {
        let mut limits = Cells::fetch(&rights, vec![None, Some(vec![old.id])])?;
        limits.paths.iter_mut().skip(1).step_by(2).for_each(|id| *id = new.id);
        limits.write(&rights)?;
    }
    // From here on the copy may be the only database with this data.
    let copy = scratch.keep();
    let rename = || client.request("/database/rename", &copy.query().text("new_name", name));
    let place = format!("replacing {name} with the finished copy, which is named {}", copy.name);
    replaced.delete().and_then(|()| rename()).map_err(within(&place))?;
    client.database(name)
}

fn lacks(noun: &str, name: &str) -> Error {
    Error::Refused(format!("the other server keeps no {noun} {name}"))
}

fn within(object: &str) -> impl FnOnce(Error) -> Error {
    move |error| Error::Refused(format!("{object}: {error}"))
}
