//! From the bytes of a file or pipe to batches: unpack, decode, find the separator, split.

mod decode;
mod separator;
mod split;
mod workbook;

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::batch::Batch;
use crate::feed::{Arrival, FOREVER, Feed};
use crate::source::Opened;
use crate::{Error, Hints, Options, Progress, Result};
use split::Splitter;

type Input = Box<dyn Read + Send>;

/// How much text is looked at to find the separator and the header.
const SAMPLE_BYTES: usize = 1 << 16;
/// How long a pipe is given to fill the sample.
const SAMPLE_TIME: Duration = Duration::from_millis(200);

pub(crate) fn open_path(
    name: &str,
    path: &Path,
    options: &Options,
    hints: &Hints<'_>,
) -> Result<Opened> {
    let file = File::open(path).map_err(|cause| Error::io(name, cause))?;
    let size = file.metadata().ok().filter(std::fs::Metadata::is_file).map(|file| file.len());
    let mut opened = open(name, Box::new(file), size.map(|_| path.to_owned()), options, hints)?;
    opened.progress.total = size;
    Ok(opened)
}

/// Opens a stream. Unless `path` says where to read it again, it may be a pipe that stays open.
pub(crate) fn open(
    name: &str,
    input: Input,
    path: Option<PathBuf>,
    options: &Options,
    hints: &Hints<'_>,
) -> Result<Opened> {
    let progress = Progress::default();
    let input = Box::new(Counted { input, count: Arc::clone(&progress.read) });
    let (input, is_workbook) = unpack(input).map_err(|cause| Error::io(name, cause))?;
    if is_workbook {
        let feed = workbook::read(name, input, options.sheet.clone())?;
        return Ok(Opened { progress, ..Opened::new(feed) });
    }
    if options.sheet.is_some() {
        return Err(Error::Options(format!("--sheet needs a workbook, and {name} is a text file")));
    }

    let encoding = options.known_encoding()?;
    let is_live = path.is_none();
    let mut text = decode::read(name, input, encoding)?;
    let sample = sample(&mut text, is_live, options, hints);
    let separator = match options.separator_byte()? {
        Some(separator) => Some(separator),
        None => separator::find(&sample, text.is_complete(), options, hints),
    };
    text.queue = [sample].into();
    let mut opened = Opened::new(split(name, text, separator)?);
    if let Some(path) = path {
        let name = name.to_owned();
        opened.reopen = Some(Box::new(move || {
            let input = File::open(&path).and_then(|file| unpack(Box::new(file)));
            let (input, _) = input.map_err(|cause| Error::io(&name, cause))?;
            split(&name, decode::read(&name, input, encoding)?, separator)
        }));
    }
    Ok(Opened { progress, is_live, prefers_point: separator == Some(b','), ..opened })
}

/// The first text of the stream: as much as tells its layout, or what a pipe gives in good time.
fn sample(text: &mut Feed<String>, is_live: bool, options: &Options, hints: &Hints<'_>) -> String {
    let mut sample = String::new();
    let mut lines = 0;
    let mut deadline: Option<Instant> = None;
    loop {
        let patience = deadline.map_or(FOREVER, |at| at.saturating_duration_since(Instant::now()));
        if text.receive(patience) != Arrival::Item {
            return sample;
        }
        let piece = text.queue.pop_front().unwrap_or_default();
        lines += split::line_ends(&piece);
        sample.push_str(&piece);
        if lines < options.header_line.unwrap_or(1) && sample.len() < split::ROW_LIMIT {
            continue;
        }
        if sample.len() >= SAMPLE_BYTES {
            return sample;
        }
        if is_live && deadline.is_none() && separator::is_past_titles(&sample, options, hints) {
            deadline = Some(Instant::now() + SAMPLE_TIME);
        }
    }
}

fn split(name: &str, mut text: Feed<String>, separator: Option<u8>) -> Result<Feed<Batch>> {
    let source = name.to_owned();
    Feed::spawn(name, move |sink| {
        let mut splitter = Splitter::new(separator);
        loop {
            let piece = match text.take() {
                Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::InvalidData => {
                    return Err(Error::malformed(&source, splitter.last_line(), cause.to_string()));
                }
                piece => piece?.unwrap_or_default(),
            };
            let is_last = text.is_complete() && text.queue.is_empty();
            let (mut batch, fault) = splitter.split(piece, is_last);
            sink.flush(&mut batch)?;
            match fault {
                Some(fault) => return Err(Error::malformed(&source, splitter.line, fault)),
                None if is_last => return Ok(()),
                None => {}
            }
        }
    })
}

/// Undoes gzip, and tells a workbook from text, by the first bytes: a name may mislead.
fn unpack(input: Input) -> io::Result<(Input, bool)> {
    let (mut magic, mut input) = peek(input)?;
    if magic.starts_with(b"\x1f\x8b") {
        (magic, input) = peek(Box::new(flate2::read::MultiGzDecoder::new(input)))?;
    }
    Ok((input, matches!(&*magic, b"PK\x03\x04" | b"\xd0\xcf\x11\xe0")))
}

fn peek(mut input: Input) -> io::Result<(Vec<u8>, Input)> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(input))))
}

struct Counted {
    input: Input,
    count: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(buffer)?;
        self.count.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}
