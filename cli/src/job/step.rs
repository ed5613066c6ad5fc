//! One step of a job, read as the command line that it stands for.

use std::any::TypeId;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::error::ContextKind;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, ValueHint};
use palomino_table::Source;
use toml::de::DeTable;

use super::file::{Fault, Value, unknown};
use super::variables::Variables;
use crate::commands::{Command, Run};
use crate::output::Presentation;

const OWN_KEYS: [&str; 3] = ["command", "title", "allow-rejects"];
const NOT_STEPS: [&str; 3] = ["run", "serve", "help"];

#[derive(Parser)]
#[command(name = "palomino", no_binary_name = true)]
pub struct Parsed {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub presentation: Presentation,
}

pub struct Step {
    /// Such as `cube load`.
    pub name: String,
    pub line: usize,
    pub title: Option<String>,
    /// Its rejects do not make the job's exit code 3.
    pub allow_rejects: bool,
    pub parsed: Parsed,
}

pub struct StepReader<'a> {
    folder: &'a Path,
    variables: &'a Variables,
    defaults: &'a DeTable<'a>,
    grammar: clap::Command,
    /// The keys that any step so far could have had.
    known_keys: HashSet<String>,
    /// The files that the steps so far may write.
    written: HashSet<PathBuf>,
}

impl<'a> StepReader<'a> {
    pub fn new(folder: &'a Path, variables: &'a Variables, defaults: &'a DeTable<'a>) -> Self {
        let mut grammar = crate::args::lenient(Parsed::command());
        grammar.build();
        Self {
            folder,
            variables,
            defaults,
            grammar,
            known_keys: HashSet::new(),
            written: HashSet::new(),
        }
    }

    pub fn read(
        &mut self,
        step: &DeTable<'_>,
        span: Range<usize>,
        line: usize,
    ) -> Result<Step, Fault> {
        let Some(name) = step.get("command") else {
            return Err(Fault(
                span,
                "the step has no command, such as command = \"cube load\"".to_owned(),
            ));
        };
        let (name, name_span) = (self.variables.text(name)?, name.span());
        let command = self.find_command(&name).map_err(|message| Fault(name_span, message))?;
        let args: Vec<&Arg> =
            command.get_arguments().filter(|arg| arg.get_id() != "help").collect();
        let known: Vec<&str> = args.iter().map(|arg| key_of(arg)).chain(OWN_KEYS).collect();
        for key in step.keys() {
            let name = key.get_ref().replace('_', "-");
            if !OWN_KEYS.contains(&&*name) && !args.iter().any(|arg| names(arg).contains(&&*name)) {
                return Err(unknown(key.span(), key.get_ref(), &known));
            }
        }
        self.known_keys.extend(args.iter().flat_map(|arg| names(arg)).map(str::to_owned));

        let mut words: Vec<String> = name.split_whitespace().map(str::to_owned).collect();
        let (mut positionals, mut spans, mut outputs) =
            (vec!["--".to_owned()], Vec::new(), Vec::new());
        for arg in args {
            let Some(value) = find(step, &names(arg)).or_else(|| find(self.defaults, &names(arg)))
            else {
                if arg.is_required_set() {
                    return Err(Fault(span, format!("'{name}' needs the key '{}'", key_of(arg))));
                }
                continue;
            };
            spans.push((arg.to_string(), value.span()));
            let texts = self.texts(arg, value, &mut outputs)?;
            match arg.get_long() {
                None => positionals.extend(texts),
                Some(long) if arg.get_action().takes_values() => {
                    words.extend(texts.iter().map(|text| format!("--{long}={text}")));
                }
                Some(long) => words.extend(self.flag(value)?.then(|| format!("--{long}"))),
            }
        }
        self.written.extend(outputs);

        let matches = self.grammar.try_get_matches_from_mut(words.into_iter().chain(positionals));
        let parsed =
            matches.and_then(|matches| Parsed::from_arg_matches(&matches)).map_err(|error| {
                let culprit = error.get(ContextKind::InvalidArg).map(ToString::to_string);
                let found = spans.into_iter().find(|(arg, _)| Some(arg) == culprit.as_ref());
                Fault(found.map_or(span.clone(), |found| found.1), first_paragraph(&error))
            })?;
        parsed.command.check().map_err(|error| Fault(span, format!("{error:#}")))?;
        let title = find(step, &["title"]).map(|title| self.variables.text(title)).transpose()?;
        let allow_rejects = find(step, &["allow-rejects"]).map_or(Ok(false), |it| self.flag(it))?;
        Ok(Step { name, line, title, allow_rejects, parsed })
    }

    /// Refuses a default that no step has a use for.
    pub fn check_defaults(&self) -> Result<(), Fault> {
        let mut known: Vec<&str> = self.known_keys.iter().map(String::as_str).collect();
        known.sort_unstable();
        let stray =
            self.defaults.keys().find(|key| !known.contains(&&*key.get_ref().replace('_', "-")));
        stray.map_or(Ok(()), |key| Err(unknown(key.span(), key.get_ref(), &known)))
    }

    fn find_command(&self, name: &str) -> Result<clap::Command, String> {
        let mut command = &self.grammar;
        let mut words = name.split_whitespace();
        while command.has_subcommands() {
            let is_step = |command: &&clap::Command| !NOT_STEPS.contains(&command.get_name());
            let next = words.next().and_then(|word| command.find_subcommand(word)).filter(is_step);
            command = next.ok_or_else(|| {
                let choices: Vec<_> = command
                    .get_subcommands()
                    .filter(is_step)
                    .map(clap::Command::get_name)
                    .collect();
                format!(
                    "'{name}' is not a step; {} goes on with {}",
                    command.get_name(),
                    choices.join(", ")
                )
            })?;
        }
        match words.next() {
            Some(word) => Err(format!("the command ends before '{word}'; give the rest as keys")),
            None => Ok(command.clone()),
        }
    }

    /// An argument's texts, with its paths placed in the job's folder and its input found to exist.
    fn texts(
        &self,
        arg: &Arg,
        value: &Value<'_>,
        outputs: &mut Vec<PathBuf>,
    ) -> Result<Vec<String>, Fault> {
        let mut texts = self.variables.texts(value)?;
        if texts.len() != 1 && !matches!(arg.get_action(), clap::ArgAction::Append) {
            return Err(Fault(value.span(), format!("'{}' takes a single value", key_of(arg))));
        }
        for text in texts.iter_mut().filter(|text| *text != "-") {
            if arg.get_value_parser().type_id() == TypeId::of::<PathBuf>() {
                let path = self.folder.join(&*text);
                *text = path.to_string_lossy().into_owned();
                outputs.push(path);
            } else if arg.get_value_hint() == ValueHint::FilePath
                && let Some(path) = Source::relative_to(text, self.folder).path()
                && !path.exists()
                && !self.written.contains(path)
            {
                return Err(Fault(value.span(), format!("there is no file {}", path.display())));
            }
        }
        Ok(texts)
    }

    fn flag(&self, value: &Value<'_>) -> Result<bool, Fault> {
        let wrong = |_| Fault(value.span(), "expected true or false".to_owned());
        self.variables.text(value)?.parse().map_err(wrong)
    }
}

fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

fn names(arg: &Arg) -> Vec<&str> {
    let mut names = arg.get_all_aliases().unwrap_or_default();
    names.push(key_of(arg));
    names
}

fn find<'a, 'text>(table: &'a DeTable<'text>, names: &[&str]) -> Option<&'a Value<'text>> {
    let entry = table.iter().find(|(key, _)| names.contains(&&*key.get_ref().replace('_', "-")));
    entry.map(|(_, value)| value)
}

/// Clap's message, without its advice for a command line.
fn first_paragraph(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraph = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}
