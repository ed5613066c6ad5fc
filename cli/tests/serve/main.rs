//! `palomino serve` as a process: killed, short of disk and memory, and driven to its limits.
//!
//! With `PALOMINO_FULL=1` the tests run at full size, which takes ten minutes in a release build.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "these helpers serve tests")]

mod access;
mod full_disk;
mod hierarchies;
mod kills;
mod limits;
mod process;
mod soak;

/// The first value, or at full size the second.
fn sized<T>(quick: T, full: T) -> T {
    if std::env::var_os("PALOMINO_FULL").is_some() { full } else { quick }
}

fn join(count: usize, separator: &str, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}
