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
        let mut groups = Self::by_name(args, |name| Ok(name.into()))?;
        for group in groups.0.iter_mut().flatten() {
            if matches!(&group[..], [ElementRef::Name(name)] if name.is_empty()) {
                group.clear();
            }
        }
        Ok(groups)
    }

    pub fn by_id_or_name(
        args: &Args<'_>,
        resolve: impl Fn(&str) -> Result<ElementRef>,
    ) -> Result<Self> {
        if args.get("children").is_some() {
            Ok(Self::by_id(args))
        } else {
            Self::by_name(args, resolve)
        }
    }

    /// Children that must exist before the call.
    pub fn existing(args: &Args<'_>, dimension: &Dimension) -> Result<Self> {
        let groups =
            Self::by_id_or_name(args, |name| dimension.element_id(name).map(ElementRef::Id))?;
        for child in groups.0.iter().flatten().flatten() {
            if let &ElementRef::Id(id) = child {
                dimension.cell_kind(id)?;
            }
        }
        Ok(groups)
    }

    fn by_name(args: &Args<'_>, resolve: impl Fn(&str) -> Result<ElementRef>) -> Result<Self> {
        let Some(groups) = args.get("name_children") else { return Ok(Self(None)) };
        let groups = list::quoted_groups(groups).into_iter().map(|names| {
            names
                .iter()
                .map(|name| resolve(args::utf8(name, ErrorCode::ElementNotFound)?))
                .collect()
        });
        Ok(Self(Some(groups.collect::<Result<_>>()?)))
    }

    pub fn is_absent(&self) -> bool {
        self.0.is_none()
    }

    /// The children of each of `count` elements. Without any groups, none has children.
    pub fn weighted(self, args: &Args<'_>, count: usize) -> Result<Vec<Vec<Child>>> {
        let weights: Vec<_> =
            list::split_terminated(args.get("weights").unwrap_or_default(), b':').collect();
        let Some(groups) = self.0 else {
            return if weights.is_empty() {
                Ok(vec![Vec::new(); count])
            } else {
                Err(missing("children for its weights"))
            };
        };
        if groups.len() != count || !(weights.is_empty() || weights.len() == count) {
            return Err(missing("one group of children, and of weights if any, for each element"));
        }
        let pair = |(at, group): (usize, Vec<ElementRef>)| {
            let mut given = weights.get(at).map(|weights| list::split_terminated(weights, b','));
            let mut weight = || match &mut given {
                Some(given) => {
                    args::float(given.next().ok_or_else(|| missing("a weight for each child"))?)
                }
                None => Ok(1.0),
            };
            group.into_iter().map(|element| Ok(Child { element, weight: weight()? })).collect()
        };
        groups.into_iter().enumerate().map(pair).collect()
    }

    /// The children of the call's one element.
    pub fn single(self, args: &Args<'_>) -> Result<Vec<Child>> {
        Ok(self.weighted(args, 1)?.pop().unwrap_or_default())
    }
}
