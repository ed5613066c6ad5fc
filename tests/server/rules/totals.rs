//! Totals over rules that are not computed leaf by leaf, and rules that read many totals.

use super::{filled, with_cube_of_a_billion};

#[test]
fn a_total_over_a_difference_is_empty_only_if_each_leaf_is() {
    let mut session = filled();
    session.set_rules(&["['v'] = B:['u'] - ['w']"]);
    for (values, wanted) in [("1:2", "37"), ("10:30", "empty"), ("30:10", "0")] {
        session.rows(&format!("/cell/replace_bulk?name_paths=a,w:b,w&values={values}"));
        assert_eq!(session.shown("all,v"), wanted);
    }
}

#[test]
fn a_small_difference_of_large_numbers_keeps_its_digits() {
    let mut session = filled();
    session.set_rules(&["['v'] = B:['u'] - ['w']"]);
    session.rows("/cell/replace_bulk?name_paths=c,u:c,w&values=1e20:1e20");
    assert_eq!(session.shown("all,v"), "40");
}

#[test]
fn shares_of_scattered_totals_add_up() {
    let mut session = with_cube_of_a_billion();
    for nth in 0..100 {
        let (paths, more) = (format!("1,{nth},{nth},u:{},{nth},{nth},u", nth + 2), nth + 1);
        session.rows(&format!("/cell/replace_bulk?name_paths={paths}&values={more}:{}", 3 * more));
    }
    session.set_rules(&["['v'] = B:['u'] / ['P':'sum','u']"]);
    assert_eq!([session.shown("1,sum,sum,v"), session.shown("sum,sum,sum,v")], ["25", "100"]);
    session.set_rules(&["['v'] = B:['u'] * ['P':'sum','u']"]);
    let squares: u32 = (1..=100).map(|nth| nth * nth).sum();
    assert_eq!(session.shown("1,sum,sum,v"), (4 * squares).to_string());
}
