//! The JSON API under `/_control/`.

use palomino_testkit::wire::Wire;
use serde_json::{Value, json};

use crate::session::Session;

impl Session {
    fn try_control(&mut self, call: &str, body: &Value) -> (u16, Value) {
        let (method, endpoint) = call.split_once(' ').unwrap();
        let (joint, sid) = (if call.contains('?') { '&' } else { '?' }, &self.sid);
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let request = format!(
            "{method} /_control/{endpoint}{joint}sid={sid} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let reply = self.wire.exchange(request.as_bytes()).unwrap();
        (reply.status(), serde_json::from_str(&reply.body).unwrap())
    }

    #[track_caller]
    fn control(&mut self, call: &str) -> Value {
        let (status, answer) = self.try_control(call, &Value::Null);
        assert_eq!(status, 200, "{call}: {answer}");
        answer
    }

    #[track_caller]
    fn inject(&mut self, fault: &Value) {
        let (status, answer) = self.try_control("POST faults", fault);
        assert_eq!(status, 200, "{answer}");
    }

    fn reconnect(&mut self) {
        self.wire = Wire::open(self.server.address()).unwrap();
    }
}

#[test]
fn only_readiness_needs_no_session() {
    let mut session = Session::new();
    session.sid = "none".into();
    assert_eq!(session.control("GET ready"), json!({"ready": true}));
    for call in ["GET log", "POST reset", "POST snapshots/a", "GET unknown"] {
        assert_eq!(session.try_control(call, &Value::Null).0, 401, "{call}");
    }
    let mut log_in = |password| {
        session.try_control("POST login", &json!({"user": "admin", "password": password}))
    };
    assert_eq!(log_in("wrong").0, 401);
    session.sid = log_in("admin").1["sid"].as_str().unwrap().into();
    assert_eq!(session.try_control("GET reset", &Value::Null).0, 404);
}

#[test]
fn a_restore_brings_cells_back_and_never_an_old_token() {
    let mut session = Session::new();
    let mut seen = std::collections::HashSet::new();
    session.run(&["/cell/replace?name_path=a,u&value=1"]);
    assert_eq!(session.control("POST snapshots/one%2F1")["cells"], 1);
    for _ in 0..3 {
        session.run(&["/cell/replace?name_path=a,u&value=2", "/element/create?new_name=d&type=1"]);
        for step in ["GET ready", "POST snapshots/one%2F1/restore"] {
            session.control(step);
            for (call, header) in
                [("/server/info", "SV"), ("/database/info", "DB"), ("/dimension/info", "DIM")]
            {
                let reply = session.call(call);
                let token = reply.header(&format!("X-PALO-{header}")).unwrap().to_owned();
                assert!(seen.insert((header, token)), "{header} repeats");
            }
        }
        assert_eq!(session.rows("/cell/value?name_path=a,u"), "1;1;1;");
    }
    session.control("POST reset");
    assert_eq!(session.error("/database/info"), 2001);
    assert_eq!(session.control("GET snapshots")[0]["name"], "one/1");
    session.control("DELETE snapshots/one%2F1");
    assert_eq!(session.try_control("POST snapshots/one%2F1/restore", &Value::Null).0, 404);
}

#[test]
fn the_log_is_read_in_pages_and_stays_small() {
    let mut session = Session::new();
    session.control("DELETE log");
    session.error("/cell/value?name_path=a,nothing");
    let page = session.control("GET log");
    assert_eq!(page["entries"][0]["error"]["code"], 4004);
    assert_eq!(page["entries"][0]["user"], "admin");
    let next = format!("GET log?after={}", page["next"]);
    assert_eq!(session.control(&next)["entries"], json!([]));

    let long = format!("/cell/values?{}paths={}0,0", "x=é&".repeat(100), "0,0:".repeat(200));
    (0..1000).for_each(|_| session.run(&[&long]));
    let page = session.control(&next);
    let kept = page["entries"].as_array().unwrap().len() as u64;
    assert_eq!(kept + page["missed"].as_u64().unwrap(), 1000);
    assert!(page.to_string().len() < 1 << 20);
}

#[test]
fn the_log_shows_no_secret() {
    let mut session = Session::new();
    let users = "name_database=system&name_cube=%23_USER_USER_PROPERTIES";
    for call in [
        "/server/login?user=admin&extern_password=admin",
        "/server/login?user=admin&Password=hunter2",
        &format!("/cell/replace?{users}&name_path=editor,password&value=hunter2"),
        "/cell/replace_bulk?database=0&cube=0&paths=3,0&values=hunter2",
        "/cell/replace?database=0&name_cube=misspelt&path=3,0&value=hunter2",
        &format!("/cell/export?{users}"),
    ] {
        session.call(call);
    }
    let log = session.control("GET log").to_string();
    let is_long_hex = |word: &str| word.len() >= 32;
    assert!(!log.contains("hunter2"), "{log}");
    assert!(!log.split(|c: char| !c.is_ascii_hexdigit()).any(is_long_hex), "{log}");
}

#[test]
fn a_fault_strikes_the_nth_matching_call() {
    let mut session = Session::new();
    session.inject(&json!({"path": "/cell/*", "params": {"value": "1"}, "nth": 2, "error": 5014}));
    let write = "/cell/replace?name_path=a,u&add=1&value=1";
    session.run(&[write, "/cell/value?name_path=a,u"]);
    assert_eq!(session.error(write), 5014);
    session.run(&[write]);
    assert_eq!(session.rows("/cell/value?name_path=a,u"), "1;1;2;");
    let fault = &session.control("GET faults")[0];
    assert_eq!((&fault["matched"], &fault["struck"]), (&json!(3), &json!(1)));
}

#[test]
fn a_connection_drops_before_or_after_the_write() {
    for (when, cell) in [("before", "1;0;;"), ("after", "1;1;5;")] {
        let mut session = Session::new();
        session.inject(&json!({"path": "/cell/replace", "drop": when}));
        assert!(session.wire.get(&session.target("/cell/replace?path=0,0&value=5")).is_err());
        session.reconnect();
        assert_eq!(session.rows("/cell/value?path=0,0"), cell);
    }
}

#[test]
fn sessions_expire_on_demand() {
    let mut session = Session::new();
    let other = session.wire.login("admin", "admin").unwrap().unwrap();
    session.control("POST sessions/expire");
    session.inject(&json!({"nth": 3, "expire_sessions": true}));
    assert_eq!(session.wire.get(&format!("/server/databases?sid={other}")).unwrap().status(), 400);
    session.run(&["/database/info"]);
    assert_eq!(session.error("/database/info"), 1015);
}

#[test]
fn a_fault_that_could_never_work_is_refused() {
    let mut session = Session::new();
    for fault in [
        json!({"path": "/cell/value"}),
        json!({"path": "/cell/valeu", "error": 2}),
        json!({"error": 2, "nth": 0}),
        json!({"error": 2, "drop": "after"}),
        json!({"delay": 5}),
    ] {
        assert_eq!(session.try_control("POST faults", &fault).0, 400, "{fault}");
    }
}
