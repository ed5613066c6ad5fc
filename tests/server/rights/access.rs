//! Requests as browsers and other clients send them.

use palomino_testkit::wire::{RawReply, Wire};
use palomino_testkit::{Config, TestServer};

use crate::session::error_code;

const FRIEND: &str = "https://friend.example";
const BROWSER: &str = "User-Agent: Mozilla/5.0 (X11) Firefox/140.0|Accept-Language: en";

/// Logs in with these headers, which have `|` between them.
fn log_in(method: &str, headers: &str) -> RawReply {
    let server =
        TestServer::with(Config { cors: vec![FRIEND.into()], ..Config::default() }).unwrap();
    let headers: String = headers.split_terminator('|').flat_map(|line| [line, "\r\n"]).collect();
    let request = format!(
        "{method} /server/login?user=admin&extern_password=admin HTTP/1.1\r\n{headers}\r\n"
    );
    Wire::open(server.address()).unwrap().exchange(request.as_bytes()).unwrap()
}

#[test]
fn clients_and_the_servers_own_pages_get_in() {
    for headers in [
        "",
        "Host: palo:7777|User-Agent: Apache-HttpClient/4.5",
        "Host: host.docker.internal:7777",
        "Host: palo.default.svc.cluster.local",
        "Host: [::1]:7777|User-Agent: Mozilla/5.0 (Windows NT) WindowsPowerShell/5.1",
        "Host: localhost:7777|User-Agent: node|Accept-Language: *|Sec-Fetch-Mode: cors",
        &format!("{BROWSER}|Host: localhost:7777|Sec-Fetch-Site: none"),
        &format!("{BROWSER}|Host: 127.0.0.1:7777|Sec-Fetch-Site: same-origin"),
        &format!("{BROWSER}|Host: palo:7777|Referer: http://palo:7777/"),
        &format!("{BROWSER}|Host: 192.0.2.1:7777|Origin: http://192.0.2.1:7777"),
    ] {
        let reply = log_in("GET", headers);
        assert_eq!(reply.status(), 200, "{headers}: {}", reply.body);
        assert_eq!(reply.header("Access-Control-Allow-Origin"), None);
    }
}

#[test]
fn other_sites_pages_do_not() {
    for headers in [
        "Host: 127.0.0.1:7777|Origin: https://other.example",
        "Host: 127.0.0.1:7777|Origin: null",
        "Host: localhost:7777|Origin: http://localhost:8080",
        "Host: 127.0.0.1:7777|Origin: https://friend.example.other.example",
        "Origin: https://other.example",
        // Images, which carry no origin, and need not name their page.
        "Host: 127.0.0.1:7777|Sec-Fetch-Site: cross-site",
        "Host: localhost:7777|Sec-Fetch-Site: same-site",
        "Host: 192.0.2.1:7777|Referer: https://other.example/page",
        &format!("{BROWSER}|Host: 192.0.2.1:7777|Accept: image/avif"),
        // A name that its owner has pointed at this machine.
        "Host: other.example:7777",
        "Host: other.example:7777|Origin: http://other.example:7777",
        "Host: 127.0.0.1.other.example:7777|Sec-Fetch-Site: same-origin",
    ] {
        for method in ["GET", "POST", "OPTIONS"] {
            let reply = log_in(method, headers);
            assert_eq!(error_code(&reply), 1009, "{headers}");
            assert!(reply.body.contains("--cors") && !reply.head.contains("Access-Control"));
        }
    }
}

#[test]
fn a_listed_origin_may_call_and_read() {
    let headers = format!("{BROWSER}|Host: localhost|Sec-Fetch-Site: cross-site|Origin: {FRIEND}");
    let reply = log_in("GET", &headers);
    assert_eq!((reply.status(), reply.header("Access-Control-Allow-Origin")), (200, Some(FRIEND)));

    let asked = log_in("OPTIONS", &format!("{headers}|Access-Control-Request-Headers: x-palo-sv"));
    assert_eq!((asked.status(), asked.body.as_str()), (200, ""));
    assert_eq!(asked.header("Access-Control-Allow-Headers"), Some("x-palo-sv"));
}

#[test]
fn a_given_admin_password_replaces_the_default() {
    let config = Config { admin_password: Some("new".into()), ..Config::default() };
    let server = TestServer::with(config).unwrap();
    let mut wire = Wire::open(server.address()).unwrap();
    assert_eq!(wire.login("admin", "admin").unwrap(), None);
    let [one, other] = [(); 2].map(|()| wire.login("admin", "new").unwrap().unwrap());
    assert!(one != other && one.len() == 32);
}
