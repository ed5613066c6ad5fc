//! Rights, rules and limits, as planning and filtering meet them.

use super::faults::{members, passed};
use super::{STORED, add_ann, filled};
use crate::session::Session;

/// Ann's session, in which she has this right to `b`.
fn limited(right: &str, more: &[&str]) -> Session {
    let mut session = filled();
    let ann = add_ann(&mut session);
    let cube = "name_cube=%23_GROUP_DIMENSION_DATA_X";
    session.run(&[&format!("/cell/replace?{cube}&name_path=poweruser,b&value={right}")]);
    session.run(more);
    Session { sid: ann, ..session }
}

#[test]
fn a_filter_leaves_out_what_may_not_be_read() {
    let mut ann = limited("N", &[]);
    assert_eq!(passed(&mut ann, "area=*,0&mode=4"), "a=10 c=60 ab=40 all=100");
    assert_eq!(passed(&mut ann, "name_dimension=Y&area=0:1:2,0&mode=8"), "u=35");

    let secret = "/cell/replace?name_cube=%23_GROUP_CELL_DATA_C&name_path=poweruser,a,u&value=N";
    let mut ann = limited("D", &[secret]);
    for (mode, wanted) in [(1, 30), (2, 60), (4, 90), (8, 45), (16, 30), (32, 30)] {
        let query = format!("name_dimension=Y&area=0:1:2,0&mode={mode}&condition=%3E0");
        assert_eq!(passed(&mut ann, &query), format!("u={wanted}"));
    }
    assert_eq!(passed(&mut ann, "area=0:1,0&mode=4"), "b=30");
}

#[test]
fn a_view_shows_no_cell_or_element_that_may_not_be_seen() {
    let mut ann = limited("N", &[]);
    let cube = ann.rows("/cube/info").split(';').next().unwrap().to_owned();
    let query = format!("cube={cube}&view_subsets=x;X;0;4;a:b$y;Y&view_axes=x;;;1");
    assert_eq!(members(&mut ann, &query), "a");
    assert!(ann.rows(&format!("/view/calculate?{query}")).ends_with("[Area] 1;1;10;0,0;;0;"));
    let by_value = "view_subsets=x;X;4;4;C;0;=;30;;0;2;;u;;;-1&view_axes=x;;;0";
    assert_eq!(members(&mut ann, by_value), "");

    let hide = "/cell/replace?name_cube=%23_CONFIGURATION&name_path=HideElements&value=Y";
    let mut ann = limited("N", &[hide]);
    assert_eq!(members(&mut ann, "view_subsets=x;X&view_axes=x;;;0"), "a c ab all");
    assert_eq!(ann.error("/view/calculate?view_subsets=x;X;0;8;b&view_axes=x;;;0"), 1009);
}

#[test]
fn a_copy_reads_only_what_may_be_read() {
    let secret = "/cell/replace?name_cube=%23_GROUP_CELL_DATA_C&name_path=poweruser,b,u&value=N";
    let mut ann = limited("D", &[secret]);
    for query in
        ["path=1,0&path_to=0,1", "path=3,0&path_to=3,1", "function=1&area=1:0,0&path_to=2,1"]
    {
        assert_eq!(ann.error(&format!("/cell/copy?{query}")), 1009, "{query}");
    }
    ann.run(&["/cell/copy?path=3,0&path_to=2,1"]);
    assert_eq!(ann.rows("/cell/values?paths=0,1:2,1"), "1;0;; 1;1;40;");
}

#[test]
fn a_copy_or_goal_seek_writes_only_what_may_be_written() {
    let mut ann = limited("R", &[]);
    let before = ann.rows(STORED);
    assert_eq!(ann.error("/cell/copy?path=3,1&path_to=3,0"), 1009);
    assert_eq!(ann.error("/cell/goalseek?path=0,0&value=1"), 1009);
    assert_eq!(ann.rows(STORED), before);
}

#[test]
fn a_deleted_users_lock_on_a_whole_cube_can_be_ended() {
    let mut admin = filled();
    let ann = add_ann(&mut admin);
    let own = std::mem::replace(&mut admin.sid, ann);
    admin.run(&["/cube/lock?complete=1"]);
    admin.sid = own;
    assert_eq!(admin.error("/cube/commit?lock=0"), 5014);
    admin.run(&[
        "/element/destroy?name_database=System&name_dimension=%23_USER_&name_element=ann",
        "/cube/commit?lock=0",
        "/cell/replace?path=0,0&value=1",
    ]);
}

#[test]
fn a_failing_rule_stops_a_copy_instead_of_emptying_its_target() {
    let mut session = filled();
    session.run(&["/rule/create?definition=['a','v']=N:['a','v']"]);
    assert_eq!(session.error("/cell/copy?path=0,1&path_to=0,0&use_rules=1"), 8003);
    assert_eq!(session.rows("/cell/value?path=0,0"), "1;1;10;");
}

#[test]
fn what_is_too_large_is_refused() {
    let mut session = Session::new();
    let names: Vec<_> = (0..400).map(|nth| format!("e{nth}")).collect();
    let names = names.join(",");
    session.run(&[
        &format!("/element/create_bulk?name_elements={names}&type=1"),
        &format!("/element/create?new_name=all&type=4&name_children={names}"),
        "/cube/create?new_name=Big&name_dimensions=X,X,X,X",
        "/cell/replace?name_cube=Big&path=0,0,0,0&value=1",
    ]);
    assert_eq!(session.error("/cell/goalseek?name_cube=Big&path=3,3,3,3&value=1"), 5018);
    assert_eq!(
        session.error("/cell/copy?name_cube=Big&path=0,0,0,0&path_to=403,403,403,403"),
        90001
    );
    let crossed = "view_subsets=x;X&view_axes=x;;;0;x;;;0;x;;;0";
    assert_eq!(session.error(&format!("/view/calculate?{crossed}")), 90001);
    let revolving = "view_subsets=x;X;1;64;1;;;;2000000000;a&view_axes=x;;;0";
    assert_eq!(session.error(&format!("/view/calculate?{revolving}")), 90001);
}

#[test]
fn a_huge_sparse_cube_is_copied_and_filtered_by_its_filled_cells() {
    let mut session = Session::new();
    let names: Vec<_> = (0..400).map(|nth| format!("e{nth}")).collect();
    let names = names.join(",");
    session.run(&[
        &format!("/element/create_bulk?name_elements={names}&type=1"),
        &format!("/element/create?new_name=all&type=4&name_children={names}"),
        "/cube/create?new_name=Big&name_dimensions=Y,X,X,X,X,X",
        "/cell/replace?name_cube=Big&path=0,3,4,5,6,7&value=2",
        "/cell/copy?name_cube=Big&path=0,403,403,403,403,403&path_to=1,403,403,403,403,403&value=3",
    ]);
    let query = "name_cube=Big&name_dimension=Y&area=0:1,*,*,*,*,*&mode=2";
    assert_eq!(passed(&mut session, query), "u=2 v=3");
}

#[test]
fn a_goal_seek_over_many_totals_keeps_every_line() {
    let mut session = Session::new();
    let list =
        |name: &dyn Fn(u32) -> String, between| (0..80).map(name).collect::<Vec<_>>().join(between);
    let totals = list(&|nth| format!("t{nth}"), ",");
    session.run(&[
        &format!(
            "/element/create_bulk?type=1&name_elements={}",
            list(&|n| format!("p{n},q{n}"), ",")
        ),
        &format!(
            "/element/create_bulk?type=4&name_elements={totals}&name_children={}",
            list(&|n| format!("p{n},q{n}"), ":")
        ),
        &format!("/element/create?new_name=all&type=4&name_children={totals}"),
        "/element/create?name_dimension=Y&new_name=uv&type=4&name_children=u,v",
        "/cell/replace?name_path=all,u&value=2&splash=3",
        "/cell/replace_bulk?name_paths=p1,u:q1,u&values=1:3",
        "/cell/goalseek?name_path=t0,u&value=162",
    ]);
    let cells = "name_paths=p0,u:p1,u:q1,u:t79,u:t0,v:p1,v:all,u";
    let wanted = "1;1;81; 1;1;0.5; 1;1;1.5; 1;1;2; 1;1;-158; 1;1;1; 1;1;320;";
    assert_eq!(session.rows(&format!("/cell/values?{cells}")), wanted);
}
