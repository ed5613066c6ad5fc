//! The snapshot: a header, then the parts of a model. Neither way holds more than a part in memory.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use palomino_engine::Model;
use palomino_engine::image::Restorer;
use serde::{Deserialize, Serialize};

use super::frame::{self, Frames};
use super::{Result, folder};

#[derive(Serialize, Deserialize)]
struct Header {
    /// How many changes the store had seen. The journal of this name comes next.
    changes: u64,
}

pub struct Snapshot {
    pub model: Model,
    pub changes: u64,
    pub bytes: u64,
}

/// Writes a new file through to the disk, and returns its size.
pub fn write(path: &Path, model: &Model, changes: u64) -> io::Result<u64> {
    let file = folder::private().create_new(true).open(path)?;
    let (mut out, mut record) = (BufWriter::with_capacity(1 << 15, &file), Vec::new());
    frame::encode(&Header { changes }, &mut record)?;
    out.write_all(&record)?;
    model.dump(|part| {
        frame::encode(&part, &mut record)?;
        out.write_all(&record)
    })?;
    out.flush()?;
    file.sync_all()?;
    Ok(file.metadata()?.len())
}

pub fn read(path: &Path) -> Result<Snapshot> {
    let (mut frames, mut restorer) = (Frames::open(path)?, Restorer::default());
    if let Some(Header { changes }) = frames.read()? {
        while let Some(part) = frames.read()? {
            let model = restorer.push(part).map_err(|error| frames.fault(&error.message))?;
            if let Some(model) = model {
                return Ok(Snapshot { model, changes, bytes: frames.end() });
            }
        }
    }
    Err(frames.fault(&"a record is cut short or fails its checksum"))
}
