//! Working out from the expressions which cells can be filled, without evaluating any of them.
//!
//! The answer may hold too many cells but never too few, given that evaluation is lenient.

use foldhash::HashMap;

use super::part::{Part, size};
use super::region::{Region, ids};
use super::{Column, Evaluator, Flow, Scene, Site, Stop};
use crate::rule::formula::{Expr, Op};
use crate::rule::function::{Body, Function, Value};
use crate::store::{Paths, Scan, Sieve};
use crate::{Area, CellKind};

/// So few totals are sooner computed than traced back to their leaves.
const FEW_TOTALS: usize = 8;

/// What was found for a region of a site; nothing while that is still being worked out.
pub(super) type Memo = HashMap<(usize, Area), Option<Vec<Part>>>;

/// Within some region, an expression has the value `rest` wherever it is not in one of the parts.
pub(super) struct Support {
    pub parts: Vec<Part>,
    pub rest: Value,
}

impl Support {
    pub fn anywhere(site: &Site<'_>, region: &Region) -> Self {
        Self { parts: vec![Part::whole(site, region)], rest: 0.0.into() }
    }

    /// The cells where the value may be something else than `usual` holds for.
    fn unless(self, usual: impl Fn(&Value) -> bool, site: &Site<'_>, region: &Region) -> Vec<Part> {
        let sparse = usual(&self.rest) && size(&self.parts) <= region.size().saturating_mul(2);
        if sparse { self.parts } else { Self::anywhere(site, region).parts }
    }
}

/// An expression's values over a region in which it varies along one place at most.
pub(super) struct Profile {
    pub place: Option<usize>,
    /// One for each of the region's ids at that place, or just one.
    pub values: Column,
}

impl<'a> Evaluator<'a> {
    /// The cells of a region that can be filled: what `find` says, or all if that takes too long.
    pub(super) fn guess(
        &mut self,
        site: &Site<'a>,
        region: &Region,
        most_work: usize,
        find: impl FnOnce(&mut Self) -> Flow<Vec<Part>>,
    ) -> Flow<Vec<Part>> {
        let worthwhile = region.size().saturating_mul(100).saturating_add(100_000).min(most_work);
        self.guessing = Some(self.work_left.saturating_sub(worthwhile).max(self.work_left / 4));
        let found = find(self);
        self.guessing = None;
        self.supports.clear();
        match found {
            Err(Stop::Unsure) => Ok(Support::anywhere(site, region).parts),
            found => found,
        }
    }

    /// The cells of a region of one kind that can be filled.
    pub(super) fn filled(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        region: &Region,
    ) -> Flow<Vec<Part>> {
        if !site.rules(kind, 0).any(|(_, formula)| region.meets(&formula.target)) {
            return self.filled_unruled(site, kind, region);
        }
        self.spend(500 + 16 * region.girth())?;
        let key = (site.index, region.0.iter().map(|list| list.ids.clone()).collect());
        if let Some(known) = self.supports.get(&key) {
            let parts = known.clone().unwrap_or_else(|| Support::anywhere(site, region).parts);
            return self.tidy(parts);
        }
        self.supports.insert(key.clone(), None);
        let parts = self.nested(|this| this.filled_from(site, kind, 0, region))?;
        let parts = self.tidy(parts)?;
        self.supports.insert(key, Some(parts.clone()));
        Ok(parts)
    }

    fn filled_from(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        first: usize,
        region: &Region,
    ) -> Flow<Vec<Part>> {
        let (pieces, mut parts) = (self.pieces(site, kind, first, region)?, Vec::new());
        for (rule, piece) in pieces.ruled {
            parts.extend(self.filled_by(Scene { site, kind, rule }, &piece)?);
        }
        for piece in pieces.unruled {
            parts.extend(self.filled_unruled(site, kind, &piece)?);
        }
        Ok(parts)
    }

    /// The cells that one rule can fill, in a region that it fits.
    pub(super) fn filled_by(&mut self, scene: Scene<'_, 'a>, region: &Region) -> Flow<Vec<Part>> {
        let support = self.support(scene, &scene.site.formula(scene.rule).body, region)?;
        Ok(support.unless(Value::is_empty, scene.site, region))
    }

    pub(super) fn filled_unruled(
        &mut self,
        site: &Site<'a>,
        kind: CellKind,
        region: &Region,
    ) -> Flow<Vec<Part>> {
        let paths = match kind {
            CellKind::Consolidated if region.size() <= FEW_TOTALS => {
                return Ok(Support::anywhere(site, region).parts);
            }
            CellKind::Consolidated => return self.filled_totals(site, region),
            CellKind::Base => {
                self.spend_on_scan(site, region)?;
                let sieve = |place: usize| Sieve::of(&region.0[place], site.elements(place));
                site.numbers.paths(&Scan::new(&site.numbers, site.places().map(sieve).collect()))
            }
            CellKind::Text => {
                let mut paths = Paths::zeros(site.layout(), 0);
                let lowest: crate::Path = site.places().map(|place| region.ids(place)[0]).collect();
                let stored = site.cube.texts.range(lowest..).map(|(path, _)| path);
                for path in stored.take_while(|path| region.ids(0).last() >= path.first()) {
                    self.spend(50)?;
                    if region.0.iter().zip(path).all(|(list, &id)| list.contains(id)) {
                        paths.push(site.layout(), path);
                    }
                }
                paths
            }
        };
        self.spend(8 * paths.len())?;
        Ok(vec![Part::listed(site, paths)])
    }

    fn filled_totals(&mut self, site: &Site<'a>, region: &Region) -> Flow<Vec<Part>> {
        let mut parts = self.filled(site, CellKind::Base, &region.leaves(site))?;
        for place in site.places() {
            if region.ids(place).iter().all(|&id| site.kind(place, id) == CellKind::Base) {
                continue;
            }
            let mut readers = Vec::new();
            for &total in region.ids(place) {
                let leaves = site.elements(place).leaves(total);
                self.spend(100 + 40 * leaves.ids.len())?;
                readers.extend(leaves.ids.iter().map(|&leaf| (leaf, total)));
            }
            readers.sort_unstable();
            parts.iter_mut().try_for_each(|part| self.relate(site, part, place, &readers))?;
        }
        Ok(parts)
    }

    fn support(&mut self, scene: Scene<'_, 'a>, expr: &Expr, region: &Region) -> Flow<Support> {
        let Scene { site, kind, rule } = scene;
        let own = |parts| Support { parts, rest: Value::empty(kind) };
        self.spend(200)?;
        self.nested(|this| {
            let is_cheap = !expr.reads_cells || expr.depends.is_empty();
            if is_cheap && let Some(profile) = this.profile(scene, expr, region)? {
                return Ok(profile.support(site, region));
            }
            let (function, arguments) = match &expr.op {
                Op::Source(steps) => return this.source_support(site, steps, region),
                Op::Call(function, arguments) => (function, &arguments[..]),
                _ => return Ok(Support::anywhere(site, region)),
            };
            match (function.body, arguments) {
                (Body::Stet, _) => this.filled_unruled(site, kind, region).map(own),
                (Body::Continue, _) => this.filled_from(site, kind, rule + 1, region).map(own),
                (Body::Data, _) => this.data_support(scene, arguments, region),
                (Body::Chance(_), _) => Ok(Support::anywhere(site, region)),
                (Body::If, [condition, then, otherwise]) => {
                    this.choice_support(scene, condition, [then, otherwise], region)
                }
                _ => this.call_support(scene, function, arguments, region),
            }
        })
    }

    fn call_support(
        &mut self,
        scene: Scene<'_, 'a>,
        function: &Function,
        arguments: &[Expr],
        region: &Region,
    ) -> Flow<Support> {
        // A factor that depends on more dimensions is likely to be the sparser one.
        let mut order: Vec<_> = arguments.iter().enumerate().collect();
        order.sort_by_key(|(_, argument)| std::cmp::Reverse(argument.depends.len()));
        let (mut parts, mut rests) = (Vec::new(), vec![Column::blank(1); arguments.len()]);
        let mut factor: Option<Vec<Part>> = None;
        for (index, argument) in order {
            let Support { parts: own, rest } = self.support(scene, argument, region)?;
            if function.is_product && rest.error().is_none() && rest.number() == 0.0 {
                let is_sparse = size(&own) < region.size().min(scene.site.numbers.len() + 1);
                factor = factor.into_iter().chain([own]).min_by_key(|parts| size(parts));
                if is_sparse {
                    break;
                }
            } else {
                parts.extend(own);
                rests[index] = Column::of(rest, 1);
            }
        }
        Ok(match factor {
            Some(parts) => Support { parts, rest: 0.0.into() },
            None => Support { parts, rest: self.apply(scene, function, &rests, 1)?.get(0) },
        })
    }

    fn choice_support(
        &mut self,
        scene: Scene<'_, 'a>,
        condition: &Expr,
        [then, otherwise]: [&Expr; 2],
        region: &Region,
    ) -> Flow<Support> {
        let site = scene.site;
        let branch = |value: &Value| if value.number() == 0.0 { otherwise } else { then };
        // A condition on one dimension sends each of its elements one way.
        let profile = self.profile(scene, condition, region)?;
        if let Some(Profile { place, values }) =
            profile.filter(|it| it.values.errors().count() == 0)
        {
            let Some(place) = place else {
                return self.support(scene, branch(&values.get(0)), region);
            };
            let mut all = Support { parts: Vec::new(), rest: 0.0.into() };
            for (expr, holds) in [(then, true), (otherwise, false)] {
                let numbers = values.numbers();
                let own =
                    region.ids(place).iter().zip(&*numbers).filter(|it| (*it.1 != 0.0) == holds);
                let region = region.with(place, ids(own.map(|(&id, _)| id)));
                if region.size() > 0 {
                    let support = self.support(scene, expr, &region)?;
                    all.parts.extend(support.unless(|rest| *rest == all.rest, site, &region));
                }
            }
            return Ok(all);
        }
        // Otherwise the value is unusual only where a branch is, or only where the condition or the
        // usual branch is.
        let tested = self.support(scene, condition, region)?;
        let usual = branch(&tested.rest);
        let mut support = self.support(scene, usual, region)?;
        let mut extra = tested.unless(|rest| rest.error().is_none(), site, region);
        if support.rest.is_empty() && size(&extra) >= region.size().min(site.numbers.len() + 1) {
            let other = if std::ptr::eq(usual, then) { otherwise } else { then };
            let other = self.support(scene, other, region)?;
            let other = other.unless(|rest| *rest == support.rest, site, region);
            extra = std::cmp::min_by_key(extra, other, |parts| size(parts));
        }
        support.parts.extend(extra);
        Ok(support)
    }

    /// Evaluates an expression that varies little in a region and reads no rule's cell.
    pub(super) fn profile(
        &mut self,
        scene: Scene<'_, 'a>,
        expr: &Expr,
        region: &Region,
    ) -> Flow<Option<Profile>> {
        let site = scene.site;
        let mut varying = expr.depends.iter().filter(|&&place| region.ids(place).len() > 1);
        let place = varying.next().copied();
        if varying.next().is_some() || expr.is_random {
            return Ok(None);
        }
        let mut paths = Paths::zeros(site.layout(), 1);
        site.places().for_each(|place| paths.fill(site.field(place), region.ids(place)[0]));
        if let Some(place) = place {
            paths = paths.times(site.field(place), region.ids(place));
        }
        match self.evaluate(scene, expr, &paths) {
            Ok(values) => Ok(Some(Profile { place, values })),
            Err(Stop::Unsure) => Ok(None),
            Err(stop) => Err(stop),
        }
    }
}

impl Profile {
    fn support(self, site: &Site<'_>, region: &Region) -> Support {
        let Some(place) = self.place else {
            return Support { parts: Vec::new(), rest: self.values.get(0) };
        };
        let rest = Value::Number(0.0);
        let unusual = region.ids(place).iter().zip(self.values.values()).filter(|it| it.1 != rest);
        let region = region.with(place, ids(unusual.map(|(&id, _)| id)));
        Support { parts: vec![Part::whole(site, &region)], rest }
    }
}
