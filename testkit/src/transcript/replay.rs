//! Running a transcript against a server.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::{fmt, io};

use palomino_protocol::Rows;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::{Action, Step, Transcript, TranscriptError};
use crate::wire::{RawReply, Wire};

const NOT_IN_URLS: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');

/// A request whose reply was not the one in the transcript.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The line of the request.
    pub line: usize,
    /// The request.
    pub request: String,
    /// The status, headers and rows in the transcript.
    pub wanted: String,
    /// The reply.
    pub got: RawReply,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, request, wanted, got } = self;
        write!(
            formatter,
            "line {line}: {request}\nwanted {wanted}got {}\n{}",
            got.status(),
            got.body
        )
    }
}

/// How a replay begins.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// The session that stands for `admin`; without one, `admin`/`admin` logs in.
    pub session: Option<String>,
    /// Values for `${name}`, such as the `password.editor` that a recording leaves out.
    pub variables: HashMap<String, String>,
}

impl Transcript {
    /// Sends all requests, and returns those whose replies differ.
    pub fn replay(&self, address: SocketAddr) -> Result<Vec<Mismatch>, TranscriptError> {
        self.replay_with(address, Replay::default())
    }

    /// As [`replay`](Self::replay), with another login or with variables.
    pub fn replay_with(
        &self,
        address: SocketAddr,
        replay: Replay,
    ) -> Result<Vec<Mismatch>, TranscriptError> {
        self.check_passwords(&replay)?;
        let failed_at = |line| move |source| TranscriptError::Connection { line, source };
        let mut player = Player::new(address, replay).map_err(failed_at(0))?;
        let mut mismatches = Vec::new();
        for step in &self.steps {
            player.play(step).map_err(failed_at(step.line))?;
            if let Action::Request(Some(expected)) = &step.action
                && !expected.matches(&player.last, self.exact_numbers)
            {
                let (request, wanted) = (step.argument.clone(), expected.to_string());
                mismatches.push(Mismatch {
                    line: step.line,
                    request,
                    wanted,
                    got: player.last.clone(),
                });
            }
        }
        Ok(mismatches)
    }

    /// A missing password would show only halfway, after the server has been changed.
    fn check_passwords(&self, replay: &Replay) -> Result<(), TranscriptError> {
        let mut logins = self.steps.iter().filter(|step| matches!(step.action, Action::SwitchUser));
        let unset = logins.find_map(|step| {
            let name = step.argument.split_once(" ${")?.1.strip_suffix('}')?;
            (name.starts_with("password.") && !replay.variables.contains_key(name))
                .then(|| TranscriptError::Unset { line: step.line, name: name.to_owned() })
        });
        unset.map_or(Ok(()), Err)
    }
}

struct Player {
    wire: Wire,
    address: SocketAddr,
    sessions: HashMap<String, String>,
    /// What `${name}` stands for; `sid` is the current session.
    variables: HashMap<String, String>,
    headers: String,
    last: RawReply,
}

impl Player {
    fn new(address: SocketAddr, Replay { session, variables }: Replay) -> io::Result<Self> {
        let (sessions, headers, last) = Default::default();
        let mut player =
            Self { wire: Wire::open(address)?, address, sessions, variables, headers, last };
        player.sessions.extend(session.map(|session| ("admin".to_owned(), session)));
        player.switch_user(if player.sessions.is_empty() { "admin admin" } else { "admin" })?;
        Ok(player)
    }

    fn play(&mut self, step: &Step) -> io::Result<()> {
        let substitute = |text: String, (name, value): (&String, &String)| {
            text.replace(&format!("${{{name}}}"), value)
        };
        let argument = self.variables.iter().fold(step.argument.clone(), substitute);
        match step.action {
            Action::Request(_) => self.last = self.request(&argument)?,
            Action::SwitchUser => self.switch_user(&argument)?,
            Action::Remember => self.remember(&argument),
            Action::AddHeader => self.headers.extend([&argument, "\r\n"]),
        }
        Ok(())
    }

    fn request(&mut self, request: &str) -> io::Result<RawReply> {
        let post = request.strip_prefix("POST ");
        let target = utf8_percent_encode(post.unwrap_or(request), NOT_IN_URLS).to_string();
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let sid = self.variables.get("sid").filter(|sid| !sid.is_empty());
        let query = sid.map_or(query.to_owned(), |sid| format!("{query}&sid={sid}"));
        let headers = format!("Host: {}\r\n{}", self.address, std::mem::take(&mut self.headers));
        let request = match post {
            Some(_) => format!(
                "POST {path} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{query}",
                query.len()
            ),
            None => format!("GET {path}?{query} HTTP/1.1\r\n{headers}\r\n"),
        };
        self.wire.exchange(request.as_bytes())
    }

    fn switch_user(&mut self, login: &str) -> io::Result<()> {
        let (user, password) = login.split_once(' ').unwrap_or((login, ""));
        if !password.is_empty() {
            let sid = self.wire.login(&percent_decode_str(user).decode_utf8_lossy(), password)?;
            self.sessions.insert(user.to_owned(), sid.unwrap_or_else(|| "refused".to_owned()));
        }
        self.variables
            .insert("sid".to_owned(), self.sessions.get(user).cloned().unwrap_or_default());
        Ok(())
    }

    fn remember(&mut self, definition: &str) {
        let (name, source) = definition.split_once(' ').unwrap_or((definition, ""));
        let value = match source.parse() {
            Ok(field) => Rows::new(&self.last.body).next().and_then(|mut row| row.nth(field)),
            Err(_) => self.last.header(source),
        };
        self.variables
            .insert(name.to_owned(), value.unwrap_or_default().trim_matches('"').to_owned());
    }
}
