//! Palo's journals of unsaved changes, merged by time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::io::Cursor;

use palomino_protocol::CubeId;

use super::Result;
use super::rows::{Rows, Time};
use super::source::Source;

/// The place of a row's command, after its time, user and event.
pub const COMMAND: usize = 3;

/// The files of the database's journal, or of one cube's, of which the first is at its next row.
struct Journal {
    cube: Option<CubeId>,
    files: VecDeque<Rows<'static>>,
}

pub struct Timeline {
    journals: Vec<Journal>,
    /// The time of each journal's next row. The database's comes first, and wins a tie.
    next: BinaryHeap<Reverse<(Time, usize)>>,
    /// The journals whose current row has been given out.
    used: Vec<usize>,
}

impl Timeline {
    pub fn open(source: &mut Source, folder: &str) -> Result<Self> {
        let start = format!("{folder}/database_");
        let file = |rest: &str| Some((place(rest)?, format!("{start}{rest}")));
        let files: BTreeMap<_, _> = source.after(&start).filter_map(file).collect();
        let mut journals = Vec::<Journal>::new();
        for ((cube, _), file) in files {
            let (label, mut bytes) = (source.label(&file), source.read_whole(&file)?);
            // A crash may have left half a row.
            bytes.truncate(
                memchr::memmem::rfind(&bytes, b";\n")
                    .max(memchr::memmem::rfind(&bytes, b";\r\n"))
                    .map_or(0, |end| end + 1),
            );
            let rows = Rows::new(label, Box::new(Cursor::new(bytes)));
            match journals.last_mut().filter(|journal| journal.cube == cube) {
                Some(journal) => journal.files.push_back(rows),
                None => journals.push(Journal { cube, files: [rows].into() }),
            }
        }
        Ok(Self { used: (0..journals.len()).collect(), journals, next: BinaryHeap::new() })
    }

    /// The earliest row left, with its time and the cube that it is about.
    pub fn next(&mut self) -> Result<Option<(Time, Option<CubeId>, &Rows<'static>)>> {
        while let Some(index) = self.used.pop() {
            self.next.extend(self.journals[index].advance()?.map(|time| Reverse((time, index))));
        }
        let Some(Reverse((time, index))) = self.next.pop() else { return Ok(None) };
        self.used.push(index);
        let journal = &self.journals[index];
        Ok(journal.files.front().map(|row| (time, journal.cube, row)))
    }
}

impl Journal {
    fn advance(&mut self) -> Result<Option<Time>> {
        while let Some(rows) = self.files.front_mut() {
            if !rows.advance()? {
                self.files.pop_front();
            } else if rows.bytes(COMMAND).ok() != Some(b"VERSION") {
                return rows.time(0).map(Some).map_err(|error| rows.blame(error));
            }
        }
        Ok(None)
    }
}

/// The cube and the number of the journal `database_{rest}`.
fn place(rest: &str) -> Option<(Option<CubeId>, u32)> {
    let rest = rest.strip_suffix(".log")?;
    match rest.strip_prefix("CUBE_").and_then(|rest| rest.split_once('_')) {
        Some((cube, number)) => Some((Some(cube.parse().ok()?), number.parse().ok()?)),
        None => Some((None, rest.parse().ok()?)),
    }
}
