//! SQLite always; PostgreSQL and MySQL where `.ci/databases` or you have set their variables.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use mysql::prelude::Queryable;

/// Runs a script in each database that is at hand, and returns their URLs.
pub fn fill(sqlite: &Path, script: &str) -> Vec<String> {
    rusqlite::Connection::open(sqlite).unwrap().execute_batch(script).unwrap();
    let mut urls = vec![format!("sqlite://{}", sqlite.display())];
    let url = |variable| {
        std::env::var(variable).inspect_err(|_| eprintln!("skipped: {variable} is not set"))
    };
    if let Ok(url) = url("PALOMINO_TEST_POSTGRES") {
        postgres::Client::connect(&url, postgres::NoTls).unwrap().batch_execute(script).unwrap();
        urls.push(url);
    }
    if let Ok(url) = url("PALOMINO_TEST_MYSQL") {
        let options = mysql::OptsBuilder::from_opts(mysql::Opts::from_url(&url).unwrap());
        let mut connection = mysql::Conn::new(options.prefer_socket(false)).unwrap();
        connection.query_drop("SET sql_mode = 'ANSI_QUOTES'").unwrap();
        for statement in script.trim().split_terminator(';') {
            connection.query_drop(statement).unwrap();
        }
        urls.push(url);
    }
    urls
}
