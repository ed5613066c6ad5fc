//! Hierarchies that are very deep, very wide, or have exponentially many routes to a leaf.

use std::time::Instant;

use crate::process::{Caller, Process};
use crate::{join, sized};

/// The elements are `e0`, `e1` and so on, of which the first is a leaf and the last the top.
fn building(count: usize, children: impl Fn(usize) -> String) -> [String; 4] {
    let names = join(count, ",", |nth| format!("e{nth}"));
    let types = join(count, ",", |nth| if children(nth).is_empty() { "1" } else { "4" }.into());
    let children = join(count, ":", children);
    [
        "/database/create?new_name=D".into(),
        "/dimension/create?new_name=X".into(),
        format!(
            "/element/create_bulk?name_elements={names}&types={types}&name_children={children}"
        ),
        "/cube/create?new_name=C&name_dimensions=X".into(),
    ]
}

/// `routes` is the top's total when every leaf holds 1.
fn works(count: usize, children: impl Fn(usize) -> String, routes: f64) {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--data-dir", folder.path().to_str().unwrap(), "--sync", "os"];
    let server = Process::start(&args);
    let mut caller = server.caller();
    let (building, top) = (building(count, children), count - 1);
    for request in building.iter().map(String::as_str).chain([
        &*format!("/cell/replace?path={top}&value=1&splash=3"),
        "/dimension/elements",
        "/cell/export?base_only=1",
        &format!("/cell/export?area=0:1:{top}"),
        &format!("/cell/area?area={top}&function=1&expand=4"),
        &format!("/cube/lock?area={top}"),
        &format!("/cell/replace?path={top}&value=7"),
        "/cube/rollback?lock=0",
        &format!("/cell/copy?path={top}&path_to={top}"),
        "/cell/replace?name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=viewer,e0&value=R",
        "/rule/create?definition=['e0']=B:1",
        "/database/save?external_identifier=d.zip",
        "/database/create?new_name=Copy&external_identifier=d.zip",
    ]) {
        let began = Instant::now();
        caller.rows(request);
        println!("{:9.2?} {request:.40}", began.elapsed());
    }
    let check = |caller: &mut Caller, query: &str| {
        let total = caller.number(&format!("path={top}&{query}"));
        assert!((total / routes - 1.0).abs() < 1e-9, "{total} is not {routes}");
    };
    check(&mut caller, "name_database=Copy");
    let viewer = caller.wire.login("viewer", "viewer").unwrap().unwrap();
    check(&mut caller, &format!("sid={viewer}"));
    caller.refused(&format!("/element/append?element=0&children={top}"), "its own descendant");
    caller.run(&["/database/destroy?name_database=Copy"]);
    drop(server);

    let server = Process::start(&args);
    let mut caller = server.caller();
    check(&mut caller, "");
    caller.run(&["/element/destroy?element=1", "/dimension/clear", "/database/destroy"]);
}

#[test]
fn a_long_chain() {
    let child = |nth: usize| nth.checked_sub(1).map_or(String::new(), |below| format!("e{below}"));
    works(sized(10_000, 100_001), child, 1.0);
}

/// Reading all its totals at once would take memory by the square of its depth.
#[test]
fn a_ladder_with_a_leaf_on_each_rung() {
    let count = sized(30_001, 200_001);
    let children = |nth: usize| match nth {
        2.. if nth.is_multiple_of(2) => format!("e{},e{}", nth - 2, nth - 1),
        _ => String::new(),
    };
    let server = Process::start(&[]);
    let mut caller = server.caller();
    for request in building(count, children) {
        caller.rows(&request);
    }
    let many = join(20_000, ":", |nth| (count - 1 - nth).to_string());
    for request in [
        &format!("/cell/area?area={many}"),
        &format!("/cell/values?paths={many}"),
        &format!("/cell/replace_bulk?paths={many}&values={many}"),
        "/cell/export",
    ] {
        caller.refused(request, "15000000 elements");
    }
    caller.run(&[&format!("/cell/replace?path={}&value=1&splash=3", count - 1)]);
    let totals = sized(5, 74);
    let rows = caller.rows(&format!(
        "/cell/area?area={}",
        join(totals, ":", |nth| (count - 1 - 2 * nth).to_string())
    ));
    assert!(rows.starts_with(&format!("1;1;{};", count / 2 + 1)), "{rows}");
}

#[test]
fn a_great_many_children() {
    let leaves = sized(10_000, 1_000_000);
    let all = join(leaves, ",", |nth| format!("e{nth}"));
    works(leaves + 1, |nth| if nth < leaves { String::new() } else { all.clone() }, leaves as f64);
}

#[test]
fn stacked_diamonds() {
    let both_below = |nth: usize| match nth / 2 * 2 {
        0 => String::new(),
        own => format!("e{},e{}", own - 2, own - 1),
    };
    works(401, both_below, 2_f64.powi(200));
}
