//! Which handler answers which path.

use palomino_protocol::Result;

use super::{
    Call, Reply, cell_read, cell_write, cube, database, dimension, element, saving, server,
};

type Handler = fn(&Call<'_>) -> Result<Reply>;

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

pub fn find(path: &[u8]) -> Option<(Access, Handler)> {
    use Access::{Cells, Public, Read, Structure};
    Some(match path {
        b"/server/info" => (Public, server::info),
        b"/server/login" => (Public, server::login),
        b"/server/logout" => (Read, server::logout),
        b"/server/databases" => (Read, server::databases),

        b"/database/info" => (Read, database::info),
        b"/database/cubes" => (Read, database::cubes),
        b"/database/dimensions" => (Read, database::dimensions),
        b"/database/create" => (Structure, database::create),
        b"/database/rename" => (Structure, database::rename),
        b"/database/destroy" => (Structure, database::destroy),

        b"/server/save" => (Structure, saving::save_server),
        b"/server/load" => (Structure, saving::load_server),
        b"/server/shutdown" => (Read, saving::shutdown),
        b"/database/save" => (Structure, saving::save_database),
        b"/database/load" => (Structure, saving::load_database),
        b"/database/unload" => (Structure, saving::unload_database),
        b"/cube/save" => (Structure, saving::save_cube),
        b"/cube/load" => (Structure, saving::load_cube),
        b"/cube/unload" => (Structure, saving::unload_cube),

        b"/dimension/info" => (Read, dimension::info),
        b"/dimension/cubes" => (Read, dimension::cubes),
        b"/dimension/element" => (Read, dimension::element),
        b"/dimension/elements" => (Read, dimension::elements),
        b"/dimension/create" => (Structure, dimension::create),
        b"/dimension/rename" => (Structure, dimension::rename),
        b"/dimension/clear" => (Structure, dimension::clear),
        b"/dimension/destroy" => (Structure, dimension::destroy),

        b"/element/info" => (Read, element::info),
        b"/element/create" => (Structure, element::create),
        b"/element/create_bulk" => (Structure, element::create_bulk),
        b"/element/replace" => (Structure, element::replace),
        b"/element/replace_bulk" => (Structure, element::replace_bulk),
        b"/element/append" => (Structure, element::append),
        b"/element/rename" => (Structure, element::rename),
        b"/element/move" => (Structure, element::move_one),
        b"/element/move_bulk" => (Structure, element::move_bulk),
        b"/element/destroy" => (Structure, element::destroy),
        b"/element/destroy_bulk" => (Structure, element::destroy_bulk),

        b"/cube/info" => (Read, cube::info),
        b"/cube/create" => (Structure, cube::create),
        b"/cube/rename" => (Structure, cube::rename),
        b"/cube/clear" => (Cells, cube::clear),
        b"/cube/destroy" => (Structure, cube::destroy),

        b"/cell/value" => (Read, cell_read::value),
        b"/cell/values" => (Read, cell_read::values),
        b"/cell/area" => (Read, cell_read::area),
        b"/cell/export" => (Read, cell_read::export),
        b"/cell/replace" => (Cells, cell_write::replace),
        b"/cell/replace_bulk" => (Cells, cell_write::replace_bulk),

        _ => return None,
    })
}
