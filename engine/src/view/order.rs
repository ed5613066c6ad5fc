//! Arranging the members of a subset: as a sorted list, or as a tree with sorted siblings.

use std::cmp::Ordering;

use compact_str::CompactString;
use foldhash::{HashSet, HashSetExt};
use palomino_protocol::{ElementId, Result, name};

use super::attributes::Values;
use super::{Member, Tier, too_large};
use crate::{Cell, Element, ElementRights, Elements, limits};

/// How the members of a subset are arranged. The default is a list by position.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// What to sort by, instead of position.
    pub key: Option<SortKey>,
    /// Which elements the key sorts.
    pub scope: Scope,
    /// Whether greater keys come first.
    pub descending: bool,
    /// Puts each element's descendants after it.
    pub tree: Option<Tree>,
    /// Whether the finished list is turned round.
    pub reversed: bool,
    /// Whether members get their paths.
    pub paths: bool,
    /// How many members to skip, and how many to show.
    pub window: Option<(usize, usize)>,
}

/// What elements are sorted by. One without a text goes by its name; case does not count.
#[derive(Clone, Debug)]
pub enum SortKey {
    /// The name.
    Name,
    /// The alias.
    Alias,
    /// The attribute with this name.
    Attribute(String),
    /// The value that the element passed the data filter by.
    Value,
}

/// Which elements of a list, or of some siblings, are sorted. The others keep their order.
#[derive(Clone, Copy, Debug, Default)]
pub enum Scope {
    /// All.
    #[default]
    All,
    /// Those on one tier, which come first.
    Tier(Tier, u32),
    /// The consolidated ones, among the places that they had.
    Consolidated,
}

/// How a tree is laid out.
#[derive(Clone, Copy, Debug)]
pub struct Tree {
    /// Whether members show their indents.
    pub indented: bool,
    /// Whether an element is shown under each of its parents.
    pub repeats: bool,
    /// Whether unsorted siblings come as their parent lists them, and not by position.
    pub child_order: bool,
    /// Whether all under an element that is no member is left out.
    pub pruned: bool,
    /// Whether siblings, once sorted, are taken from last to first.
    pub mirrored: bool,
}

pub(super) struct Sorter<'a> {
    pub elements: &'a Elements,
    pub order: &'a Order,
    pub keys: Values,
    pub visible: &'a ElementRights<'a>,
}

impl Sorter<'_> {
    /// Arranges elements, which may come in any order and more than once.
    pub fn arrange(&self, ids: &[ElementId], top: Option<ElementId>) -> Result<Vec<Member>> {
        let distinct: HashSet<_> = ids.iter().copied().collect();
        let sorted = match self.order.tree {
            Some(tree) => return self.tree(tree, &distinct, top),
            None => self.sorted(distinct.into_iter(), false),
        };
        Ok(sorted.into_iter().map(|id| self.alone(id)).collect())
    }

    /// A member that is shown with nothing above it.
    pub fn alone(&self, id: ElementId) -> Member {
        let element = self.elements.get(id);
        self.member(id, &[], element.map_or((1, 0), |own| (own.indent(), own.depth())))
    }

    fn member(&self, id: ElementId, above: &[ElementId], (indent, depth): (u32, u32)) -> Member {
        let path = if self.order.paths { [above, &[id]].concat() } else { Vec::new() };
        let indent = if self.order.tree.is_some_and(|tree| tree.indented) { indent } else { 0 };
        Member { id, alias: None, indent, depth, path }
    }

    fn tree(
        &self,
        tree: Tree,
        ids: &HashSet<ElementId>,
        top: Option<ElementId>,
    ) -> Result<Vec<Member>> {
        let listed: Vec<_> = ids.iter().copied().collect();
        let leading_to_members = self.elements.with_ancestors(&listed);
        // Each with the length of its path, its indent and its depth; the next to be shown is last.
        let mut stack = Vec::new();
        let push = |stack: &mut Vec<_>, mut siblings: Vec<ElementId>, length, place| {
            if !tree.mirrored {
                siblings.reverse();
            }
            stack.extend(siblings.into_iter().map(|id| (id, length, place)));
        };
        if let Some(top) = top.and_then(|top| self.elements.get(top)) {
            stack.push((top.id(), 0, (top.indent(), top.depth())));
        } else {
            let roots = self.elements.iter().filter(|element| element.parents().is_empty());
            push(&mut stack, self.sorted(roots.map(|root| root.id()), false), 0, (1, 0));
        }
        let (mut members, mut seen, mut above) = (Vec::new(), HashSet::new(), Vec::new());
        // Repeats can grow exponentially, and paths with the square of the depth.
        let mut room = limits::ROWS_PER_VIEW * 16;
        while let Some((id, length, (indent, depth))) = stack.pop() {
            let is_member = ids.contains(&id);
            let is_cut = tree.pruned && !is_member && Some(id) != top;
            let wanted = leading_to_members.contains(&id) && !is_cut;
            let Some(element) = self.elements.get(id).filter(|_| wanted) else { continue };
            if !tree.repeats && !seen.insert(id) {
                continue;
            }
            above.truncate(length);
            let cost = 8 + element.children().len() + if self.order.paths { length } else { 0 };
            room = room.checked_sub(cost).ok_or_else(too_large)?;
            if is_member {
                members.push(self.member(id, &above, (indent, depth)));
            }
            above.extend((!self.visible.hides(id)).then_some(id));
            let children = element.children().iter().map(|&(child, _)| child);
            push(
                &mut stack,
                self.sorted(children, tree.child_order),
                above.len(),
                (indent + 1, depth + 1),
            );
        }
        Ok(members)
    }

    fn sorted(&self, ids: impl Iterator<Item = ElementId>, as_listed: bool) -> Vec<ElementId> {
        let mut all: Vec<_> = ids.filter_map(|id| self.elements.get(id)).collect();
        if !as_listed {
            all.sort_by_cached_key(Element::position);
        }
        let in_scope = |element: &Element<'_>| match self.order.scope {
            Scope::All => true,
            Scope::Tier(tier, number) => tier.of(*element) == number,
            Scope::Consolidated => !element.children().is_empty(),
        };
        if self.order.key.is_none() && !self.order.descending {
            return all.iter().map(Element::id).collect();
        }
        let mut keyed: Vec<_> =
            all.iter().copied().filter(in_scope).map(|one| (self.key(one), one.id())).collect();
        // Palo turns equal texts round with the rest, but not equal values.
        if self.order.descending && !matches!(self.order.key, Some(SortKey::Value)) {
            keyed.reverse();
        }
        keyed.sort_by(
            |(one, _), (other, _)| {
                if self.order.descending { other.compare(one) } else { one.compare(other) }
            },
        );
        let mut sorted = keyed.into_iter().map(|(_, id)| id);
        if let Scope::Consolidated = self.order.scope {
            let slots = all.iter();
            return slots
                .filter_map(|one| if in_scope(one) { sorted.next() } else { Some(one.id()) })
                .collect();
        }
        sorted.chain(all.iter().filter(|one| !in_scope(one)).map(Element::id)).collect()
    }

    fn key(&self, element: Element<'_>) -> Key {
        let text = |text: &str| Key::Text(name::fold(text), text.into());
        match (self.keys.get(&element.id()), &self.order.key) {
            (Some(Cell::Text(Some(value))), _) => text(value),
            (Some(cell), _) => Key::Number(cell.rank()),
            (None, Some(SortKey::Value)) => Key::Number(0.0),
            (None, None) => Key::Number(element.position().into()),
            (None, _) => text(element.name()),
        }
    }
}

/// Numbers come before texts. Of texts that differ only in case, the lower case comes first.
enum Key {
    Number(f64),
    Text(CompactString, CompactString),
}

impl Key {
    fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => one.total_cmp(other),
            (Self::Number(_), Self::Text(..)) => Ordering::Less,
            (Self::Text(..), Self::Number(_)) => Ordering::Greater,
            (Self::Text(one, spelt), Self::Text(other, other_spelt)) => {
                one.cmp(other).then_with(|| other_spelt.cmp(spelt))
            }
        }
    }
}
