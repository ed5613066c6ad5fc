//! Elements, and a dimension's elements held for quick look-up.

use std::cmp::Reverse;
use std::sync::OnceLock;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use palomino_protocol::{ElementId, ElementType, ErrorCode, MalformedRow, Row, name::fold};

use crate::Result;
use crate::nearest::not_found;

/// An element of a dimension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Element {
    /// Its id in the dimension.
    pub id: ElementId,
    /// Its name.
    pub name: String,
    /// Its place in the dimension, from 0.
    pub position: u32,
    /// The longest way down to a leaf, which has level 0.
    pub level: u32,
    /// Its first parent's indent plus 1.
    pub indent: u32,
    /// The longest way up to a root, which has depth 0.
    pub depth: u32,
    /// Its type.
    pub kind: ElementType,
    /// Its parents.
    pub parents: Vec<ElementId>,
    /// Its children, with their weights.
    pub children: Vec<(ElementId, f64)>,
}

impl Element {
    /// `numeric`, `text` or `consolidated`.
    pub fn type_name(&self) -> &'static str {
        type_name(self.kind)
    }

    /// Reads an element's row from a raw reply.
    pub fn read(mut row: Row<'_>) -> Result<Self, MalformedRow> {
        let (id, name) = (row.integer()?, row.text()?.into_owned());
        let (position, level) = (row.integer()?, row.integer()?);
        let (indent, depth) = (row.integer()?, row.integer()?);
        let kind = ElementType::from_number(row.integer()?).unwrap_or_default();
        row.next();
        let parents = row.list()?;
        row.next();
        let children = row.list()?.into_iter().zip(row.list()?).collect();
        Ok(Self { id, name, position, level, indent, depth, kind, parents, children })
    }
}

/// All the elements of a dimension, as a slice in their order, with look-up by name and by id.
#[derive(Clone, Debug, Default)]
pub struct Elements {
    dimension: String,
    list: Vec<Element>,
    by_id: OnceLock<HashMap<ElementId, usize>>,
    by_name: OnceLock<HashMap<CompactString, usize>>,
    textual: OnceLock<HashSet<ElementId>>,
}

impl Elements {
    pub(crate) fn new(dimension: &str, list: Vec<Element>) -> Self {
        Self { dimension: dimension.to_owned(), list, ..Self::default() }
    }

    /// The name of their dimension.
    pub fn dimension(&self) -> &str {
        &self.dimension
    }

    /// The element with this name, in any case.
    pub fn find(&self, name: &str) -> Option<&Element> {
        self.index_of(name).map(|index| &self.list[index])
    }

    /// As [`find`](Self::find), but a miss is an error that offers the nearest name.
    pub fn named(&self, name: &str) -> Result<&Element> {
        self.find(name.trim_matches(' ')).ok_or_else(|| {
            let lack = format!("{} has no element", self.dimension);
            not_found(ErrorCode::ElementNotFound, &lack, name, self.names())
        })
    }

    /// The element with this id.
    pub fn with_id(&self, id: ElementId) -> Option<&Element> {
        self.index_of_id(id).map(|index| &self.list[index])
    }

    /// The elements without a parent.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = &Element> {
        let visible = |id: &ElementId| self.with_id(*id).is_some();
        self.list.iter().filter(move |element| !element.parents.iter().any(visible))
    }

    /// An element's children, with their weights.
    pub fn children<'a>(
        &'a self,
        parent: &'a Element,
    ) -> impl DoubleEndedIterator<Item = (&'a Element, f64)> {
        parent.children.iter().filter_map(|&(id, weight)| Some((self.with_id(id)?, weight)))
    }

    /// Walks down from `tops`, parents before their children. An element with several parents is
    /// met under each, but what lies below it only the first time.
    pub fn tree<'a>(
        &'a self,
        tops: impl DoubleEndedIterator<Item = &'a Element>,
    ) -> impl Iterator<Item = Branch<'a>> {
        let push = |stack: &mut Vec<Branch<'a>>, parent, depth, children: Vec<(_, _)>| {
            stack.extend(children.into_iter().rev().enumerate().map(|(at, (element, weight))| {
                Branch { element, parent, weight, depth, is_last: at == 0, is_repeat: false }
            }));
        };
        let (mut stack, mut seen) = (Vec::new(), HashSet::default());
        push(&mut stack, None, 0, tops.map(|top| (top, 1.0)).collect());
        std::iter::from_fn(move || {
            let mut branch = stack.pop()?;
            branch.is_repeat = !seen.insert(branch.element.id);
            if !branch.is_repeat {
                let children = self.children(branch.element).collect();
                push(&mut stack, Some(branch.element), branch.depth + 1, children);
            }
            Some(branch)
        })
    }

    /// Whether cells at this element hold text: it is a text element, or lies above one.
    pub fn is_textual(&self, id: ElementId) -> bool {
        let textual = self.textual.get_or_init(|| {
            let texts = self.list.iter().filter(|element| element.kind == ElementType::Text);
            let (mut found, mut open) = (HashSet::default(), texts.collect::<Vec<_>>());
            while let Some(element) = open.pop() {
                if found.insert(element.id) {
                    open.extend(element.parents.iter().filter_map(|&id| self.with_id(id)));
                }
            }
            found
        });
        textual.contains(&id)
    }

    /// The element that stands for the whole dimension: its highest root.
    pub fn top(&self) -> Option<&Element> {
        self.roots().min_by_key(|element| Reverse(element.level))
    }

    /// Their names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|element| element.name.as_str())
    }

    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        let by_name = self.by_name.get_or_init(|| self.names().map(fold).zip(0..).collect());
        by_name.get(&fold(name)).copied()
    }

    pub(crate) fn index_of_id(&self, id: ElementId) -> Option<usize> {
        if self.list.get(id as usize).is_some_and(|element| element.id == id) {
            return Some(id as usize);
        }
        let ids = || self.list.iter().map(|element| element.id).zip(0..).collect();
        self.by_id.get_or_init(ids).get(&id).copied()
    }
}

impl std::ops::Deref for Elements {
    type Target = [Element];

    fn deref(&self) -> &[Element] {
        &self.list
    }
}

/// One line of a hierarchy, from [`Elements::tree`].
#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    /// The element.
    pub element: &'a Element,
    /// The parent under which it is met.
    pub parent: Option<&'a Element>,
    /// Its weight in that parent.
    pub weight: f64,
    /// How far below the top it is met.
    pub depth: usize,
    /// Whether it is that parent's last child.
    pub is_last: bool,
    /// Whether it was met before.
    pub is_repeat: bool,
}

pub(crate) fn type_name(kind: ElementType) -> &'static str {
    match kind {
        ElementType::Numeric => "numeric",
        ElementType::Text => "text",
        ElementType::Consolidated => "consolidated",
    }
}
