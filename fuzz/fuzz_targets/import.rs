//! A zip, or else the name of a file of a Palo data directory, a line end, and its new contents.
#![no_main]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use palomino_fuzz::{fixture, read_cubes};

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    let zip = File::open(fixture("unsaved.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(&folder).unwrap();
    fs::remove_dir_all(folder.join("Config")).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.starts_with(b"PK") {
        let zip = FOLDER.join("backup.zip");
        fs::write(&zip, input).unwrap();
        return import(&zip);
    }
    let Some(end) = input.iter().position(|&byte| byte == b'\n') else { return };
    let name = String::from_utf8_lossy(&input[..end]);
    if name.starts_with('/') || name.contains("..") {
        return;
    }
    let file = FOLDER.join(&*name);
    if let Ok(original) = fs::read(&file) {
        fs::write(&file, &input[end + 1..]).unwrap();
        import(file.parent().unwrap());
        fs::write(&file, original).unwrap();
    }
});

fn import(path: &Path) {
    palomino_server::fuzzing::import(path).iter().for_each(read_cubes);
}
