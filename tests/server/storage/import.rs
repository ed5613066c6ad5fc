//! Palo's folders and backups: importing them, and writing backups.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use palomino_engine::Model;
use palomino_server::{Config, Error, Server};
use palomino_testkit::TestServer;
use tempfile::{TempDir, tempdir};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{contents, copy_of, files, in_tests, replay, session, stored_in};

fn importing(path: &Path) -> Config {
    Config { import: vec![path.to_owned()], ..Config::default() }
}

/// The data directory of a Palo that was killed with changes in its journals.
fn unsaved() -> TempDir {
    let folder = tempdir().unwrap();
    let zip = File::open(in_tests("fixtures/unsaved.zip")).unwrap();
    ZipArchive::new(zip).unwrap().extract(folder.path()).unwrap();
    folder
}

fn shared(path: &str) -> Option<PathBuf> {
    let path = in_tests("../../shared/data").join(path);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

#[track_caller]
fn refusal(path: &Path) -> String {
    let Err(Error::Import(error)) = Server::new(importing(path)) else { panic!("it opened") };
    error.to_string()
}

fn edit(path: &Path, edit: impl FnOnce(String) -> String) {
    fs::write(path, edit(fs::read_to_string(path).unwrap())).unwrap();
}

#[test]
fn a_killed_palos_files_answer_as_it_did_and_stay_as_they_are() {
    let folder = unsaved();
    let before = files(&folder.path().join("S"));
    for source in [folder.path(), &in_tests("fixtures/unsaved.zip")] {
        replay(&TestServer::with(importing(source)).unwrap(), &in_tests("fixtures/unsaved.palo"));
    }
    assert!(files(&folder.path().join("S")) == before);
}

#[test]
fn an_import_is_stored_and_none_of_its_passwords_is_readable() {
    let (source, folder) = (unsaved(), tempdir().unwrap());
    let first =
        Server::new(Config { import: vec![source.path().into()], ..stored_in(folder.path()) });
    let (model, crashed) = (first.unwrap().model(), copy_of(folder.path()));
    assert!(!contents(&model).concat().contains("secret"));
    assert!(model.has_default_password(Model::ADMIN));
    let second = TestServer::with(stored_in(crashed.path())).unwrap();
    replay(&second, &in_tests("fixtures/unsaved.palo"));
}

#[test]
fn a_default_password_in_plain_text_is_still_a_default() {
    let folder = unsaved();
    let journal = folder.path().join("System/database_CUBE_0_0.log");
    edit(&journal, |text| text.replace("5,0;\"secret\"", "0,0;\"admin\""));
    let model = Server::new(importing(folder.path())).unwrap().model();
    assert!(model.has_default_password(Model::ADMIN));
}

#[test]
fn the_digest_that_every_palo_gives_its_internal_user_opens_nothing() {
    let (folder, digest) = (unsaved(), "532c8c43eb3a23e95d49aec74df0a457");
    edit(&folder.path().join("System/database_CUBE_0_0.log"), |text| {
        format!("{text}9999999999.1;;;SET_STRING;5,0;\"\t1\t{digest}\";\n")
    });
    let model = Server::new(importing(folder.path())).unwrap().model();
    assert!(model.user_named("u").is_some() && model.authenticate("u", digest).is_err());
}

#[test]
fn a_database_has_its_latest_name_and_palos_default_rights() {
    let folder = unsaved();
    fs::write(folder.path().join("renamed.dbs"), "\"T\";\"U\";\n\"U\";\"D\";\n").unwrap();
    let mut session = session(importing(folder.path()));
    assert_eq!(session.error("/database/info?name_database=T"), 2001);
    for (cell, right) in [
        ("%23_CONFIGURATION&name_path=DefaultRight", "D"),
        ("%23_GROUP_DIMENSION_DATA_%23_CELL_PROPERTIES_&name_path=editor,%23_Rights", "R"),
    ] {
        assert_eq!(
            session.rows(&format!("/cell/value?name_cube={cell}")),
            format!("2;1;\"{right}\";")
        );
    }
}

#[test]
fn journal_rows_may_leave_lists_out_and_have_an_add_flag_that_does_not_count() {
    let folder = unsaved();
    edit(&folder.path().join("S/database_CUBE_35_0.log"), |text| {
        text + "9999999999.1;;;SET_DOUBLE;2,0;2;0;1;;\n9999999999.2;;;SET_DOUBLE;0,0;1;18;0;\n"
    });
    let mut session = session(importing(folder.path()));
    assert_eq!(session.rows("/cell/value?name_database=S&cube=35&path=2,0"), "1;1;18;");
}

#[test]
fn the_shop_sample_answers_from_its_folder_and_from_its_zip() {
    let Some(samples) = shared("palo-folder") else { return };
    for source in ["Shop", "Shop.zip"] {
        let server = TestServer::with(importing(&samples.join(source))).unwrap();
        replay(&server, &samples.join("Shop.palo"));
    }
}

#[test]
fn a_real_structure_without_cube_files_opens_only_when_asked() {
    let Some(stoap) = shared("stoap") else { return };
    assert!(refusal(&stoap).contains("--allow-empty-cubes"));
    let server = Server::new(Config { allow_empty_cubes: true, ..importing(&stoap) }).unwrap();
    let model = server.model();
    let database = model.database_named("stoap").unwrap();
    assert_eq!((database.dimensions().len(), database.cubes().len()), (25, 36));
}

#[test]
fn a_cube_that_is_missing_or_only_binary_is_refused_by_name() {
    let folder = unsaved();
    let (database, file) = (folder.path().join("S"), "S/database_CUBE_35");
    let [text, binary] = ["csv", "bin"].map(|end| folder.path().join(file).with_extension(end));
    fs::remove_file(text).unwrap();
    assert!(refusal(&database).contains(r#""Saved", whose database_CUBE_35.csv is missing"#));
    fs::write(binary, [0, 1, 2]).unwrap();
    assert!(refusal(&database).contains("database_CUBE_35.csv is there only in binary"));
}

#[test]
fn a_damaged_file_is_refused_with_its_name() {
    type Damage = fn(String) -> String;
    let cases: [(&str, Damage, &str); 6] = [
        ("database_CUBE_35.csv", |text| text.replace("# PALO CUBE DATA END", ""), "cut short"),
        ("database_CUBE_35.csv", |text| text.replace("[NUMERIC]", "[NUMERIC]\n0,0;x;"), "line 10"),
        ("database.csv", |text| text.replace("[CUBES]", "[TUBES]"), "in no section"),
        ("database_0.log", |text| text + "9999999999.1;\"\";\"\";DANCE;1;\n", "DANCE"),
        (
            "database_0.log",
            |text| text + "9999999999.1;\"\";\"\";ADD_ELEMENT;13;4000000000;\"far\";1;\n",
            "element ids",
        ),
        ("database_CUBE_35.csv", |text| "1".repeat(33 << 20) + &text, "more than 32 MiB"),
    ];
    for (file, damage, fault) in cases {
        let folder = unsaved();
        edit(&folder.path().join("S").join(file), damage);
        let refusal = refusal(folder.path());
        assert!(refusal.contains(file) && refusal.contains(fault), "{refusal}");
    }
    assert!(refusal(tempdir().unwrap().path()).contains("holds no database"));
}

#[test]
fn a_zip_that_unpacks_to_too_much_is_refused_unread() {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("S/database.csv", SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![b'#'; 1 << 20]).unwrap();
    for nth in 0..1024 {
        zip.deep_copy_file("S/database.csv", &format!("S/database_CUBE_{nth}.csv")).unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, zip.finish().unwrap().into_inner()).unwrap();
    assert!(refusal(file.path()).contains("more than 1024 MiB"));
}

#[test]
fn a_backup_holds_one_database_and_brings_it_back() {
    let folder = tempdir().unwrap();
    let mut first = session(stored_in(folder.path()));
    first.run(&include_str!("../../fixtures/changes.txt").lines().collect::<Vec<_>>());
    first.run(&[
        "/database/save?external_identifier=d.zip",
        "/database/create?new_name=Copy&external_identifier=d.zip",
    ]);
    let backup = folder.path().join("backups/d.zip");
    let zip = ZipArchive::new(File::open(&backup).unwrap()).unwrap();
    assert!(zip.file_names().all(|name| name.unwrap().starts_with("D/")));

    let crashed = copy_of(folder.path());
    let (mut restarted, mut elsewhere) =
        (session(stored_in(crashed.path())), session(importing(&backup)));
    for read in [
        "/dimension/elements?",
        "/cube/rules?",
        "/cell/area?area=*,*",
        "/cell/export?name_cube=%23_X",
        "/cell/value?name_cube=%23_GROUP_DIMENSION_DATA_X&name_path=D_group,b",
    ] {
        let wanted = first.rows(read);
        assert_eq!(restarted.rows(&format!("{read}&name_database=Copy")), wanted);
        assert_eq!(elsewhere.rows(read), wanted);
    }
}

#[test]
fn backups_stay_in_their_folder_and_replace_nothing() {
    let parent = tempdir().unwrap();
    let mut session = session(stored_in(&parent.path().join("data")));
    session.run(&["/database/create?new_name=D", "/database/save?external_identifier=d.zip"]);
    let outside = parent.path().join("out.zip");
    for name in ["d.zip", "../up.zip", "../snapshot", outside.to_str().unwrap()] {
        assert_eq!(session.error(&format!("/database/save?external_identifier={name}")), 1034);
    }
    assert!(!outside.exists() && !parent.path().join("data/up.zip").exists());
    fs::copy(parent.path().join("data/backups/d.zip"), &outside).unwrap();
    let restore = format!("/database/create?new_name=E&external_identifier={}", outside.display());
    assert_eq!(session.error(&restore), 1034);
}
