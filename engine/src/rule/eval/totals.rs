//! Totals whose leaves may have rules.

use std::sync::Arc;

use palomino_protocol::{ElementId, ErrorCode};

use super::region::{Ids, Region, ids};
use super::{BLOCK, Column, Evaluator, Flow, Scene, Site};
use crate::CellKind;
use crate::dimension::Leaves;
use crate::read::{EMPTY, add_up, filled};
use crate::rule::function::Value;
use crate::store::{Paths, Row};

/// Scattered totals are computed together if the area around them is at most this much larger.
const AREA_PER_TOTAL: usize = 16;

/// Scattered totals with at most this many leaves each are added up from a list of those.
const LEAVES_PER_TOTAL: usize = 64;

/// With more pieces without a rule than this, their cells are listed and not scanned piece by piece.
const SCANNED_PIECES: usize = 8;

impl<'a> Evaluator<'a> {
    /// The sums of the leaves under some consolidated cells.
    pub(super) fn totals(&mut self, site: &Site<'a>, paths: &Paths) -> Flow<Column> {
        self.spend(500 + 10 * site.places().len() * paths.len())?;
        if !paths.is_ascending() {
            let (distinct, rows) = paths.distinct();
            return Ok(self.totals(site, &distinct)?.take(&rows));
        }
        let around = |place| {
            let mut all: Vec<_> = paths.ids(site.field(place)).collect();
            all.sort_unstable();
            all.dedup();
            ids(all)
        };
        let area = Region(site.places().map(around).collect());
        // A total that was not asked for could close a cycle that is not there.
        let only_asked = self.memo.open_cells > 0 && site.rules(CellKind::Base, 0).next().is_some();
        if area.size() <= paths.len() * if only_asked { 1 } else { AREA_PER_TOTAL } {
            let mut rows = vec![0; paths.len()];
            for (place, list) in area.0.iter().enumerate() {
                for (row, id) in rows.iter_mut().zip(paths.ids(site.field(place))) {
                    let index = list.ids.partition_point(|&other| other < id);
                    *row = *row * list.ids.len() as Row + index as Row;
                }
            }
            return Ok(self.area_totals(site, &area)?.take(&rows));
        }
        let widest = |place| {
            let totals =
                area.ids(place).iter().filter(|&&id| site.kind(place, id) != CellKind::Base);
            totals.map(|&id| site.elements(place).leaves(id).ids.len()).fold(1, usize::max)
        };
        if site.places().map(widest).fold(1, usize::saturating_mul) <= LEAVES_PER_TOTAL {
            return self.listed_totals(site, paths, &area);
        }
        let place = site.places().find(|&place| area.ids(place).len() > 1).unwrap_or(0);
        let middle = area.ids(place)[area.ids(place).len() / 2];
        let half = paths.ids(site.field(place)).take_while(|&id| id < middle).count();
        let mut column = self.nested(|this| this.totals(site, &paths.slice(0..half)))?;
        column.append(self.nested(|this| this.totals(site, &paths.slice(half..paths.len())))?);
        Ok(column)
    }

    fn listed_totals(&mut self, site: &Site<'a>, paths: &Paths, area: &Region) -> Flow<Column> {
        let mut leaves = paths.clone();
        let mut shares: Vec<(usize, f64)> = (0..paths.len()).map(|total| (total, 1.0)).collect();
        for place in site.places() {
            let list = area.ids(place);
            if list.iter().all(|&id| site.kind(place, id) == CellKind::Base) {
                continue;
            }
            let under: Vec<_> = list.iter().map(|&id| site.elements(place).leaves(id)).collect();
            let (mut rows, mut ids, mut next) = (Vec::new(), Vec::new(), Vec::new());
            for ((id, row), (total, share)) in leaves.ids(site.field(place)).zip(0..).zip(shares) {
                let under = &under[list.partition_point(|&other| other < id)];
                self.spend(20 + 20 * under.ids.len())?;
                rows.extend(std::iter::repeat_n(row, under.ids.len()));
                ids.extend(&under.ids);
                next.extend(under.weights.iter().map(|weight| (total, share * weight)));
            }
            (leaves, shares) = (leaves.take(&rows), next);
            leaves.set(site.field(place), ids);
        }
        let values = self.of_kind(site, CellKind::Base, &leaves)?;
        let mut sums = vec![EMPTY; paths.len()];
        for (&(total, share), &value) in shares.iter().zip(&*values.numbers()) {
            if value != 0.0 {
                sums[total] += share * value + 0.0;
            }
        }
        let errors = values.errors().map(|(row, code)| (shares[row].0, code));
        Ok(with_errors(sums, errors.collect()))
    }

    /// The totals of a whole area, last dimension fastest.
    fn area_totals(&mut self, site: &Site<'a>, area: &Region) -> Flow<Column> {
        let mut targets: Vec<Vec<Ids>> = Vec::new();
        for place in site.places() {
            let mut under = |&id: &ElementId| {
                let leaves = site.elements(place).leaves(id);
                // Several targets have their leaves sorted into classes.
                let per_leaf = if area.ids(place).len() > 1 { 16 } else { 1 };
                self.spend(100 + per_leaf * leaves.ids.len()).map(|()| leaves)
            };
            targets.push(area.ids(place).iter().map(&mut under).collect::<Flow<_>>()?);
        }
        let region = area.leaves(site);
        let mut pieces = self.pieces(site, CellKind::Base, 0, &region)?;
        let (mut paths, mut values) = (Paths::zeros(site.layout(), 0), Column::blank(0));
        let mut gather = |this: &mut Self, parts| {
            let listed = this.list(site, parts)?;
            for start in (0..listed.len()).step_by(BLOCK) {
                let block = listed.slice(start..listed.len().min(start + BLOCK));
                values.append(this.of_kind(site, CellKind::Base, &block)?);
            }
            paths.append(listed);
            Ok(())
        };
        for (rule, piece) in &pieces.ruled {
            let scene = Scene { site, kind: CellKind::Base, rule: *rule };
            let parts = self.guess(site, piece, usize::MAX, |this| this.filled_by(scene, piece))?;
            gather(self, parts)?;
        }
        if pieces.unruled.len() > SCANNED_PIECES {
            for piece in pieces.unruled.drain(..) {
                let parts = self.filled_unruled(site, CellKind::Base, &piece)?;
                gather(self, parts)?;
            }
        }
        if !paths.is_ascending() {
            let (distinct, rows) = paths.distinct();
            let unsorted = std::mem::replace(&mut values, Column::blank(rows.len()));
            values.put(&rows, &unsorted);
            paths = distinct;
        }

        self.spend(20 * area.size() + 10 * paths.len())?;
        let sum = |values: &[f64]| {
            add_up(&site.space, &site.numbers.with_cells(&paths, values.iter().copied()), &targets)
        };
        let mut sums =
            if paths.len() > 0 { sum(&values.numbers()) } else { vec![EMPTY; area.size()] };
        for piece in &pieces.unruled {
            self.spend_on_scan(site, piece)?;
            let stored = add_up(&site.space, &site.numbers, &within(&targets, &region, piece));
            sums.iter_mut().zip(stored).for_each(|(sum, stored)| *sum += stored);
        }
        let (mut errors, mut seen) = (Vec::new(), Vec::new());
        for (_, code) in values.errors() {
            if !seen.contains(&code) {
                seen.push(code);
                let marks = values.values().map(|value| f64::from(value.error() == Some(code)));
                let reached = sum(&marks.collect::<Vec<_>>()).into_iter().enumerate();
                errors
                    .extend(reached.filter_map(|(total, sum)| filled(sum).map(|_| (total, code))));
            }
        }
        Ok(with_errors(sums, errors))
    }

    /// A scan skips to the region's ids in the first dimension, and reads all cells that have them.
    pub(super) fn spend_on_scan(&mut self, site: &Site<'a>, region: &Region) -> Flow<()> {
        let share = region.ids(0).len() as f64 / site.elements(0).len().max(1) as f64;
        self.spend(2000 + region.girth() + (site.numbers.len() as f64 * share) as usize)
    }
}

/// Each target with only those of its leaves that lie in a piece of the region under them all.
fn within(targets: &[Vec<Ids>], region: &Region, piece: &Region) -> Vec<Vec<Ids>> {
    let places = targets.iter().zip(&region.0).zip(&piece.0);
    let cut = |((targets, whole), own): ((&Vec<Ids>, &Ids), &Ids)| {
        let cut = |leaves: &Ids| Arc::<Leaves>::new(leaves.partition(own).0);
        if Arc::ptr_eq(whole, own) { targets.clone() } else { targets.iter().map(cut).collect() }
    };
    places.map(cut).collect()
}

/// A total over leaves with different errors gets the one of the highest code.
fn with_errors(sums: Vec<f64>, mut errors: Vec<(usize, ErrorCode)>) -> Column {
    let overflows = sums.iter().any(|sum| !sum.is_finite());
    let mut column = Column::Numbers(sums);
    if overflows {
        column = column.values().map(Value::finite).collect();
    }
    errors.sort_by_key(|(_, code)| code.number());
    for (total, code) in errors {
        column.set(total, Value::Error(code));
    }
    column
}
