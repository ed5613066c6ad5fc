//! Tracing the filled cells of a source back to the cells that read them.

use palomino_protocol::ElementId;

use super::part::Part;
use super::region::{Region, ids};
use super::support::{Profile, Support};
use super::{Evaluator, Flow, Scene, Site};
use crate::CellKind;
use crate::rule::formula::{Expr, Step};
use crate::rule::function::Value;

impl<'a> Evaluator<'a> {
    pub(super) fn source_support(
        &mut self,
        site: &Site<'a>,
        steps: &[(usize, Step)],
        region: &Region,
    ) -> Flow<Support> {
        let (mut read, mut shifts) = (region.clone(), Vec::new());
        for &(place, step) in steps {
            read.0[place] = match step {
                Step::To(id) => ids([id]),
                Step::By(steps) => {
                    self.spend(30 * region.ids(place).len())?;
                    let pair = |&id: &ElementId| Some((site.offset(place, id, steps)?, id));
                    let readers = sorted(region.ids(place).iter().filter_map(pair).collect());
                    let list = ids(readers.iter().map(|&(read, _)| read));
                    shifts.push((place, readers));
                    list
                }
            };
        }
        let support = self.cells_support(site, &read)?;
        // Off the end of a dimension a source is the number 0, even one that is otherwise a text.
        let Some(mut support) = support.filter(|it| shifts.is_empty() || it.rest == 0.0.into())
        else {
            return Ok(Support::anywhere(site, region));
        };
        // A value that rules hand on along an offset soon fills the dimension, so it is not traced.
        let handed_on = site.rules(CellKind::Base, 0).any(|(_, it)| read.meets(&it.target));
        for part in &mut support.parts {
            self.spend(100 + 2 * part.len())?;
            for (place, readers) in shifts.iter().filter(|_| !handed_on) {
                self.relate(site, part, *place, readers)?;
            }
            for &(place, step) in steps {
                if handed_on || matches!(step, Step::To(_)) {
                    part.spread(site, place, &region.0[place]);
                }
            }
        }
        Ok(support)
    }

    pub(super) fn data_support(
        &mut self,
        scene: Scene<'_, 'a>,
        arguments: &[Expr],
        region: &Region,
    ) -> Flow<Support> {
        let site = scene.site;
        let profiles = arguments.iter().map(|argument| self.profile(scene, argument, region));
        let profiles: Option<Vec<_>> = profiles.collect::<Flow<_>>()?;
        let anywhere = || Ok(Support::anywhere(site, region));
        let Some(
            [
                database @ Profile { place: None, .. },
                cube @ Profile { place: None, .. },
                names @ ..,
            ],
        ) = profiles.as_deref()
        else {
            return anywhere();
        };
        let cube = [database, cube].map(|profile| profile.values.get(0));
        let Ok(other) = self.site_named(scene, &cube, names.len()) else { return anywhere() };
        let (mut read, mut links, mut parts) = (Region(Vec::new()), Vec::new(), Vec::new());
        for (there, Profile { place, values }) in names.iter().enumerate() {
            let found = self.element_ids(&other, there, values)?;
            let mut list = sorted(found.iter().flatten().copied().collect());
            list.dedup();
            if list.is_empty() {
                return anywhere();
            }
            read.0.push(ids(list));
            let Some(here) = *place else { continue };
            let pairs = || found.iter().zip(region.ids(here));
            let failing = pairs().filter(|(found, _)| found.is_err()).map(|(_, &id)| id);
            parts.push(Part::whole(site, &region.with(here, ids(failing))));
            if links.iter().all(|(_, linked, _)| *linked != here) {
                let readers = pairs().filter_map(|(found, &id)| Some((found.ok()?, id)));
                links.push((there, here, sorted(readers.collect())));
            }
        }
        let Some(support) = self.cells_support(&other, &read)? else { return anywhere() };
        for part in support.parts {
            parts.push(self.carry(part, [&other, site], &links, region)?);
        }
        Ok(Support { parts: self.tidy(parts)?, rest: support.rest })
    }

    /// None for a region of both numbers and texts, whose empty cells are not all alike.
    fn cells_support(&mut self, site: &Site<'a>, region: &Region) -> Flow<Option<Support>> {
        self.spend(200 + 3 * region.girth())?;
        let regions = region.by_kind(site);
        let texts = regions.iter().filter(|(kind, _)| *kind == CellKind::Text).count();
        if texts > 0 && texts < regions.len() {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for (kind, region) in regions {
            parts.extend(self.filled(site, kind, &region)?);
        }
        let kind = if texts > 0 { CellKind::Text } else { CellKind::Base };
        Ok(Some(Support { parts, rest: Value::empty(kind) }))
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}
