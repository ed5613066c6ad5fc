//! Palo's calls. A handler reads its parameters, calls the engine once, and prints.

// Cells are read through the caller's rights; see `clippy.toml`.
#![deny(clippy::disallowed_methods)]

mod args;
mod call;
mod cell_read;
mod cell_rows;
mod cell_write;
mod children;
mod cube;
mod database;
mod dimension;
mod element;
mod filter;
mod lock;
mod needs;
pub mod paths;
mod plan;
mod press;
mod preview;
mod reply;
mod routes;
mod rule;
mod saving;
mod server;
mod supervision;
mod users;
mod view;

use std::sync::Arc;

use hyper::HeaderMap;
use palomino_engine::Model;
use palomino_protocol::{ErrorCode, Result};

use crate::Shared;
pub use args::Args;
use call::Request;
pub use call::{Call, Stage};
pub use reply::Reply;
use routes::Access;

/// Whether there is a call with this path.
pub fn is_call(path: &[u8]) -> bool {
    routes::find(path).is_some()
}

/// Carries out one call, unless `screen`, which sees it within its turn, objects.
pub fn answer(
    shared: &Shared,
    path: &[u8],
    args: &Args<'_>,
    headers: &HeaderMap,
    screen: call::Screen<'_>,
) -> Result<Reply> {
    let (access, need, handler) = routes::find(path).ok_or_else(|| {
        let path = path[..path.len().min(80)].escape_ascii();
        ErrorCode::NotImplemented.because(format!("Palo 5.1 has no call {path}"))
    })?;
    let user = match access {
        Access::Public => None,
        _ => Some(shared.sessions.resume(args.required("sid")?)?),
    };
    let request = Request { shared, args, headers, user, screen };
    let run = |model: &Arc<Model>| request.run(model, need, handler);
    match access {
        Access::Public | Access::Read => run(&shared.store.model()),
        Access::Structure => shared.store.with_everything(run),
        Access::Cells => shared.store.with_cube(|model| request.cube_ids(model), run),
    }
}
