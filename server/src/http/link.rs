//! A connection's socket, which limits how slowly requests may arrive and how much they may hold.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use palomino_protocol::{Error, ErrorCode, RowWriter};
use parking_lot::Mutex;

use super::eager::Eager;
use crate::limits::{self, Limits};

/// How long a refused client may go on sending. To close sooner would wipe out the refusal.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Link {
    socket: TcpStream,
    limits: Limits,
    /// The bytes that all connections' requests hold beyond their free share.
    pool: Arc<AtomicUsize>,
    state: Mutex<State>,
    eager: Eager,
}

#[derive(Debug)]
struct State {
    phase: Phase,
    /// When the phase began.
    since: Instant,
    bytes: usize,
    timeout: Option<Duration>,
    /// How long a read waits for a request before it gives the thread back.
    rest_after: Option<Duration>,
    refusal: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Waiting for a request's first byte.
    Idle,
    /// Still waiting, but without a thread.
    Resting,
    /// From there to the first byte of the reply.
    Requested,
    Replying,
    Evicted,
}

impl Link {
    pub fn new(socket: TcpStream, limits: Limits, pool: Arc<AtomicUsize>) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(limits.patience))?;
        let state = State {
            phase: Phase::Idle,
            since: Instant::now(),
            bytes: 0,
            timeout: None,
            rest_after: None,
            refusal: None,
        };
        Ok(Self { socket, limits, pool, state: Mutex::new(state), eager: Eager::default() })
    }

    pub fn idle_since(&self) -> Option<Instant> {
        let state = self.state.lock();
        matches!(state.phase, Phase::Idle | Phase::Resting).then_some(state.since)
    }

    /// Closes the connection if it is idle. A request that crosses this is not carried out.
    pub fn evict(&self) -> bool {
        let mut state = self.state.lock();
        if matches!(state.phase, Phase::Idle | Phase::Resting) {
            state.phase = Phase::Evicted;
            self.shutdown(Shutdown::Both);
        }
        state.phase == Phase::Evicted
    }

    /// Prepares for a thread that reads. With `rest_after`, a read that has waited so long for a
    /// request is interrupted, and the link [rests](Self::is_resting).
    pub fn wake(&self, rest_after: Option<Duration>) {
        let mut state = self.state.lock();
        state.rest_after = rest_after;
        if state.phase == Phase::Resting {
            state.phase = Phase::Idle;
        }
    }

    pub fn is_resting(&self) -> bool {
        self.state.lock().phase == Phase::Resting
    }

    /// Waits, without a thread, until a read would not. Only on Unix does a link ever rest.
    #[allow(deprecated, reason = "it is unsound for raw descriptors, and this one is borrowed")]
    pub async fn readable(&self) -> io::Result<()> {
        #[cfg(unix)]
        {
            use tokio::io::{Interest, unix::AsyncFd};
            let socket = std::os::fd::AsFd::as_fd(&self.socket);
            drop(AsyncFd::with_interest(socket, Interest::READABLE)?.readable().await?);
        }
        Ok(())
    }

    /// Answers with a refusal when the connection is closed.
    pub fn refuse(&self, message: &str) {
        let _ = self.state.lock().refuse(message);
    }

    pub fn shutdown(&self, how: Shutdown) {
        let _ = self.socket.shutdown(how);
    }

    /// Ends the connection, and tells the client if that is for a limit.
    pub fn close(&self) {
        let mut state = self.state.lock();
        self.release(&mut state);
        let refusal = state.refusal.take();
        drop(state);
        let _ = refusal.map(|refusal| (&self.socket).write_all(&reply(&refusal)));
        self.shutdown(Shutdown::Write);
    }

    /// Waits for the client to close too.
    pub fn linger(&self) {
        let (began, mut discarded) = (Instant::now(), vec![0; 1 << 14]);
        while began.elapsed() < LINGER
            && self.socket.set_read_timeout(Some(LINGER)).is_ok()
            && (&self.socket).read(&mut discarded).is_ok_and(|count| count > 0)
        {}
    }

    fn release(&self, state: &mut State) {
        let pooled = pooled(std::mem::take(&mut state.bytes));
        if pooled > 0 {
            self.pool.fetch_sub(pooled, Relaxed);
        }
    }

    /// A request that comes in one piece never needs a timeout, and so costs no call to set one.
    fn prepare_read(&self) -> io::Result<()> {
        let mut state = self.state.lock();
        match state.phase {
            Phase::Replying => (state.phase, state.since) = (Phase::Idle, Instant::now()),
            // The reader goes on, so it has the start of a request, which came behind the last.
            Phase::Resting => (state.phase, state.since) = (Phase::Requested, Instant::now()),
            Phase::Idle | Phase::Requested | Phase::Evicted => {}
        }
        let mut timeout = state.rest_after;
        if state.phase == Phase::Requested {
            let earned = state.bytes as f64 / limits::SLOWEST_BYTES_PER_SECOND as f64;
            let allowed = self.limits.patience + Duration::from_secs_f64(earned);
            let left = allowed.saturating_sub(state.since.elapsed()).min(self.limits.patience);
            if left.is_zero() {
                return Err(ErrorKind::TimedOut.into());
            }
            timeout = Some(left);
        }
        if std::mem::replace(&mut state.timeout, timeout) != timeout {
            self.socket.set_read_timeout(timeout)?;
        }
        Ok(())
    }

    fn count(&self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.state.lock();
        match state.phase {
            Phase::Evicted => return Ok(0),
            // Some clients send a line end after a body.
            Phase::Idle if bytes.trim_ascii_start().is_empty() => return Ok(bytes.len()),
            Phase::Idle => (state.phase, state.since) = (Phase::Requested, Instant::now()),
            Phase::Resting | Phase::Requested | Phase::Replying => {}
        }
        let more = pooled(state.bytes + bytes.len()) - pooled(state.bytes);
        state.bytes += bytes.len();
        if more > 0 && self.pool.fetch_add(more, Relaxed) + more > self.limits.pooled_request_bytes
        {
            return state.refuse("the server is taking in too many large requests; send it again");
        }
        Ok(bytes.len())
    }
}

impl State {
    fn time_out(&mut self) -> io::Result<usize> {
        match self.phase {
            Phase::Idle => self.phase = Phase::Resting,
            Phase::Evicted => return Ok(0),
            _ => return self.refuse("the request arrived too slowly"),
        }
        Err(ErrorKind::Interrupted.into())
    }

    fn refuse(&mut self, message: &str) -> io::Result<usize> {
        self.refusal = Some(ErrorCode::TooManyCells.because(message));
        Err(io::Error::other(message))
    }
}

fn pooled(bytes: usize) -> usize {
    bytes.saturating_sub(limits::FREE_REQUEST_BYTES)
}

/// A whole reply, for a request that hyper cannot be asked to answer.
pub fn reply(refusal: &Error) -> Vec<u8> {
    let mut rows = RowWriter::new();
    refusal.write(&mut rows);
    let body = rows.into_bytes();
    let head = format!(
        "HTTP/1.1 400 Bad Request\r\nServer: Palo\r\nConnection: close\r\n\
         Content-Type: text/plain;charset=utf-8\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    [head.into_bytes(), body].concat()
}

impl Read for &Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.prepare_read().and_then(|()| {
                self.eager
                    .read(&self.socket, buffer)
                    .map_or_else(|| (&self.socket).read(buffer), Ok)
            });
            match read {
                Ok(count) => return self.count(&buffer[..count]),
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                        return self.state.lock().time_out();
                    }
                    _ => return Err(error),
                },
            }
        }
    }
}

impl Write for &Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, slices: &[IoSlice<'_>]) -> io::Result<usize> {
        let mut state = self.state.lock();
        state.phase = Phase::Replying;
        self.release(&mut state);
        drop(state);
        (&self.socket).write_vectored(slices)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
