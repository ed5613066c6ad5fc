//! The `palomino` command: a Palo-compatible server, and a loader for it or for a real Palo.

mod args;
mod commands;
mod connection;
mod context;
mod job;
mod memory;
mod output;

use std::io::ErrorKind;
use std::process::ExitCode;

use commands::{Outcome, Run};
use context::Context;

/// A mistake in the command line or in a job file, found before anything was done.
#[derive(Debug)]
struct Usage(String);

impl std::fmt::Display for Usage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

fn main() -> ExitCode {
    let cli = args::parse();
    let context = Context::new(cli.connection, cli.presentation);
    match cli.command.check().and_then(|()| cli.command.run(&context)) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Rejected) => ExitCode::from(3),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell(&explain(&error));
            ExitCode::from(if is_usage(&error) { 2 } else { 1 })
        }
    }
}

/// The error and its causes, but for those that it already ends with.
fn explain(error: &anyhow::Error) -> String {
    let causes = error.chain().map(ToString::to_string);
    causes.fold("error".to_owned(), |told, cause| {
        if told.ends_with(&cause) { told } else { format!("{told}: {cause}") }
    })
}

fn is_usage(error: &anyhow::Error) -> bool {
    use palomino_client::Error::{Input, Options};
    error.is::<Usage>()
        || matches!(
            error.downcast_ref(),
            Some(Options(_) | Input(palomino_table::Error::Options(_)))
        )
}

/// Whoever read the results, such as `head`, has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(palomino_client::Error::Output(cause)) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
