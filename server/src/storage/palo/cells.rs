//! The files of one cube: its cells and its rules.

use palomino_engine::{
    Activation, CellChange, CellKind, Change, ElementEdit, Model, Rule, RuleChange, RuleDraft,
    Space, Writes,
};
use palomino_protocol::{CubeId, DimensionId, ElementId, Result as Parsed, Value};

use super::accounts::{UNKNOWN, edit_system, hashed};
use super::import::{Accounts, Import};
use super::rows::Rows;
use super::source::Source;
use super::{Result, unreadable};

/// How many cells go into one change.
pub const BATCH_CELLS: usize = 1 << 14;

impl Import<'_> {
    /// Puts a cube into the state that its files describe.
    pub fn load_cube(&mut self, source: &mut Source, theirs: CubeId) -> Result<()> {
        let Some(cube) = self.cube(theirs) else { return Ok(()) };
        let file = self.cube_file(theirs, ".csv");
        let label = source.label(&file);
        let failed = |error: palomino_protocol::Error| unreadable(&label, &error.message);
        let (mut aliased, mut writes) = (UNKNOWN, Writes::default());
        // Palo fills a new `System` without saving it, so there an empty file means our defaults.
        let mut is_stale = true;
        if self.placement.database != Model::SYSTEM {
            self.clear_once(cube, &mut is_stale).map_err(failed)?;
        }
        Rows::open(source, &file)?.each(|row| {
            let value = match row.section() {
                "NUMERIC" => row.number(1)?.into(),
                "STRING" => row.text(1)?.into(),
                "ALIAS" if row.has(1) => return self.name(aliased, row.id(0)?, row.text(1)?),
                "ALIAS" => {
                    aliased = self.placement.dimensions.of(row.id(0)?);
                    return Ok(());
                }
                _ => return Ok(()),
            };
            self.clear_once(cube, &mut is_stale)?;
            row.append_ids(0, &mut writes.paths)?;
            writes.values.push(value);
            if writes.values.len() == BATCH_CELLS {
                self.write(cube, std::mem::take(&mut writes), Origin::CubeFile)?;
            }
            Ok(())
        })?;
        self.write(cube, writes, Origin::CubeFile).map_err(failed)?;
        self.load_rules(source, theirs, cube)
    }

    fn clear_once(&mut self, cube: CubeId, is_stale: &mut bool) -> Parsed<()> {
        if std::mem::take(is_stale) {
            self.apply(&Change::Cells(self.placement.database, cube, CellChange::ClearAll))?;
        }
        Ok(())
    }

    /// Notes the name that a user or group had under an id.
    fn name(&mut self, dimension: DimensionId, id: ElementId, name: &str) -> Parsed<()> {
        let mirror = self.model.database(self.placement.database)?.dimension(dimension)?;
        let original = self.model.database(Model::SYSTEM)?.dimension_named(mirror.name())?;
        if self.accounts == Accounts::Created && original.element_id(name).is_err() {
            self.apply(&edit_system(original.id(), vec![ElementEdit::text(name)]))?;
        }
        self.names.entry(dimension).or_default().insert(id, name.to_owned());
        Ok(())
    }

    /// Whether a dimension's ids must be looked up by name.
    pub fn translates(&self, dimension: DimensionId, origin: Origin) -> bool {
        let is_current = origin == Origin::Journal && self.accounts == Accounts::Imported;
        self.names.contains_key(&dimension)
            && (!is_current || self.placement.database == Model::SYSTEM)
    }

    /// Our id for an element that the files name by id.
    pub fn translate(&self, dimension: &palomino_engine::Dimension, id: ElementId) -> ElementId {
        let name = self.names.get(&dimension.id()).and_then(|names| names.get(&id));
        name.and_then(|name| dimension.elements().id_of(name)).unwrap_or(UNKNOWN)
    }

    /// Writes values, less those that Palo too would drop: it keeps cells of elements that are gone.
    pub fn write(&mut self, cube: CubeId, mut writes: Writes, origin: Origin) -> Parsed<()> {
        let database = self.model.database(self.placement.database)?;
        let space = Space::new(database, database.cube(cube)?)?;
        let (mut paths, values) =
            (std::mem::take(&mut writes.paths), std::mem::take(&mut writes.values));
        let (width, count) = (space.dimensions().len(), values.len());
        if paths.len() != count * width {
            return Err(super::malformed(format!("up to here, not every path has {width} ids")));
        }
        for (place, dimension) in space.dimensions().iter().enumerate() {
            if self.translates(dimension.id(), origin) {
                for id in paths.iter_mut().skip(place).step_by(width) {
                    *id = self.translate(dimension, *id);
                }
            }
        }
        for (path, value) in paths.chunks(width).zip(values) {
            let fits = match (space.kind(path), &value) {
                (Ok(CellKind::Text), Value::Text(_)) | (Ok(CellKind::Base), Value::Number(_)) => {
                    true
                }
                (Ok(CellKind::Consolidated), Value::Number(_)) => origin == Origin::Journal,
                _ => false,
            };
            if fits {
                writes.paths.extend_from_slice(path);
                let is_password = Model::is_password(database.id(), cube, path);
                writes.values.push(if is_password { hashed(&value)? } else { value });
            }
        }
        writes.locked.retain(|path| space.kind(path).is_ok());
        self.skipped += count - writes.values.len();
        self.apply(&Change::Cells(self.placement.database, cube, writes.into()))
    }

    fn load_rules(&mut self, source: &mut Source, theirs: CubeId, cube: CubeId) -> Result<()> {
        let file = self.cube_file(theirs, "_rules.csv");
        if !source.has(&file) {
            return Ok(());
        }
        let (mut rules, mut next_id) = (Vec::new(), 0);
        Rows::open(source, &file)?.each(|row| {
            if row.section() == "RULES INFO" {
                next_id = row.id(0).map_or(0, |highest| highest.saturating_add(1));
                return Ok(());
            }
            let (id, mut draft) = (row.id(0)?, draft(row, 1, 5)?);
            draft.time = row.id(4)?.into();
            if draft.active {
                draft.definition = self.renumbered(&draft.definition);
            }
            let position = if row.has(6) { row.number(6)? } else { rules.len() as f64 + 1.0 };
            rules.push(Rule { id, position, draft });
            Ok(())
        })?;
        let inactive: Vec<_> =
            rules.iter().filter(|rule| !rule.draft.active).map(|rule| rule.id).collect();
        let restored = self.restore_rules(cube, rules, next_id).and_then(|()| {
            // Palo parses inactive rules too as it loads them, and then shows their canonical text.
            let switches = [Activation::On, Activation::Off].into_iter();
            switches.filter(|_| !inactive.is_empty()).try_for_each(|switch| {
                let change = RuleChange::Activate(inactive.clone(), switch);
                self.apply(&Change::Rules(self.placement.database, cube, change))
            })
        });
        restored.map_err(|error| unreadable(&source.label(&file), &error.message))
    }

    /// Puts rules in place. As in Palo, one that does not compile is kept, inactive.
    pub fn restore_rules(&mut self, cube: CubeId, rules: Vec<Rule>, next_id: u32) -> Parsed<()> {
        if rules.is_empty() && next_id == 0 {
            return Ok(());
        }
        let (id, given) = (self.placement.database, rules.clone());
        self.apply(&Change::Rules(id, cube, RuleChange::Restore { rules, next_id }))?;
        let database = self.model.database(id)?;
        let (cube, notation) = (database.cube(cube)?, palomino_engine::Notation::Ids);
        for rule in given.iter().filter(|rule| rule.draft.active) {
            if !cube.rules().get(rule.id, &Space::new(database, cube)?, notation)?.draft.active {
                let (id, cube) = (rule.id, cube.name());
                tracing::warn!(
                    "{}: rule {id} of {cube:?} does not compile, and is off",
                    self.folder
                );
            }
        }
        Ok(())
    }

    /// A rule's text with our ids for the dimensions in its areas, such as the 19 of `{19:1}`.
    fn renumbered(&self, text: &str) -> String {
        let (mut out, mut quote) = (String::new(), None);
        for piece in text.split_inclusive(|next: char| !next.is_ascii_digit()) {
            let theirs = piece.strip_suffix([':', '@']).and_then(|id| id.parse().ok());
            match theirs.filter(|_| quote.is_none() && out.ends_with(['{', ','])) {
                Some(id) => {
                    out += &self.placement.dimensions.of(id).to_string();
                    out.extend(piece.chars().next_back());
                }
                None => out += piece,
            }
            quote = match (quote, piece.chars().next_back()) {
                (None, last @ Some('"' | '\'')) => last,
                (open, last) => open.filter(|_| open != last),
            };
        }
        out
    }
}

/// Where values come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    CubeFile,
    Journal,
}

/// A rule's text, external id and comment from three fields, and its switch from another.
pub fn draft(row: &Rows<'_>, first: usize, active: usize) -> Parsed<RuleDraft> {
    Ok(RuleDraft {
        definition: row.text(first)?.into(),
        external_id: row.text(first + 1)?.into(),
        comment: row.text(first + 2)?.into(),
        time: 0,
        active: !row.has(active) || row.id(active)? != 0,
    })
}
