//! `palomino rule`.

use anyhow::{Context as _, Result};
use clap::Args;
use palomino_client::{Field, RowSink, Rule};

use super::objects::CubeName;
use super::{Outcome, Run};
use crate::context::Context;
use crate::output::{Format, count};

commands!(Command {
    List(List),
    #[command(alias = "create")]
    Add(Add),
    Update(Update),
    Delete(Delete),
});

/// List the rules of a cube
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    name: CubeName,
}

impl Run for List {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let rules = self.name.fetch(context)?.rules()?;
        let mut results = context.results(Format::Table)?;
        results.header(["id", "definition", "external_id", "comment", "active", "position"])?;
        for rule in &rules {
            results.put(&[
                rule.id.into(),
                Field::Text(&rule.definition),
                Field::Text(&rule.external_id),
                Field::Text(&rule.comment),
                Field::Flag(rule.active),
                Field::Number(rule.position),
            ])?;
        }
        results.finish().map(|()| Outcome::Done)
    }
}

#[derive(Args)]
#[command(about = None, long_about = None)]
struct Settings {
    /// A name by which update and delete find the rule
    #[arg(long, alias = "id", value_name = "NAME")]
    external_id: Option<String>,
    /// A note for people
    #[arg(long)]
    comment: Option<String>,
    /// Keep the rule, but do not apply it
    #[arg(long)]
    inactive: bool,
    /// Of the rules that fit a cell, the lowest position wins
    #[arg(long, value_name = "N")]
    position: Option<f64>,
}

impl Settings {
    fn apply(&self, rule: Rule) -> Rule {
        Rule {
            external_id: self.external_id.clone().unwrap_or(rule.external_id),
            comment: self.comment.clone().unwrap_or(rule.comment),
            active: rule.active && !self.inactive,
            position: self.position.unwrap_or(rule.position),
            ..rule
        }
    }
}

/// Add a rule, unless the cube has one with this external id, or the same rule without one
#[derive(Args)]
pub struct Add {
    #[command(flatten)]
    name: CubeName,
    /// The rule, such as `['Profit'] = ['Turnover'] - ['Cost']`
    definition: String,
    #[command(flatten)]
    settings: Settings,
}

impl Run for Add {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let (known, rule) = (cube.rules()?, self.settings.apply(Rule::new(&self.definition)));
        let is_named = !rule.external_id.is_empty();
        let mut twin = known.iter().find(|it| is_named && it.external_id == rule.external_id);
        if twin.is_none() {
            // Only the server can bring two spellings of a rule to the same text.
            let added = cube.add_rule(&rule)?;
            let same =
                |it: &&Rule| (&it.definition, it.active) == (&added.definition, added.active);
            twin = known.iter().find(same).filter(|_| !is_named);
            match twin {
                Some(_) => cube.delete_rules(&[added.id])?,
                None => context.say(&format!("{}: rule {} added", cube.name, added.id)),
            }
        }
        if let Some(twin) = twin {
            context.say(&format!(
                "{}: exists already as rule {}: {}",
                cube.name, twin.id, twin.definition
            ));
        }
        Ok(Outcome::Done)
    }
}

/// Change a rule; what is not given stays as it is
#[derive(Args)]
pub struct Update {
    #[command(flatten)]
    name: CubeName,
    /// Its external id, or its id
    rule: String,
    /// Its new text
    definition: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Apply the rule again
    #[arg(long, conflicts_with = "inactive")]
    active: bool,
}

impl Run for Update {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let mut rule = self.settings.apply(find(&cube.rules()?, &self.rule)?.clone());
        rule.definition = self.definition.clone().unwrap_or(rule.definition);
        rule.active |= self.active;
        context.say(&format!("{}: rule {} updated", cube.name, cube.update_rule(&rule)?.id));
        Ok(Outcome::Done)
    }
}

/// Delete rules; with none named, none is deleted
#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    name: CubeName,
    /// Their external ids, or their ids
    #[arg(value_name = "RULE")]
    rules: Vec<String>,
    /// Delete every rule of the cube
    #[arg(long, conflicts_with = "rules")]
    all: bool,
    /// Pass over the rules that do not exist
    #[arg(long)]
    if_exists: bool,
}

impl Run for Delete {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let cube = self.name.fetch(context)?;
        let known = cube.rules()?;
        let named = self.rules.iter().map(|name| find(&known, name));
        let rules =
            named.filter(|rule| rule.is_ok() || !self.if_exists).collect::<Result<Vec<_>>>()?;
        let doomed = known.iter().filter(|rule| self.all || rules.contains(rule));
        let ids: Vec<u32> = doomed.map(|rule| rule.id).collect();
        cube.delete_rules(&ids)?;
        context.say(&format!("{}: {} deleted", cube.name, count(ids.len() as u64, "rule")));
        Ok(Outcome::Done)
    }
}

fn find<'a>(rules: &'a [Rule], name: &str) -> Result<&'a Rule> {
    let named = rules.iter().find(|rule| !name.is_empty() && rule.external_id == name);
    named
        .or_else(|| rules.iter().find(|rule| name.parse() == Ok(rule.id)))
        .with_context(|| format!("the cube has no rule '{name}'; `rule list` shows its rules"))
}
