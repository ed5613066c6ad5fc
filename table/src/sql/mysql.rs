use mysql::consts::ColumnType;
use mysql::prelude::Queryable;
use mysql::{Conn, OptsBuilder, SslOpts, Value};

use super::address::Server;
use super::lookup::Names;
use super::statement::Statement;
use super::{CONNECT_TIMEOUT, Connection, Dialect, Fault, push_bytes};
use crate::batch::Batch;

/// Averages get all their digits rather than four, and the server waits for a slow load.
const SESSION: [&str; 2] = [
    "SET SESSION TRANSACTION READ ONLY",
    "SET SESSION div_precision_increment = 20, net_write_timeout = 86400",
];

pub(super) fn connect(server: &Server) -> Result<Box<dyn Connection>, Fault> {
    let tls = SslOpts::default().with_root_cert_path(server.root_certificate.clone());
    let options = OptsBuilder::new()
        .ip_or_hostname((!server.is_socket()).then_some(&server.host))
        .socket(server.is_socket().then_some(&server.host))
        .prefer_socket(false)
        .tcp_port(server.port.unwrap_or(3306))
        .tcp_connect_timeout(Some(CONNECT_TIMEOUT))
        .user(server.user.as_ref())
        .pass(server.password.as_ref())
        .db_name(server.database.as_ref())
        .ssl_opts(server.uses_tls.then_some(tls))
        .init(SESSION.to_vec());
    Ok(Box::new(Conn::new(options).map_err(explain)?))
}

/// The driver wraps each message in the name of its type.
fn explain(error: mysql::Error) -> Fault {
    match error {
        mysql::Error::MySqlError(refusal) => refusal.message.into(),
        mysql::Error::DriverError(cause) => cause.into(),
        mysql::Error::IoError(cause) => cause.into(),
        mysql::Error::CodecError(cause) => cause.into(),
        other => other.into(),
    }
}

impl Connection for Conn {
    fn describe(&mut self, statement: &Statement) -> Result<Vec<String>, Fault> {
        let prepared = self.prep(&statement.text).map_err(explain)?;
        Ok(prepared.columns().iter().map(|column| column.name_str().into_owned()).collect())
    }

    fn run(
        &mut self,
        statement: &Statement,
        batch: &mut Batch,
        end_row: &mut dyn FnMut(&mut Batch) -> bool,
    ) -> Result<(), Fault> {
        let values: Vec<Value> =
            statement.values.iter().map(|value| value.text.as_str().into()).collect();
        for row in self.exec_iter(&statement.text, values).map_err(explain)? {
            let row = row.map_err(explain)?;
            for (index, column) in row.columns_ref().iter().enumerate() {
                push(batch, row.as_ref(index).unwrap_or(&Value::NULL), column.column_type());
            }
            if !end_row(batch) {
                break;
            }
        }
        Ok(())
    }

    fn lookup(&mut self, names: &Names, keys: &[&str]) -> Result<Statement, Fault> {
        Ok(names.select_in(Dialect::Mysql, keys))
    }
}

fn push(batch: &mut Batch, value: &Value, kind: ColumnType) {
    use ColumnType::{MYSQL_TYPE_BIT, MYSQL_TYPE_DATE, MYSQL_TYPE_DECIMAL, MYSQL_TYPE_NEWDECIMAL};
    match (value, kind) {
        // The zero date is MySQL's other NULL.
        (Value::NULL | Value::Date(0, 0, 0, ..), _) => batch.push_span(0..0),
        (Value::Int(number), _) => batch.push_value(number, true),
        (Value::UInt(number), _) => batch.push_value(number, true),
        (Value::Float(number), _) => batch.push_value(number, true),
        (Value::Double(number), _) => batch.push_value(number, true),
        (Value::Bytes(digits), MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL) => {
            batch.push_value(digits.escape_ascii(), true);
        }
        (Value::Bytes(bits), MYSQL_TYPE_BIT) => {
            batch.push_value(
                bits.iter().fold(0, |sum: u64, &byte| sum << 8 | u64::from(byte)),
                true,
            );
        }
        (Value::Bytes(bytes), _) => push_bytes(batch, bytes),
        (Value::Date(year, month, day, ..), MYSQL_TYPE_DATE) => {
            batch.push_value(format_args!("{year:04}-{month:02}-{day:02}"), false);
        }
        (&Value::Date(year, month, day, hour, minute, second, micros), _) => {
            let time = clock(hour.into(), minute, second, micros);
            batch.push_value(format_args!("{year:04}-{month:02}-{day:02} {time}"), false);
        }
        (&Value::Time(is_negative, days, hour, minute, second, micros), _) => {
            let time = clock(u64::from(days) * 24 + u64::from(hour), minute, second, micros);
            batch.push_value(format_args!("{}{time}", if is_negative { "-" } else { "" }), false);
        }
    }
}

fn clock(hours: u64, minute: u8, second: u8, micros: u32) -> String {
    let fraction = format!(".{micros:06}");
    format!(
        "{hours:02}:{minute:02}:{second:02}{}",
        fraction.trim_end_matches('0').trim_end_matches('.')
    )
}
