//! What a lock remembers: for each step, the former values of the cells that it changed.

use std::sync::Arc;

use compact_str::CompactString;
use imbl::ordmap::DiffItem;
use palomino_protocol::{ElementId, ErrorCode, Result, Value};
use serde::{Deserialize, Serialize};

use crate::space::contains;
use crate::store::Sorted;
use crate::{Area, CellKind, Cube, Path, Space, Writes, limits};

/// What a step costs beside its cells, in bytes.
const STEP_BYTES: usize = 256;

/// The former values of some cells: 0 or the empty text for one that was empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Step {
    numbers: Olds<f64>,
    texts: Olds<CompactString>,
}

/// Paths, end to end, and a value for each.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Olds<T> {
    paths: Vec<ElementId>,
    values: Vec<T>,
}

impl<T: Clone + Default> Olds<T> {
    fn push(&mut self, path: &[ElementId], value: T) {
        self.paths.extend_from_slice(path);
        self.values.push(value);
    }

    fn iter(&self, width: usize) -> impl Iterator<Item = (&[ElementId], &T)> {
        self.paths.chunks(width).zip(&self.values)
    }

    /// For each cell, its value in the first of these that has it.
    fn earliest<'a>(all: impl Iterator<Item = &'a Self>, width: usize) -> Self
    where
        T: 'a,
    {
        let mut cells: Vec<_> = all.flat_map(|olds| olds.iter(width)).collect();
        cells.sort_by_key(|&(path, _)| path);
        cells.dedup_by_key(|&mut (path, _)| path);
        let mut merged = Self::default();
        for (path, value) in cells {
            merged.push(path, value.clone());
        }
        merged
    }
}

/// For each area, the step that leads from the former numbers and texts to those of the cube.
pub(super) fn steps(
    areas: &[Arc<Area>],
    (numbers, texts): (&Sorted, &imbl::OrdMap<Path, CompactString>),
    cube: &Cube,
) -> Vec<Step> {
    let mut steps = vec![Step::default(); areas.len()];
    numbers.differences(&cube.numbers.sorted(), |path, old| {
        let inside = steps.iter_mut().zip(areas).filter(|(_, area)| contains(area, path));
        inside.for_each(|(step, _)| step.numbers.push(path, old));
    });
    for item in texts.diff(&cube.texts) {
        let (path, old) = match item {
            DiffItem::Add(path, _) => (path, ""),
            DiffItem::Update { old: (path, old), .. } | DiffItem::Remove(path, old) => {
                (path, old.as_str())
            }
        };
        let inside = steps.iter_mut().zip(areas).filter(|(_, area)| contains(area, path));
        inside.for_each(|(step, _)| step.texts.push(path, old.into()));
    }
    steps
}

impl Step {
    /// The writes that bring the former values back. A cell can be gone by now only if the server
    /// took its element away, as when a user is deleted.
    pub fn undoing(&self, space: &Space<'_>) -> Writes {
        let width = space.dimensions().len();
        let numbers =
            self.numbers.iter(width).map(|(path, &old)| (path, CellKind::Base, old.into()));
        let texts = self.texts.iter(width);
        let texts = texts.map(|(path, old)| (path, CellKind::Text, Value::from(old.as_str())));
        let mut writes = Writes::default();
        for (path, _, old) in
            numbers.chain(texts).filter(|(path, kind, _)| space.kind(path) == Ok(*kind))
        {
            writes.paths.extend_from_slice(path);
            writes.values.push(old);
        }
        writes
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.values.is_empty() && self.texts.values.is_empty()
    }

    fn bytes(&self) -> usize {
        let texts = self.texts.values.iter().map(|text| size_of_val(text) + text.len());
        let ids = size_of_val(&self.numbers.paths[..]) + size_of_val(&self.texts.paths[..]);
        STEP_BYTES + ids + size_of_val(&self.numbers.values[..]) + texts.sum::<usize>()
    }
}

/// The steps of one lock. When they outgrow their room the oldest are joined into one, which holds
/// each cell once. So memory is bounded and a full rollback is always possible.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    joined: Arc<Step>,
    joined_count: usize,
    /// Oldest first.
    single: imbl::Vector<Arc<Step>>,
    single_bytes: usize,
}

impl History {
    pub fn len(&self) -> usize {
        self.joined_count + self.single.len()
    }

    pub fn push(&mut self, step: Step, width: usize) {
        self.push_within(step, width, limits::UNDO_BYTES_PER_LOCK);
    }

    fn push_within(&mut self, mut step: Step, width: usize, room: usize) {
        step.numbers.paths.shrink_to_fit();
        step.numbers.values.shrink_to_fit();
        self.single_bytes += step.bytes();
        self.single.push_back(Arc::new(step));
        if self.single_bytes <= room {
            return;
        }
        // Down to half, so that joining is rare. The latest step can always be undone alone.
        let mut oldest = vec![self.joined.clone()];
        while self.single_bytes > room / 2
            && self.single.len() > 1
            && let Some(step) = self.single.pop_front()
        {
            self.single_bytes -= step.bytes();
            self.joined_count += 1;
            oldest.push(step);
        }
        self.joined = Arc::new(Step {
            numbers: Olds::earliest(oldest.iter().map(|step| &step.numbers), width),
            texts: Olds::earliest(oldest.iter().map(|step| &step.texts), width),
        });
    }

    /// Takes off up to `count` steps, latest first.
    pub fn pop(&mut self, count: usize) -> Result<Vec<Arc<Step>>> {
        let single = self.single.len();
        if (single + 1..self.len()).contains(&count) {
            return Err(ErrorCode::BlockedByLock.because(format!(
                "only the last {single} steps can still be undone singly; undo those, or all {}",
                self.len()
            )));
        }
        let taken = self.single.split_off(single.saturating_sub(count));
        self.single_bytes -= taken.iter().map(|step| step.bytes()).sum::<usize>();
        let mut steps: Vec<_> = taken.into_iter().rev().collect();
        if count > single && std::mem::take(&mut self.joined_count) > 0 {
            steps.push(std::mem::take(&mut self.joined));
        }
        Ok(steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_steps_take_bounded_room_and_still_undo_to_the_first_values() {
        let (mut history, room) = (History::default(), 20 * STEP_BYTES);
        for nth in 0..10_000 {
            let mut step = Step::default();
            step.numbers.push(&[nth % 3], f64::from(nth));
            history.push_within(step, 1, room);
            assert!(history.single_bytes <= room && history.joined.numbers.values.len() <= 3);
        }
        assert_eq!(history.len(), 10_000);
        assert_eq!(history.pop(1).unwrap()[0].numbers.values, [9999.0]);
        assert_eq!(history.pop(5000).unwrap_err().code, ErrorCode::BlockedByLock);
        assert_eq!(history.pop(9999).unwrap().last().unwrap().numbers.values, [0.0, 1.0, 2.0]);
        assert_eq!((history.len(), history.single_bytes), (0, 0));
    }
}
