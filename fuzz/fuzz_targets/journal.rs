//! A journal or a snapshot. The first byte says which, and whether to mend the checksums.
#![no_main]

use std::sync::LazyLock;

use palomino_engine::Model;
use palomino_fuzz::{fixture, read_cubes};
use palomino_server::fuzzing;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| fuzzing::read_snapshot(&fixture("format-1/snapshot")).unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&mode, bytes)) = input.split_first() else { return };
    let (mut bytes, file) = (bytes.to_vec(), tempfile::NamedTempFile::new().unwrap());
    if mode & 1 == 1 {
        mend_checksums(&mut bytes);
    }
    std::fs::write(&file, bytes).unwrap();
    let model = match mode & 2 {
        0 => fuzzing::replay(MODEL.clone(), file.path()),
        _ => fuzzing::read_snapshot(file.path()),
    };
    model.iter().for_each(read_cubes);
});

/// Without this, hardly a changed byte would get past them.
fn mend_checksums(mut bytes: &mut [u8]) {
    while let Some((head, rest)) = bytes.split_first_chunk_mut::<16>() {
        let length = u64::from_le_bytes(*head.first_chunk().unwrap()).min(rest.len() as u64);
        let (body, rest) = rest.split_at_mut(length as usize);
        head[..8].copy_from_slice(&length.to_le_bytes());
        head[8..12].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
        let own = crc32fast::hash(&head[..12]);
        head[12..].copy_from_slice(&own.to_le_bytes());
        bytes = rest;
    }
}
