//! Finding the stored cells that a change to elements would erase.

use std::collections::BTreeMap;

use foldhash::HashSet;
use palomino_protocol::ElementId;
use serde::Serialize;

use crate::{Area, Cell, Cube, Dimension, Elements, ExportOptions, Result};

/// Stored cells that a dimension load erases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Loss {
    /// The cube that holds them.
    pub cube: String,
    /// The element that they lie at; `None` if the whole cube goes.
    pub element: Option<String>,
    /// How many they are.
    pub cells: u64,
}

/// Elements whose cells are at stake.
#[derive(Default)]
pub(super) struct AtStake {
    /// They go, with everything.
    pub(super) deleted: Vec<ElementId>,
    /// They stop being numeric leaves.
    pub(super) numbers: Vec<ElementId>,
    /// They stop holding text.
    pub(super) texts: Vec<ElementId>,
}

impl AtStake {
    pub(super) fn losses(&self, dimension: &Dimension, elements: &Elements) -> Result<Vec<Loss>> {
        let changed = || self.numbers.iter().chain(&self.texts).copied();
        let all: Vec<ElementId> = changed().chain(self.deleted.iter().copied()).collect();
        let mut losses = Vec::new();
        if all.is_empty() {
            return Ok(losses);
        }
        let mut cubes: Vec<_> =
            dimension.cubes()?.into_iter().map(|it| (it, all.clone())).collect();
        if dimension.attribute_cube.is_some() {
            // An element's own attributes are expected to go with it.
            cubes.push((dimension.attribute_store()?.1, changed().collect()));
        }
        for (cube, ids) in cubes {
            for (id, cells) in self.count(&cube, dimension, &ids)? {
                let element = elements.with_id(id).map(|element| element.name.clone());
                losses.push(Loss { cube: cube.name.clone(), element, cells });
            }
        }
        Ok(losses)
    }

    fn count(
        &self,
        cube: &Cube,
        dimension: &Dimension,
        ids: &[ElementId],
    ) -> Result<BTreeMap<ElementId, u64>> {
        let deleted: HashSet<_> = self.deleted.iter().collect();
        let texts: HashSet<_> = self.texts.iter().collect();
        let all_elements = if texts.is_empty() { Vec::new() } else { cube.elements()? };
        let mut counts = BTreeMap::new();
        for (axis, area) in slices(cube, dimension, ids) {
            let options = ExportOptions { area: Some(area), ..ExportOptions::default() };
            cube.export(&options, |path, cell| {
                let Some(id) = path.get(axis) else { return Ok(()) };
                // A text survives while another of its elements still makes it a text cell.
                let mut others = all_elements.iter().zip(path);
                let survives = matches!(cell, Cell::Text(_))
                    && !deleted.contains(id)
                    && (!texts.contains(id)
                        || others.any(|(elements, other)| {
                            elements.is_textual(*other)
                                && !(elements.dimension() == dimension.name
                                    && texts.contains(other))
                        }));
                if !survives {
                    *counts.entry(*id).or_default() += 1;
                }
                Ok(())
            })?;
        }
        Ok(counts)
    }
}

/// The part of a cube at these elements, for each place in which the cube uses their dimension.
pub(super) fn slices(cube: &Cube, dimension: &Dimension, ids: &[ElementId]) -> Vec<(usize, Area)> {
    let axes = 0..cube.dimension_ids.len();
    let area = |axis| axes.clone().map(|other| (other == axis).then(|| ids.to_vec())).collect();
    let uses = axes.clone().filter(|&axis| cube.dimension_ids[axis] == dimension.id);
    uses.map(|axis| (axis, area(axis))).collect()
}
