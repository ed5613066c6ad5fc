//! Many connections read, splash and edit one cube at once.
//!
//! Every write treats the versions `a` and `b` alike within one call, so they differ only for a
//! reader who sees half of it.

use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::process::{Caller, Process};
use crate::sized;

const CONNECTIONS: u64 = 200;

#[test]
fn many_connections_see_only_consistent_totals_and_memory_stays_flat() {
    let (folder, leaves) = (tempfile::tempdir().unwrap(), sized(8, 150));
    let server = Process::start(&["--data-dir", folder.path().to_str().unwrap()]);
    let mut caller = server.caller();
    caller.run(&["/database/create?new_name=D"]);
    caller.flat_dimension(leaves);
    caller.run(&[
        "/dimension/create?new_name=V",
        "/element/create_bulk?name_dimension=V&name_elements=a,b&type=1",
        "/cube/create?new_name=C&name_dimensions=V,X,X",
        "/cell/replace_bulk?name_paths=a,all,all:b,all,all&values=1:1&splash=3",
    ]);
    let callers: Vec<_> = (0..CONNECTIONS).map(|seed| (seed, server.caller())).collect();
    let (began, length) = (Instant::now(), Duration::from_secs(sized(2, 300)));
    let (calls, memory): (usize, Vec<_>) = scope(|scope| {
        let work = |(seed, mut caller)| {
            scope.spawn(move || {
                let mut random = Rng::with_seed(seed);
                let turns = std::iter::repeat_with(|| turn(&mut caller, &mut random, seed, leaves));
                turns.take_while(|()| began.elapsed() < length).count()
            })
        };
        let workers: Vec<_> = callers.into_iter().map(work).collect();
        let sample = |_| {
            sleep(length / 16);
            server.memory("VmRSS") >> 10
        };
        let memory = (0..15).map(sample).collect();
        (workers.into_iter().map(|worker| worker.join().unwrap()).sum(), memory)
    });
    println!("{calls} turns; resident MiB: {memory:?}");
    let most = |samples: &[usize]| samples.iter().copied().max().unwrap();
    // A short run never gets past filling its caches.
    assert!(most(&memory[10..]) <= most(&memory[..10]) + sized(500, 20));
}

fn turn(caller: &mut Caller, random: &mut Rng, own: u64, leaves: usize) {
    let (leaf, value) = (random.usize(..leaves), random.u32(1000..100_000));
    let mut write = |row: &str, mode: &str| {
        let paths = format!("a,{row},all:b,{row},all");
        caller
            .rows(&format!("/cell/replace_bulk?name_paths={paths}&values={value}:{value}&{mode}"));
    };
    match random.u32(..10) {
        0 => write("all", "splash=1"),
        1 => write(&format!("e{leaf}"), "splash=2"),
        2 => write(&format!("e{leaf}"), "splash=3"),
        3 => caller.run(&[
            &format!("/element/create?new_name=n{own}&type=1"),
            &format!("/element/append?name_element=all&name_children=n{own}"),
            &format!("/cell/replace_bulk?name_paths=a,n{own},all:b,n{own},all&values=9:9"),
            &format!("/element/destroy?name_element=n{own}"),
        ]),
        _ => check_totals(caller),
    }
}

/// In each version the total is the sum of the rows that belong to it, and the versions agree.
fn check_totals(caller: &mut Caller) {
    let rows = caller.rows("/cell/area?name_area=a:b,*,all");
    let value = |row: &str| row.split(';').nth(2).unwrap().parse().unwrap_or(0.0);
    let values: Vec<f64> = rows.lines().map(value).collect();
    let close = |one: f64, other: f64| (one - other).abs() <= 1e-9 * one.abs().max(1.0);
    assert!(values.chunks(2).all(|pair| close(pair[0], pair[1])), "{rows}");
    let of_a = values.iter().step_by(2);
    let total = of_a.clone().copied().fold(0.0, f64::max);
    assert!(total > 0.0 && close(of_a.sum::<f64>() - total, total), "{rows}");
}
