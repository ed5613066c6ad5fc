//! What the fuzz targets share.

use std::path::{Path, PathBuf};

use palomino_engine::{Export, Model};

/// One of the tests' fixtures.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures").join(name)
}

/// Reads from each cube of users' databases, since a model that was accepted must also be usable.
pub fn read_cubes(model: &Model) {
    let export =
        Export { block_size: 50, consolidated: true, use_rules: true, ..Export::default() };
    for database in model.databases().filter(|database| database.id() > Model::CONFIG) {
        for cube in database.cubes().filter(|cube| !cube.name().starts_with("#_")) {
            if let Ok(reader) = model.reader(database.id(), cube.id()) {
                let _ = reader.export(&export, |_, _| {});
            }
        }
    }
}
