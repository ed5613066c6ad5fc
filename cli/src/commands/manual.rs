//! `palomino completions` and `palomino man`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;
use clap_complete::Shell;

use super::{Outcome, Run};
use crate::args::grammar;
use crate::context::Context;

/// Print the script that completes this command in a shell
#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Run for Completions {
    fn run(&self, _: &Context) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut grammar(), "palomino", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Outcome::Done)
    }
}

/// Print the man page, or write one for every command into a folder
#[derive(Args)]
pub struct Man {
    /// The folder, such as ~/.local/share/man/man1
    folder: Option<PathBuf>,
}

impl Run for Man {
    fn run(&self, _: &Context) -> Result<Outcome> {
        match &self.folder {
            None => clap_mangen::Man::new(grammar()).render(&mut io::stdout())?,
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(grammar(), folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?,
        }
        Ok(Outcome::Done)
    }
}
