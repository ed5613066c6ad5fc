//! Sets of base cells: the area of a consolidated cell, less what is locked.

use std::sync::Arc;

use palomino_protocol::{ElementId, ErrorCode, Result};
use smallvec::SmallVec;

use crate::dimension::Leaves;
use crate::store::{Scan, Sieve, Sorted};
use crate::{Space, limits};

/// All combinations of one weighted set of leaves from each dimension.
#[derive(Clone)]
pub struct Block(pub Vec<Arc<Leaves>>);

impl Block {
    pub fn ids(&self) -> SmallVec<[&[ElementId]; 12]> {
        self.0.iter().map(|leaves| &leaves.ids[..]).collect()
    }

    pub fn scan(&self, cells: &Sorted, space: &Space<'_>) -> Scan<'_> {
        let axes = self.0.iter().zip(space.dimensions());
        Scan::new(
            cells,
            axes.map(|(leaves, dimension)| Sieve::of(leaves, dimension.elements())).collect(),
        )
    }

    /// The sum of its cells' weights.
    pub fn weight(&self) -> f64 {
        self.0.iter().map(|leaves| leaves.total_weight()).product()
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| ours.overlaps(theirs))
    }
}

/// An area cut into blocks that do not overlap.
pub struct Region {
    pub free: Vec<Block>,
    pub locked: Vec<Block>,
}

impl Region {
    pub fn new(area: Block, locks: &[Block]) -> Result<Self> {
        let mut region = Self { free: vec![area], locked: Vec::new() };
        for lock in locks {
            let hit: Vec<_> = region.free.extract_if(.., |block| block.overlaps(lock)).collect();
            for block in hit {
                region.cut(block, lock);
            }
            if region.free.len() + region.locked.len() > limits::PIECES_PER_SPLASH {
                let message = format!(
                    "the locked paths cut the area into more than {} pieces",
                    limits::PIECES_PER_SPLASH
                );
                return Err(ErrorCode::TooManyCells.because(message));
            }
        }
        Ok(region)
    }

    /// Peels off, one dimension after another, what lies outside the lock.
    fn cut(&mut self, mut block: Block, lock: &Block) {
        for (place, locked) in lock.0.iter().enumerate() {
            let (inside, outside) = block.0[place].partition(locked);
            if !outside.ids.is_empty() {
                block.0[place] = Arc::new(outside);
                self.free.push(block.clone());
                block.0[place] = Arc::new(inside);
            }
        }
        self.locked.push(block);
    }
}
