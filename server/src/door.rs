//! Who gets in: what a server that others can reach demands, and the delay after failed logins.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use palomino_engine::{Model, UserId};
use palomino_protocol::{ErrorCode, Result, name};

/// So many failures in a row cost nothing. Each further one doubles the delay.
const FREE_FAILURES: u32 = 3;
const FIRST_DELAY: Duration = Duration::from_millis(25);
const LONGEST_DELAY: Duration = Duration::from_millis(500);

/// Failures are forgotten this long after the last one.
const MEMORY: Duration = Duration::from_mins(1);

#[derive(Default)]
pub struct Door {
    /// Whether the server listens on any address but loopback.
    exposed: AtomicBool,
    /// By a short hash of the user name, so that made-up names cannot fill memory.
    failures: DashMap<u16, (u32, Instant)>,
    key: RandomState,
}

impl Door {
    /// Refuses to let others reach a server whose admin has the password that everyone knows.
    pub fn open_on(&self, address: IpAddr, model: &Model) -> io::Result<()> {
        if address.to_canonical().is_loopback() {
            return Ok(());
        }
        if model.has_default_password(Model::ADMIN) {
            let message = format!(
                "other machines can reach {address}, so admin needs a password of its own; \
                 set PALO_ADMIN_PASSWORD (`Config::admin_password`), or listen on 127.0.0.1"
            );
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }
        self.exposed.store(true, Ordering::SeqCst);
        Ok(())
    }

    pub fn is_exposed(&self) -> bool {
        self.exposed.load(Ordering::SeqCst)
    }

    /// The user with this name and password digest.
    ///
    /// The right password waits too, or a guesser would not wait for the refusal.
    pub fn admit(&self, model: &Model, user: &str, digest: &str) -> Result<UserId> {
        let slot = self.slot(user);
        std::thread::sleep(delay(self.recent_failures(slot)));
        let admitted = model.authenticate(user, digest).and_then(|user| {
            if self.is_exposed() && model.has_default_password(user) {
                return Err(ErrorCode::AuthorizationFailed.because(
                    "on a server that others can reach, a built-in account is off until admin \
                     gives it a password",
                ));
            }
            Ok(user)
        });
        if admitted.as_ref().is_err_and(|error| error.code == ErrorCode::AuthorizationFailed) {
            let count = self.recent_failures(slot).saturating_add(1);
            self.failures.insert(slot, (count, Instant::now()));
        } else {
            self.failures.remove(&slot);
        }
        admitted
    }

    fn slot(&self, user: &str) -> u16 {
        self.key.hash_one(name::fold(user)) as u16
    }

    fn recent_failures(&self, slot: u16) -> u32 {
        let failures = self.failures.get(&slot).map(|entry| *entry);
        failures.filter(|(_, last)| last.elapsed() < MEMORY).map_or(0, |(count, _)| count)
    }
}

fn delay(failures: u32) -> Duration {
    let Some(doublings) = failures.checked_sub(FREE_FAILURES) else { return Duration::ZERO };
    FIRST_DELAY.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_DELAY)
}

#[cfg(test)]
mod tests {
    use palomino_engine::{Change, Cost};
    use palomino_protocol::password_digest;

    use super::*;

    fn with_password(model: &Model, user: &str, password: &str) -> Model {
        let user = model.user_named(user).unwrap();
        model.apply(&Change::set_password(user, password.as_bytes(), Cost::Light).unwrap()).unwrap()
    }

    fn admits(door: &Door, model: &Model, user: &str, password: &str) -> bool {
        door.admit(model, user, &password_digest(password.as_bytes())).is_ok()
    }

    #[test]
    fn only_loopback_opens_with_the_default_password() {
        let (door, model) = (Door::default(), Model::new());
        for address in ["127.0.0.1", "127.8.0.1", "::1", "::ffff:127.0.0.1"] {
            door.open_on(address.parse().unwrap(), &model).unwrap();
        }
        for address in ["0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1"] {
            let error = door.open_on(address.parse().unwrap(), &model).unwrap_err();
            assert!(error.to_string().contains("PALO_ADMIN_PASSWORD"));
        }
        assert!(admits(&door, &model, "viewer", "viewer"));
    }

    #[test]
    fn elsewhere_built_in_accounts_are_off_until_given_a_password() {
        let (door, model) = (Door::default(), with_password(&Model::new(), "admin", "admin"));
        door.open_on("192.0.2.1".parse().unwrap(), &model).unwrap();
        assert!(admits(&door, &model, "admin", "admin"));
        for user in ["poweruser", "editor", "viewer", "_internal_suite"] {
            assert!(!admits(&door, &model, user, user), "{user}");
        }
        assert!(admits(&door, &with_password(&model, "viewer", "new"), "viewer", "new"));
    }

    #[test]
    fn failures_bring_a_capped_delay_and_no_lockout() {
        let delays = [0, 2, 3, 4, 7, 8, u32::MAX].map(|failures| delay(failures).as_millis());
        assert_eq!(delays, [0, 0, 25, 50, 400, 500, 500]);
        let (door, model) = (Door::default(), Model::new());
        for user in ["admin", "ADMIN", "Admin", "admin"] {
            assert!(!admits(&door, &model, user, "guess"));
        }
        assert_eq!(door.recent_failures(door.slot("admin")), 4);
        assert!(admits(&door, &model, "admin", "admin"));
        assert_eq!(door.recent_failures(door.slot("admin")), 0);
    }
}
