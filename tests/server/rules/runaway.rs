//! Cycles, deep chains and runaway work end in an error, and the server goes on.

use super::{add_leaves, defining, filled, with_cube_of_a_billion};

#[test]
fn a_cycle_through_another_cube_is_an_error() {
    let mut session = filled();
    session.set_rules(&[r#"['v'] = B:PALO.DATA("D","Other",!'X') + 1"#]);
    session.run(&[
        "/cube/create?new_name=Other&name_dimensions=X",
        &defining("/rule/create?name_cube=Other", r#"[] = PALO.DATA("D","C",!'X',"v")"#),
    ]);
    assert_eq!([session.shown("a,v"), session.shown("all,v")], ["error 8003"; 2]);
}

#[test]
fn a_long_chain_is_followed_and_an_endless_one_refused() {
    let mut session = filled();
    add_leaves(&mut session, "X", 30_000);
    session.set_rules(&["['0','v'] = 1", "['v'] = B:['X':offset(-1)] + 1"]);
    assert_eq!(session.shown("9999,v"), "10000");
    assert_eq!(session.error("/cell/value?name_path=29999,v"), 8003);
}

#[test]
fn a_cell_that_is_needed_twice_is_computed_once() {
    let mut session = filled();
    add_leaves(&mut session, "X", 200);
    let doubling = "['v'] = B:['X':offset(-1)] + ['X':offset(-1)]";
    session.set_rules(&["['0','v'] = 1", doubling]);
    assert_eq!(session.shown("100,v"), "1.26765060022823e+30");
}

#[test]
fn a_total_over_a_billion_filled_cells_is_refused_and_a_sparse_one_is_not() {
    let mut session = with_cube_of_a_billion();
    session.rows("/cell/replace_bulk?name_paths=1,2,3,u:4,5,6,u&values=2:3");
    session.set_rules(&["['v'] = B:IF(['u'] > 2,['u'] * ['u'],ROUND(['u'],1))"]);
    assert_eq!(session.shown("sum,sum,sum,v"), "11");
    session.set_rules(&["['v'] = B:RAND()"]);
    assert_eq!(session.error("/cell/value?name_path=sum,sum,sum,v"), 90001);
}

#[test]
fn a_text_that_keeps_growing_is_an_error() {
    let mut session = filled();
    add_leaves(&mut session, "X", 100);
    let doubling = "['t'] = CONCATENATE(['X':offset(-1)],['X':offset(-1)])";
    session.set_rules(&["['0','t'] = \"x\"", doubling]);
    assert_eq!(session.shown("2,t"), "\"xxxx\"");
    assert_eq!(session.shown("99,t"), "error 1026");
    session.expect_values(&[(r#"REPT("a",1e18)"#, "error 1026")]);
}

#[test]
fn a_rule_that_is_nested_too_deeply_is_refused() {
    let mut session = filled();
    for (open, close) in [("(", ")"), ("ABS(", ")"), ("1+", ""), ("-(", ")")] {
        let mut create = |levels| {
            let rule = format!("['v'] = {}1{}", open.repeat(levels), close.repeat(levels));
            session.post(&defining("/rule/create?", &rule))
        };
        assert_eq!(create(900).status(), 200, "{open}");
        assert!(create(20_000).body.starts_with("8001;"), "{open}");
    }
    assert_eq!(session.shown("a,v"), "1");
}
