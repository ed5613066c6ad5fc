//! A server of one's own, on a free port.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use palomino_server::{Config, Error, Listening, Server};

/// A private server on a free loopback port, with the login `admin`/`admin`. It stops on drop.
pub struct TestServer {
    listening: Listening,
    server: Server,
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
        let server = Server::new(config)?;
        Ok(Self { listening: server.listen(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?)?, server })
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
