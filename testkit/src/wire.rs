//! A bare connection that sends exact bytes and keeps a reply's exact head.
//!
//! Palo's clients depend on details that HTTP libraries hide, such as the case of header names.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use palomino_protocol::{Query, password_digest};

const PATIENCE: Duration = Duration::from_mins(1);

/// One TCP connection to a server.
#[derive(Debug)]
pub struct Wire(BufReader<TcpStream>);

/// A reply as it was sent.
#[derive(Clone, Debug, Default)]
pub struct RawReply {
    /// The status line and the headers, each ending in CRLF, and the empty line.
    pub head: String,
    /// The rows.
    pub body: String,
}

impl RawReply {
    /// The HTTP status, or 0 if there is none.
    pub fn status(&self) -> u16 {
        self.head.split(' ').nth(1).and_then(|status| status.parse().ok()).unwrap_or(0)
    }

    /// The value of the header with exactly this spelling.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl Wire {
    /// Connects.
    pub fn open(address: SocketAddr) -> io::Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        Ok(Self(BufReader::new(socket)))
    }

    /// Sends bytes, which need not be a whole request.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.get_mut().write_all(bytes)
    }

    /// Reads one reply.
    pub fn receive(&mut self) -> io::Result<RawReply> {
        let mut reply = RawReply::default();
        while !reply.head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut reply.head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = reply.header("Content-Length").and_then(|length| length.parse().ok());
        let mut body = Vec::new();
        (&mut self.0).take(length.unwrap_or(0)).read_to_end(&mut body)?;
        if (body.len() as u64) < length.unwrap_or(0) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        reply.body = String::from_utf8_lossy(&body).into_owned();
        Ok(reply)
    }

    /// Sends a whole request and reads its reply.
    pub fn exchange(&mut self, request: &[u8]) -> io::Result<RawReply> {
        self.send(request)?;
        self.receive()
    }

    /// Sends a GET with no headers. The target goes out as it is.
    pub fn get(&mut self, target: &str) -> io::Result<RawReply> {
        self.exchange(format!("GET {target} HTTP/1.1\r\n\r\n").as_bytes())
    }

    /// Logs in, and returns the session id if that succeeded.
    pub fn login(&mut self, user: &str, password: &str) -> io::Result<Option<String>> {
        let query =
            Query::new().text("user", user).text("password", &password_digest(password.as_bytes()));
        let reply =
            self.get(&format!("/server/login?{}", String::from_utf8_lossy(query.as_bytes())))?;
        Ok(reply.body.split(';').next().filter(|_| reply.status() == 200).map(str::to_owned))
    }
}
