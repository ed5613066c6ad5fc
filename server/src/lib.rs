//! An in-memory OLAP server that speaks the HTTP protocol of Palo 5.1.
//!
//! ```
//! use std::io::{BufRead, BufReader, Write};
//! use std::net::{TcpListener, TcpStream};
//!
//! use palomino_server::{Config, Server};
//!
//! let server = Server::new(Config { demo: true, ..Config::default() })?;
//! let listening = server.listen(TcpListener::bind("127.0.0.1:0")?)?;
//!
//! let mut socket = TcpStream::connect(listening.address())?;
//! socket.write_all(b"GET /server/info HTTP/1.1\r\n\r\n")?;
//! assert_eq!(BufReader::new(socket).lines().next().transpose()?.as_deref(), Some("HTTP/1.1 200 OK"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod api;
mod demo;
mod http;
mod runtime;
mod sessions;
mod store;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use palomino_engine::{Change, Model};

pub use http::Listening;
pub use runtime::wait_for_signal;

use crate::sessions::Sessions;
use crate::store::Store;

/// How a server starts.
#[derive(Clone)]
pub struct Config {
    /// Whether to hold the `Demo` database, with its `Sales` cube.
    pub demo: bool,
    /// The password of the user `admin`, if it is not `admin`.
    pub admin_password: Option<String>,
    /// How long a session may be idle; zero for no limit.
    pub session_timeout: Duration,
}

impl Default for Config {
    /// As a new Palo: only `System` and `Config`, and sessions of five minutes.
    fn default() -> Self {
        Self { demo: false, admin_password: None, session_timeout: Duration::from_mins(5) }
    }
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused a socket, a thread or random numbers.
    #[error("cannot start the server: {0}")]
    Io(#[from] io::Error),
    /// The starting state could not be built.
    #[error("cannot set up the server's databases: {0}")]
    Model(#[from] palomino_protocol::Error),
}

/// A server's databases and sessions. Clones are handles on the same server.
#[derive(Clone)]
pub struct Server {
    shared: Arc<Shared>,
}

/// What all connections of a server share.
struct Shared {
    store: Store,
    sessions: Sessions,
    /// Turns true at `/server/shutdown`.
    shutdown: tokio::sync::watch::Sender<bool>,
}

impl Server {
    /// Sets up a server, which nobody can reach until it [listens](Self::listen).
    pub fn new(config: Config) -> Result<Self, Error> {
        let mut model = Model::new().with_tokens_after(getrandom::u32().map_err(io::Error::other)?);
        if let Some(password) = config.admin_password {
            model = model.apply(&Change::set_password(Model::ADMIN, &password))?;
        }
        if config.demo {
            model = demo::add_to(&model)?;
        }
        let sessions = Sessions::new(config.session_timeout);
        Ok(Self {
            shared: Arc::new(Shared {
                store: Store::new(model),
                sessions,
                shutdown: tokio::sync::watch::Sender::new(false),
            }),
        })
    }

    /// Answers on a bound socket, in the background, until the result is dropped.
    ///
    /// It may be called from sync or async code, and for several sockets.
    pub fn listen(&self, listener: TcpListener) -> Result<Listening, Error> {
        Ok(Listening::start(self.shared.clone(), listener)?)
    }

    /// Blocks until `/server/shutdown` is called, or Ctrl-C or `SIGTERM` arrives.
    pub fn wait_for_shutdown(&self) -> io::Result<()> {
        let mut shutdown = self.shared.shutdown.subscribe();
        runtime::shared()?.block_on(async {
            tokio::select! {
                signalled = runtime::signal() => signalled,
                _ = shutdown.wait_for(|&called| called) => Ok(()),
            }
        })
    }

    /// The databases as they are now.
    pub fn model(&self) -> Arc<Model> {
        self.shared.store.model()
    }
}
