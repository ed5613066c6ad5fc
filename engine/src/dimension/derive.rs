//! What follows from the links: levels, depths, indents and cell kinds.

use foldhash::{HashMap, HashMapExt, HashSet};
use palomino_protocol::{ElementId, ErrorCode, Result};

use super::Elements;
use super::edit::Editor;
use crate::CellKind;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Up,
    Down,
}

impl Elements {
    fn neighbour(&self, id: ElementId, direction: Direction, nth: usize) -> Option<ElementId> {
        match direction {
            Direction::Up => self.parents(id).get(nth).copied(),
            Direction::Down => self.children(id).get(nth).map(|&(child, _)| child),
        }
    }

    /// The `starts` and all that they lead to, each before those that it leads to.
    /// Leaves are left out, since they lead nowhere. A cycle gives one of its elements.
    pub(super) fn totals_in_order(
        &self,
        starts: impl IntoIterator<Item = ElementId>,
        direction: Direction,
    ) -> Result<Vec<ElementId>, ElementId> {
        let mut finished: HashMap<ElementId, bool> = HashMap::new();
        let (mut order, mut stack) = (Vec::new(), Vec::new());
        for start in starts {
            let mut entering = Some(start);
            loop {
                if let Some(id) = entering.filter(|&id| !self.children(id).is_empty()) {
                    match finished.get(&id) {
                        Some(false) => return Err(id),
                        Some(true) => {}
                        None => {
                            finished.insert(id, false);
                            stack.push((id, 0));
                        }
                    }
                }
                let Some((id, nth)) = stack.last_mut() else { break };
                entering = self.neighbour(*id, direction, *nth);
                *nth += 1;
                if entering.is_none() {
                    finished.insert(*id, true);
                    order.push(*id);
                    stack.pop();
                }
            }
        }
        order.reverse();
        Ok(order)
    }

    fn refresh_depth(&mut self, id: ElementId) {
        let Some(element) = self.get(id) else { return };
        let mut parents =
            element.parents().iter().filter_map(|&parent| self.nodes.get(parent)).peekable();
        let indent = parents.peek().map_or(1, |first| first.indent + 1);
        let depth = parents.map(|parent| parent.depth + 1).max().unwrap_or(0);
        if (indent, depth) != (element.indent(), element.depth()) {
            let node = self.nodes.get_mut(id);
            (node.indent, node.depth) = (indent, depth);
        }
    }
}

impl Editor<'_> {
    /// Brings everything above and below the edited links up to date, and refuses a cycle.
    pub(super) fn derive(&mut self) -> Result<()> {
        self.derive_upwards().and_then(|()| self.derive_downwards()).map_err(|id| {
            let name = self.elements.get(id).map_or("", |element| element.name());
            ErrorCode::CircularReference.because(format!("{name:?} would be its own descendant"))
        })
    }

    fn derive_upwards(&mut self) -> Result<(), ElementId> {
        let starts = std::mem::take(&mut self.children_changed);
        let mut stale: HashSet<ElementId> = starts.iter().copied().collect();
        for id in self.elements.totals_in_order(starts, Direction::Up)? {
            let Some(element) = self.elements.get(id).filter(|_| stale.contains(&id)) else {
                continue;
            };
            let children =
                element.children().iter().filter_map(|&(child, _)| self.elements.get(child));
            let (level, kind) = children
                .fold((0, CellKind::Consolidated), |(level, kind), child| {
                    (level.max(child.level() + 1), kind.max(child.cell_kind()))
                });
            if (level, kind) != (element.level(), element.cell_kind()) {
                stale.extend(element.parents());
                self.elements.nodes.get_mut(id).level = level;
                self.set_kind(id, Some(kind));
            }
        }
        Ok(())
    }

    fn derive_downwards(&mut self) -> Result<(), ElementId> {
        let mut stale = std::mem::take(&mut self.parents_changed);
        for id in self.elements.totals_in_order(stale.iter().copied(), Direction::Down)? {
            self.elements.refresh_depth(id);
            stale.extend(self.elements.children(id).iter().map(|&(child, _)| child));
        }
        // Each leaf once, however many parents it has.
        stale.retain(|&id| self.elements.children(id).is_empty());
        #[expect(
            clippy::stable_sort_primitive,
            reason = "it merges the sorted runs that this is made of"
        )]
        stale.sort();
        stale.dedup();
        for id in stale {
            self.elements.refresh_depth(id);
        }
        Ok(())
    }
}
