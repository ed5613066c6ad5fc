//! The small enumerations of the protocol, and the value of a cell.

use serde::{Deserialize, Serialize};

macro_rules! wire_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $number:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            /// The variant with this number on the wire.
            pub fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The number on the wire.
            pub fn number(self) -> u32 {
                match self {
                    $(Self::$variant => $number,)*
                }
            }
        }
    };
}

wire_enum! {
    /// What a database, dimension or cube is for.
    ObjectType {
        /// Holds a user's model.
        #[default]
        Normal = 0,
        /// Holds users, rights or settings.
        System = 1,
        /// Holds the attributes of a dimension, or the properties of a cube's cells.
        Attribute = 2,
        /// Holds an application's own settings; listed only on request.
        UserInfo = 3,
        /// Shows the state of the server, and cannot be changed.
        Virtual = 4,
    }
}

wire_enum! {
    /// The type of an element.
    ElementType {
        /// A leaf whose cells hold numbers.
        #[default]
        Numeric = 1,
        /// A leaf whose cells hold text.
        Text = 2,
        /// An element with children.
        Consolidated = 4,
    }
}

wire_enum! {
    /// How a number written to a consolidated cell reaches the base cells under it.
    SplashMode {
        /// The write is refused.
        Disable = 0,
        /// The base cells are scaled, or filled evenly, so that the total reads the number.
        #[default]
        Default = 1,
        /// The number is added to each base cell.
        Add = 2,
        /// Each base cell is set to the number.
        Set = 3,
    }
}

wire_enum! {
    /// Whether a database or cube is in memory, and whether it changed since it was saved.
    Status {
        /// Not usable until it is loaded.
        Unloaded = 0,
        /// Usable, and unchanged since it was saved.
        #[default]
        Saved = 1,
        /// Usable, and changed since it was saved.
        Changed = 2,
    }
}

/// What a cell holds. Writing 0 or the empty text empties the cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// The value of a numeric cell.
    Number(f64),
    /// The value of a text cell.
    Text(String),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => formatter.pad(&crate::number::format(*number)),
            Self::Text(text) => formatter.pad(text),
        }
    }
}
