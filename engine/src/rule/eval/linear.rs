//! Totals over a linear rule, such as `['Sales'] * 0.8 - ['Cost']`, from the totals of its sources.

use std::sync::Arc;

use super::region::{Ids, Region, ids};
use super::{Evaluator, Flow, Site};
use crate::CellKind;
use crate::dimension::Leaves;
use crate::read::{EMPTY, add_up, filled};
use crate::rule::formula::{Expr, Op, Step};

/// The most operations and sources that are looked at, those of the sources' own rules included.
const NODES: usize = 200;

/// A total this much smaller than its terms has lost digits, and may have no filled leaf at all.
const CANCELLED: f64 = 1e-5;

/// Stored cells and a factor. They lie where the rule's cells do, but for some single elements.
pub(super) type Term = (Region, f64);

impl<'a> Evaluator<'a> {
    /// What a rule adds up in a region that it fits, if it does nothing else.
    pub(super) fn terms(
        &mut self,
        site: &Site<'a>,
        rule: usize,
        region: &Region,
    ) -> Flow<Option<Vec<Term>>> {
        let (mut open, mut terms) =
            (vec![(&site.formula(rule).body, region.clone(), 1.0)], Vec::new());
        for _ in 0..NODES {
            let Some((expr, mut region, factor)) = open.pop() else { return Ok(Some(terms)) };
            if let Op::Source(steps) = &expr.op {
                for &(place, step) in steps {
                    match (step, region.ids(place)) {
                        (Step::To(id), [_]) if site.kind(place, id) == CellKind::Base => {
                            region.0[place] = ids([id]);
                        }
                        _ => return Ok(None),
                    }
                }
                let pieces = self.pieces(site, CellKind::Base, 0, &region)?;
                match (&pieces.ruled[..], &pieces.unruled[..]) {
                    ([], _) => terms.push((region, factor)),
                    ([(rule, _)], []) => open.push((&site.formula(*rule).body, region, factor)),
                    _ => return Ok(None),
                }
            } else {
                let Some(summands) = summands(expr) else { return Ok(None) };
                open.extend(
                    summands.into_iter().map(|(it, own)| (it, region.clone(), factor * own)),
                );
            }
        }
        Ok(None)
    }

    /// The totals of some targets within a rule's region, unless its terms cancel in any of them.
    pub(super) fn linear_totals(
        &mut self,
        site: &Site<'a>,
        terms: &[Term],
        targets: &[Vec<Ids>],
    ) -> Flow<Option<Vec<f64>>> {
        let count = targets.iter().map(Vec::len).product();
        let (mut sums, mut magnitudes) = (vec![EMPTY; count], vec![0.0; count]);
        for (source, factor) in terms {
            self.spend_on_scan(site, source)?;
            self.spend(20 * count)?;
            let moved = targets
                .iter()
                .zip(&source.0)
                .map(|(targets, read)| targets.iter().map(|leaves| moved(leaves, read)).collect());
            let totals = add_up(&site.space, &site.numbers, &moved.collect::<Vec<_>>());
            for ((sum, magnitude), total) in sums.iter_mut().zip(&mut magnitudes).zip(totals) {
                if let Some(total) = filled(total) {
                    *sum += factor * total + 0.0;
                    *magnitude += (factor * total).abs();
                }
            }
        }
        let is_sound = |(&sum, magnitude): (&f64, f64)| {
            filled(sum).is_none_or(|sum| sum.abs() > magnitude * CANCELLED)
        };
        Ok(sums.iter().zip(magnitudes).all(is_sound).then_some(sums))
    }
}

/// The operands of a sum, a difference or a constant multiple, each with its factor.
fn summands(expr: &Expr) -> Option<Vec<(&Expr, f64)>> {
    let Op::Call(function, arguments) = &expr.op else { return None };
    Some(match (function.name, &arguments[..]) {
        ("ADD" | "SUM", all) => all.iter().map(|it| (it, 1.0)).collect(),
        ("DEL", [one, other]) => vec![(one, 1.0), (other, -1.0)],
        ("MUL", [Expr { op: Op::Number(by), .. }, it] | [it, Expr { op: Op::Number(by), .. }]) => {
            vec![(it, *by)]
        }
        ("DIV", [it, Expr { op: Op::Number(by), .. }]) if *by != 0.0 => vec![(it, by.recip())],
        _ => return None,
    })
}

/// Where one element is read, it takes the place and the weight of a target's one leaf.
fn moved(leaves: &Ids, read: &Ids) -> Ids {
    match (&leaves.ids[..], &read.ids[..]) {
        ([_], &[id]) => Arc::new(Leaves { ids: vec![id], ..Leaves::clone(leaves) }),
        _ => leaves.clone(),
    }
}
