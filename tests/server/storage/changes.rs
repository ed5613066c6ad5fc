//! Every kind of change survives a restart, in this release and in later ones.

use palomino_server::Server;
use palomino_testkit::TestServer;
use tempfile::tempdir;

use super::{contents, copy_of, in_tests, replay, session, stored_in};
use crate::session::Session;

const CHANGES: &str = include_str!("../../fixtures/changes.txt");

/// What a dump of the model could lose without a second dump showing it.
fn answers(session: &mut Session) -> [String; 5] {
    [
        "/dimension/elements",
        "/cube/rules",
        "/cube/locks",
        "/cell/area?area=*,*&show_rule=1&show_lock_info=1",
        "/cube/info",
    ]
    .map(|read| session.call(read).body)
}

#[test]
fn after_each_kind_of_change_the_journal_and_a_snapshot_give_the_same_server() {
    let folder = tempdir().unwrap();
    let mut original = session(stored_in(folder.path()));
    for change in CHANGES.lines() {
        original.run(&[change]);
        let wanted = (contents(&original.server.server().model()), answers(&mut original));
        let crashed = copy_of(folder.path());
        // Stopping leaves a snapshot, which the second round reads.
        for source in ["journal", "snapshot"] {
            let mut reopened = session(stored_in(crashed.path()));
            let model = reopened.server.server().model();
            assert!(contents(&model) == wanted.0, "{source} after {change}");
            assert_eq!(answers(&mut reopened), wanted.1, "{source} after {change}");
        }
    }
}

/// The database `Saved` is in the fixture's snapshot, and the same changes to `D` in its journal.
/// Never write this fixture anew: a later format gets a folder of its own.
#[test]
fn a_folder_of_the_first_format_opens() {
    let folder = copy_of(&in_tests("fixtures/format-1"));
    let server = TestServer::with(stored_in(folder.path())).unwrap();
    replay(&server, &in_tests("fixtures/format-1.palo"));
}

#[test]
fn a_lock_can_be_rolled_back_after_a_restart() {
    let folder = tempdir().unwrap();
    let mut first = session(stored_in(folder.path()));
    first.run(&CHANGES.lines().collect::<Vec<_>>());
    let stopped = copy_of(folder.path());
    drop(Server::new(stored_in(stopped.path())).unwrap());
    let mut second = session(stored_in(stopped.path()));
    for rollback in ["/cube/rollback?lock=2&steps=1", "/cube/rollback?lock=2"] {
        let before = answers(&mut second);
        first.run(&[rollback]);
        second.run(&[rollback]);
        assert_ne!(answers(&mut second), before);
        assert_eq!(answers(&mut second), answers(&mut first));
    }
}
