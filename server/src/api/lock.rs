//! The calls that take, list and end locks.

use palomino_engine::{Change, Cube, Database, Lock, LockChange, Right, RightObject, Space};
use palomino_protocol::{ErrorCode, Result};

use super::args::{self, NO_ID, missing};
use super::{Call, Reply, paths};

pub fn take(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    if !call.rights.may_lock(database, cube) {
        return Err(ErrorCode::NotAuthorized.because("a lock takes the right W to the cube"));
    }
    let area = paths::area(call.args, &Space::new(database, cube)?)?;
    let lists: Vec<_> = match call.args.get("area").or(call.args.get("name_area")) {
        Some(text) => args::utf8(text, ErrorCode::ElementNotFound)?.split(',').collect(),
        None if call.args.flag("complete") => vec![""; cube.dimensions().len()],
        None => return Err(missing("area, name_area or complete=1")),
    };
    let label = lists.iter().map(|&list| if list.is_empty() { "*" } else { list });
    let (user, label) = (call.rights.user(), label.collect::<Vec<_>>().join(","));
    let change = LockChange::Take { user, area, label };
    let model = call.commit(&Change::Lock(database.id(), cube.id(), change))?;
    let database = model.database(database.id())?;
    Ok(describe(call, database, database.cube(cube.id())?.locks().last()))
}

pub fn list(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    Ok(describe(call, database, cube.locks()))
}

pub fn commit(call: &Call<'_>) -> Result<Reply> {
    end(call, call.args.id("lock"), |lock| Ok(LockChange::Commit(lock)))
}

pub fn rollback(call: &Call<'_>) -> Result<Reply> {
    // Palo refuses to undo a complete lock before it looks at the id.
    let complete = call.cube()?.1.locks().iter().find(|lock| lock.is_complete());
    end(call, complete.map(Lock::id).or(call.args.id("lock")), |lock| {
        match call.args.filled("steps").map(steps).transpose() {
            Ok(None | Some(0)) => Ok(LockChange::Rollback(lock)),
            Ok(Some(steps)) => Ok(LockChange::Undo(lock, steps)),
            Err(error) => Err(error),
        }
    })
}

/// Palo takes what is no number for 0, and so undoes everything because of a slip.
fn steps(text: &[u8]) -> Result<u32> {
    let refusal =
        || ErrorCode::ConversionFailed.because("steps is a whole number, or empty for all");
    text.iter().all(u8::is_ascii_digit).then(|| args::integer(text)).ok_or_else(refusal)
}

fn end(
    call: &Call<'_>,
    id: Option<u32>,
    change: impl FnOnce(u32) -> Result<LockChange>,
) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let lock = cube.lock(id.unwrap_or(NO_ID))?;
    if call.rights.role(RightObject::System, Some(database)) < Right::Delete {
        lock.check_owner(call.rights.user())?;
    }
    let model = call.commit(&Change::Lock(database.id(), cube.id(), change(lock.id())?))?;
    Ok(Reply::about_cube_in(model.database(database.id())?).done())
}

fn describe<'a>(
    call: &Call<'_>,
    database: &Database,
    locks: impl IntoIterator<Item = &'a Lock>,
) -> Reply {
    let mut reply = Reply::about_cube_in(database);
    for lock in locks {
        reply.rows.integer(lock.id());
        for text in [lock.label(), call.model.lock_owner(lock).unwrap_or_default()] {
            // Palo quotes neither, even where that breaks the row.
            if text.contains([';', '"', '\n']) {
                reply.rows.text(text);
            } else {
                reply.rows.bare(text);
            }
        }
        reply.rows.integer(lock.steps() as u32).end();
    }
    reply
}

/// What `show_lock_info` says of the cells of one cube.
#[derive(Clone, Copy)]
pub struct LockInfo<'a> {
    locks: &'a [Lock],
    user: u32,
}

impl<'a> LockInfo<'a> {
    pub fn new(call: &Call<'_>, cube: &'a Cube) -> Self {
        Self { locks: cube.locks(), user: call.rights.user() }
    }

    /// 0 for a free cell, 2 if another user has locked any of it, and else 1.
    pub fn of(self, path: &[u32]) -> u32 {
        let covering = self.locks.iter().filter(|lock| lock.covers(path));
        covering.map(|lock| if lock.user() == self.user { 1 } else { 2 }).max().unwrap_or(0)
    }
}
