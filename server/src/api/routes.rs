//! Which handler answers which path, and for whom.

use palomino_protocol::Result;

use super::needs::Need;
use super::{
    Call, Reply, cell_read, cell_write, cube, database, dimension, element, saving, server,
    supervision, users,
};
use super::{filter, lock, plan, view};

pub type Handler = fn(&Call<'_>) -> Result<Reply>;

/// What a call needs before its handler runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Nothing.
    Public,
    /// A session.
    Read,
    /// A session, and its turn at the cells of the cube that it names.
    Cells,
    /// A session, and the server to itself.
    Structure,
}

/// A route is its turn, the right that it [needs](super::needs), and its handler.
#[allow(clippy::enum_glob_use, reason = "one short line for each route")]
pub fn find(path: &[u8]) -> Option<(Access, Need, Handler)> {
    use Access::{Cells, Public, Read, Structure};
    use Need::*;
    use palomino_engine::Right::{Delete as D, Read as R, Write as W};
    use palomino_engine::RightObject::*;
    Some(match path {
        b"/server/info" => (Public, Nothing, server::info),
        b"/server/login" => (Public, Nothing, users::login),
        b"/server/logout" => (Read, Nothing, users::logout),
        b"/server/user_info" => (Read, Nothing, users::info),
        b"/server/change_password" => (Read, Nothing, users::change_password),
        b"/server/databases" => (Read, Role(Database, R), server::databases),

        b"/server/license" => (Public, Nothing, supervision::license),
        b"/server/licenses" => (Public, Nothing, supervision::licenses),
        b"/server/activate_license" => (Read, Nothing, supervision::activate_license),
        b"/server/markers" => (Read, Nothing, supervision::markers),
        b"/statistics/clear" => (Read, Nothing, supervision::clear_statistics),
        b"/api/error.html" => (Public, Nothing, supervision::error_page),
        b"/event/begin" => (Read, Nothing, supervision::begin_event),
        b"/event/end" => (Read, Nothing, supervision::end_event),
        b"/svs/info" => (Read, Nothing, supervision::info),
        b"/svs/restart" => (Read, Role(System, D), supervision::restart),
        b"/cube/convert" => (Read, OnCube(Cube, R), supervision::convert_cube),
        b"/cube/clear_cache" => (Read, OnCube(Cube, R), supervision::clear_cache),
        b"/cell/drillthrough" => (Read, OnCells(R), supervision::drill_through),

        b"/database/info" => (Read, InDatabase(Database, R), database::info),
        b"/database/cubes" => (Read, InDatabase(Cube, R), database::cubes),
        b"/database/dimensions" => (Read, InDatabase(Dimension, R), database::dimensions),
        b"/database/create" => (Structure, Role(Database, W), database::create),
        b"/database/rename" => (Structure, InDatabase(Database, W), database::rename),
        b"/database/destroy" => (Structure, InDatabase(Database, D), database::destroy),

        b"/server/save" => (Read, Role(System, W), saving::save_server),
        b"/server/load" => (Structure, Role(System, D), saving::load_server),
        b"/server/shutdown" => (Read, Role(System, D), saving::shutdown),
        b"/database/save" => (Read, InDatabase(System, W), saving::save_database),
        b"/database/load" => (Structure, InDatabase(System, D), saving::load_database),
        b"/database/unload" => (Structure, InDatabase(System, D), saving::unload_database),
        b"/cube/save" => (Read, OnCube(System, W), saving::save_cube),
        b"/cube/load" => (Structure, OnCube(System, D), saving::load_cube),
        b"/cube/unload" => (Structure, OnCube(System, D), saving::unload_cube),

        b"/dimension/info" => (Read, InDatabase(Dimension, R), dimension::info),
        b"/dimension/cubes" => (Read, InDatabase(Cube, R), dimension::cubes),
        b"/dimension/element" => (Read, OnElements(R), dimension::element),
        b"/dimension/elements" => (Read, OnElements(R), dimension::elements),
        b"/dimension/create" => (Structure, ToCreate(Dimension), dimension::create),
        b"/dimension/rename" => (Structure, ToDimension(W), dimension::rename),
        b"/dimension/clear" => (Structure, OnElements(D), dimension::clear),
        b"/dimension/destroy" => (Structure, ToDimension(D), dimension::destroy),

        b"/element/info" => (Read, OnElements(R), element::info),
        b"/element/create" => (Structure, OnElements(W), element::create),
        b"/element/create_bulk" => (Structure, OnElements(W), element::create_bulk),
        b"/element/replace" => (Structure, OnElements(W), element::replace),
        b"/element/replace_bulk" => (Structure, OnElements(W), element::replace_bulk),
        b"/element/append" => (Structure, OnElements(W), element::append),
        b"/element/rename" => (Structure, OnElements(W), element::rename),
        b"/element/move" => (Structure, OnElements(W), element::move_one),
        b"/element/move_bulk" => (Structure, OnElements(W), element::move_bulk),
        b"/element/destroy" => (Structure, OnElements(D), element::destroy),
        b"/element/destroy_bulk" => (Structure, OnElements(D), element::destroy_bulk),

        b"/cube/info" => (Read, OnCube(Cube, R), cube::info),
        b"/cube/create" => (Structure, ToCreate(Cube), cube::create),
        b"/cube/rename" => (Structure, ToCube(W), cube::rename),
        b"/cube/clear" => (Cells, OnCells(D), cube::clear),
        b"/cube/destroy" => (Structure, ToCube(D), cube::destroy),

        b"/cube/rules" => (Read, OnCube(Rule, R), super::rule::list),
        b"/rule/info" => (Read, OnCube(Rule, R), super::rule::info),
        b"/rule/parse" => (Read, Role(Rule, R), super::rule::parse),
        b"/rule/functions" => (Read, Nothing, super::rule::functions),
        b"/rule/create" => (Structure, OnCube(Rule, W), super::rule::create),
        b"/rule/modify" => (Structure, OnCube(Rule, W), super::rule::modify),
        b"/rule/destroy" => (Structure, OnCube(Rule, D), super::rule::destroy),

        b"/cell/value" => (Read, OnCells(R), cell_read::value),
        b"/cell/values" => (Read, OnCells(R), cell_read::values),
        b"/cell/area" => (Read, OnCells(R), cell_read::area),
        b"/cell/export" => (Read, OnCells(R), cell_read::export),
        b"/browser/preview" => (Read, OnCells(W), super::preview::preview),
        b"/cell/replace" => (Cells, OnCells(W), cell_write::replace),
        b"/cell/replace_bulk" => (Cells, OnCells(W), cell_write::replace_bulk),

        b"/cube/lock" => (Structure, OnCells(W), lock::take),
        b"/cube/locks" => (Read, OnCube(Cube, R), lock::list),
        b"/cube/commit" => (Structure, OnCube(Cube, R), lock::commit),
        b"/cube/rollback" => (Structure, OnCube(Cube, R), lock::rollback),
        b"/cell/copy" => (Cells, OnCells(W), plan::copy),
        b"/cell/goalseek" => (Cells, OnCells(W), plan::goal_seek),
        b"/dimension/dfilter" => (Read, OnElements(R), filter::dfilter),
        b"/view/calculate" => (Read, InDatabase(Database, R), view::calculate),

        _ => return None,
    })
}
