//! Which server to talk to, and as whom.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use clap::Args;
use palomino_client::{Builder, Client, Error, ErrorCode};

#[derive(Args, Clone)]
#[command(next_help_heading = "Connection", about = None, long_about = None)]
pub struct Connection {
    /// The server
    #[arg(long, global = true, env = "PALO_URL", hide_env_values = true)]
    #[arg(default_value = "http://127.0.0.1:7777")]
    url: String,
    /// Who logs in
    #[arg(long, global = true, env = "PALO_USER", default_value = "admin")]
    user: String,
    /// A file whose first line is the password; otherwise `PALO_PASSWORD`, or a prompt
    #[arg(long, global = true, env = "PALO_PASSWORD_FILE", value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// A PEM file of authorities that HTTPS trusts besides the system's
    #[arg(long, global = true, env = "PALO_CA_FILE", value_name = "FILE", alias = "ca-cert")]
    ca_file: Option<PathBuf>,
    /// How long one request may take
    #[arg(long, global = true, value_name = "SECONDS", default_value = "600")]
    #[arg(value_parser = duration)]
    timeout: Duration,
    /// How long to keep trying when the connection fails; if not given, 10 once logged in
    #[arg(long, global = true, value_name = "SECONDS", value_parser = duration)]
    retry_for: Option<Duration>,
    /// Whether it is the second server of `copy` or `diff`, which has a login of its own.
    #[arg(skip)]
    is_other: bool,
}

/// Reads seconds, or a number with `ms`, `s`, `m` or `h`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units.iter().find_map(|(unit, seconds)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds)
    });
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "expected seconds, or a time such as 500ms, 5m or 1h".to_owned())
}

impl Connection {
    /// The same settings for a second server, which never gets the first one's password.
    pub fn other(&self, url: &str) -> Self {
        let user = std::env::var("PALO_OTHER_USER").unwrap_or_else(|_| "admin".to_owned());
        Self { url: url.to_owned(), user, password_file: None, is_other: true, ..self.clone() }
    }

    pub fn at(&self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self.clone() }
    }

    pub fn builder(&self) -> Builder {
        let builder = Client::builder(&self.url).user(&self.user).timeout(self.timeout);
        self.ca_file.iter().fold(builder, Builder::ca_file)
    }

    pub fn connect(&self) -> Result<Client> {
        self.connect_by(|builder, _, password| self.log_in(builder.password(password)))
    }

    /// Finds the password, and hands it to `log_in` with the user.
    pub fn connect_by<T>(
        &self,
        log_in: impl Fn(Builder, &str, &str) -> palomino_client::Result<T>,
    ) -> Result<T> {
        let log_in = |password: &str| log_in(self.builder(), &self.user, password);
        if let Some(password) = self.password()? {
            return self.explain(log_in(&password));
        }
        let can_ask = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if !self.builder().needs_password() {
            match log_in("admin") {
                Err(error) if can_ask && error.code() == Some(ErrorCode::AuthorizationFailed) => {}
                other => return self.explain(other),
            }
        } else if !can_ask {
            bail!("{} needs a password: {}", self.url, self.password_advice());
        }
        let prompt = format!("Password of {} at {}: ", self.user, self.url);
        self.explain(log_in(&rpassword::prompt_password(prompt)?))
    }

    fn password_advice(&self) -> &'static str {
        if self.is_other {
            "set PALO_OTHER_USER and PALO_OTHER_PASSWORD"
        } else {
            "set PALO_PASSWORD, or give --password-file"
        }
    }

    fn password(&self) -> Result<Option<String>> {
        let Some(path) = &self.password_file else {
            let name = if self.is_other { "PALO_OTHER_PASSWORD" } else { "PALO_PASSWORD" };
            return Ok(std::env::var(name).ok());
        };
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the password from {}", path.display()))?;
        Ok(Some(text.trim_start_matches('\u{feff}').lines().next().unwrap_or("").to_owned()))
    }

    fn log_in(&self, builder: Builder) -> palomino_client::Result<Client> {
        match self.retry_for {
            Some(time) => builder.retry_for(time).connect_patiently(),
            None => builder.connect(),
        }
    }

    fn explain<T>(&self, result: palomino_client::Result<T>) -> Result<T> {
        match result {
            Err(error) if error.code() == Some(ErrorCode::AuthorizationFailed) => bail!(
                "cannot log in to {} as {}: {error}; {}",
                self.url,
                self.user,
                self.password_advice()
            ),
            Err(Error::Unreachable { url, cause })
                if cause.kind() == std::io::ErrorKind::ConnectionRefused && !self.is_other =>
            {
                bail!("cannot connect to {url}: {cause}; start `palomino serve`, or give --url")
            }
            other => Ok(other?),
        }
    }
}
