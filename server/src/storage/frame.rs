//! The records of journals and snapshots: a length, two checksums, and one `MessagePack` value.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, StorageError, damaged, io_at};

const HEAD_BYTES: usize = 16;

/// Replaces the contents of `out` with a record. Variants and fields go by name.
pub fn encode(value: &impl Serialize, out: &mut Vec<u8>) -> io::Result<()> {
    out.clear();
    out.resize(HEAD_BYTES, 0);
    rmp_serde::encode::write_named(out, value).map_err(io::Error::other)?;
    let (head, body) = out.split_at_mut(HEAD_BYTES);
    head[..8].copy_from_slice(&(body.len() as u64).to_le_bytes());
    head[8..12].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    let own = crc32fast::hash(&head[..12]);
    head[12..].copy_from_slice(&own.to_le_bytes());
    Ok(())
}

/// The length and the checksum of the body, if the bytes start with a sound head.
fn head(bytes: &[u8]) -> Option<(u64, u32)> {
    let (fields, own) = bytes.get(..HEAD_BYTES)?.split_at(12);
    let (length, checksum) = (fields.first_chunk()?, fields.last_chunk()?);
    (own == crc32fast::hash(fields).to_le_bytes())
        .then(|| (u64::from_le_bytes(*length), u32::from_le_bytes(*checksum)))
}

/// Reads a file's records, up to the first that is not whole.
pub struct Frames<'a> {
    path: &'a Path,
    file: BufReader<File>,
    length: u64,
    /// Where the last whole record ends.
    end: u64,
    /// Where the next whole record could start, if the one at `end` is not.
    beyond: u64,
    body: Vec<u8>,
}

impl<'a> Frames<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = File::open(path).map_err(io_at(path))?;
        let length = file.metadata().map_err(io_at(path))?.len();
        Ok(Self { path, file: BufReader::new(file), length, end: 0, beyond: 0, body: Vec::new() })
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// How many bytes follow the last whole record.
    pub fn rest(&self) -> u64 {
        self.length - self.end
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        if self.read_body().map_err(io_at(self.path))?.is_none() {
            return Ok(None);
        }
        let value = rmp_serde::from_slice(&self.body).map_err(|error| self.fault(&error))?;
        self.end = self.beyond;
        Ok(Some(value))
    }

    /// Whether a whole record lies beyond the one that is not. Then no crash is to blame.
    pub fn goes_on(&mut self) -> Result<bool> {
        let mut rest = Vec::new();
        self.file.seek(SeekFrom::Start(self.beyond.min(self.length))).map_err(io_at(self.path))?;
        self.file.read_to_end(&mut rest).map_err(io_at(self.path))?;
        let whole = |bytes: &[u8]| {
            let (length, checksum) = head(bytes)?;
            Some(crc32fast::hash(bytes[HEAD_BYTES..].get(..length as usize)?) == checksum)
        };
        Ok((0..rest.len()).any(|start| whole(&rest[start..]) == Some(true)))
    }

    pub fn fault(&self, fault: &dyn std::fmt::Display) -> StorageError {
        damaged(self.path, format!("near byte {}, {fault}", self.end))
    }

    fn read_body(&mut self) -> io::Result<Option<()>> {
        self.beyond = self.end;
        if self.rest() < HEAD_BYTES as u64 {
            return Ok(None);
        }
        let mut bytes = [0; HEAD_BYTES];
        self.file.read_exact(&mut bytes)?;
        let Some((length, checksum)) = head(&bytes) else { return Ok(None) };
        self.beyond = (self.end + HEAD_BYTES as u64).saturating_add(length);
        if self.beyond > self.length {
            return Ok(None);
        }
        self.body.resize(length as usize, 0);
        self.file.read_exact(&mut self.body)?;
        Ok((crc32fast::hash(&self.body) == checksum).then_some(()))
    }
}
