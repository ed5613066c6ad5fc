//! `palomino verify-splash`.

use anyhow::{Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use palomino_testkit::splash::verify;

use super::{Outcome, Run};
use crate::context::Context;
use crate::output::count;

/// Hold a server's splashing to an exact model, in a scratch database that is deleted afterwards
///
/// A failure is shrunk and printed as a transcript for `palomino replay`.
#[derive(Args)]
pub struct VerifySplash {
    /// How many random cubes and writes to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    cases: u32,
    /// The same seed gives the same cases; random unless given
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Run for VerifySplash {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let seed = self.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)?;
        let quiet = context.presentation.quiet;
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(self.cases.into()) };
        let bar = bar.with_finish(ProgressFinish::AndClear);
        let progress = move |passed: u32| bar.set_position(passed.into());
        let Some(failure) = verify(context.client()?, self.cases, seed, progress)? else {
            context
                .say(&format!("{} passed, with --seed {seed}", count(self.cases.into(), "case")));
            return Ok(Outcome::Done);
        };
        let unprinted = context.presentation.print(&failure.transcript).err();
        let unprinted = unprinted.map(|error| format!("; cannot write the transcript: {error:#}"));
        let (case, unprinted) = (failure.passed + 1, unprinted.unwrap_or_default());
        bail!("case {case} of --seed {seed} fails; at its smallest, {}{unprinted}", failure.reason)
    }
}
