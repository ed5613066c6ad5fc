//! One connection: hyper's requests in, Palo's replies out.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue, SERVER};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use palomino_protocol::{ErrorCode, Result, RowWriter};

use super::adapter::{Adapter, Target};
use crate::api::{Args, Reply};
use crate::{Shared, control};

/// Answers requests until the peer hangs up. It blocks the thread.
pub fn serve(shared: &Shared, socket: impl Read + Write + Unpin) -> io::Result<()> {
    let target = Target::default();
    let service = service_fn(|request| respond(shared, target.take(), request));
    let mut builder = http1::Builder::new();
    builder.title_case_headers(true).auto_date_header(false).half_close(true);
    let connection = builder.serve_connection(Adapter::new(socket, &target), service);
    crate::runtime::shared()?.handle().block_on(connection).map_err(io::Error::other)
}

async fn respond(
    shared: &Shared,
    target: Result<Vec<u8>>,
    request: Request<Incoming>,
) -> io::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    if let Some(file) = target.as_deref().ok().and_then(crate::web::file) {
        return Ok(file);
    }
    crate::origins::guard(shared, &head, response, || {
        // A change takes effect in one last step, so a panic leaves nothing half done.
        catch_unwind(AssertUnwindSafe(|| dispatch(shared, target, &head, &body))).unwrap_or_else(
            |_| Ok(response(Err(ErrorCode::Internal.because("the server hit a bug; see its log")))),
        )
    })
}

fn dispatch(
    shared: &Shared,
    target: Result<Vec<u8>>,
    head: &hyper::http::request::Parts,
    body: &Bytes,
) -> io::Result<Response<Full<Bytes>>> {
    let target = match target {
        Ok(target) => target,
        Err(refusal) => return Ok(response(Err(refusal))),
    };
    let (path, query) = target.split_at(memchr::memchr(b'?', &target).unwrap_or(target.len()));
    let args = &match super::parameters::parse(query.get(1..).unwrap_or_default(), body) {
        Ok(params) => Args::new(params),
        Err(refusal) => return Ok(response(Err(refusal))),
    };
    if let Some(endpoint) = path.strip_prefix(b"/_control/") {
        return Ok(control::respond(shared, head, endpoint, args, body));
    }
    if let Some(answer) = crate::web::call(shared, head, path, args, response) {
        return Ok(answer);
    }
    let answer = control::answer(shared, path, args, &head.headers);
    let answer = answer.ok_or_else(|| io::Error::other("a fault dropped the connection"))?;
    let code = answer.as_ref().err().map(|error| error.code.number());
    // An unknown path may be a query that lacks its `?`, with a password or a session in it.
    let path = if crate::api::is_call(path) { path } else { b"unknown" };
    tracing::debug!(path = %path.escape_ascii(), error = code, "answered");
    Ok(response(answer))
}

fn response(answer: Result<Reply>) -> Response<Full<Bytes>> {
    let html = answer.as_ref().is_ok_and(|reply| reply.html);
    let (status, rows, tokens) = match answer {
        Ok(reply) => (StatusCode::OK, reply.rows, reply.tokens),
        Err(error) => {
            let mut rows = RowWriter::new();
            error.write(&mut rows);
            (StatusCode::BAD_REQUEST, rows, Vec::new())
        }
    };
    let body = Bytes::from(rows.into_bytes());
    let length = HeaderValue::from(body.len());
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(SERVER, HeaderValue::from_static("Palo"));
    headers.insert(CONNECTION, HeaderValue::from_static("Keep-Alive"));
    let content = if html { "text/html;charset=utf-8" } else { "text/plain;charset=utf-8" };
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content));
    headers.insert(CONTENT_LENGTH, length);
    for (token, value) in tokens {
        headers.insert(token.header(), value.into());
    }
    response
}
