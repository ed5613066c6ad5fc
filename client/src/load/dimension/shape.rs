//! Which columns of a source hold elements, weights and attributes.

use palomino_protocol::{ElementType, name};
use palomino_table::Table;

use super::wanted::Traits;
use super::{LeafType, Options, PerColumn};
use crate::error::refuse;
use crate::export::{DIMENSION_COLUMNS, attribute_of_header};
use crate::load::column::{Column, header_of};
use crate::nearest::listed;
use crate::{Elements, Result};

#[derive(Clone, Copy)]
pub(super) enum Weight {
    Unstated,
    Fixed(f64),
    Column(usize),
}

/// A column of elements. In a linked shape each is a child of the one before.
pub(super) struct Level {
    pub(super) column: Column,
    pub(super) traits: Traits,
    pub(super) weight: Weight,
}

pub(super) struct AttributeColumn {
    pub(super) name: String,
    pub(super) kind: ElementType,
    pub(super) column: usize,
    /// The level whose element it describes; otherwise the row's last.
    pub(super) level: Option<usize>,
}

pub(super) struct Shape {
    pub(super) levels: Vec<Level>,
    pub(super) linked: bool,
    /// The column with the weight of the row's last element.
    pub(super) factor: Option<usize>,
    pub(super) attributes: Vec<AttributeColumn>,
    /// The source is a dimension's export, with its types and positions.
    pub(super) exported: bool,
}

/// The headers that the options expect.
pub(super) fn headers(options: &Options) -> Vec<&str> {
    let single = [&options.parent, &options.child, &options.factor, &options.date];
    let named = options.column.iter().chain(&options.levels).chain(single.into_iter().flatten());
    named.map(|name| header_of(name)).collect()
}

/// The traits of the elements in no column of their own.
pub(super) fn common_traits(options: &Options) -> Traits {
    fn common<T: Copy>(settings: &[PerColumn<T>]) -> Option<T> {
        settings.iter().rfind(|setting| setting.column.is_none()).map(|setting| setting.value)
    }
    let kind = common(&options.element_type).map(element_type);
    Traits { kind, mode: common(&options.mode).unwrap_or_default() }
}

fn element_type(leaf: LeafType) -> ElementType {
    match leaf {
        LeafType::Numeric => ElementType::Numeric,
        LeafType::Text => ElementType::Text,
    }
}

impl Shape {
    /// `known` are the attributes that the dimension has already.
    pub(super) fn new(table: &Table, options: &Options, known: &Elements) -> Result<Self> {
        let (columns, factor) = element_columns(table, options)?;
        let exported = table.columns().iter().take(5).eq(DIMENSION_COLUMNS)
            && columns == [Column::plain(0), Column::plain(1)];
        let traits = common_traits(options);
        let level = |column| Level { column, traits, weight: Weight::Unstated };
        let mut shape = Self {
            levels: columns.into_iter().map(level).collect(),
            linked: options.column.is_empty(),
            factor: factor.or(exported.then_some(2)),
            attributes: Vec::new(),
            exported,
        };
        for PerColumn { column, value } in &options.mode {
            if let Some(column) = column {
                let level = shape.level(table, column)?;
                shape.levels[level].traits.mode = *value;
            }
        }
        for PerColumn { column, value } in &options.element_type {
            if let Some(column) = column {
                let level = shape.level(table, column)?;
                shape.levels[level].traits.kind = Some(element_type(*value));
            }
        }
        for pair in &options.weight {
            let level = shape.level(table, &pair.name)?;
            shape.levels[level].weight = match pair.value.parse::<f64>() {
                Ok(weight) if weight.is_finite() => Weight::Fixed(weight),
                _ => Weight::Column(table.column(&pair.value)?),
            };
        }
        shape.find_attributes(table, options, known)?;
        Ok(shape)
    }

    fn level(&self, table: &Table, name: &str) -> Result<usize> {
        let column = Column::find(table, name)?;
        match self.levels.iter().position(|level| level.column == column) {
            Some(level) => Ok(level),
            None => refuse!("{}: '{name}' is not one of the columns of elements", table.name()),
        }
    }

    fn find_attributes(
        &mut self,
        table: &Table,
        options: &Options,
        known: &Elements,
    ) -> Result<()> {
        let numeric = options.numeric_attribute.iter().map(|it| (it, ElementType::Numeric));
        for (text, kind) in
            options.attribute.iter().map(|it| (it, ElementType::Text)).chain(numeric)
        {
            let split = |text, at| str::split_once(text, at).filter(|_| table.find(text).is_none());
            let (name, rest) = split(text, '=').map_or((None, &**text), |it| (Some(it.0), it.1));
            let (column, level) = split(rest, '@').map_or((rest, None), |it| (it.0, Some(it.1)));
            let column = table.column(column)?;
            let level = level.map(|level| self.level(table, level)).transpose()?;
            let name = name.unwrap_or(&table.columns()[column]).trim().to_owned();
            self.attributes.push(AttributeColumn { name, kind, column, level });
        }
        if self.exported {
            for (column, name) in table.columns().iter().enumerate().skip(DIMENSION_COLUMNS.len()) {
                if self.attributes.iter().all(|attribute| attribute.column != column) {
                    let (name, kind) = attribute_of_header(name);
                    let name = name.to_owned();
                    self.attributes.push(AttributeColumn { name, kind, column, level: None });
                }
            }
        }
        for attribute in &mut self.attributes {
            name::check_element(&attribute.name)?;
            // Changing an attribute's type would erase its values.
            attribute.kind = known.find(&attribute.name).map_or(attribute.kind, |it| it.kind);
        }
        Ok(())
    }
}

/// The columns of elements, and of factors. Where no option names them, the header may.
fn element_columns(table: &Table, options: &Options) -> Result<(Vec<Column>, Option<usize>)> {
    let named = options.column.iter().chain(&options.levels);
    let named = named.chain(&options.parent).chain(&options.child);
    let columns = named.map(|name| Column::find(table, name)).collect::<Result<Vec<_>>>()?;
    if !columns.is_empty() {
        return Ok((columns, options.factor.as_ref().map(|it| table.column(it)).transpose()?));
    }
    let column_named = |name| table.columns().iter().position(|it| name::same(it, name));
    match (column_named("parent"), column_named("child"), table.columns()) {
        (Some(parent), Some(child), _) => Ok((
            vec![Column::plain(parent), Column::plain(child)],
            column_named("factor").or_else(|| column_named("weight")),
        )),
        (.., [_]) => Ok((vec![Column::plain(0)], None)),
        (.., columns) => Err(crate::Error::Options(format!(
            "say what {} holds, with --column, --levels, --parent and --child, --date or \
             --layout nc; its columns are {}",
            table.name(),
            listed(columns)
        ))),
    }
}
