//! The calls under `/server/`.

use palomino_protocol::{ErrorCode, Result, password_digest};

use super::{Call, Reply};
use crate::sessions;

/// Major, minor, fix and build of the Palo that we answer as. Clients switch features on them.
const VERSION: [u32; 4] = [5, 1, 4, 5800];

pub fn info(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    let mut reply = Reply::about_server(call.model);
    let (encryption, https_port) = (0, 0);
    for field in VERSION.into_iter().chain([encryption, https_port, call.model.data_token()]) {
        reply.rows.integer(field);
    }
    reply.rows.end();
    Ok(reply)
}

pub fn login(call: &Call<'_>) -> Result<Reply> {
    let refusal = ErrorCode::AuthorizationFailed;
    let digest = match (call.args.get("password"), call.args.get("extern_password")) {
        (None, Some(plain)) => password_digest(plain),
        _ => call.args.text("password", refusal)?.to_owned(),
    };
    let user = call.model.authenticate(call.args.text("user", refusal)?, &digest)?;
    let (sessions, id) = (&call.shared.sessions, sessions::new_id()?);
    let only_checks_password = call.args.flag("type");
    if !only_checks_password {
        sessions.open(&id, user);
    }
    let mut reply = Reply::about_server(call.model);
    reply.rows.bare(&id).integer(sessions.timeout_seconds()).empty().end();
    Ok(reply)
}

pub fn logout(call: &Call<'_>) -> Result<Reply> {
    call.shared.sessions.close(call.args.required("sid")?);
    Ok(Reply::about_server(call.model).done())
}

pub fn databases(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    let shown = call
        .model
        .databases()
        .filter(|database| call.args.shows(database.kind(), "show_user_info"));
    Ok(Reply::about_server(call.model).databases(call, shown))
}
