//! A folder or a zip, as one list of files that are only ever read.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::{Result, unreadable};
use crate::limits::UNPACKED_ZIP_BYTES;

pub const STRUCTURE: &str = "database.csv";

/// The files of a data directory that belong to no database.
pub const LISTING: &str = "palo.csv";
pub const RENAMES: &str = "renamed.dbs";

type Zip = ZipArchive<BufReader<File>>;

/// Files have names such as `Shop/database.csv`.
pub struct Source {
    /// The folder that holds the databases' folders, or the zip.
    root: PathBuf,
    /// With the index of each file.
    zip: Option<(Zip, HashMap<String, usize>)>,
    files: BTreeSet<String>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |fault: &dyn std::fmt::Display| unreadable(&path.to_string_lossy(), fault);
        let source = if path.is_dir() { Self::folder(path) } else { Self::zip(path) };
        let source = source.map_err(|error| failed(&error))?;
        if source.databases().is_empty() {
            return Err(failed(&"it holds no database, which is a folder with a database.csv"));
        }
        Ok(source)
    }

    fn folder(path: &Path) -> io::Result<Self> {
        let mut root = path.canonicalize()?;
        let mut files = BTreeSet::new();
        let folders = if root.join(STRUCTURE).exists() {
            let own = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
            root.pop();
            vec![own]
        } else {
            files.extend(
                names(&root)?.into_iter().filter(|name| name == LISTING || name == RENAMES),
            );
            names(&root)?
        };
        for folder in folders.iter().filter(|name| root.join(name).join(STRUCTURE).exists()) {
            files.extend(names(&root.join(folder))?.iter().map(|name| format!("{folder}/{name}")));
        }
        Ok(Self { root, zip: None, files })
    }

    fn zip(path: &Path) -> io::Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let (mut indexes, mut bytes) = (HashMap::new(), 0_u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index)?;
            bytes = bytes.saturating_add(entry.size());
            // Some of Windows' tools write its own separator.
            indexes.insert(entry.name()?.replace('\\', "/"), index);
        }
        if bytes > UNPACKED_ZIP_BYTES {
            return Err(io::Error::other(format!(
                "it unpacks to more than {} MiB; unpack it yourself and import the folder",
                UNPACKED_ZIP_BYTES >> 20
            )));
        }
        let files = indexes.keys().cloned().collect();
        Ok(Self { root: path.to_owned(), zip: Some((zip, indexes)), files })
    }

    /// The folders that hold a database. In a zip they may lie at any depth.
    pub fn databases(&self) -> Vec<String> {
        let folder = |file: &String| Some(file.strip_suffix(STRUCTURE)?.strip_suffix('/')?.into());
        self.files.iter().filter_map(folder).collect()
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.contains(file)
    }

    /// The rest of the name of each file that starts so.
    pub fn after<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        self.files.range(start.to_owned()..).map_while(move |file| file.strip_prefix(start))
    }

    /// The file's name, for people.
    pub fn label(&self, file: &str) -> String {
        self.root.join(file).to_string_lossy().into_owned()
    }

    pub fn read(&mut self, file: &str) -> Result<Box<dyn Read + '_>> {
        let label = self.label(file);
        self.sized(file).map(|(reader, _)| reader).map_err(|error| unreadable(&label, &error))
    }

    pub fn read_whole(&mut self, file: &str) -> Result<Vec<u8>> {
        let label = self.label(file);
        let read = |(mut reader, size): (Box<dyn Read + '_>, u64)| {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size as usize)?;
            if reader.read_to_end(&mut bytes)? as u64 > size {
                return Err(io::Error::other("it is longer than it claims, or is being written"));
            }
            Ok(bytes)
        };
        self.sized(file).and_then(read).map_err(|error| unreadable(&label, &error))
    }

    fn sized(&mut self, file: &str) -> io::Result<(Box<dyn Read + '_>, u64)> {
        let Some((zip, indexes)) = &mut self.zip else {
            let file = File::open(self.root.join(file))?;
            let size = file.metadata()?.len();
            return Ok((Box::new(file), size));
        };
        let entry = zip.by_index(*indexes.get(file).ok_or(io::ErrorKind::NotFound)?)?;
        let size = entry.size();
        // One byte more than it claims, so that the reader reaches the end and checks the sum.
        Ok((Box::new(entry.take(size.saturating_add(1))), size))
    }
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
}

/// A database's name is that of its folder.
pub fn database_name(folder: &str) -> &str {
    folder.rsplit('/').next().unwrap_or(folder)
}
