//! Rules: formulas that give some cells of a cube their values.
//!
//! `language` turns a rule's text into a tree and back, `formula` compiles the tree for one cube,
//! `function` defines what it may call, and `eval` computes cells with it.

mod change;
pub(crate) mod eval;
mod formula;
mod function;
mod language;

use std::sync::Arc;

use palomino_protocol::{ElementId, ErrorCode, Result};
use serde::{Deserialize, Serialize};

pub use change::{Activation, RuleChange};
use formula::Formula;
pub use language::echo::Notation;
pub use language::xml::{functions_xml, rule_xml, unbound_rule_xml};

use crate::{CellKind, Space};

/// Identifies a rule within a cube.
pub type RuleId = u32;

/// A rule as a user gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RuleDraft {
    /// The text, such as `['Revenue'] = B:['Units'] * ['Price']`.
    pub definition: String,
    /// A name of the client's choosing.
    pub external_id: String,
    /// A note for people.
    pub comment: String,
    /// When it was written, in Unix seconds.
    pub time: u64,
    /// Whether it counts. The text of an inactive rule is not checked.
    pub active: bool,
}

/// A rule with its id and position, as it is listed and saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The id within its cube.
    pub id: RuleId,
    /// Of the rules that fit a cell, the one with the lowest position counts.
    pub position: f64,
    /// All the rest.
    pub draft: RuleDraft,
}

/// The rules of one cube.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    by_id: imbl::OrdMap<RuleId, Arc<Entry>>,
    /// By precedence.
    active: Arc<[(RuleId, Arc<Formula>)]>,
    next_id: RuleId,
}

/// An active rule has a formula, and that rather than the draft says what its text is.
#[derive(Clone, Debug)]
struct Entry {
    rule: Rule,
    formula: Option<Arc<Formula>>,
}

impl Rules {
    /// The ids of all rules, in ascending order.
    pub fn ids(&self) -> impl Iterator<Item = RuleId> + '_ {
        self.by_id.keys().copied()
    }

    /// The id that the next rule will get.
    pub fn next_id(&self) -> RuleId {
        self.next_id
    }

    /// Whether any rule is active.
    #[inline]
    pub fn any_active(&self) -> bool {
        !self.active.is_empty()
    }

    /// Refuses an id that no rule has.
    pub fn check(&self, id: RuleId) -> Result<()> {
        self.entry(id).map(drop)
    }

    /// The rule with this id. `space` is that of its cube.
    pub fn get(&self, id: RuleId, space: &Space<'_>, notation: Notation) -> Result<Rule> {
        Ok(self.entry(id)?.shown(space, notation))
    }

    /// All rules by ascending id, in the form that [`RuleChange::Restore`] takes back.
    pub fn saved(&self, space: &Space<'_>) -> Vec<Rule> {
        self.by_id.values().map(|entry| entry.shown(space, Notation::Saved)).collect()
    }

    /// The first active rule that fits a cell.
    pub(crate) fn first_for(&self, path: &[ElementId], kind: CellKind) -> Option<RuleId> {
        let fitting = self.active.iter().find(|(_, formula)| {
            formula.is_for(kind) && formula.target.iter().all(|&(place, id)| path[place] == id)
        });
        fitting.map(|&(id, _)| id)
    }

    fn entry(&self, id: RuleId) -> Result<&Entry> {
        let unknown = || ErrorCode::RuleNotFound.because(format!("the cube has no rule {id}"));
        self.by_id.get(&id).map(Arc::as_ref).ok_or_else(unknown)
    }
}

impl Entry {
    fn shown(&self, space: &Space<'_>, notation: Notation) -> Rule {
        let mut rule = self.rule.clone();
        if let Some(formula) = &self.formula {
            rule.draft.definition = formula.text(space, notation);
        }
        rule
    }
}

/// The text that a cube with this space shows for an active rule.
pub fn canonical_rule(definition: &str, space: &Space<'_>) -> Result<String> {
    Ok(Formula::compile(definition, space)?.text(space, Notation::Names))
}

/// Runs one level of a recursion, on a new piece of stack if the thread's own is nearly used up.
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 2 << 20, level)
}
