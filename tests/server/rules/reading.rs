//! Every way of reading sees the cells of rules.

use super::filled;
use crate::session::Session;

/// Of v, a is 20 and b 60, whatever is stored there.
fn doubled() -> Session {
    let mut session = filled();
    session.run(&["/cell/replace?name_path=c,v&value=999"]);
    session.set_rules(&["['v'] = B:['u'] * 2"]);
    session
}

#[test]
fn lists_areas_and_exports() {
    let mut session = doubled();
    assert_eq!(session.rows("/cell/values?paths=0,1:2,1:3,1"), "1;1;20; 1;0;; 1;1;80;");
    assert_eq!(session.rows("/cell/area?area=1:3,1&show_rule=1"), "1;1;60;1,1;0; 1;1;80;3,1;;");
    let export = "/cell/export?area=0:1:2,1";
    assert_eq!(session.rows(export), "1;1;999;2,1; 1000;1000;");
    let ruled = session.rows(&format!("{export}&use_rules=1"));
    assert_eq!(ruled, "1;1;20;0,1; 1;1;60;1,1; 1000;1000;");
}

#[test]
fn average_count_maximum_and_minimum() {
    let mut session = doubled();
    for (function, wanted) in [(1, 40), (2, 2), (3, 60), (4, 20)] {
        let row = session.rows(&format!("/cell/area?area=3,1&expand=4,1&function={function}"));
        assert_eq!(row, format!("1;1;{wanted};3,1;"));
    }
}

#[test]
fn data_filters_unless_told_otherwise() {
    let mut session = doubled();
    for (mode, wanted) in [(4, "1;\"b\";"), (4 + 8192, "2;\"c\";")] {
        let filter = format!("/dimension/dfilter?area=0:1:2,1&condition=%3E50&mode={mode}");
        let rows = session.rows(&filter);
        assert!(rows.starts_with(wanted) && rows.matches('"').count() == 2, "{rows}");
    }
}

#[test]
fn views() {
    let mut session = doubled();
    let cube = session.rows("/cube/info").split(';').next().unwrap().to_owned();
    let view = format!(
        "/view/calculate?cube={cube}&view_subsets=x;X;0;4;b:c$y;Y;0;4;v&view_axes=x;;;1$y;;;0"
    );
    let rows = session.rows(&view);
    assert!(rows.contains("[Area] 1;1;60;1,1;0;") && !rows.contains("\"c\""), "{rows}");
}

#[test]
fn copies_when_told_to() {
    for (use_rules, wanted) in [(0, "999"), (1, "80")] {
        let mut session = doubled();
        session.rows(&format!("/cell/copy?path=3,1&path_to=3,3&use_rules={use_rules}"));
        assert_eq!(session.shown("all,w"), wanted);
    }
}
