//! Calls that this server answers rightly, but that would kill a real Palo 5.1 or corrupt its data.
//!
//! Each check runs at the stage of a call where it costs least, and reads no cell that the caller
//! has not been let at.

/// Returns a hazard if a condition holds.
macro_rules! flag {
    ($condition:expr, $risk:ident, $kind:literal, $message:literal) => {{
        let holds: bool = $condition;
        if holds {
            return Some(&Hazard { kind: $kind, risk: super::Risk::$risk, message: $message });
        }
    }};
}

mod edits;
mod failures;
mod planning;
mod reads;
mod requests;
mod rules;
mod writes;

use std::fmt;

use palomino_engine::{CellChange, Change, DatabaseChange};
use palomino_protocol::{ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::api::{Call, Stage};
pub use requests::FormerNames;

/// What a call would do to a real Palo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// A fixed name, such as `databases-with-token`.
    pub kind: String,
    /// How bad it is.
    pub harm: Harm,
    /// What happens, and what to send instead.
    pub message: String,
}

/// The kinds of damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// The process dies or hangs.
    Crash,
    /// Wrong data is stored or returned.
    WrongData,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.kind, self.message)
    }
}

/// A [`Warning`] that costs nothing to pass around.
pub struct Hazard {
    pub kind: &'static str,
    risk: Risk,
    message: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Risk {
    Crash,
    WrongData,
    /// Wrong data that depends on what comes later, or that a client cannot avoid.
    Caveat,
}

impl Hazard {
    /// Whether a strict server refuses the call.
    pub fn is_certain(&self) -> bool {
        self.risk != Risk::Caveat
    }

    /// The answer of a strict server.
    pub fn refuse(&self) -> Result<()> {
        let message = format!("refused in strict mode: {}", Warning::from(self));
        Err(ErrorCode::NotImplemented.because(message))
    }
}

impl From<&Hazard> for Warning {
    fn from(&Hazard { kind, risk, message }: &Hazard) -> Self {
        let harm = if risk == Risk::Crash { Harm::Crash } else { Harm::WrongData };
        Self { kind: kind.to_owned(), harm, message: message.to_owned() }
    }
}

type Found = Option<&'static Hazard>;

/// The hazard that shows at this stage of a call. Once a change is made, none is certain.
pub fn find(path: &[u8], call: &Call<'_>, stage: Stage<'_>) -> Found {
    match stage {
        Stage::Request => requests::check(path, call),
        Stage::Change(change) => check_change(path, call, change),
        Stage::Answer(Ok(reply)) => {
            call.shared.control.former_names.note(path, call);
            reads::check(path, call, reply.rows.as_bytes())
        }
        Stage::Answer(Err(error)) => failures::check(path, call, error),
    }
}

fn check_change(path: &[u8], call: &Call<'_>, change: &Change) -> Found {
    match change {
        Change::Cells(_, _, CellChange::Write(writes)) => match path {
            b"/cell/copy" => planning::check_copy(call),
            b"/cell/goalseek" => planning::check_goal_seek(call),
            _ => writes::check(path, call, writes),
        },
        Change::Database(_, DatabaseChange::Elements(_, all)) => edits::check(path, call, all),
        Change::Database(_, DatabaseChange::RenameDimension(..)) => rules::check_rename(call),
        Change::Rules(_, _, change) => rules::check(change),
        other => requests::check_change(call, other),
    }
}
