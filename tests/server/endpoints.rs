//! Every call of Palo 5.1 is there, and the administrative ones have none of Palo's faults.

use crate::session::Session;

const ENDPOINTS: [(&str, &str); 11] = [
    (
        "server",
        "info login logout databases load save shutdown change_password user_info license \
         licenses activate_license markers",
    ),
    ("database", "create destroy rename info cubes dimensions load save unload"),
    ("dimension", "create destroy rename clear info cubes element elements dfilter"),
    (
        "element",
        "create create_bulk replace replace_bulk append destroy destroy_bulk move move_bulk \
         rename info",
    ),
    (
        "cube",
        "create destroy rename clear info rules load save unload convert clear_cache lock locks \
         commit rollback",
    ),
    ("cell", "value values area export replace replace_bulk copy goalseek drillthrough"),
    ("rule", "create modify destroy info parse functions"),
    ("view", "calculate"),
    ("event", "begin end"),
    ("svs", "info restart"),
    ("statistics", "clear"),
];

#[test]
fn every_endpoint_answers() {
    const UNKNOWN: &str = "1021;";
    let mut session = Session::new();
    assert!(session.call("/cube/holds").body.starts_with(UNKNOWN));
    for (subject, verbs) in ENDPOINTS {
        for verb in verbs.split(' ') {
            let reply = Session::new().call(&format!("/{subject}/{verb}"));
            assert!(!reply.body.starts_with(UNKNOWN), "/{subject}/{verb}: {}", reply.body);
        }
    }
    assert_eq!(session.call("/api/error.html").status(), 200);
}

#[test]
fn system_cannot_be_unloaded() {
    let mut session = Session::new();
    assert_eq!(session.error("/database/unload?database=0"), 1009);
    assert!(session.wire.login("admin", "admin").unwrap().is_some());
}

#[test]
fn a_reloaded_cube_counts_its_cells() {
    let mut session = Session::new();
    session.run(&["/cell/replace_bulk?paths=0,0:1,2&values=5:x", "/cube/unload", "/cube/load"]);
    assert_eq!(session.rows("/cube/info").split(';').nth(5), Some("2"));
}

#[test]
fn loading_the_server_keeps_sessions_and_databases() {
    let mut session = Session::new();
    session.run(&["/cell/replace?path=0,0&value=5", "/server/load"]);
    assert_eq!(session.rows("/cell/value?path=0,0"), "1;1;5;");
}
