//! The calls under `/server/`.

use palomino_protocol::Result;

use super::{Call, Reply};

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

pub fn databases(call: &Call<'_>) -> Result<Reply> {
    call.check_server_token()?;
    let shown = call
        .model
        .databases()
        .filter(|database| call.args.shows(database.kind(), "show_user_info"))
        .filter(|database| call.rights.check_database(database).is_ok());
    Ok(Reply::about_server(call.model).databases(call, shown))
}
