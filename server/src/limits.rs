//! The sizes past which the server refuses. `docs/server.md` lists them with the engine's.

use std::time::Duration;

/// The head of a request, URL included; and again its body.
pub const REQUEST_BYTES: u64 = 64 << 20;

/// What one request may hold without drawing on [`Limits::pooled_request_bytes`].
pub const FREE_REQUEST_BYTES: usize = 256 << 10;

/// The headers of one request.
pub const HEADERS: usize = 100;

/// The size of all headers of one request.
pub const HEADER_BYTES: usize = 64 << 10;

/// The parameters of one request.
pub const PARAMETERS: usize = 10_000;

/// The paths, values, elements or children in one parameter.
pub const ITEMS_PER_LIST: usize = 2_000_000;

/// The ids in all paths of one request.
pub const IDS_PER_REQUEST: usize = 32_000_000;

/// The rows of a reply that lists cells.
pub const REPLY_BYTES: usize = 200 << 20;

/// The cells in one block of an export.
pub const CELLS_PER_EXPORT: usize = 5_000_000;

/// A request earns a second beyond [`Limits::patience`] for each so many bytes.
pub const SLOWEST_BYTES_PER_SECOND: usize = 8 << 10;

/// The sum of the unpacked sizes of the files in a zip.
pub const UNPACKED_ZIP_BYTES: u64 = 1 << 30;

/// One row of one of Palo's files.
pub const IMPORTED_ROW_BYTES: u64 = 32 << 20;

/// The element ids, in use or not, of all dimensions of an imported database.
pub const IMPORTED_ELEMENT_IDS: u64 = 500_000_000;

/// The limits on each socket that a server listens on.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The open connections. At this many, a new one takes the place of the one idle for longest.
    pub connections: usize,
    /// How long a request that has begun, or a reply, may stall.
    pub patience: Duration,
    /// What all requests under way may hold, beyond the first 256 KiB of each.
    pub pooled_request_bytes: usize,
}

impl Default for Limits {
    /// Connections stay within the 1,024 open files that most systems allow a process.
    fn default() -> Self {
        Self {
            connections: 1000,
            patience: Duration::from_secs(30),
            pooled_request_bytes: 256 << 20,
        }
    }
}
