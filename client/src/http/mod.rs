//! Blocking HTTP and HTTPS to one server, over a pool of kept connections.

mod connection;
mod tls;

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hyper::body::Bytes;
use hyper::{Request, Uri, header};
use tokio_rustls::TlsConnector;

use crate::{Error, Reply, Result};
use connection::Connection;

const DEFAULT_PORT: u16 = 7777;

/// Where a server listens.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    secure: bool,
    authority: String,
    host: String,
    port: u16,
    /// The path under which a proxy serves Palo's calls.
    prefix: String,
}

impl Address {
    /// Reads a URL. Without a scheme it is `http`, on Palo's own port unless one is given.
    pub(crate) fn parse(url: &str) -> Result<Self> {
        if url.contains('@') {
            let message = "the URL must not hold a login: give the user and password separately";
            return Err(Error::Options(message.to_owned()));
        }
        let wrong = || Error::Options(format!("'{url}' is not a URL such as http://host:7777"));
        let uri: Uri = url.trim().parse().map_err(|_| wrong())?;
        let (secure, default_port) = match uri.scheme_str() {
            None => (false, DEFAULT_PORT),
            Some("http") => (false, 80),
            Some("https") => (true, 443),
            Some(_) => return Err(wrong()),
        };
        let authority = uri.authority().filter(|it| !it.host().is_empty()).ok_or_else(wrong)?;
        let port = match authority.as_str().strip_prefix(authority.host()) {
            Some("") => default_port,
            _ => authority.port_u16().ok_or_else(wrong)?,
        };
        Ok(Self {
            secure,
            authority: match uri.scheme() {
                Some(_) => authority.to_string(),
                None => format!("{}:{port}", authority.host()),
            },
            host: authority.host().trim_matches(['[', ']']).to_owned(),
            port,
            prefix: uri.path().trim_end_matches('/').to_owned(),
        })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host.eq_ignore_ascii_case("localhost")
            || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    fn url(&self) -> String {
        let scheme = if self.secure { "https" } else { "http" };
        format!("{scheme}://{}{}", self.authority, self.prefix)
    }
}

pub(crate) struct Transport {
    pub(crate) url: String,
    address: Address,
    tls: Option<TlsConnector>,
    idle: Mutex<Vec<Connection>>,
}

impl Transport {
    pub(crate) fn new(address: Address, ca_file: Option<&Path>) -> Result<Self> {
        let tls = address.secure.then(|| tls::connector(ca_file)).transpose()?;
        Ok(Self { url: address.url(), address, tls, idle: Mutex::default() })
    }

    /// Sends one form, once, and returns the reply whatever its status.
    pub(crate) fn post(&self, path: &str, form: Vec<u8>, timeout: Duration) -> Result<Reply> {
        self.send("POST", path, form, timeout)
    }

    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        form: Vec<u8>,
        timeout: Duration,
    ) -> Result<Reply> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.address.prefix))
            .header(header::HOST, &self.address.authority)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(header::CONTENT_LENGTH, form.len())
            .body(Bytes::from(form).into())
            .map_err(|_| Error::Options(format!("'{path}' is not the path of a call")))?;
        outside_any_runtime(|| {
            let unreachable = |cause| Error::Unreachable { url: self.url.clone(), cause };
            let mut connection = self.connection(timeout).map_err(unreachable)?;
            let reply = connection.exchange(request, timeout).map_err(|cause| Error::NoReply {
                url: self.url.clone(),
                // A query may hold a session.
                path: path.split('?').next().unwrap_or(path).to_owned(),
                cause,
            })?;
            self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(connection);
            Ok(reply)
        })
    }

    fn connection(&self, timeout: Duration) -> std::io::Result<Connection> {
        let take_idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        while let Some(mut connection) = take_idle() {
            if connection.is_open() {
                return Ok(connection);
            }
        }
        Connection::open(&self.address, self.tls.as_ref(), timeout)
    }
}

/// Tokio refuses to block inside a runtime, so an async caller's request gets a thread.
fn outside_any_runtime<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if tokio::runtime::Handle::try_current().is_err() {
        return work();
    }
    std::thread::scope(|scope| crate::join(scope.spawn(work)))
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn urls_are_read_as_people_type_them() {
        for (typed, url, port, loopback) in [
            ("localhost", "http://localhost:7777", 7777, true),
            ("[::1]:8000", "http://[::1]:8000", 8000, true),
            ("https://olap.example/palo/", "https://olap.example/palo", 443, false),
            ("http://127.0.0.1.example", "http://127.0.0.1.example", 80, false),
        ] {
            let address = Address::parse(typed).unwrap();
            assert_eq!(
                (address.url().as_str(), address.port, address.is_loopback()),
                (url, port, loopback)
            );
        }
        for typed in ["", "ftp://x", "http://x:99999", "http://me:secret@x"] {
            assert!(!Address::parse(typed).unwrap_err().to_string().contains("secret"));
        }
    }
}
