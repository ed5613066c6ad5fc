//! Reading a whole source into what it asks for.

use std::collections::BTreeMap;

use palomino_protocol::{ElementType, name};
use palomino_table::{Hints, Row, Source, Table};

use super::Options;
use super::shape::{self, Shape, Weight};
use super::wanted::{Traits, Wanted, WantedAttribute, WantedLink};
use crate::error::refuse;
use crate::load::{DatePart, Observer};
use crate::{Cell, Elements, Result};

/// `attributes` are those that the dimension has already.
pub(super) fn read(
    source: Source,
    options: &Options,
    attributes: &Elements,
    observer: &dyn Observer,
) -> Result<Wanted> {
    let columns = shape::headers(options);
    let hints =
        Hints { columns: &columns, headerless: options.layout.is_some(), ..Hints::default() };
    let mut table = Table::open(source, &options.source, &hints)?;
    observer.opened(&mut table);
    let mut wanted = Wanted::new(table.name());
    let traits = shape::common_traits(options);
    if options.layout.is_some() {
        let mut parent = None;
        each_row(&mut table, &mut wanted, |wanted, row| nc_row(wanted, row, traits, &mut parent))?;
    } else if table.columns().is_empty() {
        return Ok(wanted);
    } else if let Some(column) = &options.date {
        calendar(&mut table, &mut wanted, column, options)?;
    } else {
        let shape = Shape::new(&table, options, attributes)?;
        wanted.attributes.extend(shape.attributes.iter().map(|attribute| WantedAttribute {
            name: attribute.name.clone(),
            kind: attribute.kind,
            values: BTreeMap::new(),
        }));
        let mut found = Vec::new();
        each_row(&mut table, &mut wanted, |wanted, row| {
            shaped_row(wanted, row, &shape, &mut found)
        })?;
    }
    Ok(wanted)
}

fn each_row(
    table: &mut Table,
    wanted: &mut Wanted,
    mut read: impl FnMut(&mut Wanted, &Row<'_>) -> Result<()>,
) -> Result<()> {
    while let Some(row) = table.next_row()? {
        if let Some(problem) = row.problem() {
            refuse!("{}: {problem}", wanted.at(row.line()));
        }
        wanted.rows += 1;
        read(wanted, &row)?;
    }
    Ok(())
}

/// `found` is room for the element of each level.
fn shaped_row(
    wanted: &mut Wanted,
    row: &Row<'_>,
    shape: &Shape,
    found: &mut Vec<Option<usize>>,
) -> Result<()> {
    let line = row.line();
    found.clear();
    for level in &shape.levels {
        let name = level.column.name(row)?;
        let element = (!name.is_empty()).then(|| wanted.element(&name, level.traits, line));
        found.push(element.transpose()?);
    }
    let Some(last) = found.iter().rev().find_map(|element| *element) else { return Ok(()) };
    let mut above = None;
    for (level, child) in shape.levels.iter().zip(&*found).filter(|_| shape.linked) {
        let Some(child) = *child else { continue };
        let Some(parent) = above.replace(child) else { continue };
        let weight = match (shape.factor.filter(|_| child == last), level.weight) {
            (Some(column), _) | (_, Weight::Column(column)) => row.number(column)?,
            (_, Weight::Fixed(weight)) => Some(weight),
            (_, Weight::Unstated) => None,
        };
        wanted.link(WantedLink { parent, child, weight, line })?;
    }
    if shape.exported {
        let kind = leaf_type(row.get(3));
        let element = &mut wanted.elements[last];
        element.traits.kind = element.traits.kind.or(kind);
        element.position = row.get(4).parse().ok();
    }
    for (index, attribute) in shape.attributes.iter().enumerate() {
        let Some(element) = attribute.level.map_or(Some(last), |level| found[level]) else {
            continue;
        };
        let text = row.text(attribute.column);
        let value = match attribute.kind {
            _ if text.is_empty() => continue,
            ElementType::Text => match name::check_text(text) {
                Ok(()) => Cell::Text(text.to_owned()),
                Err(error) => refuse!("{}: {}", wanted.at(line), error.message),
            },
            _ => Cell::Number(row.number(attribute.column)?.unwrap_or_default()),
        };
        wanted.value(index, element, &value, line)?;
    }
    Ok(())
}

fn leaf_type(word: &str) -> Option<ElementType> {
    match word {
        "N" | "n" | "numeric" => Some(ElementType::Numeric),
        "S" | "s" | "text" => Some(ElementType::Text),
        _ => None,
    }
}

/// `parent` is the total whose children are being listed.
fn nc_row(
    wanted: &mut Wanted,
    row: &Row<'_>,
    traits: Traits,
    parent: &mut Option<usize>,
) -> Result<()> {
    let (mark, name, line) = (row.get(0), row.get(1), row.line());
    match (mark, leaf_type(mark), *parent) {
        (_, kind @ Some(_), _) => {
            *parent = None;
            wanted.element(name, Traits { kind: traits.kind.or(kind), ..traits }, line)?;
        }
        ("C" | "c", ..) => *parent = Some(wanted.element(name, traits, line)?),
        ("", _, Some(parent)) => {
            let child = wanted.element(name, traits, line)?;
            wanted.link(WantedLink { parent, child, weight: row.number(2)?, line })?;
        }
        ("", _, None) => refuse!("{}: the child '{name}' follows no C row", wanted.at(line)),
        _ => refuse!("{}: a row starts with N, S, C or nothing, not '{mark}'", wanted.at(line)),
    }
    Ok(())
}

/// Periods come in the calendar's order, whatever the order of the rows.
fn calendar(table: &mut Table, wanted: &mut Wanted, column: &str, options: &Options) -> Result<()> {
    let column = table.column(column)?;
    let mut dates = BTreeMap::new();
    each_row(table, wanted, |_, row| {
        if let Some(date) = row.date(column)? {
            dates.entry(date).or_insert(row.line());
        }
        Ok(())
    })?;
    let chosen =
        |part: &DatePart| options.date_levels.is_empty() || options.date_levels.contains(part);
    let traits = shape::common_traits(options);
    for (date, line) in dates {
        let mut above = None;
        for part in DatePart::ALL.into_iter().filter(chosen) {
            let child = wanted.element(&part.of(date), traits, line)?;
            if let Some(parent) = above.replace(child) {
                wanted.link(WantedLink { parent, child, weight: None, line })?;
            }
        }
    }
    Ok(())
}
