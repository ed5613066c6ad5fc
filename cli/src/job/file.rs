//! The parts of a job file: variables, defaults and steps.

use std::ops::Range;
use std::path::Path;

use palomino_client::load::Pair;
use palomino_client::nearest;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::step::{Step, StepReader};
use super::variables::Variables;
use crate::Usage;

/// What is wrong, and at which bytes of the file.
pub struct Fault(pub Range<usize>, pub String);

pub type Value<'a> = Spanned<DeValue<'a>>;

pub fn parse(path: &Path, text: &str, overrides: &[Pair]) -> Result<Vec<Step>, Usage> {
    steps(path, text, overrides).map_err(|Fault(span, message)| {
        Usage(format!("{}, line {}: {message}", path.display(), line_at(text, span.start)))
    })
}

fn steps(path: &Path, text: &str, overrides: &[Pair]) -> Result<Vec<Step>, Fault> {
    let document = DeTable::parse(text)
        .map_err(|error| Fault(error.span().unwrap_or_default(), error.message().to_owned()))?;
    let none = DeTable::new();
    let (mut variables, mut defaults, mut steps) = (&none, &none, &[][..]);
    for (key, value) in document.get_ref() {
        match (key.get_ref().as_ref(), value.get_ref()) {
            ("variables", _) => variables = table(value)?,
            ("defaults", _) => defaults = table(value)?,
            ("step", DeValue::Array(array)) => steps = array,
            ("step", _) => return Err(Fault(key.span(), "write each step as [[step]]".to_owned())),
            (other, _) => {
                return Err(unknown(key.span(), other, &["variables", "defaults", "step"]));
            }
        }
    }
    if steps.is_empty() {
        return Err(Fault(0..0, "the job has no [[step]]".to_owned()));
    }
    let variables = Variables::new(variables, overrides)?;
    let mut reader = StepReader::new(super::folder_of(path), &variables, defaults);
    let read =
        |step: &Value<'_>| reader.read(table(step)?, step.span(), line_at(text, step.span().start));
    let steps = steps.iter().map(read).collect::<Result<_, _>>()?;
    reader.check_defaults().map(|()| steps)
}

fn table<'a, 'text>(value: &'a Value<'text>) -> Result<&'a DeTable<'text>, Fault> {
    value.get_ref().as_table().ok_or_else(|| Fault(value.span(), "expected a table".to_owned()))
}

pub fn unknown(span: Range<usize>, key: &str, known: &[&str]) -> Fault {
    let help = match nearest(key, known.iter().copied()) {
        Some(near) => format!("did you mean '{near}'?"),
        None => format!("expected one of {}", known.join(", ")),
    };
    Fault(span, format!("unknown key '{key}'; {help}"))
}

fn line_at(text: &str, offset: usize) -> usize {
    text.get(..offset).unwrap_or(text).split('\n').count()
}
