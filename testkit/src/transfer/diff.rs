//! Naming what differs between two databases.

use std::cmp::Ordering;

use palomino_client::{Cube, Database, Element, ElementType, Elements, Result, Rule};
use palomino_protocol::{ElementId, Value, name};

use super::cells::{self, Cells, Translation};
use super::outline::{Outline, is_made, is_mirror};
use super::{Slice, both};

/// The cube in which each of a server's groups gets a right by default.
const DEFAULT_RIGHTS: &str = "#_GROUP_DIMENSION_DATA_#_CELL_PROPERTIES_";

/// What to compare, and how closely.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// The part to compare.
    pub slice: Slice,
    /// By what share of the larger one two cells may differ.
    pub tolerance: f64,
}

/// One thing that differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// `dimension`, `element`, `type`, `children`, `parents`, `order`, `cube`, `rule` or `cell`.
    pub what: &'static str,
    /// The dimension or cube.
    pub object: String,
    /// The element, the cell's elements, or the rule; empty for a whole dimension or cube.
    pub item: String,
    /// What the first database has, if anything.
    pub here: Option<Value>,
    /// What the second has.
    pub there: Option<Value>,
}

/// Hands each difference to `report`. Cells are compared as they are stored, without rules.
pub fn diff(
    here: &Database,
    there: &Database,
    options: &DiffOptions,
    mut report: impl FnMut(Difference) -> Result<()>,
) -> Result<()> {
    let slice = &options.slice;
    slice.check(here).or_else(|error| slice.check(there).map_err(|_| error))?;
    let (ours, theirs) = both(|| Outline::fetch(here, slice), || Outline::fetch(there, slice));
    let (ours, theirs, report) = (ours?, theirs?, &mut Report(&mut report));

    let pairs = matched(&ours.dimensions, &theirs.dimensions, |(it, _)| name::fold(&it.name));
    for (any, sides) in pairs.into_iter().filter(|(any, _)| !is_mirror(&any.0)) {
        if is_made(any.0.kind) {
            let described =
                sides.map(|side| side.map(|(it, _)| format!("{} ({:?})", it.name, it.kind)));
            report.texts("dimension", &any.0.name, "", described)?;
        }
        if let [Some((_, ours)), Some((_, theirs))] = sides {
            compare_elements([ours, theirs], report)?;
        }
    }
    for (any, [our_cube, their_cube]) in
        matched(&ours.cubes, &theirs.cubes, |it| name::fold(&it.name))
    {
        let our_side = our_cube.map(|cube| ours.axes(cube).map(|axes| (cube, axes))).transpose()?;
        let their_side =
            their_cube.map(|cube| theirs.axes(cube).map(|axes| (cube, axes))).transpose()?;
        let over = |axes: &[&Elements]| {
            axes.iter().map(|it| it.dimension()).collect::<Vec<_>>().join(", ")
        };
        if is_made(any.kind) {
            let describe = |(cube, axes): &Side<'_>| {
                format!("{} ({:?}) over {}", cube.name, cube.kind, over(axes))
            };
            report.texts(
                "cube",
                &any.name,
                "",
                [&our_side, &their_side].map(|it| it.as_ref().map(describe)),
            )?;
        }
        if let (Some(ours), Some(theirs)) = (our_side, their_side)
            && name::same(&over(&ours.1), &over(&theirs.1))
        {
            compare_rules(ours.0, theirs.0, report)?;
            compare_cells(&ours, &theirs, options, report)?;
        }
    }
    Ok(())
}

type Side<'a> = (&'a Cube, Vec<&'a Elements>);

struct Report<'a>(&'a mut dyn FnMut(Difference) -> Result<()>);

impl Report<'_> {
    fn values(
        &mut self,
        what: &'static str,
        object: &str,
        item: &str,
        [here, there]: [Option<Value>; 2],
    ) -> Result<()> {
        if here == there {
            return Ok(());
        }
        self.0(Difference { what, object: object.to_owned(), item: item.to_owned(), here, there })
    }

    fn texts(
        &mut self,
        what: &'static str,
        object: &str,
        item: &str,
        sides: [Option<String>; 2],
    ) -> Result<()> {
        self.values(what, object, item, sides.map(|side| side.map(Value::Text)))
    }
}

/// Pairs the items that have the same key. Each entry begins with whichever item it has.
fn matched<'a, T, K: Eq + std::hash::Hash>(
    ours: &'a [T],
    theirs: &'a [T],
    key: impl Fn(&T) -> K,
) -> Vec<(&'a T, [Option<&'a T>; 2])> {
    let mut places = foldhash::HashMap::<K, Vec<usize>>::default();
    theirs
        .iter()
        .enumerate()
        .rev()
        .for_each(|(at, it)| places.entry(key(it)).or_default().push(at));
    let mut unmatched: Vec<_> = theirs.iter().map(Some).collect();
    let mut twin = |it: &T| unmatched[places.get_mut(&key(it))?.pop()?].take();
    let mut pairs: Vec<_> = ours.iter().map(|it| (it, [Some(it), twin(it)])).collect();
    pairs.extend(unmatched.into_iter().flatten().map(|it| (it, [None, Some(it)])));
    pairs
}

fn compare_elements(all: [&Elements; 2], report: &mut Report<'_>) -> Result<()> {
    type Aspect = fn(&Elements, &Element) -> String;
    let kind: Aspect =
        |_, it| if it.kind == ElementType::Text { "text" } else { "numeric" }.to_owned();
    let children: Aspect = |all, it| {
        let shown = |(child, weight): (&Element, f64)| {
            if weight == 1.0 { child.name.clone() } else { format!("{} * {weight}", child.name) }
        };
        all.children(it).map(shown).collect::<Vec<_>>().join(", ")
    };
    let parents: Aspect = |all, it| cells::names(&vec![all; it.parents.len()], &it.parents);
    let (object, mut previous, mut in_order) = (all[0].dimension(), None::<&Element>, true);
    for (any, sides) in matched(all[0], all[1], |element| name::fold(&element.name)) {
        report.texts(
            "element",
            object,
            &any.name,
            sides.map(|side| side.map(|it| it.name.clone())),
        )?;
        let [Some(ours), Some(theirs)] = sides else { continue };
        let of = |aspect: Aspect| [Some(aspect(all[0], ours)), Some(aspect(all[1], theirs))];
        report.texts("type", object, &any.name, of(kind))?;
        report.texts("children", object, &any.name, of(children))?;
        // Other parents show among their children, so only the order is news.
        let is_ours = |id: &ElementId| {
            let twin = all[1].with_id(*id).and_then(|parent| all[0].find(&parent.name));
            twin.is_some_and(|twin| ours.parents.contains(&twin.id))
        };
        if ours.parents.len() > 1
            && ours.parents.len() == theirs.parents.len()
            && theirs.parents.iter().all(is_ours)
        {
            report.texts("parents", object, &any.name, of(parents))?;
        }
        // One move shifts many positions, so only the first is named.
        if let Some(before) =
            previous.replace(theirs).filter(|it| in_order && it.position > theirs.position)
        {
            in_order = false;
            let sides = ["after", "before"].map(|side| Some(format!("{side} {}", before.name)));
            report.texts("order", object, &any.name, sides)?;
        }
    }
    Ok(())
}

fn compare_rules(ours: &Cube, theirs: &Cube, report: &mut Report<'_>) -> Result<()> {
    let describe = |rule: &Rule| {
        let Rule { position, external_id, comment, .. } = rule;
        let state = if rule.active { "active" } else { "inactive" };
        format!("{state} at {position}, id {external_id:?}, comment {comment:?}")
    };
    let (our_rules, their_rules) = (ours.rules()?, theirs.rules()?);
    for (any, sides) in matched(&our_rules, &their_rules, |rule| rule.definition.clone()) {
        report.texts("rule", &ours.name, &any.definition, sides.map(|side| side.map(describe)))?;
    }
    Ok(())
}

fn compare_cells(
    ours: &Side<'_>,
    theirs: &Side<'_>,
    options: &DiffOptions,
    report: &mut Report<'_>,
) -> Result<()> {
    let fetch = |(cube, axes): &Side<'_>| Cells::fetch(cube, options.slice.area(cube, axes));
    let (our_cells, their_cells) = both(|| fetch(ours), || fetch(theirs));
    let (our_cells, their_cells, object) = (our_cells?, their_cells?, &ours.0.name);
    let (forth, back) =
        (Translation::new(&ours.1, &theirs.1), Translation::new(&theirs.1, &ours.1));
    let (mut translated, mut buffer) = (Cells::default(), Vec::new());
    for (path, value) in their_cells.iter() {
        match back.translate(path, &mut buffer) {
            Some(path) => translated.push(path, value.clone()),
            None if object == DEFAULT_RIGHTS => {}
            None => report.values(
                "cell",
                object,
                &cells::names(&theirs.1, path),
                [None, Some(value.clone())],
            )?,
        }
    }
    drop(their_cells);
    let [mut left, mut right] = [&our_cells, &translated].map(|cells| {
        let mut sorted: Vec<_> = cells.iter().collect();
        sorted.sort_unstable_by_key(|&(path, _)| path);
        sorted.into_iter().peekable()
    });
    loop {
        let (path, order) = match (left.peek(), right.peek()) {
            (None, None) => return Ok(()),
            (Some(&(ours, _)), Some(&(theirs, _))) => (ours.min(theirs), ours.cmp(theirs)),
            (Some(&(path, _)), None) => (path, Ordering::Less),
            (None, Some(&(path, _))) => (path, Ordering::Greater),
        };
        let sides = [left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge())];
        let sides = sides.map(|side| side.map(|(_, value)| value));
        let agree = match sides {
            [Some(Value::Number(one)), Some(Value::Number(other))] => {
                one.total_cmp(other).is_eq()
                    || (one - other).abs() < options.tolerance * one.abs().max(other.abs())
            }
            [_, None] if object == DEFAULT_RIGHTS => forth.translate(path, &mut buffer).is_none(),
            [one, other] => one == other,
        };
        if !agree {
            report.values(
                "cell",
                object,
                &cells::names(&ours.1, path),
                sides.map(Option::<&Value>::cloned),
            )?;
        }
    }
}
