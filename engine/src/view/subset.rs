//! Subsets: the elements of a dimension that pass some filters, in some order.

use compact_str::CompactString;
use foldhash::{HashMap, HashMapExt};
use palomino_protocol::{DatabaseId, DimensionId, ElementId, ErrorCode, Result};

use super::attributes::{Attributes, Values};
use super::order::Sorter;
use super::{AttributeTable, Hierarchy, Order, Pattern, SortKey, too_large};
use crate::{Cell, DataFilter, Element, Model, Right, RightObject, Rights, limits};

/// Filters on a dimension, all of which an element must pass, and an order.
#[derive(Clone, Debug, Default)]
pub struct Subset {
    /// The dimension.
    pub dimension: DimensionId,
    /// Elements chosen by hand, and what becomes of them.
    pub picks: Vec<(Picking, Vec<ElementId>)>,
    /// If there are any, one must keep the element.
    pub hierarchies: Vec<Hierarchy>,
    /// Text attributes, the last filled one of which is an element's alias.
    pub aliases: Vec<String>,
    /// Conditions on attributes.
    pub attributes: AttributeTable,
    /// One of these must match the element's alias, or else its name.
    pub patterns: Option<Vec<Pattern>>,
    /// Applied last, to those that passed the others. Its own list of candidates is ignored.
    pub data: Option<DataFilter>,
    /// How the members are arranged.
    pub order: Order,
}

/// What becomes of elements that are chosen by hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picking {
    /// No others are candidates.
    Only,
    /// They join those that pass, and are sorted with them.
    Merged,
    /// They come first, as listed.
    Front,
    /// They come last, as listed.
    Back,
}

/// An element in a subset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The element.
    pub id: ElementId,
    /// Its alias, if the subset asks for one and it has one.
    pub alias: Option<CompactString>,
    /// How far down a tree it is shown, from 1; 0 if the order shows no indents.
    pub indent: u32,
    /// Its depth; in a tree, along the route by which it is shown.
    pub depth: u32,
    /// The ids from the top of the tree down to it, if the order asks for paths.
    pub path: Vec<ElementId>,
}

impl Subset {
    /// Arranges the elements that passed, between those that were picked for the front and back.
    fn line_up(&self, sorter: &Sorter<'_>, ids: &[ElementId]) -> Result<Vec<Member>> {
        let picked = |how| self.picked(how).map(|id| sorter.alone(id));
        let arranged = sorter.arrange(ids, tree_top(self))?;
        let mut all: Vec<_> =
            picked(Picking::Front).chain(arranged).chain(picked(Picking::Back)).collect();
        if self.order.reversed {
            all.reverse();
        }
        match self.hierarchies.iter().find_map(|of| of.revolve.as_ref()?.length) {
            Some(length) if length > limits::ROWS_PER_VIEW => Err(too_large()),
            Some(length) => Ok(all.iter().cycle().take(length).cloned().collect()),
            None => Ok(all),
        }
    }

    fn picked(&self, how: Picking) -> impl Iterator<Item = ElementId> {
        self.picks
            .iter()
            .filter(move |(picking, _)| *picking == how)
            .flat_map(|(_, ids)| ids)
            .copied()
    }
}

impl Model {
    pub(super) fn members(
        &self,
        database: DatabaseId,
        subset: &Subset,
        rights: &Rights<'_>,
    ) -> Result<Vec<Member>> {
        let database = self.database(database)?;
        let dimension = database.dimension(subset.dimension)?;
        rights.check(RightObject::Dimension, Right::Read, Some(database))?;
        rights.check_elements(database, dimension, Right::Read)?;
        let visible = rights.elements(database, dimension);
        for &id in subset.picks.iter().flat_map(|(_, ids)| ids) {
            visible.check_visible(dimension.element(id)?.id())?;
        }
        let mut reaches = subset.hierarchies.iter().filter_map(|hierarchy| hierarchy.reach);
        reaches.try_for_each(|reach| visible.check_visible(reach.element))?;

        let attributes = Attributes { model: self, database, dimension, rights };
        let aliases = attributes.aliases(&subset.aliases)?;
        let mut ids = passing(subset, attributes, &aliases)?;
        ids.retain(|&id| !visible.hides(id));
        let mut values = Values::new();
        if let Some(filter) = &subset.data {
            let mut filter = filter.clone();
            let place = database.cube(filter.cube)?.place_of(subset.dimension)?;
            filter.area.get_mut(place).into_iter().for_each(|list| list.clone_from(&ids));
            values.extend(self.filter(database.id(), subset.dimension, &filter, rights)?);
            ids.retain(|id| values.contains_key(id));
        }
        ids.extend(subset.picked(Picking::Merged));

        let keys = match &subset.order.key {
            Some(SortKey::Value) if subset.data.is_none() => {
                return Err(ErrorCode::InvalidType.because("sorting by value needs a data filter"));
            }
            Some(SortKey::Value) => values,
            Some(SortKey::Attribute(name)) => attributes.values(name)?,
            Some(SortKey::Alias)
                if subset.aliases.is_empty()
                    && subset.order.tree.is_some_and(|tree| tree.indented) =>
            {
                return Err(
                    ErrorCode::InvalidType.because("sorting a tree by alias needs an alias")
                );
            }
            Some(SortKey::Alias) => {
                aliases.iter().map(|(&id, alias)| (id, Cell::Text(Some(alias.clone())))).collect()
            }
            Some(SortKey::Name) | None => HashMap::new(),
        };
        let (elements, order) = (dimension.elements(), &subset.order);
        let members = subset.line_up(&Sorter { elements, order, keys, visible: &visible }, &ids)?;
        let (start, count) = order.window.unwrap_or((0, usize::MAX));
        let shown = members.into_iter().skip(start).take(count);
        Ok(shown
            .map(|member| Member { alias: aliases.get(&member.id).cloned(), ..member })
            .collect())
    }
}

/// The elements that pass all filters but the one on data.
fn passing(
    subset: &Subset,
    attributes: Attributes<'_>,
    aliases: &HashMap<ElementId, CompactString>,
) -> Result<Vec<ElementId>> {
    let dimension = attributes.dimension;
    let places = subset.hierarchies.iter().map(|hierarchy| hierarchy.test(dimension));
    let places = places.collect::<Result<Vec<_>>>()?;
    let has_attributes = attributes.test(&subset.attributes)?;
    let passes = |&element: &Element<'_>| {
        let text = aliases.get(&element.id()).map_or(element.name(), CompactString::as_str);
        (places.is_empty() || places.iter().any(|test| test(element)))
            && has_attributes(element.id())
            && subset.patterns.as_ref().is_none_or(|all| all.iter().any(|one| one.matches(text)))
    };
    let mut candidates: Vec<_> = subset.picked(Picking::Only).collect();
    if candidates.is_empty() {
        candidates.extend(dimension.elements().ids());
    }
    let elements = candidates.into_iter().filter_map(|id| dimension.elements().get(id));
    Ok(elements.filter(passes).map(|element| element.id()).collect())
}

/// The element that a tree starts at, if not at the dimension's roots.
fn tree_top(subset: &Subset) -> Option<ElementId> {
    match &subset.hierarchies[..] {
        [only] => only.reach.filter(|reach| !reach.upwards).map(|reach| reach.element),
        _ => None,
    }
}
