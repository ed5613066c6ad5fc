//! A limit on file size stands in for a full disk.

use crate::process::{Process, command, with_cube};

#[test]
fn a_full_disk_fails_the_write_and_not_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["--data-dir", folder.path().to_str().unwrap()];
    let (first, mut caller) = with_cube(&args, 3, 1);
    caller.run(&["/element/create?new_name=note&type=2", "/cell/replace?path=0&value=1"]);
    drop(first);

    // There is room for small changes, but neither for a long text nor for a snapshot.
    let short_of_room = Process::of(&mut command("ulimit -f 16", &args));
    let mut caller = short_of_room.caller();
    let long = format!("/cell/replace_bulk?name_paths=e0:note&values=2:{}", "x".repeat(50_000));
    caller.refused(&long, "cannot write to the data folder");
    assert_eq!(caller.number("path=0"), 1.0);
    caller.run(&["/cell/replace?path=1&value=5", "/server/save", "/cell/replace?path=2&value=10"]);
    caller.refused("/database/save?external_identifier=d.zip", "cannot use the backup");
    drop(short_of_room);

    assert_eq!(Process::start(&args).caller().number("name_path=all"), 16.0);
    assert_eq!(std::fs::read_dir(folder.path().join("backups")).unwrap().count(), 0);
}
