//! `palomino control fault` and `palomino control faults`.

use std::time::Duration;

use anyhow::Result;
use clap::{ArgGroup, Args, ValueEnum};
use palomino_client::load::Pair;
use palomino_client::{Field, RowSink};
use palomino_testkit::control::{ActiveFault, DropWhen, Fault, Remote};

use super::{connect, order, whole};
use crate::commands::{Outcome, Run};
use crate::connection::duration;
use crate::context::Context;
use crate::output::Format;

/// Make something go wrong with the calls that match, and print the fault's id
#[derive(Args)]
#[command(group(ArgGroup::new("effect").required(true).multiple(true)))]
pub struct Add {
    /// The path of the calls, such as /cell/value; a * at the end matches any rest
    path: String,
    /// Only calls with this parameter; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    param: Vec<Pair>,
    /// The first matching call to strike
    #[arg(long, value_name = "N", default_value_t = 1)]
    nth: u64,
    /// How many to strike; 0 for all from then on
    #[arg(long, value_name = "N", default_value_t = 1)]
    times: u64,
    /// Refuse the call with this Palo error
    #[arg(long, value_name = "CODE", group = "effect")]
    error: Option<u32>,
    /// The message of that error
    #[arg(long, requires = "error")]
    message: Option<String>,
    /// Hold the call back first
    #[arg(long, value_name = "SECONDS", value_parser = duration, group = "effect")]
    delay: Option<Duration>,
    /// Close the connection instead of replying
    #[arg(long, value_name = "WHEN", group = "effect", conflicts_with = "error")]
    drop: Option<When>,
    /// End all sessions before the call
    #[arg(long, group = "effect")]
    expire_sessions: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum When {
    /// The call changes nothing
    Before,
    /// The call is made, but the client cannot know
    After,
}

impl Run for Add {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let fault = Fault {
            params: self.param.iter().map(|it| (it.name.clone(), it.value.clone())).collect(),
            error: self.error,
            message: self.message.clone(),
            expire_sessions: self.expire_sessions,
            drop: self.drop.map(|when| match when {
                When::Before => DropWhen::Before,
                When::After => DropWhen::After,
            }),
            ..Fault::on(&self.path)
                .nth(self.nth)
                .times(self.times)
                .delay(self.delay.unwrap_or_default())
        };
        let added = connect(context)?.inject(&fault)?;
        context.results(Format::Table)?.bare(whole(added.id)).map(|()| Outcome::Done)
    }
}

/// List the faults, or remove them
#[derive(Args)]
pub struct List {
    /// Remove this one
    #[arg(long, value_name = "ID")]
    remove: Option<u64>,
    /// Remove all
    #[arg(long, conflicts_with = "remove")]
    clear: bool,
}

impl Run for List {
    fn run(&self, context: &Context) -> Result<Outcome> {
        if let Some(id) = self.remove {
            return order(context, |control| control.remove_fault(id));
        }
        if self.clear {
            return order(context, Remote::clear_faults);
        }
        let (faults, mut results) = (connect(context)?.faults()?, context.results(Format::Table)?);
        results.header(["id", "path", "params", "nth", "times", "effect", "matched", "struck"])?;
        for ActiveFault { id, matched, struck, fault } in faults {
            let params: Vec<_> =
                fault.params.iter().map(|(name, value)| format!("{name}={value}")).collect();
            let effects = [
                (fault.delay_ms > 0).then(|| format!("delay {}ms", fault.delay_ms)),
                fault.expire_sessions.then(|| "expire sessions".to_owned()),
                fault.error.map(|code| format!("error {code}")),
                fault.drop.map(|when| format!("drop {when:?}").to_lowercase()),
            ];
            results.put(&[
                whole(id),
                Field::Text(&fault.path),
                Field::Text(&params.join("&")),
                whole(fault.nth),
                whole(fault.times),
                Field::Names(&effects.iter().flatten().map(String::as_str).collect::<Vec<_>>()),
                whole(matched),
                whole(struck),
            ])?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}
