//! What may be put in the server's own cubes and dimensions, whoever asks.

use std::borrow::Cow;

use palomino_protocol::{ElementId, Error, ErrorCode, ObjectType, Result, Value};

use super::RightObject;
use super::guards::Purpose;
use super::password::stored_password;
use crate::database::builtin::{self, PROPERTY_RIGHTS};
use crate::database::system::{self, ADMIN, INACTIVE, PASSWORD, RIGHT_OBJECT_COUNT};
use crate::{CellChange, Change, Cube, DatabaseChange, ElementEdit, Model, Writes};

/// A cube of type system.
#[derive(Clone, Copy)]
struct OwnCube<'a> {
    cube: &'a Cube,
    purpose: Purpose,
}

impl<'a> OwnCube<'a> {
    /// The one that a change writes to, if any.
    fn of<'c>(model: &'a Model, change: &'c Change) -> Option<(Self, &'c CellChange)> {
        let Change::Cells(database, cube, change) = change else { return None };
        let database = model.database(*database).ok()?;
        let cube = database.cube(*cube).ok().filter(|cube| cube.kind() == ObjectType::System)?;
        Some((Self { cube, purpose: Purpose::of(database, cube) }, change))
    }

    fn texts(self, writes: &Writes) -> impl Iterator<Item = (&[ElementId], &str)> {
        let cells = writes.paths.chunks(self.cube.dimensions().len()).zip(&writes.values);
        cells.filter_map(|(path, value)| match value {
            Value::Text(text) => Some((path, text.as_str())),
            Value::Number(_) => None,
        })
    }

    /// The letters of which a cell takes one, if it takes no other text.
    fn letters(self, path: &[ElementId]) -> Option<&'static str> {
        const CELL_DATA: ElementId = RightObject::CellData as ElementId;
        match (self.purpose, self.cube.id(), path) {
            (Purpose::Accounts, system::ROLE_RIGHTS, [_, CELL_DATA]) => Some("NRWDS"),
            (Purpose::Accounts, system::ROLE_RIGHTS | system::DATABASE_RIGHTS, _)
            | (Purpose::Limits, ..)
            | (Purpose::Configuration, _, [builtin::DEFAULT_RIGHT]) => Some("NRWD"),
            (Purpose::Configuration, _, [..builtin::DEFAULT_RIGHT]) => Some("YNE"),
            _ => None,
        }
    }

    fn check_text(self, path: &[ElementId], text: &str, by_admin: bool) -> Result<()> {
        if let Some(letters) = self.letters(path) {
            let known = text.len() == 1 && letters.contains(&text.to_ascii_uppercase());
            if !(known || (text.is_empty() && self.purpose != Purpose::Configuration)) {
                return Err(invalid(format!("the cell takes one of the letters {letters}")));
            }
        }
        let only_admin = "only the group admin may write this cell";
        match (self.purpose, self.cube.id(), path) {
            (Purpose::Limits, PROPERTY_RIGHTS, [_, 0]) if !by_admin => Err(forbidden(only_admin)),
            (Purpose::Accounts, cube, path) => match (cube, path) {
                (system::USER_GROUP, [ADMIN, _])
                | (system::GROUP_ROLE, [ADMIN, _] | [_, ADMIN])
                    if !by_admin =>
                {
                    Err(forbidden(only_admin))
                }
                (system::USER_GROUP, [_, ADMIN]) | (system::DATABASE_RIGHTS, _) if !by_admin => {
                    Err(invalid(only_admin))
                }
                (system::USER_GROUP | system::GROUP_ROLE, [ADMIN, ADMIN]) if text != "1" => {
                    Err(admin_stays())
                }
                (system::USER_PROPERTIES, [ADMIN, PASSWORD]) if text.is_empty() => {
                    Err(admin_stays())
                }
                (system::ROLE_RIGHTS, [ADMIN, _])
                | (system::USER_PROPERTIES, [ADMIN, INACTIVE])
                | (system::GROUP_PROPERTIES | system::ROLE_PROPERTIES, [ADMIN, 0]) => {
                    Err(admin_stays())
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// Any change but a write would get past the checks on single cells.
    fn check_other(self, change: &CellChange) -> Result<()> {
        let allowed = match (self.purpose, self.cube.id(), change) {
            (Purpose::Accounts, system::USER_PROPERTIES, CellChange::Clear(area)) => {
                !area.iter().zip([ADMIN, PASSWORD]).all(|(ids, id)| ids.contains(&id))
            }
            (Purpose::Accounts, ..=system::GROUP_ROLE, _) | (Purpose::Configuration, ..) => false,
            _ => true,
        };
        let name = self.cube.name();
        allowed.then_some(()).ok_or_else(|| forbidden(format!("write the cells of {name} singly")))
    }

    fn to_store(self, path: &[ElementId], value: &Value) -> Result<Value> {
        let Value::Text(text) = value else { return Ok(value.clone()) };
        Ok(Value::Text(match (self.purpose, self.cube.id(), path) {
            (Purpose::Accounts, system::USER_PROPERTIES, [_, PASSWORD]) => stored_password(text)?,
            _ if self.letters(path).is_some() => text.to_ascii_uppercase(),
            _ => text.clone(),
        }))
    }
}

/// Refuses what would make no sense in the server's own objects, or would lock `admin` out.
pub fn check(model: &Model, change: &Change, by_admin: bool) -> Result<()> {
    match (OwnCube::of(model, change), change) {
        (Some((own, CellChange::Write(writes))), _) => {
            own.texts(writes).try_for_each(|(path, text)| own.check_text(path, text, by_admin))
        }
        (Some((own, other)), _) => own.check_other(other),
        (None, Change::Database(database, change))
            if is_fixed(*database == Model::SYSTEM, change) =>
        {
            Err(ErrorCode::DimensionNotChangeable.because("the server needs this as it is"))
        }
        _ => Ok(()),
    }
}

/// Whether a change touches a built-in right object, or a dimension that mirrors one of `System`.
fn is_fixed(in_system: bool, change: &DatabaseChange) -> bool {
    let built_in = |id: &ElementId| (*id as usize) < RIGHT_OBJECT_COUNT;
    match change {
        DatabaseChange::Elements(system::RIGHT_OBJECTS, edits) if in_system => {
            edits.iter().any(|edit| match edit {
                ElementEdit::Create { .. } => false,
                ElementEdit::Rename(id, _) => built_in(id),
                ElementEdit::Destroy(ids) => ids.iter().any(built_in),
                _ => true,
            })
        }
        DatabaseChange::RenameDimension(id, _) | DatabaseChange::DestroyDimension(id) => {
            !in_system && *id < builtin::CUBES
        }
        _ => false,
    }
}

/// The change with its letters in upper case and its passwords hashed.
pub fn to_store<'c>(model: &Model, change: &'c Change) -> Result<Cow<'c, Change>> {
    let (Some((own, CellChange::Write(writes))), &Change::Cells(database, cube, _)) =
        (OwnCube::of(model, change), change)
    else {
        return Ok(Cow::Borrowed(change));
    };
    let cells = writes.paths.chunks(own.cube.dimensions().len()).zip(&writes.values);
    let values = cells.map(|(path, value)| own.to_store(path, value)).collect::<Result<_>>()?;
    Ok(Cow::Owned(Change::Cells(database, cube, Writes { values, ..writes.clone() }.into())))
}

fn invalid(message: impl Into<String>) -> Error {
    ErrorCode::InvalidPermission.because(message)
}

fn forbidden(message: impl Into<String>) -> Error {
    ErrorCode::NotAuthorized.because(message)
}

fn admin_stays() -> Error {
    invalid("the user, group and role admin must stay able to do everything")
}
