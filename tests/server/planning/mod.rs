//! Locks, copies, goal seeks, filters and views.

mod client;
mod faults;
mod guards;
mod properties;

use crate::session::Session;

const STORED: &str = "/cell/export?base_only=1";

/// `X` also has `ab` (3) over a and b, and `all` (4) over ab and c. Of u, a is 10, b 30 and c 60.
fn filled() -> Session {
    let mut session = Session::new();
    session.run(&[
        "/element/create?new_name=ab&type=4&name_children=a,b",
        "/element/create?new_name=all&type=4&name_children=ab,c",
        "/cell/replace_bulk?paths=0,0:1,0:2,0&values=10:30:60",
    ]);
    session
}

/// Adds `ann`, a power user, and returns her session id.
fn add_ann(session: &mut Session) -> String {
    session.run(&[
        "/element/create?name_database=System&name_dimension=%23_USER_&new_name=ann&type=2",
        "/server/change_password?user=ann&password=pw",
        "/cell/replace?name_database=System&name_cube=%23_USER_GROUP&name_path=ann,poweruser&value=1",
    ]);
    session.wire.login("ann", "pw").unwrap().unwrap()
}
