//! The settings of a client.

use std::path::PathBuf;
use std::time::Duration;

use palomino_protocol::{Query, password_digest};

use crate::http::{Address, Transport};
use crate::{Client, Error, Result};

/// The settings of a [`Client`], from [`Client::builder`].
#[derive(Clone)]
#[must_use]
pub struct Builder {
    url: String,
    user: String,
    digest: Option<String>,
    timeout: Duration,
    retry_for: Duration,
    ca_file: Option<PathBuf>,
}

impl Builder {
    pub(crate) fn new(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            user: "admin".to_owned(),
            digest: None,
            timeout: Duration::from_mins(10),
            retry_for: Duration::from_secs(10),
            ca_file: None,
        }
    }

    /// Who logs in; `admin` unless set.
    pub fn user(self, user: &str) -> Self {
        Self { user: user.to_owned(), ..self }
    }

    /// The password. Without one, `admin` is tried, but only on this machine.
    pub fn password(self, password: &str) -> Self {
        Self { digest: Some(password_digest(password.as_bytes())), ..self }
    }

    /// How long one request may take; 10 minutes unless set.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How long to keep trying after a connection fails; 10 seconds unless set.
    pub fn retry_for(self, retry_for: Duration) -> Self {
        Self { retry_for, ..self }
    }

    /// A PEM file of authorities that HTTPS trusts besides the system's.
    pub fn ca_file(self, path: impl Into<PathBuf>) -> Self {
        Self { ca_file: Some(path.into()), ..self }
    }

    /// Whether a password is still wanted: none is set, and the server is on another machine.
    pub fn needs_password(&self) -> bool {
        self.digest.is_none() && Address::parse(&self.url).is_ok_and(|it| !it.is_loopback())
    }

    /// Logs in now, and fails at once if the server is not there.
    pub fn connect(self) -> Result<Client> {
        let client = self.build()?;
        match client.session() {
            Err(Error::NoReply { .. }) => client.patiently(|| client.session())?,
            other => other?,
        };
        Ok(client)
    }

    /// Logs in, waiting for a server that is still starting as for a connection that has failed.
    pub fn connect_patiently(self) -> Result<Client> {
        let client = self.build()?;
        client.patiently(|| client.session())?;
        Ok(client)
    }

    /// Touches no server yet: the first call logs in.
    pub fn build(self) -> Result<Client> {
        if self.needs_password() {
            return Err(Error::Options(format!("{} needs a password", self.url)));
        }
        let transport = Transport::new(Address::parse(&self.url)?, self.ca_file.as_deref())?;
        let digest = self.digest.unwrap_or_else(|| password_digest(b"admin"));
        let login = Query::new().text("user", &self.user).text("password", &digest);
        Ok(Client::new(transport.into(), login, self.timeout).retrying_for(self.retry_for))
    }
}
