//! The values of cells: which rule gives each, what is remembered, and how cycles are found.

use std::rc::Rc;

use foldhash::HashMap;
use palomino_protocol::{ElementId, ErrorCode};

use super::{Column, Evaluator, Flow, Scene, Site, Stop};
use crate::read::EMPTY;
use crate::rule::formula::Formula;
use crate::rule::function::Value;
use crate::store::{Paths, Row};
use crate::{CellKind, Path};

/// The memo is emptied when it holds this many values. An entry counts as some more.
const MEMO_VALUES: usize = 1 << 21;
const ENTRY_VALUES: usize = 16;

/// A site, whether the evaluation is lenient, and ascending paths.
type Key = Rc<(usize, bool, Paths)>;

/// The lists of cells that are being computed, and those that have been.
#[derive(Default)]
pub(super) struct Memo {
    /// Each with whether it was asked for again meanwhile.
    open: HashMap<Key, bool>,
    /// How many of those are single cells, which alone can close a cycle.
    pub open_cells: usize,
    done: HashMap<Key, Column>,
    /// Those that are done and hold the error of a cycle.
    cyclic: Vec<Key>,
    size: usize,
}

impl<'a> Evaluator<'a> {
    /// The cells at valid paths.
    pub fn cells(&mut self, site: &Site<'a>, paths: &Paths) -> Flow<Column> {
        let (mut least, mut kinds) = (CellKind::Base, vec![CellKind::Base; paths.len()]);
        for (place, common) in site.common(paths).into_iter().enumerate() {
            if let Some(id) = common {
                least = least.max(site.kind(place, id));
            } else {
                self.spend(2 * paths.len())?;
                let ids = kinds.iter_mut().zip(paths.ids(site.field(place)));
                ids.for_each(|(kind, id)| *kind = site.kind(place, id).max(*kind));
            }
        }
        for kind in &mut kinds {
            *kind = least.max(*kind);
        }
        self.in_groups(paths, &kinds, |this, kind, paths| this.of_kind(site, kind, paths))
    }

    /// The cells at paths that are all of one kind.
    pub(super) fn of_kind(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        paths: &Paths,
    ) -> Flow<Column> {
        let rules = site.cube.rules.active.len();
        self.spend(200 + 5 * rules + 2 * paths.len())?;
        let common = if rules == 0 { Vec::new() } else { site.common(paths) };
        let ruled = site.rules(kind, 0).any(|(_, formula)| may_fit(formula, &common));
        if paths.len() == 0 || !(ruled || kind == CellKind::Consolidated) {
            return self.unruled(site, kind, paths);
        }
        if self.guessing.is_some() && rules > 0 {
            return Err(Stop::Unsure);
        }
        // Along an offset, one slice after another finds the slice before it remembered.
        let fitting = site.rules(kind, 0).filter(|(_, formula)| may_fit(formula, &common));
        let mut offsets = fitting.flat_map(|(_, formula)| &formula.offsets);
        if let Some(&place) = offsets.find(|&&place| common[place].is_none())
            && kind != CellKind::Consolidated
        {
            let position = |id| site.elements(place).get(id).map(|element| element.position());
            let positions: Vec<_> = paths.ids(site.field(place)).map(position).collect();
            return self
                .in_groups(paths, &positions, |this, _, paths| this.of_kind(site, kind, paths));
        }
        if paths.is_ascending() {
            return self.remembered(site, kind, paths.clone());
        }
        self.spend(20 * paths.len())?;
        let (distinct, rows) = paths.distinct();
        Ok(self.remembered(site, kind, distinct)?.take(&rows))
    }

    fn remembered(&mut self, site: &Site<'a>, kind: CellKind, paths: Paths) -> Flow<Column> {
        let key = Rc::new((site.index, self.lenient, paths));
        let paths = &key.2;
        if let Some(column) = self.memo.done.get(&key) {
            return Ok(column.clone());
        }
        if let Some(asked_again) = self.memo.open.get_mut(&key) {
            if paths.len() == 1 {
                *asked_again = true;
                return Ok(Column::of(Value::Error(ErrorCode::RuleCycle), 1));
            }
            // Cells may need one another without any needing itself, so go one by one.
            let single = |row| Ok(self.remembered(site, kind, paths.slice(row..row + 1))?.get(0));
            return (0..paths.len()).map(single).collect();
        }
        self.spend(500 + 4 * paths.len())?;
        let single = usize::from(paths.len() == 1);
        self.memo.open.insert(key.clone(), false);
        self.memo.open_cells += single;
        let result = self.nested(|this| this.ruled(site, kind, 0, paths));
        self.memo.open_cells -= single;
        let in_cycle = self.memo.open.remove(&key) == Some(true);
        let column = result?;
        if self.memo.size > MEMO_VALUES {
            (self.memo.done, self.memo.cyclic, self.memo.size) = Default::default();
        }
        if column.errors().any(|(_, code)| code == ErrorCode::RuleCycle) {
            self.memo.cyclic.push(key.clone());
        } else if in_cycle {
            // The cell got over its own cycle, so the errors that others took from it do not hold.
            for key in self.memo.cyclic.drain(..) {
                self.memo.done.remove(&key);
            }
        }
        self.memo.size += column.len() + ENTRY_VALUES;
        self.memo.done.insert(key, column.clone());
        Ok(column)
    }

    /// What the rules from the index `first` on give.
    pub(super) fn ruled(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        first: usize,
        paths: &Paths,
    ) -> Flow<Column> {
        let give = |this: &mut Self, rule: Option<usize>, paths: &Paths| {
            let Some(rule) = rule else { return this.unruled(site, kind, paths) };
            let scene = Scene { site, kind, rule };
            Ok(this.evaluate(scene, &site.formula(rule).body, paths)?.settled(kind))
        };
        let common = site.common(paths);
        let (mut chosen, mut for_the_rest) = (Vec::new(), None);
        for (rule, formula) in site.rules(kind, first).filter(|(_, it)| may_fit(it, &common)) {
            let open = formula.target.iter().filter(|&&(place, _)| common[place].is_none());
            let open: Vec<_> = open.map(|&(place, id)| (site.field(place), id)).collect();
            if open.is_empty() {
                for_the_rest = Some(rule);
                break;
            }
            self.spend(50 + paths.len())?;
            chosen.resize(paths.len(), None);
            for (row, chosen) in chosen.iter_mut().enumerate() {
                if chosen.is_none() && open.iter().all(|&(field, id)| paths.id(field, row) == id) {
                    *chosen = Some(rule);
                }
            }
        }
        if chosen.is_empty() {
            return give(self, for_the_rest, paths);
        }
        self.in_groups(paths, &chosen, |this, rule, paths| give(this, rule.or(for_the_rest), paths))
    }

    /// The stored values, or for totals the sums of their leaves.
    pub(super) fn unruled(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        paths: &Paths,
    ) -> Flow<Column> {
        match kind {
            _ if paths.len() == 0 => Ok(Column::blank(0)),
            CellKind::Base => {
                self.spend(100 + 10 * paths.len())?;
                Ok(Column::Numbers(site.numbers.get_all(paths, EMPTY)))
            }
            CellKind::Consolidated => self.leniently(|this| this.totals(site, paths)),
            CellKind::Text => {
                let mut path = Path::from_elem(0, site.places().len());
                let text = |row| {
                    paths.unpack(site.layout(), row, &mut path);
                    // Whoever reads a rule's cell sees what the rule has read.
                    if self.depth > 0 && site.is_password(&path) {
                        return Ok(Value::Error(ErrorCode::NotAuthorized));
                    }
                    let text = site.cube.texts.get(&path).map_or("", |text| text.as_str());
                    self.spend(200 + 4 * text.len()).map(|()| text.into())
                };
                (0..paths.len()).map(text).collect()
            }
        }
    }

    /// Evaluates the paths that share a label together, by ascending label, and keeps their order.
    pub(super) fn in_groups<L: Copy + Ord + std::hash::Hash>(
        &mut self,
        paths: &Paths,
        labels: &[L],
        mut evaluate: impl FnMut(&mut Self, L, &Paths) -> Flow<Column>,
    ) -> Flow<Column> {
        let Some(&first) = labels.first() else { return Ok(Column::blank(0)) };
        if labels.iter().all(|&label| label == first) {
            return evaluate(self, first, paths);
        }
        self.spend(10 * labels.len())?;
        let mut groups: HashMap<L, Vec<Row>> = HashMap::default();
        labels.iter().zip(0..).for_each(|(&label, row)| groups.entry(label).or_default().push(row));
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_unstable_by_key(|&(label, _)| label);
        let mut column = Column::blank(labels.len());
        for (label, rows) in groups {
            column.put(&rows, &evaluate(self, label, &paths.take(&rows))?);
        }
        Ok(column)
    }
}

/// False if none of the paths with these common elements lies in the rule's target.
fn may_fit(formula: &Formula, common: &[Option<ElementId>]) -> bool {
    formula.target.iter().all(|&(place, id)| common[place].is_none_or(|common| common == id))
}
