//! Reading the filters of a subset: each is a number, flags, and fields of its own.

use palomino_engine::{
    Condition, DataFilter, Database, Dimension, Hierarchy, Order, Pattern, Picking, Reach, Revolve,
    Scope, SortKey, Space, Subset, Tier, Tree,
};
use palomino_protocol::{ElementId, ErrorCode, Result};

use super::fields::Fields;
use crate::api::filter::data_filter;

pub fn read(fields: &mut Fields<'_>, database: &Database) -> Result<Subset> {
    let dimension = database.dimension_named(&fields.text()?)?;
    let mut subset = Subset { dimension: dimension.id(), ..Subset::default() };
    while fields.remaining() > 0 {
        match fields.integer()? {
            Some(0) => subset.picks.push(picks(fields, dimension)?),
            Some(1) => subset.hierarchies.push(hierarchy(fields, dimension)?),
            Some(2) => attributes(fields, &mut subset)?,
            Some(3) => subset.patterns.get_or_insert_default().extend(patterns(fields)?),
            Some(4) => subset.data = Some(data(fields, database)?),
            Some(5) => subset.order = order(fields)?,
            _ => break,
        }
    }
    Ok(subset)
}

fn picks(fields: &mut Fields<'_>, dimension: &Dimension) -> Result<(Picking, Vec<ElementId>)> {
    let flags = fields.flags(31, &[])?;
    let kinds = [(1, Picking::Back), (2, Picking::Merged), (4 | 16, Picking::Only)];
    let picking = kinds.into_iter().find(|&(bits, _)| flags.has(bits));
    let mut names = fields.list()?;
    names.resize(names.len().max(1), String::new());
    Ok((picking.map_or(Picking::Front, |(_, picking)| picking), ids(&names, dimension)?))
}

fn ids(names: &[String], dimension: &Dimension) -> Result<Vec<ElementId>> {
    names.iter().map(|name| dimension.element_id(name)).collect()
}

fn tier(fields: &mut Fields<'_>) -> Result<Tier> {
    Ok(match fields.integer()? {
        Some(2) => Tier::Level,
        Some(3) => Tier::Depth,
        _ => Tier::Indent,
    })
}

fn hierarchy(fields: &mut Fields<'_>, dimension: &Dimension) -> Result<Hierarchy> {
    const BELOW_INCLUSIVE: u32 = 1;
    const BELOW: u32 = 2;
    const NO_TOTALS: u32 = 4;
    const NO_LEAVES: u32 = 8;
    const NO_TIERS: u32 = 16 | 32;
    const REVOLVE: u32 = 64;
    const AND_HIGHER: u32 = 128;
    const AND_LOWER: u32 = 256;
    const ABOVE: u32 = 512;
    const ABOVE_INCLUSIVE: u32 = 1024;
    let conflicts = [BELOW_INCLUSIVE | BELOW, NO_TOTALS | NO_LEAVES, AND_HIGHER | AND_LOWER];
    let (flags, tier) = (fields.flags(4095, &conflicts)?, tier(fields)?);
    let element = fields.filled()?.map(|name| dimension.element_id(&name)).transpose()?;
    let (first, last, length) = (fields.integer()?, fields.integer()?, fields.integer()?);
    let model = fields.filled()?.map(|name| dimension.element(dimension.element_id(&name)?));
    let upwards = flags.has(ABOVE | ABOVE_INCLUSIVE);
    let inclusive = !flags.has(if upwards { ABOVE } else { BELOW });
    let revolves = flags.has(REVOLVE | AND_HIGHER | AND_LOWER);
    let revolve = match model.transpose()?.map(|element| element.level()) {
        Some(level) => Some(Revolve {
            levels: match () {
                () if flags.has(AND_HIGHER) && !flags.has(REVOLVE) => level..=u32::MAX,
                () if flags.has(AND_LOWER) && !flags.has(REVOLVE) => 0..=level,
                () => level..=level,
            },
            length: revolves.then(|| length.unwrap_or(0) as usize),
        }),
        None => revolves.then_some(Revolve { levels: 0..=0, length: Some(0) }),
    };
    Ok(Hierarchy {
        reach: element.map(|element| Reach { element, upwards, inclusive }),
        consolidated: flags.has(NO_TOTALS | NO_LEAVES).then_some(flags.has(NO_LEAVES)),
        tiers: first
            .filter(|_| !flags.has(NO_TIERS))
            .map(|first| (tier, first..=last.unwrap_or(0))),
        revolve,
    })
}

/// Two aliases, then a table: the length of a column, and the columns in one list.
fn attributes(fields: &mut Fields<'_>, subset: &mut Subset) -> Result<()> {
    const ONE_ALIAS: u32 = 1;
    const TWO_ALIASES: u32 = 2;
    let flags = fields.flags(u32::MAX, &[ONE_ALIAS | TWO_ALIASES])?;
    subset.aliases = match (fields.filled()?, fields.filled()?) {
        (Some(first), Some(second)) if flags.has(TWO_ALIASES) => vec![first, second],
        _ if flags.has(TWO_ALIASES) => {
            return Err(ErrorCode::InvalidType.because("the flag 2 needs two attributes"));
        }
        (first, _) => first.into_iter().collect(),
    };
    let length = fields.integer()?.unwrap_or(0) as usize;
    if length > 0 {
        for column in fields.list()?.chunks_exact(length) {
            let [name, conditions @ ..] = column else { continue };
            if conditions.is_empty() {
                let message = format!("the attribute {name:?} needs a condition after it");
                return Err(ErrorCode::InvalidType.because(message));
            }
            subset.attributes.columns.push((name.clone(), conditions.to_vec()));
        }
    }
    Ok(())
}

fn patterns(fields: &mut Fields<'_>) -> Result<Vec<Pattern>> {
    let compile = if fields.flags(3, &[])?.has(2) { Pattern::regular } else { Pattern::wildcards };
    fields.list()?.iter().map(|pattern| compile(pattern)).collect()
}

fn data(fields: &mut Fields<'_>, database: &Database) -> Result<DataFilter> {
    let mode = fields.integer()?.unwrap_or(0);
    let cube = database.cube_named(&fields.text()?)?.loaded()?;
    let condition = condition(fields)?;
    let space = Space::new(database, cube)?;
    let lists =
        (0..fields.integer()?.unwrap_or(0)).zip(space.dimensions()).map(|(_, dimension)| {
            match &fields.list()?[..] {
                [] => Ok(dimension.elements().ids().collect()),
                names => ids(names, dimension),
            }
        });
    let area: Vec<_> = lists.collect::<Result<_>>()?;
    space.check_width(area.len()).map_err(|error| ErrorCode::InvalidType.because(error.message))?;
    let (upper, lower, top) = (fields.number()?, fields.number()?, fields.number()?);
    data_filter(cube.id(), area, mode, condition, [top, upper, lower].map(|of| of.unwrap_or(0.0)))
}

/// Up to two comparisons, both of which must hold. The second counts only after a first.
fn condition(fields: &mut Fields<'_>) -> Result<Option<Condition>> {
    let is_text = fields.integer()?.is_some_and(|flag| flag != 0);
    let mut comparison = || -> Result<_> {
        let (sign, value) = (fields.filled()?, fields.text()?);
        let value = if is_text { format!("\"{}\"", value.replace('"', "\"\"")) } else { value };
        Ok(sign.map(|sign| sign + &value))
    };
    match (comparison()?, comparison()?) {
        (Some(first), Some(second)) => format!("{first} and {second}").parse().map(Some),
        (first, _) => first.map(|first| first.parse()).transpose(),
    }
}

fn order(fields: &mut Fields<'_>) -> Result<Order> {
    const NAME: u32 = 1;
    const VALUE: u32 = 2;
    const ATTRIBUTE: u32 = 4;
    const ALIAS: u32 = 8;
    const PARENTS_LAST: u32 = 16;
    const SORT_LEAVES: u32 = 32;
    const TREE: u32 = 128;
    const DESCENDING: u32 = 512;
    const SORT_TIER: u32 = 1024;
    const FLAT: u32 = 2048;
    const PRUNED: u32 = 4096;
    const SORT_TOTALS: u32 = 8192;
    const TREE_WITHOUT_INDENTS: u32 = 16_384;
    const REPEATS: u32 = 32_768;
    const REVERSED: u32 = 65_536;
    const LIMIT: u32 = 131_072;
    const CHILD_ORDER: u32 = 262_144;
    const PATHS: u32 = 524_288;
    let (flags, tier) = (
        fields.flags(
            u32::MAX,
            &[TREE | FLAT, PRUNED | FLAT, SORT_LEAVES | FLAT, SORT_TOTALS | FLAT],
        )?,
        tier(fields)?,
    );
    let (attribute, level) = (fields.filled()?, fields.integer()?.unwrap_or(0));
    let (count, start) = (fields.integer()?.unwrap_or(0), fields.integer()?.unwrap_or(0));
    let tree = flags.has(TREE | TREE_WITHOUT_INDENTS).then(|| Tree {
        indented: flags.has(TREE),
        repeats: flags.has(REPEATS),
        child_order: flags.has(CHILD_ORDER),
        pruned: flags.has(PRUNED),
        // Parents come last in a tree that is built backwards and then turned round.
        mirrored: flags.has(PARENTS_LAST),
    });
    if flags.has(SORT_TIER) && tree.is_none() {
        return Err(ErrorCode::InvalidType.because("sorting one level (1024) needs a tree (128)"));
    }
    let key = match attribute.filter(|_| flags.has(ATTRIBUTE)) {
        _ if flags.has(VALUE) => Some(SortKey::Value),
        Some(attribute) => Some(SortKey::Attribute(attribute)),
        None if flags.has(ALIAS) => Some(SortKey::Alias),
        None => flags.has(NAME | ATTRIBUTE).then_some(SortKey::Name),
    };
    let scopes = [
        (SORT_TIER, Scope::Tier(tier, level)),
        (SORT_LEAVES, Scope::Tier(Tier::Level, 0)),
        (SORT_TOTALS, Scope::Consolidated),
    ];
    Ok(Order {
        scope: scopes.into_iter().find(|&(bit, _)| flags.has(bit)).map_or(Scope::All, |of| of.1),
        descending: flags.has(DESCENDING)
            && (key.is_some() || tree.is_none_or(|tree| !tree.child_order)),
        reversed: flags.has(REVERSED) != flags.has(PARENTS_LAST),
        paths: flags.has(PATHS),
        window: (flags.has(LIMIT) || count > 0).then_some((start as usize, count as usize)),
        key,
        tree,
    })
}
