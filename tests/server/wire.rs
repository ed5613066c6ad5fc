//! The habits of real clients, over a raw socket.

use std::net::TcpStream;
use std::time::Duration;

use palomino_testkit::wire::Wire;
use palomino_testkit::{Config, TestServer};

use crate::session::{Session, error_code};

#[test]
fn a_reply_has_exactly_palos_head() {
    let reply = Session::new().wire.exchange(b"GET /server/info HTTP/1.1\r\n\r\n").unwrap();
    let token: i32 = reply.header("X-PALO-SV").unwrap().parse().unwrap();
    let head = format!(
        "HTTP/1.1 200 OK\r\nServer: Palo\r\nConnection: Keep-Alive\r\n\
         Content-Type: text/plain;charset=utf-8\r\nContent-Length: {}\r\nX-PALO-SV: {token}\r\n\r\n",
        reply.body.len()
    );
    assert_eq!(reply.head, head);
    assert!(reply.body.starts_with("5;1;4;5800;0;0;") && reply.body.ends_with(";\n"));
}

#[test]
fn an_error_has_a_reason_phrase_and_no_token() {
    let reply = Session::new().call("/cube/info?cube=99");
    assert!(
        reply.head.starts_with("HTTP/1.1 400 Bad Request\r\n") && !reply.head.contains("X-PALO")
    );
    assert!(reply.body.starts_with("5000;\"cube not found\";\""));
}

#[test]
fn urls_may_be_megabytes_long() {
    let mut session = Session::new();
    session.run(&["/cell/replace?path=1,1&value=7"]);
    for count in [75_000, 300_000] {
        let reply = session.call(&format!("/cell/values?paths={}", vec!["1,1"; count].join(":")));
        assert_eq!(reply.body, "1;1;7;\n".repeat(count));
    }
}

#[test]
fn urls_may_hold_raw_bytes() {
    let mut session = Session::new();
    session
        .run(&[r#"/element/create_bulk?name_elements="North%20America","Zürich","<#1>",&type=1"#]);
    assert!(
        session
            .rows(r#"/element/rename?element=4&new_name=Zürich"Nord""#)
            .starts_with(r#"4;"Zürich""Nord""";"#)
    );
    assert!(session.rows("/element/info?name_element=<#1>").starts_with("5;"));
    let target = session.target("/element/create?type=1");
    let latin1 = [b"GET ", target.as_bytes(), b"&new_name=Z\xFCrich HTTP/1.1\r\n\r\n"].concat();
    assert_eq!(error_code(&session.wire.exchange(&latin1).unwrap()), 4006);
}

#[test]
fn a_raw_space_ends_the_url() {
    assert_eq!(Session::new().error("/element/create?new_name=two words&type=1"), 1016);
}

#[test]
fn only_upper_case_tokens_are_checked() {
    let mut session = Session::new();
    let mut send = |header: &str| {
        let request =
            format!("GET {} HTTP/1.1\r\n{header}: 0\r\n\r\n", session.target("/server/databases"));
        session.wire.exchange(request.as_bytes()).unwrap()
    };
    assert_eq!(send("x-palo-sv").status(), 200);
    assert_eq!(send("X-Palo-Sv").status(), 200);
    assert_eq!(error_code(&send("X-PALO-SV")), 1017);
}

#[test]
fn odd_requests_are_answered_and_the_connection_stays_open() {
    let mut wire = Session::new();
    for request in [
        "POST /server/info?a=1 HTTP/1.1\r\n\r\n",
        "GET /server/info HTTP/1.1\r\nContent-Length: 0\r\nAccept-Encoding: identity, *;q=0\r\n\r\n",
        "GET /server/info HTTP/1.1\r\nAccept-Encoding: gzip\r\n\r\n",
        "GET /server/info?= HTTP/1.1\r\n\r\n",
        "GET /server/info?- HTTP/1.1\r\n\r\n",
        "GET /server/info\r\n\r\n",
        "GET /server/info HTTP/1.0\r\n\r\n",
        "GET /server/info HTTP/1.1\r\nConnection: close\r\n\r\n",
        "\r\nGET /server/info HTTP/1.1\n\n",
        "POST /server/info HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\na=1",
    ] {
        let reply = wire.wire.exchange(request.as_bytes()).unwrap();
        assert!(reply.head.starts_with("HTTP/1.1 200 OK\r\n"), "{request}");
        assert!(reply.body.starts_with("5;1;4;5800;"), "{request}");
    }
}

#[test]
fn the_body_beats_the_url_and_needs_no_content_type() {
    let mut session = Session::new();
    let body = "paths=0%2C0%3A1%2C2&values=%222.5%22:a+b";
    let target = session.target("/cell/replace_bulk?values=1:1");
    let request = format!("POST {target} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    assert_eq!(session.wire.exchange(request.as_bytes()).unwrap().body, "1;\n");
    assert_eq!(session.rows("/cell/values?paths=0,0:1,2"), "1;1;2.5; 2;1;\"a b\";");
}

#[test]
fn requests_may_arrive_in_pieces_or_together() {
    let mut session = Session::new();
    let request = format!(
        "POST {} HTTP/1.1\r\nContent-Length: 8\r\n\r\npath=0,0",
        session.target("/cell/value")
    );
    for byte in request.bytes() {
        session.wire.send(&[byte]).unwrap();
    }
    session.wire.send(request.repeat(2).as_bytes()).unwrap();
    for _ in 0..3 {
        assert_eq!(session.wire.receive().unwrap().body, "1;0;;\n");
    }
}

#[test]
fn talends_habits_get_palos_answers() {
    let mut session = Session::new();
    drop(TcpStream::connect(session.server.address()).unwrap());
    assert_eq!(session.error("/cell/replace_bulk?paths=&values="), 9002);
    assert_eq!(session.error("/cell/replace_bulk?paths=0,0:-1,0&values=1:2"), 4004);
    let bad = "99;1006;\"invalid coordinates\";";
    assert_eq!(session.rows("/cell/values?paths=0,0:-1,0:"), format!("1;0;; {bad} {bad}"));
}

#[test]
fn a_body_of_unknown_or_huge_length_is_refused_in_palos_words() {
    for (header, code) in
        [("Transfer-Encoding: chunked", 1016), ("Content-Length: 99999999999", 90001)]
    {
        let request = format!("POST /server/info HTTP/1.1\r\n{header}\r\n\r\n");
        assert_eq!(error_code(&Session::new().wire.exchange(request.as_bytes()).unwrap()), code);
    }
}

#[test]
fn an_idle_session_expires() {
    let server =
        TestServer::with(Config { session_timeout: Duration::from_millis(1), ..Config::default() })
            .unwrap();
    let mut wire = Wire::open(server.address()).unwrap();
    let sid = wire.login("admin", "admin").unwrap().unwrap();
    std::thread::sleep(Duration::from_millis(5));
    assert_eq!(error_code(&wire.get(&format!("/server/databases?sid={sid}")).unwrap()), 1015);
}

#[test]
fn a_dropped_server_closes_its_connections() {
    let Session { mut wire, server, .. } = Session::new();
    drop(server);
    assert!(wire.get("/server/info").is_err());
}

#[test]
fn writers_of_different_cubes_lose_nothing_and_readers_see_whole_writes() {
    let mut session = Session::new();
    session.run(&[
        "/cube/create?new_name=K&name_dimensions=X,Y",
        "/element/create?new_name=diff&type=4&children=0,1&weights=1,-1",
    ]);
    std::thread::scope(|scope| {
        for cube in ["C", "C", "K", "K"] {
            let write = session.target(&format!(
                "/cell/replace_bulk?name_cube={cube}&paths=0,0:1,0&values=1:1&add=1"
            ));
            let read = session.target(&format!("/cell/value?name_cube={cube}&path=3,0"));
            let mut wire = Wire::open(session.server.address()).unwrap();
            scope.spawn(move || {
                for _ in 0..200 {
                    assert_eq!(wire.get(&write).unwrap().body, "1;\n");
                    assert_eq!(wire.get(&read).unwrap().body, "1;1;0;\n");
                }
            });
        }
    });
    assert_eq!(session.rows("/cell/value?path=0,0"), "1;1;400;");
    assert_eq!(session.rows("/cell/value?name_cube=K&path=1,0"), "1;1;400;");
}
