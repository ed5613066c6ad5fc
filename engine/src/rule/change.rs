//! Creating, rewriting, moving and destroying rules, and retiring those whose elements are gone.

use std::sync::Arc;

use palomino_protocol::{CubeId, DatabaseId, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::formula::Formula;
use super::{Entry, Notation, Rule, RuleDraft, RuleId, Rules};
use crate::{Change, DatabaseChange, ElementEdit, Model, Space};

/// A change to the rules of a cube.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RuleChange {
    /// Adds a rule at a position, or else after all active rules.
    Create(RuleDraft, Option<f64>),
    /// Replaces all of a rule but its id and position.
    Rewrite(RuleId, RuleDraft),
    /// Gives rules new positions.
    Move(Vec<(RuleId, f64)>),
    /// Turns rules on or off. One whose text does not compile stays off.
    Activate(Vec<RuleId>, Activation),
    /// Removes rules.
    Destroy(Vec<RuleId>),
    /// Puts saved rules back under their ids. One whose text does not compile is kept, inactive.
    Restore {
        /// The rules, with their areas by id or by name.
        rules: Vec<Rule>,
        /// No later rule gets an id below this.
        next_id: RuleId,
    },
}

/// What to do with a rule's switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    /// Keep only its text.
    Off,
    /// Compile it and let it count.
    On,
    /// The opposite of what it is.
    Toggle,
}

impl Entry {
    fn new(rule: Rule, space: &Space<'_>) -> Result<Self> {
        let formula = rule.draft.active.then(|| Formula::compile(&rule.draft.definition, space));
        Ok(Self { formula: formula.transpose()?.map(Arc::new), rule })
    }

    fn new_or_inactive(rule: Rule, space: &Space<'_>) -> Self {
        Self::new(rule.clone(), space).unwrap_or_else(|_| Self::inactive(rule))
    }

    fn inactive(mut rule: Rule) -> Self {
        rule.draft.active = false;
        Self { rule, formula: None }
    }

    fn switched(&self, activation: Activation, space: &Space<'_>) -> Self {
        let mut rule = self.shown(space, Notation::Names);
        match (activation, rule.draft.active) {
            (Activation::On, true) | (Activation::Off, false) => self.clone(),
            (_, true) => Self::inactive(rule),
            (_, false) => {
                rule.draft.active = true;
                Self::new_or_inactive(rule, space)
            }
        }
    }
}

impl Rules {
    /// Leaves the rules in any state if it fails.
    pub(crate) fn change(&mut self, change: &RuleChange, space: &Space<'_>) -> Result<()> {
        match change {
            RuleChange::Create(draft, position) => {
                let rule = Rule { id: self.next_id, position: 0.0, draft: draft.clone() };
                let mut entry = Entry::new(rule, space)?;
                let in_text = entry.formula.as_ref().and_then(|formula| formula.position());
                let given = in_text.or(*position).filter(|&position| position != 0.0);
                entry.rule.position = given.unwrap_or_else(|| self.last_position() + 1.0);
                self.put(entry)?;
            }
            RuleChange::Rewrite(id, draft) => {
                let position = self.entry(*id)?.rule.position;
                self.put(Entry::new(Rule { id: *id, position, draft: draft.clone() }, space)?)?;
            }
            RuleChange::Move(positions) => {
                for &(id, position) in positions {
                    let mut entry = self.entry(id)?.clone();
                    entry.rule.position = position;
                    self.put(entry)?;
                }
            }
            RuleChange::Activate(ids, activation) => {
                for &id in ids {
                    self.put(self.entry(id)?.switched(*activation, space))?;
                }
            }
            RuleChange::Destroy(ids) => {
                for id in ids {
                    self.entry(*id)?;
                    self.by_id.remove(id);
                }
            }
            RuleChange::Restore { rules, next_id } => {
                self.next_id = self.next_id.max(*next_id);
                for rule in rules {
                    self.put(Entry::new_or_inactive(rule.clone(), space))?;
                }
            }
        }
        self.rank();
        Ok(())
    }

    fn put(&mut self, entry: Entry) -> Result<()> {
        let Rule { id, position, .. } = entry.rule;
        let after = id.checked_add(1).filter(|_| position.is_finite()).ok_or_else(|| {
            ErrorCode::ConversionFailed
                .because(format!("no rule can have the id {id} and the position {position}"))
        })?;
        self.next_id = self.next_id.max(after);
        self.by_id.insert(id, Arc::new(entry));
        Ok(())
    }

    fn last_position(&self) -> f64 {
        let last = self.active.last().and_then(|(id, _)| self.by_id.get(id));
        last.map_or(0.0, |entry| entry.rule.position.max(0.0))
    }

    fn rank(&mut self) {
        let mut entries: Vec<_> = self.by_id.values().collect();
        entries.sort_by(|one, other| one.rule.position.total_cmp(&other.rule.position));
        let active = |entry: &Arc<Entry>| Some((entry.rule.id, entry.formula.clone()?));
        self.active = entries.into_iter().filter_map(active).collect();
    }
}

impl Model {
    pub(crate) fn change_rules(
        &mut self,
        database: DatabaseId,
        cube: CubeId,
        change: &RuleChange,
    ) -> Result<()> {
        let token = self.token();
        let database = self.databases.get_mut(database)?;
        let mut rules = database.cube(cube)?.rules.clone();
        rules.change(change, &Space::new(database, database.cube(cube)?)?)?;
        database.token = token;
        let cube = database.cubes.get_mut(cube)?;
        cube.rules = rules;
        cube.mark_changed();
        Ok(())
    }

    /// Deactivates the rules that name an element which `change` took from the model `before`.
    pub(crate) fn retire_rules(&mut self, before: &Self, change: &Change) -> Result<()> {
        let cleared = match change {
            Change::Database(database, DatabaseChange::Elements(dimension, edits)) => {
                let clears = edits.iter().any(|edit| matches!(edit, ElementEdit::Clear));
                if !clears && !edits.iter().any(|edit| matches!(edit, ElementEdit::Destroy(_))) {
                    return Ok(());
                }
                clears.then_some((*database, *dimension))
            }
            // These take an element from a dimension that lists them.
            Change::DestroyDatabase(_)
            | Change::Database(
                _,
                DatabaseChange::DestroyCube(_) | DatabaseChange::DestroyDimension(_),
            ) => None,
            _ => return Ok(()),
        };
        for old in before.databases() {
            for cube in old.cubes().filter(|cube| cube.rules.any_active()) {
                let Ok(new) = self.database(old.id()) else { break };
                let Ok(space) = new.cube(cube.id()).and_then(|cube| Space::new(new, cube)) else {
                    continue;
                };
                let is_gone = |(place, id)| {
                    let dimension: &crate::Dimension = space.dimensions()[place];
                    cleared == Some((old.id(), dimension.id())) || dimension.element(id).is_err()
                };
                let broken =
                    cube.rules.active.iter().filter(|(_, formula)| formula.named().any(is_gone));
                let broken: Vec<_> = broken.map(|&(id, _)| id).collect();
                if !broken.is_empty() {
                    let new = self.databases.get_mut(old.id())?.cubes.get_mut(cube.id())?;
                    let off = RuleChange::Activate(broken, Activation::Off);
                    new.rules.change(&off, &Space::new(old, cube)?)?;
                    new.mark_changed();
                }
            }
        }
        Ok(())
    }
}
