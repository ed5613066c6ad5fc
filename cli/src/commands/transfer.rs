//! `palomino copy` and `palomino diff`.

use anyhow::{Result, bail, ensure};
use clap::Args;
use palomino_client::load::Pair;
use palomino_client::{Field, RowSink, Value};
use palomino_testkit::transfer::{CopyOptions, DiffOptions, Slice, copy, diff};

use super::{Outcome, Run};
use crate::Usage;
use crate::context::Context;
use crate::output::{Format, count, tell};

const ROWS_IN_A_TABLE: u64 = 100;

#[derive(Args)]
#[command(about = None, long_about = None)]
struct Part {
    /// The database
    #[arg(value_name = "DB")]
    database: String,
    /// Its name on the other server, if that differs
    #[arg(long = "as", value_name = "NAME")]
    other_name: Option<String>,
    /// Only this cube; may be repeated
    #[arg(long)]
    cube: Vec<String>,
    /// Only the cells at and under this element; may be repeated
    #[arg(long, value_name = "DIM=ELEMENT")]
    fix: Vec<Pair>,
    /// Only structure, attributes, rights and rules
    #[arg(long, conflicts_with = "fix")]
    no_cells: bool,
}

impl Part {
    fn slice(&self) -> Slice {
        let fixes = self.fix.iter().map(|pair| (pair.name.clone(), pair.value.clone())).collect();
        Slice { cubes: self.cube.clone(), fixes, no_cells: self.no_cells }
    }
}

/// Clone a database to another server: structure, attributes, rights, rules and cells
///
/// The login there is `PALO_OTHER_USER` and `PALO_OTHER_PASSWORD`.
#[derive(Args)]
pub struct CopyDatabase {
    #[command(flatten)]
    part: Part,
    /// The server that gets the copy
    #[arg(long, value_name = "URL")]
    to: String,
    /// Replace a database of that name, once the copy is whole
    #[arg(long)]
    overwrite: bool,
}

impl Run for CopyDatabase {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let source = context.database(&self.part.database)?;
        let to = context.connection().other(&self.to).connect()?;
        let (name, overwrite) = (self.part.other_name.clone(), self.overwrite);
        let copied =
            copy(&source, &to, &CopyOptions { name, overwrite, slice: self.part.slice() })?;
        context.say(&format!(
            "copied to {} at {}: {}, {}, {}, {}",
            copied.database.name,
            to.url(),
            count(copied.dimensions as u64, "dimension"),
            count(copied.cubes as u64, "cube"),
            count(copied.rules as u64, "rule"),
            count(copied.cells, "cell"),
        ));
        if copied.left_out == 0 {
            return Ok(Outcome::Done);
        }
        let cells = count(copied.left_out, "cell");
        tell(&format!(
            "left out {cells} of users or groups that it lacks; `palomino diff` names them"
        ));
        Ok(Outcome::Rejected)
    }
}

/// Name what differs between a database here and on another server; exit with 1 if anything does
///
/// The login there is `PALO_OTHER_USER` and `PALO_OTHER_PASSWORD`.
#[derive(Args)]
pub struct Diff {
    #[command(flatten)]
    part: Part,
    /// The other server
    #[arg(long, value_name = "URL")]
    with: String,
    /// The share by which two cells may differ, such as 1e-9
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    tolerance: f64,
    /// List at most so many differences; 100 in a table, and otherwise all
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

impl Run for Diff {
    fn check(&self) -> Result<()> {
        ensure!(
            (0.0..1.0).contains(&self.tolerance),
            Usage("--tolerance is from 0 to below 1".into())
        );
        Ok(())
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let here = context.database(&self.part.database)?;
        let name = self.part.other_name.as_ref().unwrap_or(&here.name);
        let other = context.connection().other(&self.with).connect()?;
        let Some(there) = other.find_database(name)? else {
            bail!("{} has no database {name}", other.url());
        };
        let mut results = context.results(Format::Table)?;
        let limit =
            self.limit.unwrap_or(if results.is_for_people() { ROWS_IN_A_TABLE } else { u64::MAX });
        let (mut found, mut printed) =
            (0, results.header(["what", "object", "item", "here", "there"]));
        let options = DiffOptions { slice: self.part.slice(), tolerance: self.tolerance };
        diff(&here, &there, &options, |it| {
            found += 1;
            if found <= limit && printed.is_ok() {
                let [what, object, item] = [it.what, &it.object, &it.item].map(Field::Text);
                printed = results.put(&[
                    what,
                    object,
                    item,
                    field(it.here.as_ref()),
                    field(it.there.as_ref()),
                ]);
            }
            Ok(())
        })?;
        if found == 0 {
            if !results.is_for_people() || context.presentation.output.is_some() {
                results.finish()?;
            }
            context.say("no differences");
            return Ok(Outcome::Done);
        }
        // Even a reader who has seen enough must get the exit code.
        let rest = match printed.map_err(Into::into).and_then(|()| results.finish()) {
            Err(error) => format!(", not all listed: {error}"),
            Ok(()) if found > limit => format!(", of which {limit} are listed (see --limit)"),
            Ok(()) => String::new(),
        };
        bail!("{}{rest}", count(found, "difference"))
    }
}

fn field(value: Option<&Value>) -> Field<'_> {
    match value {
        None => Field::Empty,
        Some(Value::Number(number)) => Field::Number(*number),
        Some(Value::Text(text)) => Field::Text(text),
    }
}
