//! Lists so long that two cores read or print them must mean what their parts do.

use crate::session::Session;

const ROWS: usize = 12_000;

fn list(separator: &str, rows: std::ops::Range<usize>, item: impl Fn(usize) -> String) -> String {
    rows.map(item).collect::<Vec<_>>().join(separator)
}

fn with_many_elements() -> Session {
    let (mut session, names) = (Session::new(), list(",", 3..ROWS, |nth| format!("e{nth}")));
    session.run(&[&format!("/element/create_bulk?type=1&name_elements={names}")]);
    session
}

#[test]
fn a_long_write_and_read_keep_each_value_with_its_cell() {
    let mut session = with_many_elements();
    let names = list(":", 3..ROWS, |nth| format!("e{nth},{}", ["u", "v", "s"][nth % 3]));
    let values = list(":", 3..ROWS, |nth| format!("{nth}.5"));
    session.run(&[&format!("/cell/replace_bulk?name_paths={names}&values={values}")]);

    let bad = |nth: usize| ["", "1", "1,2,3", "1,x", "99999,0"].get(nth % 50).copied();
    let path = |nth| bad(nth).map_or(format!("{nth},{}", nth % 3), str::to_owned);
    let rows = session.rows(&format!("/cell/values?paths={}", list(":", 3..ROWS, path)));
    let wanted = list(" ", 3..ROWS, |nth| match bad(nth) {
        Some(_) => "99;1006;\"invalid coordinates\";".to_owned(),
        None if nth % 3 == 2 => format!("2;1;\"{nth}.5\";"),
        None => format!("1;1;{nth}.5;"),
    });
    assert_eq!(rows, wanted);
}

#[test]
fn a_fault_in_either_half_of_a_long_write_fails_it_whole() {
    let mut session = with_many_elements();
    for at in [5, ROWS - 5] {
        let spoilt = |good: fn(usize) -> String, bad: &str| {
            list(":", 3..ROWS, |nth| if nth == at { bad.to_owned() } else { good(nth) })
        };

        for (path_there, value_there, code) in [("z,u", "1", 4004), ("a,u", "one", 1007)] {
            let paths = spoilt(|nth| format!("e{nth},u"), path_there);
            let values = spoilt(|nth| nth.to_string(), value_there);
            let write = format!("/cell/replace_bulk?name_paths={paths}&values={values}");
            assert_eq!(session.error(&write), code);
        }
    }
    assert_eq!(session.rows("/cell/export"), "1000;1000;");
}

#[test]
fn a_long_list_of_elements_is_its_pages_end_to_end() {
    let mut session = with_many_elements();
    let page = |nth| session.rows(&format!("/dimension/elements?limit={},1000", nth * 1000));
    let pages: Vec<_> = (0..ROWS / 1000).map(page).collect();
    assert_eq!(session.rows("/dimension/elements"), pages.join(" "));
}
