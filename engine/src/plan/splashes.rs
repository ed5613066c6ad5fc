//! Splashing many totals with one pass over the cube.

use foldhash::{HashMap, HashMapExt};
use palomino_protocol::{Result, Value};

use super::pairing::{Links, check_size, follow};
use super::{Planner, each_number};
use crate::space::{area_size, ascending, contains};
use crate::write::{Block, Region};
use crate::{Area, CellKind, Cube, Path, Writes};

/// Up to this many totals are splashed faster one after another.
const FEW_TOTALS: usize = 64;

/// Totals, each with the value that it is to take, which is not 0.
pub(super) type Splashes = Vec<(Path, f64)>;

impl Planner<'_> {
    /// Writes with the same result, but to base cells if there are many totals and none overlap.
    pub(super) fn with_totals_splashed(&self, writes: Writes) -> Result<Writes> {
        let (space, mut splashes, mut rest) = (self.space(), Splashes::new(), Writes::default());
        let mut area: Area = vec![Vec::new(); space.dimensions().len()];
        for (path, value) in writes.paths.chunks(area.len()).zip(&writes.values) {
            area.iter_mut().zip(path).for_each(|(ids, &id)| ids.push(id));
            let &Value::Number(value) = value else { continue };
            if value != 0.0 && space.kind(path)? == CellKind::Consolidated {
                splashes.push((path.into(), value));
            } else {
                rest.push(path, value);
            }
        }
        let area = ascending(area);
        let overlap = space.dimensions().iter().zip(&area).any(|(dimension, ids)| {
            let each = ids.iter().map(|&id| dimension.elements().leaves(id).ids.len());
            each.sum::<usize>() > dimension.elements().leaves_of_any(ids).ids.len()
        });
        if splashes.len() <= FEW_TOTALS || overlap {
            return Ok(writes);
        }
        let links: Vec<_> =
            area.iter().map(|ids| Links::of(ids.iter().map(|&id| (id, id)))).collect();
        // Too many base cells for one list of writes can still be splashed total by total.
        Ok(self.splash(&splashes, &links, &[], &mut rest).map_or(writes, |()| rest))
    }

    /// Adds the base cells that splashing gives. Each total is splashed in a cube of its own, since
    /// finding its cells in the real one, total after total, would cost far more than there are cells.
    pub(super) fn splash(
        &self,
        splashes: &Splashes,
        links: &[Links],
        spared: &[Block],
        writes: &mut Writes,
    ) -> Result<()> {
        let space = self.space();
        let places = links.iter().zip(space.dimensions());
        let upwards: Vec<_> = places.map(|(links, dimension)| links.upwards(dimension)).collect();
        let mut olds = HashMap::with_capacity(splashes.len());
        olds.extend(splashes.iter().map(|(path, _)| (&path[..], Writes::default())));
        let mut gathered = 0;
        each_number(&self.stored, upwards.iter().map(Links::starts).collect(), |path, value| {
            follow(&upwards, path, |total| {
                olds.get_mut(total).into_iter().for_each(|olds| olds.push(path, value));
                gathered += 1;
                check_size(gathered)
            })
        })?;
        for (total, value) in splashes {
            let olds = olds.remove(&total[..]).unwrap_or_default();
            let region = Region::new(Block(space.leaves(total)), spared)?;
            if region.free.is_empty() {
                continue;
            }
            let free: Vec<_> = region.free.iter().map(Block::ids).collect();
            if olds.values.is_empty() {
                check_size(writes.values.len().saturating_add(area_size(&free[0])))?;
            }
            let mut scratch = Cube::new(0, "", self.cube.kind(), self.cube.dimensions());
            scratch.change(space, &olds.into())?;
            let splash = Writes { locked: writes.locked.clone(), ..Writes::one(total, *value) };
            scratch.change(space, &splash.into())?;
            check_size(writes.values.len() + scratch.filled_cells())?;
            scratch.each_stored(|path, value| {
                if region.locked.is_empty() || free.iter().any(|ids| contains(ids, path)) {
                    writes.push(path, value);
                }
            });
        }
        Ok(())
    }
}
