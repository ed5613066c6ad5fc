//! Saving, the data folder, and Palo's files.

mod changes;
mod folder;
mod import;
mod saving;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use palomino_engine::Model;
use palomino_engine::image::Part;
use palomino_server::{Config, Durability};
use palomino_testkit::wire::Wire;
use palomino_testkit::{TestServer, Transcript};

use crate::session::Session;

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

fn stored_in(folder: &Path) -> Config {
    Config { data_dir: Some(folder.to_owned()), sync: Durability::Os, ..Config::default() }
}

fn session(config: Config) -> Session {
    let server = TestServer::with(config).unwrap();
    let mut wire = Wire::open(server.address()).unwrap();
    let sid = wire.login("admin", "admin").unwrap().unwrap();
    Session { wire, sid, server }
}

/// The names and contents of the files in a folder.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read(path).unwrap())
    };
    paths.filter(|path| path.is_file()).map(read).collect()
}

/// A copy of a folder's files. Of a running server's, it is what `kill -9` would leave.
fn copy_of(folder: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for (name, bytes) in files(folder) {
        fs::write(copy.path().join(name), bytes).unwrap();
    }
    copy
}

/// All that a model holds, as lines of text.
fn contents(model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    let print = |part: Part| {
        lines.push(format!("{part:?}"));
        Ok::<(), ()>(())
    };
    model.dump(print).unwrap();
    lines
}
