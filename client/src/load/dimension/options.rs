//! What a dimension load is told.

use std::num::NonZeroUsize;

use palomino_protocol::{ObjectType, name};

use crate::Result;
#[cfg(feature = "clap")]
use crate::load::args::{object_type, per_column};
use crate::load::{DatePart, Pair, check_conflicts};

/// How rows become elements. The default adds to the dimension and never erases a stored value.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(id = "dimension-options"))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
pub struct Options {
    /// A column of unlinked elements
    #[cfg_attr(feature = "clap", arg(long, alias = "columns", value_delimiter = ',', help_heading = SHAPE))]
    pub column: Vec<String>,
    /// Columns from root to leaf; a blank or repeated level is skipped
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = SHAPE))]
    pub levels: Vec<String>,
    /// The column of parents; a blank one makes a root
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = SHAPE))]
    pub parent: Option<String>,
    /// The column of children
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = SHAPE))]
    pub child: Option<String>,
    /// The column with the weight of the child, or of the last level
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = SHAPE))]
    pub factor: Option<String>,
    /// A layout that has no header
    #[cfg_attr(feature = "clap", arg(long, help_heading = SHAPE))]
    pub layout: Option<Layout>,
    /// Build a calendar from the dates in this column
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = SHAPE))]
    pub date: Option<String>,
    /// The levels of that calendar; all four unless given
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B,C", value_delimiter = ',', help_heading = SHAPE))]
    pub date_levels: Vec<DatePart>,
    /// The weight of a level in its parent: a number, or a column
    #[cfg_attr(feature = "clap", arg(long, value_name = "LEVEL=WEIGHT", help_heading = SHAPE))]
    pub weight: Vec<Pair>,
    /// Put an element of this name over all numeric roots
    #[cfg_attr(feature = "clap", arg(long, alias = "root", value_name = "NAME", help_heading = SHAPE))]
    pub top: Option<String>,
    /// The type of the leaves, numeric or text; existing ones keep theirs unless this is given
    #[cfg_attr(feature = "clap", arg(long, value_name = "[COLUMN=]TYPE", value_delimiter = ',', value_parser = per_column::<LeafType>, help_heading = SHAPE))]
    pub element_type: Vec<PerColumn<LeafType>>,
    /// A column that is a text attribute of each row's last element; also `NAME=COLUMN`, and
    /// `COLUMN@LEVEL` for the element of another level
    #[cfg_attr(feature = "clap", arg(long, alias = "attributes", value_name = "COLUMN", value_delimiter = ',', help_heading = SHAPE))]
    pub attribute: Vec<String>,
    /// The same, for an attribute that holds numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", value_delimiter = ',', help_heading = SHAPE))]
    pub numeric_attribute: Vec<String>,

    /// What to do with the dimension itself
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, help_heading = CHANGES))]
    pub action: Action,
    /// What to do with each element: add, force-add, update, add-or-update (the default), delete
    #[cfg_attr(feature = "clap", arg(long, value_name = "[COLUMN=]MODE", value_delimiter = ',', value_parser = per_column::<Mode>, help_heading = CHANGES))]
    pub mode: Vec<PerColumn<Mode>>,
    /// The type that the dimension has, or is created with
    #[cfg_attr(feature = "clap", arg(long, value_name = "TYPE", value_parser = object_type(), help_heading = CHANGES))]
    pub dimension_type: Option<ObjectType>,
    /// Delete the elements and links that the file does not hold
    #[cfg_attr(feature = "clap", arg(long, help_heading = CHANGES))]
    pub prune: bool,
    /// Delete only the links that the file does not hold
    #[cfg_attr(feature = "clap", arg(long, help_heading = CHANGES))]
    pub prune_links: bool,
    /// Go on even if pruning, a new type or new children erase stored cells
    #[cfg_attr(feature = "clap", arg(long, aliases = ["force", "allow-data-loss"], help_heading = CHANGES))]
    pub allow_loss: bool,
    /// Let a file without rows empty the dimension
    #[cfg_attr(feature = "clap", arg(long, help_heading = CHANGES))]
    pub allow_empty: bool,
    /// With --action recreate, delete the cubes that use the dimension
    #[cfg_attr(feature = "clap", arg(long, help_heading = CHANGES))]
    pub cascade: bool,
    /// Elements in one request, 10000 unless given; it never changes the result
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = CHANGES))]
    pub commit_size: Option<NonZeroUsize>,
    /// List what would change, and write nothing
    #[cfg_attr(feature = "clap", arg(long, help_heading = CHANGES))]
    pub dry_run: bool,

    /// How the source is read.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub source: palomino_table::Options,
}

#[cfg(feature = "clap")]
const SHAPE: &str = "What the rows hold";
#[cfg(feature = "clap")]
const CHANGES: &str = "What may change";

impl Options {
    /// Finds what is wrong with the options themselves, without touching a source or a server.
    pub fn check(&self) -> Result<()> {
        let linked = self.parent.is_some() || self.child.is_some();
        let (flat, levels) = (!self.column.is_empty(), !self.levels.is_empty());
        let fixed = [self.layout.is_some(), self.date.is_some()];
        let shapes = [flat, levels, linked].into_iter().chain(fixed).filter(|&it| it).count();
        let attributes = self.attribute.len() + self.numeric_attribute.len() > 0;
        let deletes = self.mode.iter().any(|mode| mode.value == Mode::Delete);
        check_conflicts(&[
            (shapes > 1, "give only one of --column, --levels, --parent, --layout and --date"),
            (self.parent.is_some() != self.child.is_some(), "--parent and --child go together"),
            (self.factor.is_some() && !linked && !levels, "--factor needs --parent or --levels"),
            (!self.weight.is_empty() && !levels, "--weight needs --levels"),
            (!self.date_levels.is_empty() && self.date.is_none(), "--date-levels needs --date"),
            (attributes && fixed.contains(&true), "--layout and --date take no attributes"),
            (deletes && (self.prune || self.prune_links), "--mode delete cannot go with pruning"),
            (deletes && self.action == Action::Recreate, "--mode delete cannot go with recreate"),
        ])?;
        self.top.as_deref().map(name::check_element).transpose()?;
        Ok(self.source.check()?)
    }
}

/// A setting for one column, or for all that have none of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerColumn<T> {
    /// The column, or `None` for all.
    pub column: Option<String>,
    /// The setting.
    pub value: T,
}

impl<T> From<T> for PerColumn<T> {
    fn from(value: T) -> Self {
        Self { column: None, value }
    }
}

/// A file layout with a meaning of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Layout {
    /// Palo's own: `N,name` or `S,name` for a leaf; `C,name` and then `,child,weight` for a total
    #[cfg_attr(feature = "clap", value(aliases = ["ncw", "n/c"]))]
    Nc,
}

/// What happens to the dimension before its elements are loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Action {
    /// It must exist
    None,
    /// It must not exist
    Create,
    /// Create it unless it exists
    #[default]
    #[cfg_attr(feature = "clap", value(alias = "create-if-not-exists"))]
    CreateIfMissing,
    /// Delete it if it exists, and create it
    Recreate,
}

/// What happens to an element that the source names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Mode {
    /// It must not exist.
    Add,
    /// It is deleted, with its cells and links, and created anew.
    ForceAdd,
    /// It must exist.
    Update,
    /// It is created unless it exists.
    #[default]
    AddOrUpdate,
    /// It is deleted with its cells, if it exists.
    Delete,
}

/// What the cells at an element without children hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum LeafType {
    /// Numbers.
    #[cfg_attr(feature = "clap", value(alias = "number"))]
    Numeric,
    /// Text.
    #[cfg_attr(feature = "clap", value(alias = "string"))]
    Text,
}
