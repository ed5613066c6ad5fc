//! Sending a batch: in requests that a real Palo gets right, each applied exactly once.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use palomino_protocol::{ErrorCode, SplashMode};

use super::axis::Kind;
use super::batch::Batch;
use super::ledger::{Entry, Fate, Ledger};
use super::witness::{self, Attempt};
use super::{Action, LoadOptions};
use crate::wire::Content;
use crate::{Cell, Cube, Elements, Error, Result, WriteOptions};

/// The most values in a request that splashes, all of which are read first.
const SPLASHES_PER_REQUEST: usize = 250;

pub(super) struct Sender<'a> {
    /// The cube, once for each connection.
    pub(super) lanes: Vec<Cube>,
    elements: &'a [Elements],
    options: &'a LoadOptions,
    write: WriteOptions,
    ledger: Mutex<Ledger>,
    /// How many values of the current batch may be refused before the rest are left unsent.
    allowed: u64,
}

impl<'a> Sender<'a> {
    pub(super) fn new(
        cube: &Cube,
        elements: &'a [Elements],
        options: &'a LoadOptions,
        ledger: Ledger,
    ) -> Self {
        let forks = (1..options.connections()).map(|_| cube.fork());
        let lanes = std::iter::once(cube.clone()).chain(forks).collect();
        Self { lanes, elements, options, write: options.write(), ledger: ledger.into(), allowed: 0 }
    }

    pub(super) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Settles the requests that were under way when an earlier run died.
    pub(super) fn settle_doubts(&self) -> Result<()> {
        let doubts = self.ledger().in_doubt.clone();
        for (first, (_, attempt)) in doubts {
            let written = attempt.was_applied(&self.lanes[0])?;
            self.ledger().record(Entry::Outcome { first, written })?;
        }
        Ok(())
    }

    /// Sends the values that have no fate yet, until more than `allowed` are refused.
    pub(super) fn send(&mut self, batch: &Batch, allowed: u64) -> Result<()> {
        self.allowed = allowed;
        let open: Vec<usize> = {
            let fates = &self.ledger().fates;
            let fate = |item: usize| fates.get(batch.items[item].slot as usize);
            (0..batch.items.len())
                .filter(|&it| matches!(fate(it), Some(Fate::Open | Fate::Screened)))
                .collect()
        };
        let mut rest = &open[..];
        while !rest.is_empty() && !self.must_stop() {
            let step;
            (step, rest) = rest.split_at(self.step_length(batch, rest));
            let step = self.screen(batch, step)?;
            if self.lanes.len() == 1 || splashes(batch, &step) {
                self.isolate(&self.lanes[0], batch, &step)?;
            } else {
                self.spread(batch, &step)?;
            }
        }
        Ok(())
    }

    fn must_stop(&self) -> bool {
        self.ledger().refused() > self.allowed
    }

    fn screens(&self) -> bool {
        matches!(self.options.action, Action::Insert | Action::Update)
    }

    /// How many of the items can share a request. A real Palo mishandles a total that is in one
    /// twice, or beside a text.
    fn step_length(&self, batch: &Batch, items: &[usize]) -> usize {
        let kind = |at: usize| batch.items[items[at]].kind;
        if kind(0) != Kind::Total {
            return (0..items.len()).find(|&at| kind(at) == Kind::Total).unwrap_or(items.len());
        }
        // What a splash fills cannot be foreseen, so whatever follows it is screened after it.
        let most = if self.screens() { 1 } else { SPLASHES_PER_REQUEST.min(items.len()) };
        let mut seen = HashSet::default();
        let fit = (0..most)
            .take_while(|&at| kind(at) != Kind::Text && seen.insert(batch.path(items[at])));
        fit.filter(|&at| kind(at) == Kind::Total).last().unwrap_or(0) + 1
    }

    /// Refuses the cells that the action insert or update must not touch.
    fn screen(&self, batch: &Batch, items: &[usize]) -> Result<Vec<usize>> {
        if !self.screens() {
            return Ok(items.to_vec());
        }
        let paths: Vec<_> = items.iter().map(|&item| batch.path(item)).collect();
        let stored = self.lanes[0].stored(&paths)?;
        let mut ledger = self.ledger();
        // Each cell's number as the rows go by; a text counts as 1, and 0 is empty.
        let mut cells = HashMap::default();
        let (mut accepted, mut refused) = (Vec::new(), Vec::new());
        for (&item, stored) in items.iter().zip(stored) {
            let slot = batch.items[item].slot;
            let cell = cells.entry(batch.path(item)).or_insert(match stored {
                Cell::Number(number) if number != 0.0 => number,
                Cell::Number(_) | Cell::Text(_) => 1.0,
                Cell::Empty | Cell::Error(_) => 0.0,
            });
            let reason = match self.options.action {
                _ if ledger.fates.get(slot as usize) == Some(&Fate::Screened) => None,
                Action::Insert if *cell != 0.0 => Some("the cell is filled, so insert leaves it"),
                Action::Update if *cell == 0.0 => Some("the cell is empty, so update leaves it"),
                _ => None,
            };
            if let Some(reason) = reason {
                refused.push((slot, reason.to_owned()));
                if ledger.refused() + refused.len() as u64 > self.allowed {
                    break;
                }
                continue;
            }
            *cell = match batch.content(item) {
                Content::Number(number) if self.write.add => *cell + number,
                Content::Number(number) => number,
                Content::Text(text) => f64::from(!text.is_empty()),
            };
            accepted.push(item);
        }
        ledger.record(Entry::Screened { slots: batch.slots(&accepted), refused })?;
        Ok(accepted)
    }

    /// A cell always takes the same connection, so its values arrive in their order.
    fn spread(&self, batch: &Batch, items: &[usize]) -> Result<()> {
        let mut shares = vec![Vec::new(); self.lanes.len()];
        for &item in items {
            shares[(batch.cell_hash(item) % self.lanes.len() as u64) as usize].push(item);
        }
        std::thread::scope(|scope| {
            let work = self.lanes.iter().zip(&shares).filter(|(_, share)| !share.is_empty());
            let threads: Vec<_> = work
                .map(|(cube, share)| scope.spawn(|| self.isolate(cube, batch, share)))
                .collect();
            threads.into_iter().try_for_each(crate::join)
        })
    }

    /// Halves a refused request until the values at fault stand alone.
    fn isolate(&self, cube: &Cube, batch: &Batch, items: &[usize]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        match (self.deliver(cube, batch, items), items) {
            (Err(Error::Palo(error)), &[item]) if blames_a_cell(error.code) => {
                let slot = batch.items[item].slot;
                self.ledger().record(Entry::Refused { slot, reason: error.to_string() })
            }
            (Err(Error::Palo(error)), _) if blames_a_cell(error.code) => {
                let (first, second) = items.split_at(items.len() / 2);
                self.isolate(cube, batch, first)?;
                if self.must_stop() { Ok(()) } else { self.isolate(cube, batch, second) }
            }
            (other, _) => other,
        }
    }

    /// Sends one request until it is known to be applied, or refused.
    fn deliver(&self, cube: &Cube, batch: &Batch, items: &[usize]) -> Result<()> {
        let form: Cow<'_, [u8]> = match &batch.whole_form {
            Some(form) if items.len() == batch.items.len() => form.into(),
            _ => batch.form(cube, &self.write, items.iter().copied()).into(),
        };
        let (client, first) = (cube.client(), batch.items[items[0]].slot);
        let (mut backoff, mut renewals) = (client.backoff(), 0);
        loop {
            let attempt = self.prepare(cube, batch, items)?;
            let slots = batch.slots(items);
            self.ledger().record(Entry::Sending { slots, attempt: attempt.clone() })?;
            let result = if self.options.dry_run {
                Ok(())
            } else {
                client.call_in(&attempt.session, "/cell/replace_bulk", &form).map(drop)
            };
            let written = match &result {
                Ok(()) => true,
                Err(Error::Palo(_) | Error::Unreachable { .. }) => false,
                Err(cause) => {
                    attempt.was_applied(cube).map_err(|error| in_doubt(error, cause, &attempt))?
                }
            };
            self.ledger().record(Entry::Outcome { first, written })?;
            match result {
                Err(error) if error.code() == Some(ErrorCode::InvalidSession) && renewals < 3 => {
                    renewals += 1;
                }
                Err(error) if !written => backoff.wait(error)?,
                _ => return Ok(()),
            }
        }
    }

    fn prepare(&self, cube: &Cube, batch: &Batch, items: &[usize]) -> Result<Attempt> {
        let (add, splash) = (self.write.add, self.write.splash);
        let witnesses = if self.options.dry_run {
            Vec::new()
        } else if splashes(batch, items) {
            let harmless = splash == SplashMode::Set
                || (splash == SplashMode::Default && !add && items.len() == 1);
            if harmless {
                Vec::new()
            } else {
                witness::of_splashes(cube, self.elements, batch, items)?
            }
        } else if add {
            // A load that may resume much later looks harder for signs of another writer.
            witness::of_sums(
                cube,
                batch,
                items,
                if self.options.checkpoint.is_some() { 1000 } else { 16 },
            )?
        } else {
            Vec::new()
        };
        let numeric = items.iter().find(|&&item| batch.items[item].kind != Kind::Text);
        Ok(Attempt {
            session: cube.client().patiently(|| cube.client().session())?,
            lines: (batch.line_of(items[0]), batch.line_of(items[items.len() - 1])),
            witnesses,
            base_cell: numeric
                .map(|&item| witness::base_cell_under(self.elements, batch.path(item))),
        })
    }
}

fn splashes(batch: &Batch, items: &[usize]) -> bool {
    items.iter().any(|&item| batch.items[item].kind == Kind::Total)
}

fn in_doubt(error: Error, cause: &Error, attempt: &Attempt) -> Error {
    if matches!(error, Error::Refused(_)) {
        return error;
    }
    let (first, last) = attempt.lines;
    Error::Refused(format!(
        "{cause}; then {error}. Lines {first} to {last} may or may not be written: a load with \
         --checkpoint settles that when it is run again"
    ))
}

/// Whether another row might succeed where this one failed.
fn blames_a_cell(code: ErrorCode) -> bool {
    use ErrorCode as Code;
    !matches!(
        code,
        Code::InvalidSession
            | Code::AuthorizationFailed
            | Code::DatabaseNotFound
            | Code::DatabaseNotLoaded
            | Code::CubeNotFound
            | Code::CubeNotLoaded
            | Code::InvalidSplashMode
            | Code::NotImplemented
            | Code::Internal
            | Code::CommitFailed
    )
}
