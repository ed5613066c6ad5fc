//! The JSON API under `/_control/`. Its calls are not logged, and no fault strikes them.

use bytes::Bytes;
use http_body_util::Full;
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use hyper::http::request::Parts;
use hyper::{Response, StatusCode};
use palomino_protocol::{ErrorCode, Params, Query, Rows};
use percent_encoding::percent_decode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Control, ControlError};
use crate::Shared;
use crate::api::{self, Args};

const BODY_BYTES: usize = 64 << 10;

type Json = Result<Vec<u8>, ControlError>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Login {
    user: String,
    password: String,
}

/// Answers the call whose path, after `/_control/`, is `endpoint`.
pub fn respond(
    shared: &Shared,
    head: &Parts,
    endpoint: &[u8],
    args: &Args<'_>,
    body: &[u8],
) -> Response<Full<Bytes>> {
    let (status, body) = match route(shared, head, endpoint, args, body) {
        Ok(body) => (StatusCode::OK, body),
        Err(error) => (status(&error), json!({ "error": error.to_string() }).to_string().into()),
    };
    let mut response = Response::new(Full::new(Bytes::from(body)));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn route(shared: &Shared, head: &Parts, endpoint: &[u8], args: &Args<'_>, body: &[u8]) -> Json {
    let parts = endpoint.splitn(4, |&byte| byte == b'/');
    let parts: Vec<_> = parts.map(|part| percent_decode(part).decode_utf8_lossy()).collect();
    let parts: Vec<&str> = parts.iter().map(AsRef::as_ref).collect();
    let (call, control) = ((head.method.as_str(), parts.as_slice()), Control { shared });
    match call {
        ("GET", ["ready"]) => return write(&json!({ "ready": true })),
        ("POST", ["login"]) => return log_in(shared, head, &read(body)?),
        _ => {}
    }
    let sid = args.required("sid")?;
    check_admin(shared, sid)?;
    match call {
        ("GET", ["log"]) => {
            let limit = count(args, "limit")?.map_or(usize::MAX, |limit| limit as usize);
            return write(&control.log(count(args, "after")?.unwrap_or(0), limit));
        }
        ("GET", ["warnings"]) => return write(&control.warnings()),
        ("GET", ["snapshots"]) => return write(&control.snapshots()),
        ("GET", ["faults"]) => return write(&control.faults()),
        ("POST", ["snapshots", name]) => return write(&control.snapshot(name)?),
        ("POST", ["faults"]) => return write(&control.inject(read(body)?)?),
        ("POST", ["logout"]) => shared.sessions.close(sid),
        ("POST", ["reset"]) => control.reset()?,
        ("POST", ["snapshots", name, "restore"]) => control.restore(name)?,
        ("POST", ["sessions", "expire"]) => shared.sessions.retain(|other, _| other == sid),
        ("DELETE", ["log"]) => control.clear_log(),
        ("DELETE", ["snapshots", name]) => control.delete_snapshot(name)?,
        ("DELETE", ["faults"]) => control.clear_faults(),
        ("DELETE", ["faults", id]) if let Ok(id) = id.parse() => control.remove_fault(id)?,
        (method, _) => {
            let endpoint = endpoint[..endpoint.len().min(80)].escape_ascii();
            return Err(ControlError::NotFound(format!(
                "there is no control call {method} /_control/{endpoint}; see docs/control.md"
            )));
        }
    }
    write(&json!({}))
}

/// A login that works whatever faults are set on `/server/login`.
fn log_in(shared: &Shared, head: &Parts, login: &Login) -> Json {
    let query = Query::new().text("user", &login.user).text("extern_password", &login.password);
    let args = Args::new(Params::parse(query.as_bytes()));
    let reply = api::answer(shared, b"/server/login", &args, &head.headers, &|_, _| Ok(()))?;
    let rows = String::from_utf8_lossy(reply.rows.as_bytes());
    let sid = Rows::new(&rows).flatten().next().unwrap_or_default();
    check_admin(shared, sid.as_bytes()).inspect_err(|_| shared.sessions.close(sid.as_bytes()))?;
    write(&json!({ "sid": sid }))
}

fn check_admin(shared: &Shared, sid: &[u8]) -> palomino_protocol::Result<()> {
    if shared.store.model().rights(shared.sessions.resume(sid)?)?.is_admin() {
        return Ok(());
    }
    Err(ErrorCode::NotAuthorized.because("only the group admin may control the server"))
}

fn count(args: &Args<'_>, name: &str) -> Result<Option<u64>, ControlError> {
    let count = args.filled(name).map(|text| String::from_utf8_lossy(text).parse()).transpose();
    count.map_err(|_| ControlError::Invalid(format!("{name} must be a whole number")))
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, ControlError> {
    if body.len() > BODY_BYTES {
        return Err(ControlError::Invalid(format!("the body has more than {BODY_BYTES} bytes")));
    }
    serde_json::from_slice(body)
        .map_err(|error| ControlError::Invalid(format!("cannot read the JSON body: {error}")))
}

fn write(value: &impl Serialize) -> Json {
    serde_json::to_vec(value).map_err(|error| ErrorCode::Internal.because(error.to_string()).into())
}

fn status(error: &ControlError) -> StatusCode {
    match error {
        ControlError::Invalid(_) => StatusCode::BAD_REQUEST,
        ControlError::NotFound(_) => StatusCode::NOT_FOUND,
        ControlError::Record { .. } => StatusCode::INTERNAL_SERVER_ERROR,
        ControlError::WouldDiscard => StatusCode::CONFLICT,
        ControlError::Palo(error) => match error.code {
            ErrorCode::NotAuthorized => StatusCode::FORBIDDEN,
            ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNAUTHORIZED,
        },
    }
}
