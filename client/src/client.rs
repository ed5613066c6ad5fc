//! The session, and raw requests.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use palomino_protocol::{ErrorCode, Query};

use crate::error::unless;
use crate::http::Transport;
use crate::retry::Backoff;
use crate::{Builder, Error, Reply, Result};

const LOGOUT_TIMEOUT: Duration = Duration::from_secs(1);

/// A login to one server. Clones share it and its connections; the last one logs out.
///
/// Every call blocks, and may be made from any thread or from async code. An expired session is
/// renewed once per call. After a lost reply only a call that is safe to repeat is sent again;
/// any other ends in [`Error::NoReply`].
///
/// ```
/// use std::time::Duration;
/// use palomino_client::Client;
///
/// let server = palomino_testkit::TestServer::demo()?;
/// let client = Client::builder(&server.url()).timeout(Duration::from_secs(30)).connect()?;
/// let sales = client.database("Demo")?.cube("Sales")?;
/// assert_eq!(sales.dimensions()?[0].name, "Products");
///
/// // Any call that has no method is a raw request.
/// let reply = client.request("/cube/rename", &sales.query().text("new_name", "Orders"))?;
/// assert_eq!(reply.row()?.nth(1), Some("\"Orders\""));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
    retry_for: Duration,
}

struct Shared {
    transport: Arc<Transport>,
    login: Query,
    timeout: Duration,
    session: Mutex<Option<String>>,
}

impl Client {
    /// Logs in with the usual settings.
    pub fn connect(url: &str, user: &str, password: &str) -> Result<Self> {
        Self::builder(url).user(user).password(password).connect()
    }

    /// Settings for a client of the server at `url`, such as `https://olap.example:7778`.
    pub fn builder(url: &str) -> Builder {
        Builder::new(url)
    }

    pub(crate) fn new(transport: Arc<Transport>, login: Query, timeout: Duration) -> Self {
        let shared = Shared { transport, login, timeout, session: Mutex::default() };
        Self { shared: Arc::new(shared), retry_for: Duration::ZERO }
    }

    /// The same login, with another time to keep trying after a connection fails.
    pub fn retrying_for(&self, retry_for: Duration) -> Self {
        Self { shared: Arc::clone(&self.shared), retry_for }
    }

    /// The same user in a session of its own.
    pub(crate) fn fork(&self) -> Self {
        let Shared { transport, login, timeout, .. } = &*self.shared;
        Self::new(Arc::clone(transport), login.clone(), *timeout).retrying_for(self.retry_for)
    }

    /// The server's URL.
    pub fn url(&self) -> &str {
        &self.shared.transport.url
    }

    /// Makes any call, such as `/cube/info`, in this session. Once sent it is never sent again.
    pub fn request(&self, path: &str, query: &Query) -> Result<Reply> {
        self.call(path, query.as_bytes(), false)
    }

    /// As [`request`](Self::request), for a call that does no harm if it arrives twice.
    pub fn request_repeatable(&self, path: &str, query: &Query) -> Result<Reply> {
        self.call(path, query.as_bytes(), true)
    }

    /// Posts a form exactly as given, once, with no session. Palo's errors come back as replies.
    pub fn send(&self, path: &str, form: &[u8]) -> Result<Reply> {
        self.shared.transport.post(path, form.to_vec(), self.shared.timeout)
    }

    /// As [`send`](Self::send), with any HTTP method, and a target that may have a query.
    pub fn send_as(&self, method: &str, target: &str, body: &[u8]) -> Result<Reply> {
        self.shared.transport.send(method, target, body.to_vec(), self.shared.timeout)
    }

    /// The id of the current session, for [`send`](Self::send). Logs in if there is none.
    pub fn session(&self) -> Result<String> {
        let mut session = self.shared.session();
        if let Some(id) = &*session {
            return Ok(id.clone());
        }
        let reply = self.send("/server/login", self.shared.login.as_bytes())?.into_result()?;
        Ok(session.insert(reply.row()?.text()?.into_owned()).clone())
    }

    pub(crate) fn call(&self, path: &str, form: &[u8], repeatable: bool) -> Result<Reply> {
        let mut backoff = self.backoff();
        let mut renewed = false;
        loop {
            let session = self.patiently(|| self.session())?;
            match self.call_in(&session, path, form) {
                Err(error) if error.code() == Some(ErrorCode::InvalidSession) && !renewed => {
                    renewed = true;
                }
                Err(error @ Error::NoReply { .. }) if !repeatable => return Err(error),
                Err(error) => backoff.wait(error)?,
                reply => return reply,
            }
        }
    }

    /// One try in one session, which is forgotten if the server no longer knows it.
    pub(crate) fn call_in(&self, session: &str, path: &str, form: &[u8]) -> Result<Reply> {
        let form = [form, b"&", Query::new().text("sid", session).as_bytes()].concat();
        let result = self.shared.transport.post(path, form, self.shared.timeout)?.into_result();
        if result.as_ref().is_err_and(|error| error.code() == Some(ErrorCode::InvalidSession)) {
            self.shared.session().take_if(|current| current == session);
        }
        result
    }

    /// Ends a session, so that a request of it which is still under way will be refused.
    pub(crate) fn end_session(&self, session: &str) -> Result<()> {
        self.shared.session().take_if(|current| current == session);
        let logout = || self.call_in(session, "/server/logout", b"");
        unless(self.patiently(logout), ErrorCode::InvalidSession).map(drop)
    }

    /// Repeats work that is safe to repeat while the connection fails.
    pub(crate) fn patiently<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        let mut backoff = self.backoff();
        loop {
            match work() {
                Err(error) => backoff.wait(error)?,
                done => return done,
            }
        }
    }

    pub(crate) fn backoff(&self) -> Backoff {
        Backoff::new(self.retry_for)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Client").field("url", &self.url()).finish_non_exhaustive()
    }
}

impl Shared {
    fn session(&self) -> MutexGuard<'_, Option<String>> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Some(session) = self.session().take() {
            let form = Query::new().text("sid", &session).into_bytes();
            // A session that cannot be ended now expires by itself.
            drop(self.transport.post("/server/logout", form, LOGOUT_TIMEOUT));
        }
    }
}
