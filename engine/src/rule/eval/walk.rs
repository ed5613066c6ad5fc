//! Walking an area of any size in ascending order, with rules.

use std::ops::ControlFlow;

use palomino_protocol::ElementId;

use super::part::{Part, size};
use super::region::{Region, ids};
use super::{Evaluator, Flow, Site};
use crate::store::Paths;
use crate::{Area, Cell, CellKind};

/// The most cells that are listed at a time, and the most work that finding them may take.
const WINDOW: usize = 1 << 15;
const WINDOW_WORK: usize = 20_000_000;

/// The cells that are evaluated before the first is visited.
const AHEAD: usize = 1024;

/// Which cells to visit.
#[derive(Clone, Copy)]
pub struct Selection<'s> {
    /// Ascending lists.
    pub area: &'s Area,
    /// Only cells after this one.
    pub after: Option<&'s [ElementId]>,
    pub kinds: &'s [CellKind],
    /// Whether empty cells may be left out.
    pub skip_empty: bool,
}

/// Takes a cell, and says whether that was progress, for which the count of work starts afresh.
type Visit<'v> = dyn FnMut(&[ElementId], Cell) -> ControlFlow<(), bool> + 'v;

impl<'a> Evaluator<'a> {
    pub fn walk(
        &mut self,
        site: &Site<'a>,
        selection: Selection<'_>,
        visit: &mut Visit<'_>,
    ) -> Flow<()> {
        self.lenient = selection.skip_empty;
        let whole = Region(selection.area.iter().map(|list| ids(list.iter().copied())).collect());
        // What follows a path: the rest of its last dimension, then of the one before, and so on.
        let (mut stages, mut prefix) = (Vec::new(), whole.clone());
        for (place, &id) in selection.after.unwrap_or_default().iter().enumerate() {
            let later = whole.ids(place).iter().copied().filter(|&other| other > id);
            stages.push((prefix.with(place, ids(later)), place));
            if !whole.0[place].contains(id) {
                break;
            }
            prefix.0[place] = ids([id]);
        }
        stages.extend(selection.after.is_none().then_some((whole, 0)));
        for (region, place) in stages.iter().rev().filter(|(region, _)| region.size() > 0) {
            if self.windows(site, selection, region, *place, visit)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Goes along one place in steps that grow while they find few cells.
    fn windows(
        &mut self,
        site: &Site<'a>,
        selection: Selection<'_>,
        region: &Region,
        place: usize,
        visit: &mut Visit<'_>,
    ) -> Flow<ControlFlow<()>> {
        let mut rest = region.ids(place);
        let mut step = (AHEAD / (region.size() / rest.len())).max(1);
        while !rest.is_empty() {
            let (these, later) = rest.split_at(step.min(rest.len()));
            let window = region.with(place, ids(these.iter().copied()));
            let parts = self.candidates(site, selection, &window)?;
            let flow = match size(&parts) {
                found if found <= WINDOW => {
                    step = if found < WINDOW / 4 { these.len() * 2 } else { these.len() };
                    let paths = self.list(site, parts)?;
                    self.visit_all(site, &paths, visit)?
                }
                _ if these.len() > 1 => {
                    step = these.len().div_ceil(4);
                    continue;
                }
                _ => {
                    self.nested(|this| this.windows(site, selection, &window, place + 1, visit))?
                }
            };
            if flow.is_break() {
                return Ok(flow);
            }
            rest = later;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn candidates(
        &mut self,
        site: &Site<'a>,
        selection: Selection<'_>,
        window: &Region,
    ) -> Flow<Vec<Part>> {
        self.spend(500 + 10 * window.girth())?;
        let mut regions = window.by_kind(site);
        regions.retain(|(kind, _)| selection.kinds.contains(kind));
        let mut parts = Vec::new();
        for (kind, region) in &regions {
            if selection.skip_empty && window.size() > 1 && size(&parts) <= WINDOW {
                let find = |this: &mut Self| this.filled(site, *kind, region);
                parts.extend(self.guess(site, region, WINDOW_WORK, find)?);
            } else {
                parts.push(Part::whole(site, region));
            }
        }
        Ok(parts)
    }

    fn visit_all(
        &mut self,
        site: &Site<'a>,
        paths: &Paths,
        visit: &mut Visit<'_>,
    ) -> Flow<ControlFlow<()>> {
        let mut path = vec![0; site.places().len()];
        let mut blocks = self.blocks(AHEAD);
        while let Some(block) = blocks.next(self, paths) {
            let mut progress = false;
            for (row, value) in self.cells(site, &block)?.values().enumerate() {
                self.spend(20 + 4 * value.text().len())?;
                block.unpack(site.layout(), row, &mut path);
                let ControlFlow::Continue(taken) = visit(&path, value.into()) else {
                    return Ok(ControlFlow::Break(()));
                };
                progress |= taken;
            }
            if progress {
                self.renew();
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
