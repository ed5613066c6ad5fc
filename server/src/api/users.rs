//! The calls that log in and out, and that are about the caller.

use palomino_engine::{Change, Cost, Right, RightObject};
use palomino_protocol::{ErrorCode, Result, list, password_digest};

use super::{Call, Reply};
use crate::sessions;

pub fn login(call: &Call<'_>) -> Result<Reply> {
    let refusal = ErrorCode::AuthorizationFailed;
    let digest = match (call.args.get("password"), call.args.get("extern_password")) {
        (None, Some(plain)) => password_digest(plain),
        _ => call.args.text("password", refusal)?.to_owned(),
    };
    let user = call.shared.door.admit(call.model, call.args.text("user", refusal)?, &digest)?;
    let (sessions, id) = (&call.shared.sessions, sessions::new_id()?);
    let only_checks_password = call.args.flag("type");
    if !only_checks_password {
        sessions.open(&id, user)?;
    }
    let mut reply = Reply::about_server(call.model);
    reply.rows.bare(&id).integer(sessions.timeout_seconds()).empty().end();
    Ok(reply)
}

pub fn logout(call: &Call<'_>) -> Result<Reply> {
    call.shared.sessions.close(call.args.required("sid")?);
    Ok(Reply::about_server(call.model).done())
}

pub fn info(call: &Call<'_>) -> Result<Reply> {
    let (user, groups) = (call.rights.user(), call.rights.memberships()?);
    let mut reply = Reply::about_server(call.model);
    let rows = &mut reply.rows;
    rows.integer(user).text(call.model.user_name(user)?).ids(groups.iter().map(|&(id, _)| id));
    rows.field(|out| {
        list::write_joined(out, &groups, b',', |out, (_, name)| list::write_quoted(out, name));
    });
    rows.integer(call.shared.sessions.timeout_seconds());
    if call.args.flag("show_permission") {
        let rights = call.rights.roles()?;
        rows.field(|out| {
            list::write_joined(out, &rights, b',', |out, (object, right)| {
                list::write_quoted(out, object);
                out.push(b':');
                list::write_quoted(out, right.letter());
            });
        });
    }
    if call.args.flag("show_info") {
        let licence_key = "";
        rows.text(licence_key);
    }
    rows.end();
    Ok(reply)
}

pub fn change_password(call: &Call<'_>) -> Result<Reply> {
    let refused = |message| ErrorCode::AuthorizationFailed.because(message);
    let user = match call.args.get("user") {
        None => call.rights.user(),
        Some([]) => return Err(refused("name a user, or leave out `user` to mean yourself")),
        Some(name) => {
            call.rights.check(RightObject::Password, Right::Write, None)?;
            let user = str::from_utf8(name).ok().and_then(|name| call.model.user_named(name));
            user.ok_or_else(|| refused("there is no such user"))?
        }
    };
    let password = call.args.filled("password").ok_or_else(|| refused("the password is empty"))?;
    // The right to one's own password is no right to its cell, so this does not go by `commit`.
    let change = Change::set_password(user, password, Cost::Full)?;
    let store = &call.shared.store;
    let model = store.with_everything(|model| store.commit(model, &change))?;
    Ok(Reply::about_server(&model).done())
}
