//! Hierarchies that are very deep, very wide, or have exponentially many routes to a leaf.

use std::time::Instant;

use crate::process::{Caller, Process};
use crate::{join, sized};

/// The elements are `e0`, `e1` and so on, of which the first is a leaf and the last the top.
/// `routes` is the top's total when every leaf holds 1.
fn works(count: usize, children: impl Fn(usize) -> String, routes: f64) {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--data-dir", folder.path().to_str().unwrap(), "--sync", "os"];
    let server = Process::start(&args);
    let mut caller = server.caller();
    let (names, top) = (join(count, ",", |nth| format!("e{nth}")), count - 1);
    let types = join(count, ",", |nth| if children(nth).is_empty() { "1" } else { "4" }.into());
    let children = join(count, ":", children);
    for request in [
        "/database/create?new_name=D",
        "/dimension/create?new_name=X",
        &format!(
            "/element/create_bulk?name_elements={names}&types={types}&name_children={children}"
        ),
        "/cube/create?new_name=C&name_dimensions=X",
        &format!("/cell/replace?path={top}&value=1&splash=3"),
        "/dimension/elements",
        "/cell/export?blocksize=10",
        &format!("/cell/area?area={top}&function=1&expand=4"),
        &format!("/cube/lock?area={top}"),
        &format!("/cell/replace?path={top}&value=7"),
        "/cube/rollback?lock=0",
        &format!("/cell/copy?path={top}&path_to={top}"),
        "/cell/replace?name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=viewer,e0&value=R",
        "/rule/create?definition=['e0']=B:1",
        "/database/save?external_identifier=d.zip",
        "/database/create?new_name=Copy&external_identifier=d.zip",
    ] {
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
