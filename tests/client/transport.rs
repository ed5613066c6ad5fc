//! Connections, sessions and TLS.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use palomino_client::{Client, Error, ErrorCode, WriteOptions};

use crate::proxy::{Fate, Proxy, WRITE};
use crate::scratch::Scratch;
use crate::support::{fails, number};

#[test]
fn a_read_is_repeated_after_a_lost_reply_and_an_addition_is_not() {
    let scratch = Scratch::new();
    let proxy = Proxy::start(&scratch.url, |path, nth| match (path, nth) {
        ("/cell/values" | WRITE, 1) => Fate::LoseReply,
        _ => Fate::Pass,
    });
    let cube = scratch.through(&proxy, &scratch.sales());
    let options = WriteOptions { add: true, ..WriteOptions::default() };
    let lost = cube.write(&cube.path(&["Italy", "Units"]).unwrap(), &5.0.into(), &options);
    assert!(matches!(lost, Err(Error::NoReply { .. })));
    assert_eq!(number(&cube, &["Italy", "Units"]), 5.0);
    assert_eq!((proxy.count(WRITE), proxy.count("/cell/values")), (1, 2));
}

#[test]
fn a_connection_that_was_closed_while_idle_does_not_cost_a_write() {
    let scratch = Scratch::new();
    let proxy = Proxy::start(&scratch.url, |path, _| match path {
        WRITE => Fate::PassAndClose,
        _ => Fate::Pass,
    });
    let cube = scratch.through(&proxy, &scratch.sales());
    let (path, options) =
        (cube.path(&["Italy", "Units"]).unwrap(), WriteOptions { add: true, ..Default::default() });
    for _ in 0..2 {
        cube.write(&path, &1.0.into(), &options).unwrap();
        std::thread::sleep(Duration::from_millis(300));
    }
    assert_eq!(number(&cube, &["Italy", "Units"]), 2.0);
}

#[test]
fn an_expired_session_is_renewed_and_the_last_clone_logs_out() {
    let scratch = Scratch::new();
    let proxy = Proxy::start(&scratch.url, |path, nth| match (path, nth) {
        ("/database/info", 1) => Fate::Expire,
        _ => Fate::Pass,
    });
    let client = Client::connect(&proxy.url, "admin", "admin").unwrap();
    let database = client.database(&scratch.database.name).unwrap();
    drop(client);
    assert_eq!((proxy.count("/server/login"), proxy.count("/server/logout")), (2, 0));
    drop(database);
    assert_eq!(proxy.count("/server/logout"), 1);
}

#[test]
fn a_wrong_password_and_a_silent_server_are_errors() {
    let scratch = Scratch::new();
    let refusal = Client::connect(&scratch.url, "admin", "wrong").unwrap_err();
    assert_eq!(refusal.code(), Some(ErrorCode::AuthorizationFailed));

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let builder = Client::builder(&silent.local_addr().unwrap().to_string());
    fails(
        builder.timeout(Duration::from_millis(50)).retry_for(Duration::ZERO).connect(),
        &["timed out"],
    );
}

#[test]
fn the_usual_password_is_only_for_this_machine() {
    assert!(Client::builder("http://olap.example:7777").needs_password());
    assert!(!Client::builder("http://localhost:7777").needs_password());
}

#[test]
fn a_client_works_in_async_code_and_across_threads() {
    let scratch = Scratch::new();
    let cube = scratch.sales();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async {
        let client = Client::connect(&scratch.url, "admin", "admin").unwrap();
        assert_eq!(client.database(&scratch.database.name).unwrap().id, scratch.database.id);
    });
    let options = WriteOptions { add: true, ..WriteOptions::default() };
    let path = cube.path(&["Italy", "Units"]).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| cube.write(&path, &1.0.into(), &options).unwrap()));
        }
    });
    assert_eq!(number(&cube, &["Italy", "Units"]), 40.0);
}

#[test]
fn https_trusts_only_the_named_authority() {
    let scratch = Scratch::new();
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(issued.signing_key.serialize_der());
    #[allow(deprecated, reason = "ring is the provider that the client is built with")]
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config =
        Arc::new(config.with_single_cert(vec![issued.cert.der().clone()], key.into()).unwrap());
    let secure = move |socket| {
        rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket)
    };
    let proxy = Proxy::wrapping(&scratch.url, |_, _| Fate::Pass, secure);
    let builder = Client::builder(&proxy.url.replace("http:", "https:"));
    fails(builder.clone().connect(), &["certificate"]);
    assert_eq!(proxy.count("/server/login"), 0);

    let authority = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authority, issued.cert.pem()).unwrap();
    let client = builder.ca_file(authority.path()).connect().unwrap();
    assert_eq!(client.database(&scratch.database.name).unwrap().id, scratch.database.id);
}
