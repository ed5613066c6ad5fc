//! Who is logged in.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use palomino_engine::UserId;
use palomino_protocol::{ErrorCode, Result};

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

    pub fn open(&self, id: &str, user: UserId) {
        if self.open.len() >= self.sweep_at.load(Ordering::Relaxed) {
            self.open.retain(|_, session| self.is_live(session));
            self.sweep_at.store(self.open.len() * 2 + 64, Ordering::Relaxed);
        }
        self.open.insert(id.as_bytes().into(), Session { user, last_used: Instant::now() });
    }

    /// The user of a live session, whose idle time starts again.
    pub fn resume(&self, id: &[u8]) -> Result<UserId> {
        let session = self.open.get_mut(id).filter(|session| self.is_live(session));
        let mut session = session.ok_or_else(|| {
            ErrorCode::InvalidSession.because("the session is unknown or has expired; log in again")
        })?;
        session.last_used = Instant::now();
        Ok(session.user)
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
