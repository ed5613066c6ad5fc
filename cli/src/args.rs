//! The command line as a whole.

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::connection::Connection;
use crate::output::Presentation;

const EXAMPLES: &str = "\
Examples:
  palomino serve --demo
  palomino cube view Demo Sales --rows Regions --columns Years
  palomino dimension load Shop Products products.csv --levels Group,Product --top All
  palomino cube load Shop Sales sales.xlsx --add --rejects rejects.csv
  palomino run job.toml --embedded

The password comes from PALO_PASSWORD, --password-file or a prompt.
Exit codes: 0 done, 1 failed, 2 bad usage, 3 done but rows were rejected.";

/// An in-memory OLAP server that speaks Palo's protocol, and a loader for it or for a real Palo
#[derive(Parser)]
#[command(name = "palomino", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub connection: Connection,
    #[command(flatten)]
    pub presentation: Presentation,
}

/// Reads the process's arguments, or exits with help or a usage error.
pub fn parse() -> Cli {
    Cli::from_arg_matches(&grammar().get_matches()).unwrap_or_else(|error| error.exit())
}

pub fn grammar() -> clap::Command {
    lenient(Cli::command())
}

/// Takes a choice in any case, and a negative number as a value.
pub fn lenient(command: clap::Command) -> clap::Command {
    let relax = |arg: clap::Arg| {
        let takes_values = arg.get_action().takes_values();
        arg.ignore_case(takes_values).allow_negative_numbers(takes_values)
    };
    command.mut_args(relax).mut_subcommands(lenient)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_grammar_is_consistent() {
        super::grammar().debug_assert();
    }
}
