//! What a source asks for: its elements, links and attribute values, each once.

use compact_str::CompactString;
use foldhash::HashMap;
use palomino_protocol::{ElementType, name};

use super::Mode;
use crate::error::refuse;
use crate::{Cell, Result};

/// The type and mode that a column gives to its elements.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub(super) kind: Option<ElementType>,
    pub(super) mode: Mode,
}

pub(super) struct WantedElement {
    pub(super) name: String,
    pub(super) traits: Traits,
    pub(super) line: u64,
    /// Where an exported element stood.
    pub(super) position: Option<u32>,
    /// Its link to its first parent. Most elements have no other.
    first_link: Option<usize>,
}

/// A link between two of the wanted elements.
pub(super) struct WantedLink {
    pub(super) parent: usize,
    pub(super) child: usize,
    /// `None` keeps the weight of a link that exists, and gives a new one 1.
    pub(super) weight: Option<f64>,
    pub(super) line: u64,
}

pub(super) struct WantedAttribute {
    pub(super) name: String,
    pub(super) kind: ElementType,
    /// The value for each wanted element, and its line.
    pub(super) values: std::collections::BTreeMap<usize, (Cell, u64)>,
}

#[derive(Default)]
pub(super) struct Wanted {
    pub(super) source: String,
    pub(super) rows: u64,
    pub(super) elements: Vec<WantedElement>,
    pub(super) links: Vec<WantedLink>,
    pub(super) attributes: Vec<WantedAttribute>,
    by_name: HashMap<CompactString, usize>,
    /// The links to further parents.
    by_ends: HashMap<(usize, usize), usize>,
}

impl Wanted {
    pub(super) fn new(source: &str) -> Self {
        Self { source: source.to_owned(), ..Self::default() }
    }

    /// The start of a message about a line.
    pub(super) fn at(&self, line: u64) -> String {
        format!("{}, line {line}", self.source)
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(&name::fold(name)).copied()
    }

    /// Notes an element. Its first sighting sets its spelling, place and mode.
    pub(super) fn element(&mut self, name: &str, traits: Traits, line: u64) -> Result<usize> {
        if let Err(error) = name::check_element(name) {
            refuse!("{}: {}", self.at(line), error.message);
        }
        let index = *self.by_name.entry(name::fold(name)).or_insert(self.elements.len());
        if let Some(known) = self.elements.get_mut(index) {
            known.traits.kind = known.traits.kind.or(traits.kind);
        } else {
            self.elements.push(WantedElement {
                name: name.to_owned(),
                traits,
                line,
                position: None,
                first_link: None,
            });
        }
        Ok(index)
    }

    /// Notes a link. An element is never linked to itself: that is how a ragged row is written.
    pub(super) fn link(&mut self, link: WantedLink) -> Result<()> {
        if link.parent == link.child {
            return Ok(());
        }
        let mut index = *self.elements[link.child].first_link.get_or_insert(self.links.len());
        if self.links.get(index).is_some_and(|first| first.parent != link.parent) {
            index = *self.by_ends.entry((link.parent, link.child)).or_insert(self.links.len());
        }
        let Some(known) = self.links.get_mut(index) else {
            self.links.push(link);
            return Ok(());
        };
        match (known.weight, link.weight) {
            (Some(first), Some(second)) if first != second => {
                let first_line = known.line;
                refuse!(
                    "{}: '{}' has the weight {second} in '{}', but line {first_line} gave it {first}",
                    self.at(link.line),
                    self.elements[link.child].name,
                    self.elements[link.parent].name,
                )
            }
            (None, Some(_)) => *known = link,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn value(
        &mut self,
        attribute: usize,
        element: usize,
        value: &Cell,
        line: u64,
    ) -> Result<()> {
        let wanted = &mut self.attributes[attribute];
        let (first, first_line) =
            wanted.values.entry(element).or_insert_with(|| (value.clone(), line));
        if first != value {
            refuse!(
                "{}, line {line}: '{}' has another {} than on line {first_line}",
                self.source,
                self.elements[element].name,
                wanted.name,
            );
        }
        Ok(())
    }
}
