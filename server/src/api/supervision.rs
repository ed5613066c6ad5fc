//! The calls for what this server does not have: a supervision server, licences, a GPU, caches.

#![expect(clippy::unnecessary_wraps, reason = "all handlers have one signature")]

use palomino_engine::{Right, RightObject, Space};
use palomino_protocol::{ErrorCode, Result};

use super::{Call, Reply, paths};

pub fn begin_event(call: &Call<'_>) -> Result<Reply> {
    call.args.required("event")?;
    call.shared.sessions.resume(call.args.required("source")?)?;
    if call.shared.sessions.set_within_event(call.args.required("sid")?, true)? {
        return Err(ErrorCode::WithinEvent.because("end the event that this session began"));
    }
    Ok(Reply::plain().done())
}

pub fn end_event(call: &Call<'_>) -> Result<Reply> {
    if !call.shared.sessions.set_within_event(call.args.required("sid")?, false)? {
        return Err(ErrorCode::NotWithinEvent.because("this session has begun no event"));
    }
    Ok(Reply::plain().done())
}

/// Whether a supervision server runs, and whether it has each of its five duties.
pub fn info(_: &Call<'_>) -> Result<Reply> {
    let mut reply = Reply::plain();
    reply.rows.bare("0;0;0;0;0;0").end();
    Ok(reply)
}

pub fn restart(call: &Call<'_>) -> Result<Reply> {
    let only_stops = call.args.integer("mode") == Some(1);
    if !only_stops {
        return Err(ErrorCode::InvalidWorkerOperation.because("there is no supervision server"));
    }
    Ok(Reply::about_server(call.model).done())
}

pub fn drill_through(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let path = paths::required_path(call.args, &Space::new(database, cube)?)?;
    if !matches!(call.args.integer("mode"), Some(1 | 2)) {
        return Err(ErrorCode::InvalidMode.because("mode is 1 (history) or 2 (details)"));
    }
    call.rights.check(RightObject::Drillthrough, Right::Delete, Some(database))?;
    call.rights.cells(database, cube)?.check(&path, Right::Read)?;
    Err(ErrorCode::Internal.because("drilling through needs a supervision server"))
}

pub fn convert_cube(call: &Call<'_>) -> Result<Reply> {
    call.cube()?;
    Err(ErrorCode::GpuNotEnabled.because("this server uses no GPU"))
}

/// Totals are computed when they are read, so there is nothing to clear.
pub fn clear_cache(call: &Call<'_>) -> Result<Reply> {
    Ok(Reply::about_cube_in(call.cube()?.0).done())
}

pub fn clear_statistics(_: &Call<'_>) -> Result<Reply> {
    Ok(Reply::plain().done())
}

/// Rules find their filled cells by themselves, so there are no markers to rebuild.
pub fn markers(call: &Call<'_>) -> Result<Reply> {
    Ok(Reply::about_server(call.model).done())
}

pub fn license(call: &Call<'_>) -> Result<Reply> {
    let mut reply = Reply::about_server(call.model);
    reply.rows.empty().empty().empty().empty().end();
    Ok(reply)
}

pub fn licenses(_: &Call<'_>) -> Result<Reply> {
    Err(ErrorCode::LicensesNotSupported.because("this server needs no licence"))
}

/// Succeeds, as in Palo, and changes nothing.
pub fn activate_license(call: &Call<'_>) -> Result<Reply> {
    Ok(Reply::about_server(call.model).done())
}

/// The page that lists the error codes.
pub fn error_page(_: &Call<'_>) -> Result<Reply> {
    let mut reply = Reply { html: true, ..Reply::plain() };
    reply.rows.verbatim(b"<!doctype html>\n<title>Error codes</title>\n<table>\n");
    for code in ErrorCode::ALL {
        let row = format!("<tr><td>{}<td>{}\n", code.number(), code.description());
        reply.rows.verbatim(row.as_bytes());
    }
    reply.rows.verbatim(b"</table>\n");
    Ok(reply)
}
