//! Jobs: TOML files whose steps are commands.
//!
//! A step is turned into a command line and parsed as one, so it has the options, defaults and
//! checks of the command, and a new command is a step without any work here.

mod file;
mod step;
mod variables;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use palomino_client::Client;
use palomino_client::load::Pair;
use palomino_server::Server;

use crate::commands::{Outcome, Run};
use crate::context::Context;
use step::Step;

pub struct Job {
    path: PathBuf,
    steps: Vec<Step>,
}

impl Job {
    /// Reads a job and checks all of it. `overrides` are values for its variables.
    pub fn read(path: &Path, overrides: &[Pair]) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read the job {}", path.display()))?;
        Ok(Self { path: path.to_owned(), steps: file::parse(path, &text, overrides)? })
    }

    pub fn step_count(&self) -> u64 {
        self.steps.len() as u64
    }

    /// Runs the steps in order. One that fails ends the job; one that rejects rows does not.
    pub fn run(&self, context: &Context) -> Result<Outcome> {
        let mut outcome = Outcome::Done;
        for step in &self.steps {
            let context = context.for_step(folder_of(&self.path), &step.parsed.presentation);
            if let Some(title) = &step.title {
                context.say(&format!("\n== {title}"));
            }
            let place = format!("{}, line {} ({})", self.path.display(), step.line, step.name);
            match step.parsed.command.run(&context) {
                Ok(_) if step.allow_rejects => {}
                Ok(ended) => outcome = outcome.max(ended),
                // Only the message is kept: with steps left undone, any error is a failure.
                Err(error) => anyhow::bail!("{place}: {error:#}"),
            }
        }
        Ok(outcome)
    }

    /// Runs on a server of this process, as admin, over a port that is closed afterwards.
    pub fn run_privately(
        &self,
        context: &Context,
        server: &Server,
        password: &str,
    ) -> Result<Outcome> {
        let listening = server.listen(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?)?;
        let context = context.with_client(Client::connect(&listening.url(), "admin", password)?);
        self.run(&context)
    }
}

fn folder_of(job: &Path) -> &Path {
    job.parent().unwrap_or(Path::new(""))
}
