//! `palomino dimension load`.

use anyhow::Result;
use clap::Args;
use palomino_client::load::Loss;
use palomino_client::load::dimension::{Options, Report};
use palomino_client::protocol::name;
use palomino_client::{Field, RowSink, load_dimension};

use crate::commands::objects::DimensionName;
use crate::commands::{Outcome, Run};
use crate::context::Context;
use crate::output::{Format, Watcher, count, tell};

const EXAMPLES: &str = "\
Examples:
  palomino dimension load Shop Products products.csv --levels Group,Product --top All
  palomino dimension load Shop Accounts accounts.xlsx --parent Parent --child Account --factor Sign
  palomino dimension load Shop Time orders.csv --date OrderDate
  palomino dimension load Shop Products products.csv --levels Group,Product --prune --dry-run";

/// Load elements, hierarchies and attributes into a dimension
///
/// The whole file is checked before the first write. Unless an option asks for it, nothing is
/// deleted and no stored value is lost.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Load {
    #[command(flatten)]
    name: DimensionName,
    /// A CSV, xlsx or gzip file, `-` for standard input, or a database URL
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: String,
    #[command(flatten)]
    options: Options,
}

impl Run for Load {
    fn check(&self) -> Result<()> {
        self.options.check()?;
        Ok(name::check_dimension(&self.name.dimension)?)
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let (database, name) = (context.database(&self.name.database)?, &self.name.dimension);
        let dry_run = self.options.dry_run;
        let watcher = Watcher::new(context.presentation.quiet, dry_run);
        let report =
            load_dimension(&database, name, context.source(&self.file), &self.options, &watcher);
        watcher.finish();
        let report = report?;
        if dry_run {
            print_changes(context, &report)?;
        }
        context.say(&format!("{name}: {}", summarise(&report, dry_run)));
        if !dry_run {
            for loss in &report.losses {
                tell(&format!("erased: {}{}", describe(loss), at_element(loss)));
            }
        }
        if let Some(first) = report.moved.first() {
            tell(&format!(
                "note: {} such as '{first}' got a new parent and kept an old one, which \
                 --prune-links would drop",
                count(report.moved.len() as u64, "element")
            ));
        }
        if let Some(refusal) = &report.refusal {
            tell(&format!("note: without --dry-run this is refused: {refusal}"));
        }
        Ok(Outcome::Done)
    }
}

fn print_changes(context: &Context, report: &Report) -> Result<()> {
    let mut results = context.results(Format::Table)?;
    if !(results.is_for_people() && report.is_unchanged()) {
        results.header(["change", "element", "detail"])?;
    }
    for change in &report.changes {
        results.put(&[change.kind, &change.element, &change.detail].map(Field::Text))?;
    }
    for loss in &report.losses {
        let element = loss.element.as_deref().unwrap_or_default();
        results.put(&["lose", element, &describe(loss)].map(Field::Text))?;
    }
    results.finish()
}

fn describe(loss: &Loss) -> String {
    match loss.element {
        Some(_) => format!("{} in {}", count(loss.cells, "cell"), loss.cube),
        None => format!("the cube {}, with {}", loss.cube, count(loss.cells, "cell")),
    }
}

fn at_element(loss: &Loss) -> String {
    loss.element.as_ref().map(|element| format!(" at '{element}'")).unwrap_or_default()
}

fn summarise(report: &Report, dry_run: bool) -> String {
    let changes = [
        (report.added, "element", "added"),
        (report.deleted, "element", "deleted"),
        (report.retyped, "element", "retyped"),
        (report.linked, "link", "added"),
        (report.unlinked, "link", "removed"),
        (report.reweighted, "weight", "changed"),
        (report.attribute_values, "attribute value", "set"),
    ];
    let changes = changes.iter().filter(|change| change.0 > 0);
    let mut parts: Vec<String> =
        changes.map(|(n, noun, verb)| format!("{} {verb}", count(*n, noun))).collect();
    if parts.is_empty() {
        parts.push(if report.is_new { "created empty" } else { "no changes" }.to_owned());
    }
    let prefix = if dry_run { "dry run, nothing written: " } else { "" };
    format!("{prefix}{} read, {}", count(report.rows, "row"), parts.join(", "))
}
