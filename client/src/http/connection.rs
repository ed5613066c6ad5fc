//! One connection, driven by the thread that waits for its reply.

use std::io;
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::Request;
use hyper::body::Bytes;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;

use super::Address;
use crate::Reply;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Connection {
    sender: SendRequest<Full<Bytes>>,
    driver: Driver,
}

impl Connection {
    pub(super) fn open(
        address: &Address,
        tls: Option<&TlsConnector>,
        timeout: Duration,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let driver = Driver(Some(runtime));
        let sender = driver.run(timeout.min(CONNECT_TIMEOUT), async {
            let stream = TcpStream::connect((address.host.as_str(), address.port)).await?;
            stream.set_nodelay(true)?;
            let Some(tls) = tls else { return handshake(stream).await };
            let name = ServerName::try_from(address.host.clone()).map_err(io::Error::other)?;
            handshake(tls.connect(name, stream).await?).await
        })?;
        Ok(Self { sender, driver })
    }

    /// Notices a connection that the server closed while it was idle, before a write is risked.
    pub(super) fn is_open(&mut self) -> bool {
        let ready = self.driver.run(CONNECT_TIMEOUT, async {
            // The first turn polls the socket, and the second lets hyper act on it.
            tokio::task::yield_now().await;
            tokio::task::yield_now().await;
            self.sender.ready().await.map_err(plain)
        });
        ready.is_ok()
    }

    pub(super) fn exchange(
        &mut self,
        request: Request<Full<Bytes>>,
        timeout: Duration,
    ) -> io::Result<Reply> {
        self.driver.run(timeout, async {
            let (head, body) = self.sender.send_request(request).await.map_err(plain)?.into_parts();
            // Palo gives none of these: a proxy says that it lost touch with the server.
            if matches!(head.status.as_u16(), 502..=504) {
                return Err(io::Error::other(head.status.to_string()));
            }
            Ok(Reply::new(head, body.collect().await.map_err(plain)?.to_bytes().into()))
        })
    }
}

async fn handshake(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) -> io::Result<SendRequest<Full<Bytes>>> {
    // Palo ignores a body unless the header is spelt `Content-Length`.
    let handshake = http1::Builder::new().title_case_headers(true).handshake(TokioIo::new(stream));
    let (sender, connection) = handshake.await.map_err(plain)?;
    tokio::spawn(connection);
    Ok(sender)
}

#[allow(clippy::needless_pass_by_value, reason = "an argument of map_err")]
fn plain(error: hyper::Error) -> io::Error {
    let cause = std::error::Error::source(&error).map(ToString::to_string);
    io::Error::other(cause.unwrap_or_else(|| error.to_string()))
}

/// A runtime with no thread of its own, which may be dropped anywhere.
struct Driver(Option<Runtime>);

impl Driver {
    fn run<T>(
        &self,
        timeout: Duration,
        work: impl Future<Output = io::Result<T>>,
    ) -> io::Result<T> {
        let runtime = self.0.as_ref().ok_or(io::ErrorKind::NotConnected)?;
        let late =
            |_| io::Error::new(io::ErrorKind::TimedOut, format!("timed out after {timeout:?}"));
        runtime.block_on(async { tokio::time::timeout(timeout, work).await.map_err(late)? })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
