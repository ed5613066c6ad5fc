//! A logged-in connection to a private server, for tests that spell their requests out.

use palomino_testkit::wire::{RawReply, Wire};
use palomino_testkit::{Config, TestServer};

pub struct Session {
    pub wire: Wire,
    pub sid: String,
    pub server: TestServer,
}

impl Session {
    /// With a database `D`, whose cube `C` lies over `X` (leaves a, b, c, with the ids 0 to 2) and
    /// `Y` (the leaves u, v and the text s). Calls go to `D`, `X` and `C` unless they name others.
    pub fn new() -> Self {
        Self::with(Config::default())
    }

    pub fn with(config: Config) -> Self {
        let server = TestServer::with(config).unwrap();
        let mut wire = Wire::open(server.address()).unwrap();
        let sid = wire.login("admin", "admin").unwrap().unwrap();
        let mut session = Self { wire, sid, server };
        session.run(&[
            "/database/create?new_name=D",
            "/dimension/create?new_name=X",
            "/element/create_bulk?name_elements=a,b,c&type=1",
            "/dimension/create?new_name=Y",
            "/element/create_bulk?name_dimension=Y&name_elements=u,v,s&types=1,1,2",
            "/cube/create?new_name=C&name_dimensions=X,Y",
        ]);
        session
    }

    /// The request's target, with the session and the usual objects.
    pub fn target(&self, request: &str) -> String {
        let (path, query) = request.split_once('?').unwrap_or((request, ""));
        format!("{path}?name_database=D&name_dimension=X&name_cube=C&{query}&sid={}", self.sid)
    }

    pub fn call(&mut self, request: &str) -> RawReply {
        self.wire.get(&self.target(request)).unwrap()
    }

    /// The rows of a call that must succeed, with spaces between them.
    #[track_caller]
    pub fn rows(&mut self, request: &str) -> String {
        let reply = self.call(request);
        assert_eq!(reply.status(), 200, "{request}: {}", reply.body);
        reply.body.trim_end().replace('\n', " ")
    }

    #[track_caller]
    pub fn run(&mut self, requests: &[&str]) {
        for request in requests {
            self.rows(request);
        }
    }

    /// The code of a call that must fail.
    #[track_caller]
    pub fn error(&mut self, request: &str) -> u32 {
        error_code(&self.call(request))
    }
}

#[track_caller]
pub fn error_code(reply: &RawReply) -> u32 {
    assert_eq!(reply.status(), 400, "{}", reply.body);
    reply.body.split(';').next().unwrap().parse().unwrap()
}
