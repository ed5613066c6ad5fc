//! The five rights, and the things that a role has a right to.

use std::fmt;

/// How much may be done. Each right includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Right {
    /// `N`: nothing.
    #[default]
    None,
    /// `R`: list and read.
    Read,
    /// `W`: create and change.
    Write,
    /// `D`: delete and empty.
    Delete,
    /// `S`: write to totals. Only `cell data` has it.
    Splash,
}

impl Right {
    const ALL: [Self; 5] = [Self::None, Self::Read, Self::Write, Self::Delete, Self::Splash];

    /// The letter that the rights cubes hold.
    pub fn letter(self) -> &'static str {
        ["N", "R", "W", "D", "S"][self as usize]
    }

    pub(crate) fn from_letter(letter: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|right| right.letter() == letter)
    }
}

impl fmt::Display for Right {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.letter())
    }
}

/// The elements of `#_RIGHT_OBJECT_` that this server heeds, with their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RightObject {
    /// The list of users.
    User = 0,
    /// Users' passwords and other properties.
    Password = 1,
    /// The list of groups.
    Group = 2,
    /// Databases.
    Database = 3,
    /// Cubes.
    Cube = 4,
    /// Dimensions.
    Dimension = 5,
    /// Elements, and their attributes.
    Element = 6,
    /// Cells.
    CellData = 7,
    /// `System`, roles, memberships and the rights cubes.
    Rights = 8,
    /// Saving, loading, configuring and stopping.
    System = 9,
    /// Writing past the supervision server.
    EventProcessor = 10,
    /// Stored subsets and views.
    SubsetView = 11,
    /// Dimensions and cubes of type 3.
    UserInfo = 12,
    /// Rules.
    Rule = 13,
    /// `/cell/drillthrough`.
    Drillthrough = 20,
}
