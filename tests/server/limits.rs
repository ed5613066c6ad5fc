//! The limits on connections, at small settings. Those on requests are tested on the binary.

use std::thread::sleep;
use std::time::Duration;

use palomino_server::{Config, Limits};
use palomino_testkit::TestServer;
use palomino_testkit::wire::{RawReply, Wire};

use crate::session::error_code;

fn server(limits: Limits) -> TestServer {
    TestServer::with(Config { limits, ..Config::default() }).unwrap()
}

fn open(server: &TestServer) -> Wire {
    Wire::open(server.address()).unwrap()
}

fn answers(wire: &mut Wire) -> bool {
    wire.get("/server/info").is_ok_and(|reply| reply.status() == 200)
}

#[track_caller]
fn assert_refused(reply: &RawReply, reason: &str) {
    assert!(error_code(reply) == 90001 && reply.body.contains(reason), "{}", reply.body);
}

/// The server's threads see what was sent a moment later.
#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let mut attempts = (0..3000).map(|_| attempt().ok_or_else(|| sleep(Duration::from_millis(10))));
    attempts.find_map(Result::ok).unwrap()
}

#[test]
fn at_the_limit_an_idle_connection_makes_way_and_not_before() {
    let server = server(Limits { connections: 3, ..Limits::default() });
    let mut silent = open(&server);
    let mut others = [(); 2].map(|()| open(&server));
    assert!(others.iter_mut().all(answers));
    assert!(answers(&mut open(&server)));
    assert!(!answers(&mut silent));
    assert!(others.iter_mut().all(answers));
}

#[test]
fn when_all_connections_are_busy_another_is_refused() {
    let server = server(Limits { connections: 1, ..Limits::default() });
    let (mut busy, refusal) = eventually(|| {
        let mut busy = open(&server);
        busy.send(b"GET /server/in").ok()?;
        sleep(Duration::from_millis(20));
        let refusal = open(&server).get("/server/info").ok().filter(|it| it.status() == 400)?;
        let finished = busy.exchange(b"fo HTTP/1.1\r\n\r\n").ok()?;
        (finished.status() == 200).then_some((busy, refusal))
    });
    assert_refused(&refusal, "connections of the server are busy");
    assert!(answers(&mut busy));
}

#[test]
fn a_request_may_not_stall_but_a_connection_may_idle() {
    let server = server(Limits { patience: Duration::from_millis(100), ..Limits::default() });
    let mut idle = open(&server);
    assert!(answers(&mut idle));
    for start in ["GET /server/in", "POST /server/info HTTP/1.1\r\nContent-Length: 9\r\n\r\na="] {
        assert_refused(&open(&server).exchange(start.as_bytes()).unwrap(), "too slowly");
    }
    // Long enough for it to give up its thread.
    sleep(Duration::from_millis(300));
    assert!(answers(&mut idle));
}

#[test]
fn a_request_may_not_trickle() {
    let server = server(Limits { patience: Duration::from_millis(200), ..Limits::default() });
    let mut wire = open(&server);
    for byte in b"GET /server/info HTTP/1.1\r\n\r\n" {
        drop(wire.send(&[*byte]));
        sleep(Duration::from_millis(15));
    }
    assert_refused(&wire.receive().unwrap(), "too slowly");
}

#[test]
fn in_a_crowd_connections_outlast_pauses_wherever_they_fall() {
    let server = server(Limits::default());
    let mut crowd: Vec<_> = (0..100).map(|_| open(&server)).collect();
    let request = "POST /server/info HTTP/1.1\r\nContent-Length: 3\r\n\r\na=1";
    let [in_head, in_body] = [9, request.len() - 1].map(|at| request.split_at(at));
    for piece in [
        format!("{request}\r\n"),
        format!("{request}{}", in_head.0),
        format!("{}{}", in_head.1, in_body.0),
        in_body.1.into(),
    ] {
        sleep(Duration::from_millis(60));
        for wire in &mut crowd {
            assert!(wire.exchange(piece.as_bytes()).unwrap().body.starts_with("5;1;4;"));
        }
    }
}

#[test]
fn large_requests_share_a_pool_and_give_it_back() {
    let server = server(Limits { pooled_request_bytes: 1 << 20, ..Limits::default() });
    let request = |bytes| format!("/server/info?a={}", "x".repeat(bytes));
    assert_refused(&open(&server).get(&request(2 << 20)).unwrap(), "too many large requests");
    let mut wire = open(&server);
    for _ in 0..3 {
        assert_eq!(wire.get(&request(1 << 20)).unwrap().status(), 200);
    }
}
