//! The one tokio runtime that all servers of a process share.

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// Each open connection has a thread of the blocking pool.
const MOST_THREADS: usize = 16_384;

/// Being separate from any runtime of the caller's, it works from sync and async code alike.
pub fn shared() -> io::Result<&'static Runtime> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).max_blocking_threads(MOST_THREADS);
        builder.thread_name("palomino").enable_all().build()
    });
    RUNTIME.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}

/// Blocks until the process is asked to stop, by Ctrl-C or `SIGTERM`.
pub fn wait_for_signal() -> io::Result<()> {
    shared()?.block_on(signal())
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
