//! A call under way: finding the objects that it names, and making its change.

use std::sync::Arc;

use hyper::HeaderMap;
use palomino_engine::{
    Area, CellRights, Change, Cube, Database, DatabaseChange, Dimension, Element, Model, Right,
    RightObject, Rights, Space, UserId,
};
use palomino_protocol::ErrorCode::NotAuthorized;
use palomino_protocol::{CubeId, DatabaseId, Error, ErrorCode, Result, number};

use super::args::Args;
use super::needs::Need;
use super::paths;
use super::reply::{Reply, Token};
use super::routes::Handler;
use crate::Shared;

/// How far a call has come.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// Nothing but its session has been checked.
    Request,
    /// The caller may make this change, which comes next.
    Change(&'a Change),
    /// It has its answer.
    Answer(&'a Result<Reply>),
}

/// Sees a call at each stage, and may put an error in the place of the rest.
pub type Screen<'a> = &'a dyn Fn(&Call<'_>, Stage<'_>) -> Result<()>;

/// A call that waits for its turn.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub shared: &'a Shared,
    pub args: &'a Args<'a>,
    pub headers: &'a HeaderMap,
    pub user: Option<UserId>,
    pub screen: Screen<'a>,
}

impl Request<'_> {
    /// Answers on a model, if the caller's rights in it meet the route's need.
    pub fn run(self, model: &Arc<Model>, need: Need, handler: Handler) -> Result<Reply> {
        let rights = &self.rights(model)?;
        let call = self.call(model, rights);
        (self.screen)(&call, Stage::Request)?;
        let answer = match need.check(&call) {
            Ok(()) => handler(&call),
            Err(error) if need.comes_after_parameters() && error.code == NotAuthorized => {
                handler(&Call { refusal: Some(&error), ..call })?;
                Err(error)
            }
            Err(error) => Err(error),
        };
        (self.screen)(&call, Stage::Answer(&answer)).and(answer)
    }

    pub fn cube_ids(self, model: &Arc<Model>) -> Result<(DatabaseId, CubeId)> {
        self.call(model, &self.rights(model)?).cube_ids()
    }

    fn rights(self, model: &Model) -> Result<Rights<'_>> {
        self.user.map_or_else(|| model.no_rights(), |user| model.rights(user))
    }

    fn call<'c>(&'c self, model: &'c Arc<Model>, rights: &'c Rights<'c>) -> Call<'c> {
        let Self { shared, args, headers, screen, .. } = *self;
        Call { shared, args, headers, model, rights, refusal: None, screen }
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
    /// Why the call may change nothing, if its need is not met.
    pub refusal: Option<&'a Error>,
    pub screen: Screen<'a>,
}

impl<'a> Call<'a> {
    pub fn check_server_token(&self) -> Result<()> {
        self.check_token(Token::Server, self.model.token(), ErrorCode::ServerTokenOutdated)
    }

    pub fn database(&self) -> Result<&'a Database> {
        self.database_loaded_or_not()?.loaded()
    }

    pub fn database_loaded_or_not(&self) -> Result<&'a Database> {
        self.rights.check(RightObject::Database, Right::Read, None)?;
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
        self.rights.check(RightObject::Dimension, Right::Read, Some(database))?;
        let dimension = match self.args.id("dimension") {
            Some(id) => database.dimension(id),
            None => database
                .dimension_named(self.args.text("name_dimension", ErrorCode::DimensionNotFound)?),
        }?;
        self.check_token(Token::Dimension, dimension.token(), ErrorCode::DimensionTokenOutdated)?;
        Ok((database, dimension))
    }

    pub fn element(&self, dimension: &'a Dimension) -> Result<Element<'a>> {
        let database = self.database()?;
        self.rights.check_elements(database, dimension, Right::Read)?;
        let element = dimension.element(match self.args.id("element") {
            Some(id) => id,
            None => {
                dimension.element_id(self.args.text("name_element", ErrorCode::ElementNotFound)?)?
            }
        })?;
        self.rights.elements(database, dimension).check_visible(element.id())?;
        Ok(element)
    }

    pub fn cube(&self) -> Result<(&'a Database, &'a Cube)> {
        let (database, cube) = self.cube_loaded_or_not()?;
        Ok((database, cube.loaded()?))
    }

    pub fn cube_loaded_or_not(&self) -> Result<(&'a Database, &'a Cube)> {
        let database = self.database()?;
        self.rights.check(RightObject::Cube, Right::Read, Some(database))?;
        let cube = match self.args.id("cube") {
            Some(id) => database.cube(id),
            None => database.cube_named(self.args.text("name_cube", ErrorCode::CubeNotFound)?),
        }?;
        self.check_token(Token::Cube, database.token(), ErrorCode::CubeTokenOutdated)?;
        self.rights.check_cube_access(database, cube)?;
        self.model.check_open(cube, self.rights.user())?;
        Ok((database, cube))
    }

    pub fn cube_ids(&self) -> Result<(DatabaseId, CubeId)> {
        self.cube().map(|(database, cube)| (database.id(), cube.id()))
    }

    /// The area that the call gives, in which `*` stands for the elements that are not hidden.
    pub fn area(&self, space: &Space<'_>, rights: &CellRights<'_>) -> Result<Option<Area>> {
        let mut area = paths::area(self.args, space)?;
        let lists = self.args.get("area").or(self.args.get("name_area")).unwrap_or_default();
        let lists = lists.split(|&byte| byte == b',').zip(area.iter_mut().flatten());
        if !rights.reads_all() {
            let whole = lists.enumerate().filter(|(_, (text, _))| matches!(*text, b"" | b"*"));
            whole.for_each(|(place, (_, ids))| rights.drop_hidden(place, ids));
        }
        Ok(area)
    }

    /// Makes the call's one change, and returns the model after it.
    pub fn commit(&self, change: &Change) -> Result<Arc<Model>> {
        if let Some(refusal) = self.refusal {
            return Err(refusal.clone());
        }
        self.commit_admitted(&*self.rights.admit(change)?)
    }

    /// As `commit`, for a change to numbers that was worked out within the caller's rights.
    pub fn commit_admitted(&self, change: &Change) -> Result<Arc<Model>> {
        self.refusal.map_or(Ok(()), |refusal| Err(refusal.clone()))?;
        self.model.check_locks(change, self.rights.user())?;
        (self.screen)(self, Stage::Change(change))?;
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
