//! Totals whose leaves may have rules.

use std::sync::Arc;

use palomino_protocol::{ElementId, ErrorCode};

use super::region::{Ids, Pieces, Region, ids};
use super::{BLOCK, Column, Evaluator, Flow, Scene, Site};
use crate::CellKind;
use crate::dimension::Leaves;
use crate::read::{EMPTY, add_up, filled};
use crate::rule::function::Value;
use crate::store::{Paths, Row};

/// Scattered totals are computed together if the area around them is at most this much larger.
const AREA_PER_TOTAL: usize = 16;

/// With more pieces of a sort than this, their cells are listed and not scanned piece by piece.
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
        let only_asked = self.memo.open_cells > 0 && area.size() > paths.len() && {
            let leaves = area.leaves(site);
            self.spend(4 * leaves.girth())?;
            site.rules(CellKind::Base, 0).any(|(_, formula)| leaves.meets(&formula.target))
        };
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
        self.scattered_totals(site, paths, &area, only_asked)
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
        let Pieces { ruled, mut unruled } = self.pieces(site, CellKind::Base, 0, &region)?;
        let (mut listed, mut sums) = (Pieces::default(), vec![EMPTY; area.size()]);
        let mut add = |more: Vec<f64>| sums.iter_mut().zip(more).for_each(|(sum, it)| *sum += it);
        let few = ruled.len() <= SCANNED_PIECES;
        for (rule, piece) in ruled {
            if few
                && let Some(terms) = self.terms(site, rule, &piece)?
                && let Some(totals) =
                    self.linear_totals(site, &terms, &within(&targets, &region, &piece))?
            {
                add(totals);
            } else {
                listed.ruled.push((rule, piece));
            }
        }
        if unruled.len() > SCANNED_PIECES {
            listed.unruled = std::mem::take(&mut unruled);
        }
        for piece in &unruled {
            self.spend_on_scan(site, piece)?;
            add(add_up(&site.space, &site.numbers, &within(&targets, &region, piece)));
        }
        let (mut paths, mut values) = self.filled_leaves(site, &listed)?;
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
        if paths.len() > 0 {
            add(sum(&values.numbers()));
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

    /// The base cells of some pieces that may be filled, and their values.
    pub(super) fn filled_leaves(
        &mut self,
        site: &Site<'a>,
        pieces: &Pieces,
    ) -> Flow<(Paths, Column)> {
        let (mut paths, mut values) = (Paths::zeros(site.layout(), 0), Column::blank(0));
        let mut gather = |this: &mut Self, parts| {
            let (listed, mut blocks) = (this.list(site, parts)?, this.blocks(BLOCK));
            while let Some(block) = blocks.next(this, &listed) {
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
        for piece in &pieces.unruled {
            let parts = self.filled_unruled(site, CellKind::Base, piece)?;
            gather(self, parts)?;
        }
        Ok((paths, values))
    }

    /// A scan skips to the region's ids in the first dimension, and reads all cells that have them.
    pub(super) fn spend_on_scan(&mut self, site: &Site<'a>, region: &Region) -> Flow<()> {
        self.scans += 1;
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
pub(super) fn with_errors(sums: Vec<f64>, mut errors: Vec<(usize, ErrorCode)>) -> Column {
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
