//! Applying edits to the elements of a dimension.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use palomino_protocol::{ElementId, Error, ErrorCode, Result, name};

use super::elements::Node;
use super::names::NameHash;
use super::{Dimension, Elements, Policy};
use crate::{CellKind, Child, ElementEdit, ElementRef};

/// The stored cells that an edit may have made void.
#[derive(Debug, Default)]
pub struct Loss {
    /// Whether any element changed its kind, even a new one. Palo then counts the cubes as changed.
    pub any: bool,
    /// All of them, since ids start again.
    pub everything: bool,
    /// The numbers at these former numeric leaves, in ascending order.
    pub numbers: Vec<ElementId>,
    /// As `numbers`, but the cubes go on counting them.
    pub counted_numbers: Vec<ElementId>,
    /// Texts, since an element was destroyed or is no longer textual.
    pub texts: bool,
}

impl Loss {
    /// What is lost when one version of the elements gives way to another.
    pub fn between(old: &Elements, new: &Elements, ids: impl Iterator<Item = ElementId>) -> Self {
        let mut loss = Self::default();
        for id in ids {
            let (was, is) = (old.cell_kind(id), new.cell_kind(id));
            loss.any |= is != was;
            if was == Some(CellKind::Base) && is != was {
                loss.numbers.push(id);
            }
            loss.texts |= is != was && (is.is_none() || was == Some(CellKind::Text));
        }
        loss.numbers.sort_unstable();
        loss.numbers.dedup();
        loss
    }
}

pub(super) struct Editor<'a> {
    dimension: &'a str,
    policy: Policy,
    pub elements: Elements,
    pub children_changed: Vec<ElementId>,
    pub parents_changed: Vec<ElementId>,
    kinds_changed: Vec<ElementId>,
    made_text_in_bulk: HashSet<ElementId>,
    cleared: bool,
    /// A child that was listed twice, which Palo reports only if there is no cycle.
    repeated: Option<ElementId>,
}

impl Dimension {
    /// Applies edits in order. Cycles are looked for at the end, so one call may reverse a link.
    pub(crate) fn edit(&mut self, edits: &[ElementEdit]) -> Result<Loss> {
        let mut editor = Editor {
            dimension: &self.name,
            policy: self.policy,
            elements: Elements {
                extent: OnceLock::new(),
                numeric_flags: OnceLock::new(),
                ..Elements::clone(&self.elements)
            },
            children_changed: Vec::new(),
            parents_changed: Vec::new(),
            kinds_changed: Vec::new(),
            made_text_in_bulk: HashSet::new(),
            cleared: false,
            repeated: None,
        };
        edits.iter().try_for_each(|edit| editor.apply(edit))?;
        if !(editor.children_changed.is_empty() && editor.kinds_changed.is_empty()) {
            editor.elements.leaf_cache = Arc::default();
        }
        editor.derive()?;
        if let Some(id) = editor.repeated {
            let name = editor.elements.get(id).map_or("", |child| child.name());
            let message = format!("the child {name:?} is listed twice");
            return Err(ErrorCode::ElementExists.because(message));
        }
        let loss =
            Loss::between(&self.elements, &editor.elements, editor.kinds_changed.into_iter());
        let (counted_numbers, numbers) =
            loss.numbers.iter().partition(|id| editor.made_text_in_bulk.contains(id));
        let loss = Loss {
            any: loss.any || editor.cleared,
            everything: editor.cleared,
            numbers,
            counted_numbers,
            ..loss
        };
        self.elements = Arc::new(editor.elements);
        Ok(loss)
    }
}

impl Editor<'_> {
    fn apply(&mut self, edit: &ElementEdit) -> Result<()> {
        match edit {
            ElementEdit::Create { name, text } => self.create(name, *text),
            ElementEdit::SetLeaf { element, text } => {
                self.replace_children(self.resolve(element)?, Vec::new(), *text);
                Ok(())
            }
            ElementEdit::SetTextLeafInBulk(element) => {
                self.made_text_in_bulk.insert(self.resolve(element)?);
                self.apply(&ElementEdit::SetLeaf { element: element.clone(), text: true })
            }
            ElementEdit::SetChildren(parent, children) => {
                let (parent, children) = (self.resolve(parent)?, self.resolve_children(children)?);
                self.replace_children(parent, children, false);
                Ok(())
            }
            ElementEdit::Append(parent, children) => self.append(self.resolve(parent)?, children),
            ElementEdit::Rename(id, name) => self.rename(*id, name),
            ElementEdit::Move(moves) => self.reposition(moves),
            ElementEdit::Destroy(ids) => self.destroy(ids),
            ElementEdit::SkipTo(id) => self.elements.skip_to(*id),
            ElementEdit::OrderParents(id, order) => {
                self.parents_changed.push(*id);
                self.elements.order_parents(*id, order)
            }
            ElementEdit::Clear if self.policy.protected > 0 => {
                let ids = self.elements.ids().filter(|&id| id >= self.policy.protected);
                self.destroy(&ids.collect::<Vec<_>>())
            }
            ElementEdit::Clear => {
                (self.elements, self.cleared) = (Elements::default(), true);
                Ok(())
            }
        }
    }

    fn create(&mut self, name: &str, text: bool) -> Result<()> {
        let (id, position) = (self.elements.next_id, self.elements.len() as u32);
        if id == ElementId::MAX {
            return Err(self.refuse(ErrorCode::Internal, "has used up its ids; clear it"));
        }
        self.claim(name, id)?;
        self.elements.next_id += 1;
        *self.elements.nodes.get_mut(id) = Node { name: name.into(), ..Node::default() };
        self.place(id, position);
        self.set_kind(id, Some(self.leaf_kind(text)));
        Ok(())
    }

    fn rename(&mut self, id: ElementId, name: &str) -> Result<()> {
        self.check_own(id, ErrorCode::ElementNotRenamable)?;
        let old = std::mem::replace(&mut self.elements.nodes.get_mut(id).name, name.into());
        self.elements.by_name.remove(NameHash::of(&old), id);
        self.claim(name, id)
    }

    fn claim(&mut self, name: &str, id: ElementId) -> Result<()> {
        name::check_element(name)?;
        let hash = NameHash::of(name);
        if self.elements.find(hash, name).is_some() {
            return Err(self.refuse(ErrorCode::ElementNameInUse, &format!("already has {name:?}")));
        }
        self.elements.by_name.insert(hash, id);
        Ok(())
    }

    /// Sets the children. Without any, the element becomes a leaf, of text if `text` says so.
    fn replace_children(&mut self, id: ElementId, children: Vec<(ElementId, f64)>, text: bool) {
        let old = self.elements.nodes.get_mut(id).children.take().unwrap_or_default();
        let mut dropped: HashSet<ElementId> = old.iter().map(|&(child, _)| child).collect();
        for &(child, _) in &children {
            if !dropped.remove(&child) {
                self.attach(child, id);
            }
        }
        for child in dropped {
            self.elements.nodes.get_mut(child).parents.retain(|parent| *parent != id);
            self.parents_changed.push(child);
        }
        self.store_children(id, children, text);
    }

    fn store_children(&mut self, id: ElementId, children: Vec<(ElementId, f64)>, text: bool) {
        let (leaf_kind, old_kind) = (Some(self.leaf_kind(text)), self.elements.cell_kind(id));
        let node = self.elements.nodes.get_mut(id);
        node.children = (!children.is_empty()).then(|| Arc::new(children));
        if node.children.is_some() {
            self.children_changed.push(id);
            if node.level == 0 {
                self.parents_changed.push(id);
            }
        } else if (std::mem::take(&mut node.level), old_kind) != (0, leaf_kind) {
            self.children_changed.push(id);
            self.children_changed.extend(&node.parents);
            self.set_kind(id, leaf_kind);
        }
    }

    fn append(&mut self, id: ElementId, added: &[Child]) -> Result<()> {
        let mut children = self.elements.children(id).to_vec();
        let mut reweighted = HashMap::new();
        for (child, weight) in self.resolve_children(added)? {
            if self.elements.parents(child).contains(&id) {
                reweighted.insert(child, weight);
            } else {
                self.attach(child, id);
                children.push((child, weight));
            }
        }
        for (child, weight) in &mut children {
            *weight = reweighted.get(child).copied().unwrap_or(*weight);
        }
        if !added.is_empty() {
            self.store_children(id, children, false);
        }
        Ok(())
    }

    fn attach(&mut self, child: ElementId, parent: ElementId) {
        self.elements.nodes.get_mut(child).parents.push(parent);
        self.parents_changed.push(child);
    }

    fn destroy(&mut self, ids: &[ElementId]) -> Result<()> {
        ids.iter().try_for_each(|&id| self.check_own(id, ErrorCode::ElementNotDeletable))?;
        let doomed: HashSet<ElementId> = ids.iter().copied().collect();
        let first = ids.iter().map(|&id| self.elements.positions.at(id) as usize).min();
        let first = first.unwrap_or(self.elements.len());
        let later: Vec<_> =
            self.elements.ids().skip(first).filter(|id| !doomed.contains(id)).collect();
        let (mut parents, mut children) = (HashSet::<ElementId>::new(), HashSet::new());
        for &id in &doomed {
            let node = std::mem::take(self.elements.nodes.get_mut(id));
            self.elements.by_name.remove(NameHash::of(&node.name), id);
            self.set_kind(id, None);
            parents.extend(&node.parents);
            children.extend(node.children().iter().map(|&(child, _)| child));
        }
        for &child in children.difference(&doomed) {
            self.elements.nodes.get_mut(child).parents.retain(|parent| !doomed.contains(parent));
            self.parents_changed.push(child);
        }
        for &parent in parents.difference(&doomed) {
            let kept =
                self.elements.children(parent).iter().filter(|(child, _)| !doomed.contains(child));
            self.store_children(parent, kept.copied().collect(), false);
        }
        for (id, position) in later.into_iter().zip(first as u32..) {
            self.place(id, position);
        }
        Ok(())
    }

    fn reposition(&mut self, moves: &[(ElementId, u32)]) -> Result<()> {
        let (mut by_id, mut by_position) = (HashMap::new(), HashMap::new());
        let (mut first, mut last) = (u32::MAX, 0);
        for &(id, position) in moves {
            self.resolve(&id.into())?;
            let clash = by_id.insert(id, position).is_some_and(|other| other != position)
                || by_position.insert(position, id).is_some_and(|other| other != id);
            if clash || position as usize >= self.elements.len() {
                let fault = format!("has no free position {position} for the element {id}");
                return Err(self.refuse(ErrorCode::InvalidPosition, &fault));
            }
            let old = self.elements.positions.at(id);
            (first, last) = (first.min(old).min(position), last.max(old).max(position));
        }
        let old_order = self.elements.by_position.clone();
        let mut others =
            (first..=last).map(|at| old_order.at(at)).filter(|id| !by_id.contains_key(id));
        for position in first..=last {
            if let Some(id) = by_position.get(&position).copied().or_else(|| others.next()) {
                self.place(id, position);
            }
        }
        Ok(())
    }

    fn place(&mut self, id: ElementId, position: u32) {
        *self.elements.positions.get_mut(id) = position;
        *self.elements.by_position.get_mut(position) = id;
    }

    pub(super) fn set_kind(&mut self, id: ElementId, kind: Option<CellKind>) {
        let old = std::mem::replace(self.elements.kinds.get_mut(id), kind);
        self.elements.numeric_leaf_count += usize::from(kind == Some(CellKind::Base));
        self.elements.numeric_leaf_count -= usize::from(old == Some(CellKind::Base));
        if old.is_some() {
            self.kinds_changed.push(id);
        }
    }

    fn leaf_kind(&self, text: bool) -> CellKind {
        if text || self.policy.all_text { CellKind::Text } else { CellKind::Base }
    }

    fn resolve(&self, element: &ElementRef) -> Result<ElementId> {
        let unknown =
            |which| self.refuse(ErrorCode::ElementNotFound, &format!("has no element {which}"));
        match element {
            ElementRef::Id(id) if self.elements.cell_kind(*id).is_some() => Ok(*id),
            ElementRef::Id(id) => Err(unknown(format!("with the id {id}"))),
            ElementRef::Name(name) => {
                self.elements.id_of(name).ok_or_else(|| unknown(format!("named {name:?}")))
            }
        }
    }

    fn resolve_children(&mut self, children: &[Child]) -> Result<Vec<(ElementId, f64)>> {
        let links = children.iter().map(|child| Ok((self.resolve(&child.element)?, child.weight)));
        let mut links = links.collect::<Result<Vec<_>>>()?;
        if links.iter().any(|(_, weight)| !weight.is_finite()) {
            return Err(ErrorCode::ConversionFailed.because("a weight must be a finite number"));
        }
        let mut seen = HashSet::with_capacity(links.len());
        let repeats = links.extract_if(.., |&mut (id, _)| !seen.insert(id));
        self.repeated = repeats.last().map(|(id, _)| id).or(self.repeated);
        Ok(links)
    }

    fn check_own(&self, id: ElementId, refusal: ErrorCode) -> Result<()> {
        if self.resolve(&id.into())? < self.policy.protected {
            return Err(self.refuse(refusal, &format!("needs its element {id} as it is")));
        }
        Ok(())
    }

    fn refuse(&self, code: ErrorCode, fault: &str) -> Error {
        code.because(format!("dimension {:?} {fault}", self.dimension))
    }
}
