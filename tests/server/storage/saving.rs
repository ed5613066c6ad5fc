use palomino_testkit::TestServer;

use super::{in_tests, replay};

#[test]
fn unloaded_objects_answer_as_in_palo() {
    replay(&TestServer::start().unwrap(), &in_tests("transcripts/recorded/unloaded.palo"));
}
