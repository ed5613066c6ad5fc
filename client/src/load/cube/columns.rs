//! Which column feeds which dimension, and which hold the values.

use palomino_protocol::name::same;
use palomino_table::Table;

use super::CheckOptions;
use super::rejects::ERROR_COLUMN;
use crate::error::refuse;
use crate::load::DatePart;
use crate::load::column::{Column, header_of};
use crate::nearest::{hint, listed};
use crate::{Elements, Result, places};

/// Where a dimension's element comes from.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Feed {
    Column(Column),
    Fixed(String),
    /// Each measure column is one of its elements.
    Measures,
}

pub(super) struct Measure {
    pub(super) column: usize,
    /// Its element, if a dimension is fed by the measures.
    pub(super) element: String,
}

pub(super) struct Columns {
    pub(super) feeds: Vec<Feed>,
    /// Empty only where no value is needed.
    pub(super) measures: Vec<Measure>,
}

/// The headers that the cube and the options expect.
pub(super) fn headers<'a>(dimensions: &'a [Elements], options: &'a CheckOptions) -> Vec<&'a str> {
    let named = options.map.iter().map(|pair| &pair.value).chain(&options.measure);
    let named = named.chain(&options.date).map(|name| header_of(name));
    dimensions.iter().map(Elements::dimension).chain(named).chain([ERROR_COLUMN]).collect()
}

struct Matcher<'a> {
    table: &'a Table,
    dimensions: &'a [Elements],
    feeds: Vec<Option<Feed>>,
    measures: Vec<Measure>,
    used: Vec<bool>,
}

impl Columns {
    /// The dimension whose elements a column names.
    pub(super) fn dimension_at(&self, column: usize) -> Option<usize> {
        self.feeds.iter().position(|feed| *feed == Feed::Column(Column::plain(column)))
    }

    pub(super) fn new(
        table: &Table,
        dimensions: &[Elements],
        options: &CheckOptions,
        needs_values: bool,
    ) -> Result<Self> {
        let used = table.columns().iter().map(|it| it.is_empty() || same(it, ERROR_COLUMN));
        let feeds = vec![None; dimensions.len()];
        let mut matcher =
            Matcher { table, dimensions, feeds, measures: Vec::new(), used: used.collect() };
        matcher.by_options(options)?;
        let any_header = matcher.by_header();
        if let Some(column) = &options.date {
            matcher.by_date(table.column(column)?);
        }
        if !any_header {
            matcher.by_position(options, needs_values);
        }
        matcher.finish(needs_values)
    }
}

impl Matcher<'_> {
    fn open(&self) -> Vec<usize> {
        (0..self.feeds.len()).filter(|&axis| self.feeds[axis].is_none()).collect()
    }

    fn free(&self) -> Vec<usize> {
        (0..self.used.len()).filter(|&column| !self.used[column]).collect()
    }

    fn feed(&mut self, axis: usize, feed: Feed) {
        if let Feed::Column(column) = feed {
            self.used[column.index] = true;
        }
        self.feeds[axis] = Some(feed);
    }

    fn feed_named(&mut self, dimension: &str, feed: Feed) -> Result<()> {
        let places = places(self.dimensions, dimension)?;
        let Some(axis) = places.into_iter().find(|&axis| self.feeds[axis].is_none()) else {
            refuse!("the options say twice where the elements of {dimension} come from");
        };
        self.feed(axis, feed);
        Ok(())
    }

    fn add_measure(&mut self, column: usize, element: Option<&str>) {
        self.used[column] = true;
        let element = element.unwrap_or(&self.table.columns()[column]).trim().to_owned();
        self.measures.push(Measure { column, element });
    }

    fn by_options(&mut self, options: &CheckOptions) -> Result<()> {
        let table = self.table;
        for pair in &options.map {
            self.feed_named(&pair.name, Feed::Column(Column::find(table, &pair.value)?))?;
        }
        for pair in &options.fix {
            self.feed_named(&pair.name, Feed::Fixed(pair.value.clone()))?;
        }
        if let Some(dimension) = &options.measure_dimension {
            self.feed_named(dimension, Feed::Measures)?;
        }
        for measure in &options.measure {
            match measure.split_once('=').filter(|_| table.find(measure).is_none()) {
                Some((column, element)) => self.add_measure(table.column(column)?, Some(element)),
                None => self.add_measure(table.column(measure)?, None),
            }
        }
        if options.measure.is_empty() {
            table.measures().iter().for_each(|&column| self.add_measure(column, None));
        }
        Ok(())
    }

    /// Returns whether any header names a dimension.
    fn by_header(&mut self) -> bool {
        let headers = if self.table.has_header() { self.table.columns() } else { &[] };
        let names = |axis: usize, column: usize| {
            headers.get(column).is_some_and(|it| same(it, self.dimensions[axis].dimension()))
        };
        let mut any = false;
        // An option that feeds a dimension overrides the column of that name.
        let fed: Vec<usize> =
            (0..self.feeds.len()).filter(|&it| self.feeds[it].is_some()).collect();
        for axis in self.open().into_iter().chain(fed) {
            if let Some(column) = (0..headers.len()).find(|&it| !self.used[it] && names(axis, it)) {
                self.used[column] = true;
                self.feeds[axis].get_or_insert(Feed::Column(Column::plain(column)));
            }
            any |= (0..headers.len()).any(|column| names(axis, column));
        }
        any
    }

    fn by_date(&mut self, index: usize) {
        for axis in 0..self.feeds.len() {
            let name = self.dimensions[axis].dimension();
            let calendar = ["Time", "Calendar", "Period"].iter().any(|word| same(word, name));
            let leaves = || DatePart::of_leaves(&self.dimensions[axis]);
            let part = DatePart::named(name).or_else(|| calendar.then(leaves));
            match &self.feeds[axis] {
                Some(Feed::Column(column)) if *column == Column::plain(index) => {
                    let part = Some(part.unwrap_or_else(leaves));
                    self.feed(axis, Feed::Column(Column { index, part }));
                }
                None if part.is_some() => self.feed(axis, Feed::Column(Column { index, part })),
                _ => {}
            }
        }
    }

    fn by_position(&mut self, options: &CheckOptions, needs_values: bool) {
        let (mut open, free) = (self.open(), self.free());
        if !self.measures.is_empty() && (self.measures.len() > 1 || free.len() < open.len()) {
            let holds_all = |&axis: &usize| {
                self.measures.iter().all(|it| self.dimensions[axis].find(&it.element).is_some())
            };
            if let Some(at) = open.iter().position(holds_all) {
                open.remove(at);
            }
        }
        let for_value = usize::from(self.measures.is_empty() && needs_values);
        // Once columns are named by hand, spare ones make positions a guess.
        let spare_is_safe = options.map.is_empty() || free.len() <= open.len() + 1;
        if free.len() >= open.len() + for_value && spare_is_safe {
            for (axis, column) in open.into_iter().zip(free) {
                self.feed(axis, Feed::Column(Column::plain(column)));
            }
        }
    }

    fn finish(mut self, needs_values: bool) -> Result<Columns> {
        let (source, headers) = (self.table.name(), self.table.columns());
        let free = self.free();
        let free_names = || free.iter().map(|&column| headers[column].as_str());
        if let [axis] = self.open()[..]
            && !self.feeds.contains(&Some(Feed::Measures))
        {
            let named: Vec<&str> = match &self.measures[..] {
                [] => free_names().filter(|_| self.table.has_header()).collect(),
                measures => measures.iter().map(|it| it.element.as_str()).collect(),
            };
            let known = |name: &&str| self.dimensions[axis].find(name).is_some();
            if self.measures.len() > 1 || (!named.is_empty() && named.iter().all(known)) {
                self.feed(axis, Feed::Measures);
            }
        }
        let open = self.open();
        if let Some(&first) = open.first() {
            let name = self.dimensions[first].dimension();
            let known: Vec<&str> =
                free_names().filter(|it| self.dimensions[first].find(it).is_some()).collect();
            if open.len() == 1 && self.table.has_header() && !known.is_empty() {
                refuse!(
                    "{source} has columns for elements of {name}, but also others: {}. Give \
                     --measure {} to ignore those",
                    listed(free_names().filter(|it| !known.contains(it))),
                    known.join(",")
                );
            }
            refuse!(
                "{source} has no column for {}; its {} columns are {}. Give --map {name}=COLUMN or \
                 --fix {name}=ELEMENT{}",
                listed(open.iter().map(|&axis| self.dimensions[axis].dimension())),
                headers.len(),
                listed(headers),
                hint(name, free_names())
            );
        }
        let wide = self.feeds.contains(&Some(Feed::Measures));
        if self.measures.is_empty() && (wide || free.len() == 1) {
            for &column in &free {
                self.add_measure(column, None);
            }
        }
        match self.measures.len() {
            0 if (needs_values || wide) && free.is_empty() => {
                refuse!(
                    "{source} has no column left for the values; its columns are {}",
                    listed(headers)
                )
            }
            0 if needs_values => refuse!(
                "{source} has several columns that could hold the values: {}; name one with --measure",
                listed(free_names())
            ),
            2.. if !wide && needs_values => {
                refuse!(
                    "several measures need a dimension that has no column of its own in {source}"
                )
            }
            _ => Ok(Columns {
                feeds: self.feeds.into_iter().flatten().collect(),
                measures: self.measures,
            }),
        }
    }
}
