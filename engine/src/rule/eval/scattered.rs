//! Totals that are too far apart to compute the whole area around them.

use foldhash::HashMap;

use super::region::Region;
use super::totals::with_errors;
use super::{Column, Evaluator, Flow, Site};
use crate::CellKind;
use crate::read::EMPTY;
use crate::store::Paths;

/// Totals with at most this many leaves each are added up from a list of those.
const LEAVES_PER_TOTAL: usize = 64;

/// So few totals are sooner found one by one than in one pass over all that lies between them.
const FEW_TOTALS: usize = 16;

impl<'a> Evaluator<'a> {
    /// The paths ascend and span the area. With `only_asked`, no leaf is read that is under none.
    pub(super) fn scattered_totals(
        &mut self,
        site: &Site<'a>,
        paths: &Paths,
        area: &Region,
        only_asked: bool,
    ) -> Flow<Column> {
        let counts = |place| {
            let count = move |&id| match site.kind(place, id) {
                CellKind::Base => 1,
                _ => site.elements(place).leaves(id).ids.len(),
            };
            area.ids(place).iter().map(count)
        };
        let widest = site.places().map(|place| counts(place).fold(1, usize::max));
        if widest.fold(1, usize::saturating_mul) <= LEAVES_PER_TOTAL {
            return self.listed_totals(site, paths, area);
        }
        if !only_asked && paths.len() > FEW_TOTALS {
            let leaves = area.leaves(site);
            self.spend(4 * leaves.girth())?;
            if site.places().all(|place| counts(place).sum::<usize>() == leaves.ids(place).len()) {
                return self.disjoint_totals(site, paths, area, &leaves);
            }
        }
        let place = site.places().find(|&place| area.ids(place).len() > 1).unwrap_or(0);
        let middle = area.ids(place)[area.ids(place).len() / 2];
        let half = paths.ids(site.field(place)).take_while(|&id| id < middle).count();
        let mut column = self.nested(|this| this.totals(site, &paths.slice(0..half)))?;
        column.append(self.nested(|this| this.totals(site, &paths.slice(half..paths.len())))?);
        Ok(column)
    }

    /// Goes down from each total to its leaves.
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
        Ok(summed(&values, &shares, paths.len()))
    }

    /// Goes up from each filled leaf to the one total of the area that it is under.
    fn disjoint_totals(
        &mut self,
        site: &Site<'a>,
        paths: &Paths,
        area: &Region,
        region: &Region,
    ) -> Flow<Column> {
        let pieces = self.pieces(site, CellKind::Base, 0, region)?;
        let (mut raised, values) = self.filled_leaves(site, &pieces)?;
        let mut shares = vec![(0, 1.0); raised.len()];
        for place in site.places() {
            if area.ids(place).iter().all(|&id| site.kind(place, id) == CellKind::Base) {
                continue;
            }
            self.spend(30 * region.ids(place).len() + 5 * raised.len())?;
            let mut above = HashMap::default();
            for &total in area.ids(place) {
                let leaves = site.elements(place).leaves(total);
                let links = leaves.ids.iter().zip(&leaves.weights);
                above.extend(links.map(|(&leaf, &weight)| (leaf, (total, weight))));
            }
            let totals = raised.ids(site.field(place)).zip(&mut shares).map(|(id, (_, share))| {
                let (total, weight) = above.get(&id).copied().unwrap_or((id, 0.0));
                *share *= weight;
                total
            });
            raised.set(site.field(place), totals.collect::<Vec<_>>());
        }
        // Groups are numbered as they appear, so the totals that were asked for come first.
        let mut all = paths.clone();
        all.append(raised);
        self.spend(20 * all.len())?;
        let (few, groups) = all.groups(&site.bits(site.places()));
        for ((total, _), &group) in shares.iter_mut().zip(&groups[paths.len()..]) {
            *total = group as usize;
        }
        Ok(summed(&values, &shares, few.len()).take(&groups[..paths.len()]))
    }
}

/// So many totals, given for each value the index of its total and its weight there.
fn summed(values: &Column, shares: &[(usize, f64)], count: usize) -> Column {
    let mut sums = vec![EMPTY; count];
    for (&(total, share), &value) in shares.iter().zip(&*values.numbers()) {
        if value != 0.0 {
            sums[total] += share * value + 0.0;
        }
    }
    with_errors(sums, values.errors().map(|(row, code)| (shares[row].0, code)).collect())
}
