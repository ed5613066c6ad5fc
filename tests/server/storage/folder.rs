//! The data folder: what comes back from it, and what is refused.

use std::fs;
use std::path::Path;

use palomino_server::{Config, Error, Server, StorageError};
use palomino_testkit::{TestServer, Transcript};
use tempfile::{TempDir, tempdir};

use super::{contents, copy_of, files, in_tests, session, stored_in};

/// What a crash leaves after five changes, of which the last writes 7 to the only cell.
fn crashed() -> TempDir {
    let folder = tempdir().unwrap();
    let mut session = session(stored_in(folder.path()));
    session.run(&[
        "/database/create?new_name=D",
        "/dimension/create?new_name=X",
        "/element/create?new_name=a&type=1",
        "/cube/create?new_name=C&name_dimensions=X",
        "/cell/replace?path=0&value=7",
    ]);
    copy_of(folder.path())
}

fn edit(folder: &Path, name: &str, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(folder.join(name)).unwrap();
    edit(&mut bytes);
    fs::write(folder.join(name), bytes).unwrap();
}

#[track_caller]
fn refusal(folder: &Path) -> StorageError {
    let before = files(folder);
    let Err(Error::Storage(error)) = Server::new(stored_in(folder)) else { panic!("it opened") };
    assert!(files(folder) == before, "a refusal must touch nothing");
    error
}

#[test]
fn whatever_the_transcripts_do_comes_back_from_the_journal_and_from_a_snapshot() {
    for group in ["core", "advanced", "rules"] {
        for file in fs::read_dir(in_tests("transcripts").join(group)).unwrap() {
            let (file, folder) = (file.unwrap().path(), tempdir().unwrap());
            let server = TestServer::with(stored_in(folder.path())).unwrap();
            let transcript = Transcript::parse(&fs::read_to_string(&file).unwrap()).unwrap();
            transcript.replay(server.address()).unwrap();
            let (wanted, crashed) = (contents(&server.server().model()), copy_of(folder.path()));
            drop(server);
            for folder in [crashed, folder] {
                let reopened = Server::new(stored_in(folder.path())).unwrap();
                assert!(contents(&reopened.model()) == wanted, "{}", file.display());
            }
        }
    }
}

#[test]
fn a_snapshot_keeps_gaps_positions_parent_order_and_wide_keys() {
    let folder = tempdir().unwrap();
    let mut first = session(stored_in(folder.path()));
    let (dimensions, wide) = (["X"; 40].join(","), ["299"; 39].join(","));
    let names: Vec<_> = (0..300).map(|nth| format!("e{nth}")).collect();
    first.run(&[
        "/database/create?new_name=D",
        "/dimension/create?new_name=X",
        &format!("/element/create_bulk?name_elements={},p,q,gone&type=1", names.join(",")),
        "/element/append?name_element=q&children=0",
        "/element/append?name_element=p&children=0,2&weights=2,-1",
        "/element/append?name_element=q&children=2",
        "/element/destroy_bulk?name_elements=e1,gone",
        "/element/move?element=7&position=0",
        &format!("/cube/create?new_name=C&name_dimensions={dimensions}"),
        &format!("/cell/replace_bulk?paths={wide},0:{wide},2:5,{wide}&values=1:2:3"),
    ]);
    let reads = ["/dimension/elements", "/cell/export?base_only=1"];
    let wanted = reads.map(|read| first.rows(read));
    drop(first);
    let mut second = session(stored_in(folder.path()));
    assert_eq!(reads.map(|read| second.rows(read)), wanted);
    assert!(second.rows("/element/create?new_name=new&type=1").starts_with("303;"));
}

#[test]
fn a_torn_last_change_is_dropped_wherever_it_tore() {
    let original = crashed();
    for (lost, zeros) in [(1, 0), (40, 0), (1, 1), (60, 4096)] {
        let folder = copy_of(original.path());
        edit(folder.path(), "journal-0", |bytes| {
            bytes.truncate(bytes.len() - lost);
            bytes.extend(vec![0; zeros]);
        });
        let mut recovered = session(stored_in(folder.path()));
        assert_eq!(recovered.rows("/cell/value?path=0"), "1;0;;");
        recovered.run(&["/cell/replace?path=0&value=8"]);
        let again = copy_of(folder.path());
        assert_eq!(session(stored_in(again.path())).rows("/cell/value?path=0"), "1;1;8;");
    }
}

#[test]
fn damage_before_the_tail_is_refused() {
    let original = crashed();
    for (name, at) in [("journal-0", 0), ("journal-0", 13), ("journal-0", 99), ("snapshot", 5000)] {
        let folder = copy_of(original.path());
        edit(folder.path(), name, |bytes| bytes[at] ^= 0x40);
        assert!(refusal(folder.path()).to_string().contains(&format!("{name} is damaged")));
    }
    let folder = copy_of(original.path());
    edit(folder.path(), "snapshot", |bytes| bytes.truncate(bytes.len() - 20));
    assert!(matches!(refusal(folder.path()), StorageError::Damaged { .. }));
}

#[test]
fn a_missing_file_is_refused() {
    for name in ["FORMAT", "snapshot", "journal-0"] {
        let folder = crashed();
        fs::remove_file(folder.path().join(name)).unwrap();
        assert!(refusal(folder.path()).to_string().contains(&format!("{name} is damaged")));
    }
}

#[test]
fn a_crash_during_a_snapshot_loses_nothing() {
    let folder = crashed();
    fs::write(folder.path().join("journal-5"), "").unwrap();
    fs::write(folder.path().join("snapshot.tmp"), "half").unwrap();
    assert_eq!(session(stored_in(folder.path())).rows("/cell/value?path=0"), "1;1;7;");
    assert_eq!(
        files(folder.path()).keys().collect::<Vec<_>>(),
        ["FORMAT", "journal-5", "snapshot"]
    );
}

#[test]
fn a_newer_format_a_second_server_and_palos_own_folder_are_refused() {
    let folder = crashed();
    let first = Server::new(stored_in(folder.path())).unwrap();
    assert!(matches!(refusal(folder.path()), StorageError::InUse(_)));
    drop(first);
    fs::write(folder.path().join("FORMAT"), "palomino data format 2\n").unwrap();
    assert!(matches!(refusal(folder.path()), StorageError::Newer { format: 2, .. }));
    let palo = tempdir().unwrap();
    fs::write(palo.path().join("palo.csv"), "").unwrap();
    assert!(matches!(refusal(palo.path()), StorageError::Foreign(_)));
}

#[test]
fn a_failed_seed_leaves_the_store_empty_and_a_filled_store_is_not_seeded() {
    let folder = tempdir().unwrap();
    let config = || Config { demo: true, ..stored_in(folder.path()) };
    let fail = |_: &Server| Err(Error::Io(std::io::ErrorKind::Other.into()));
    assert!(Server::seeded(config(), fail).is_err());
    assert!(Server::new(stored_in(folder.path())).unwrap().model().database_named("Demo").is_err());
    assert!(!Server::new(config()).unwrap().resumed());
    let server = Server::seeded(config(), fail).unwrap();
    assert!(server.resumed() && server.model().database_named("Demo").is_ok());
}

#[test]
fn a_replaced_model_is_stored_and_has_new_tokens() {
    let folder = crashed();
    let mut first = session(stored_in(folder.path()));
    let earlier = first.server.server().model();
    first.run(&["/cell/replace?path=0&value=9", "/element/create?new_name=b&type=1"]);
    let token = |model: &palomino_engine::Model| model.database_named("D").unwrap().token();
    let used = token(&first.server.server().model());
    first.server.server().replace_model(&earlier).unwrap();
    assert!(token(&first.server.server().model()) > used);
    first.run(&["/cell/replace?path=0&value=1&add=1"]);
    let crashed = copy_of(folder.path());
    let mut second = session(stored_in(crashed.path()));
    assert_eq!(second.rows("/cell/area?area=*"), "1;1;8;0;");
}

#[test]
fn the_admin_password_of_the_settings_replaces_the_stored_one() {
    let folder = crashed();
    drop(Server::new(Config { admin_password: Some("new".into()), ..stored_in(folder.path()) }));
    let model = Server::new(stored_in(folder.path())).unwrap().model();
    let accepts =
        |password| model.authenticate("admin", &palomino_protocol::password_digest(password));
    assert!(accepts(b"new").is_ok() && accepts(b"old").is_err());
}
