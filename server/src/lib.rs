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
pub mod control;
mod cores;
mod demo;
mod door;
#[doc(hidden)]
pub mod fuzzing;
mod http;
mod limits;
mod origins;
mod runtime;
mod sessions;
mod start;
mod storage;
mod store;
mod web;

use std::io;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use palomino_engine::Model;

pub use http::Listening;
pub use limits::Limits;
pub use storage::{Durability, ImportError, StorageError};

use crate::sessions::Sessions;
use crate::store::Store;

/// How a server starts.
#[derive(Clone)]
pub struct Config {
    /// Whether an empty store gets the `Demo` database, with its `Sales` cube.
    pub demo: bool,
    /// The password of the user `admin`, if it is not `admin`.
    pub admin_password: Option<String>,
    /// How long a session may be idle; zero for no limit.
    pub session_timeout: Duration,
    /// Palo's database folders, data directories or backups, which an empty store takes in.
    pub import: Vec<PathBuf>,
    /// Whether an imported cube whose cells cannot be read is left empty, instead of refused.
    pub allow_empty_cubes: bool,
    /// The limits on connections.
    pub limits: Limits,
    /// The folder that keeps the databases. Without one they end with the server.
    pub data_dir: Option<PathBuf>,
    /// What a change in the data folder survives, once it is acknowledged.
    pub sync: Durability,
    /// Whether a reset or a restored snapshot may discard what the data folder holds.
    pub allow_reset: bool,
    /// Whether to refuse calls that would kill a real Palo or corrupt its data.
    pub strict: bool,
    /// The origins, such as `https://example.com`, whose web pages may use the server.
    pub cors: Vec<String>,
}

impl Default for Config {
    /// As a new Palo: only `System` and `Config`, and sessions of five minutes.
    fn default() -> Self {
        Self {
            demo: false,
            admin_password: None,
            session_timeout: Duration::from_mins(5),
            import: Vec::new(),
            allow_empty_cubes: false,
            limits: Limits::default(),
            data_dir: None,
            sync: Durability::Always,
            allow_reset: false,
            strict: false,
            cors: Vec::new(),
        }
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
    /// The data folder cannot be used.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// Palo's files cannot be read.
    #[error(transparent)]
    Import(#[from] ImportError),
}

/// A server's databases and sessions. Clones are handles on the same server.
#[derive(Clone)]
pub struct Server {
    shared: Arc<Shared>,
    resumed: bool,
}

/// What all connections of a server share.
struct Shared {
    store: Store,
    backups: storage::Backups,
    limits: Limits,
    sessions: Sessions,
    control: control::State,
    door: door::Door,
    origins: origins::Origins,
    /// Turns true at `/server/shutdown`.
    shutdown: tokio::sync::watch::Sender<bool>,
}

impl Server {
    /// Answers on a bound socket, in the background, until the result is dropped.
    ///
    /// It may be called from sync or async code, and for several sockets. An address other
    /// than loopback is refused while `admin` has its default password.
    pub fn listen(&self, listener: TcpListener) -> Result<Listening, Error> {
        self.shared.door.open_on(listener.local_addr()?.ip(), &self.model())?;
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

    /// Puts another model in the place of the current one, in one step that no call sees half of.
    ///
    /// With a data folder, the new model is on the disk when this returns.
    pub fn replace_model(&self, model: &Model) -> palomino_protocol::Result<()> {
        let store = &self.shared.store;
        store.with_everything(|current| store.replace(model.succeeding(current)?)).map(drop)
    }

    /// Whether the data folder held databases or changes, so that nothing was seeded or imported.
    pub fn resumed(&self) -> bool {
        self.resumed
    }
}
