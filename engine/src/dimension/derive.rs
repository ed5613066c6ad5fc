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
    /// The first total among an element's neighbours from the nth on, and its place among them.
    fn next_total(
        &self,
        id: ElementId,
        direction: Direction,
        nth: usize,
    ) -> Option<(usize, ElementId)> {
        match direction {
            Direction::Up => self.parents(id).get(nth).map(|&parent| (nth, parent)),
            Direction::Down => {
                let children = self.children(id).iter().map(|&(child, _)| child);
                children.enumerate().skip(nth).find(|&(_, child)| self.is_total(child))
            }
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
                let next = self.next_total(*id, direction, *nth);
                (*nth, entering) = next.map_or((0, None), |(at, next)| (at + 1, Some(next)));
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
        let mut starts = std::mem::take(&mut self.parents_changed);
        starts.retain(|&id| self.elements.is_total(id));
        for id in self.elements.totals_in_order(starts, Direction::Down)? {
            let Some(element) = self.elements.get(id) else { continue };
            let (indent, depth) = (element.indent(), element.depth());
            let node = self.elements.nodes.get_mut(id);
            (node.indent, node.depth) = (indent, depth);
        }
        Ok(())
    }
}
