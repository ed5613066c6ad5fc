//! Planning: locks, copies, predictions and goal seeks.

use palomino_protocol::{ElementId, Query, Row};

use crate::cube::is_void;
use crate::error::refuse;
use crate::{Area, Cube, Result, wire};

/// One user's hold on part of a cube. It outlives the session and this value: end it with
/// [`commit`](Self::commit) or [`rollback`](Self::rollback).
#[derive(Clone, Debug)]
pub struct Lock {
    cube: Cube,
    /// Its id in the cube.
    pub id: u32,
    /// Its area, as its owner sent it.
    pub area: String,
    /// Its owner's name.
    pub user: String,
    /// How many calls had changed cells under it when it was fetched.
    pub steps: u32,
}

/// How a cell is copied.
#[derive(Clone, Debug, Default)]
pub struct CopyOptions {
    /// Scale all that is copied by this, divided by the source's value. A prediction ignores it.
    pub like: Option<f64>,
    /// Copy what rules compute instead of what is stored.
    pub rules: bool,
    /// Cells that must keep their values.
    pub locked: Vec<Vec<ElementId>>,
}

/// Which siblings make up for a goal seek, and how.
#[derive(Clone, Debug, Default)]
pub enum Sharing {
    /// All combinations of siblings, so that each line along each dimension keeps its sum.
    #[default]
    Complete,
    /// Along each dimension, the siblings in the area, each by the same amount.
    Equal(Area),
    /// Along each dimension, the siblings in the area, in proportion to their values.
    Relative(Area),
}

impl Cube {
    /// Reserves an area for this user, who can then undo what they write there.
    pub fn lock(&self, area: &Area) -> Result<Lock> {
        if is_void(area) {
            refuse!("the area to lock in {} has no cell", self.name);
        }
        self.take_lock(&wire::with_area(self.query(), area))
    }

    /// Keeps all other users from the cube, even from reading it. Nothing can be undone.
    pub fn lock_exclusively(&self) -> Result<Lock> {
        self.take_lock(&self.query().flag("complete", true))
    }

    /// The locks of all users.
    pub fn locks(&self) -> Result<Vec<Lock>> {
        let reply = self.client().request_repeatable("/cube/locks", &self.query())?;
        reply.rows().map(|row| Lock::read(self, row)).collect()
    }

    /// Empties the cell `to`, with all under it, and refills it from the cell `from`.
    pub fn copy(&self, from: &[ElementId], to: &[ElementId], options: &CopyOptions) -> Result<()> {
        let mut query = self.copy_query(to, options).ids("path", from);
        if let Some(like) = options.like {
            query = with_value(query, like)?;
        }
        self.client().request("/cell/copy", &query).map(drop)
    }

    /// Copies the last cell of a series to `to`, scaled to the value that a straight line through
    /// the series has there. `series` lists several elements in one dimension, and one in the others.
    pub fn predict(
        &self,
        series: &[impl AsRef<[ElementId]>],
        to: &[ElementId],
        options: &CopyOptions,
    ) -> Result<()> {
        let area: Area = series.iter().map(|ids| Some(ids.as_ref().to_vec())).collect();
        if is_void(&area) {
            refuse!("the series to predict from in {} has no cell", self.name);
        }
        let query = wire::with_area(self.copy_query(to, options), &area).integer("function", 1);
        self.client().request("/cell/copy", &query).map(drop)
    }

    /// Sets a cell and moves its siblings, so that their parents keep their totals.
    pub fn goal_seek(&self, path: &[ElementId], value: f64, sharing: &Sharing) -> Result<()> {
        let mut query = with_value(self.query().ids("path", path), value)?;
        if let Sharing::Equal(area) | Sharing::Relative(area) = sharing {
            // To Palo an empty list means all. The cell's own element is no sibling, so it means none.
            let mut area = area.clone();
            for (ids, &own) in area.iter_mut().zip(path) {
                ids.iter_mut().filter(|ids| ids.is_empty()).for_each(|ids| ids.push(own));
            }
            let kind = if matches!(sharing, Sharing::Equal(_)) { 1 } else { 2 };
            query = wire::with_area(query, &area).integer("type", kind);
        }
        self.client().request("/cell/goalseek", &query).map(drop)
    }

    fn take_lock(&self, query: &Query) -> Result<Lock> {
        Lock::read(self, self.client().request("/cube/lock", query)?.row()?)
    }

    fn copy_query(&self, to: &[ElementId], options: &CopyOptions) -> Query {
        let query = self.query().ids("path_to", to).flag("use_rules", options.rules);
        match &options.locked[..] {
            [] => query,
            locked => query.id_groups("locked_paths", locked.iter().map(Vec::as_slice)),
        }
    }
}

impl Lock {
    /// Keeps what was written, and ends the lock.
    pub fn commit(self) -> Result<()> {
        self.cube.client().request("/cube/commit", &self.query()).map(drop)
    }

    /// Undoes all that was written under the lock, and ends it.
    pub fn rollback(self) -> Result<()> {
        self.cube.client().request("/cube/rollback", &self.query()).map(drop)
    }

    /// Undoes up to this many of the latest steps, and keeps the lock.
    pub fn undo(&self, steps: u32) -> Result<()> {
        // To Palo, 0 steps are a full rollback.
        if steps > 0 {
            self.cube.client().request("/cube/rollback", &self.query().integer("steps", steps))?;
        }
        Ok(())
    }

    fn read(cube: &Cube, mut row: Row<'_>) -> Result<Self> {
        let (id, area, user) = (row.integer()?, row.text()?.into_owned(), row.text()?.into_owned());
        Ok(Self { cube: cube.clone(), id, area, user, steps: row.integer()? })
    }

    fn query(&self) -> Query {
        self.cube.query().integer("lock", self.id)
    }
}

fn with_value(query: Query, value: f64) -> Result<Query> {
    if !value.is_finite() {
        refuse!("a cell cannot hold {value}");
    }
    let mut text = Vec::new();
    wire::write_number(&mut text, value);
    Ok(query.bytes("value", &text))
}
