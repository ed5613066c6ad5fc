//! A server process under a cap of 2 GB, and a connection to it.

use std::io::{self, BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use palomino_testkit::wire::{RawReply, Wire};

const MEMORY_CAP: &str = "ulimit -v 2000000";

pub struct Process {
    pub child: Child,
    pub address: SocketAddr,
}

/// `serve` on a free port, after some shell commands. `PALOMINO_TEST_BINARY` names another build.
pub fn command(setup: &str, args: &[&str]) -> Command {
    let binary = std::env::var("PALOMINO_TEST_BINARY");
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{MEMORY_CAP}\n{setup}\nexec \"$0\" serve --port 0 \"$@\"")]);
    command.arg(binary.as_deref().unwrap_or(env!("CARGO_BIN_EXE_palomino"))).args(args);
    command.env_remove("PALO_ADMIN_PASSWORD").env("PALOMINO_LOG", "error").stdout(Stdio::piped());
    command
}

impl Process {
    pub fn start(args: &[&str]) -> Self {
        Self::of(&mut command("", args))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address: url.trim_start_matches("http://").parse().unwrap() }
    }

    pub fn caller(&self) -> Caller {
        Caller::new(self.address, "D")
    }

    /// A line of the process's status, such as `VmRSS`, in KiB.
    pub fn memory(&self, name: &str) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

/// Calls go to one database, its dimension `X` and its cube `C`, unless they name others.
pub struct Caller {
    pub wire: Wire,
    pub defaults: String,
}

impl Caller {
    pub fn new(address: SocketAddr, database: &str) -> Self {
        let mut wire = Wire::open(address).unwrap();
        let sid = wire.login("admin", "admin").unwrap().unwrap();
        let defaults = format!("sid={sid}&name_database={database}&name_dimension=X&name_cube=C");
        Self { wire, defaults }
    }

    pub fn call(&mut self, request: &str) -> io::Result<RawReply> {
        let (path, query) = request.split_once('?').unwrap_or((request, ""));
        self.wire.get(&format!("{path}?{}&{query}", self.defaults))
    }

    #[track_caller]
    pub fn rows(&mut self, request: &str) -> String {
        let reply = self.call(request).unwrap();
        assert_eq!(reply.status(), 200, "{request:.200}: {}", reply.body);
        reply.body
    }

    #[track_caller]
    pub fn run(&mut self, requests: &[&str]) {
        for request in requests {
            self.rows(request);
        }
    }

    #[track_caller]
    pub fn number(&mut self, query: &str) -> f64 {
        self.rows(&format!("/cell/value?{query}")).split(';').nth(2).unwrap().parse().unwrap()
    }

    /// Checks that a call gets a Palo error which holds these words.
    #[track_caller]
    pub fn refused(&mut self, request: &str, reason: &str) {
        let began = std::time::Instant::now();
        assert_refusal(&self.call(request).unwrap(), reason);
        println!("refused in {:.2?}: {reason}", began.elapsed());
    }

    /// Makes `X`: the leaves `e0`, `e1` and so on, with these ids, and then `all` over them.
    pub fn flat_dimension(&mut self, leaves: usize) {
        let names = crate::join(leaves, ",", |nth| format!("e{nth}"));
        self.run(&[
            "/dimension/create?new_name=X",
            &format!("/element/create_bulk?name_elements={names}&type=1"),
            &format!("/element/create?new_name=all&type=4&name_children={names}"),
        ]);
    }
}

#[track_caller]
pub fn assert_refusal(reply: &RawReply, reason: &str) {
    let code = reply.body.split(';').next().unwrap().parse::<u32>();
    let is_palos = reply.status() == 400 && code.is_ok();
    assert!(is_palos && reply.body.contains(reason), "{}{:.300}", reply.head, reply.body);
}

/// A server whose cube lies so many times over a [flat dimension](Caller::flat_dimension).
pub fn with_cube(args: &[&str], leaves: usize, dimensions: usize) -> (Process, Caller) {
    let server = Process::start(args);
    let mut caller = server.caller();
    caller.run(&["/database/create?new_name=D"]);
    caller.flat_dimension(leaves);
    let dimensions = vec!["X"; dimensions].join(",");
    caller.run(&[&format!("/cube/create?new_name=C&name_dimensions={dimensions}")]);
    (server, caller)
}
