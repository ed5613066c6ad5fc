//! Checking rights to areas of any size, in time that grows with the limits and not with the cells.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use palomino_protocol::{ElementId, ErrorCode, Result};
use smallvec::SmallVec;

use super::cells::Demand;
use super::{CellRights, Right, row};
use crate::space::{area_size, ascending, contains, each_path};
use crate::write::region::{Block, Region};
use crate::{Area, CellKind, limits};

/// An area of at most this many cells is checked cell by cell.
const FEW_CELLS: usize = 64;

impl CellRights<'_> {
    /// As [`check`](Self::check), for each cell of an area.
    pub fn check_area(&self, area: &[Vec<ElementId>], needed: impl Into<Demand>) -> Result<()> {
        let demand = self.demand(needed);
        if self.everywhere >= demand.right() {
            return Ok(());
        }
        self.space.check_area(area)?;
        self.check_ascending(&ascending(area.to_vec()), demand)
    }

    /// As [`check_area`](Self::check_area), and the numbers that a clear would empty too.
    pub fn check_area_with_leaves(&self, area: &Area, needed: impl Into<Demand>) -> Result<()> {
        let demand = self.demand(needed);
        if self.everywhere >= demand.right() {
            return Ok(());
        }
        self.check_area(area, demand)?;
        self.check_ascending(&Block::cleared(&self.space, area).ids(), demand.below())
    }

    /// As [`check`](Self::check), and the base cells under the cell must be open to it too: the
    /// source of a copy with R, the target of a splash with S.
    pub fn check_with_leaves(&self, path: &[ElementId], needed: impl Into<Demand>) -> Result<()> {
        self.check_with_free_leaves(path, &[], needed)
    }

    /// The same, but for the base cells under `locked` paths, which will not change.
    pub fn check_with_free_leaves(
        &self,
        path: &[ElementId],
        locked: &[Vec<ElementId>],
        needed: impl Into<Demand>,
    ) -> Result<()> {
        let demand = self.demand(needed);
        self.check(path, demand)?;
        if self.everywhere >= demand.right() || self.space.kind(path)? != CellKind::Consolidated {
            return Ok(());
        }
        let block =
            |path: &[ElementId]| self.space.kind(path).map(|_| Block(self.space.leaves(path)));
        let locks = locked.iter().map(|path| block(path)).collect::<Result<Vec<_>>>()?;
        let region = Region::new(block(path)?, &locks)?;
        region.free.iter().try_for_each(|free| self.check_ascending(&free.ids(), demand.below()))
    }

    fn check_ascending(&self, area: &[impl AsRef<[ElementId]>], demand: Demand) -> Result<()> {
        let check = |path: &[ElementId]| {
            self.meets(path, demand).then_some(()).ok_or_else(|| demand.refusal())
        };
        if area_size(area) <= FEW_CELLS {
            return each_path(area, check);
        }
        self.limited_cells(area).try_for_each(check)?;
        // Each cell of a part that fails needs a limit of its own to pass, so this ends soon.
        self.each_part(
            area,
            demand,
            |part, meets| if meets { Ok(()) } else { each_path(part, check) },
        )
    }

    /// For each element at one place of an ascending area, how many of its cells may be read.
    pub(crate) fn count_readable(
        &self,
        area: &Area,
        place: usize,
    ) -> Result<HashMap<ElementId, f64>> {
        let (mut counts, demand) = (HashMap::default(), Right::Read.into());
        self.each_part(area, demand, |part, meets| {
            if meets {
                let others = part.iter().enumerate().filter(|&(at, _)| at != place);
                let each: f64 = others.map(|(_, ids)| ids.len() as f64).product();
                part[place].iter().for_each(|&id| *counts.entry(id).or_default() += each);
            }
            Ok(())
        })?;
        if !self.reads_all() {
            for path in self.limited_cells(area).collect::<HashSet<_>>() {
                let counted = self.meets_by_elements(path, demand);
                *counts.entry(path[place]).or_default() +=
                    f64::from(self.meets(path, demand)) - f64::from(counted);
            }
        }
        Ok(counts)
    }

    /// The cells of an ascending area that have a limit of their own, once for each such group.
    fn limited_cells(
        &self,
        area: &[impl AsRef<[ElementId]>],
    ) -> impl Iterator<Item = &[ElementId]> {
        let rows = self.groups.iter().filter_map(|group| Some(row(group.cells?, group.id)));
        rows.flatten().map(|(path, _)| &path[1..]).filter(|path| contains(area, path))
    }

    fn meets_by_elements(&self, path: &[ElementId], demand: Demand) -> bool {
        self.everywhere >= demand.right()
            || self.groups.iter().any(|group| group.meets_by_elements(path, demand))
    }

    /// Cuts an area into parts with uniform limits on elements, and tells whether each meets a demand.
    fn each_part(
        &self,
        area: &[impl AsRef<[ElementId]>],
        demand: Demand,
        mut visit: impl FnMut(&[&[ElementId]], bool) -> Result<()>,
    ) -> Result<()> {
        let classes: Vec<_> =
            area.iter().enumerate().map(|(place, ids)| self.classes(place, ids.as_ref())).collect();
        let choices: Area = classes.iter().map(|of| (0..of.len() as u32).collect()).collect();
        if area_size(&choices) > limits::RIGHTS_PER_AREA {
            let limit = limits::RIGHTS_PER_AREA;
            let message = format!("the area mixes element rights in more than {limit} ways");
            return Err(ErrorCode::TooManyCells.because(message));
        }
        each_path(&choices, |choice| {
            let part: Vec<_> =
                classes.iter().zip(choice).map(|(of, &at)| &of[at as usize][..]).collect();
            let sample: Vec<_> = part.iter().map(|ids| ids[0]).collect();
            visit(&part, self.meets_by_elements(&sample, demand))
        })
    }

    /// The elements at one place, sorted into lists on which each group has the same limit.
    fn classes(&self, place: usize, ids: &[ElementId]) -> Vec<Vec<ElementId>> {
        let limits = self.groups.iter().flat_map(|group| &group.elements);
        let limits: Vec<_> = limits.filter(|&&(at, _)| at == place).collect();
        if limits.is_empty() && !ids.is_empty() {
            return vec![ids.to_vec()];
        }
        let mut classes = BTreeMap::<SmallVec<[Option<Right>; 8]>, Vec<ElementId>>::new();
        for &id in ids {
            classes.entry(limits.iter().map(|(_, of)| of.get(id)).collect()).or_default().push(id);
        }
        classes.into_values().collect()
    }
}
