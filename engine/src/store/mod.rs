//! The stored numbers of a cube.
//!
//! A path is packed into a key whose order is that of the path. [`Sorted`] keeps keys and values as
//! columns in shared chunks, so a write copies only the chunks that it touches and a [`Scan`] reads
//! memory in order. [`Numbers`] puts a buffer in front, so a load does not pay for each batch.
//! Only numeric leaves have numbers here, and 0 is never stored.

mod batch;
mod hits;
mod keys;
mod layout;
mod paths;
mod scan;
mod sorted;
mod tasks;

use std::sync::Arc;

use parking_lot::Mutex;

pub use batch::Batch;
pub use hits::{Hits, Sums};
pub use layout::{Field, Layout, Words};
pub use paths::{Paths, Row};
pub use scan::{Mark, Scan, Sieve};
pub use sorted::Sorted;
pub use sorted::bulk::Loader;

/// The buffer is merged when it holds this many writes, or this share of the cells if that is more.
const BUFFER_FLOOR: usize = 1 << 16;
const BUFFER_SHARE: usize = 8;

/// Sorted cells, and the writes that are not yet merged into them.
///
/// The first reader merges the buffer, which changes how the cells are kept and not what they are.
#[derive(Debug, Default)]
pub struct Numbers(Mutex<State>);

#[derive(Clone, Debug, Default)]
struct State {
    sorted: Arc<Sorted>,
    buffer: imbl::Vector<Arc<Batch>>,
    buffered: usize,
}

impl State {
    fn buffer_limit(&self) -> usize {
        BUFFER_FLOOR.max(self.sorted.len() / BUFFER_SHARE)
    }

    fn merge(&mut self) {
        if self.buffered > 0 {
            Arc::make_mut(&mut self.sorted).merge(std::mem::take(&mut self.buffer));
            self.buffered = 0;
        }
    }
}

impl Clone for Numbers {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().clone()))
    }
}

impl Numbers {
    /// The cells, with all writes merged. This may wait for the thread pool, so do not call it there.
    pub fn sorted(&self) -> Arc<Sorted> {
        let mut state = self.0.lock();
        state.merge();
        state.sorted.clone()
    }

    pub fn sorted_mut(&mut self) -> &mut Sorted {
        let state = self.0.get_mut();
        state.merge();
        Arc::make_mut(&mut state.sorted)
    }

    /// An empty batch for paths whose ids are below `bounds`.
    pub fn batch(&mut self, bounds: &[u32]) -> Batch {
        if !self.0.get_mut().sorted.layout().holds(bounds) {
            self.sorted_mut().widen(bounds);
        }
        Batch::new(self.0.get_mut().sorted.layout().clone())
    }

    /// Takes the writes out of a batch that [`Numbers::batch`] gave.
    pub fn write(&mut self, batch: &mut Batch) {
        let state = self.0.get_mut();
        if batch.len() > 0 {
            state.buffered += batch.len();
            state.buffer.push_back(Arc::new(batch.take()));
        }
        if state.buffered > 2 * state.buffer_limit() {
            state.merge();
        }
    }

    /// Merges a full buffer. Done before these numbers are cloned for a write, it needs no second
    /// copy of the cells for the version that readers still see.
    pub fn make_room(&self) {
        let mut state = self.0.lock();
        if state.buffered > state.buffer_limit() {
            state.merge();
        }
    }
}
