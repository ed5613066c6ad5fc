//! The commands. Each is a type that clap fills and that implements [`Run`]; one line in a
//! `commands!` table makes it a command of the CLI and a step of jobs.

use anyhow::Result;

use crate::context::Context;

/// Declares a group of commands as an enum that runs whichever was chosen.
macro_rules! commands {
    ($group:ident { $($(#[$meta:meta])* $name:ident($command:ty),)* }) => {
        #[derive(clap::Subcommand)]
        #[allow(clippy::large_enum_variant, reason = "there is one for each command that is run")]
        pub enum $group {
            $($(#[$meta])* $name($command),)*
        }

        impl $crate::commands::Run for $group {
            fn check(&self) -> anyhow::Result<()> {
                match self { $(Self::$name(command) => command.check(),)* }
            }

            fn run(&self, context: &$crate::context::Context) -> anyhow::Result<$crate::commands::Outcome> {
                match self { $(Self::$name(command) => command.run(context),)* }
            }
        }
    };
}

mod cell;
mod control;
mod cube;
mod database;
mod dimension;
mod manual;
mod objects;
mod replay;
mod rule;
mod run;
mod serve;
mod transfer;
mod verify_splash;

commands!(Command {
    Serve(serve::Serve),
    Run(run::RunJob),
    /// List, create and delete databases
    #[command(subcommand, alias = "db")]
    Database(database::Command),
    /// Load, show and export dimensions
    #[command(subcommand, alias = "dim")]
    Dimension(dimension::Command),
    /// Create, load, view and export cubes
    #[command(subcommand)]
    Cube(cube::Command),
    /// Read and write single cells
    #[command(subcommand)]
    Cell(cell::Command),
    /// List and change the rules of a cube
    #[command(subcommand)]
    Rule(rule::Command),
    /// Reset a Palomino, take snapshots, read its log and inject faults
    #[command(subcommand)]
    Control(control::Command),
    Copy(transfer::CopyDatabase),
    Diff(transfer::Diff),
    Replay(replay::Replay),
    VerifySplash(verify_splash::VerifySplash),
    #[command(alias = "completion")]
    Completions(manual::Completions),
    Man(manual::Man),
});

/// How a command that did not fail has ended.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Done,
    /// Done, but rows were rejected.
    Rejected,
}

pub trait Run {
    /// Finds what is wrong with the options, without touching a server. A job checks all its steps
    /// before it runs the first.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn run(&self, context: &Context) -> Result<Outcome>;
}
