//! The differences between Palo's HTTP and hyper's, mended between the socket and hyper.
//!
//! - Palo's clients send URLs that are too long for hyper, and raw bytes that it refuses. So hyper is
//!   shown `/`, and the real target is handed over beside it.
//! - Palo heeds token headers only in upper case, which hyper cannot see. So the others are dropped.
//! - Palo keeps a connection open whatever the request says, and never sends `100 Continue`.
//! - Clients need `X-PALO-SV` where hyper writes `X-Palo-Sv`.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, IoSlice, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use hyper::rt::ReadBufCursor;
use palomino_protocol::{Error, ErrorCode, Result};

use crate::limits::{HEADER_BYTES, HEADERS, REQUEST_BYTES};

const TOKEN_PREFIX: &[u8] = b"X-PALO-";

/// The target of the request that hyper has just been shown, or why the request is refused.
#[derive(Default)]
pub struct Target(Cell<Option<Result<Vec<u8>>>>);

impl Target {
    pub fn take(&self) -> Result<Vec<u8>> {
        self.0.take().unwrap_or(Ok(Vec::new()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Client,
    /// A request has been read and no reply begun. Reading on would block for good.
    Server,
    Replying,
}

/// A blocking socket, as hyper's transport.
///
/// A read that is interrupted between two requests ends the connection for hyper, with nothing lost.
pub struct Adapter<'a, S> {
    socket: BufReader<S>,
    target: &'a Target,
    /// What hyper has yet to see of the current request.
    head: io::Cursor<Vec<u8>>,
    body_bytes: usize,
    turn: Turn,
    /// After a refusal there is no telling where the next request starts.
    refused: bool,
}

impl<'a, S: Read + Write> Adapter<'a, S> {
    pub fn new(socket: S, target: &'a Target) -> Self {
        let (socket, head) = (BufReader::with_capacity(1 << 16, socket), io::Cursor::default());
        Self { socket, target, head, body_bytes: 0, turn: Turn::Client, refused: false }
    }

    /// Reads the next request's head, and prepares the one for hyper. At the end, that is empty.
    fn next_request(&mut self) -> io::Result<()> {
        let mut head = std::mem::take(self.head.get_mut());
        head.clear();
        if self.request_begins()?
            && let Some(target) = self.rewrite_head(&mut head)?
        {
            if target.is_err() {
                (head, self.body_bytes, self.refused) = (b"GET / HTTP/1.1\r\n".to_vec(), 0, true);
            }
            head.extend_from_slice(b"\r\n");
            self.target.0.set(Some(target));
            (self.head, self.turn) = (io::Cursor::new(head), Turn::Server);
        }
        Ok(())
    }

    /// Skips the line ends that some clients send after a body.
    fn request_begins(&mut self) -> io::Result<bool> {
        loop {
            let bytes = match self.socket.fill_buf() {
                Ok([]) => return Ok(false),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(false),
                bytes => bytes?,
            };
            let (all, blank) = (bytes.len(), bytes.len() - bytes.trim_ascii_start().len());
            self.socket.consume(blank);
            if blank < all {
                return Ok(true);
            }
        }
    }

    fn rewrite_head(&mut self, head: &mut Vec<u8>) -> io::Result<Option<Result<Vec<u8>>>> {
        let mut socket = (&mut self.socket).take(REQUEST_BYTES);
        let (mut line, mut target, mut headers) = (Vec::new(), None, 0);
        loop {
            line.clear();
            socket.read_until(b'\n', &mut line)?;
            if !line.ends_with(b"\n") {
                return Ok((socket.limit() == 0).then(|| Err(too_large())));
            }
            match (line.trim_ascii_end(), &target) {
                ([], Some(_)) => return Ok(target.map(Ok)),
                (request_line, None) => {
                    let (method, rest) = split_at_first(b' ', request_line);
                    head.extend_from_slice(method);
                    head.extend_from_slice(b" / HTTP/1.1\r\n");
                    target = Some(split_at_first(b' ', rest).0.to_vec());
                }
                (header, Some(_)) => match inspect(header, &mut self.body_bytes) {
                    Ok(true) if headers == HEADERS || head.len() + line.len() > HEADER_BYTES => {
                        return Ok(Some(Err(too_many_headers())));
                    }
                    Ok(true) => {
                        headers += 1;
                        head.extend_from_slice(&line);
                    }
                    Ok(false) => {}
                    Err(error) => return Ok(Some(Err(error))),
                },
            }
        }
    }
}

/// Whether hyper should see this header. Notes the length of the body.
fn inspect(header: &[u8], body_bytes: &mut usize) -> Result<bool> {
    let (name, value) = split_at_first(b':', header);
    let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
    if is("transfer-encoding") {
        return Err(ErrorCode::MissingParameter
            .because("send the body with a Content-Length, not in chunks"));
    }
    if is("content-length") {
        let length = str::from_utf8(value.trim_ascii()).ok().and_then(|text| text.parse().ok());
        *body_bytes =
            length.filter(|&length| length as u64 <= REQUEST_BYTES).ok_or_else(too_large)?;
    }
    let unheeded_token = is_token(name) && name.iter().any(u8::is_ascii_lowercase);
    Ok(!(unheeded_token || is("connection") || is("expect")))
}

fn is_token(header: &[u8]) -> bool {
    header.get(..TOKEN_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(TOKEN_PREFIX))
}

fn split_at_first(separator: u8, text: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(separator, text).map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}

fn too_large() -> Error {
    let message =
        format!("a request has at most {} MiB; send smaller batches", REQUEST_BYTES >> 20);
    ErrorCode::TooManyCells.because(message)
}

fn too_many_headers() -> Error {
    let kib = HEADER_BYTES >> 10;
    ErrorCode::TooManyCells
        .because(format!("a request has at most {HEADERS} headers, of {kib} KiB in all"))
}

/// The head at the start of a reply, with its token headers in upper case.
fn mend_reply_head(reply: &[u8]) -> Vec<u8> {
    let length = memchr::memmem::find(reply, b"\r\n\r\n").unwrap_or(0);
    let mut head = reply[..length].to_vec();
    head.split_mut(|&byte| byte == b'\n')
        .filter(|line| is_token(line))
        .for_each(<[u8]>::make_ascii_uppercase);
    head
}

impl<S: Read + Write + Unpin> hyper::rt::Read for Adapter<'_, S> {
    fn poll_read(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        mut out: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        if this.head.fill_buf()?.is_empty() && this.body_bytes == 0 {
            match this.turn {
                Turn::Client if this.refused => {}
                Turn::Client => this.next_request()?,
                Turn::Server | Turn::Replying => return Poll::Pending,
            }
        }
        let head = this.head.fill_buf()?;
        if !head.is_empty() {
            let length = head.len().min(out.remaining());
            out.put_slice(&head[..length]);
            this.head.consume(length);
        } else if this.turn != Turn::Client {
            let body = match this.socket.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => this.socket.fill_buf(),
                body => body,
            }?;
            let length = body.len().min(out.remaining()).min(this.body_bytes);
            out.put_slice(&body[..length]);
            this.socket.consume(length);
            this.body_bytes -= length;
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: Read + Write + Unpin> hyper::rt::Write for Adapter<'_, S> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    /// Writes everything, so that the first slice of a reply always holds its whole head.
    fn poll_write_vectored(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let this = self.get_mut();
        let Some((first, others)) = slices.split_first() else { return Poll::Ready(Ok(0)) };
        let head = if this.turn == Turn::Server { mend_reply_head(first) } else { Vec::new() };
        this.turn = Turn::Replying;
        let mut mended =
            [&[IoSlice::new(&head), IoSlice::new(&first[head.len()..])], others].concat();
        let mut unwritten = &mut mended[..];
        IoSlice::advance_slices(&mut unwritten, 0);
        while !unwritten.is_empty() {
            match this.socket.get_mut().write_vectored(unwritten) {
                Ok(0) => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                Ok(written) => IoSlice::advance_slices(&mut unwritten, written),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Poll::Ready(Err(error)),
            }
        }
        Poll::Ready(Ok(slices.iter().map(|slice| slice.len()).sum()))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.turn == Turn::Replying {
            self.turn = Turn::Client;
            context.waker().wake_by_ref();
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
