//! A column as an option names it: as it stands, or as a part of the dates in it.

use std::borrow::Cow;

use palomino_table::{Date, Row, Table};

use crate::{Elements, Result};

/// A period that a date lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DatePart {
    /// 2024
    Year,
    /// 2024-Q1
    Quarter,
    /// 2024-03
    Month,
    /// 2024-03-09
    #[cfg_attr(feature = "clap", value(alias = "date"))]
    Day,
}

impl DatePart {
    pub(super) const ALL: [Self; 4] = [Self::Year, Self::Quarter, Self::Month, Self::Day];

    /// The part that a word such as `year` or `Months` stands for.
    pub(super) fn named(word: &str) -> Option<Self> {
        match word.trim().to_lowercase().trim_end_matches('s') {
            "year" => Some(Self::Year),
            "quarter" => Some(Self::Quarter),
            "month" => Some(Self::Month),
            "day" | "date" => Some(Self::Day),
            _ => None,
        }
    }

    /// The name of the period, which no other period shares.
    pub(super) fn of(self, date: Date) -> String {
        match self {
            Self::Year => date.year().to_string(),
            Self::Quarter => format!("{}-Q{}", date.year(), quarter(date)),
            Self::Month => format!("{}-{:02}", date.year(), date.month()),
            Self::Day => date.to_string(),
        }
    }

    /// The periods that are a calendar's leaves; days, unless their names say otherwise.
    pub(super) fn of_leaves(calendar: &Elements) -> Self {
        let shape = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "0");
        let leaves = || calendar.iter().filter(|element| element.children.is_empty());
        let fits = |part: &Self| {
            let model = shape(&part.of(Date::MAX));
            leaves().any(|leaf| shape(&leaf.name) == model)
        };
        [Self::Day, Self::Month, Self::Quarter].into_iter().find(fits).unwrap_or(Self::Day)
    }

    /// What a dimension that was built otherwise may call the period.
    pub(super) fn other_names(self, date: Date) -> Vec<String> {
        let spelt =
            |formats: &[&str]| formats.iter().map(|it| date.strftime(it).to_string()).collect();
        match self {
            Self::Year => Vec::new(),
            Self::Quarter => ["Q", "Qtr."].map(|word| format!("{word}{}", quarter(date))).into(),
            Self::Month => spelt(&["%b", "%B", "%m", "%-m"]),
            Self::Day => spelt(&["%Y%m%d", "%d.%m.%Y"]),
        }
    }
}

fn quarter(date: Date) -> i8 {
    (date.month() + 2) / 3
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Column {
    pub(super) index: usize,
    pub(super) part: Option<DatePart>,
}

impl Column {
    pub(super) fn plain(index: usize) -> Self {
        Self { index, part: None }
    }

    /// Finds `COLUMN`, or `COLUMN:year` and its like.
    pub(super) fn find(table: &Table, name: &str) -> Result<Self> {
        match split(name) {
            (column, part @ Some(_)) if table.find(name).is_none() => {
                Ok(Self { index: table.column(column)?, part })
            }
            _ => Ok(Self::plain(table.column(name)?)),
        }
    }

    /// The element name in a row; empty if there is none.
    pub(super) fn name<'a>(self, row: &Row<'a>) -> palomino_table::Result<Cow<'a, str>> {
        let Some(part) = self.part else { return Ok(row.get(self.index).into()) };
        Ok(row.date(self.index)?.map(|date| part.of(date)).unwrap_or_default().into())
    }
}

/// The header that an option's column refers to.
pub(super) fn header_of(name: &str) -> &str {
    split(name).0
}

fn split(name: &str) -> (&str, Option<DatePart>) {
    let parted = name.rsplit_once(':').map(|(column, part)| (column, DatePart::named(part)));
    parted.filter(|(_, part)| part.is_some()).unwrap_or((name, None))
}
