//! `palomino control log` and `palomino control warnings`.

use anyhow::{Result, ensure};
use clap::Args;
use palomino_client::{Field, RowSink};
use palomino_testkit::control::{Harm, Remote, WarningCount};

use super::{connect, order, whole};
use crate::commands::{Outcome, Run};
use crate::context::Context;
use crate::output::{Format, count};

/// Show the latest calls and their replies, with secrets masked
#[derive(Args)]
pub struct Log {
    /// Only the calls whose id is above this
    #[arg(long, value_name = "ID", default_value_t = 0)]
    after: u64,
    /// Only the oldest so many of them
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Clear the log and the warnings instead
    #[arg(long, conflicts_with_all = ["after", "limit"])]
    clear: bool,
}

impl Run for Log {
    fn run(&self, context: &Context) -> Result<Outcome> {
        if self.clear {
            return order(context, Remote::clear_log);
        }
        let page = connect(context)?.log(self.after, self.limit.unwrap_or(usize::MAX))?;
        let mut results = context.results(Format::Table)?;
        let columns =
            ["id", "microseconds", "user", "path", "error", "warning", "fault", "query", "reply"];
        results.header(columns)?;
        for call in &page.entries {
            results.put(&[
                whole(call.id),
                whole(call.microseconds),
                call.user.as_deref().map_or(Field::Empty, Field::Text),
                Field::Text(&call.path),
                call.error.as_ref().map_or(Field::Empty, |error| error.code.into()),
                call.warning.as_ref().map_or(Field::Empty, |warning| Field::Text(&warning.kind)),
                call.fault.map_or(Field::Empty, whole),
                Field::Text(&call.query),
                Field::Text(
                    call.error.as_ref().map_or(call.reply.trim_end(), |error| &error.message),
                ),
            ])?;
        }
        results.finish()?;
        if page.missed > 0 {
            context.say(&format!("{} had left the log", count(page.missed, "earlier call")));
        }
        Ok(Outcome::Done)
    }
}

/// Show which calls would crash a real Palo or make it go wrong
#[derive(Args)]
pub struct Warnings {
    /// Fail if there is any
    #[arg(long)]
    check: bool,
}

impl Run for Warnings {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let (warnings, mut results) =
            (connect(context)?.warnings()?, context.results(Format::Table)?);
        results.header(["kind", "harm", "count", "message", "first"])?;
        for WarningCount { warning, count, first } in &warnings {
            results.put(&[
                Field::Text(&warning.kind),
                Field::Text(if warning.harm == Harm::Crash { "crash" } else { "wrong-data" }),
                whole(*count),
                Field::Text(&warning.message),
                Field::Text(&format!("{}?{}", first.path, first.query)),
            ])?;
        }
        results.finish()?;
        let calls = count(warnings.iter().map(|it| it.count).sum(), "call");
        ensure!(!self.check || warnings.is_empty(), "{calls} would go wrong on a real Palo");
        Ok(Outcome::Done)
    }
}
