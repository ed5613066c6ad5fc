//! A server of one's own, on a free port.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use palomino_client::Client;
use palomino_server::control::Control;
use palomino_server::{Config, Error, Listening, Server};

/// Why a server with a model could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The server itself could not.
    #[error(transparent)]
    Server(#[from] Error),
    /// The model could not be created.
    #[error(transparent)]
    Seed(#[from] palomino_client::Error),
}

/// A private server on a free loopback port, with the login `admin`/`admin`. It stops on drop.
pub struct TestServer {
    listening: Listening,
    server: Server,
    password: String,
}

impl TestServer {
    /// Starts a server that holds what a new Palo holds.
    pub fn start() -> Result<Self, Error> {
        Self::with(Config::default())
    }

    /// Starts a server that holds the `Demo` database.
    pub fn demo() -> Result<Self, Error> {
        Self::with(Config { demo: true, ..Config::default() })
    }

    /// Starts a server with these settings.
    pub fn with(config: Config) -> Result<Self, Error> {
        let password = password(&config);
        Self::open(Server::new(config)?, password)
    }

    /// Starts a server that `seed` fills first, as `admin`. A reset goes back to what it made.
    pub fn seeded(
        config: Config,
        seed: impl FnOnce(&Client) -> palomino_client::Result<()>,
    ) -> Result<Self, StartError> {
        let password = password(&config);
        let server = Server::seeded(config, |server| {
            let seeding = Self::open(server.clone(), password.clone())?;
            seed(&seeding.client()?).map_err(StartError::Seed)
        })?;
        Ok(Self::open(server, password)?)
    }

    fn open(server: Server, password: String) -> Result<Self, Error> {
        let listening = server.listen(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?)?;
        Ok(Self { listening, server, password })
    }

    /// A new session of `admin`.
    pub fn client(&self) -> palomino_client::Result<Client> {
        Client::connect(&self.url(), "admin", &self.password)
    }

    /// Resets, snapshots, the request log, warnings and faults.
    pub fn control(&self) -> Control<'_> {
        self.server.control()
    }

    /// The URL for clients, such as `http://127.0.0.1:49152`.
    pub fn url(&self) -> String {
        self.listening.url()
    }

    /// The address and port.
    pub fn address(&self) -> SocketAddr {
        self.listening.address()
    }

    /// The server itself.
    pub fn server(&self) -> &Server {
        &self.server
    }
}

impl Drop for TestServer {
    /// A call that a fault delays would hold the stop up.
    fn drop(&mut self) {
        self.control().clear_faults();
    }
}

fn password(config: &Config) -> String {
    config.admin_password.as_deref().filter(|it| !it.is_empty()).unwrap_or("admin").to_owned()
}
