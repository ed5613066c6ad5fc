//! Accepting connections and speaking HTTP on them.
//!
//! Each busy connection is served on a thread of its own, over a blocking socket. So a long
//! call holds up no other connection, and a short one costs one read and one write.

mod adapter;
mod client;
mod connection;
mod eager;
mod link;
mod parameters;

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use dashmap::DashMap;
use palomino_protocol::ErrorCode;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::task::JoinHandle;

use crate::{Shared, runtime};
use client::Client;
pub(crate) use connection::serve;
use link::Link;

/// How long calls that are under way get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);

/// How long to wait when a connection cannot be accepted, as for lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// With the usual 128, some of many clients that connect at once would wait a second to retry.
const BACKLOG: i32 = 4096;

type Links = DashMap<SocketAddr, Arc<Link>>;

/// A socket on which a server answers. Dropping it lets running calls finish and closes everything.
#[derive(Debug)]
#[must_use = "the server stops answering when this is dropped"]
pub struct Listening {
    address: SocketAddr,
    accepting: JoinHandle<()>,
    links: Arc<Links>,
    /// These disconnect when the listener, and when the last connection, is gone.
    closed: Mutex<[mpsc::Receiver<()>; 2]>,
}

impl Listening {
    pub(crate) fn start(shared: Arc<Shared>, listener: TcpListener) -> io::Result<Self> {
        let runtime = runtime::shared()?;
        let _context = runtime.enter();
        listener.set_nonblocking(true)?;
        socket2::SockRef::from(&listener).listen(BACKLOG)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let (address, links) = (listener.local_addr()?, Arc::<Links>::default());
        let ((listening, unlistened), (serving, unserved)) = (mpsc::channel(), mpsc::channel());
        let acceptor = Acceptor {
            listener,
            shared,
            links: links.clone(),
            pool: Arc::default(),
            serving,
            _listening: listening,
        };
        let accepting = runtime.spawn(acceptor.run());
        Ok(Self { address, accepting, links, closed: Mutex::new([unlistened, unserved]) })
    }

    /// The address and port of the socket.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL for clients.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.accepting.abort();
        for (closed, how) in self.closed.get_mut().iter().zip([Shutdown::Read, Shutdown::Both]) {
            let _ = closed.recv_timeout(GRACE);
            for link in self.links.iter() {
                link.shutdown(how);
            }
        }
    }
}

struct Acceptor {
    listener: tokio::net::TcpListener,
    shared: Arc<Shared>,
    links: Arc<Links>,
    pool: Arc<AtomicUsize>,
    serving: mpsc::Sender<()>,
    _listening: mpsc::Sender<()>,
}

impl Acceptor {
    async fn run(self) {
        loop {
            if let Err(error) = self.accept().await {
                tracing::warn!(%error, "cannot accept a connection");
                // The system's limit on open files may be lower than ours.
                if error.raw_os_error() == Some(libc::EMFILE) {
                    self.evict_idlest();
                }
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }

    async fn accept(&self) -> io::Result<()> {
        let (socket, peer) = self.listener.accept().await?;
        let limits = self.shared.limits;
        if self.links.len() >= limits.connections && !self.evict_idlest() {
            tokio::spawn(turn_away(socket, limits.connections));
            return Ok(());
        }
        let link = Arc::new(Link::new(socket.into_std()?, limits, self.pool.clone())?);
        self.links.insert(peer, link.clone());
        let (shared, links) = (self.shared.clone(), self.links.clone());
        Arc::new(Client { shared, link, peer, links, _serving: self.serving.clone() }).start();
        Ok(())
    }

    /// Closes the connection that has been idle for longest, if any is idle.
    fn evict_idlest(&self) -> bool {
        let idle = self.links.iter().filter_map(|link| Some((link.idle_since()?, *link.key())));
        let mut idle: Vec<_> = idle.collect();
        idle.sort_unstable();
        idle.iter().any(|(_, peer)| self.links.remove_if(peer, |_, link| link.evict()).is_some())
    }
}

/// Answers with a refusal, whatever the client sends, and needs no thread for it.
async fn turn_away(mut socket: tokio::net::TcpStream, most: usize) {
    let message = format!("all {most} connections of the server are busy; try again");
    let refusal = link::reply(&ErrorCode::TooManyCells.because(message));
    let answer = async {
        socket.write_all(&refusal).await?;
        socket.shutdown().await?;
        tokio::io::copy(&mut socket, &mut tokio::io::sink()).await
    };
    let _ = tokio::time::timeout(Duration::from_secs(1), answer).await;
}
