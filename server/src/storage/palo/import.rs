//! Adding the databases of a folder or zip to a model.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use palomino_engine::{Change, Database, Model, StatusChange};
use palomino_protocol::{CubeId, DatabaseId, Error, ObjectType, name};

use super::accounts::{Names, UNKNOWN};
use super::journal::Timeline;
use super::replay::Pending;
use super::rows::{Rows, Time};
use super::source::{LISTING, RENAMES, STRUCTURE, Source, database_name};
use super::structure::{Placement, Structure};
use super::{ImportError, Result, malformed, unreadable};

/// What becomes of the users and groups that a database gives rights to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accounts {
    /// They came with their `System`, under the same ids.
    Imported,
    /// Those that the server lacks are created, with no password and no role.
    Created,
    /// The rights of those that the server lacks are dropped.
    Existing,
}

/// One database on its way into a model.
pub struct Import<'a> {
    pub model: Model,
    pub folder: &'a str,
    pub placement: Placement,
    pub accounts: Accounts,
    pub names: Names,
    pub pending: Pending,
    /// How many cells and journal rows were about elements that are gone.
    pub skipped: usize,
}

/// The model with all that a database folder, data directory or backup holds.
pub fn import(mut model: Model, path: &Path, allow_empty_cubes: bool) -> Result<Model> {
    let source = &mut Source::open(path)?;
    let (ids, renames) = (database_ids(source)?, renames(source)?);
    let mut folders = source.databases();
    folders.sort_by_key(|folder| {
        let name = current_name(folder, &renames);
        (!is_system(folder), ids.get(name).copied().unwrap_or(u32::MAX))
    });
    let with_system = folders.iter().any(|folder| is_system(folder));
    let accounts = if with_system { Accounts::Imported } else { Accounts::Created };
    for folder in &folders {
        let name = current_name(folder, &renames);
        let listed = ids.get(name).copied().filter(|&id| id < u32::from(u16::MAX));
        let id = listed.unwrap_or(0).max(model.next_database_id());
        let id = if name::same(name, "Config") { Model::CONFIG } else { id };
        let import = Import::begin(model, source, folder, (id, name), accounts)?;
        model = import.finish(source, allow_empty_cubes)?;
    }
    saved(model, &renames, StatusChange::SaveAll)
        .map_err(|error| unreadable(&source.label(""), &error))
}

/// The model with the one database of a backup, under its old name unless it is given another.
pub fn restore(model: &Model, path: &Path, name: Option<&str>) -> Result<(Model, DatabaseId)> {
    let source = &mut Source::open(path)?;
    let (label, id) = (source.label(""), model.next_database_id());
    let folders: Vec<_> = source.databases().into_iter().filter(|one| !is_system(one)).collect();
    let [folder] = &folders[..] else {
        return Err(unreadable(&label, &"a backup holds one database besides System"));
    };
    let name = name.unwrap_or(database_name(folder));
    let import = Import::begin(model.clone(), source, folder, (id, name), Accounts::Existing)?;
    let model = saved(import.finish(source, false)?, &[], StatusChange::SaveDatabase(id));
    Ok((model.map_err(|error| unreadable(&label, &error))?, id))
}

fn saved(
    mut model: Model,
    renames: &[Rename],
    save: StatusChange,
) -> palomino_protocol::Result<Model> {
    model.relist_databases(renames)?;
    model.apply(&Change::Status(save))
}

fn is_system(folder: &str) -> bool {
    name::same(database_name(folder), "System")
}

/// The ids that a data directory gives its databases. Palo takes an unlisted one in all the same.
fn database_ids(source: &mut Source) -> Result<HashMap<String, DatabaseId>> {
    let mut ids = HashMap::new();
    if source.has(LISTING) {
        Rows::open(source, LISTING)?.each(|row| {
            if row.section() == "DATABASES" {
                ids.insert(row.text(1)?.to_owned(), row.id(0)?);
            }
            Ok(())
        })?;
    }
    Ok(ids)
}

/// A database's former name and its new one.
type Rename = (String, String);

/// Palo renames a database's folder only at its next start, and until then keeps this list.
fn renames(source: &mut Source) -> Result<Vec<Rename>> {
    let mut renames = Vec::new();
    if source.has(RENAMES) {
        let mut rows = Rows::open(source, RENAMES)?;
        while rows.advance()? {
            let name =
                |place| rows.text(place).map(str::to_owned).map_err(|error| rows.blame(error));
            renames.push((name(0)?, name(1)?));
        }
    }
    Ok(renames)
}

fn current_name<'a>(folder: &'a str, renames: &'a [Rename]) -> &'a str {
    let follow = |name, (old, new): &'a Rename| if name::same(name, old) { &new[..] } else { name };
    renames.iter().fold(database_name(folder), follow)
}

impl<'a> Import<'a> {
    /// Adds the structure as it was saved.
    fn begin(
        mut model: Model,
        source: &mut Source,
        folder: &'a str,
        (id, name): (DatabaseId, &str),
        accounts: Accounts,
    ) -> Result<Self> {
        let file = format!("{folder}/{STRUCTURE}");
        let structure = Structure::read(Rows::open(source, &file)?)?;
        let add = || {
            structure.check_size()?;
            match (is_system(folder), structure.database.kind == ObjectType::System) {
                (true, true) => return structure.add_accounts(&mut model),
                (false, false) => name::check_database(name)?,
                _ => return Err(malformed("only the folder System holds the system database")),
            }
            if id == Model::CONFIG {
                model.remove_config()?;
            }
            Ok((structure.add_to(&mut model, id, name)?, Names::new()))
        };
        let (placement, names) =
            add().map_err(|error: Error| unreadable(&source.label(&file), &error.message))?;
        let pending = Pending::Nothing;
        Ok(Self { model, folder, placement, accounts, names, pending, skipped: 0 })
    }

    /// Adds cells and rules, and replays the journals.
    ///
    /// A cube may have been saved later than the structure, so each cube's files are read when the
    /// replay reaches the time of their save.
    fn finish(mut self, source: &mut Source, allow_empty_cubes: bool) -> Result<Model> {
        let (mut saves, faults) = self.cube_files(source)?;
        let mut timeline = Timeline::open(source, self.folder)?;
        let label = source.label(self.folder);
        while let Some((time, cube, row)) = timeline.next()? {
            let exists = |&mut (_, cube): &mut (Time, CubeId)| self.cube(cube).is_some();
            let due = saves.partition_point(|&(saved, _)| saved <= time);
            for (_, cube) in saves.extract_if(..due, exists).collect::<Vec<_>>() {
                self.flush().map_err(|error| row.blame(error))?;
                self.load_cube(source, cube)?;
            }
            self.replay(cube, row).map_err(|error| row.blame(error))?;
        }
        self.flush().map_err(|error| unreadable(&label, &error.message))?;
        saves.iter().try_for_each(|&(_, cube)| self.load_cube(source, cube))?;
        let cubes = self.unread_cubes(source, &faults);
        if !cubes.is_empty() {
            if !allow_empty_cubes {
                return Err(ImportError::MissingCubes { database: label, cubes });
            }
            tracing::warn!("{label}: left empty: {}", cubes.join("; "));
        }
        if self.placement.database != Model::SYSTEM {
            let filled = self.model.fill_default_rights(self.placement.database);
            filled.map_err(|error| unreadable(&label, &error.message))?;
        }
        if self.skipped > 0 {
            tracing::warn!("{label}: left out {} values of elements that are gone", self.skipped);
        }
        Ok(self.model)
    }

    /// When each readable cube was saved, in that order, and what is wrong with the others' files.
    #[expect(clippy::type_complexity, reason = "a pair of lists")]
    fn cube_files(
        &self,
        source: &mut Source,
    ) -> Result<(Vec<(Time, CubeId)>, BTreeMap<CubeId, &'static str>)> {
        let (mut saves, mut faults) = (Vec::new(), BTreeMap::new());
        let start = format!("{}/database_CUBE_", self.folder);
        let id = |rest: &str| rest.strip_suffix(".csv").or(rest.strip_suffix(".bin"))?.parse().ok();
        let cubes: std::collections::BTreeSet<CubeId> =
            source.after(&start).filter_map(id).collect();
        for cube in cubes {
            let mut saved = |ending| {
                let file = self.cube_file(cube, ending);
                source.has(&file).then(|| save_time(Rows::open(source, &file)?)).transpose()
            };
            match (saved(".csv")?, saved(".bin").unwrap_or(None)) {
                (Some(text), binary) if binary <= Some(text) => saves.push((text, cube)),
                (Some(_), _) => drop(faults.insert(cube, "is older than its binary twin")),
                (None, _) => drop(faults.insert(cube, "is there only in binary")),
            }
        }
        saves.sort_unstable();
        Ok((saves, faults))
    }

    fn unread_cubes(&self, source: &Source, faults: &BTreeMap<CubeId, &str>) -> Vec<String> {
        let renumbered = &self.placement.cubes.0;
        let cubes =
            self.model.database(self.placement.database).into_iter().flat_map(Database::cubes);
        let describe = |cube: &palomino_engine::Cube| {
            let theirs = renumbered.iter().find(|pair| *pair.1 == cube.id()).map(|pair| *pair.0);
            let in_system = self.placement.database == Model::SYSTEM;
            let theirs = theirs.or((!in_system).then_some(cube.id()))?;
            let absent = !source.has(&self.cube_file(theirs, ".csv"));
            let fault = faults.get(&theirs).copied().or(absent.then_some("is missing"))?;
            Some(format!("cube {:?}, whose database_CUBE_{theirs}.csv {fault}", cube.name()))
        };
        cubes.filter_map(describe).collect()
    }

    pub fn cube_file(&self, cube: CubeId, ending: &str) -> String {
        format!("{}/database_CUBE_{cube}{ending}", self.folder)
    }

    /// Our id for a cube of the files, if the model has it by now.
    pub fn cube(&self, theirs: CubeId) -> Option<CubeId> {
        let ours = Some(self.placement.cubes.of(theirs)).filter(|&ours| ours != UNKNOWN)?;
        self.model.database(self.placement.database).ok()?.cube(ours).ok().map(|_| ours)
    }

    pub fn apply(&mut self, change: &Change) -> palomino_protocol::Result<()> {
        self.model = self.model.apply(change)?;
        Ok(())
    }
}

fn save_time(mut rows: Rows<'_>) -> Result<Time> {
    rows.advance()?;
    rows.time(0).map_err(|error| rows.blame(error))
}
