//! Rules: where we mend Palo's faults, what stops runaway work, and the ways of reading them.

mod faults;
mod reading;
mod runaway;
mod totals;

use palomino_protocol::Query;
use palomino_testkit::wire::RawReply;

use crate::session::Session;

/// `X` also has `all` (3) over a, b and c, and `Y` the leaf w (3) and the text t (4). Of u, a is 10
/// and b 30.
fn filled() -> Session {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=all&type=4&name_children=a,b,c",
        "/element/create_bulk?name_dimension=Y&name_elements=w,t&types=1,2",
        "/cell/replace_bulk?name_paths=a,u:b,u:a,s&values=10:30:hi",
    ]);
    session
}

/// Adds the leaves `0` to `count - 1` to a dimension, and `sum` over them.
fn add_leaves(session: &mut Session, dimension: &str, count: usize) {
    let names = (0..count).map(|nth| nth.to_string()).collect::<Vec<_>>().join(",");
    for request in [
        format!("/element/create_bulk?type=1&name_elements={names}"),
        format!("/element/create?new_name=sum&type=4&name_children={names}"),
    ] {
        assert_eq!(session.post(&format!("{request}&name_dimension={dimension}")).status(), 200);
    }
}

/// The cube lies over `P`, `Q` and `R`, with 1,000 leaves each, and `Y`.
fn with_cube_of_a_billion() -> Session {
    let mut session = Session::new();
    for name in ["P", "Q", "R"] {
        session.rows(&format!("/dimension/create?new_name={name}"));
        add_leaves(&mut session, name, 1000);
    }
    session.run(&["/cube/destroy", "/cube/create?new_name=C&name_dimensions=P,Q,R,Y"]);
    session
}

/// A request with a rule's text as its last parameter.
fn defining(request: &str, definition: &str) -> String {
    let query = Query::new().text("definition", definition).into_bytes();
    format!("{request}&{}", String::from_utf8(query).unwrap())
}

impl Session {
    /// Replaces all rules of the cube.
    #[track_caller]
    fn set_rules(&mut self, definitions: &[&str]) {
        self.rows("/rule/destroy");
        for definition in definitions {
            self.rows(&defining("/rule/create?", definition));
        }
    }

    /// The value at a path of names: "empty", "error 8003", a number or a quoted text.
    #[track_caller]
    fn shown(&mut self, path: &str) -> String {
        let row = self.rows(&format!("/cell/value?name_path={path}"));
        match row.splitn(3, ';').collect::<Vec<_>>()[..] {
            ["99", code, _] => format!("error {code}"),
            [_, "0", _] => "empty".into(),
            [_, _, value] => value.trim_end_matches(';').into(),
            _ => panic!("{row}"),
        }
    }

    /// Holds each expression, as the rule of the cell a,v, to its value.
    #[track_caller]
    fn expect_values(&mut self, cases: &[(&str, &str)]) {
        for (expression, wanted) in cases {
            self.set_rules(&[&format!("['v'] = {expression}")]);
            assert_eq!(self.shown("a,v"), *wanted, "{expression}");
        }
    }

    fn post(&mut self, request: &str) -> RawReply {
        let target = self.target(request);
        let (path, body) = target.split_once('?').unwrap();
        let head = format!("POST {path} HTTP/1.1\r\nContent-Length: {}\r\n\r\n", body.len());
        self.wire.exchange((head + body).as_bytes()).unwrap()
    }
}
