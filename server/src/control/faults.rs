//! Faults on demand: which calls they strike, and what they do.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use palomino_protocol::ErrorCode;
use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use super::{Control, ControlError};
use crate::api::{self, Args};

const MOST_FAULTS: usize = 100;
const LONGEST_DELAY_MS: u64 = 3_600_000;

/// Something that goes wrong with the calls that match.
///
/// ```
/// use palomino_protocol::ErrorCode;
/// use palomino_server::control::Fault;
///
/// let fault = Fault::on("/cell/replace_bulk").nth(3).error(ErrorCode::LockedByAnother);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fault {
    /// The path of the calls. A `*` at the end matches any rest.
    pub path: String,
    /// Parameters that a call must have, with exactly these values.
    pub params: BTreeMap<String, String>,
    /// The first matching call to strike, from 1.
    pub nth: u64,
    /// How many matching calls in a row to strike; 0 for all from then on.
    pub times: u64,
    /// Holds the call back for this long, before anything else happens.
    pub delay_ms: u64,
    /// Ends all sessions before the call.
    pub expire_sessions: bool,
    /// Refuses the call with this Palo error.
    pub error: Option<u32>,
    /// The message of that error.
    pub message: Option<String>,
    /// Closes the connection instead of replying.
    pub drop: Option<DropWhen>,
}

/// When a connection is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DropWhen {
    /// Before the call is made, so that it changes nothing.
    Before,
    /// After the call is made, so that the client cannot know that it was.
    After,
}

/// A fault that a server holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActiveFault {
    /// Counts up from 1.
    pub id: u64,
    /// How many calls have matched.
    pub matched: u64,
    /// How many of those it has struck.
    pub struck: u64,
    /// What it does.
    pub fault: Fault,
}

impl Default for Fault {
    fn default() -> Self {
        Self::on("*")
    }
}

impl Fault {
    /// A fault for the next call with this path. It still needs something to do.
    pub fn on(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            params: BTreeMap::new(),
            nth: 1,
            times: 1,
            delay_ms: 0,
            expire_sessions: false,
            error: None,
            message: None,
            drop: None,
        }
    }

    /// Matches only calls with this parameter.
    pub fn param(mut self, name: &str, value: &str) -> Self {
        self.params.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Spares the matching calls before the `nth`.
    pub fn nth(self, nth: u64) -> Self {
        Self { nth, ..self }
    }

    /// Strikes this many calls, or all if it is 0.
    pub fn times(self, times: u64) -> Self {
        Self { times, ..self }
    }

    /// Holds the call back.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay_ms: delay.as_millis().try_into().unwrap_or(u64::MAX), ..self }
    }

    /// Ends all sessions before the call.
    pub fn expire_sessions(self) -> Self {
        Self { expire_sessions: true, ..self }
    }

    /// Refuses the call.
    pub fn error(self, code: ErrorCode) -> Self {
        Self { error: Some(code.number()), ..self }
    }

    /// Closes the connection instead of replying.
    pub fn drop_connection(self, when: DropWhen) -> Self {
        Self { drop: Some(when), ..self }
    }

    fn matches(&self, path: &[u8], args: &Args<'_>) -> bool {
        let same_path = match self.path.strip_suffix('*') {
            Some(start) => path.starts_with(start.as_bytes()),
            None => path == self.path.as_bytes(),
        };
        same_path
            && self.params.iter().all(|(name, value)| args.get(name) == Some(value.as_bytes()))
    }

    /// Why this fault could never do what its author meant.
    fn flaw(&self) -> Option<String> {
        let known_path = match self.path.strip_suffix('*') {
            Some(start) => start.is_empty() || start.starts_with('/'),
            None => api::is_call(self.path.as_bytes()),
        };
        let acts = self.error.is_some() || self.drop.is_some() || self.expire_sessions;
        Some(if !known_path {
            format!("Palo has no call {:?}; give one like /cell/value, /cell/* or *", self.path)
        } else if !acts && self.delay_ms == 0 {
            "a fault needs an error, a delay, a drop, or to expire sessions".to_owned()
        } else if self.error.is_some() && self.drop.is_some() {
            "a fault gives an error or drops the connection, not both".to_owned()
        } else if self.nth == 0 {
            "nth counts from 1".to_owned()
        } else if self.delay_ms > LONGEST_DELAY_MS {
            "a delay is at most an hour".to_owned()
        } else {
            return None;
        })
    }
}

#[derive(Default)]
pub struct Faults {
    /// Spares calls the lock while there are no faults.
    any: AtomicBool,
    held: Mutex<Held>,
    removed: Condvar,
}

#[derive(Default)]
struct Held {
    faults: Vec<ActiveFault>,
    last_id: u64,
}

impl Faults {
    /// The fault that strikes a call, after its delay. All that match count the call.
    pub fn strike(&self, path: &[u8], args: &Args<'_>) -> Option<(u64, Fault)> {
        if !self.any.load(Ordering::Acquire) {
            return None;
        }
        let (mut held, mut striking) = (self.held.lock(), None);
        for active in held.faults.iter_mut().filter(|active| active.fault.matches(path, args)) {
            active.matched += 1;
            let spent = active.fault.times != 0 && active.struck == active.fault.times;
            if striking.is_none() && active.matched >= active.fault.nth && !spent {
                active.struck += 1;
                striking = Some((active.id, active.fault.clone()));
            }
        }
        let (id, fault) = striking?;
        if fault.delay_ms > 0 {
            let is_held = |held: &mut Held| held.faults.iter().any(|active| active.id == id);
            self.removed.wait_while_for(&mut held, is_held, Duration::from_millis(fault.delay_ms));
        }
        Some((id, fault))
    }

    fn retain(&self, keep: impl Fn(u64) -> bool) -> usize {
        let faults = &mut self.held.lock().faults;
        let removed = faults.extract_if(.., |active| !keep(active.id)).count();
        self.any.store(!faults.is_empty(), Ordering::Release);
        self.removed.notify_all();
        removed
    }
}

impl Control<'_> {
    /// Adds a fault. Where several are due, the oldest strikes and the others wait for the next call.
    pub fn inject(self, fault: Fault) -> Result<ActiveFault, ControlError> {
        let faults = &self.shared.control.faults;
        let mut held = faults.held.lock();
        let full = || format!("a server holds at most {MOST_FAULTS} faults; clear them");
        if let Some(flaw) = fault.flaw().or_else(|| (held.faults.len() >= MOST_FAULTS).then(full)) {
            return Err(ControlError::Invalid(flaw));
        }
        held.last_id += 1;
        let active = ActiveFault { id: held.last_id, matched: 0, struck: 0, fault };
        held.faults.push(active.clone());
        faults.any.store(true, Ordering::Release);
        Ok(active)
    }

    /// The faults, spent ones included.
    pub fn faults(self) -> Vec<ActiveFault> {
        self.shared.control.faults.held.lock().faults.clone()
    }

    /// Removes a fault, and lets the calls that it delays go on.
    pub fn remove_fault(self, id: u64) -> Result<(), ControlError> {
        match self.shared.control.faults.retain(|other| other != id) {
            0 => Err(ControlError::NotFound(format!("there is no fault with the id {id}"))),
            _ => Ok(()),
        }
    }

    /// Removes all faults, and lets delayed calls go on.
    pub fn clear_faults(self) {
        self.shared.control.faults.retain(|_| false);
    }
}
