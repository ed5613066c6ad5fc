//! Results for standard output, and messages for standard error.

mod destination;
mod progress;
mod results;
mod table;
mod tree;

use std::borrow::Cow;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

pub use progress::Watcher;
pub use results::Results;
pub use tree::TreeLines;

/// Files that no program could open if they held text.
const NOT_TEXT: [&str; 5] = ["xlsx", "xls", "ods", "gz", "zip"];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Aligned columns and trees, for people
    Table,
    /// CSV that is safe in a spreadsheet and loads back
    Csv,
    /// An array with an object for each row
    Json,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct Presentation {
    /// The form of the results; csv for an export or a check, otherwise table
    #[arg(long, global = true)]
    pub format: Option<Format>,
    /// Write the results to this file instead of standard output
    #[arg(long, short, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Print no progress and no summaries, only rejects and errors
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

impl Presentation {
    /// Writes a text as it is, in the place of results.
    pub fn print(&self, text: &str) -> Result<()> {
        let path = self.output.as_deref().filter(|path| path.as_os_str() != "-");
        let (mut out, destination) = destination::Destination::open(path)?;
        out.write_all(text.as_bytes())?;
        out.flush()?;
        Ok(destination.complete()?)
    }

    pub fn open(&self, usual: Format) -> Result<Results> {
        let path = self.output.as_deref().filter(|path| path.as_os_str() != "-");
        let extension = path.and_then(|path| path.extension()?.to_str()).unwrap_or_default();
        if NOT_TEXT.iter().any(|other| other.eq_ignore_ascii_case(extension)) {
            let message = format!("results are text, not .{extension}: name a .csv or .json file");
            return Err(crate::Usage(message).into());
        }
        let by_extension = Format::from_str(extension, true).ok();
        let format = self.format.or(by_extension).unwrap_or(usual);
        Ok(Results::new(destination::Destination::open(path)?, format))
    }
}

/// Prints a line on standard error, if anyone is there to read it.
pub fn tell(message: &str) {
    let lines: Vec<_> = message.split('\n').map(printable).collect();
    drop(writeln!(std::io::stderr(), "{}", lines.join("\n")));
}

/// Text from a file or a server, with nothing in it that a terminal would act on.
fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let shown = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(shown).collect::<String>().into()
}

/// `1 row`, `2 rows`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
