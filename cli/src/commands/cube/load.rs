//! `palomino cube check` and `palomino cube load`.

use anyhow::Result;
use clap::Args;
use palomino_client::load::cube::{Action, CheckOptions, LoadOptions, Summary};
use palomino_client::{Field, RowSink, check_cube, load_cube};

use crate::commands::objects::CubeName;
use crate::commands::{Outcome, Run};
use crate::context::Context;
use crate::output::{Format, Watcher, count};

const EXAMPLES: &str = "\
Examples:
  palomino cube load Shop Sales sales.csv --rejects rejects.csv
  palomino cube load Shop Sales orders.xlsx --measure Amount --date OrderDate --fix Version=Actual --add
  palomino cube load Shop Sales bookings.csv.gz --add --checkpoint bookings.checkpoint";

/// Pass on the rows whose names are all elements of a cube, and reject the others
///
/// The good rows go to standard output, fit for `cube load`. Nothing is written to the server.
#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    name: CubeName,
    /// A CSV, xlsx or gzip file, `-` for standard input, or a database URL
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: String,
    /// Only count the good rows, and do not print them
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    options: CheckOptions,
}

struct Discard;

impl RowSink for Discard {
    fn put(&mut self, _: &[Field<'_>]) -> std::io::Result<()> {
        Ok(())
    }
}

impl Run for Check {
    fn check(&self) -> Result<()> {
        Ok(self.options.check()?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let mut results = (!self.count).then(|| context.results(Format::Csv)).transpose()?;
        let good: &mut dyn RowSink = match &mut results {
            Some(results) => results,
            None => &mut Discard,
        };
        let watcher = Watcher::new(context.presentation.quiet, false);
        let summary = check_cube(&cube, context.source(&self.file), &self.options, good, &watcher);
        watcher.finish();
        let summary = summary?;
        results.map(crate::output::Results::finish).transpose()?;
        let mut text = format!(
            "{}: {} checked, {} good, {} rejected",
            cube.name,
            count(summary.rows, "row"),
            summary.written,
            summary.rejected
        );
        text.extend(extras(&summary));
        context.say(&text);
        Ok(outcome(&summary))
    }
}

/// Write fact rows to a cube
///
/// Columns are matched to dimensions by header, or by position where no header names one. The
/// column left over holds the values. A bad row is rejected, and costs only itself.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Load {
    #[command(flatten)]
    name: CubeName,
    /// A CSV, xlsx or gzip file, `-` for standard input, or a database URL
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: String,
    #[command(flatten)]
    options: LoadOptions,
}

impl Run for Load {
    fn check(&self) -> Result<()> {
        Ok(self.options.check()?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        // A destination that cannot be written must not fail a load that is done.
        let mut results = context.results(Format::Table)?;
        let watcher = Watcher::new(context.presentation.quiet, self.options.dry_run);
        let result = load_cube(&cube, context.source(&self.file), &self.options, &watcher);
        let so_far = watcher.finish();
        if let Some(summary) = result.as_ref().ok().or(so_far.as_ref()) {
            context.say(&format!("{}: {}", cube.name, self.summarise(summary)));
        }
        let summary = result?;
        if !results.is_for_people() {
            let Summary { rows, written, splashed, skipped, rejected, repeated, .. } = summary;
            let counts = [rows, written, splashed, skipped, rejected, repeated, summary.created];
            results.header([
                "rows", "written", "splashed", "skipped", "rejected", "repeated", "created",
            ])?;
            results.put(&counts.map(|number| Field::Number(number as f64)))?;
        }
        results.finish().map(|()| outcome(&summary))
    }
}

impl Load {
    fn summarise(&self, summary: &Summary) -> String {
        let Summary { written, splashed, skipped, rejected, repeated, .. } = summary;
        let mut text = format!(
            "{}{} read, {written} {}, {splashed} splashed, {skipped} skipped, {rejected} rejected, \
             {}{repeated} repeated",
            if self.options.dry_run { "dry run, nothing changed: " } else { "" },
            count(summary.rows, "row"),
            if self.options.action == Action::Delete { "cleared" } else { "written" },
            if summary.repeated_is_minimum { "at least " } else { "" },
        );
        text.extend(extras(summary));
        if *repeated > 0 && !self.options.add && self.options.action != Action::Delete {
            text.push_str("\nnote: of the rows for one cell the last has won; --add sums them");
        }
        text
    }
}

fn extras(summary: &Summary) -> impl Iterator<Item = String> {
    let extras = [
        (summary.defaulted, "row", "took a default"),
        (summary.created, "element", "created"),
        (summary.resumed, "row", "done before, by the checkpoint"),
    ];
    let applies = extras.into_iter().filter(|extra| extra.0 > 0);
    applies.map(|(number, noun, what)| format!("; {} {what}", count(number, noun)))
}

fn outcome(summary: &Summary) -> Outcome {
    if summary.rejected > 0 { Outcome::Rejected } else { Outcome::Done }
}
