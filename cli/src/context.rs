//! What a command works with: the server, its input and its output.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use palomino_client::{Client, Database};
use palomino_table::Source;

use crate::connection::Connection;
use crate::output::{self, Format, Presentation, Results};

#[derive(Clone)]
pub struct Context {
    connection: Connection,
    client: Rc<OnceCell<Client>>,
    pub presentation: Presentation,
    /// What relative paths start from.
    folder: PathBuf,
}

impl Context {
    pub fn new(connection: Connection, presentation: Presentation) -> Self {
        Self { connection, client: Rc::default(), presentation, folder: PathBuf::new() }
    }

    /// The same settings, for another server.
    pub fn with_client(&self, client: Client) -> Self {
        Self { client: Rc::new(client.into()), ..self.clone() }
    }

    /// The same login, for a step of the job in `folder`.
    pub fn for_step(&self, folder: &Path, step: &Presentation) -> Self {
        let presentation = Presentation {
            format: step.format.or(self.presentation.format),
            output: step.output.clone(),
            quiet: step.quiet || self.presentation.quiet,
        };
        Self { presentation, folder: folder.to_owned(), ..self.clone() }
    }

    /// The settings for the server of this command. In a private job that is the job's own server.
    pub fn connection(&self) -> Connection {
        self.client.get().map_or(self.connection.clone(), |it| self.connection.at(it.url()))
    }

    /// Logs in when it is first called.
    pub fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = self.connection.connect()?;
        Ok(self.client.get_or_init(|| client))
    }

    pub fn database(&self, name: &str) -> Result<Database> {
        Ok(self.client()?.database(name)?)
    }

    /// What a user gave as FILE.
    pub fn source(&self, location: &str) -> Source {
        Source::relative_to(location, &self.folder)
    }

    /// Where the results go, in the format asked for or else in `usual`.
    pub fn results(&self, usual: Format) -> Result<Results> {
        self.presentation.open(usual)
    }

    /// Tells the user what was done, on standard error.
    pub fn say(&self, message: &str) {
        if !self.presentation.quiet {
            output::tell(message);
        }
    }
}
