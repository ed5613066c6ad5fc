//! Ways in for the targets in `fuzz/`, which need no socket and wait for no disk. No stable API.

use std::io::{self, Read, Write};
use std::path::Path;

use palomino_engine::Model;

use crate::{ImportError, Server, StorageError, http, storage};

/// What a server replies to a client that sends these bytes, so many at a time, and hangs up.
pub fn converse(server: &Server, sent: &[u8], piece: usize) -> Vec<u8> {
    let mut peer = Peer { sent, piece, received: Vec::new() };
    let _ = http::serve(&server.shared, &mut peer);
    peer.received
}

/// Opens a session for `admin` under a known id.
pub fn open_session(server: &Server, id: &str) -> palomino_protocol::Result<()> {
    server.shared.sessions.open(id, Model::ADMIN)
}

/// The model after the changes in a journal.
pub fn replay(model: Model, journal: &Path) -> Result<Model, StorageError> {
    storage::replay_onto(model, journal)
}

/// The model in a snapshot.
pub fn read_snapshot(path: &Path) -> Result<Model, StorageError> {
    storage::snapshot::read(path).map(|snapshot| snapshot.model)
}

/// A new model with the databases of Palo's folder or zip.
pub fn import(path: &Path) -> Result<Model, ImportError> {
    storage::import(Model::new(), path, true)
}

struct Peer<'a> {
    sent: &'a [u8],
    piece: usize,
    received: Vec<u8>,
}

impl Read for Peer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.piece);
        self.sent.read(&mut buffer[..length])
    }
}

impl Write for Peer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.received.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
