//! One dimension of the cube: from the names in a source to its elements.

use compact_str::CompactString;
use foldhash::HashMap;
use palomino_protocol::name::{self, fold};
use palomino_protocol::{ElementId, ElementType, number};
use palomino_table::Row;

use super::spellings::Spellings;
use crate::error::refuse;
use crate::load::column::Column;
use crate::load::loss::AtStake;
use crate::nearest::{hint, nearest};
use crate::{Cell, Dimension, Element, Elements, Result};

/// The spellings remembered beyond one for each element.
const SPARE_SPELLINGS: usize = 100_000;
/// Each search for a nearest name reads the whole dimension, so only this many are made.
const SUGGESTIONS: usize = 25;
/// Text copied from a web page or a report has these where a name has spaces.
const HARD_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{2007}'];

/// What an element makes of a cell. A cell is of the greatest kind among its elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    #[default]
    Base,
    Total,
    Text,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    /// Until it is created, the n-th new element has the id `MAX - n`.
    pub(super) id: ElementId,
    pub(super) kind: Kind,
}

pub(super) enum Found {
    Member(Member),
    Unknown(String),
    /// An alias that several elements share.
    Ambiguous(String),
}

pub(super) struct Axis<'a> {
    dimension: &'a Dimension,
    pub(super) elements: &'a Elements,
    pub(super) default: Option<&'a Element>,
    pub(super) grows: bool,
    /// The fields seen so far, exactly as they were spelt.
    spellings: Spellings<Member>,
    aliases: HashMap<CompactString, Option<Member>>,
    suggestions: HashMap<String, Option<&'a str>>,
    parent: Option<&'a str>,
    new: HashMap<CompactString, Member>,
    uncreated: Vec<String>,
    created: Vec<ElementId>,
}

impl<'a> Axis<'a> {
    pub(super) fn new(dimension: &'a Dimension, elements: &'a Elements) -> Self {
        Self {
            dimension,
            elements,
            default: None,
            grows: false,
            spellings: Spellings::default(),
            aliases: HashMap::default(),
            suggestions: HashMap::default(),
            parent: None,
            new: HashMap::default(),
            uncreated: Vec::new(),
            created: Vec::new(),
        }
    }

    pub(super) fn name(&self) -> &'a str {
        &self.dimension.name
    }

    pub(super) fn member(&self, element: &Element) -> Member {
        let kind = match element.kind {
            _ if self.elements.is_textual(element.id) => Kind::Text,
            ElementType::Consolidated => Kind::Total,
            _ => Kind::Base,
        };
        Member { id: element.id, kind }
    }

    pub(super) fn use_alias(&mut self, attribute: &str) -> Result<()> {
        let attributes = self.dimension.attributes()?;
        let Some(attribute) = attributes.names.find(attribute) else {
            let hint = hint(attribute, attributes.names.names());
            refuse!("{} has no attribute '{attribute}'{hint}", self.name());
        };
        for element in self.elements.iter() {
            let alias = match attributes.get(attribute.id, element.id) {
                Cell::Text(text) => fold(text.trim()),
                Cell::Number(value) => number::format(*value).into(),
                _ => continue,
            };
            let member = self.member(element);
            let known = self.aliases.entry(alias).or_insert(Some(member));
            known.take_if(|known| known.id != member.id);
        }
        Ok(())
    }

    pub(super) fn grow_under(&mut self, parent: &'a str) -> Result<()> {
        name::check_element(parent)?;
        if let Some(leaf) = self.elements.find(parent).filter(|it| it.children.is_empty()) {
            let mut stake = AtStake::default();
            match leaf.kind {
                ElementType::Text => stake.texts.push(leaf.id),
                _ => stake.numbers.push(leaf.id),
            }
            if let Some(loss) = stake.losses(self.dimension, self.elements)?.first() {
                refuse!("children would erase the cells of '{parent}' in {}", loss.cube);
            }
        }
        (self.grows, self.parent) = (true, Some(parent));
        Ok(())
    }

    /// The quick way, for a field that was seen before.
    #[inline]
    pub(super) fn recall(&self, field: &str) -> Option<Member> {
        self.spellings.get(field)
    }

    pub(super) fn find_in(
        &mut self,
        row: &Row<'_>,
        column: Column,
    ) -> palomino_table::Result<Found> {
        let mut found = self.find(&column.name(row)?);
        if let (Found::Unknown(_), Some(part)) = (&found, column.part) {
            let names = row.date(column.index)?.map(|date| part.other_names(date));
            let other = names.iter().flatten().find_map(|name| self.elements.find(name));
            found = other.map_or(found, |element| Found::Member(self.member(element)));
        }
        if let Found::Member(member) = found
            && self.spellings.len() < self.elements.len() + self.new.len() + SPARE_SPELLINGS
        {
            self.spellings.insert(row.get(column.index), member);
        }
        Ok(found)
    }

    /// A name wins over an alias.
    pub(super) fn find(&self, name: &str) -> Found {
        match self.elements.find(name) {
            // A value stored here would be erased when the first child arrives.
            Some(leaf) if leaf.children.is_empty() && self.is_parent(name) => {}
            Some(element) => return Found::Member(self.member(element)),
            None => {}
        }
        let folded = fold(name);
        match (self.aliases.get(&folded), self.new.get(&folded)) {
            (Some(Some(member)), _) | (None, Some(member)) => Found::Member(*member),
            (Some(None), _) => Found::Ambiguous(name.to_owned()),
            (None, None) if name.contains(HARD_SPACES) => {
                self.find(&name.replace(HARD_SPACES, " "))
            }
            (None, None) => Found::Unknown(name.to_owned()),
        }
    }

    fn is_parent(&self, name: &str) -> bool {
        self.parent.is_some_and(|parent| name::same(parent, name))
    }

    pub(super) fn suggest(&mut self, name: &str) -> Option<&'a str> {
        if self.suggestions.len() < SUGGESTIONS && !self.suggestions.contains_key(name) {
            let near = nearest(name, self.elements.names()).filter(|_| !name.is_empty());
            self.suggestions.insert(name.to_owned(), near);
        }
        self.suggestions.get(name).copied().flatten()
    }

    pub(super) fn may_create(&self, name: &str) -> bool {
        self.grows && name::check_element(name).is_ok() && !self.is_parent(name)
    }

    /// Notes an element for [`create`](Self::create).
    pub(super) fn add(&mut self, name: &str) -> Member {
        let id = ElementId::MAX - self.new.len() as ElementId;
        *self.new.entry(fold(name)).or_insert_with(|| {
            self.uncreated.push(name.to_owned());
            Member { id, kind: Kind::Base }
        })
    }

    pub(super) fn take_uncreated(&mut self) -> Vec<String> {
        std::mem::take(&mut self.uncreated)
    }

    /// Creates the elements noted, and gives the new ones among `ids` their real ids. Returns
    /// how many links that took.
    pub(super) fn create<'p>(
        &mut self,
        names: &[String],
        ids: impl Iterator<Item = &'p mut ElementId>,
    ) -> Result<usize> {
        let (new_ids, mut links) = (self.create_missing(names)?, 0);
        self.created.extend(&new_ids);
        if let Some(parent) = self.parent.filter(|_| !new_ids.is_empty()) {
            if self.elements.find(parent).is_none() && self.created.len() == new_ids.len() {
                self.create_missing(&[parent.to_owned()])?;
            }
            let Element { id, mut children, .. } = self.dimension.element(parent)?;
            let linked: foldhash::HashSet<_> = children.iter().map(|link| link.0).collect();
            children.extend(new_ids.iter().filter(|id| !linked.contains(id)).map(|&id| (id, 1.0)));
            links = children.len();
            self.dimension.set_children(&[(id, children)])?;
        }
        for id in ids.take_while(|_| !self.created.is_empty()) {
            *id = self.created.get((ElementId::MAX - *id) as usize).copied().unwrap_or(*id);
        }
        Ok(links)
    }

    /// Some may exist by now: from a request whose reply was lost, from another loader, or from
    /// the cube's second use of this dimension.
    fn create_missing(&self, names: &[String]) -> Result<Vec<ElementId>> {
        let create = |names: &[String]| self.dimension.create_elements(names, ElementType::Numeric);
        create(names).or_else(|_| {
            self.dimension.database().client().patiently(|| {
                let known = self.dimension.elements()?;
                create(
                    &names
                        .iter()
                        .filter(|it| known.find(it).is_none())
                        .cloned()
                        .collect::<Vec<_>>(),
                )
            })?;
            let known = self.dimension.elements()?;
            names.iter().map(|name| Ok(known.named(name)?.id)).collect()
        })
    }
}
