//! Replays the transcripts, each on a server of its own.

use std::fs;
use std::path::Path;

use palomino_testkit::{TestServer, Transcript};

fn replay(folder: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("transcripts").join(folder);
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    let mut failures = Vec::new();
    for file in files {
        let transcript = Transcript::parse(&fs::read_to_string(&file).unwrap()).unwrap();
        let server = TestServer::start().unwrap();
        let mismatches = transcript.replay(server.address()).unwrap();
        failures.extend(
            mismatches.iter().take(3).map(|mismatch| format!("{}: {mismatch}", file.display())),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn core() {
    replay("core");
}

#[test]
fn random() {
    replay("random");
}

#[test]
fn advanced() {
    replay("advanced");
}

#[test]
fn clients() {
    replay("clients");
}

#[test]
fn recorded() {
    replay("recorded");
}

#[test]
fn rules() {
    replay("rules");
}
