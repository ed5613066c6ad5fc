//! The commands of a cube's journal.

use palomino_engine::{
    Activation, Area, Cell, CellChange, CellCopy, Change, GoalSeek, Model, Notation, Rule,
    RuleChange, Sharing, Space, Writes,
};
use palomino_protocol::{CubeId, ElementId, Result, SplashMode, Value};

use super::super::accounts::DATABASES;
use super::super::cells::{BATCH_CELLS, Origin, draft};
use super::{ARGUMENTS, Import, Pending, Rows, malformed, unknown};

const FIRST: usize = ARGUMENTS;
const SECOND: usize = ARGUMENTS + 1;

impl Import<'_> {
    pub(super) fn replay_cube(
        &mut self,
        cube: CubeId,
        command: &str,
        row: &Rows<'_>,
    ) -> Result<()> {
        if matches!(command, "SET_DOUBLE" | "SET_STRING") {
            let write = if command == "SET_DOUBLE" { number(row) } else { self.text(cube, row) };
            return self.gather(cube, write?);
        }
        self.flush()?;
        let change = match command {
            "CLEAR_CELLS" => CellChange::ClearAll,
            "CLEAR_AREA" => CellChange::Clear(self.area(cube, row.id_lists(FIRST, b',', b':')?)?),
            "COPY_VALUES" => self.copy(cube, row)?.into(),
            "CELL_GOALSEEK" => self.goal_seek(cube, row)?.into(),
            _ => return self.replay_rule(cube, command, row),
        };
        self.apply(&Change::Cells(self.placement.database, cube, change))
    }

    fn gather(&mut self, cube: CubeId, write: Writes) -> Result<()> {
        match &mut self.pending {
            Pending::Writes(written, all)
                if (*written, all.splash, all.add) == (cube, write.splash, write.add)
                    && all.locked == write.locked
                    && all.values.len() < BATCH_CELLS =>
            {
                all.paths.extend(write.paths);
                all.values.extend(write.values);
            }
            _ => {
                self.flush()?;
                self.pending = Pending::Writes(cube, write);
            }
        }
        Ok(())
    }

    fn text(&self, cube: CubeId, row: &Rows<'_>) -> Result<Writes> {
        let (path, database) = (row.ids(FIRST)?, self.model.database(self.placement.database)?);
        let space = Space::new(database, database.cube(cube)?)?;
        let mut places = space.dimensions().iter().zip(&path);
        // Palo does not journal its list of databases, and to drop a limit would widen rights.
        if database.id() == Model::SYSTEM
            && places.any(|(list, &id)| list.name() == DATABASES && id >= list.elements().next_id())
        {
            return match row.text(SECOND)? {
                "D" | "" => Ok(Writes::default()),
                _ => Err(malformed(
                    "it limits the rights to a database that System does not list yet; \
                     call /server/save?complete=1 in Palo first",
                )),
            };
        }
        Ok(Writes::one(&path, Value::from(row.text(SECOND)?)))
    }

    /// An area under our ids, without the elements that are gone.
    fn area(&self, cube: CubeId, mut area: Area) -> Result<Area> {
        let database = self.model.database(self.placement.database)?;
        let space = Space::new(database, database.cube(cube)?)?;
        for (ids, dimension) in area.iter_mut().zip(space.dimensions()) {
            if self.translates(dimension.id(), Origin::Journal) {
                *ids = ids.iter().map(|&id| self.translate(dimension, id)).collect();
            }
            ids.retain(|&id| dimension.element(id).is_ok());
        }
        Ok(area)
    }

    fn copy(&self, cube: CubeId, row: &Rows<'_>) -> Result<Writes> {
        let mut copy = CellCopy {
            from: row.ids(FIRST)?,
            to: row.ids(SECOND)?,
            like: None,
            use_rules: row.id(ARGUMENTS + 3)? != 0,
            locked: locked(row)?,
        };
        let (database, factor) = (self.placement.database, row.number(ARGUMENTS + 2)?);
        if factor != 1.0 {
            let reader = self.model.reader(database, cube)?;
            let reader = if copy.use_rules { reader } else { reader.stored() };
            if let Cell::Number(Some(source)) = reader.cell(&copy.from)? {
                copy.like = Some(source * factor).filter(|_| source != 0.0);
            }
        }
        self.model.planner(database, cube, &self.model.rights(Model::ADMIN)?)?.copy(&copy)
    }

    fn goal_seek(&self, cube: CubeId, row: &Rows<'_>) -> Result<Writes> {
        let mut area = row.id_lists(ARGUMENTS + 2, b',', b':')?;
        let database = self.model.database(self.placement.database)?;
        let space = Space::new(database, database.cube(cube)?)?;
        // The journal has nothing where the call had `*`.
        area.resize(space.dimensions().len(), Vec::new());
        for (ids, dimension) in area.iter_mut().zip(space.dimensions()) {
            if ids.is_empty() {
                ids.extend(dimension.elements().ids());
            }
        }
        let sharing = match row.id(SECOND)? {
            0 => Sharing::Complete,
            1 => Sharing::Equal(area),
            _ => Sharing::Relative(area),
        };
        let seek = GoalSeek { path: row.ids(FIRST)?, value: row.number(ARGUMENTS + 3)?, sharing };
        let rights = self.model.rights(Model::ADMIN)?;
        self.model.planner(self.placement.database, cube, &rights)?.goal_seek(&seek)
    }

    fn replay_rule(&mut self, cube: CubeId, command: &str, row: &Rows<'_>) -> Result<()> {
        let id = || row.id(FIRST);
        let change = match command {
            "CREATE_RULE" | "MODIFY_RULE" => return self.put_rule(cube, row),
            "MOVE_RULE" => RuleChange::Move(vec![(id()?, row.number(SECOND)?)]),
            "DESTROY_RULE" => RuleChange::Destroy(vec![id()?]),
            "ACTIVATE_RULE" => {
                let activation = match row.id(SECOND)? {
                    0 => Activation::Off,
                    1 => Activation::On,
                    _ => Activation::Toggle,
                };
                RuleChange::Activate(vec![id()?], activation)
            }
            _ => return Err(unknown(command)),
        };
        self.apply(&Change::Rules(self.placement.database, cube, change))
    }

    /// The journal has no positions, so a new rule goes after the active ones, as in Palo's replay.
    fn put_rule(&mut self, cube: CubeId, row: &Rows<'_>) -> Result<()> {
        let (id, mut draft) = (row.id(FIRST)?, draft(row, SECOND, ARGUMENTS + 4)?);
        draft.time = row.time(0)?.0;
        let database = self.model.database(self.placement.database)?;
        let (rules, space) =
            (database.cube(cube)?.rules(), Space::new(database, database.cube(cube)?)?);
        let position = rules.get(id, &space, Notation::Ids).map_or_else(
            |_| {
                let active = rules.saved(&space).into_iter().filter(|rule| rule.draft.active);
                active.map(|rule| rule.position).fold(0.0, f64::max) + 1.0
            },
            |old| old.position,
        );
        self.restore_rules(cube, vec![Rule { id, position, draft }], 0)
    }
}

/// Palo leaves the field out if the call gave an empty list.
fn locked(row: &Rows<'_>) -> Result<Vec<Vec<ElementId>>> {
    let place = ARGUMENTS + 4;
    if row.has(place) { row.id_lists(place, b':', b',') } else { Ok(Vec::new()) }
}

fn number(row: &Rows<'_>) -> Result<Writes> {
    // The journal numbers the modes differently from the calls.
    let (splash, add) = match row.id(SECOND)? {
        2 => (SplashMode::Set, false),
        3 => (SplashMode::Add, false),
        _ => (SplashMode::Default, row.id(ARGUMENTS + 3)? != 0),
    };
    let locked = locked(row)?;
    Ok(Writes { splash, add, locked, ..Writes::one(&row.ids(FIRST)?, row.number(ARGUMENTS + 2)?) })
}
