//! The wire format of Palo 5.1, written once for servers and clients.
//!
//! A request is a path and form-encoded parameters ([`Query`] writes them, [`Params`] reads them).
//! A reply is rows of `;`-terminated fields ([`RowWriter`], [`Rows`]) or an [`Error`].
//!
//! ```
//! use palomino_protocol::{Params, Query, RowWriter, Rows};
//!
//! let query = Query::new().text("new_name", "M&M").integer("type", 1);
//! assert_eq!(Params::parse(query.as_bytes()).get("new_name"), Some(&b"M&M"[..]));
//!
//! let mut reply = RowWriter::new();
//! reply.integer(7).text("24\" TFT").number(0.1 + 0.2).end();
//! let body = String::from_utf8(reply.into_bytes())?;
//! assert_eq!(body, "7;\"24\"\" TFT\";0.3;\n");
//! let mut row = Rows::new(&body).next().ok_or("no row")?;
//! assert_eq!((row.integer::<u32>()?, row.text()?.as_ref()), (7, "24\" TFT"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod digits;
mod error;
mod kinds;
pub mod list;
pub mod name;
pub mod number;
mod params;
mod query;
mod row_reader;
mod row_writer;

pub use error::{Error, ErrorCode, Result};
pub use kinds::{ElementType, ObjectType, SplashMode, Status, Value};
pub use params::Params;
pub use query::Query;
pub use row_reader::{MalformedRow, Row, Rows};
pub use row_writer::RowWriter;

/// Identifies a database within a server.
pub type DatabaseId = u32;
/// Identifies a dimension within a database.
pub type DimensionId = u32;
/// Identifies a cube within a database.
pub type CubeId = u32;
/// Identifies an element within a dimension.
pub type ElementId = u32;

/// The form in which a password travels: the lower-case hex of its MD5 digest.
pub fn password_digest(password: &[u8]) -> String {
    use md5::Digest;
    format!("{:032x}", u128::from_be_bytes(md5::Md5::digest(password).into()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn password_digest_is_lower_case_md5_with_leading_zeros() {
        assert_eq!(super::password_digest(b"admin"), "21232f297a57a5a743894a0e4a801fc3");
        assert_eq!(super::password_digest(b"a"), "0cc175b9c0f1b6a831c399e269772661");
    }
}
