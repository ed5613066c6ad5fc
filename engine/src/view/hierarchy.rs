//! Choosing elements by their places in the hierarchy.

use std::ops::RangeInclusive;

use palomino_protocol::{ElementId, Result};

use crate::{Dimension, Element};

/// Which elements to keep, by where they lie.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    /// Only those above or below an element.
    pub reach: Option<Reach>,
    /// Only consolidated elements (true), or only leaves (false).
    pub consolidated: Option<bool>,
    /// Only those on these tiers.
    pub tiers: Option<(Tier, RangeInclusive<u32>)>,
    /// Only those on the level of an element, repeated.
    pub revolve: Option<Revolve>,
}

/// The elements on one side of an element.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The element.
    pub element: ElementId,
    /// Its ancestors, and not its descendants.
    pub upwards: bool,
    /// Whether the element itself counts.
    pub inclusive: bool,
}

/// A way to count how high or low an element lies.
#[derive(Clone, Copy, Debug)]
pub enum Tier {
    /// [`Element::indent`].
    Indent,
    /// [`Element::level`].
    Level,
    /// [`Element::depth`].
    Depth,
}

/// A list that starts again when it ends.
#[derive(Clone, Debug)]
pub struct Revolve {
    /// The levels that it has.
    pub levels: RangeInclusive<u32>,
    /// How long it is; with none, each element comes once.
    pub length: Option<usize>,
}

impl Tier {
    pub(super) fn of(self, element: Element<'_>) -> u32 {
        match self {
            Self::Indent => element.indent(),
            Self::Level => element.level(),
            Self::Depth => element.depth(),
        }
    }
}

impl Hierarchy {
    /// Which elements it keeps.
    pub(super) fn test(&self, dimension: &Dimension) -> Result<impl Fn(Element<'_>) -> bool> {
        let reached = self.reach.map(|Reach { element, upwards, inclusive }| {
            let (elements, start) = (dimension.elements(), [dimension.element(element)?.id()]);
            let mut ids = if upwards {
                elements.with_ancestors(&start)
            } else {
                elements.with_descendants(&start)
            };
            if !inclusive {
                ids.remove(&element);
            }
            Ok(ids)
        });
        let reached = reached.transpose()?;
        Ok(move |element: Element<'_>| {
            reached.as_ref().is_none_or(|ids| ids.contains(&element.id()))
                && self.consolidated.is_none_or(|wanted| element.children().is_empty() != wanted)
                && self.tiers.as_ref().is_none_or(|(tier, on)| on.contains(&tier.of(element)))
                && self.revolve.as_ref().is_none_or(|of| of.levels.contains(&element.level()))
        })
    }
}
