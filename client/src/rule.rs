//! The rules of a cube.

use palomino_protocol::{Query, Row};

use crate::{Cube, Result};

/// A rule of a cube. To add one, fill in what matters and take the rest from [`Rule::new`].
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// Its id in the cube, which the server gives.
    pub id: u32,
    /// Its text, such as `['Profit'] = ['Turnover'] - ['Cost']`.
    pub definition: String,
    /// A name by which scripts find it again; may be empty.
    pub external_id: String,
    /// A note for people; may be empty.
    pub comment: String,
    /// Whether it is applied.
    pub active: bool,
    /// Of the rules that fit a cell, the lowest position wins. 0 puts a new rule last.
    pub position: f64,
}

impl Rule {
    /// An active rule with this text.
    pub fn new(definition: &str) -> Self {
        Self {
            id: 0,
            definition: definition.to_owned(),
            external_id: String::new(),
            comment: String::new(),
            active: true,
            position: 0.0,
        }
    }

    fn read(mut row: Row<'_>) -> Result<Self> {
        let (id, definition) = (row.integer()?, row.text()?.into_owned());
        let (external_id, comment) = (row.text()?.into_owned(), row.text()?.into_owned());
        row.next();
        let active = row.integer::<u8>()? == 1;
        let position = row.number().unwrap_or_default();
        Ok(Self { id, definition, external_id, comment, active, position })
    }

    fn describe(&self, cube: Query) -> Query {
        cube.text("definition", &self.definition)
            .text("external_identifier", &self.external_id)
            .text("comment", &self.comment)
            .flag("activate", self.active)
    }
}

impl Cube {
    /// Its rules, by id.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        self.client()
            .request_repeatable("/cube/rules", &self.query())?
            .rows()
            .map(Rule::read)
            .collect()
    }

    /// Adds a rule, and returns it as the server keeps it.
    pub fn add_rule(&self, rule: &Rule) -> Result<Rule> {
        let query = rule.describe(self.query()).text("position", &rule.position.to_string());
        Rule::read(self.client().request("/rule/create", &query)?.row()?)
    }

    /// Rewrites the rule with this id, and returns it as the server keeps it.
    pub fn update_rule(&self, rule: &Rule) -> Result<Rule> {
        let modify = |query: Query| {
            let query = query.integer("rule", rule.id);
            Rule::read(self.client().request_repeatable("/rule/modify", &query)?.row()?)
        };
        let updated = modify(rule.describe(self.query()))?;
        if rule.position == 0.0 || rule.position == updated.position {
            return Ok(updated);
        }
        // Palo ignores a position that comes with a definition.
        modify(self.query().text("position", &rule.position.to_string()))
    }

    /// Deletes rules. An empty list sends no request, since Palo would delete them all.
    pub fn delete_rules(&self, ids: &[u32]) -> Result<()> {
        if !ids.is_empty() {
            self.client().request("/rule/destroy", &self.query().ids("rule", ids))?;
        }
        Ok(())
    }
}
