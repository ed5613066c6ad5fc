//! A short way to describe a database.

use palomino_client::{Client, Database, Error, ObjectType, Result, Rule, Value};
use palomino_protocol::{ElementType, ErrorCode};

use crate::scratch::Scratch;
use crate::{Config, StartError, TestServer};

/// A database, described step by step. Elements and attributes go to the dimension named last, and
/// cells and rules to the cube named last. Mistakes show when it is started or created.
///
/// ```
/// use palomino_testkit::Model;
/// use palomino_testkit::client::Cell;
///
/// let server = Model::new("Shop")
///     .dimension("Region").total("Europe", ["France", "Spain"]).attribute("France", "Code", "FR")
///     .dimension("Measure")
///     .weighted("Profit", [("Revenue", 1.0), ("Cost", -1.0)]).leaves(["Tax"]).texts(["Note"])
///     .cube("Sales", ["Region", "Measure"])
///     .cell(["France", "Revenue"], 80.0).cell(["France", "Note"], "estimated")
///     .rule("['Tax'] = ['Profit'] / 4")
///     .start()?;
/// let sales = server.client()?.database("Shop")?.cube("Sales")?;
/// assert_eq!(sales.get(&["Europe", "Tax"])?, Cell::Number(20.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Model {
    name: String,
    steps: Vec<Step>,
}

#[derive(Clone, Debug)]
enum Step {
    Dimension(String),
    Leaves(Vec<String>, ElementType),
    Total(String, Vec<(String, f64)>),
    Attribute { element: String, name: String, value: Value },
    Cube(String, Vec<String>),
    Cell(Vec<String>, Value),
    Rule(String),
}

fn owned(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl Model {
    /// An empty database of this name.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), steps: Vec::new() }
    }

    /// Begins a dimension.
    pub fn dimension(self, name: &str) -> Self {
        self.then(Step::Dimension(name.to_owned()))
    }

    /// Adds numeric elements.
    pub fn leaves(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.then(Step::Leaves(owned(names), ElementType::Numeric))
    }

    /// Adds text elements.
    pub fn texts(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.then(Step::Leaves(owned(names), ElementType::Text))
    }

    /// Makes an element the sum of its children. Any that are missing are added as numeric.
    pub fn total(self, name: &str, children: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.weighted(name, children.into_iter().map(|child| (child, 1.0)))
    }

    /// As [`total`](Self::total), with a weight for each child.
    pub fn weighted(
        self,
        name: &str,
        children: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        let children = children.into_iter().map(|(child, weight)| (child.into(), weight));
        self.then(Step::Total(name.to_owned(), children.collect()))
    }

    /// Gives an element an attribute, whose type is that of its first value.
    pub fn attribute(self, element: &str, name: &str, value: impl Into<Value>) -> Self {
        let (element, name) = (element.to_owned(), name.to_owned());
        self.then(Step::Attribute { element, name, value: value.into() })
    }

    /// Begins a cube over these dimensions.
    pub fn cube(self, name: &str, dimensions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.then(Step::Cube(name.to_owned(), owned(dimensions)))
    }

    /// Writes a number or a text. A number for a total is splashed.
    pub fn cell(
        self,
        elements: impl IntoIterator<Item = impl Into<String>>,
        value: impl Into<Value>,
    ) -> Self {
        self.then(Step::Cell(owned(elements), value.into()))
    }

    /// Adds a rule.
    pub fn rule(self, definition: &str) -> Self {
        self.then(Step::Rule(definition.to_owned()))
    }

    /// Starts a private server that holds the database, and goes back to it on a reset.
    pub fn start(&self) -> Result<TestServer, StartError> {
        self.start_with(Config::default())
    }

    /// As [`start`](Self::start), with settings such as `strict`.
    pub fn start_with(&self, config: Config) -> Result<TestServer, StartError> {
        TestServer::seeded(config, |client| self.create(client).map(drop))
    }

    /// Creates the database, whole or not at all, on any server: a real Palo too.
    pub fn create(&self, client: &Client) -> Result<Database> {
        let scratch = Scratch::named(client, &self.name, ObjectType::Normal)?;
        let (mut dimension, mut cube) = (None, None);
        for step in &self.steps {
            step.take(&scratch.database, &mut dimension, &mut cube).map_err(|error| {
                let place = format!("in the model {}, at {step:?}", self.name);
                match error {
                    Error::Palo(it) => it.code.because(format!("{place}: {}", it.message)).into(),
                    other => Error::Refused(format!("{place}: {other}")),
                }
            })?;
        }
        Ok(scratch.keep())
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }
}

impl Step {
    fn take(
        &self,
        database: &Database,
        last_dimension: &mut Option<palomino_client::Dimension>,
        last_cube: &mut Option<palomino_client::Cube>,
    ) -> Result<()> {
        let too_early = |what| Error::Refused(format!("name a {what} first"));
        let dimension = last_dimension.as_ref().ok_or_else(|| too_early("dimension"));
        let cube = last_cube.as_ref().ok_or_else(|| too_early("cube"));
        match self {
            Self::Dimension(name) => {
                *last_dimension = Some(database.create_dimension(name, ObjectType::Normal)?);
            }
            Self::Leaves(names, kind) => drop(dimension?.create_elements(names, *kind)?),
            Self::Total(name, children) => {
                let dimension = dimension?;
                let id = |name: &str| find_or_add(dimension, name, ElementType::Numeric);
                let children = children.iter().map(|(name, weight)| Ok((id(name)?, *weight)));
                let children = children.collect::<Result<Vec<_>>>()?;
                dimension.set_children(&[(id(name)?, children)])?;
            }
            Self::Attribute { element, name, value } => {
                let (names, store) = dimension?.attribute_store()?;
                let is_text = matches!(value, Value::Text(_));
                find_or_add(
                    &names,
                    name,
                    if is_text { ElementType::Text } else { ElementType::Numeric },
                )?;
                store.set(&[name, element], value.clone())?;
            }
            Self::Cube(name, dimensions) => {
                *last_cube = Some(database.create_cube(name, dimensions, ObjectType::Normal)?);
            }
            Self::Cell(elements, value) => cube?.set(elements, value.clone())?,
            Self::Rule(definition) => drop(cube?.add_rule(&Rule::new(definition))?),
        }
        Ok(())
    }
}

fn find_or_add(
    dimension: &palomino_client::Dimension,
    name: &str,
    kind: ElementType,
) -> Result<u32> {
    let client = dimension.database().client();
    let reply = match client.request("/element/info", &dimension.query().text("name_element", name))
    {
        Err(error) if error.code() == Some(ErrorCode::ElementNotFound) => {
            let query = dimension.query().text("new_name", name).integer("type", kind.number());
            client.request("/element/create", &query)
        }
        found => found,
    };
    Ok(reply?.row()?.integer()?)
}
