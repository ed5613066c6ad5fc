//! A connection's thread. An idle connection gives it up, since each holds megabytes.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::{Link, Links, serve};
use crate::{Shared, runtime};

/// A connection keeps its thread through a pause of this length, which spares it a hand-over.
const REST_AFTER: Duration = Duration::from_millis(250);

/// Past so many threads, it keeps it for a much shorter one.
const CROWD: usize = 64;
const REST_IN_A_CROWD_AFTER: Duration = Duration::from_millis(20);

const STACK_BYTES: usize = if cfg!(debug_assertions) { 2 << 20 } else { 512 << 10 };

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// An open connection. Dropping it closes it.
pub struct Client {
    pub shared: Arc<Shared>,
    pub link: Arc<Link>,
    pub peer: SocketAddr,
    pub links: Arc<Links>,
    /// Dropped last, since whoever waits for the last connection may want the data folder next.
    pub _serving: mpsc::Sender<()>,
}

impl Client {
    pub fn start(self: Arc<Self>) {
        let (client, thread) = (self.clone(), thread::Builder::new().stack_size(STACK_BYTES));
        if let Err(error) = thread.spawn(move || client.run()) {
            tracing::warn!(%error, "cannot start a thread for a connection");
            self.link.refuse("the system has no room for another connection; try again");
            self.link.close();
        }
    }

    fn run(self: Arc<Self>) {
        let crowded = THREADS.fetch_add(1, Relaxed) >= CROWD;
        let pause = if crowded { REST_IN_A_CROWD_AFTER } else { REST_AFTER };
        self.link.wake(cfg!(unix).then_some(pause));
        let served = serve(&self.shared, &*self.link);
        THREADS.fetch_sub(1, Relaxed);
        match served.and_then(|()| runtime::shared()) {
            Ok(runtime) if self.link.is_resting() => return drop(runtime.spawn(self.rest())),
            Ok(_) => {}
            Err(error) => tracing::debug!(peer = %self.peer, %error, "a connection broke off"),
        }
        self.link.close();
        self.link.linger();
    }

    async fn rest(self: Arc<Self>) {
        if self.link.readable().await.is_ok() {
            self.start();
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.links.remove_if(&self.peer, |_, listed| Arc::ptr_eq(listed, &self.link));
    }
}
