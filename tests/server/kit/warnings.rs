//! Warnings about production, and the strict server that refuses them.

use std::sync::Arc;

use palomino_testkit::Config;

use crate::session::{Session, error_code};

const DOCS: &str = include_str!("../../../docs/warnings.md");

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("warnings.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split_once(' ').unwrap())
}

/// Makes all calls but the last, which it returns.
fn prepare(calls: &str, strict: bool) -> (Session, &str) {
    let mut session = Session::with(Config { strict, ..Config::default() });
    session.run(&[
        "/element/create?new_name=ab&type=4&children=0,1",
        "/cell/replace_bulk?paths=0,0:1,0&values=10:30",
    ]);
    let mut calls: Vec<_> = calls.split(" | ").collect();
    let last = calls.pop().unwrap();
    for call in calls {
        if call == "limit" {
            let rights = "name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=poweruser,b";
            session.run(&[&format!("/cell/replace?{rights}&value=N")]);
            session.sid = session.wire.login("poweruser", "poweruser").unwrap().unwrap();
        } else {
            session.run(&[call]);
        }
    }
    (session, last)
}

#[test]
fn each_fault_is_flagged_and_its_harmless_twin_is_not() {
    let mut wrong = Vec::new();
    for (kind, calls) in cases() {
        let (mut session, last) = prepare(calls, false);
        session.server.control().clear_log();
        let reply = session.call(last);
        let flagged = session.server.control().log(0, 1).entries.remove(0).warning;
        if flagged.as_ref().map_or("-", |warning| &warning.kind) != kind {
            wrong.push(format!("{kind} {calls}: {flagged:?} after {}", reply.body));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_strict_server_refuses_what_the_docs_say_and_changes_nothing() {
    let (refused, only_flagged) = DOCS.split_once("## Flagged, but never refused").unwrap();
    for (kind, calls) in cases().filter(|&(kind, _)| kind != "-") {
        let (mut session, last) = prepare(calls, true);
        let (before, row) = (session.server.server().model(), format!("| `{kind}` |"));
        let reply = session.call(last);
        if refused.contains(&row) {
            assert_eq!(error_code(&reply), 1021, "{kind}");
            assert!(reply.body.contains(kind), "{kind}: {}", reply.body);
            assert!(Arc::ptr_eq(&before, &session.server.server().model()), "{kind}");
        } else {
            assert!(only_flagged.contains(&row), "{kind} is not in the docs");
            assert_eq!(reply.status(), 200, "{kind}: {}", reply.body);
        }
    }
}

#[test]
fn a_token_on_the_list_of_databases_is_counted() {
    let mut session = Session::new();
    let target = session.target("/server/databases");
    for _ in 0..2 {
        let request = format!("GET {target} HTTP/1.1\r\nX-PALO-SV: 1\r\n\r\n");
        session.wire.exchange(request.as_bytes()).unwrap();
    }
    let warnings = session.server.control().warnings();
    assert_eq!((warnings[0].warning.kind.as_str(), warnings[0].count), ("databases-with-token", 2));
}
