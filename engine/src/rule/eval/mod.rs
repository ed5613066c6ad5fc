//! Evaluating rules, for many cells at a time.
//!
//! An expression is evaluated over a list of packed paths and gives a [`Column`] of values (`expr`,
//! `data`). A source moves the paths and reads the cells there (`cells`). A total works out from the
//! expressions which of its leaves can be filled (`support`), and evaluates only those (`totals`).
//! An evaluator serves one read of one model, so nothing that it remembers can go stale.

mod cells;
mod column;
mod data;
mod expr;
mod linear;
mod part;
mod region;
mod scattered;
mod site;
mod sources;
mod support;
mod totals;
mod walk;

use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::{Error, ErrorCode, Result};

pub use column::Column;
pub use site::Site;
pub use walk::Selection;

use super::deeper;
use crate::limits::{RULE_DEPTH, RULE_WORK, RULE_WORK_PER_CELL};
use crate::store::Paths;
use crate::{CellKind, Cube, Database, Model};

/// The most cells that are evaluated together, so that their columns stay in the processor's cache.
pub const BLOCK: usize = 8192;

/// Why an evaluation was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Work,
    Depth,
    /// Finding out where cells are filled would cost more than evaluating them all.
    Unsure,
}

type Flow<T> = std::result::Result<T, Stop>;

impl Stop {
    pub fn error(self) -> Error {
        match self {
            Self::Depth => ErrorCode::RuleCycle.because(format!(
                "rules refer to one another more than {RULE_DEPTH} levels deep; store some results"
            )),
            Self::Work | Self::Unsure => ErrorCode::TooManyCells.because(
                "the rules take too much work for one read; read less at a time, or let them be \
                 empty where their sources are",
            ),
        }
    }
}

/// The cells that an expression is evaluated for: all of one kind, and all fitting one rule.
#[derive(Clone, Copy)]
struct Scene<'s, 'a> {
    site: &'s Site<'a>,
    kind: CellKind,
    /// The rule's index among the active ones.
    rule: usize,
}

/// Cuts a list into blocks. They grow while each takes a pass over stored cells, however small it is.
struct Blocks {
    start: usize,
    len: usize,
    scans: usize,
}

impl Blocks {
    fn next(&mut self, evaluator: &Evaluator<'_>, paths: &Paths) -> Option<Paths> {
        if std::mem::replace(&mut self.scans, evaluator.scans) != evaluator.scans {
            self.len = self.len.saturating_mul(16);
        }
        let rows = self.start..paths.len().min(self.start.saturating_add(self.len));
        self.start = rows.end;
        (!rows.is_empty()).then(|| paths.slice(rows))
    }
}

pub struct Evaluator<'a> {
    model: &'a Model,
    sites: Vec<Rc<Site<'a>>>,
    memo: cells::Memo,
    supports: support::Memo,
    /// Steps of about a nanosecond.
    work_left: usize,
    work_granted: usize,
    depth: usize,
    /// How many passes over stored cells have been made.
    scans: usize,
    /// Whether an error counts only if it matters to the result, as it does within a total.
    lenient: bool,
    /// While set, no rule's cell may be read, and the work left may not fall below it.
    guessing: Option<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            sites: Vec::new(),
            memo: cells::Memo::default(),
            supports: HashMap::new(),
            work_left: RULE_WORK,
            work_granted: RULE_WORK,
            depth: 0,
            scans: 0,
            lenient: false,
            guessing: None,
        }
    }

    pub fn open(&mut self, database: &'a Database, cube: &'a Cube) -> Result<Rc<Site<'a>>> {
        if let Some(site) = self.sites.iter().find(|site| std::ptr::eq(site.cube, cube)) {
            return Ok(site.clone());
        }
        let site = Rc::new(Site::new(self.sites.len(), database, cube)?);
        self.allow_for(cube.filled_cells());
        self.sites.push(site.clone());
        Ok(site)
    }

    /// Allows the work that so many more cells, stored or asked for, may fairly take.
    pub fn allow_for(&mut self, cells: usize) {
        let work = cells.saturating_mul(RULE_WORK_PER_CELL);
        self.work_left = self.work_left.saturating_add(work);
        self.work_granted = self.work_granted.saturating_add(work);
    }

    /// Starts the count of work afresh.
    pub fn renew(&mut self) {
        self.work_left = self.work_granted;
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Flow<()> {
        let left = self.work_left.checked_sub(work);
        if self.guessing.is_some_and(|floor| left.unwrap_or(0) < floor) {
            return Err(Stop::Unsure);
        }
        self.work_left = left.ok_or(Stop::Work)?;
        Ok(())
    }

    fn blocks(&self, len: usize) -> Blocks {
        Blocks { start: 0, len, scans: self.scans }
    }

    fn nested<T>(&mut self, level: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.depth >= RULE_DEPTH {
            return Err(if self.guessing.is_some() { Stop::Unsure } else { Stop::Depth });
        }
        self.depth += 1;
        let result = deeper(|| level(self));
        self.depth -= 1;
        result
    }

    fn leniently<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.lenient, true);
        let result = work(self);
        self.lenient = before;
        result
    }
}
