//! The wanted results where Palo has a fault in its users, rights or events.

use palomino_protocol::password_digest;

use crate::session::Session;

const SYSTEM: &str = "name_database=System&name_cube=%23_";
const ELEMENTS: &str = "%23_GROUP_DIMENSION_DATA_X";
const CELLS: &str = "%23_GROUP_CELL_DATA_C";

/// A session of `poweruser` under these limits, on a cube where a, b and c hold 1, 20 and 300 at u.
/// The total t (id 3) lies over those three.
fn limited(limits: &[(&str, &str, &str)]) -> Session {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=t&type=4&children=0,1,2",
        "/cell/replace_bulk?paths=0,0:1,0:2,0&values=1:20:300",
    ]);
    for (cube, path, right) in limits {
        session.rows(&format!("/cell/replace?name_cube={cube}&name_path={path}&value={right}"));
    }
    act_as(&mut session, "poweruser");
    session
}

fn act_as(session: &mut Session, user: &str) {
    session.sid = session.wire.login(user, user).unwrap().unwrap();
}

#[test]
fn a_total_is_no_way_to_change_a_protected_child() {
    for limit in [
        (ELEMENTS, "poweruser,c", "R"),
        (ELEMENTS, "poweruser,c", "N"),
        (CELLS, "poweruser,c,u", "R"),
    ] {
        let mut session = limited(&[limit]);
        for request in [
            "/cell/replace?path=3,0&value=642",
            "/cell/replace?path=3,0&value=0",
            "/cell/replace_bulk?paths=0,0:3,0&values=5:5&splash=3",
            "/cube/clear?area=3,0",
            "/cube/clear?complete=1",
        ] {
            assert_eq!(session.error(request), 1009, "{request} under {limit:?}");
        }
        session.rows("/cell/replace?path=3,0&value=342&locked_paths=2,0");
        assert_eq!(session.rows("/cell/values?paths=0,0:1,0:3,0"), "1;1;2; 1;1;40; 1;1;342;");
    }
}

#[test]
fn large_areas_are_held_to_the_same_limits() {
    let mut session = Session::new();
    let names: Vec<_> = (0..100).map(|number| format!("e{number}")).collect();
    let names = names.join(",");
    session.run(&[
        &format!("/element/create_bulk?name_elements={names}&type=1"),
        &format!("/element/create?new_name=t&type=4&name_children={names}"),
    ]);
    for (cube, path, right, splashes) in [
        (ELEMENTS, "poweruser,e50", "W", true),
        (CELLS, "poweruser,e70,v", "N", true),
        (CELLS, "poweruser,e70,u", "R", false),
        (CELLS, "poweruser,e70,u", "W", true),
        (ELEMENTS, "poweruser,e99", "R", false),
        (ELEMENTS, "poweruser,e99", "", true),
        ("%23_CONFIGURATION", "DefaultRight", "R", false),
        (CELLS, "poweruser,t,u", "D", false),
        (ELEMENTS, "poweruser,t", "W", true),
    ] {
        act_as(&mut session, "admin");
        session.rows(&format!("/cell/replace?name_cube={cube}&name_path={path}&value={right}"));
        act_as(&mut session, "poweruser");
        let status = session.call("/cell/replace?name_path=t,u&value=100").status();
        assert_eq!(status == 200, splashes, "after {path} = {right}");
    }
}

#[test]
fn area_functions_leave_out_unreadable_cells() {
    for limit in [(ELEMENTS, "poweruser,c", "N"), (CELLS, "poweruser,c,u", "N")] {
        let mut session = limited(&[limit]);
        for (function, value) in [(1, "10.5"), (2, "2"), (3, "20"), (4, "1")] {
            let request = format!("/cell/area?area=3,0&function={function}&expand=4,1");
            assert_eq!(session.rows(&request), format!("1;1;{value};3,0;"));
        }
    }
}

#[test]
fn an_export_does_not_tell_which_unreadable_cells_are_filled() {
    let mut session = limited(&[("%23_GROUP_CUBE_DATA", "poweruser,C", "N")]);
    assert_eq!(session.rows("/cell/export"), "1000;1000;");
    assert_eq!(session.rows("/cell/export?blocksize=1&condition=%3E100"), "1000;1000;");

    let mut session = limited(&[(CELLS, "poweruser,a,u", "N")]);
    assert_eq!(session.rows("/cell/export?base_only=1&blocksize=1"), "1;1;20;1,0; 250;1000;");
}

#[test]
fn a_condition_cannot_probe_an_unreadable_cell() {
    let mut session = limited(&[(ELEMENTS, "poweruser,c", "N")]);
    let [above, below] = ["%3E299", "%3C299"]
        .map(|condition| session.rows(&format!("/cell/export?area=2,0&condition={condition}")));
    assert_eq!(above, below);
}

#[test]
fn property_0_is_each_cells_own_right() {
    let mut session = limited(&[(CELLS, "poweruser,a,u", "R"), (CELLS, "poweruser,c,u", "W")]);
    let rows = r#"1;1;1;0,0;"R"; 1;1;20;1,0;"S"; 1;1;300;2,0;"W"; 1;1;321;3,0;"S";"#;
    assert_eq!(session.rows("/cell/area?area=*,0&properties=0"), rows);
    assert_eq!(session.rows("/cell/export?properties=0"), format!("{rows} 1000;1000;"));
    assert_eq!(session.rows("/cell/value?name_path=a,u&properties=0"), r#"1;1;1;"R";"#);
}

#[test]
fn an_export_keeps_a_totals_properties() {
    let mut session = limited(&[("%23_CELL_PROPERTIES_C", "t,u,CellNote", "sum")]);
    assert_eq!(
        session.rows("/cell/export?area=3,0&properties=2"),
        r#"1;1;321;3,0;"sum"; 1000;1000;"#
    );
}

#[test]
fn private_subsets_are_their_owners_alone() {
    let mut session = Session::new();
    let cube = "name_cube=%23_SUBSET_LOCAL";
    session.run(&[
        "/element/create?name_dimension=%23_SUBSET_&new_name=s&type=2",
        &format!("/cell/replace_bulk?{cube}&name_paths=X,editor,s:X,viewer,s&values=mine:theirs"),
    ]);
    act_as(&mut session, "editor");
    assert_eq!(session.rows(&format!("/cell/export?{cube}")), r#"2;1;"mine";0,3,0; 1000;1000;"#);
    assert!(
        session.rows(&format!("/cell/value?{cube}&name_path=X,viewer,s")).starts_with("99;1009")
    );
    assert_eq!(session.error(&format!("/cell/replace?{cube}&name_path=X,viewer,s&value=x")), 1009);
}

#[test]
fn a_password_reads_back_as_a_salted_hash() {
    let (mut session, digest) = (Session::new(), password_digest(b"secret"));
    let cell = format!("{SYSTEM}USER_USER_PROPERTIES&name_path=viewer,password");
    let mut seen = Vec::new();
    for request in [
        format!("/cell/replace?{cell}&value=secret"),
        format!("/cell/replace?{cell}&value=%091%09{digest}"),
        "/server/change_password?user=viewer&password=secret".into(),
    ] {
        session.rows(&request);
        let stored = session.rows(&format!("/cell/value?{cell}"));
        assert!(
            stored.contains("$argon2id$") && !stored.contains(&digest) && !seen.contains(&stored)
        );
        assert!(session.wire.login("viewer", "secret").unwrap().is_some());
        seen.push(stored);
    }
}

#[test]
fn no_password_reaches_the_data_folder() {
    let folder = tempfile::tempdir().unwrap();
    let config = palomino_testkit::Config {
        data_dir: Some(folder.path().into()),
        admin_password: Some("secret".into()),
        ..Default::default()
    };
    let server = palomino_testkit::TestServer::with(config).unwrap();
    let mut wire = palomino_testkit::wire::Wire::open(server.address()).unwrap();
    let sid = wire.login("admin", "secret").unwrap().unwrap();
    let mut session = Session { wire, sid, server };
    session.run(&[
        &format!("/cell/replace?{SYSTEM}USER_USER_PROPERTIES&path=4,0&value=secret"),
        "/server/change_password?user=editor&password=secret",
    ]);
    let files = std::fs::read_dir(folder.path()).unwrap();
    let bytes: Vec<_> = files.filter_map(|file| std::fs::read(file.unwrap().path()).ok()).collect();
    let stored = String::from_utf8_lossy(&bytes.concat()).into_owned();
    assert!(stored.contains("$argon2id$"));
    assert!(!stored.contains("secret") && !stored.contains(&password_digest(b"secret")));
}

#[test]
fn admin_cannot_be_locked_out() {
    let mut session = Session::new();
    for cell in ["USER_GROUP", "GROUP_ROLE", "USER_USER_PROPERTIES"] {
        assert_eq!(session.error(&format!("/cell/replace?{SYSTEM}{cell}&path=0,0&value=")), 1013);
        assert_eq!(session.error(&format!("/cube/clear?{SYSTEM}{cell}&area=0,0")), 1009);
    }
    assert!(session.wire.login("admin", "admin").unwrap().is_some());
}

#[test]
fn an_event_begins_once_and_ends() {
    let mut session = Session::new();
    let begin = format!("/event/begin?event=load&source={}", session.sid);
    assert_eq!(session.rows(&begin), "1;");
    assert_eq!(session.error(&begin), 1011);
    assert_eq!(session.rows("/event/end"), "1;");
    assert_eq!(session.error("/event/end"), 1012);
}

#[test]
fn markers_and_licences_are_harmless() {
    let mut session = Session::new();
    let before = session.server.server().model();
    assert_eq!(session.rows("/server/markers"), "1;");
    assert_eq!(session.rows("/server/activate_license?lickey=a&actcode=b"), "1;");
    assert!(std::sync::Arc::ptr_eq(&before, &session.server.server().model()));
    let page = session.wire.get("/api/error.html").unwrap();
    assert_eq!(page.header("Content-Type"), Some("text/html;charset=utf-8"));
    assert!(page.body.contains("1009<td>not authorized for operation"));
}
