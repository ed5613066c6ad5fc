//! Where Palo crashes or goes wrong in its core calls, we give the result that a user would want.

use crate::session::Session;

const SUM: &str = "/element/create?new_name=sum&type=4&name_children=a,b";
const STORED: &str = "/cell/export?base_only=1";

#[test]
fn properties_work_with_a_named_path() {
    assert_eq!(Session::new().rows("/cell/value?name_path=a,u&properties=0"), "1;0;;\"D\";");
}

#[test]
fn replace_bulk_without_enough_children_or_weights_is_refused() {
    let mut session = Session::new();
    assert_eq!(
        session.error("/element/replace_bulk?elements=2&type=4&children=0,1&weights=1"),
        1016
    );
    assert_eq!(session.error("/element/replace_bulk?elements=2&types=4"), 1016);
}

#[test]
fn the_former_name_of_a_database_is_free() {
    let mut session = Session::new();
    session.run(&["/database/rename?new_name=E", "/database/create?new_name=D"]);
    assert_eq!(session.rows("/database/dimensions"), "");
    session.run(&["/database/destroy", "/cube/info?name_database=E"]);
}

#[test]
fn adding_zero_to_a_total_changes_nothing() {
    let mut session = Session::new();
    session.run(&[SUM, "/cell/replace?path=0,0&value=5", "/cell/replace?path=3,0&value=0&add=1"]);
    assert_eq!(session.rows(STORED), "1;1;5;0,0; 1000;1000;");
}

#[test]
fn bulk_writes_with_totals_apply_strictly_in_order() {
    for (write, stored) in [
        ("paths=3,0:0,2&values=4:x&add=1", "1;1;2;0,0; 2;1;\"x\";0,2; 1;1;2;1,0;"),
        ("paths=3,0:0,0:3,0&values=4:2:6&add=1", "1;1;8;0,0; 1;1;4;1,0;"),
        ("paths=3,0:3,0&values=1:2&splash=2", "1;1;3;0,0; 1;1;3;1,0;"),
        ("paths=0,0:3,0:3,0&values=1:0:8", "1;1;4;0,0; 1;1;4;1,0;"),
    ] {
        let mut session = Session::new();
        session.run(&[SUM, &format!("/cell/replace_bulk?{write}")]);
        assert_eq!(session.rows(STORED), format!("{stored} 1000;1000;"), "{write}");
    }
}

#[test]
fn appending_below_weighted_ancestors_keeps_totals_right() {
    let mut session = Session::new();
    session.run(&[
        SUM,
        "/element/create?new_name=diff&type=4&name_children=a,b&weights=1,-1",
        "/element/create?new_name=top&type=4&name_children=sum,diff&weights=2,-3",
        "/cell/replace_bulk?paths=0,0:1,0&values=10:1",
    ]);
    assert_eq!(session.rows("/cell/value?name_path=top,u"), "1;1;-5;");
    session.run(&["/element/append?name_element=diff&name_children=b&weights=4"]);
    assert_eq!(session.rows("/cell/value?name_path=top,u"), "1;1;-20;");
}

#[test]
fn dropped_numbers_do_not_come_back() {
    for detour in
        ["/element/append?element=0&name_children=t", "/element/replace_bulk?elements=0&type=2"]
    {
        let mut session = Session::new();
        session.run(&["/cell/replace?path=0,0&value=5", "/element/create?new_name=t&type=2"]);
        session.run(&[detour, "/element/replace?element=0&type=1"]);
        assert_eq!(session.rows(STORED), "1000;1000;");
    }
}

#[test]
fn an_ancestor_stays_textual_while_any_text_is_below_it() {
    let mut session = Session::new();
    session.run(&[
        "/element/create_bulk?name_elements=s,t,p,q,top&types=2,2,4,4,4&name_children=::s,a:t:p,q",
        "/cell/replace?name_path=top,u&value=kept",
        "/element/destroy?name_element=s",
    ]);
    assert_eq!(session.rows("/cell/values?name_paths=top,u:p,u"), "2;1;\"kept\"; 1;0;;");
}

#[test]
fn a_total_of_zero_exists_every_time() {
    let mut session = Session::new();
    session.run(&[SUM, "/cell/replace_bulk?paths=0,0:1,0&values=1:-1"]);
    for _ in 0..2 {
        assert_eq!(session.rows("/cell/value?path=3,0"), "1;1;0;");
    }
}

#[test]
fn free_weights_that_cancel_refuse_a_splash() {
    let mut session = Session::new();
    session.run(&[
        SUM,
        "/element/create?name_dimension=Y&new_name=diff&type=4&children=0,1&weights=1,-1",
        "/element/create?new_name=nearly&type=4&children=0,1,2&weights=0.1,0.2,-0.3",
    ]);
    assert_eq!(session.error("/cell/replace?path=3,3&value=5&locked_paths=0,0:1,1"), 5012);
    assert_eq!(session.error("/cell/replace?name_path=nearly,u&value=5"), 5012);
}

#[test]
fn values_that_cancel_but_for_rounding_are_splashed_evenly() {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=all&type=4&children=0,1,2",
        "/cell/replace_bulk?paths=0,0:1,0:2,0:3,0&values=0.1:0.2:-0.3:6",
    ]);
    assert_eq!(session.rows(STORED), "1;1;2;0,0; 1;1;2;1,0; 1;1;2;2,0; 1000;1000;");
}

#[test]
fn no_cell_ever_holds_nan_or_infinity() {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=tiny&type=4&children=0&weights=1e-300",
        "/cell/replace?path=0,0&value=1e308",
    ]);
    for write in [
        "value=nan",
        "value=inf",
        "value=1e999",
        "value=1e308&add=1",
        "path=3,0&value=1e20",
        "path=3,1&value=1e20",
    ] {
        assert_eq!(session.error(&format!("/cell/replace?path=0,0&{write}")), 1007, "{write}");
    }
    assert_eq!(session.rows(STORED), "1;1;1e+308;0,0; 1000;1000;");
}

#[test]
fn an_export_resumes_after_a_path_outside_its_area() {
    let mut session = Session::new();
    session.run(&["/cell/replace_bulk?paths=0,0:2,0&values=1:2"]);
    assert_eq!(session.rows("/cell/export?area=0:2,0&path=1,1"), "1;1;2;2,0; 1000;1000;");
}

#[test]
fn a_position_just_past_the_end_is_refused() {
    assert_eq!(Session::new().error("/dimension/element?position=3"), 4009);
}

#[test]
fn an_empty_list_of_children_leaves_a_numeric_element() {
    let mut session = Session::new();
    session.run(&[SUM, "/element/replace_bulk?elements=3,2&type=4&children=:0"]);
    assert_eq!(session.rows("/element/info?element=3"), "3;\"sum\";3;0;1;0;1;0;;0;;;");
}

#[test]
fn a_failed_create_uses_up_no_id() {
    let mut session = Session::new();
    assert_eq!(session.error("/element/create_bulk?name_elements=d,a&type=1"), 4002);
    assert_eq!(session.error("/dimension/create?new_name=x"), 3005);
    assert!(session.rows("/element/create?new_name=d&type=1").starts_with("3;"));
    assert!(session.rows("/dimension/create?new_name=Z").starts_with("17;"));
}

#[test]
fn names_differ_by_anything_but_case() {
    let mut session = Session::new();
    session.run(&["/element/create_bulk?name_elements=x2,x²,x\u{200B}2&type=1"]);
    assert!(session.rows("/element/info?name_element=X²").starts_with("4;"));
}

#[test]
fn bad_names_and_texts_are_refused_with_their_own_codes() {
    let mut session = Session::new();
    assert_eq!(session.error("/element/create_bulk?name_elements=%FF&type=1"), 4006);
    assert_eq!(session.error("/cell/replace_bulk?paths=0,2&values=a%01"), 1026);
    assert_eq!(session.error("/database/rename?new_name=.d"), 2000);
    assert_eq!(session.error("/dimension/rename?new_name=a/b"), 3003);
}

#[test]
fn an_id_that_is_no_number_names_nothing() {
    let mut session = Session::new();
    assert_eq!(session.error("/element/destroy?element=-1"), 4004);
    assert_eq!(session.error("/database/info?database=abc"), 2001);
}
