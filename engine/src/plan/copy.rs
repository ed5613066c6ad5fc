//! Copying one cell onto another, with everything under them.

use palomino_protocol::{ElementId, ErrorCode, Result};

use super::pairing::{Links, check_size, follow};
use super::splashes::Splashes;
use super::{Planner, each_number, number};
use crate::space::contains;
use crate::write::Block;
use crate::{Area, CellKind, Demand, Right, Writes};

/// A copy from one cell to another. The target is emptied and refilled.
#[derive(Clone, Debug, Default)]
pub struct CellCopy {
    /// The source.
    pub from: Vec<ElementId>,
    /// The target.
    pub to: Vec<ElementId>,
    /// Scales all that is copied by this, divided by the source's value.
    pub like: Option<f64>,
    /// Whether the source is read with rules.
    pub use_rules: bool,
    /// Cells that must not change, with all the base cells under them.
    pub locked: Vec<Vec<ElementId>>,
}

impl Planner<'_> {
    /// The writes that make a copy.
    pub fn copy(&self, copy: &CellCopy) -> Result<Writes> {
        let space = self.space();
        self.check_numeric(&copy.from)?;
        self.check_numeric(&copy.to)?;
        let spared = Block::all(space, &copy.locked)?;
        let pairs = space.dimensions().iter().zip(copy.from.iter().zip(&copy.to));
        let links = pairs.map(|(dimension, (&from, &to))| Links::pairing(dimension, from, to));
        let links = links.collect::<Result<Vec<_>>>()?;
        self.rights.check(&copy.from, Right::Read)?;
        self.rights.check_with_free_leaves(&copy.to, &copy.locked, Right::Splash)?;
        let sources: Area = links.iter().map(Links::starts).collect();
        self.rights.check_area(&sources, Right::Read)?;

        let reader = self.reader(copy.use_rules);
        let (times, over) = match copy.like {
            Some(like) => (like, number(&reader.cell(&copy.from)?)?),
            None => (1.0, 1.0),
        };
        if over == 0.0 {
            let message = "the source is empty or adds up to 0, so it cannot be scaled to a value";
            return Err(ErrorCode::InvalidCopyValue.because(message));
        }
        // Writing 0 first empties the target, or fails if all of it is locked.
        let mut writes = Writes { locked: copy.locked.clone(), ..Writes::one(&copy.to, 0.0) };
        let (mut splashes, spared_ids) = (Splashes::new(), spared.iter().map(Block::ids));
        let spared_ids: Vec<_> = spared_ids.collect();
        let is_free = |path: &[ElementId]| !spared_ids.iter().any(|ids| contains(ids, path));
        each_number(reader, sources, |path, value| {
            let value = if value == over { times } else { value * (times / over) };
            follow(&links, path, |target| {
                if value != 0.0 && space.kind(target)? == CellKind::Consolidated {
                    splashes.push((target.into(), value));
                } else if value != 0.0 && is_free(target) {
                    writes.push(target, value);
                }
                check_size(writes.values.len() + splashes.len())
            })
        })?;
        match &splashes[..] {
            [] if writes.values.len() == 1 => self.rights.check(&copy.to, Demand::SPLASH_ZERO)?,
            [] => {}
            [(path, value)] if path[..] == copy.to => writes.values[0] = (*value).into(),
            _ => self.splash(&splashes, &links, &spared, &mut writes)?,
        }
        Ok(writes)
    }
}
