//! The one statement that filters, groups and aggregates as the options ask.

use super::Dialect;
use super::statement::{Params, Scope, Statement};
use super::token::{self, Kind};
use crate::{Error, Options, Result};

const FUNCTIONS: &str =
    "count, min, max, avg, sum, first, last, distinct or count(distinct COLUMN)";

pub(super) struct Select {
    from: From,
    outputs: Vec<Output>,
    is_grouped: bool,
    conditions: Vec<String>,
    order: Vec<Order>,
    params: Vec<String>,
}

enum From {
    Table(String),
    Query(String),
}

struct Output {
    name: String,
    term: String,
    role: Role,
}

enum Role {
    /// A plain column, or one that the rows are grouped by.
    Key,
    /// The function's name and opening bracket, with any `DISTINCT`.
    Aggregate(String),
    /// The value in the group's first row by this order.
    First(Vec<Order>),
}

#[derive(Clone)]
struct Order {
    term: String,
    is_descending: bool,
}

impl Select {
    pub fn parse(options: &Options) -> Result<Self> {
        let wrong = |reason: &str| Err(Error::Options(reason.to_owned()));
        let from = match (&options.table, &options.query) {
            (Some(table), None) => From::Table(table.clone()),
            (None, Some(query)) => From::Query(query.trim().trim_end_matches(';').to_owned()),
            (None, None) => return wrong("a database needs --table or --query"),
            (Some(_), Some(_)) => return wrong("give --table or --query, not both"),
        };
        let is_grouped = !(options.group_by.is_empty() && options.aggregate.is_empty());
        if is_grouped && !options.select.is_empty() {
            return wrong("--group-by and --aggregate choose the columns, so leave out --select");
        }
        options.conditions.iter().try_for_each(|condition| token::check_fragment(condition))?;
        let order: Vec<Order> = items(&options.order_by).map(Order::parse).collect();
        let mut outputs = Vec::new();
        for item in items(&options.select).chain(items(&options.group_by)) {
            let (term, name) = named(item);
            let name = name.unwrap_or_else(|| token::unquote(term));
            outputs.push(Output { name, term: term.to_owned(), role: Role::Key });
        }
        for item in items(&options.aggregate) {
            outputs.push(Output::aggregate(item, &order)?);
        }
        let (conditions, params) = (options.conditions.clone(), options.param.clone());
        Ok(Self { from, outputs, is_grouped, conditions, order, params })
    }

    /// A statement with the columns of the table or query itself.
    pub fn probe(&self, dialect: Dialect) -> Statement {
        let mut statement = Statement::new(dialect);
        match &self.from {
            From::Table(table) => statement.sql("SELECT * FROM ").table(table),
            From::Query(query) => statement.query(query, &mut self.params.iter()),
        };
        statement
    }

    /// The names of the result's columns, and which of them are measures.
    pub fn output(&self, source_columns: Vec<String>) -> (Vec<String>, Vec<usize>) {
        if self.outputs.is_empty() {
            return (source_columns, Vec::new());
        }
        let measures = (0..self.outputs.len()).filter(|&index| !self.outputs[index].is_key());
        (self.outputs.iter().map(|output| output.name.clone()).collect(), measures.collect())
    }

    pub fn statement(&self, dialect: Dialect, scope: Scope<'_>) -> Result<Statement> {
        let mut statement = Statement::new(dialect);
        let params = &mut self.params.iter();
        match &self.from {
            From::Query(query)
                if self.outputs.len() + self.conditions.len() + self.order.len() == 0 =>
            {
                statement.query(query, params);
            }
            _ => self.write(&mut statement, scope, params)?,
        }
        match params.next() {
            Some(_) => Err(Error::Options("there are more --param values than ? marks".into())),
            None => Ok(statement),
        }
    }

    fn write(
        &self,
        statement: &mut Statement,
        scope: Scope<'_>,
        params: &mut Params<'_>,
    ) -> Result<()> {
        statement.sql(if self.outputs.is_empty() { "SELECT *" } else { "SELECT " });
        statement.list("", self.outputs.iter().enumerate(), |statement, (index, output)| {
            match &output.role {
                Role::Key => return statement.term(&output.term, scope),
                Role::Aggregate(opening) => statement.sql(opening).term(&output.term, scope)?,
                Role::First(_) => _ = statement.sql("MIN(").name(&first_name(index)),
            }
            statement.sql(")");
            Ok(())
        })?;
        if self.outputs.iter().any(|output| matches!(output.role, Role::First(_))) {
            self.write_firsts(statement.sql(" FROM (SELECT *"), scope)?;
            self.write_rows(statement, scope, params)?;
            statement.sql(") AS ordered");
        } else {
            self.write_rows(statement, scope, params)?;
        }
        if !self.is_grouped {
            return statement
                .list(" ORDER BY ", &self.order, |statement, order| order.write(statement, scope))
                .map(drop);
        }
        // Sorted groups come the same way each time, which resuming a load relies on.
        for lead in [" GROUP BY ", " ORDER BY "] {
            let keys = (1..).zip(&self.outputs).filter(|(_, output)| output.is_key());
            statement.list(lead, keys, |statement, (position, _): (usize, _)| {
                statement.sql(&position.to_string());
                Ok(())
            })?;
        }
        Ok(())
    }

    /// No dialect shares an aggregate for the first row, but all have this window function.
    fn write_firsts(&self, statement: &mut Statement, scope: Scope<'_>) -> Result<()> {
        for (index, output) in self.outputs.iter().enumerate() {
            let Role::First(order) = &output.role else { continue };
            let keys = self.outputs.iter().filter(|output| output.is_key());
            statement.sql(", FIRST_VALUE(").term(&output.term, scope)?;
            statement
                .sql(") OVER (")
                .list("PARTITION BY ", keys, |statement, key| statement.term(&key.term, scope))?
                .list(" ORDER BY ", order, |statement, order| {
                    // The dialects disagree on where NULL sorts, so it is put last.
                    statement.sql("(").term(&order.term, scope)?;
                    order.write(statement.sql(") IS NULL, "), scope)
                })?
                .sql(") AS ")
                .name(&first_name(index));
        }
        Ok(())
    }

    fn write_rows(
        &self,
        statement: &mut Statement,
        scope: Scope<'_>,
        params: &mut Params<'_>,
    ) -> Result<()> {
        match &self.from {
            From::Table(table) => statement.sql(" FROM ").table(table),
            From::Query(query) => {
                statement.sql(" FROM (").query(query, params).sql("\n) AS source")
            }
        };
        for (index, condition) in self.conditions.iter().enumerate() {
            statement.sql(if index == 0 { " WHERE (" } else { " AND (" });
            statement.expression(condition, scope, params)?;
            statement.sql(")");
        }
        Ok(())
    }
}

impl Output {
    fn aggregate(item: &str, default_order: &[Order]) -> Result<Self> {
        let wrong = |reason: &str| Error::Options(format!("--aggregate '{item}': {reason}"));
        let unknown = || wrong(&format!("expected FUNCTION(COLUMN), with {FUNCTIONS}"));
        let (call, name) = named(item);
        let name = name.unwrap_or_else(|| call.to_owned());
        let call = if call.eq_ignore_ascii_case("count") { "count(*)" } else { call };
        let (function, term) =
            call.strip_suffix(')').and_then(|call| call.split_once('(')).ok_or_else(unknown)?;
        token::check_fragment(term).map_err(|_| unknown())?;
        let function = function.trim().to_ascii_uppercase();
        let (term, role) = match (&*function, after_word(term, "distinct")) {
            ("COUNT" | "MIN" | "MAX" | "AVG" | "SUM", None) => {
                (term, Role::Aggregate(function + "("))
            }
            ("COUNT" | "MIN" | "MAX" | "AVG" | "SUM", Some(term)) => {
                (term, Role::Aggregate(function + "(DISTINCT "))
            }
            ("COUNT_DISTINCT", None) => (term, Role::Aggregate("COUNT(DISTINCT ".into())),
            ("DISTINCT", None) => (term, Role::Key),
            ("FIRST" | "LAST", None) => {
                let (term, mut order) = match *token::split(term, "order") {
                    [term, rest] if !term.is_empty() => {
                        let terms = after_word(rest, "by").ok_or_else(unknown)?;
                        (term, token::split(terms, ",").into_iter().map(Order::parse).collect())
                    }
                    _ => (term, default_order.to_vec()),
                };
                if order.is_empty() {
                    return Err(wrong(
                        "state the order, as in first(salary order by hired), or give --order-by",
                    ));
                }
                for order in &mut order {
                    order.is_descending ^= function == "LAST";
                }
                (term, Role::First(order))
            }
            _ => return Err(unknown()),
        };
        let is_bare_key = matches!(role, Role::Key) && name == call;
        let name = if is_bare_key { token::unquote(term.trim()) } else { name };
        Ok(Self { name, term: term.trim().to_owned(), role })
    }

    fn is_key(&self) -> bool {
        matches!(self.role, Role::Key)
    }
}

impl Order {
    fn parse(item: &str) -> Self {
        let (term, is_descending) = match item.rsplit_once(char::is_whitespace) {
            Some((term, word)) if word.eq_ignore_ascii_case("desc") => (term, true),
            Some((term, word)) if word.eq_ignore_ascii_case("asc") => (term, false),
            _ => (item, false),
        };
        Self { term: term.trim().to_owned(), is_descending }
    }

    fn write(&self, statement: &mut Statement, scope: Scope<'_>) -> Result<()> {
        statement.term(&self.term, scope)?;
        statement.sql(if self.is_descending { " DESC" } else { "" });
        Ok(())
    }
}

fn first_name(index: usize) -> String {
    format!("first of {}", index + 1)
}

/// The items of an option that may be repeated and may hold commas.
fn items(values: &[String]) -> impl Iterator<Item = &str> {
    values.iter().flat_map(|value| token::split(value, ","))
}

/// Splits `TERM as NAME` or `NAME=TERM`.
fn named(item: &str) -> (&str, Option<String>) {
    match (&*token::split(item, "as"), &*token::split(item, "=")) {
        (&[term, name], _) | (_, &[name, term])
            if !name.is_empty() && !name.ends_with(['<', '>', '!']) =>
        {
            (term, Some(token::unquote(name)))
        }
        _ => (item, None),
    }
}

/// What follows `word`, if the text starts with it and goes on.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let first = token::tokens(text).into_iter().find(|token| token.kind != Kind::Space)?;
    let rest = text[first.start + first.text.len()..].trim();
    (first.is(word) && !rest.is_empty()).then_some(rest)
}
