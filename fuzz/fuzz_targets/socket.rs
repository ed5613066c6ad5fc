//! All that a client sends on one connection: the socket adapter, and the calls behind it.
#![no_main]

use palomino_server::{Config, Server, fuzzing};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&piece, sent)) = input.split_first() else { return };
    // A fault can make the server sleep.
    if sent.windows(15).any(|window| window == b"_control/faults") {
        return;
    }
    let server = Server::new(Config::default()).unwrap();
    fuzzing::open_session(&server, "s").unwrap();
    let replies = fuzzing::converse(&server, sent, usize::from(piece) + 1);
    assert!(replies.is_empty() || replies.starts_with(b"HTTP/1.1 "));
});
