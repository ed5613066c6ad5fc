//! A database of a test's own, on a private server or on the one at `PALOMINO_TEST_URL`.

use std::sync::atomic::{AtomicU32, Ordering};

use palomino_client::{Client, Database};
use palomino_testkit::TestServer;

pub struct Scratch {
    pub url: String,
    pub database: Database,
    _server: Option<TestServer>,
}

impl Scratch {
    pub fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let given = std::env::var("PALOMINO_TEST_URL").ok();
        let server = given.is_none().then(|| TestServer::start().unwrap());
        let url = given.or(server.as_ref().map(TestServer::url)).unwrap();
        let name = format!("test-{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let client = Client::connect(&url, "admin", "admin").unwrap();
        Self { url, database: client.create_database(&name).unwrap(), _server: server }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        drop(self.database.clone().delete());
    }
}
