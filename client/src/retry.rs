//! Trying again, ever more slowly, for a stated time.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use crate::{Error, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// The patience left for one piece of work. Its clock starts at the first failure.
pub(crate) struct Backoff {
    patience: Duration,
    first_failure: Option<Instant>,
    pause: Duration,
}

impl Backoff {
    pub(crate) fn new(patience: Duration) -> Self {
        Self { patience, first_failure: None, pause: FIRST_PAUSE }
    }

    /// Sleeps before the next try, or gives the error back if waiting cannot cure it.
    pub(crate) fn wait(&mut self, error: Error) -> Result<()> {
        let waited = self.first_failure.get_or_insert_with(Instant::now).elapsed();
        let may_pass = match &error {
            // This is how rustls refuses a certificate.
            Error::Unreachable { cause, .. } => cause.kind() != ErrorKind::InvalidData,
            other => matches!(other, Error::NoReply { .. }),
        };
        if !may_pass || waited >= self.patience {
            return Err(error);
        }
        std::thread::sleep(self.pause.min(self.patience.saturating_sub(waited)));
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Ok(())
    }
}
