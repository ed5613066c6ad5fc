//! `kill -9` at random moments, while several clients each change a database of their own.
//!
//! A second server, which is never killed, gets every call that was acknowledged. After a restart
//! each database must equal its twin there, without the unanswered call or with all of it.

use std::thread::{scope, sleep};
use std::time::Duration;

use fastrand::Rng;
use palomino_testkit::TestServer;

use crate::process::{Caller, Process, command};
use crate::{join, sized};

const LEAVES: usize = 24;

struct Client {
    database: String,
    random: Rng,
    twin: Caller,
    unanswered: Option<String>,
    acknowledged: usize,
}

#[test]
fn kills_lose_no_acknowledged_change_and_leave_no_half_call() {
    let (folder, twin) = (tempfile::tempdir().unwrap(), TestServer::start().unwrap());
    let args = |sync| ["--data-dir", folder.path().to_str().unwrap(), "--sync", sync];
    let (mut random, mut server) = (Rng::with_seed(5), Process::start(&args("always")));
    let mut clients = [1, 2, 3, 4].map(|seed| {
        let database = format!("D{seed}");
        let twin = Caller::new(twin.address(), &database);
        let random = Rng::with_seed(seed);
        Client { database, random, twin, unanswered: None, acknowledged: 0 }
    });
    for client in &mut clients {
        set_up(&mut client.twin, &client.database);
        set_up(&mut Caller::new(server.address, &client.database), &client.database);
    }
    let mut completed = 0;
    for _ in 0..sized(8, 200) {
        scope(|scope| {
            for client in &mut clients {
                let caller = Caller::new(server.address, &client.database);
                scope.spawn(|| client.change_until_killed(caller));
            }
            sleep(Duration::from_micros(random.u64(..200_000)));
            server.child.kill().unwrap();
        });
        drop(server);
        let args = args(if random.bool() { "always" } else { "os" });
        if random.bool() {
            let mut recovering = command("", &args).spawn().unwrap();
            sleep(Duration::from_micros(random.u64(..20_000)));
            recovering.kill().and_then(|()| recovering.wait()).unwrap();
        }
        server = Process::start(&args);
        for client in &mut clients {
            completed += usize::from(client.compare(&server));
        }
    }
    let acknowledged: usize = clients.iter().map(|client| client.acknowledged).sum();
    println!("{acknowledged} calls acknowledged; {completed} unanswered ones were there whole");
}

fn set_up(caller: &mut Caller, database: &str) {
    caller.run(&[&format!("/database/create?new_name={database}")]);
    caller.flat_dimension(LEAVES);
    caller.run(&[
        "/element/create?new_name=note&type=2",
        "/cube/create?new_name=C&name_dimensions=X,X",
    ]);
}

impl Client {
    fn change_until_killed(&mut self, mut caller: Caller) {
        let mut answered = Vec::new();
        self.unanswered = loop {
            let request = request(&mut self.random);
            match caller.call(&request) {
                Ok(reply) => answered.push((request, reply.status())),
                Err(_) => break Some(request),
            }
        };
        for (request, status) in answered {
            assert_eq!(self.twin.call(&request).unwrap().status(), status, "{request}");
            self.acknowledged += usize::from(status == 200);
        }
    }

    /// Returns whether the unanswered call has taken effect.
    fn compare(&mut self, server: &Process) -> bool {
        let found = state(&mut Caller::new(server.address, &self.database));
        if found == state(&mut self.twin) {
            return false;
        }
        let request = self.unanswered.take().unwrap();
        self.twin.call(&request).unwrap();
        assert_eq!(found, state(&mut self.twin), "with or without {request}");
        true
    }
}

fn request(random: &mut Rng) -> String {
    let (leaf, extra, value) = (random.usize(..LEAVES), random.usize(..6), random.u32(1..1000));
    match random.u32(..40) {
        0..8 => {
            let count = random.usize(1..200);
            let path = |_| format!("{},{}", random.usize(..LEAVES), random.usize(..LEAVES));
            let (paths, values) = (join(count, ":", path), join(count, ":", |nth| nth.to_string()));
            format!("/cell/replace_bulk?paths={paths}&values={values}&add=1")
        }
        8..12 => format!("/cell/replace?name_path=all,all&value={value}"),
        12..15 => format!("/cell/replace?name_path=e{leaf},all&value={value}&splash=2"),
        15..17 => format!("/cell/replace?name_path=note,e{leaf}&value=text{value}"),
        17 => format!("/cell/copy?name_path=e{extra},all&name_path_to=e{leaf},all"),
        18 => format!("/cube/clear?name_area=e{leaf},*"),
        19..22 => format!("/element/create_bulk?name_elements=n{extra},m{extra}&type=1"),
        22..25 => format!("/element/append?name_element=all&name_children=n{extra}&weights=2"),
        25..27 => format!("/element/destroy_bulk?name_elements=n{extra},m{extra}"),
        27 => format!("/element/move?name_element=e{leaf}&position={extra}"),
        28 => format!("/dimension/create?new_name=Y{extra}"),
        29 => format!("/dimension/destroy?name_dimension=Y{extra}"),
        30 => format!("/cube/create?new_name=K{extra}&name_dimensions=X"),
        31 => format!("/cube/destroy?name_cube=K{extra}"),
        32 => format!("/rule/create?name_cube=K0&definition=['n{extra}']={value}"),
        33 => format!("/cube/lock?name_cube=K1&name_area=e{leaf}"),
        34..36 => format!("/cell/replace?name_cube=K1&name_path=all&value={value}"),
        36 => format!("/cube/rollback?name_cube=K1&lock={}", extra % 2),
        // These take snapshots, so that kills fall within those too.
        _ => "/cube/save".into(),
    }
}

/// All that the calls change, as fields. Tokens, times and what is saved are left out.
fn state(caller: &mut Caller) -> Vec<String> {
    let mut rows = Vec::new();
    for (read, fields) in [
        ("/database/dimensions", 6),
        ("/database/cubes", 6),
        ("/dimension/elements", usize::MAX),
        ("/cell/export?base_only=1&blocksize=100000", usize::MAX),
        ("/cube/rules?name_cube=K0", 2),
        ("/cube/locks?name_cube=K1", usize::MAX),
        ("/cell/export?name_cube=K1", usize::MAX),
    ] {
        let body = caller.call(read).unwrap().body;
        rows.extend(body.lines().map(|row| row.split_inclusive(';').take(fields).collect()));
    }
    rows
}
