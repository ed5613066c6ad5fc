//! `palomino serve`.

use std::io::{IsTerminal, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::{Args, ValueEnum};
use palomino_server::{Config, Durability, Server};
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
    /// Keep the databases in this folder; without it they end with the server
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// What an acknowledged change survives
    #[arg(long, value_enum, default_value_t = Sync::Always, requires = "data_dir")]
    sync: Sync,
    /// Give an empty store a Palo database folder, data directory or backup, which is only read
    #[arg(long, value_name = "FOLDER_OR_ZIP")]
    import: Vec<PathBuf>,
    /// Import a cube whose file is missing or binary as empty, instead of refusing it
    #[arg(long, requires = "import")]
    allow_empty_cubes: bool,
    /// Give an empty store the Demo database, with its Sales cube
    #[arg(long)]
    demo: bool,
    /// Run this job on an empty store, before the port opens
    #[arg(long, value_name = "JOB")]
    seed: Option<PathBuf>,
    /// Let web pages from this origin, such as `https://example.com`, use the server; repeatable
    #[arg(long, value_name = "ORIGIN")]
    cors: Vec<String>,
    /// End a session that has been idle for this long; 0 never does
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = duration)]
    session_timeout: Duration,
    /// Refuse the calls that would crash a real Palo or make it go wrong, instead of only logging them
    #[arg(long)]
    strict: bool,
    /// Write every call and its reply to this transcript, for `palomino replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Let a reset or a restored snapshot discard what the data folder holds
    #[arg(long, requires = "data_dir")]
    allow_reset: bool,
    /// How much to log: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", env = "PALOMINO_LOG", default_value = "info")]
    log: LevelFilter,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sync {
    /// A loss of power: each reply waits for the disk
    Always,
    /// The death of the process: the system writes to the disk when it likes, as with Palo
    Os,
}

impl Run for Serve {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let logger = tracing_subscriber::fmt().with_max_level(self.log).with_target(false);
        logger.with_writer(std::io::stderr).init();
        let seed = self.seed.as_ref().map(|path| Job::read(path, &[])).transpose()?;
        let password = std::env::var("PALO_ADMIN_PASSWORD").ok().filter(|it| !it.is_empty());
        let server = Server::seeded(self.config(password.clone()), |server| {
            let password = password.as_deref().unwrap_or("admin");
            seed.map_or(Ok(()), |job| job.run_privately(context, server, password).map(drop))
        })?;
        self.say_where_data_is(&server);

        let (host, port) = (self.host.trim_matches(['[', ']']), self.port);
        let socket = TcpListener::bind((host, port)).with_context(|| {
            format!("cannot listen on {host}, port {port} (see --host and --port)")
        })?;
        self.record.as_deref().map(|path| server.control().record(path)).transpose()?;
        let listening = server.listen(socket)?;
        tracing::info!("listening on {}", listening.url());
        // Browsers do not open the address that stands for all of them.
        let link = listening.url().replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]");
        tracing::info!("see the cubes at {link}/browser");
        if !std::io::stdout().is_terminal() {
            // For the script that started us, if it is still reading.
            drop(writeln!(std::io::stdout(), "{}", listening.url()));
        }
        crate::memory::keep_returning()?;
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
        (config.data_dir, config.import) = (self.data_dir.clone(), self.import.clone());
        config.allow_empty_cubes = self.allow_empty_cubes;
        (config.strict, config.allow_reset) = (self.strict, self.allow_reset);
        config.sync = match self.sync {
            Sync::Always => Durability::Always,
            Sync::Os => Durability::Os,
        };
        config
    }

    fn say_where_data_is(&self, server: &Server) {
        let Some(folder) = self.data_dir.as_ref().map(|folder| folder.display()) else {
            return tracing::info!("data is in memory only; --data-dir keeps it");
        };
        match self.sync {
            Sync::Always => tracing::info!("data is kept in {folder}, safe from a loss of power"),
            Sync::Os => tracing::info!("data is kept in {folder}, flushed when the system likes"),
        }
        if server.resumed() && (self.demo || self.seed.is_some() || !self.import.is_empty()) {
            tracing::warn!(
                "{folder} already holds data, so --demo, --seed and --import are skipped"
            );
        }
    }
}
