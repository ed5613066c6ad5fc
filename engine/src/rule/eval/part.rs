//! Sets of cells that are listed in some dimensions and spread out in the others.

use palomino_protocol::ElementId;

use super::region::{Ids, Region, ids};
use super::{Evaluator, Flow, Site};
use crate::store::{Paths, Row};

/// Pairs of an element that is read and one whose cell reads it, in ascending order.
pub type Readers = [(ElementId, ElementId)];

/// A place in a cube that is read, a place in the cube that reads it, and their [`Readers`].
pub type Link = (usize, usize, Vec<(ElementId, ElementId)>);

/// Each of some paths, combined with each id of each list. A path has 0 where there is a list.
#[derive(Clone, Debug)]
pub struct Part {
    paths: Paths,
    lists: Vec<Option<Ids>>,
}

/// How many cells some parts have, counting overlaps twice.
pub fn size(parts: &[Part]) -> usize {
    let size = |part: &Part| {
        let lengths = part.lists.iter().flatten().map(|list| list.ids.len());
        lengths.fold(part.paths.len(), usize::saturating_mul)
    };
    parts.iter().map(size).fold(0, usize::saturating_add)
}

impl Part {
    pub fn listed(site: &Site<'_>, paths: Paths) -> Self {
        Self { paths, lists: vec![None; site.places().len()] }
    }

    pub fn whole(site: &Site<'_>, region: &Region) -> Self {
        let mut part = Self::listed(site, Paths::zeros(site.layout(), 1));
        site.places().for_each(|place| part.spread(site, place, &region.0[place]));
        part
    }

    /// The number of paths, which is what handling it costs.
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    /// Puts each of these ids in the place of whatever is there.
    pub fn spread(&mut self, site: &Site<'_>, place: usize, list: &Ids) {
        let only = if let [only] = list.ids[..] { Some(only) } else { None };
        self.paths.fill(site.field(place), only.unwrap_or(0));
        self.lists[place] = only.is_none().then(|| list.clone());
    }
}

impl<'a> Evaluator<'a> {
    /// Replaces each element at a place by those that read it.
    pub(super) fn relate(
        &mut self,
        site: &Site<'a>,
        part: &mut Part,
        place: usize,
        readers: &Readers,
    ) -> Flow<()> {
        if let Some(list) = &part.lists[place] {
            let list = self.readers_of(list, readers)?;
            part.spread(site, place, &list);
        } else {
            let (rows, ids) = self.join(part.paths.ids(site.field(place)), readers)?;
            let mut paths = part.paths.take(&rows);
            paths.set(site.field(place), ids);
            part.paths = paths.ascending();
        }
        Ok(())
    }

    /// The cells of a region that read a part of another cube. No place here has two links.
    pub(super) fn carry(
        &mut self,
        mut part: Part,
        [from, to]: [&Site<'a>; 2],
        links: &[Link],
        region: &Region,
    ) -> Flow<Part> {
        let mut carried = Part::listed(to, Paths::zeros(to.layout(), part.len()));
        to.places().for_each(|place| carried.spread(to, place, &region.0[place]));
        for (there, here, readers) in links {
            if let Some(list) = &part.lists[*there] {
                carried.spread(to, *here, &self.readers_of(list, readers)?);
                continue;
            }
            let (rows, ids) = self.join(part.paths.ids(from.field(*there)), readers)?;
            (part.paths, carried.paths) = (part.paths.take(&rows), carried.paths.take(&rows));
            carried.paths.set(to.field(*here), ids);
            carried.lists[*here] = None;
        }
        Ok(carried)
    }

    /// Joins the parts that have the same lists, and drops repeated paths.
    pub(super) fn tidy(&mut self, parts: Vec<Part>) -> Flow<Vec<Part>> {
        let same = |(one, other): (&Option<Ids>, &Option<Ids>)| {
            one.as_ref().map(|list| &list.ids) == other.as_ref().map(|list| &list.ids)
        };
        let mut joined: Vec<Part> = Vec::new();
        for part in parts.into_iter().filter(|part| size(std::slice::from_ref(part)) > 0) {
            self.spend(100 + 50 * joined.len() + 8 * part.len())?;
            match joined.iter_mut().find(|other| other.lists.iter().zip(&part.lists).all(same)) {
                Some(other) => other.paths.append(part.paths),
                None => joined.push(part),
            }
        }
        Ok(joined.into_iter().map(|part| Part { paths: part.paths.ascending(), ..part }).collect())
    }

    /// All cells of some parts, in ascending order.
    pub(super) fn list(&mut self, site: &Site<'a>, parts: Vec<Part>) -> Flow<Paths> {
        self.spend(size(&parts).saturating_mul(32 * (1 + site.layout().tail_words())))?;
        let mut all = Paths::zeros(site.layout(), 0);
        for Part { mut paths, lists } in parts {
            for (place, list) in lists.iter().enumerate() {
                if let Some(list) = list {
                    paths = paths.times(site.field(place), &list.ids);
                }
            }
            all.append(paths);
        }
        Ok(all.ascending())
    }

    fn readers_of(&mut self, list: &Ids, readers: &Readers) -> Flow<Ids> {
        let (_, mut found) = self.join(list.ids.iter().copied(), readers)?;
        found.sort_unstable();
        found.dedup();
        Ok(ids(found))
    }

    /// Each row, once for each reader of its id.
    fn join(
        &mut self,
        read: impl Iterator<Item = ElementId>,
        readers: &Readers,
    ) -> Flow<(Vec<Row>, Vec<ElementId>)> {
        let mut joined = (Vec::new(), Vec::new());
        for (id, row) in read.zip(0..) {
            let rest = &readers[readers.partition_point(|&(read, _)| read < id)..];
            let own = &rest[..rest.iter().take_while(|&&(read, _)| read == id).count()];
            self.spend(10 + 32 * own.len())?;
            joined.extend(own.iter().map(|&(_, reader)| (row, reader)));
        }
        Ok(joined)
    }
}
