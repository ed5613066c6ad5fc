//! The latest calls, in bounded memory.
//!
//! A call is kept as the starts of its parameters and reply, in one allocation. It is turned into
//! text only when someone reads the log.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use palomino_protocol::{ErrorCode, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::secrets::{self, MASK};
use super::warnings::{Hazard, Warning};
use crate::api::{Args, Reply};

const MOST_CALLS: usize = 2048;
const MOST_BYTES: usize = 640 << 10;
const NAME_BYTES: usize = 60;
const VALUE_BYTES: usize = 200;
const REQUEST_BYTES: usize = 1200;
const REPLY_BYTES: usize = 400;

/// Marks where a text was cut.
const CUT: &[u8] = "…".as_bytes();

/// One call in the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogEntry {
    /// Counts up from 1, and is never used again.
    pub id: u64,
    /// When the call arrived, in Unix milliseconds.
    pub time: u64,
    /// How long it took.
    pub microseconds: u64,
    /// The user of its session, if it has a live one.
    pub user: Option<String>,
    /// Such as `/cell/value`.
    pub path: String,
    /// The parameters, decoded, with secrets masked. Long values end in `…`.
    pub query: String,
    /// The start of the reply's rows, with secrets masked. Empty after an error.
    pub reply: String,
    /// The length of all rows.
    pub reply_bytes: usize,
    /// Why the call failed.
    pub error: Option<LogError>,
    /// What the call would do to a real Palo.
    pub warning: Option<Warning>,
    /// The id of the fault that struck it.
    pub fault: Option<u64>,
    /// Whether that fault closed the connection, so that the client got no reply.
    pub dropped: bool,
}

/// The Palo error that a call ended in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogError {
    /// Palo's number.
    pub code: u32,
    /// Palo's fixed text.
    pub description: String,
    /// The cause.
    pub message: String,
}

/// A stretch of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogPage {
    /// The calls, oldest first.
    pub entries: Vec<LogEntry>,
    /// What to pass as `after` to read on.
    pub next: u64,
    /// How many calls before these were pushed out of the log unread.
    pub missed: u64,
    /// The number of the last call before the log was last cleared.
    pub cleared: u64,
}

/// How often one kind of warning was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarningCount {
    /// The warning.
    pub warning: Warning,
    /// The number of calls.
    pub count: u64,
    /// The first of them.
    pub first: LogEntry,
}

/// What became of a call.
pub struct Outcome<'a> {
    pub arrived: SystemTime,
    pub user: &'a str,
    /// It is absent if the connection was dropped before the call was made.
    pub answer: Option<&'a Result<Reply>>,
    pub hazard: Option<&'static Hazard>,
    pub fault: Option<u64>,
    pub dropped: bool,
}

#[derive(Clone)]
struct Kept {
    arrived: SystemTime,
    took: Duration,
    /// User, path, query, and the reply or the error's message.
    text: Box<[u8]>,
    ends: [u16; 3],
    reply_bytes: usize,
    error: Option<ErrorCode>,
    hazard: Option<&'static Hazard>,
    fault: Option<u64>,
    dropped: bool,
}

#[derive(Default)]
pub struct Log(Mutex<Calls>);

#[derive(Default)]
struct Calls {
    kept: VecDeque<Kept>,
    bytes: usize,
    last: u64,
    cleared: u64,
    warnings: Vec<WarningCount>,
}

impl Log {
    pub fn add(&self, path: &[u8], args: &Args<'_>, outcome: &Outcome<'_>) {
        let call = Kept::new(path, args, outcome);
        let calls = &mut *self.0.lock();
        calls.last += 1;
        if let Some(hazard) = call.hazard {
            if let Some(known) = calls.warnings.iter_mut().find(|it| it.warning.kind == hazard.kind)
            {
                known.count += 1;
            } else {
                let (warning, first) = (Warning::from(hazard), call.entry(calls.last));
                tracing::warn!("{} would go wrong on a real Palo: {warning}", first.path);
                calls.warnings.push(WarningCount { warning, count: 1, first });
            }
        }
        calls.bytes += call.text.len();
        while (calls.kept.len() == MOST_CALLS || calls.bytes > MOST_BYTES)
            && let Some(oldest) = calls.kept.pop_front()
        {
            calls.bytes -= oldest.text.len();
        }
        calls.kept.push_back(call);
    }

    pub fn page(&self, after: u64, limit: usize) -> LogPage {
        let calls = self.0.lock();
        let (gone, cleared) = (calls.last - calls.kept.len() as u64, calls.cleared);
        // A reader that is ahead has numbers from an earlier run of the server.
        let after = if after > calls.last { 0 } else { after };
        let start = after.max(gone);
        let kept: Vec<_> =
            calls.kept.range((start - gone) as usize..).take(limit).cloned().collect();
        drop(calls);
        LogPage {
            entries: kept.iter().zip(start + 1..).map(|(call, id)| call.entry(id)).collect(),
            next: start + kept.len() as u64,
            missed: start - after.max(cleared),
            cleared,
        }
    }

    pub fn warnings(&self) -> Vec<WarningCount> {
        self.0.lock().warnings.clone()
    }

    pub fn clear(&self) {
        let calls = &mut *self.0.lock();
        *calls = Calls { last: calls.last, cleared: calls.last, ..Calls::default() };
    }
}

impl Kept {
    fn new(path: &[u8], args: &Args<'_>, outcome: &Outcome<'_>) -> Self {
        let &Outcome { arrived, user, answer, hazard, fault, dropped } = outcome;
        let secret_cells = secrets::touches_passwords(path, args);
        let (reply, error) = match answer {
            Some(Ok(reply)) => (reply.rows.as_bytes(), None),
            Some(Err(error)) => (error.message.as_bytes(), Some(error.code)),
            None => (&[][..], None),
        };
        let mut text = Vec::with_capacity(1000);
        let mut end_with = |write: &dyn Fn(&mut Vec<u8>)| {
            write(&mut text);
            text.len() as u16
        };
        let ends = [
            end_with(&|text| write_start(text, user.as_bytes(), NAME_BYTES)),
            end_with(&|text| write_start(text, path, NAME_BYTES)),
            end_with(&|text| write_query(text, args, secret_cells)),
        ];
        let secret_reply = secret_cells || (path == b"/server/login" && error.is_none());
        write_start(&mut text, if secret_reply { MASK.as_bytes() } else { reply }, REPLY_BYTES);
        Self {
            arrived,
            took: arrived.elapsed().unwrap_or_default(),
            text: text.as_slice().into(),
            ends,
            reply_bytes: if error.is_some() { 0 } else { reply.len() },
            error,
            hazard,
            fault,
            dropped,
        }
    }

    fn entry(&self, id: u64) -> LogEntry {
        let [user, path, query] = self.ends.map(usize::from);
        let text = |start, end| String::from_utf8_lossy(&self.text[start..end]).into_owned();
        let mut reply = text(query, self.text.len());
        let error = self.error.map(|code| LogError {
            code: code.number(),
            description: code.description().to_owned(),
            message: std::mem::take(&mut reply),
        });
        LogEntry {
            id,
            time: unix_milliseconds(self.arrived),
            microseconds: self.took.as_micros() as u64,
            user: (user > 0).then(|| text(0, user)),
            path: text(user, path),
            query: text(path, query),
            reply,
            reply_bytes: self.reply_bytes,
            error,
            warning: self.hazard.map(Warning::from),
            fault: self.fault,
            dropped: self.dropped,
        }
    }
}

fn write_query(text: &mut Vec<u8>, args: &Args<'_>, secret_cells: bool) {
    let start = text.len();
    for (name, value) in args.iter() {
        if text.len() - start > REQUEST_BYTES {
            return text.extend_from_slice(CUT);
        }
        if text.len() > start {
            text.push(b'&');
        }
        let name = &name[..name.len().min(NAME_BYTES)];
        text.extend_from_slice(name);
        text.push(b'=');
        let secret = secrets::is_credential(name) || (secret_cells && secrets::holds_cells(name));
        write_start(text, if secret { MASK.as_bytes() } else { value }, VALUE_BYTES);
    }
}

#[inline]
fn write_start(text: &mut Vec<u8>, whole: &[u8], most: usize) {
    if whole.len() <= most {
        return text.extend_from_slice(whole);
    }
    let starts_character = |&at: &usize| whole[at] & 0xC0 != 0x80;
    text.extend_from_slice(&whole[..(0..=most).rfind(starts_character).unwrap_or(0)]);
    text.extend_from_slice(CUT);
}

pub fn unix_milliseconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}
