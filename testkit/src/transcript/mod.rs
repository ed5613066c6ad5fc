//! Transcripts: requests with the replies that a server must give.

mod expected;
mod replay;

use expected::Expected;
pub use replay::{Mismatch, Replay};

/// A `.palo` file. It starts on a server that holds what a new Palo holds, logged in as `admin`.
#[derive(Clone, Debug)]
pub struct Transcript {
    steps: Vec<Step>,
    exact_numbers: bool,
}

/// A line that does something, with its number.
#[derive(Clone, Debug)]
struct Step {
    line: usize,
    action: Action,
    argument: String,
}

#[derive(Clone, Debug)]
enum Action {
    Request(Option<Expected>),
    SwitchUser,
    Remember,
    AddHeader,
}

/// Why a transcript could not be read or run.
#[derive(Debug, thiserror::Error)]
pub enum TranscriptError {
    /// A line has none of the known forms.
    #[error(
        "line {0}: expected a line that starts with one of # > < | @ = + ! and a space, with < and | only after a request"
    )]
    Syntax(usize),
    /// A line uses a variable that nothing has set.
    #[error("line {line}: ${{{name}}} has no value; give it one with --var {name}=...")]
    Unset {
        /// The line.
        line: usize,
        /// The variable.
        name: String,
    },
    /// The server could not be reached.
    #[error("line {line}: no reply from the server: {source}")]
    Connection {
        /// The line of the request; 0 for the first login.
        line: usize,
        /// What the socket reported.
        source: std::io::Error,
    },
}

impl Transcript {
    /// Reads the text of a `.palo` file.
    pub fn parse(text: &str) -> Result<Self, TranscriptError> {
        let mut transcript = Self { steps: Vec::new(), exact_numbers: false };
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            transcript.add(line, text).ok_or(TranscriptError::Syntax(line))?;
        }
        Ok(transcript)
    }

    /// How many of its requests have a reply to compare.
    pub fn checks(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step.action, Action::Request(Some(_)))).count()
    }

    fn add(&mut self, line: usize, text: &str) -> Option<()> {
        let argument = text.get(2..).unwrap_or_default();
        let last = self.steps.last_mut().map(|step| &mut step.action);
        let mut step = None;
        match (text.chars().next(), last) {
            (None | Some('#'), _) => {}
            _ if text.trim().is_empty() => {}
            _ if text.as_bytes().get(1).is_some_and(|&second| second != b' ') => return None,
            (Some('!'), _) if argument == "exact" => self.exact_numbers = true,
            (Some('<'), Some(Action::Request(expected))) => {
                *expected = Some(Expected::new(argument)?);
            }
            (Some('|'), Some(Action::Request(Some(expected)))) => expected.add_line(argument),
            (Some('>'), _) => step = Some(Action::Request(None)),
            (Some('@'), _) => step = Some(Action::SwitchUser),
            (Some('='), _) => step = Some(Action::Remember),
            (Some('+'), _) => step = Some(Action::AddHeader),
            _ => return None,
        }
        self.steps.extend(step.map(|action| Step { line, action, argument: argument.to_owned() }));
        Some(())
    }
}
