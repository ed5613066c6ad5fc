//! Where Palo's rules crash, hang or go wrong, we give the result that a user would want.

use super::{defining, filled};

#[test]
fn a_total_has_the_error_of_its_leaves() {
    let mut session = filled();
    session.set_rules(&["['v'] = B:['all','v'] + 1"]);
    assert_eq!([session.shown("a,v"), session.shown("all,v")], ["error 8003"; 2]);
    session.set_rules(&[r#"['b','v'] = PALO.DATA("D","C","nobody","u")"#, "['v'] = B:1"]);
    assert_eq!(session.shown("all,v"), "error 4004");
}

#[test]
fn a_marked_rule_is_computed_where_its_marker_is_empty() {
    let mut session = filled();
    for rule in ["['v'] = B:[['u']] + 1", "['v'] = B:['u'] + 1 @ [['u']]"] {
        session.set_rules(&[rule]);
        assert_eq!([session.shown("c,v"), session.shown("all,v")], ["1", "43"]);
    }
}

#[test]
fn a_last_continue_on_a_total_counts_earlier_leaf_rules() {
    let mut session = filled();
    session.set_rules(&["['v'] = B:['u'] * 2", "['v'] = C:CONTINUE()"]);
    assert_eq!(session.shown("all,v"), "80");
}

#[test]
fn a_text_is_0_as_a_number() {
    filled().expect_values(&[
        ("['s'] + 1", "1"),
        ("['s'] * 2", "empty"),
        ("ABS(['s'])", "empty"),
        ("MAX(['s'],-1)", "empty"),
        (r#"IF("a",1,2)"#, "2"),
        ("IF(['s'],1,2)", "2"),
    ]);
}

#[test]
fn empty_texts_and_copied_zeros_do_not_exist() {
    let mut session = filled();
    session.run(&["/cell/replace?name_path=c,u&value=-40"]);
    assert_eq!(session.shown("all,u"), "0");
    session.expect_values(&[
        (r#"TRIM(" ")"#, "empty"),
        (r#"REPT("a",0)"#, "empty"),
        (r#"REPLACE("a",0,1,"")"#, "empty"),
        (r#"PALO.EPREV("D","X","a")"#, "empty"),
        ("['all','u']", "empty"),
    ]);
}

#[test]
fn all_comparisons_order_texts_alphabetically() {
    filled().expect_values(&[
        (r#""a" < "B""#, "1"),
        (r#""a" <= "B""#, "1"),
        (r#""B" >= "a""#, "1"),
        (r#""a" >= "B""#, "empty"),
    ]);
}

#[test]
fn the_echo_keeps_the_brackets_of_a_comparison() {
    let mut session = filled();
    session.set_rules(&["['v'] = 3 + (1 < 2)"]);
    session.run(&["/rule/modify?rule=0&activate=0", "/rule/modify?rule=0&activate=1"]);
    assert!(session.rows("/cube/rules").contains("3 + (1 < 2)"));
    assert_eq!(session.shown("a,v"), "4");
}

#[test]
fn large_integers_keep_their_value() {
    filled().expect_values(&[("2147483648", "2147483648"), ("9999999999", "9999999999")]);
}

#[test]
fn a_variable_follows_its_renamed_dimension() {
    let mut session = filled();
    session.set_rules(&["['t'] = !'X'"]);
    session.run(&["/dimension/rename?new_name=Region"]);
    assert!(session.rows("/cube/rules").contains("['t'] = !'Region'"));
    assert_eq!(session.shown("b,t"), "\"b\"");
}

#[test]
fn rules_outlast_unloading() {
    let mut session = filled();
    session.set_rules(&["['v'] = ['u'] * 2"]);
    session.run(&["/cube/save", "/cube/unload", "/cube/load"]);
    assert_eq!(session.shown("a,v"), "20");
}

#[test]
fn a_wrong_element_count_fails_only_its_own_cells() {
    let mut session = filled();
    session.set_rules(&[r#"['v'] = PALO.DATA("D","C","a")"#, "['w'] = ['u'] + 1"]);
    assert_eq!([session.shown("a,v"), session.shown("a,w")], ["error 1006", "11"]);
}

#[test]
fn an_export_of_texts_has_no_numbers() {
    let mut session = filled();
    session.set_rules(&["['v'] = ['u'] * 2", "['b','t'] = \"x\"", "['c','t'] = 5"]);
    let texts = "2;1;\"hi\";0,2; 2;1;\"x\";1,4; 1000;1000;";
    assert_eq!(session.rows("/cell/export?use_rules=1&type=2"), texts);
}

#[test]
fn negative_counts_do_not_hang() {
    filled().expect_values(&[("FACT(-1)", "empty"), (r#"REPT("a",-1)"#, "empty")]);
}

#[test]
fn senseless_areas_are_refused() {
    let mut session = filled();
    assert_eq!(session.error(&defining("/rule/parse?functions=SUM", "{13@0} = 1")), 8001);
    for rule in ["['X':offset(1)] = 1", "['X':'a','X':'b'] = 1", "['v'] = ['X':'a','X':'b']"] {
        assert_eq!(session.error(&defining("/rule/create?", rule)), 8001, "{rule}");
    }
}

#[test]
fn what_is_not_a_finite_number_is_an_error() {
    filled().expect_values(&[
        ("EXP(1000)", "error 1007"),
        ("EXP(1000) - EXP(1000)", "error 1007"),
        ("POWER(-8,0.5)", "error 1007"),
    ]);
}

#[test]
fn dates_are_spelt_and_read() {
    filled().expect_values(&[
        ("VALUEDATE(DATE(2014,3,9))", "\"03-09-14\""),
        (r#"DATEVALUE("03-09-2014") == DATE(2014,3,9)"#, "1"),
        (r#"DATEVALUE("2014-03-09")"#, "empty"),
    ]);
}

#[test]
fn trunc_goes_towards_0_and_even_and_odd_away_from_it() {
    filled().expect_values(&[
        ("TRUNC(-2.5)", "-2"),
        ("EVEN(2.5)", "4"),
        ("EVEN(-2.5)", "-4"),
        ("ODD(0)", "1"),
        ("ODD(-1.5)", "-3"),
    ]);
}

#[test]
fn logic_gives_1() {
    filled().expect_values(&[("AND(1,5)", "1"), ("OR(0,5)", "1")]);
}

#[test]
fn text_functions_count_characters() {
    filled().expect_values(&[
        (r#"CODE("ä")"#, "228"),
        (r#"CLEAN("ä")"#, "\"ä\""),
        (r#"SEARCH("b","äb")"#, "2"),
        (r#"REPLACE("äb",1,1,"c")"#, "\"äc\""),
        (r#"REPLACE("ab",5,1,"c")"#, "\"abc\""),
    ]);
}

#[test]
fn xml_has_real_entities() {
    let xml = filled().rows(&defining("/rule/parse?", "['v'] = (1 < 2) > 0"));
    assert!(xml.contains("name=\"&gt;\"") && xml.contains("name=\"&lt;\""), "{xml}");
}
