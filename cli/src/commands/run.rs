//! `palomino run`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use palomino_client::load::Pair;
use palomino_server::{Config, Server};

use super::{Outcome, Run};
use crate::Usage;
use crate::context::Context;
use crate::job::Job;
use crate::output::count;

/// Run a job: a TOML file whose steps are these same commands
#[derive(Args)]
pub struct RunJob {
    /// The job file
    job: PathBuf,
    /// Run it on a private, empty server that lasts as long as the job
    #[arg(long)]
    embedded: bool,
    /// Give one of the job's variables another value
    #[arg(long, alias = "set", value_name = "NAME=VALUE")]
    var: Vec<Pair>,
    /// Only check the job, and run no step
    #[arg(long)]
    check: bool,
}

impl Run for RunJob {
    fn run(&self, context: &Context) -> Result<Outcome> {
        if context.presentation.output.is_some() {
            return Err(Usage("a job takes no --output; give `output` in a step".to_owned()).into());
        }
        let job = Job::read(&self.job, &self.var)?;
        if self.check {
            context.say(&format!(
                "{}: {} in order",
                self.job.display(),
                count(job.step_count(), "step")
            ));
            return Ok(Outcome::Done);
        }
        if !self.embedded {
            return job.run(context);
        }
        // Other users of this machine can reach the port.
        let password = format!("{:x}{:x}", getrandom::u64()?, getrandom::u64()?);
        let server =
            Server::new(Config { admin_password: Some(password.clone()), ..Config::default() })?;
        job.run_privately(context, &server, &password)
    }
}
