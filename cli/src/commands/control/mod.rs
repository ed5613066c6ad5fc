//! `palomino control`: a command for each call of the control API.

mod faults;
mod log;

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use palomino_client::{Error, Field, RowSink};
use palomino_testkit::control::Remote;

use super::{Outcome, Run};
use crate::connection::duration;
use crate::context::Context;
use crate::output::{Format, count};

commands!(Command {
    Ready(Ready),
    Reset(Reset),
    Snapshot(Snapshot),
    Snapshots(Snapshots),
    Restore(Restore),
    Forget(Forget),
    Log(log::Log),
    Warnings(log::Warnings),
    Fault(faults::Add),
    Faults(faults::List),
    ExpireSessions(ExpireSessions),
});

fn connect(context: &Context) -> Result<Remote> {
    context.connection().connect_by(Remote::connect)
}

fn order(context: &Context, order: impl FnOnce(&Remote) -> Result<(), Error>) -> Result<Outcome> {
    order(&connect(context)?)?;
    Ok(Outcome::Done)
}

/// Succeed if the server answers; it needs no login
#[derive(Args)]
pub struct Ready {
    /// How long to wait for a server that is still starting
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = duration)]
    wait: Duration,
}

impl Run for Ready {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let start = Instant::now();
        loop {
            match Remote::ready(context.connection().builder()) {
                Err(Error::Unreachable { .. } | Error::NoReply { .. })
                    if start.elapsed() < self.wait =>
                {
                    std::thread::sleep(Duration::from_millis(20));
                }
                answer => return Ok(answer.map(|()| Outcome::Done)?),
            }
        }
    }
}

/// Go back to the state after seeding, and clear the faults and the log
#[derive(Args)]
pub struct Reset;

impl Run for Reset {
    fn run(&self, context: &Context) -> Result<Outcome> {
        order(context, Remote::reset)
    }
}

/// Keep the state of all databases under a name, in the server's memory
#[derive(Args)]
pub struct Snapshot {
    /// Its name; a snapshot of that name is replaced
    name: String,
}

impl Run for Snapshot {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let taken = connect(context)?.snapshot(&self.name)?;
        let databases = count(taken.databases.len() as u64, "database");
        context.say(&format!("{}: {databases}, {}", taken.name, count(taken.cells, "cell")));
        Ok(Outcome::Done)
    }
}

/// List the snapshots
#[derive(Args)]
pub struct Snapshots;

impl Run for Snapshots {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let (snapshots, mut results) =
            (connect(context)?.snapshots()?, context.results(Format::Table)?);
        results.header(["name", "databases", "cells"])?;
        for snapshot in snapshots {
            let databases: Vec<_> = snapshot.databases.iter().map(String::as_str).collect();
            results.put(&[
                Field::Text(&snapshot.name),
                Field::Names(&databases),
                whole(snapshot.cells),
            ])?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}

/// Go back to a snapshot
#[derive(Args)]
pub struct Restore {
    /// The snapshot
    name: String,
}

impl Run for Restore {
    fn run(&self, context: &Context) -> Result<Outcome> {
        order(context, |control| control.restore(&self.name))
    }
}

/// Delete a snapshot
#[derive(Args)]
pub struct Forget {
    /// The snapshot
    name: String,
}

impl Run for Forget {
    fn run(&self, context: &Context) -> Result<Outcome> {
        order(context, |control| control.delete_snapshot(&self.name))
    }
}

/// End all sessions, so that their next call gets error 1015
#[derive(Args)]
pub struct ExpireSessions;

impl Run for ExpireSessions {
    fn run(&self, context: &Context) -> Result<Outcome> {
        order(context, Remote::expire_sessions)
    }
}

fn whole(number: u64) -> Field<'static> {
    Field::Number(number as f64)
}
