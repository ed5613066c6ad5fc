//! `palomino serve`.

use std::io::{IsTerminal, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::Args;
use palomino_server::{Config, Server};
use tracing::level_filters::LevelFilter;

use super::{Outcome, Run};
use crate::connection::duration;
use crate::context::Context;
use crate::job::Job;

/// Run a server that Palo's clients take for Palo 5.1
///
/// The user admin has the password in `PALO_ADMIN_PASSWORD`, or else `admin`.
#[derive(Args)]
pub struct Serve {
    /// The address to listen on; 0.0.0.0 lets other machines in, and needs an admin password
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port; 0 takes any that is free
    #[arg(long, short, default_value_t = 7777)]
    port: u16,
    /// Hold the Demo database, with its Sales cube
    #[arg(long)]
    demo: bool,
    /// Run this job before the port opens
    #[arg(long, value_name = "JOB")]
    seed: Option<PathBuf>,
    /// Let web pages from this origin, such as `https://example.com`, use the server; repeatable
    #[arg(long, value_name = "ORIGIN")]
    cors: Vec<String>,
    /// End a session that has been idle for this long; 0 never does
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = duration)]
    session_timeout: Duration,
    /// How much to log: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", env = "PALOMINO_LOG", default_value = "info")]
    log: LevelFilter,
}

impl Run for Serve {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let logger = tracing_subscriber::fmt().with_max_level(self.log).with_target(false);
        logger.with_writer(std::io::stderr).init();
        let seed = self.seed.as_ref().map(|path| Job::read(path, &[])).transpose()?;
        let password = std::env::var("PALO_ADMIN_PASSWORD").ok().filter(|it| !it.is_empty());
        let server = Server::new(self.config(password.clone()))?;
        if let Some(job) = seed {
            job.run_privately(context, &server, password.as_deref().unwrap_or("admin"))?;
        }

        let (host, port) = (self.host.trim_matches(['[', ']']), self.port);
        let socket = TcpListener::bind((host, port)).with_context(|| {
            format!("cannot listen on {host}, port {port} (see --host and --port)")
        })?;
        let listening = server.listen(socket)?;
        tracing::info!("listening on {}", listening.url());
        if !std::io::stdout().is_terminal() {
            // For the script that started us, if it is still reading.
            drop(writeln!(std::io::stdout(), "{}", listening.url()));
        }
        server.wait_for_shutdown()?;
        tracing::info!("stopping");
        Ok(Outcome::Done)
    }
}

impl Serve {
    fn config(&self, admin_password: Option<String>) -> Config {
        let mut config = Config::default();
        (config.demo, config.session_timeout) = (self.demo, self.session_timeout);
        config.admin_password = admin_password;
        config.cors.clone_from(&self.cors);
        config
    }
}
