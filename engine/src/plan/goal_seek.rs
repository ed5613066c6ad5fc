//! Setting a cell and moving its siblings, so that their parents keep their totals.

use foldhash::{HashMap, HashMapExt, HashSet};
use palomino_protocol::{ElementId, Error, ErrorCode, Result};

use super::{Planner, each_number, number};
use crate::dimension::snap_to_zero;
use crate::space::{area_size, each_path};
use crate::{Area, CellKind, Dimension, Path, Right, Writes, limits};

/// A new value for a cell, for which its siblings make up.
#[derive(Clone, Debug)]
pub struct GoalSeek {
    /// The cell.
    pub path: Vec<ElementId>,
    /// Its new value.
    pub value: f64,
    /// Which cells move, and how far.
    pub sharing: Sharing,
}

/// How siblings share a difference. An area lists those that may move; its other ids are ignored.
#[derive(Clone, Debug)]
pub enum Sharing {
    /// All combinations of siblings move, so that each line along each dimension keeps its sum.
    Complete,
    /// Along each dimension, the siblings move equally far.
    Equal(Area),
    /// Along each dimension, the siblings move in proportion to their values.
    Relative(Area),
}

/// The cell's element in one dimension, and the siblings that may move.
struct Line {
    own_weight: f64,
    siblings: Vec<(ElementId, f64)>,
}

impl Planner<'_> {
    /// The writes that make a goal seek. It goes by stored values, since only those can move.
    pub fn goal_seek(&self, seek: &GoalSeek) -> Result<Writes> {
        let path = &seek.path[..];
        self.check_numeric(path)?;
        let movable = match &seek.sharing {
            Sharing::Complete => None,
            Sharing::Equal(area) | Sharing::Relative(area) => Some(area),
        };
        movable.map(|area| self.space().check_width(area.len())).transpose()?;
        let places = self.space().dimensions().iter().zip(path).enumerate();
        let lines = places.map(|(place, (dimension, &id))| {
            Line::new(dimension, id, movable.map(|area| &area[place][..]))
        });
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let needed = if movable.is_some() { Right::Write } else { Right::Splash };
        self.check_movable(path, needed)?;
        let gain = seek.value - number(&self.stored.cell(path)?)?;

        let mut writes = Writes::one(path, seek.value);
        // For each dimension, how far each of its elements moves when the cell moves by 1.
        let mut moves: Vec<Vec<_>> = path.iter().map(|&id| vec![(id, 1.0)]).collect();
        for (place, line) in lines.iter().enumerate() {
            let Some(line) = line else { continue };
            let mut area: Area = path.iter().map(|&id| vec![id]).collect();
            area[place] = line.siblings.iter().map(|&(id, _)| id).collect();
            let olds = self.olds(&area)?;
            let mut sibling = Path::from_slice(path);
            let olds = area[place].iter().map(|&id| {
                sibling[place] = id;
                olds.get(&sibling).copied().unwrap_or(0.0)
            });
            let olds: Vec<_> = olds.collect();
            let shares = line.shares(&olds, &seek.sharing, gain)?;
            for ((&id, old), share) in area[place].iter().zip(olds).zip(shares) {
                sibling[place] = id;
                match movable {
                    Some(_) => writes.shift(&sibling, old, gain * share),
                    None => moves[place].push((id, share)),
                }
            }
        }
        if movable.is_none() {
            self.shift_block(&moves, gain, &mut writes)?;
        }
        self.with_totals_splashed(writes)
    }

    /// Moves each combination by the product of its elements' moves, which keeps every line's sum.
    fn shift_block(
        &self,
        moves: &[Vec<(ElementId, f64)>],
        gain: f64,
        writes: &mut Writes,
    ) -> Result<()> {
        let area: Area = moves.iter().map(|of| of.iter().map(|&(id, _)| id).collect()).collect();
        let olds = self.olds(&area)?;
        let places: Area = moves.iter().map(|of| (0..of.len() as u32).collect()).collect();
        each_path(&places, |at| {
            let picked = || moves.iter().zip(at).map(|(of, &nth)| of[nth as usize]);
            if at.iter().any(|&nth| nth > 0) {
                let path: Path = picked().map(|(id, _)| id).collect();
                let change = picked().fold(gain, |change, (_, share)| change * share);
                writes.shift(&path, olds.get(&path).copied().unwrap_or(0.0), change);
            }
            Ok(())
        })
    }

    fn check_movable(&self, path: &[ElementId], needed: Right) -> Result<()> {
        let is_total = self.space().kind(path)? == CellKind::Consolidated;
        self.rights.check_with_leaves(path, if is_total { Right::Splash } else { needed })
    }

    /// The values in an area, all of which the user must be allowed to move.
    fn olds(&self, area: &Area) -> Result<HashMap<Path, f64>> {
        if area_size(area) > limits::CELLS_PER_GOAL_SEEK {
            let limit = limits::CELLS_PER_GOAL_SEEK;
            return Err(refusal(format!("more than {limit} cells would move; use type 1 or 2")));
        }
        each_path(area, |path| self.check_movable(path, Right::Splash))?;
        let mut olds = HashMap::new();
        each_number(&self.stored, area.clone(), |path, value| {
            olds.insert(path.into(), value);
            Ok(())
        })?;
        Ok(olds)
    }
}

impl Line {
    /// Nothing, if the element has no numeric parent.
    fn new(
        dimension: &Dimension,
        id: ElementId,
        movable: Option<&[ElementId]>,
    ) -> Result<Option<Self>> {
        let Some(&parent) = dimension.element(id)?.parents().first() else { return Ok(None) };
        let parent = dimension.element(parent)?;
        let movable: Option<HashSet<_>> = movable.map(|ids| ids.iter().copied().collect());
        let mut line = Self { own_weight: 0.0, siblings: Vec::new() };
        for &(child, weight) in parent.children() {
            let element = dimension.element(child)?;
            if element.parents().len() > 1 {
                return Err(refusal(format!("{:?} has several parents", element.name())));
            } else if child == id {
                line.own_weight = weight;
            } else if movable.as_ref().is_none_or(|ids| ids.contains(&child)) {
                line.siblings.push((child, weight));
            }
        }
        let takes_part = movable.is_none() || !line.siblings.is_empty();
        Ok((takes_part && parent.cell_kind() != CellKind::Text).then_some(line))
    }

    /// How far each sibling moves when the cell moves by 1.
    fn shares(&self, olds: &[f64], sharing: &Sharing, gain: f64) -> Result<Vec<f64>> {
        let siblings = || self.siblings.iter().map(|&(_, weight)| weight).zip(olds);
        let all_empty = siblings().all(|(weight, old)| weight * old == 0.0);
        let part = |(weight, &old): (f64, &f64)| match sharing {
            Sharing::Equal(_) => 1.0,
            Sharing::Relative(_) => old,
            // By size and not by value, so that siblings of opposite signs cannot cancel out.
            Sharing::Complete if weight == 0.0 => 0.0,
            Sharing::Complete if all_empty => weight.signum(),
            Sharing::Complete => old.abs().copysign(weight),
        };
        let terms = siblings().map(|sibling| sibling.0 * part(sibling));
        let divisor = snap_to_zero(terms.clone().sum(), terms.map(f64::abs).sum());
        match sharing {
            _ if divisor != 0.0 => {
                Ok(siblings().map(|sibling| -self.own_weight * part(sibling) / divisor).collect())
            }
            Sharing::Complete if gain * self.own_weight == 0.0 => Ok(vec![0.0; olds.len()]),
            _ => Err(refusal("no sibling can make up for it: their weights or values add up to 0")),
        }
    }
}

impl Writes {
    fn shift(&mut self, path: &[ElementId], old: f64, change: f64) {
        if change != 0.0 {
            self.push(path, snap_to_zero(old + change, old.abs()));
        }
    }
}

fn refusal(message: impl Into<String>) -> Error {
    ErrorCode::GoalSeek.because(message)
}
