//! What a test pays for a server of its own, and for going back to a million cells.
#![allow(clippy::unwrap_used, reason = "a benchmark that cannot be set up should stop")]

#[allow(dead_code, reason = "the engine's benchmarks use the rest")]
mod sales;

use std::time::{Duration, Instant};

use criterion::{BatchSize, Criterion};
use palomino_engine::Writes;
use palomino_testkit::client::Client;
use palomino_testkit::control::Remote;
use palomino_testkit::wire::Wire;
use palomino_testkit::{Model, TestServer};
use sales::{SHAPE, Sales};

fn start(criterion: &mut Criterion) {
    let shop = Model::new("Shop")
        .dimension("Region")
        .total("Europe", ["France", "Spain"])
        .cube("Plan", ["Region"])
        .cell(["Europe"], 40.0);
    let mut group = criterion.benchmark_group("start");
    group.bench_function("empty, to its first reply", |bencher| {
        let start = |()| {
            let server = TestServer::start().unwrap();
            assert_eq!(
                Wire::open(server.address()).unwrap().get("/server/info").unwrap().status(),
                200
            );
            server
        };
        bencher.iter_batched(|| (), start, BatchSize::PerIteration);
    });
    group.bench_function("with a small model", |bencher| {
        bencher.iter_batched(|| (), |()| shop.start().unwrap(), BatchSize::PerIteration);
    });
}

/// Before each restore a splash changes every cell, so that nothing is shared with the snapshot.
fn restore(criterion: &mut Criterion) {
    let empty = Sales::new(SHAPE);
    let (sales, server) = (empty.with_all(&empty.random_batches()), TestServer::start().unwrap());
    server.server().replace_model(&sales.model).unwrap();
    assert!(server.control().snapshot("loaded").unwrap().cells > 999_000);
    let remote = Remote::connect(Client::builder(&server.url()), "admin", "admin").unwrap();
    let time = |rounds: u64, restore: &dyn Fn()| -> Duration {
        let round = |_| {
            let changed = sales.with(Writes::one(&sales.top(), 1e9).into());
            server.server().replace_model(&changed.model).unwrap();
            drop(changed);
            let start = Instant::now();
            restore();
            start.elapsed()
        };
        (0..rounds).map(round).sum()
    };
    let mut group = criterion.benchmark_group("restore a million cells");
    group.sample_size(20).warm_up_time(Duration::from_secs(1));
    group.bench_function("in process", |bencher| {
        bencher.iter_custom(|rounds| time(rounds, &|| server.control().restore("loaded").unwrap()));
    });
    group.bench_function("over HTTP, with a login", |bencher| {
        bencher.iter_custom(|rounds| time(rounds, &|| remote.restore("loaded").unwrap()));
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    start(&mut criterion);
    restore(&mut criterion);
    criterion.final_summary();
}
