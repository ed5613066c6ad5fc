//! Resets, snapshots, the request log, warnings and faults.
//!
//! [`Control`] works on a [`TestServer`](crate::TestServer), and [`Remote`] on a Palomino in
//! another process.

use palomino_client::{Builder, Client, Error, ErrorCode, Result};
pub use palomino_server::control::{
    ActiveFault, Control, ControlError, DropWhen, Fault, Harm, LogEntry, LogError, LogPage,
    Snapshot, Warning, WarningCount,
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

/// A client of the API under `/_control/`. Its calls are not logged, and no fault strikes them.
///
/// ```
/// use palomino_testkit::TestServer;
/// use palomino_testkit::client::Client;
/// use palomino_testkit::control::Remote;
///
/// let server = TestServer::demo()?;
/// let control = Remote::connect(Client::builder(&server.url()), "admin", "admin")?;
/// assert_eq!(control.snapshot("loaded")?.databases, ["Demo"]);
/// control.restore("loaded")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Remote {
    client: Client,
    login: Value,
}

impl Remote {
    /// Succeeds if a Palomino answers there. It needs no login.
    pub fn ready(server: Builder) -> Result<()> {
        send::<IgnoredAny>(&server.password("").build()?, "GET", "ready", &Value::Null).map(drop)
    }

    /// Checks that the user is an administrator of the server.
    pub fn connect(server: Builder, user: &str, password: &str) -> Result<Self> {
        let login = json!({ "user": user, "password": password });
        let remote = Self { client: server.password(password).build()?, login };
        remote.snapshots().map(|_| remote)
    }

    /// Goes back to the state after seeding, and clears the faults and the log.
    pub fn reset(&self) -> Result<()> {
        self.order("POST", "reset")
    }

    /// Keeps the current state under a name.
    pub fn snapshot(&self, name: &str) -> Result<Snapshot> {
        self.ask("POST", &snapshot_path(name))
    }

    /// The snapshots, by name.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        self.ask("GET", "snapshots")
    }

    /// Goes back to a snapshot.
    pub fn restore(&self, name: &str) -> Result<()> {
        self.order("POST", &format!("{}/restore", snapshot_path(name)))
    }

    /// Forgets a snapshot.
    pub fn delete_snapshot(&self, name: &str) -> Result<()> {
        self.order("DELETE", &snapshot_path(name))
    }

    /// The oldest `limit` calls in the log whose numbers are above `after`.
    pub fn log(&self, after: u64, limit: usize) -> Result<LogPage> {
        self.ask("GET", &format!("log?after={after}&limit={limit}"))
    }

    /// Each kind of warning since the log was cleared.
    pub fn warnings(&self) -> Result<Vec<WarningCount>> {
        self.ask("GET", "warnings")
    }

    /// Forgets all calls and warnings.
    pub fn clear_log(&self) -> Result<()> {
        self.order("DELETE", "log")
    }

    /// Adds a fault.
    pub fn inject(&self, fault: &Fault) -> Result<ActiveFault> {
        self.call("POST", "faults", &json!(fault))
    }

    /// The faults, spent ones included.
    pub fn faults(&self) -> Result<Vec<ActiveFault>> {
        self.ask("GET", "faults")
    }

    /// Removes a fault.
    pub fn remove_fault(&self, id: u64) -> Result<()> {
        self.order("DELETE", &format!("faults/{id}"))
    }

    /// Removes all faults.
    pub fn clear_faults(&self) -> Result<()> {
        self.order("DELETE", "faults")
    }

    /// Ends all sessions.
    pub fn expire_sessions(&self) -> Result<()> {
        self.order("POST", "sessions/expire")
    }

    fn order(&self, method: &str, endpoint: &str) -> Result<()> {
        self.ask::<IgnoredAny>(method, endpoint).map(drop)
    }

    fn ask<T: DeserializeOwned>(&self, method: &str, endpoint: &str) -> Result<T> {
        self.call(method, endpoint, &Value::Null)
    }

    /// Each call has a session of its own, since a test may end sessions at any time.
    fn call<T: DeserializeOwned>(&self, method: &str, endpoint: &str, body: &Value) -> Result<T> {
        let session: Value = send(&self.client, "POST", "login", &self.login)?;
        let sid = session["sid"].as_str().unwrap_or_default();
        let joint = if endpoint.contains('?') { '&' } else { '?' };
        let answer = send(&self.client, method, &format!("{endpoint}{joint}sid={sid}"), body);
        // The call itself may have ended the session.
        drop(send::<IgnoredAny>(&self.client, "POST", &format!("logout?sid={sid}"), &Value::Null));
        answer
    }
}

fn snapshot_path(name: &str) -> String {
    format!("snapshots/{}", utf8_percent_encode(name, NON_ALPHANUMERIC))
}

fn send<T: DeserializeOwned>(
    client: &Client,
    method: &str,
    endpoint: &str,
    body: &Value,
) -> Result<T> {
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let reply = client.send_as(method, &format!("/_control/{endpoint}"), body.as_bytes())?;
    let foreign =
        |_| Error::Refused(format!("{} has no control API; only Palomino has", client.url()));
    if reply.status() == 200 {
        return serde_json::from_str(reply.body()).map_err(foreign);
    }
    let refusal: Value = serde_json::from_str(reply.body()).map_err(foreign)?;
    let message = refusal["error"].as_str().unwrap_or_default().to_owned();
    Err(match reply.status() {
        401 => ErrorCode::AuthorizationFailed
            .because(message.split(" (Palo error").next().unwrap_or_default())
            .into(),
        _ => Error::Refused(message),
    })
}
