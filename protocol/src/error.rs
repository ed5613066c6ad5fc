//! Palo's error codes, and the error that a call ends in.

use crate::{MalformedRow, Row, RowWriter};

/// The result of anything that can fail with a Palo error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refused call: one of Palo's codes, and a message that names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (Palo error {}: {})", code.number(), code.description())]
pub struct Error {
    /// What kind of refusal this is.
    pub code: ErrorCode,
    /// Free text for people.
    pub message: String,
}

impl Error {
    /// Writes the row that is the body of a failed call.
    pub fn write(&self, out: &mut RowWriter) {
        out.integer(self.code.number()).text(self.code.description()).text(&self.message).end();
    }

    /// Reads the row that is the body of a failed call.
    pub fn read(mut row: Row<'_>) -> Result<Self, MalformedRow> {
        let code = ErrorCode::from_number(row.integer()?);
        let description = row.text()?;
        let message = row.text().ok().filter(|text| !text.is_empty()).unwrap_or(description);
        Ok(code.because(message))
    }
}

impl ErrorCode {
    /// An error with this code and the given message.
    #[cold]
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

macro_rules! error_codes {
    ($($name:ident = $number:literal, $description:literal;)*) => {
        /// The error codes of Palo 5.1.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ErrorCode {
            $(#[doc = concat!(stringify!($number), ", `", $description, "`.")] $name,)*
            /// A code that has no name here.
            Other(u32),
        }

        impl ErrorCode {
            /// Every code that has a name here.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The code with this number on the wire.
            pub fn from_number(number: u32) -> Self {
                match number {
                    $($number => Self::$name,)*
                    other => Self::Other(other),
                }
            }

            /// The number on the wire.
            pub fn number(self) -> u32 {
                match self {
                    $(Self::$name => $number,)*
                    Self::Other(number) => number,
                }
            }

            /// The fixed text that follows the number, in Palo's own spelling.
            pub fn description(self) -> &'static str {
                match self {
                    $(Self::$name => $description,)*
                    Self::Other(_) => "unknown error",
                }
            }
        }
    };
}

error_codes! {
    Internal = 2, "internal error";
    IdNotFound = 1000, "identifier not found";
    AuthorizationFailed = 1004, "authorization failed";
    InvalidType = 1005, "invalid type";
    InvalidCoordinates = 1006, "invalid coordinates";
    ConversionFailed = 1007, "conversion failed";
    NotAuthorized = 1009, "not authorized for operation";
    WithinEvent = 1011, "already within event";
    NotWithinEvent = 1012, "not within event";
    InvalidPermission = 1013, "invalid permission entry";
    InvalidSession = 1015, "invalid session";
    MissingParameter = 1016, "missing parameter";
    ServerTokenOutdated = 1017, "server token outdated";
    InvalidSplashMode = 1018, "invalid splash mode";
    NotImplemented = 1021, "api call not implemented";
    GpuNotEnabled = 1025, "gpu server not enabled";
    InvalidString = 1026, "invalid string";
    InvalidAreaFunction = 1028, "invalid function";
    InvalidExpandType = 1029, "invalid expand type";
    InvalidCopyFunction = 1030, "invalid function";
    InvalidArea = 1031, "invalid area";
    ZipFailed = 1034, "zip operation failed";
    InvalidDatabaseName = 2000, "invalid database name";
    DatabaseNotFound = 2001, "database not found";
    DatabaseNotLoaded = 2002, "database not loaded";
    DatabaseNameInUse = 2005, "database name in use";
    DatabaseNotDeletable = 2006, "database is not deletable";
    DatabaseNotRenamable = 2007, "database in not renamable";
    DatabaseTokenOutdated = 2008, "database token outdated";
    InvalidDatabaseType = 2009, "invalid database type";
    DimensionNotFound = 3002, "dimension not found";
    InvalidDimensionName = 3003, "invalid dimension name";
    DimensionNotChangeable = 3004, "dimension is not changable";
    DimensionNameInUse = 3005, "dimension name in use";
    DimensionInUse = 3006, "dimension in use";
    DimensionNotDeletable = 3007, "dimension not deletable";
    DimensionNotRenamable = 3008, "dimension not renamable";
    DimensionTokenOutdated = 3009, "dimension token outdated";
    DimensionLocked = 3010, "dimension is locked";
    ElementExists = 4000, "element already exists";
    CircularReference = 4001, "cirular reference";
    ElementNameInUse = 4002, "element name in use";
    ElementNotFound = 4004, "element not found";
    InvalidElementName = 4006, "invalid element name";
    InvalidElementType = 4008, "invalid element type";
    InvalidPosition = 4009, "invalid element position";
    ElementNotDeletable = 4010, "element not deletable";
    ElementNotRenamable = 4011, "element not renamable";
    InvalidMode = 4013, "invalid mode";
    CubeNotFound = 5000, "cube not found";
    InvalidCubeName = 5001, "invalid cube name";
    CubeNotLoaded = 5002, "cube not loaded";
    CubeEmpty = 5003, "cube empty";
    SplashDisabled = 5005, "splash disabled";
    InvalidCopyValue = 5007, "invalid copy value";
    CubeNameInUse = 5008, "cube name in use";
    CubeNotDeletable = 5009, "cube is not deletable";
    CubeNotRenamable = 5010, "cube is not renamable";
    CubeTokenOutdated = 5011, "cube token outdated";
    SplashNotPossible = 5012, "splashing is not possible";
    LockNotFound = 5013, "cube lock not found";
    LockedByAnother = 5014, "wrong user for locked area";
    CannotLock = 5015, "could not create lock";
    BlockedByLock = 5016, "is blocked because of a locked area";
    GoalSeek = 5018, "goalseek error";
    SystemCube = 5019, "cube is system cube";
    InvalidWorkerOperation = 7001, "invalid worker operation";
    RuleSyntax = 8001, "parse error in rule";
    RuleNotFound = 8002, "rule not found";
    RuleCycle = 8003, "rule has circular reference";
    CommitFailed = 9002, "Commit failed.";
    LicensesNotSupported = 12008, "license API not supported";
    TooManyCells = 90001, "reached maximum cell count";
}
