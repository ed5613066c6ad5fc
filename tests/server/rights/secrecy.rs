//! Two cubes that differ only in cells that a user may not read look the same to that user.

use crate::session::Session;

const HIDE: &str = "%23_CONFIGURATION&name_path=HideElements&value=Y";
const ELEMENTS: &str = "%23_GROUP_DIMENSION_DATA_X&name_paths=poweruser,a:poweruser,b&values=N:N";
const CELLS: &str = "%23_GROUP_CELL_DATA_C&name_paths=poweruser,a,u:poweruser,b,u&values=N:N";

/// A session of `poweruser`. The total `ab` (3) is 40 whatever a and b hold; `all` (4) adds c.
fn limited(limit: &str, hiding: bool, secrets: &str) -> Session {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=ab&type=4&name_children=a,b",
        "/element/create?new_name=all&type=4&name_children=ab,c",
        "/element/create?name_dimension=Y&new_name=uv&type=4&name_children=u,v",
        &format!("/cell/replace_bulk?paths=0,0:1,0:2,0&values={secrets}:60"),
        &format!("/cell/replace_bulk?name_cube={limit}"),
        // A readable total over one secret cell alone would show it, as in Palo.
        "/cell/replace_bulk?name_cube=%23_GROUP_CELL_DATA_C&name_paths=poweruser,a,uv:poweruser,b,uv&values=N:N",
    ]);
    if hiding {
        session.rows(&format!("/cell/replace?name_cube={HIDE}"));
    }
    Session { sid: session.wire.login("poweruser", "poweruser").unwrap().unwrap(), ..session }
}

fn reads(cube: &str) -> Vec<String> {
    let mut all: Vec<String> = [
        "/cell/values?paths=0,0:1,0:3,0&properties=0",
        "/cell/area?area=*,*",
        "/cell/export",
        "/cell/export?skip_empty=0&use_rules=1",
        "/cell/export?blocksize=1&condition=%3E20",
    ]
    .map(String::from)
    .into();
    for expand in ["2,1", "4,4"] {
        let area =
            |function| format!("/cell/area?area=3:4,0:3&function={function}&expand={expand}");
        all.extend((1..=4).map(area));
    }
    for mode in [1, 2, 4, 8, 16, 32] {
        for (dimension, more) in [("X", "condition=%3E20"), ("Y", "values=1"), ("X", "values=0:50")]
        {
            let query = format!("name_dimension={dimension}&area=0:1:2,0:1&mode={mode}&{more}");
            all.push(format!("/dimension/dfilter?{query}"));
        }
        let subset = format!("y;Y;4;{mode};C;0;%3E;20;;0;2;a:b;;;;-1;5;2;1;;0;0;0");
        all.push(format!("/view/calculate?view_subsets={subset}&view_axes=y;;;0"));
    }
    all.push(format!("/view/calculate?cube={cube}&view_subsets=x;X$y;Y&view_axes=x;;;1$y;;;1"));
    all
}

const WRITES: [&str; 17] = [
    "/cube/lock?area=*,*",
    "/cell/copy?path=0,0&path_to=2,1",
    "/cell/copy?path=4,0&path_to=4,1",
    "/cell/copy?path=3,0&path_to=2,1",
    "/cell/copy?path=0,0&path_to=2,1&value=5",
    "/cell/copy?function=1&area=0:1,0&path_to=2,1",
    "/cell/goalseek?path=0,1&value=5",
    "/cell/goalseek?path=0,1&value=5&type=2&area=*,*",
    "/cell/goalseek?path=2,0&value=50",
    "/cell/goalseek?path=2,1&value=5&type=1&area=2,*",
    "/cell/replace?path=0,0&value=10",
    "/cell/replace?path=4,0&value=70&locked_paths=0,0",
    "/cell/replace?path=4,0&value=70&locked_paths=3,0",
    "/cube/clear?area=0:2,0",
    "/cube/locks",
    "/cube/rollback?lock=0&steps=1",
    "/cube/rollback?lock=0",
];

/// Every reply, with the whole cube read after each write.
fn seen(mut session: Session) -> Vec<(String, String)> {
    let cube = session.rows("/cube/info").split(';').next().unwrap().to_owned();
    let mut requests = reads(&cube);
    for write in WRITES {
        requests.extend([write.to_owned(), "/cell/area?area=*,*".to_owned()]);
    }
    requests.into_iter().map(|request| (session.call(&request).body, request)).collect()
}

#[test]
fn no_reply_depends_on_an_unreadable_cell() {
    // Palo's export shows which cells of a barred element are filled, so both stay filled there.
    for (limit, hiding, other) in
        [(ELEMENTS, false, "25:15"), (ELEMENTS, true, "40:0"), (CELLS, false, "40:0")]
    {
        let [one, two] = ["10:30", other].map(|secrets| seen(limited(limit, hiding, secrets)));
        assert!(one.iter().filter(|(body, _)| body.contains("1;1;60;")).count() > 10);
        for (one, two) in one.iter().zip(&two) {
            assert_eq!(one, two, "under {limit}");
        }
    }
}

#[test]
fn a_view_is_no_way_round_the_right_to_cubes() {
    let mut session = Session::new();
    let role = "name_database=System&name_cube=%23_ROLE_RIGHT_OBJECT&name_path=viewer,cube";
    session.rows(&format!("/cell/replace?{role}&value=N"));
    session.sid = session.wire.login("viewer", "viewer").unwrap().unwrap();
    let view = "/view/calculate?view_subsets=x;X;4;4;C;0;=;30;;0;2;;u;;;-1&view_axes=x;;;0";
    assert_eq!(session.error(view), 1009);
}
