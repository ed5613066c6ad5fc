//! Saving, the data folder, and Palo's files.

mod saving;

use std::fs;
use std::path::{Path, PathBuf};

use palomino_testkit::{TestServer, Transcript};

fn in_tests(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn replay(server: &TestServer, file: &Path) {
    let transcript = Transcript::parse(&fs::read_to_string(file).unwrap()).unwrap();
    let mismatches = transcript.replay(server.address()).unwrap();
    let mismatches: Vec<_> = mismatches.iter().take(5).map(ToString::to_string).collect();
    assert!(mismatches.is_empty(), "{}: {}", file.display(), mismatches.join("\n"));
}
