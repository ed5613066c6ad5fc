//! Users, rights, and who may reach the server.

mod access;
mod faults;

use std::fs;
use std::path::Path;

use palomino_testkit::{TestServer, Transcript};

#[test]
fn transcripts() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("transcripts");
    let topics = [
        "rights-role",
        "rights-system",
        "user",
        "system-",
        "subset-",
        "cell-properties",
        "events-",
    ];
    let files = ["advanced", "recorded"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let files: Vec<_> = (files.into_iter().flatten().map(Result::unwrap))
        .filter(|file| {
            topics.iter().any(|topic| file.file_name().to_string_lossy().starts_with(topic))
        })
        .collect();
    assert!(files.len() >= 8);
    let mut failures = Vec::new();
    for file in files.iter().map(fs::DirEntry::path) {
        let transcript = Transcript::parse(&fs::read_to_string(&file).unwrap()).unwrap();
        let mismatches = transcript.replay(TestServer::start().unwrap().address()).unwrap();
        failures
            .extend(mismatches.iter().map(|mismatch| format!("{}: {mismatch}", file.display())));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
