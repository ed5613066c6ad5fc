//! What the server does for its web page. The page itself is tested in `tests/browser`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::session::{Session, error_code};

/// With the total `t` = a + 2b, and the cells (a, u) = 10 and (b, u) = 20.
fn with_total() -> Session {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=t&type=4&name_children=a,b&weights=1,2",
        "/cell/replace_bulk?name_paths=a,u:b,u&values=10:20",
    ]);
    session
}

fn log_in(session: &mut Session, user: &str) {
    session.sid = session.wire.login(user, user).unwrap().unwrap();
}

fn preview(session: &mut Session, query: &str) -> Value {
    serde_json::from_str(&session.rows(&format!("/browser/preview?{query}"))).unwrap()
}

#[test]
fn every_file_is_served_under_a_strict_policy() {
    let mut session = Session::new();
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("../server/src/web/assets");
    let mut waiting = vec![assets.clone()];
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let name = path.strip_prefix(&assets).unwrap().to_string_lossy().replace('\\', "/");
        let reply = session.wire.get(&format!("/browser/{name}")).unwrap();
        assert_eq!(reply.body, fs::read_to_string(&path).unwrap(), "{name}");
        let policy = reply.header("Content-Security-Policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
    }
    for target in ["/", "/?x=1", "/browser", "/browser/", "/browser?sid=1"] {
        assert!(session.wire.get(target).unwrap().body.starts_with("<!doctype html>"), "{target}");
    }
    for target in ["/browsers", "/browser/../mod.rs", "/browser/pages", "/browser//main.js"] {
        assert_eq!(session.wire.get(target).unwrap().status(), 400, "{target}");
    }
}

#[test]
fn a_preview_tells_what_the_write_then_does() {
    for (write, spread, after) in [
        ("value=100", json!({ "kind": "scale", "sum": 50.0, "goal": 100.0 }), [20.0, 40.0]),
        ("value=25&add=1", json!({ "kind": "scale", "sum": 50.0, "goal": 75.0 }), [15.0, 30.0]),
        ("value=3&splash=2", json!({ "kind": "add", "value": 3.0 }), [13.0, 23.0]),
        ("value=3&splash=3", json!({ "kind": "set", "value": 3.0 }), [3.0, 3.0]),
    ] {
        let mut session = with_total();
        let (write, [a, b]) = (format!("name_path=t,u&{write}"), after);
        let cells = json!([
            { "path": [0, 0], "old": 10.0, "new": a },
            { "path": [1, 0], "old": 20.0, "new": b },
        ]);
        let expected = json!({ "spread": spread, "changed": 2, "cells": cells });
        assert_eq!(preview(&mut session, &write), expected);
        assert_eq!(session.rows("/cell/value?name_path=t,u"), "1;1;50;");
        session.rows(&format!("/cell/replace?{write}"));
        assert_eq!(session.rows("/cell/values?name_paths=a,u:b,u"), format!("1;1;{a}; 1;1;{b};"));
    }
}

#[test]
fn a_preview_is_refused_as_the_write_would_be() {
    let refusal = |session: &mut Session| {
        let code = session.error("/browser/preview?name_path=t,u&value=1");
        assert_eq!(code, session.error("/cell/replace?name_path=t,u&value=1"));
        code
    };
    let mut session = with_total();
    log_in(&mut session, "viewer");
    assert_eq!(refusal(&mut session), 1009);

    log_in(&mut session, "admin");
    session.rows("/cube/lock?name_area=a,u");
    log_in(&mut session, "poweruser");
    refusal(&mut session);

    let mut session = with_total();
    let admin = session.sid.clone();
    log_in(&mut session, "poweruser");
    assert_eq!(preview(&mut session, "name_path=t,u&value=1")["changed"], 2);
    let limit = "name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=poweruser,b&value=N";
    let reply = session.wire.get(&format!("/cell/replace?name_database=D&{limit}&sid={admin}"));
    assert_eq!(reply.unwrap().status(), 200);
    assert_eq!(refusal(&mut session), 1009);
}

#[test]
fn the_page_reads_unlogged_and_writes_nothing_that_way() {
    let mut session = with_total();
    session.server.server().control().clear_log();
    assert_eq!(session.rows("/browser/read/cell/values?name_paths=t,u"), "1;1;50;");
    session.run(&["/browser/state", "/browser/preview?name_path=t,u&value=1"]);
    assert_eq!(session.server.server().control().log(0, 10).entries, []);

    session.error("/browser/read/cell/replace?name_path=a,u&value=1");
    assert_eq!(session.rows("/cell/value?name_path=a,u"), "1;1;10;");
    for call in ["state?", "read/server/databases?", "control?method=GET&endpoint=log&"] {
        assert!(session.wire.get(&format!("/browser/{call}sid=0")).unwrap().status() >= 400);
    }
    log_in(&mut session, "viewer");
    assert_eq!(session.call("/browser/control?method=GET&endpoint=log").status(), 403);
    assert_eq!(error_code(&session.call("/browser/control?endpoint=log")), 1016);
}

#[test]
fn the_state_changes_with_cells_elements_and_rules() {
    let mut session = with_total();
    for change in [
        "/cell/replace?name_path=a,u&value=1",
        "/element/rename?name_element=c&new_name=d",
        "/rule/create?definition=%5B'v'%5D%3D1",
        "/rule/destroy?rule=0",
        "/cube/rename?new_name=E",
    ] {
        let before = session.rows("/browser/state");
        assert_eq!(session.rows("/browser/state"), before);
        session.rows(change);
        assert_ne!(session.rows("/browser/state"), before, "{change}");
    }
}
