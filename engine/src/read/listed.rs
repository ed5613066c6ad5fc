//! Totals that are asked for one by one, or in a list.

use palomino_protocol::ElementId;

use super::Reader;
use crate::Area;
use crate::space::{area_size, ascending};

/// Totals from a list are computed together if the area around them is at most this much larger.
const AREA_PER_LISTED_TOTAL: usize = 16;

impl Reader<'_> {
    pub(super) fn total(&self, path: &[ElementId]) -> Option<f64> {
        self.totals(&path.iter().map(std::slice::from_ref).collect::<Vec<_>>()).get(0)
    }

    /// The totals at some paths. Those that lie close together share one pass over the cube.
    pub(super) fn totals_at<'p>(
        &self,
        paths: impl Iterator<Item = &'p [ElementId]>,
    ) -> Vec<Option<f64>> {
        let (paths, mut totals): (Vec<_>, _) = (paths.collect(), Vec::new());
        let mut area: Area = vec![Vec::new(); self.space.dimensions().len()];
        for path in &paths {
            area.iter_mut().zip(*path).for_each(|(ids, &id)| ids.push(id));
        }
        let area = ascending(area);
        if paths.len() < 2 || area_size(&area) > paths.len() * AREA_PER_LISTED_TOTAL {
            totals.extend(paths.iter().map(|path| self.total(path)));
            return totals;
        }
        let all = self.totals(&area);
        let index = |path: &[ElementId]| {
            let places = area.iter().zip(path);
            places.fold(0, |index, (ids, id)| {
                index * ids.len() + ids.partition_point(|other| other < id)
            })
        };
        paths.iter().map(|path| all.get(index(path))).collect()
    }
}
