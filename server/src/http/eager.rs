//! Watching a socket for a moment after a reply, instead of going to sleep on it.
//!
//! To wake a thread takes longer than to answer most calls, and a script sends its next call at once.

use std::net::TcpStream;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const WATCH: Duration = Duration::from_micros(60);

/// The reads that go without a watch after one in vain, as when the client needs this very core.
const PAUSE: u32 = 32;

/// One thread of the process watches at a time, so that little of the machine is spent on it.
static WATCHING: Mutex<()> = Mutex::new(());

#[derive(Debug, Default)]
pub struct Eager {
    pause: AtomicU32,
}

impl Eager {
    /// What arrives within a moment, if anything. Errors are left for the next read to find.
    pub fn read(&self, socket: &TcpStream, buffer: &mut [u8]) -> Option<usize> {
        if self.pause.fetch_update(Relaxed, Relaxed, |reads| reads.checked_sub(1)).is_ok() {
            return None;
        }
        let (_turn, began) = (WATCHING.try_lock()?, Instant::now());
        let mut tries = std::iter::repeat(()).take_while(|()| began.elapsed() < WATCH);
        let count = tries.find_map(|()| read_at_once(socket, buffer));
        self.pause.store(if count.is_some() { 0 } else { PAUSE }, Relaxed);
        count
    }
}

#[cfg(unix)]
fn read_at_once(socket: &TcpStream, buffer: &mut [u8]) -> Option<usize> {
    rustix::net::recv(socket, buffer, rustix::net::RecvFlags::DONTWAIT).ok().map(|(count, _)| count)
}

#[cfg(not(unix))]
fn read_at_once(_: &TcpStream, _: &mut [u8]) -> Option<usize> {
    None
}
