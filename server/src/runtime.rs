//! The one tokio runtime that all servers of a process share.

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// Being separate from any runtime of the caller's, it works from sync and async code alike.
pub fn shared() -> io::Result<&'static Runtime> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        Builder::new_multi_thread().worker_threads(1).thread_name("palomino").enable_all().build()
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
