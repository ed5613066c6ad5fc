//! Writing each call, with its reply, to a transcript that can be replayed.

use std::fmt::Write as _;
use std::fs::OpenOptions;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use palomino_protocol::{ErrorCode, Query, Rows};
use parking_lot::{Mutex, MutexGuard};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::log::Outcome;
use super::{Control, ControlError, secrets};
use crate::api::{self, Args, Reply};

const HEADING: &str = "# Recorded by Palomino.";

/// A longer query goes into the body of a POST.
const URL_BYTES: usize = 2000;

const NOT_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// While one is at work, calls are made one at a time, so that it writes them in their true order.
pub struct Recorder(Mutex<Recording>);

pub struct Recording {
    /// It is gone once a write has failed.
    file: Option<std::fs::File>,
    user: String,
}

impl Control<'_> {
    /// Writes all further calls to a transcript. Of existing files it replaces only a recording.
    pub fn record(self, path: &Path) -> Result<(), ControlError> {
        let recorder = &self.shared.control.recorder;
        if recorder.get().is_some() {
            return Err(ControlError::Invalid("the server is recording already".to_owned()));
        }
        let file =
            open(path).map_err(|cause| ControlError::Record { path: path.to_owned(), cause })?;
        let recording = Recording { file: Some(file), user: "admin".to_owned() };
        recorder.get_or_init(|| Recorder(Mutex::new(recording)));
        Ok(())
    }
}

fn open(path: &Path) -> io::Result<std::fs::File> {
    let mut file =
        OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)?;
    if file.metadata()?.len() > 0 {
        let mut start = [0; HEADING.len()];
        if file.read_exact(&mut start).is_err() || start != HEADING.as_bytes() {
            return Err(io::Error::other("it exists, and is no recording; choose another file"));
        }
        file.set_len(0)?;
        file.rewind()?;
    }
    writeln!(file, "{HEADING} Replay it on a server that starts with the same data.")?;
    Ok(file)
}

impl Recorder {
    pub fn begin(&self) -> MutexGuard<'_, Recording> {
        self.0.lock()
    }
}

impl Recording {
    pub fn note(&mut self, comment: &str) {
        self.write(&format!("# {comment}\n"));
    }

    pub fn add(&mut self, path: &[u8], args: &Args<'_>, outcome: &Outcome<'_>) {
        if !api::is_call(path) || path.starts_with(b"/browser/") {
            return;
        }
        let (answer, call) = (outcome.answer, String::from_utf8_lossy(path));
        let Some(answer) =
            answer.filter(|_| outcome.fault.is_none() || matches!(answer, Some(Ok(_))))
        else {
            return self.note(&format!("{call} failed under an injected fault."));
        };
        if let Some(reason) = reason_to_skip(path, args, answer.as_ref().err().map(|it| it.code)) {
            return self.note(&format!("{call} is left out: {reason}."));
        }
        let mut text = String::new();
        if !outcome.user.is_empty() && outcome.user != self.user {
            outcome.user.clone_into(&mut self.user);
            let _ = match utf8_percent_encode(outcome.user, NOT_IN_NAMES).to_string() {
                user if user == "admin" => writeln!(text, "@ admin"),
                user => writeln!(text, "@ {user} ${{password.{user}}}"),
            };
        }
        let open = args.iter().filter(|(name, _)| !secrets::is_credential(name));
        let query = open.fold(Query::new(), |query, (name, value)| {
            query.bytes(&String::from_utf8_lossy(name), value)
        });
        let method = if query.as_bytes().len() > URL_BYTES { "POST " } else { "" };
        let _ = writeln!(text, "> {method}{call}?{}", String::from_utf8_lossy(query.as_bytes()));
        match answer {
            Ok(reply) => write_reply(&mut text, path, reply),
            Err(error) => {
                let (number, description) = (error.code.number(), error.code.description());
                let _ = writeln!(text, "< 400\n| {number};\"{description}\";...");
            }
        }
        self.write(&text);
    }

    fn write(&mut self, text: &str) {
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(text.as_bytes())) {
            tracing::error!(%error, "cannot write the recording, which ends here");
            self.file = None;
        }
    }
}

fn reason_to_skip(path: &[u8], args: &Args<'_>, error: Option<ErrorCode>) -> Option<&'static str> {
    use ErrorCode::{
        CubeTokenOutdated, DatabaseTokenOutdated, DimensionTokenOutdated, InvalidSession,
        NotImplemented, ServerTokenOutdated,
    };
    Some(match (path, error) {
        (b"/server/logout" | b"/server/shutdown" | b"/event/begin" | b"/event/end", _) => {
            "a replay keeps its own sessions"
        }
        (b"/server/change_password" | b"/server/activate_license", _) => "it holds a secret",
        _ if secrets::touches_passwords(path, args) => "it may hold a secret",
        (_, Some(InvalidSession)) => "its session had ended",
        (_, Some(_)) if args.get("sid").is_none() => "it had no session",
        (_, Some(NotImplemented)) => "it was refused",
        (
            _,
            Some(
                ServerTokenOutdated
                | DatabaseTokenOutdated
                | DimensionTokenOutdated
                | CubeTokenOutdated,
            ),
        ) => "its token was outdated",
        _ => return None,
    })
}

fn write_reply(text: &mut String, path: &[u8], reply: &Reply) {
    text.push_str("< 200");
    for (token, _) in &reply.tokens {
        let _ = write!(text, " {}", token.header().as_str().to_ascii_uppercase());
    }
    text.push('\n');
    let mut body = String::from_utf8_lossy(reply.rows.as_bytes()).into_owned();
    if reply.html || matches!(path, b"/rule/functions" | b"/server/license") {
        "...".clone_into(&mut body);
    } else if let Some(changing) = changing_field(path) {
        let mut masked = String::new();
        for row in Rows::new(&body) {
            masked.extend(
                row.enumerate()
                    .flat_map(|(at, field)| [if at == changing { "*" } else { field }, ";"]),
            );
            masked.push('\n');
        }
        body = masked;
    }
    for line in body.split_terminator('\n') {
        let _ = writeln!(text, "| {}", line.replace('\\', "\\\\").replace('\r', "\\r"));
    }
}

/// The place of the token or clock reading in a call's rows.
#[expect(clippy::match_same_arms, reason = "one short line for each group of calls")]
fn changing_field(path: &[u8]) -> Option<usize> {
    Some(match path {
        b"/cube/rules" | b"/rule/info" | b"/rule/create" | b"/rule/modify" => 4,
        b"/server/info" | b"/server/databases" => 6,
        b"/database/info" | b"/database/create" | b"/database/rename" => 6,
        b"/database/cubes" | b"/dimension/cubes" => 8,
        b"/cube/info" | b"/cube/create" | b"/cube/rename" | b"/cube/clear" => 8,
        b"/database/dimensions" | b"/dimension/info" | b"/dimension/create" => 10,
        b"/dimension/rename" | b"/dimension/clear" => 10,
        _ => return None,
    })
}
