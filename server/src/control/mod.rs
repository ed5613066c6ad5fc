//! What tests need and no Palo has: snapshots, a request log, recordings, faults and warnings about production.
//!
//! [`Control`] offers them to Rust, `routes` to every other language, and `watch` sees each call.

mod faults;
mod log;
mod record;
mod routes;
mod secrets;
mod snapshots;
mod warnings;
mod watch;

pub use faults::{ActiveFault, DropWhen, Fault};
pub use log::{LogEntry, LogError, LogPage, WarningCount};
pub(crate) use routes::respond;
pub use snapshots::Snapshot;
pub use warnings::{Harm, Warning};
pub(crate) use watch::answer;

use crate::{Config, Server, Shared};

/// Why a control call was refused.
#[derive(Debug, thiserror::Error)]
pub enum ControlError {
    /// The call is malformed, or past a limit.
    #[error("{0}")]
    Invalid(String),
    /// There is no such snapshot, fault or endpoint.
    #[error("{0}")]
    NotFound(String),
    /// The server keeps its databases in a folder, and was not told that they may be discarded.
    #[error(
        "this would discard what is stored in the data folder; start the server with --allow-reset"
    )]
    WouldDiscard,
    /// A recording cannot be begun.
    #[error("cannot record to {}: {cause}", path.display())]
    Record {
        /// The file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        cause: std::io::Error,
    },
    /// The login or the session is no good, or the data folder cannot be written.
    #[error(transparent)]
    Palo(#[from] palomino_protocol::Error),
}

/// What a server keeps for its controls.
pub(crate) struct State {
    strict: bool,
    log: log::Log,
    faults: faults::Faults,
    snapshots: snapshots::Snapshots,
    former_names: warnings::FormerNames,
    recorder: std::sync::OnceLock<record::Recorder>,
}

impl State {
    pub fn new(config: &Config) -> Self {
        Self {
            strict: config.strict,
            log: log::Log::default(),
            faults: faults::Faults::default(),
            snapshots: snapshots::Snapshots::default(),
            former_names: warnings::FormerNames::default(),
            recorder: std::sync::OnceLock::new(),
        }
    }
}

/// The test controls of a server. Each has a twin under `/_control/`.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    shared: &'a Shared,
}

impl Server {
    /// Snapshots, the request log and faults.
    pub fn control(&self) -> Control<'_> {
        Control { shared: &self.shared }
    }
}

impl Control<'_> {
    /// The oldest `limit` calls in the log whose numbers are above `after`.
    pub fn log(self, after: u64, limit: usize) -> LogPage {
        self.shared.control.log.page(after, limit)
    }

    /// Each kind of warning since the log was cleared, even if its calls have left the log.
    pub fn warnings(self) -> Vec<WarningCount> {
        self.shared.control.log.warnings()
    }

    /// Forgets all calls and warnings. Numbers count on.
    pub fn clear_log(self) {
        self.shared.control.log.clear();
    }

    /// Ends all sessions, so that their next call gets error 1015.
    pub fn expire_sessions(self) {
        self.shared.sessions.retain(|_, _| false);
    }
}
