//! The allocator, and when it gives memory back to the system.

use std::time::Duration;
use std::{io, thread};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Long enough that the batches of a load reuse one another's pages.
const PAUSE: Duration = Duration::from_millis(600);

/// The allocator frees only while it is in use, so an idle server would keep its last load's peak.
pub fn keep_returning() -> io::Result<()> {
    let collect = || loop {
        thread::sleep(PAUSE);
        // Each thread has pages that only it can free.
        rayon::broadcast(|_| mimalloc::collect(true));
        mimalloc::collect(true);
    };
    thread::Builder::new().name("memory".into()).spawn(collect).map(drop)
}
