//! Accepting connections and speaking HTTP on them.
//!
//! Each connection is served on a thread of tokio's blocking pool, over a blocking socket. So a long
//! call holds up no other connection, and a short one costs one read and one write.

mod adapter;
mod connection;

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use dashmap::DashMap;
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::{Shared, runtime};

/// How long calls that are under way get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);

/// How long to wait when a connection cannot be accepted, as for lack of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Sockets = DashMap<SocketAddr, Arc<TcpStream>>;

/// A socket on which a server answers. Dropping it lets running calls finish and closes everything.
#[derive(Debug)]
#[must_use = "the server stops answering when this is dropped"]
pub struct Listening {
    address: SocketAddr,
    accepting: JoinHandle<()>,
    sockets: Arc<Sockets>,
    /// These disconnect when the listener, and when the last connection, is gone.
    closed: Mutex<[mpsc::Receiver<()>; 2]>,
}

impl Listening {
    pub(crate) fn start(shared: Arc<Shared>, listener: TcpListener) -> io::Result<Self> {
        let runtime = runtime::shared()?;
        let _context = runtime.enter();
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let (address, sockets) = (listener.local_addr()?, Arc::<Sockets>::default());
        let ((listening, unlistened), (serving, unserved)) = (mpsc::channel(), mpsc::channel());
        let acceptor =
            Acceptor { listener, shared, sockets: sockets.clone(), serving, _listening: listening };
        let accepting = runtime.spawn(acceptor.run());
        Ok(Self { address, accepting, sockets, closed: Mutex::new([unlistened, unserved]) })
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
            for socket in self.sockets.iter() {
                let _ = socket.shutdown(how);
            }
        }
    }
}

struct Acceptor {
    listener: tokio::net::TcpListener,
    shared: Arc<Shared>,
    sockets: Arc<Sockets>,
    serving: mpsc::Sender<()>,
    _listening: mpsc::Sender<()>,
}

impl Acceptor {
    async fn run(self) {
        loop {
            if let Err(error) = self.accept().await {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }

    async fn accept(&self) -> io::Result<()> {
        let (socket, peer) = self.listener.accept().await?;
        let socket = Arc::new(socket.into_std()?);
        self.sockets.insert(peer, socket.clone());
        let (shared, sockets, serving) =
            (self.shared.clone(), self.sockets.clone(), self.serving.clone());
        tokio::task::spawn_blocking(move || {
            let _serving = serving;
            if let Err(error) = connection::serve(&shared, &socket) {
                tracing::debug!(%peer, %error, "a connection broke off");
            }
            sockets.remove_if(&peer, |_, listed| Arc::ptr_eq(listed, &socket));
        });
        Ok(())
    }
}
