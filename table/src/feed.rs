//! A bounded queue behind a thread, so that reading overlaps loading and can be waited for.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use crate::batch::Batch;
use crate::{Error, Result};

pub(crate) const FOREVER: Duration = Duration::MAX;
const DEPTH: usize = 4;

/// What a thread produces, in order.
pub(crate) struct Feed<T> {
    /// What has arrived and is not yet taken.
    pub queue: VecDeque<T>,
    /// Why the feed ended early. It comes after the queue.
    failure: Option<Error>,
    receiver: Option<Receiver<Result<Option<T>>>>,
    name: String,
}

#[derive(PartialEq)]
pub(crate) enum Arrival {
    Item,
    Silence,
    End,
}

/// The producer's end of a feed.
pub(crate) struct Sink<T>(SyncSender<Result<Option<T>>>);

impl<T> Sink<T> {
    /// Fails once nobody listens, which ends the producer.
    pub fn send(&self, item: T) -> Result<()> {
        self.0.send(Ok(Some(item))).map_err(|_| Error::io("", io::ErrorKind::BrokenPipe.into()))
    }
}

impl Sink<Batch> {
    /// Hands over the rows of a batch, if it has any, and starts it afresh.
    pub fn flush(&self, batch: &mut Batch) -> Result<()> {
        let batch = std::mem::take(batch);
        if batch.is_empty() { Ok(()) } else { self.send(batch) }
    }
}

impl<T: Send + 'static> Feed<T> {
    pub fn spawn(
        name: &str,
        produce: impl FnOnce(&Sink<T>) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let (sender, receiver) = sync_channel(DEPTH);
        let work = move || {
            let sink = Sink(sender);
            let end = produce(&sink).map(|()| None);
            let _ = sink.0.send(end);
        };
        std::thread::Builder::new().spawn(work).map_err(|cause| Error::io(name, cause))?;
        let name = name.to_owned();
        Ok(Self { queue: VecDeque::new(), failure: None, receiver: Some(receiver), name })
    }

    /// Waits for one more item to join the queue.
    pub fn receive(&mut self, timeout: Duration) -> Arrival {
        let Some(receiver) = &self.receiver else { return Arrival::End };
        self.failure = match receiver.recv_timeout(timeout) {
            Ok(Ok(Some(item))) => {
                self.queue.push_back(item);
                return Arrival::Item;
            }
            Err(RecvTimeoutError::Timeout) => return Arrival::Silence,
            Ok(end) => end.err(),
            // A producer that died must not pass for one that reached the end.
            Err(RecvTimeoutError::Disconnected) => {
                Some(Error::io(&self.name, io::Error::other("its reader stopped unexpectedly")))
            }
        };
        self.receiver = None;
        Arrival::End
    }

    /// Whether [`take`](Self::take) would return at once, after waiting up to `timeout`.
    pub fn is_ready(&mut self, timeout: Duration) -> bool {
        !self.queue.is_empty() || self.receive(timeout) != Arrival::Silence
    }

    /// Whether all that there is to come stands in the queue.
    pub fn is_complete(&self) -> bool {
        self.receiver.is_none() && self.failure.is_none()
    }

    /// Reports a failure that is known already, ahead of the queue.
    pub fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn take(&mut self) -> Result<Option<T>> {
        self.is_ready(FOREVER);
        match self.queue.pop_front() {
            Some(item) => Ok(Some(item)),
            None => self.check().map(|()| None),
        }
    }
}
