use encoding_rs::Encoding;
use palomino_protocol::name::same;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Error, Result};

/// How the user wants a source read. What is left out is found from the source itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::Args), group(id = "source-options"))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
pub struct Options {
    /// The character between fields, or `tab`
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR", help_heading = FILES))]
    pub separator: Option<String>,
    /// The file's encoding, such as utf-8, utf-16le or windows-1252
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = FILES))]
    pub encoding: Option<String>,
    /// The line that holds the column names; what stands above it is ignored
    #[cfg_attr(feature = "clap", arg(long, value_name = "LINE", help_heading = FILES))]
    pub header_line: Option<u64>,
    /// The first row is data; the columns are named 1, 2, 3...
    #[cfg_attr(feature = "clap", arg(long, help_heading = FILES))]
    pub no_header: bool,
    /// The decimal mark of numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK", help_heading = FILES))]
    pub decimal: Option<Decimal>,
    /// The order of day, month and year in dates such as 01/02/2024
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORDER", help_heading = FILES))]
    pub date_order: Option<DateOrder>,
    /// The sheet of a workbook, by name or number
    #[cfg_attr(feature = "clap", arg(long, help_heading = FILES))]
    pub sheet: Option<String>,
    /// The query to run, where FILE is a sqlite://, postgres:// or mysql:// URL
    #[cfg_attr(feature = "clap", arg(long, value_name = "SQL", help_heading = SQL))]
    pub query: Option<String>,
    /// The table to read, where FILE is such a URL
    #[cfg_attr(feature = "clap", arg(long, value_name = "TABLE", help_heading = SQL))]
    pub table: Option<String>,
    /// The columns to read, each perhaps with `as NAME`
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = SQL))]
    pub select: Vec<String>,
    /// A condition in SQL; if repeated, all must hold
    #[serde(rename = "where", deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "SQL", help_heading = SQL))]
    pub conditions: Vec<String>,
    /// The value for the next ? in --query or --where
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "VALUE", help_heading = SQL))]
    pub param: Vec<String>,
    /// The columns to group by, each perhaps with `as NAME`
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = SQL))]
    pub group_by: Vec<String>,
    /// A measure such as `avg(salary) as Average`: count, min, max, avg, sum, first, last, distinct
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "CALL", help_heading = SQL))]
    pub aggregate: Vec<String>,
    /// The order of the rows, and what first and last go by
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = SQL))]
    pub order_by: Vec<String>,
    /// Replace the keys in a column by names from a table, as `COLUMN=TABLE(KEY,NAME)`
    #[serde(deserialize_with = "one_or_many")]
    #[cfg_attr(feature = "clap", arg(long, value_name = "SPEC", help_heading = SQL))]
    pub lookup: Vec<String>,
    /// The database that holds the tables of --lookup, if not the source
    #[cfg_attr(feature = "clap", arg(long, value_name = "URL", help_heading = SQL))]
    pub lookup_in: Option<String>,
}

#[cfg(feature = "clap")]
const FILES: &str = "Reading files";
#[cfg(feature = "clap")]
const SQL: &str = "Reading databases";

/// An option that may be repeated is a list in a job file, or a single value.
fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Values {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Values::deserialize(deserializer)? {
        Values::One(value) => vec![value],
        Values::Many(values) => values,
    })
}

impl Options {
    /// Finds what is wrong with the options themselves, without touching any source.
    pub fn check(&self) -> Result<()> {
        if self.no_header && self.header_line.is_some() {
            return Err(Error::Options("give --no-header or --header-line, not both".into()));
        }
        self.separator_byte()?;
        self.known_encoding()?;
        crate::sql::check(self)
    }

    /// Whether any option that only suits a database is given.
    pub(crate) fn selects(&self) -> bool {
        let lists = [
            &self.select,
            &self.conditions,
            &self.param,
            &self.group_by,
            &self.aggregate,
            &self.order_by,
        ];
        self.query.is_some() || self.table.is_some() || lists.iter().any(|list| !list.is_empty())
    }

    /// Whether any option that only suits a file is given.
    pub(crate) fn describes_file(&self) -> bool {
        let texts = [&self.separator, &self.encoding, &self.sheet];
        self.no_header || self.header_line.is_some() || texts.iter().any(|text| text.is_some())
    }

    pub(crate) fn separator_byte(&self) -> Result<Option<u8>> {
        let byte = |text: &str| match (text, text.as_bytes()) {
            ("tab" | "\\t", _) => Ok(b'\t'),
            (_, &[byte]) if !b"\"\r\n".contains(&byte) => Ok(byte),
            _ => Err(Error::Options(format!(
                "--separator takes one ASCII character or 'tab', not '{text}'"
            ))),
        };
        self.separator.as_deref().map(byte).transpose()
    }

    pub(crate) fn known_encoding(&self) -> Result<Option<&'static Encoding>> {
        let find = |label: &str| {
            let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
            find(label).or_else(|| find(&label.replace('-', ""))).ok_or_else(|| {
                Error::Options(format!(
                    "--encoding takes a name such as utf-8, utf-16le or windows-1252, not '{label}'"
                ))
            })
        };
        self.encoding.as_deref().map(find).transpose()
    }
}

/// The mark between the whole part of a number and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Decimal {
    /// 1,234.5
    #[serde(alias = ".")]
    #[cfg_attr(feature = "clap", value(alias = "."))]
    Point,
    /// 1.234,5
    #[serde(alias = ",")]
    #[cfg_attr(feature = "clap", value(alias = ","))]
    Comma,
}

/// The order of the parts of a date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
    /// Year, month, day
    Ymd,
}

/// What the caller knows about a source, which tells its header from a title and from data.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// Names that the header may hold: the columns that options name, a cube's dimensions.
    pub columns: &'a [&'a str],
    /// The layout has no header and its rows differ in length, as Palo's N/C layout does.
    pub headerless: bool,
    /// Whether a text names a known element. A first row of elements is data, not a header.
    pub is_element: Option<&'a dyn Fn(&str) -> bool>,
}

impl Hints<'_> {
    /// Whether the text is an expected column name. A column's position is no name.
    pub(crate) fn names(&self, text: &str) -> bool {
        !text.is_empty()
            && !is_position(text)
            && self.columns.iter().any(|name| same(name.trim(), text))
    }

    /// Whether the caller asks for a column by its position.
    pub(crate) fn has_positions(&self) -> bool {
        self.columns.iter().any(|name| is_position(name))
    }

    pub(crate) fn knows(&self, text: &str) -> bool {
        !text.is_empty() && self.is_element.is_some_and(|is_element| is_element(text))
    }
}

/// Small numbers count columns; larger ones, such as years, name them.
fn is_position(text: &str) -> bool {
    text.parse::<u8>().is_ok()
}
