//! Copying and comparing databases between any two servers, over the protocol alone.
//!
//! Everything is matched by name, since ids differ from server to server. A database is its
//! dimensions, cubes and rules, and the cells of all its cubes, those for attributes, rights,
//! subsets and settings included. Users, groups and `#_GROUP_DATABASE_DATA` belong to the server.
//!
//! ```
//! use palomino_testkit::TestServer;
//! use palomino_testkit::transfer::{CopyOptions, DiffOptions, copy, diff};
//!
//! let (here, there) = (TestServer::demo()?, TestServer::start()?);
//! let demo = here.client()?.database("Demo")?;
//! let copied = copy(&demo, &there.client()?, &CopyOptions::default())?;
//!
//! let mut differences = Vec::new();
//! diff(&demo, &copied.database, &DiffOptions::default(), |it| Ok(differences.push(it)))?;
//! assert_eq!(differences, []);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod copy;
mod diff;
mod elements;
mod outline;

pub use copy::{Copied, CopyOptions, copy};
pub use diff::{DiffOptions, Difference, diff};
pub use outline::Slice;

/// Runs two pieces of work at once, as when each waits for another server.
fn both<A: Send, B>(one: impl FnOnce() -> A + Send, other: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (one, other) = (scope.spawn(one), other());
        (one.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), other)
    })
}
