//! The parameters `children`, `name_children` and `weights`: one group for each element of a call.

use palomino_engine::{Child, Dimension, ElementRef};
use palomino_protocol::{ErrorCode, Result, list};

use super::args::{self, Args, missing};

/// The children that a call gives, if any, before they are paired with their weights.
pub struct Groups(Option<Vec<Vec<ElementRef>>>);

impl Groups {
    pub fn by_id(args: &Args<'_>) -> Self {
        let group = |ids| list::split(ids, b',').map(|id| args::id(id).into()).collect();
        Self(args.get("children").map(|groups| list::split(groups, b':').map(group).collect()))
    }

    /// Children that need not exist yet. An empty group has none.
    pub fn by_later_name(args: &Args<'_>) -> Result<Self> {
        let mut groups = Self::by_name(args)?;
        for group in groups.0.iter_mut().flatten() {
            if matches!(&group[..], [ElementRef::Name(name)] if name.is_empty()) {
                group.clear();
            }
        }
        Ok(groups)
    }

    pub fn by_id_or_name(args: &Args<'_>) -> Result<Self> {
        if args.get("children").is_some() { Ok(Self::by_id(args)) } else { Self::by_name(args) }
    }

    /// Refuses children of the first `count` groups that do not exist before the call.
    pub fn check_existing(&self, dimension: &Dimension, count: usize) -> Result<()> {
        self.0.iter().flatten().take(count).flatten().try_for_each(|child| match child {
            ElementRef::Id(id) => dimension.cell_kind(*id).map(drop),
            ElementRef::Name(name) => dimension.element_id(name).map(drop),
        })
    }

    fn by_name(args: &Args<'_>) -> Result<Self> {
        let Some(groups) = args.get("name_children") else { return Ok(Self(None)) };
        let groups = list::quoted_groups(groups).into_iter().map(|names| {
            names
                .iter()
                .map(|name| args::utf8(name, ErrorCode::ElementNotFound).map(ElementRef::from))
                .collect()
        });
        Ok(Self(Some(groups.collect::<Result<_>>()?)))
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_none()
    }

    /// The children of each of `count` elements. Without any groups, none has children.
    pub fn weighted(self, weights: &Weights, count: usize) -> Result<Vec<Vec<Child>>> {
        let Some(groups) = self.0 else { return Ok(vec![Vec::new(); count]) };
        if groups.len() < count || (1..count).contains(&weights.0.len()) {
            return Err(missing("a group of children, and of weights if any, for each element"));
        }
        let pair = |(at, group): (usize, Vec<ElementRef>)| {
            let weight = |nth| {
                weights.0.get(at).map_or(Some(1.0), |given: &Vec<f64>| given.get(nth).copied())
            };
            let children = group
                .into_iter()
                .enumerate()
                .map(|(nth, element)| Some(Child { element, weight: weight(nth)? }));
            children.collect::<Option<_>>().ok_or_else(|| missing("a weight for each child"))
        };
        groups.into_iter().take(count).enumerate().map(pair).collect()
    }

    /// The children of the call's one element.
    pub fn single(self, weights: &Weights) -> Result<Vec<Child>> {
        if self.0.as_ref().is_some_and(|groups| groups.len() > 1) {
            return Err(missing("its children with commas between them, not colons"));
        }
        Ok(self.weighted(weights, 1)?.pop().unwrap_or_default())
    }
}

/// The weights that a call gives. They must be numbers even where they are not used.
pub struct Weights(Vec<Vec<f64>>);

impl Weights {
    pub fn of(args: &Args<'_>) -> Result<Self> {
        let groups = list::split_terminated(args.get("weights").unwrap_or_default(), b':');
        groups
            .map(|group| list::split_terminated(group, b',').map(args::float).collect())
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_empty()
    }
}
