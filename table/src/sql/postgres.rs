use std::sync::Arc;

use postgres::config::SslMode;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use postgres::{Client, Config};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Server;
use super::lookup::Names;
use super::statement::Statement;
use super::{CONNECT_TIMEOUT, Connection, Dialect, Fault};
use crate::batch::Batch;

const SESSION: &str = "SET default_transaction_read_only = on; SET DateStyle = ISO; \
                       SET extra_float_digits = 3";
const INTEGERS: [Type; 3] = [Type::INT2, Type::INT4, Type::INT8];
const FRACTIONS: [Type; 4] = [Type::NUMERIC, Type::FLOAT4, Type::FLOAT8, Type::MONEY];
const TEXTS: [Type; 3] = [Type::TEXT, Type::VARCHAR, Type::BPCHAR];

pub(super) fn connect(server: &Server) -> Result<Box<dyn Connection>, Fault> {
    let mut config = Config::new();
    config.host(&server.host).port(server.port.unwrap_or(5432)).application_name("palomino");
    config.ssl_mode(if server.uses_tls { SslMode::Require } else { SslMode::Disable });
    config.connect_timeout(CONNECT_TIMEOUT);
    if let Some(user) = &server.user {
        config.user(user);
    }
    if let Some(password) = &server.password {
        config.password(password);
    }
    if let Some(database) = &server.database {
        config.dbname(database);
    }
    let mut client = config.connect(tls(server)?).map_err(explain)?;
    client.batch_execute(SESSION).map_err(explain)?;
    Ok(Box::new(client))
}

fn tls(server: &Server) -> Result<MakeRustlsConnect, Fault> {
    let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(path) = &server.root_certificate {
        for certificate in CertificateDer::pem_file_iter(path)? {
            roots.add(certificate?)?;
        }
    }
    #[allow(deprecated, reason = "ring lacks post-quantum ciphers but is quick to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

/// The driver's own message is only the kind of error.
#[allow(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn explain(error: postgres::Error) -> Fault {
    match (error.as_db_error(), std::error::Error::source(&error)) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(cause)) => format!("{error}: {cause}").into(),
        (None, None) => error.to_string().into(),
    }
}

impl Connection for Client {
    fn describe(&mut self, statement: &Statement) -> Result<Vec<String>, Fault> {
        let prepared = self.prepare(&statement.text).map_err(explain)?;
        Ok(prepared.columns().iter().map(|column| column.name().to_owned()).collect())
    }

    fn run(
        &mut self,
        statement: &Statement,
        batch: &mut Batch,
        end_row: &mut dyn FnMut(&mut Batch) -> bool,
    ) -> Result<(), Fault> {
        let prepared = self.prepare(&statement.text).map_err(explain)?;
        let types: Vec<&Type> = prepared.columns().iter().map(postgres::Column::type_).collect();
        let is_number = |kind: &&Type| INTEGERS.contains(kind) || FRACTIONS.contains(kind);
        let numbers: Vec<bool> = types.iter().map(is_number).collect();
        let values = statement.values.iter().map(|value| Untyped(&value.text));
        let mut rows =
            self.query_raw(&as_text(&statement.text, &types), values).map_err(explain)?;
        while let Some(row) = rows.next().map_err(explain)? {
            for (column, &is_number) in numbers.iter().enumerate() {
                match row.try_get::<_, Option<&str>>(column).map_err(explain)? {
                    Some(number) if is_number => batch.push_value(number, true),
                    text => batch.push_text(text.unwrap_or("")),
                }
            }
            if !end_row(batch) {
                break;
            }
        }
        Ok(())
    }

    /// One value that is not of the key's type would fail the whole statement.
    fn lookup(&mut self, names: &Names, keys: &[&str]) -> Result<Statement, Fault> {
        let mut statement = names.select(Dialect::Postgres);
        let prepared = self.prepare(&statement.text).map_err(explain)?;
        let kind = prepared.columns().first().map_or(&Type::TEXT, postgres::Column::type_);
        let is_integer = INTEGERS.contains(kind);
        let fits =
            |key: &&str| if is_integer { key.parse::<i64>().is_ok() } else { !key.contains('\0') };
        let keys: Vec<&str> = keys.iter().copied().filter(fits).collect();
        statement.sql(" WHERE ").name(&names.key);
        statement.sql(if is_integer || TEXTS.contains(kind) { "" } else { "::text" });
        statement.among(&keys, if is_integer { "::bigint" } else { "" });
        Ok(statement)
    }
}

/// The driver fetches values in binary, which only the server can print for every type.
fn as_text(query: &str, types: &[&Type]) -> String {
    let cast = |(index, kind): (usize, &&Type)| match **kind {
        Type::MONEY => format!("c{index}::numeric::text"),
        _ => format!("c{index}::text"),
    };
    let casts: Vec<String> = types.iter().enumerate().map(cast).collect();
    let names: Vec<String> = (0..types.len()).map(|index| format!("c{index}")).collect();
    format!("SELECT {} FROM ({query}\n) AS result({})", casts.join(", "), names.join(", "))
}

/// A value that the server reads as whatever type its place calls for, as it does a literal.
#[derive(Debug)]
struct Untyped<'a>(&'a str);

impl ToSql for Untyped<'_> {
    fn to_sql(
        &self,
        _: &Type,
        out: &mut bytes::BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        out.extend_from_slice(self.0.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}
