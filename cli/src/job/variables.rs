//! A job's variables, and its values as the texts of a command line.

use std::collections::HashMap;

use palomino_client::load::Pair;
use toml::de::{DeTable, DeValue};

use super::file::{Fault, Value};

/// Variables may be built from each other, so their size needs a limit.
const LONGEST_VALUE: usize = 1 << 20;

#[derive(Default)]
pub struct Variables(HashMap<String, String>);

impl Variables {
    pub fn new(declared: &DeTable<'_>, overrides: &[Pair]) -> Result<Self, Fault> {
        let mut variables = Self::default();
        for (name, value) in declared {
            let text = match overrides.iter().rfind(|pair| pair.name == *name.get_ref()) {
                Some(pair) => pair.value.clone(),
                None => variables.text(value)?,
            };
            variables.0.insert(name.get_ref().to_string(), text);
        }
        match overrides.iter().find(|pair| !variables.0.contains_key(&pair.name)) {
            Some(pair) => {
                Err(Fault(0..0, format!("--var {0}: [variables] has no '{0}'", pair.name)))
            }
            None => Ok(variables),
        }
    }

    /// The arguments that a value stands for: one for each item of a list, and `KEY=VALUE` for each
    /// entry of a table.
    pub fn texts(&self, value: &Value<'_>) -> Result<Vec<String>, Fault> {
        match value.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| self.text(item)).collect(),
            DeValue::Table(entries) => {
                let mut pairs = Vec::new();
                for (key, value) in entries {
                    pairs.extend(
                        self.texts(value)?.iter().map(|it| format!("{}={it}", key.get_ref())),
                    );
                }
                Ok(pairs)
            }
            _ => Ok(vec![self.text(value)?]),
        }
    }

    pub fn text(&self, value: &Value<'_>) -> Result<String, Fault> {
        let text = match value.get_ref() {
            DeValue::String(text) => self.expand(text),
            DeValue::Integer(integer) => Ok(integer.to_string()),
            DeValue::Float(float) => Ok(float.to_string()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            DeValue::Datetime(time) => Ok(time.to_string()),
            DeValue::Array(_) | DeValue::Table(_) => Err("expected a single value".to_owned()),
        };
        text.map_err(|message| Fault(value.span(), message))
    }

    /// Fills in `${name}` and `${env.NAME}`. `$${` stands for `${`.
    fn expand(&self, mut rest: &str) -> Result<String, String> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("${") {
            text.push_str(before);
            if before.ends_with('$') {
                text.push('{');
                rest = after;
                continue;
            }
            let name;
            (name, rest) = after.split_once('}').ok_or("a '${' has no '}'")?;
            text.push_str(&match name.strip_prefix("env.") {
                Some(name) => {
                    std::env::var(name).map_err(|_| format!("the environment has no {name}"))?
                }
                None => self.0.get(name).ok_or(format!("[variables] has no '{name}'"))?.clone(),
            });
            if text.len() > LONGEST_VALUE {
                return Err("with its variables filled in, the value is over 1 MB long".to_owned());
            }
        }
        Ok(text + rest)
    }
}
