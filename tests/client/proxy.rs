//! An HTTP proxy on loopback that counts calls and loses the ones that a test picks.
#![allow(dead_code, reason = "the CLI's tests share this file, and each side uses a part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub const WRITE: &str = "/cell/replace_bulk";

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Pass,
    /// Answered, and then the idle connection is closed.
    PassAndClose,
    LoseRequest,
    LoseReply,
    /// The client is cut off at once, and the server gets the request this much later.
    Linger(Duration),
    /// The session ends just before the request arrives.
    Expire,
}

/// Is given a call's path, and how many calls of that path there have been, this one included.
type Decide = dyn Fn(&str, usize) -> Fate + Send + Sync;

#[derive(Clone)]
pub struct Proxy {
    pub url: String,
    upstream: String,
    paths: Arc<Mutex<Vec<String>>>,
    decide: Arc<Decide>,
}

impl Proxy {
    pub fn start(url: &str, decide: impl Fn(&str, usize) -> Fate + Send + Sync + 'static) -> Self {
        Self::wrapping(url, decide, |socket| socket)
    }

    /// `wrap` puts a layer such as TLS round each accepted socket.
    pub fn wrapping<S: Read + Write + Send + 'static>(
        url: &str,
        decide: impl Fn(&str, usize) -> Fate + Send + Sync + 'static,
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            upstream: url.trim_start_matches("http://").to_owned(),
            paths: Arc::default(),
            decide: Arc::new(decide),
        };
        let shared = proxy.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (proxy, socket) = (shared.clone(), wrap(socket));
                std::thread::spawn(move || proxy.serve(socket));
            }
        });
        proxy
    }

    pub fn count(&self, path: &str) -> usize {
        self.paths.lock().unwrap().iter().filter(|seen| *seen == path).count()
    }

    fn serve(&self, socket: impl Read + Write) -> Option<()> {
        let mut client = BufReader::new(socket);
        let mut server = BufReader::new(TcpStream::connect(&self.upstream).ok()?);
        let mut ask = |request: &str| {
            server.get_mut().write_all(request.as_bytes()).ok()?;
            message(&mut server)
        };
        loop {
            let request = message(&mut client)?;
            let path = request.split(' ').nth(1)?;
            // The loader's write of nothing, with which it waits for the server, is no load.
            let path = if request.contains("&values=0&") { "/barrier" } else { path };
            self.paths.lock().unwrap().push(path.to_owned());
            let fate = (self.decide)(path, self.count(path));
            match fate {
                Fate::LoseRequest => return None,
                Fate::Linger(time) => {
                    drop(client);
                    std::thread::sleep(time);
                    return ask(&request).map(drop);
                }
                Fate::Expire => {
                    let session = request.rsplit("sid=").next()?;
                    ask(&format!("GET /server/logout?sid={session} HTTP/1.1\r\n\r\n"))?;
                }
                _ => {}
            }
            let reply = ask(&request).filter(|_| fate != Fate::LoseReply)?;
            client
                .get_mut()
                .write_all(reply.as_bytes())
                .and_then(|()| client.get_mut().flush())
                .ok()?;
            if fate == Fate::PassAndClose {
                return None;
            }
        }
    }
}

fn message(stream: &mut impl BufRead) -> Option<String> {
    let mut text = String::new();
    while !text.ends_with("\r\n\r\n") {
        stream.read_line(&mut text).ok().filter(|&read| read > 0)?;
    }
    let length = text.lines().find_map(|line| line.strip_prefix("Content-Length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    stream.read_exact(&mut body).ok()?;
    Some(text + &String::from_utf8(body).ok()?)
}
