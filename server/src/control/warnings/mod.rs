//! Calls that this server answers rightly, but that would kill a real Palo 5.1 or corrupt its data.

use std::fmt;

use palomino_protocol::{Error, ErrorCode};
use serde::{Deserialize, Serialize};

use crate::api::Call;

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
    harm: Harm,
    message: &'static str,
}

impl Hazard {
    /// The answer of a strict server.
    pub fn refusal(&self) -> Error {
        ErrorCode::NotImplemented
            .because(format!("refused in strict mode: {}", Warning::from(self)))
    }
}

impl From<&Hazard> for Warning {
    fn from(&Hazard { kind, harm, message }: &Hazard) -> Self {
        Self { kind: kind.to_owned(), harm, message: message.to_owned() }
    }
}

/// The hazard of a call that is about to be made.
pub fn find(path: &[u8], call: &Call<'_>) -> Option<&'static Hazard> {
    (path == b"/server/databases" && call.headers.contains_key("x-palo-sv")).then_some(&Hazard {
        kind: "databases-with-token",
        harm: Harm::Crash,
        message: "Palo dies of an X-PALO-SV header on /server/databases; leave the header out",
    })
}
