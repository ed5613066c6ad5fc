//! A database of a test's own, on a private server or on the one at `PALOMINO_TEST_URL`.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use palomino_client::{Client, Database};
use palomino_testkit::TestServer;

pub struct Scratch {
    pub url: String,
    pub database: Database,
    _server: Option<TestServer>,
    _turn: Option<File>,
}

impl Scratch {
    pub fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let given = std::env::var("PALOMINO_TEST_URL").ok();
        let turn = given.is_some().then(wait_for_turn);
        let server = given.is_none().then(|| TestServer::start().unwrap());
        let url = given.or(server.as_ref().map(TestServer::url)).unwrap();
        let name = format!("test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let client = Client::connect(&url, "admin", "admin").unwrap();
        Self { url, database: client.create_database(&name).unwrap(), _server: server, _turn: turn }
    }
}

/// A real Palo can crash when databases come and go beside other work, so tests take turns on it.
fn wait_for_turn() -> File {
    let file = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join("server.lock")).unwrap();
    file.lock().unwrap();
    file
}

impl Drop for Scratch {
    fn drop(&mut self) {
        drop(self.database.clone().delete());
    }
}
