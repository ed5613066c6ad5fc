//! The one tokio runtime that all servers of a process share.

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// Each open connection has a thread of the blocking pool.
const MOST_THREADS: usize = 16_384;

/// Small enough that a thousand connections fit under a cap on address space.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 2 << 20 } else { 512 << 10 };

/// Being separate from any runtime of the caller's, it works from sync and async code alike.
pub fn shared() -> io::Result<&'static Runtime> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).max_blocking_threads(MOST_THREADS);
        builder.thread_name("palomino").thread_stack_size(STACK_BYTES).enable_all().build()
    });
    RUNTIME.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

/// Waits for Ctrl-C or `SIGTERM`.
pub async fn signal() -> io::Result<()> {
    #[cfg(unix)]
    let mut stop = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut stop = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = stop.recv() => Ok(()),
    }
}

/// Makes a write past the limit on file size (`ulimit -f`) fail, instead of ending the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    let _context = shared()?.enter();
    #[cfg(unix)]
    drop(tokio::signal::unix::signal(tokio::signal::unix::SignalKind::from_raw(libc::SIGXFSZ))?);
    Ok(())
}
