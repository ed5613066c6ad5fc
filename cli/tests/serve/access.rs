//! What the process says, and what it keeps to itself.

use std::io::Read;
use std::process::Stdio;

use palomino_testkit::wire::Wire;

use crate::process::{Process, command};

/// The digest of `hunter2`.
const DIGEST: &str = "2ab96390c7dbe3439de74d0c9b0b1767";

#[test]
fn no_password_or_session_reaches_the_log() {
    let mut command = command("", &["--log", "trace"]);
    let mut server =
        Process::of(command.env("PALO_ADMIN_PASSWORD", "hunter2").stderr(Stdio::piped()));
    let mut wire = Wire::open(server.address).unwrap();
    let sid = wire.login("admin", "hunter2").unwrap().unwrap();
    let cell = "database=0&cube=0&name_path=viewer,password";
    for (request, status) in [
        ("/server/login?user=admin&extern_password=hunter2".into(), 200),
        ("/server/login?user=hunter2&password=hunter2".into(), 400),
        (format!("/server/login&user=admin&password={DIGEST}&sid={sid}"), 400),
        (format!("/server/change_password?sid={sid}&user=editor&password=hunter2"), 200),
        (format!("/cell/replace?sid={sid}&{cell}&value=hunter2"), 200),
    ] {
        assert_eq!(wire.get(&request).unwrap().status(), status, "{request}");
    }
    server.child.kill().unwrap();
    let mut log = String::new();
    server.child.stderr.take().unwrap().read_to_string(&mut log).unwrap();
    assert!(log.contains("in memory only") && log.contains("/server/change_password"), "{log}");
    assert!(["hunter2", DIGEST, &sid].iter().all(|secret| !log.contains(secret)), "{log}");
}
