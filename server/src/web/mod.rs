//! The web page: its files, and the calls that it makes under `/browser/`.
//!
//! The page writes with Palo's own calls, like any client. It reads by a way of its own, so that
//! looking at a server under test neither fills the request log nor uses up an injected fault.

mod files;

use bytes::Bytes;
use http_body_util::Full;
use hyper::http::request::Parts;
use hyper::{Method, Response};
use palomino_engine::{Database, Model};
use palomino_protocol::{ErrorCode, ObjectType, Result};

pub use files::file;

use crate::api::{self, Args, Reply};
use crate::{Shared, control};

/// The calls that the page may make unlogged. None of them changes any data.
const READS: [&str; 8] = [
    "/server/login",
    "/server/logout",
    "/server/databases",
    "/database/cubes",
    "/database/dimensions",
    "/dimension/elements",
    "/cell/values",
    "/rule/info",
];

/// Answers one of the page's calls, if the path is one. `respond` prints a Palo reply.
pub fn call(
    shared: &Shared,
    head: &Parts,
    path: &[u8],
    args: &Args<'_>,
    respond: fn(Result<Reply>) -> Response<Full<Bytes>>,
) -> Option<Response<Full<Bytes>>> {
    let unlogged =
        |path: &[u8]| respond(api::answer(shared, path, args, &head.headers, &|_, _| Ok(())));
    match path.strip_prefix(b"/browser")? {
        b"/state" => Some(respond(state(shared, args))),
        b"/preview" => Some(unlogged(path)),
        b"/control" => Some(control_call(shared, head, args).unwrap_or_else(|it| respond(Err(it)))),
        other => {
            let path = other.strip_prefix(b"/read")?;
            READS.iter().any(|read| read.as_bytes() == path).then(|| unlogged(path))
        }
    }
}

/// Whether the caller is an administrator, a token of their rights, and two tokens that together
/// change with anything.
fn state(shared: &Shared, args: &Args<'_>) -> Result<Reply> {
    let model = shared.store.model();
    let admin = model.rights(shared.sessions.resume(args.required("sid")?)?)?.is_admin();
    let mut reply = Reply::plain();
    reply.rows.integer(u32::from(admin)).integer(if admin { 0 } else { rights_token(&model) });
    reply.rows.integer(model.token()).integer(model.data_token()).end();
    Ok(reply)
}

/// Rights hide elements without changing their dimension's token. System cubes hold them.
fn rights_token(model: &Model) -> u32 {
    let cubes = model.databases().flat_map(Database::cubes);
    let system = cubes.filter(|cube| cube.kind() == ObjectType::System);
    system.fold(1, |token, cube| token.wrapping_add(cube.data_token()))
}

/// A call under `/_control/`, spelt as a form: a browser's GET could carry the session only in its URL.
fn control_call(shared: &Shared, head: &Parts, args: &Args<'_>) -> Result<Response<Full<Bytes>>> {
    let mut head = head.clone();
    head.method = Method::from_bytes(args.required("method")?)
        .map_err(|_| ErrorCode::MissingParameter.because("method is GET, POST or DELETE"))?;
    Ok(control::respond(shared, &head, args.required("endpoint")?, args, &[]))
}
