//! Rights to the elements of a dimension, which children inherit.

use std::cell::RefCell;

use palomino_protocol::{ElementId, Result};

use super::{Right, Rights, limit, refusal, row};
use crate::{Cube, Database, Dimension, Elements};

/// One group's row of `#_GROUP_DIMENSION_DATA_<dimension>`, inherited as far as it is asked for.
#[derive(Debug)]
pub(super) struct Limits<'a> {
    group: ElementId,
    cube: &'a Cube,
    elements: &'a Elements,
    /// What a parent without a limit is worth beside those with one.
    default: Right,
    /// For each id, its place in [`KNOWN`]; 0 until it is worked out.
    known: RefCell<Vec<u8>>,
}

/// The place in [`KNOWN`] of no limit.
const UNLIMITED: u8 = 1;

const KNOWN: [Option<Right>; 6] =
    [None, None, Some(Right::None), Some(Right::Read), Some(Right::Write), Some(Right::Delete)];

impl<'a> Limits<'a> {
    /// Nothing, if the group has no limit on any element.
    pub fn of(group: ElementId, database: &'a Database, dimension: &'a Dimension) -> Option<Self> {
        let (cube, elements) = (database.element_rights_cube(dimension)?, dimension.elements());
        row(cube, group).next()?;
        let known = RefCell::new(vec![0; elements.next_id() as usize]);
        let default = database.setting("DefaultRight").and_then(Right::from_letter);
        Some(Self { group, cube, elements, default: default.unwrap_or(Right::Delete), known })
    }

    /// The element's own limit, or else the highest of its parents'.
    #[inline]
    pub fn get(&self, id: ElementId) -> Option<Right> {
        let known = *self.known.borrow().get(id as usize)?;
        KNOWN[usize::from(if known == 0 { self.inherit(id) } else { known })]
    }

    /// Without recursion, since a hierarchy may be very deep.
    fn inherit(&self, id: ElementId) -> u8 {
        let known = &mut *self.known.borrow_mut();
        let mut stack = smallvec::SmallVec::<[ElementId; 16]>::from_slice(&[id]);
        while let Some(&top) = stack.last() {
            let parents = self.elements.get(top).map_or(&[][..], |element| element.parents());
            if let Some(own) = limit(self.cube, &[self.group, top]) {
                known[top as usize] = own.min(Right::Delete) as u8 + 2;
            } else if known[top as usize] == 0 {
                let waiting = stack.len();
                stack.extend(parents.iter().copied().filter(|&id| known[id as usize] == 0));
                if stack.len() > waiting {
                    continue;
                }
                let inherited = parents.iter().map(|&parent| known[parent as usize]);
                let worth = |&known: &u8| KNOWN[usize::from(known)].unwrap_or(self.default);
                let highest = inherited.max_by_key(|known| (worth(known), *known));
                known[top as usize] = highest.unwrap_or(UNLIMITED);
            }
            stack.pop();
        }
        known[id as usize]
    }
}

/// A user's rights to the elements of one dimension.
#[derive(Debug)]
pub struct ElementRights<'a> {
    /// Each group's limits. Nothing, if a group has none and so lifts those of the others.
    limits: Option<Vec<Limits<'a>>>,
    hiding: bool,
}

impl Rights<'_> {
    /// The user's rights to a dimension's elements.
    pub fn elements<'d>(
        &self,
        database: &'d Database,
        dimension: &'d Dimension,
    ) -> ElementRights<'d> {
        if self.admin {
            return ElementRights { limits: None, hiding: false };
        }
        let limits: Option<Vec<_>> =
            self.groups.iter().map(|group| Limits::of(group.id, database, dimension)).collect();
        let hiding = limits.is_some() && database.setting("HideElements") == Some("Y");
        ElementRights { limits, hiding }
    }
}

impl ElementRights<'_> {
    /// The limit that the best of the user's groups has on an element.
    pub fn limit(&self, id: ElementId) -> Right {
        let Some(groups) = &self.limits else { return Right::Delete };
        let rights = groups.iter().map(|limits| limits.get(id).unwrap_or(Right::Delete));
        rights.max().unwrap_or_default()
    }

    /// Whether an element must be left out of lists, because of `HideElements`.
    #[inline]
    pub fn hides(&self, id: ElementId) -> bool {
        self.hiding && self.limit(id) == Right::None
    }

    /// Whether any element may be hidden.
    pub fn hides_any(&self) -> bool {
        self.hiding
    }

    /// Refuses a hidden element.
    pub fn check_visible(&self, id: ElementId) -> Result<()> {
        if self.hides(id) { Err(refusal(Right::Read, "the element")) } else { Ok(()) }
    }
}
