//! What a server answers to a raw request.

use hyper::http::response::Parts;
use palomino_protocol::{MalformedRow, Row, Rows};

use crate::Result;

/// The answer to a raw request.
#[derive(Clone, Debug)]
pub struct Reply {
    status: u16,
    headers: hyper::HeaderMap,
    body: String,
}

impl Reply {
    pub(crate) fn new(head: Parts, body: Vec<u8>) -> Self {
        // A real Palo accepts names that are not UTF-8, and gives them back.
        let body = String::from_utf8(body)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Self { status: head.status.as_u16(), headers: head.headers, body }
    }

    /// The HTTP status: 200, or 400 for one of Palo's errors.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// A header, such as the token `X-PALO-DIM`.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body as it came.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The rows of the body.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.body)
    }

    /// The first row, which must be there.
    pub fn row(&self) -> Result<Row<'_>> {
        Ok(self.rows().next().ok_or_else(|| MalformedRow::new("a row", ""))?)
    }

    /// The reply if the call succeeded, and otherwise its error.
    pub fn into_result(self) -> Result<Self> {
        if self.status == 200 {
            return Ok(self);
        }
        if let Some(Ok(error)) = self.rows().next().map(palomino_protocol::Error::read) {
            return Err(error.into());
        }
        Err(MalformedRow::new("a row", &format!("HTTP {} {}", self.status, self.body)).into())
    }
}
