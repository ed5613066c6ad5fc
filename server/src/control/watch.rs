//! What happens around each of Palo's calls: faults before it, warnings, and the log after it.

use std::cell::{Cell, OnceCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::SystemTime;

use compact_str::CompactString;
use hyper::HeaderMap;
use palomino_protocol::{ErrorCode, Result};

use super::log::Outcome;
use super::record::Recorder;
use super::secrets::user_name;
use super::warnings::Hazard;
use super::{Control, DropWhen, Fault, warnings};
use crate::Shared;
use crate::api::{self, Args, Call, Reply, Stage};

/// Carries out one call. Without an answer, the connection is to be closed.
pub fn answer(
    shared: &Shared,
    path: &[u8],
    args: &Args<'_>,
    headers: &HeaderMap,
) -> Option<Result<Reply>> {
    let (state, arrived) = (&shared.control, SystemTime::now());
    let (user, hazard) = (OnceCell::<CompactString>::new(), Cell::new(None::<&Hazard>));
    let screen = |call: &Call<'_>, stage: Stage<'_>| {
        user.get_or_init(|| user_name(call.model, call.rights.user()).unwrap_or_default().into());
        let found = warnings::find(path, call, stage);
        if found.is_none() || hazard.get().is_some_and(Hazard::is_certain) {
            return Ok(());
        }
        hazard.set(found);
        found.filter(|found| state.strict && found.is_certain()).map_or(Ok(()), Hazard::refuse)
    };
    // No model is published before its change is whole, so a bug cannot leave damage behind.
    let make_call = || {
        catch_unwind(AssertUnwindSafe(|| api::answer(shared, path, args, headers, &screen)))
            .unwrap_or_else(|_| {
                Err(ErrorCode::Internal.because("a bug in the server stopped the call"))
            })
    };
    let fault = state.faults.strike(path, args);
    // A login changes nothing, and may be held up on purpose.
    let turn = state.recorder.get().filter(|_| path != b"/server/login").map(Recorder::begin);
    let answer = match &fault {
        Some((_, fault)) => suffer(shared, fault, make_call),
        None => Some(make_call()),
    };
    let outcome = Outcome {
        arrived,
        user: user.get().map_or("", CompactString::as_str),
        answer: answer.as_ref(),
        hazard: hazard.get(),
        fault: fault.as_ref().map(|&(id, _)| id),
        dropped: fault.as_ref().is_some_and(|(_, fault)| fault.drop.is_some()),
    };
    if let Some(mut turn) = turn {
        turn.add(path, args, &outcome);
    }
    state.log.add(path, args, &outcome);
    if outcome.dropped { None } else { answer }
}

#[cold]
fn suffer(
    shared: &Shared,
    fault: &Fault,
    make_call: impl FnOnce() -> Result<Reply>,
) -> Option<Result<Reply>> {
    if fault.expire_sessions {
        Control { shared }.expire_sessions();
    }
    if let Some(code) = fault.error {
        let message = fault.message.as_deref().unwrap_or("a fault was injected");
        return Some(Err(ErrorCode::from_number(code).because(message)));
    }
    (fault.drop != Some(DropWhen::Before)).then(make_call)
}
