//! Database URLs. People paste passwords into them unescaped, so a password is whatever stands
//! before the last `@`, and no message repeats a part of a URL that could be one.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use super::Dialect;
use crate::{Error, Result};

pub(super) enum Address {
    Sqlite(PathBuf),
    Server(Server),
}

pub(super) struct Server {
    pub dialect: Dialect,
    /// A name, an address, or the path of a socket.
    pub host: String,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub database: Option<String>,
    pub uses_tls: bool,
    pub root_certificate: Option<PathBuf>,
}

/// The parts of `scheme://user:password@place?query`.
struct Parts<'a> {
    scheme: &'a str,
    user: Option<&'a str>,
    password: Option<&'a str>,
    place: &'a str,
    query: &'a str,
}

impl<'a> Parts<'a> {
    fn of(url: &'a str) -> Self {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        // An `@` in the query's own password ends no login.
        let lowered = rest.to_ascii_lowercase();
        let keys = ["?password=", "&password=", ";password=", "?user=", "&user="];
        let limit = keys.iter().filter_map(|key| lowered.find(key)).min().unwrap_or(rest.len());
        let (login, rest) = match rest[..limit].rfind('@') {
            Some(at) => (Some(&rest[..at]), &rest[at + 1..]),
            None => (None, rest),
        };
        let (user, password) = match login.and_then(|login| login.split_once(':')) {
            Some((user, password)) => (Some(user), Some(password)),
            None => (login, None),
        };
        let (place, query) = rest.split_once(['?', ';']).unwrap_or((rest, ""));
        Self { scheme, user, password, place, query }
    }

    /// The host, what stands for its port, and the database.
    fn place(&self) -> (&'a str, Option<&'a str>, &'a str) {
        let (authority, database) = self.place.split_once('/').unwrap_or((self.place, ""));
        let after_address = authority.rfind(']').unwrap_or(0);
        match authority[after_address..].find(':').map(|colon| after_address + colon) {
            Some(colon) => (&authority[..colon], Some(&authority[colon + 1..]), database),
            None => (authority, None, database),
        }
    }
}

/// The URL without its password and its query.
pub(crate) fn redact(url: &str) -> String {
    let parts = Parts::of(url);
    let scheme = parts.scheme;
    if dialect(scheme) == Some(Dialect::Sqlite) {
        return url.to_owned();
    }
    // What follows a colon and is no port may be a password whose `@` was forgotten.
    if dialect(scheme).is_none() || parts.place().1.is_some_and(|port| port.parse::<u16>().is_err())
    {
        return format!("{scheme}://...");
    }
    let user = parts.user.map(|user| format!("{user}@")).unwrap_or_default();
    format!("{scheme}://{user}{}", parts.place)
}

fn dialect(scheme: &str) -> Option<Dialect> {
    match &*scheme.to_ascii_lowercase() {
        "sqlite" | "sqlite3" => Some(Dialect::Sqlite),
        "postgres" | "postgresql" => Some(Dialect::Postgres),
        "mysql" | "mariadb" => Some(Dialect::Mysql),
        _ => None,
    }
}

fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Address {
    pub fn parse(url: &str, folder: &Path) -> Result<Self> {
        let wrong = |reason: &str| Error::Options(format!("{}: {reason}", redact(url)));
        let parts = Parts::of(url);
        let dialect = dialect(parts.scheme).ok_or_else(|| {
            wrong("a database URL starts with sqlite://, postgres:// or mysql://")
        })?;
        if dialect == Dialect::Sqlite {
            return Ok(Self::Sqlite(folder.join(&url[parts.scheme.len() + "://".len()..])));
        }
        let (host, port, database) = parts.place();
        let port = port.map(str::parse).transpose();
        let variable = if dialect == Dialect::Postgres { "PGPASSWORD" } else { "MYSQL_PWD" };
        let mut server = Server {
            dialect,
            host: decode(host.trim_matches(['[', ']'])),
            port: port
                .map_err(|_| wrong("expected USER:PASSWORD@HOST:PORT/DATABASE after the scheme"))?,
            user: parts.user.map(decode),
            password: parts.password.map(decode).or_else(|| std::env::var(variable).ok()),
            database: Some(decode(database)).filter(|name| !name.is_empty()),
            uses_tls: false,
            root_certificate: None,
        };
        let mut tls = None;
        for setting in parts.query.split('&').filter(|setting| !setting.is_empty()) {
            match setting.split_once('=').unwrap_or_default() {
                ("sslmode", "disable") => tls = Some(false),
                ("sslmode", "require" | "verify-ca" | "verify-full") => tls = Some(true),
                ("sslmode", "prefer" | "allow") => {}
                ("sslrootcert", path) => server.root_certificate = Some(folder.join(decode(path))),
                ("host" | "socket", host) => server.host = decode(host),
                ("user", user) => server.user = Some(decode(user)),
                ("password", password) => server.password = Some(decode(password)),
                _ => {
                    return Err(wrong(
                        "after the ? may stand sslmode=disable, sslmode=require, sslrootcert=, \
                         host=, user= and password=",
                    ));
                }
            }
        }
        if server.host.is_empty() {
            server.host.push_str("localhost");
        }
        server.uses_tls = tls.unwrap_or(server.root_certificate.is_some() || !server.is_local());
        Ok(Self::Server(server))
    }

    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite(_) => Dialect::Sqlite,
            Self::Server(server) => server.dialect,
        }
    }

    /// The way out of a failure to connect, if it is one of TLS.
    pub fn advice(&self, fault: &str) -> &'static str {
        let fault = fault.to_ascii_lowercase();
        let is_about_tls = ["tls", "secure", "certificate"].iter().any(|word| fault.contains(word));
        match self {
            Self::Server(server) if server.uses_tls && is_about_tls => {
                "; add ?sslrootcert=FILE to trust its issuer, or ?sslmode=disable to do without TLS"
            }
            _ => "",
        }
    }
}

impl Server {
    pub fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    fn is_local(&self) -> bool {
        self.is_socket()
            || self.host.eq_ignore_ascii_case("localhost")
            || self.host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server(url: &str) -> Server {
        match Address::parse(url, Path::new("")).unwrap() {
            Address::Server(server) => server,
            Address::Sqlite(_) => panic!("{url}"),
        }
    }

    #[test]
    fn a_password_may_hold_anything() {
        for (written, password) in [("a@b/c?d#e:f", "a@b/c?d#e:f"), ("a%40b", "a@b")] {
            let url = format!("postgres://me:{written}@[::1]:5433/shop?sslmode=disable");
            let server = server(&url);
            assert_eq!((server.password.as_deref(), &*server.host), (Some(password), "::1"));
            assert_eq!(redact(&url), "postgres://me@[::1]:5433/shop");
        }
    }

    #[test]
    fn no_name_or_error_shows_a_password() {
        for url in [
            "mysql://db/shop?user=me&password=x@secret",
            "mysql://db/shop?password=x&secret",
            "mysql://me:secret/shop",
            "jdbc:sqlserver://db;pwd=secret",
            "oracle://me/secret@db",
        ] {
            let error = Address::parse(url, Path::new("")).err().map(|error| error.to_string());
            assert!(!format!("{} {error:?}", redact(url)).contains("secret"), "{url}");
        }
    }

    #[test]
    fn only_this_machine_is_reached_without_tls() {
        assert!(server("mysql://db.example/shop").uses_tls);
        assert!(server("postgres://db.example/shop?sslmode=prefer").uses_tls);
        assert!(!server("postgres://db.example/shop?sslmode=disable").uses_tls);
        assert!(!server("postgres://127.0.0.1/shop").uses_tls);
        assert!(server("postgres://localhost/shop?sslmode=require").uses_tls);
    }
}
