//! Where Palo crashes or goes wrong in planning and filtering, we give what a user would want.

use super::{STORED, filled};
use crate::session::Session;

/// The names and values in a reply of `/dimension/dfilter`.
pub fn passed(session: &mut Session, query: &str) -> String {
    let rows = session.rows(&format!("/dimension/dfilter?{query}"));
    let rows: Vec<Vec<_>> = rows.split(' ').map(|row| row.split(';').collect()).collect();
    let pairs =
        rows.as_chunks().0.iter().map(|[element, value]| format!("{}={}", element[1], value[2]));
    pairs.collect::<Vec<_>>().join(" ").replace('"', "")
}

/// The names of the members in a reply of `/view/calculate`.
pub fn members(session: &mut Session, query: &str) -> String {
    let rows = session.rows(&format!("/view/calculate?{query}"));
    let names = rows.split(' ').filter(|row| row.split(';').count() > 12);
    let names: Vec<_> = names.map(|row| row.split('"').nth(1).unwrap()).collect();
    names.join(" ")
}

#[test]
fn lock_info_works_with_a_named_path() {
    let mut session = filled();
    session.run(&["/cube/lock?area=0,0"]);
    assert_eq!(session.rows("/cell/value?name_path=a,u&show_lock_info=1"), "1;1;10;1;");
}

#[test]
fn a_missing_or_short_area_is_refused() {
    let mut session = filled();
    assert_eq!(session.error("/cell/copy?function=1&path_to=0,1"), 1016);
    assert_eq!(session.error("/cell/copy?function=1&name_area=a:b,u&path_to=0,1"), 1016);
    assert_eq!(session.error("/dimension/dfilter?area=*&mode=4"), 1006);
}

#[test]
fn disjoint_locks_stand_side_by_side_and_undo_their_own_cells() {
    let mut session = filled();
    assert_eq!(session.rows("/cube/lock?area=0,*"), "0;0,*;admin;0;");
    assert_eq!(session.rows("/cube/lock?area=1,0"), "1;1,0;admin;0;");
    assert_eq!(session.error("/cube/lock?area=3,0"), 5015);
    session.run(&["/cell/replace_bulk?paths=0,0:1,0&values=1:2", "/cube/rollback?lock=1"]);
    assert_eq!(session.rows("/cell/values?paths=0,0:1,0"), "1;1;1; 1;1;30;");
    assert_eq!(session.rows("/cube/locks"), "0;0,*;admin;1;");
}

#[test]
fn a_splash_from_above_a_lock_is_refused() {
    let mut session = filled();
    session.run(&["/cube/lock?area=3,0"]);
    assert_eq!(session.error("/cell/replace?path=4,0&value=1"), 5016);
    assert_eq!(session.error("/cell/copy?path=4,1&path_to=4,0"), 5016);
    session.run(&["/cell/replace?path=4,0&value=64&locked_paths=2,0"]);
    assert_eq!(session.rows("/cell/values?paths=0,0:1,0:2,0"), "1;1;1; 1;1;3; 1;1;60;");
}

#[test]
fn steps_that_are_no_number_undo_nothing() {
    let mut session = filled();
    session.run(&["/cube/lock?area=0,0", "/cell/replace?path=0,0&value=1"]);
    assert_eq!(session.error("/cube/rollback?lock=0&steps=one"), 1007);
    assert_eq!(session.rows("/cube/locks"), "0;0,0;admin;1;");
}

#[test]
fn a_copy_skips_a_locked_cell() {
    let mut session = filled();
    session.run(&[
        "/cell/replace?path=1,1&value=7",
        "/cell/copy?path=4,0&path_to=4,1&locked_paths=1,1",
    ]);
    assert_eq!(session.rows("/cell/values?paths=0,1:1,1:2,1"), "1;1;10; 1;1;7; 1;1;60;");
}

#[test]
fn a_complete_goal_seek_spreads_in_proportion() {
    let mut session = filled();
    session.run(&[
        "/element/destroy_bulk?elements=3,4",
        "/element/create?new_name=abc&type=4&name_children=a,b,c",
        "/cell/goalseek?path=0,0&value=19",
    ]);
    assert_eq!(session.rows(STORED), "1;1;19;0,0; 1;1;27;1,0; 1;1;54;2,0; 1000;1000;");
}

#[test]
fn a_goal_seek_honours_the_cells_own_weight_and_a_named_area() {
    for kind in [1, 2] {
        let mut session = filled();
        session.run(&[
            "/element/destroy_bulk?elements=3,4",
            "/element/create?new_name=abc&type=4&name_children=a,b,c&weights=2,1,1",
            &format!("/cell/goalseek?path=0,0&value=15&type={kind}&name_area=c,u"),
        ]);
        assert_eq!(session.rows(STORED), "1;1;15;0,0; 1;1;30;1,0; 1;1;50;2,0; 1000;1000;");
    }
}

#[test]
fn a_goal_seek_on_an_empty_cell_starts_from_zero() {
    let mut session = filled();
    session.run(&[
        "/cell/replace?path=0,0&value=0",
        "/cell/goalseek?path=0,0&value=5&type=1&area=*,*",
    ]);
    assert_eq!(session.rows("/cell/values?paths=0,0:1,0"), "1;1;5; 1;1;25;");
}

#[test]
fn a_percentage_filters_leaves_and_totals_too() {
    let mut session = filled();
    assert_eq!(passed(&mut session, "area=*,0&mode=260&values=0:60"), "c=60");
    assert_eq!(passed(&mut session, "area=*,0&mode=132&values=0:60"), "all=100");
}

#[test]
fn a_filter_needs_a_function() {
    let mut session = filled();
    for query in ["mode=0", "mode=4096&values=1", "mode=256&condition=%3E1"] {
        assert_eq!(session.error(&format!("/dimension/dfilter?area=*,0&{query}")), 4013);
    }
}

#[test]
fn a_filter_counts_a_repeated_element_once_and_a_text_as_zero() {
    let mut session = filled();
    session.run(&["/cell/replace?path=0,2&value=note"]);
    assert_eq!(passed(&mut session, "area=0:3,0:0:2&mode=4"), "a=10 ab=40");
}

#[test]
fn suppressing_zeros_keeps_filled_totals() {
    let mut session = filled();
    session.run(&["/cell/replace?path=2,0&value=0"]);
    let cube = session.rows("/cube/info").split(';').next().unwrap().to_owned();
    let query = format!("cube={cube}&view_subsets=x;X$y;Y&view_axes=x;;;1");
    assert_eq!(members(&mut session, &query), "a b ab all");
}
