//! A call under way: finding the objects that it names, and making its change.

use std::sync::Arc;

use hyper::HeaderMap;
use palomino_engine::{
    Change, Cube, Database, DatabaseChange, Dimension, Element, Model, Rights, UserId,
};
use palomino_protocol::{CubeId, DatabaseId, ErrorCode, Result, number};

use super::args::Args;
use super::reply::Token;
use crate::Shared;

/// A call that waits for its turn.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub shared: &'a Shared,
    pub args: &'a Args<'a>,
    pub headers: &'a HeaderMap,
    pub user: Option<UserId>,
}

impl Request<'_> {
    #[expect(clippy::redundant_closure_for_method_calls, reason = "the method has one lifetime")]
    pub fn cube_ids(self, model: &Arc<Model>) -> Result<(DatabaseId, CubeId)> {
        self.on(model, |call| call.cube_ids())
    }

    /// Runs `work` on a model, with the caller's rights as they are in it.
    pub fn on<T>(self, model: &Arc<Model>, work: impl FnOnce(&Call<'_>) -> Result<T>) -> Result<T> {
        let Self { shared, args, headers, user } = self;
        let rights = &user.map_or_else(|| model.no_rights(), |user| model.rights(user))?;
        work(&Call { shared, args, headers, model, rights })
    }
}

pub struct Call<'a> {
    pub shared: &'a Shared,
    pub args: &'a Args<'a>,
    pub headers: &'a HeaderMap,
    /// The model as the call found it.
    pub model: &'a Arc<Model>,
    /// Who calls, and what they may do in that model.
    pub rights: &'a Rights<'a>,
}

impl<'a> Call<'a> {
    pub fn check_server_token(&self) -> Result<()> {
        self.check_token(Token::Server, self.model.token(), ErrorCode::ServerTokenOutdated)
    }

    pub fn database(&self) -> Result<&'a Database> {
        self.database_loaded_or_not()?.loaded()
    }

    pub fn database_loaded_or_not(&self) -> Result<&'a Database> {
        let database = match self.args.id("database") {
            Some(id) => self.model.database(id),
            None => self
                .model
                .database_named(self.args.text("name_database", ErrorCode::DatabaseNotFound)?),
        }?;
        self.check_token(Token::Database, database.token(), ErrorCode::DatabaseTokenOutdated)?;
        self.rights.check_database(database)?;
        Ok(database)
    }

    pub fn dimension(&self) -> Result<(&'a Database, &'a Dimension)> {
        let database = self.database()?;
        let dimension = match self.args.id("dimension") {
            Some(id) => database.dimension(id),
            None => database
                .dimension_named(self.args.text("name_dimension", ErrorCode::DimensionNotFound)?),
        }?;
        self.check_token(Token::Dimension, dimension.token(), ErrorCode::DimensionTokenOutdated)?;
        Ok((database, dimension))
    }

    pub fn element(&self, dimension: &'a Dimension) -> Result<Element<'a>> {
        dimension.element(match self.args.id("element") {
            Some(id) => id,
            None => {
                dimension.element_id(self.args.text("name_element", ErrorCode::ElementNotFound)?)?
            }
        })
    }

    pub fn cube(&self) -> Result<(&'a Database, &'a Cube)> {
        let (database, cube) = self.cube_loaded_or_not()?;
        Ok((database, cube.loaded()?))
    }

    pub fn cube_loaded_or_not(&self) -> Result<(&'a Database, &'a Cube)> {
        let database = self.database()?;
        let cube = match self.args.id("cube") {
            Some(id) => database.cube(id),
            None => database.cube_named(self.args.text("name_cube", ErrorCode::CubeNotFound)?),
        }?;
        self.check_token(Token::Cube, database.token(), ErrorCode::CubeTokenOutdated)?;
        Ok((database, cube))
    }

    pub fn cube_ids(&self) -> Result<(DatabaseId, CubeId)> {
        self.cube().map(|(database, cube)| (database.id(), cube.id()))
    }

    /// Makes the call's one change, and returns the model after it.
    pub fn commit(&self, change: &Change) -> Result<Arc<Model>> {
        self.rights.check_change(change)?;
        self.shared.store.commit(self.model, change)
    }

    /// Changes the structure of a database, and returns the database after it.
    pub fn restructure(&self, database: &Database, change: DatabaseChange) -> Result<Database> {
        self.commit(&Change::Database(database.id(), change))?.database(database.id()).cloned()
    }

    fn check_token(&self, token: Token, current: u32, refusal: ErrorCode) -> Result<()> {
        match self.headers.get(token.header()) {
            Some(sent) if number::parse_id(sent.as_bytes()) != Some(current) => Err(refusal
                .because("the structure has changed since the token was given; read it again")),
            _ => Ok(()),
        }
    }
}
