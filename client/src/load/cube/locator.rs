//! From a row to the elements that it names. A check and a load share this.

use palomino_protocol::ElementId;
use palomino_table::{Hints, Row, Source, Table};

use super::axis::{Axis, Found, Kind, Member};
use super::columns::{self, Columns, Feed};
use super::rejects::{Miss, Reject};
use super::{CheckOptions, OnMissing};
use crate::error::refuse;
use crate::load::column::Column;
use crate::load::{Pair, check_kind};
use crate::{Cube, Dimension, Elements, Result, places};

/// A cube's dimensions and their elements, each fetched once.
pub(super) struct Model {
    dimensions: Vec<Dimension>,
    pub(super) elements: Vec<Elements>,
}

impl Model {
    pub(super) fn fetch(cube: &Cube, options: &CheckOptions) -> Result<Self> {
        check_kind(&cube.name, cube.kind, options.cube_type)?;
        let dimensions = cube.dimensions()?;
        let elements = dimensions.iter().map(Dimension::elements).collect::<Result<_>>()?;
        Ok(Self { dimensions, elements })
    }

    pub(super) fn open(&self, source: Source, options: &CheckOptions) -> Result<Table> {
        let columns = columns::headers(&self.elements, options);
        let is_element = |text: &str| self.elements.iter().any(|it| it.find(text).is_some());
        let hints = Hints { columns: &columns, is_element: Some(&is_element), ..Hints::default() };
        let table = Table::open(source, &options.source, &hints)?;
        if table.columns().is_empty() {
            refuse!("{} is empty: it has not even a header", table.name());
        }
        Ok(table)
    }
}

/// A column of values.
pub(super) struct Target {
    pub(super) column: usize,
    /// Its element, if a dimension is fed by the measures.
    member: Member,
}

pub(super) struct Locator<'a> {
    pub(super) axes: Vec<Axis<'a>>,
    pub(super) targets: Vec<Target>,
    fed: Vec<(usize, Column)>,
    measure_axis: Option<usize>,
    fixed_kind: Kind,
    /// The last row's elements, and what they make of a cell.
    path: Vec<ElementId>,
    kind: Kind,
    /// The last row's names that are still to be created.
    unborn: Vec<(usize, String)>,
    /// The last row's columns that a default stands in for.
    pub(super) defaulted: Vec<(usize, &'a str)>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(
        model: &'a Model,
        columns: &Columns,
        options: &CheckOptions,
        on_missing: Option<OnMissing>,
        parents: &'a [Pair],
    ) -> Result<Self> {
        let pairs = model.dimensions.iter().zip(&model.elements);
        let mut axes: Vec<Axis<'a>> = pairs.map(|(it, elements)| Axis::new(it, elements)).collect();
        for pair in &options.alias {
            for axis in places(&model.elements, &pair.name)? {
                axes[axis].use_alias(&pair.value)?;
            }
        }
        for pair in &options.default {
            for axis in places(&model.elements, &pair.name)? {
                let default = model.elements[axis].named(&pair.value)?;
                let applies = !matches!(on_missing, Some(OnMissing::Reject | OnMissing::Stop));
                axes[axis].default = applies.then_some(default);
            }
        }
        let all_grow = on_missing == Some(OnMissing::Create) && parents.is_empty();
        for axis in &mut axes {
            axis.grows = all_grow;
        }
        for pair in parents {
            for axis in places(&model.elements, &pair.name)? {
                axes[axis].grow_under(&pair.value)?;
            }
        }

        let target =
            |it: &columns::Measure| Target { column: it.column, member: Member::default() };
        let mut locator = Self {
            path: vec![0; axes.len()],
            axes,
            targets: columns.measures.iter().map(target).collect(),
            fed: Vec::new(),
            measure_axis: None,
            fixed_kind: Kind::Base,
            kind: Kind::Base,
            unborn: Vec::new(),
            defaulted: Vec::new(),
        };
        for (axis, feed) in columns.feeds.iter().enumerate() {
            match feed {
                Feed::Column(column) => locator.fed.push((axis, *column)),
                Feed::Fixed(name) => {
                    let member = locator.require(axis, name)?;
                    locator.path[axis] = member.id;
                    locator.fixed_kind = locator.fixed_kind.max(member.kind);
                }
                Feed::Measures => {
                    locator.measure_axis = Some(axis);
                    for (at, measure) in columns.measures.iter().enumerate() {
                        locator.targets[at].member = locator.require(axis, &measure.element)?;
                    }
                }
            }
        }
        Ok(locator)
    }

    /// An element that an option names.
    fn require(&mut self, axis: usize, name: &str) -> Result<Member> {
        let axis = &mut self.axes[axis];
        match axis.find(name) {
            Found::Member(member) => Ok(member),
            Found::Unknown(_) if axis.may_create(name) => Ok(axis.add(name)),
            _ => Ok(axis.member(axis.elements.named(name)?)),
        }
    }

    /// Finds a row's elements, or says why the row is rejected.
    #[inline]
    pub(super) fn locate(&mut self, row: &Row<'_>) -> Result<Option<Reject>> {
        if let Some(problem) = row.problem() {
            return Ok(Some(Reject::new(row.line(), problem)));
        }
        let mut kind = self.fixed_kind;
        self.unborn.clear();
        self.defaulted.clear();
        for &(axis, column) in &self.fed {
            let Some(member) = self.axes[axis].recall(row.get(column.index)) else {
                return self.search(row);
            };
            self.path[axis] = member.id;
            kind = kind.max(member.kind);
        }
        self.kind = kind;
        Ok(None)
    }

    /// [`locate`](Self::locate) for a row with a field that has not led to an element before.
    #[cold]
    fn search(&mut self, row: &Row<'_>) -> Result<Option<Reject>> {
        self.kind = self.fixed_kind;
        let mut misses = Vec::new();
        for &(at, column) in &self.fed {
            let axis = &mut self.axes[at];
            let found = match axis.recall(row.get(column.index)) {
                Some(member) => Found::Member(member),
                None => match axis.find_in(row, column) {
                    Ok(found) => found,
                    Err(error) => return Reject::for_field(row, error).map(Some),
                },
            };
            let member = match (found, axis.default) {
                (Found::Member(member), _) => member,
                (Found::Unknown(_), Some(default)) => {
                    self.defaulted.push((column.index, &default.name));
                    axis.member(default)
                }
                (Found::Unknown(name), _) if axis.may_create(&name) => {
                    self.unborn.push((at, name));
                    continue;
                }
                (Found::Unknown(value), _) => {
                    let nearest = axis.suggest(&value).map(str::to_owned);
                    misses.push(Miss { dimension: axis.name().to_owned(), value, nearest });
                    continue;
                }
                (Found::Ambiguous(alias), _) => {
                    let message =
                        format!("{}:{alias} is the alias of several elements", axis.name());
                    return Ok(Some(Reject::new(row.line(), message)));
                }
            };
            self.path[at] = member.id;
            self.kind = self.kind.max(member.kind);
        }
        Ok((!misses.is_empty()).then(|| Reject::for_misses(row.line(), misses)))
    }

    /// What kind of cell the last row names for a measure.
    #[inline]
    pub(super) fn kind(&self, measure: usize) -> Kind {
        self.targets.get(measure).map_or(self.kind, |target| self.kind.max(target.member.kind))
    }

    /// The last row's cell for a measure. Only now are its new elements noted, so that a row that
    /// is rejected or skipped creates none.
    #[inline]
    pub(super) fn path(&mut self, measure: usize) -> &[ElementId] {
        while let Some((axis, name)) = self.unborn.pop() {
            self.path[axis] = self.axes[axis].add(&name).id;
        }
        if let Some(axis) = self.measure_axis {
            self.path[axis] = self.targets[measure].member.id;
        }
        &self.path
    }
}
