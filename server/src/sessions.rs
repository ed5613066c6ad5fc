//! Who is logged in.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use dashmap::mapref::one::RefMut;
use palomino_engine::{Model, UserId};
use palomino_protocol::{ErrorCode, Result};

/// The most sessions that may be open at once.
const SESSIONS: usize = 100_000;

/// So many more are kept for `admin`, whom others must not be able to shut out.
const RESERVE: usize = 100;

/// Sessions end at logout, or when they have been idle for the timeout.
pub struct Sessions {
    open: DashMap<Box<[u8]>, Session>,
    timeout: Duration,
    /// Expired sessions are swept out when there are this many in all.
    sweep_at: AtomicUsize,
}

struct Session {
    user: UserId,
    last_used: Instant,
    /// Between `/event/begin` and `/event/end`.
    within_event: bool,
}

/// 128 random bits.
pub fn new_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| ErrorCode::Internal.because(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Sessions {
    pub fn new(timeout: Duration) -> Self {
        Self { open: DashMap::new(), timeout, sweep_at: AtomicUsize::new(0) }
    }

    pub fn timeout_seconds(&self) -> u32 {
        self.timeout.as_secs_f64().ceil().min(f64::from(i32::MAX)) as u32
    }

    pub fn open(&self, id: &str, user: UserId) -> Result<()> {
        if self.open.len() >= self.sweep_at.load(Ordering::Relaxed) {
            self.open.retain(|_, session| self.is_live(session));
            self.sweep_at.store((self.open.len() * 2 + 64).min(SESSIONS), Ordering::Relaxed);
        }
        if self.open.len() >= SESSIONS + if user == Model::ADMIN { RESERVE } else { 0 } {
            let message = format!("{SESSIONS} sessions are open; log out of those that are done");
            return Err(ErrorCode::TooManyCells.because(message));
        }
        let session = Session { user, last_used: Instant::now(), within_event: false };
        self.open.insert(id.as_bytes().into(), session);
        Ok(())
    }

    /// The user of a live session, whose idle time starts again.
    pub fn resume(&self, id: &[u8]) -> Result<UserId> {
        let mut session = self.live(id)?;
        session.last_used = Instant::now();
        Ok(session.user)
    }

    /// Returns whether the session was within an event.
    pub fn set_within_event(&self, id: &[u8], within: bool) -> Result<bool> {
        Ok(std::mem::replace(&mut self.live(id)?.within_event, within))
    }

    fn live(&self, id: &[u8]) -> Result<RefMut<'_, Box<[u8]>, Session>> {
        self.open.get_mut(id).filter(|session| self.is_live(session)).ok_or_else(|| {
            ErrorCode::InvalidSession.because("the session is unknown or has expired; log in again")
        })
    }

    pub fn close(&self, id: &[u8]) {
        self.open.remove(id);
    }

    /// Ends the sessions that `keep` refuses, given their id and user.
    pub fn retain(&self, keep: impl Fn(&[u8], UserId) -> bool) {
        self.open.retain(|id, session| keep(id, session.user));
    }

    fn is_live(&self, session: &Session) -> bool {
        self.timeout.is_zero() || session.last_used.elapsed() < self.timeout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_only_admin_gets_in_until_someone_leaves() {
        let (sessions, user) = (Sessions::new(Duration::ZERO), 4);
        (0..SESSIONS).try_for_each(|id| sessions.open(&id.to_string(), user)).unwrap();
        assert_eq!(sessions.open("late", user).unwrap_err().code, ErrorCode::TooManyCells);
        sessions.open("admin", Model::ADMIN).unwrap();
        sessions.close(b"0");
        sessions.close(b"1");
        sessions.open("late", user).unwrap();
    }
}
