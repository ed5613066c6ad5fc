//! Recordings, and their replay.

use std::fs;

use palomino_testkit::control::Fault;
use palomino_testkit::{Replay, TestServer, Transcript, TranscriptError};

use crate::session::Session;

fn record(work: impl FnOnce(&mut Session)) -> String {
    let (mut session, file) = (Session::new(), tempfile::NamedTempFile::new().unwrap());
    session.server.control().record(file.path()).unwrap();
    work(&mut session);
    let text = fs::read_to_string(file.path()).unwrap();
    assert!(!text.contains(&session.sid), "{text}");
    text
}

#[test]
fn every_transcript_replays_from_its_own_recording() {
    let folders =
        ["core", "rules"].map(|it| format!("{}/transcripts/{it}", env!("CARGO_MANIFEST_DIR")));
    for entry in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        let (path, file) = (entry.unwrap().path(), tempfile::NamedTempFile::new().unwrap());
        let [first, second] = [(); 2].map(|()| TestServer::start().unwrap());
        first.control().record(file.path()).unwrap();
        Transcript::parse(&fs::read_to_string(&path).unwrap())
            .unwrap()
            .replay(first.address())
            .unwrap();
        let recorded = Transcript::parse(&fs::read_to_string(file.path()).unwrap()).unwrap();
        let mismatches = recorded.replay(second.address()).unwrap();
        assert!(
            recorded.checks() > 0 && mismatches.is_empty(),
            "{}: {mismatches:#?}",
            path.display()
        );
    }
}

#[test]
fn a_replay_notices_other_data() {
    let text = record(|session| session.run(&["/cell/value?path=0,0"]));
    let mut other = Session::new();
    other.run(&["/cell/replace?path=0,0&value=1"]);
    assert_eq!(Transcript::parse(&text).unwrap().replay(other.server.address()).unwrap().len(), 1);
}

#[test]
fn secrets_and_injected_faults_are_left_out() {
    let text = record(|session| {
        session.run(&["/server/change_password?user=viewer&password=hunter2"]);
        let fault = Fault::on("/cell/replace").error(palomino_protocol::ErrorCode::Internal);
        session.server.control().inject(fault).unwrap();
        session.error("/cell/replace?path=0,0&value=1");
        session.sid = session.wire.login("editor", "editor").unwrap().unwrap();
        session
            .run(&["/cell/replace?path=0,2&value=a%0D%0A%5Cr${sid}", "/cell/values?paths=0,0:0,2"]);
        assert_eq!(session.error("/database/destroy"), 1009);
    });
    assert!(!text.contains("hunter2"), "{text}");
    let (transcript, other) = (Transcript::parse(&text).unwrap(), Session::new());
    let address = other.server.address();
    assert!(matches!(transcript.replay(address), Err(TranscriptError::Unset { .. })));
    let variables = [("password.editor".to_owned(), "editor".to_owned())].into();
    assert!(
        transcript.replay_with(address, Replay { session: None, variables }).unwrap().is_empty()
    );
}

#[test]
fn only_a_recording_is_overwritten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let record = || TestServer::start().unwrap().control().record(file.path());
    record().and_then(|()| record()).unwrap();
    assert_eq!(fs::read_to_string(file.path()).unwrap().lines().count(), 1);
    fs::write(file.path(), "> /my/own/work").unwrap();
    assert!(record().is_err());
    assert_eq!(fs::read_to_string(file.path()).unwrap(), "> /my/own/work");
}
