//! The client crate against an embedded server, over loopback, on a million cells.
#![allow(clippy::unwrap_used, reason = "a benchmark that cannot be set up should stop")]

#[allow(dead_code, reason = "the engine's benchmarks use the rest")]
mod sales;

use std::io::{Cursor, Write};
use std::sync::Arc;

use criterion::Criterion;
use palomino_testkit::TestServer;
use palomino_testkit::client::load::cube::LoadOptions;
use palomino_testkit::client::table::Source;
use palomino_testkit::client::{ExportOptions, Rule, load_cube};
use sales::{CELLS, SHAPE, Sales};

fn csv() -> Arc<[u8]> {
    let (mut text, mut random) =
        (b"D0,D1,D2,D3,D4,D5,Value\n".to_vec(), fastrand::Rng::with_seed(1));
    for _ in 0..CELLS {
        for levels in SHAPE {
            write!(text, "Element {},", random.u32(..levels[0])).unwrap();
        }
        writeln!(text, "{}", f64::from(random.u32(1..1_000_000)) / 100.0).unwrap();
    }
    text.into()
}

fn main() {
    let (empty, server, csv) = (Sales::new(SHAPE), TestServer::start().unwrap(), csv());
    server.server().replace_model(&empty.model).unwrap();
    let cube = server.client().unwrap().database("Bench").unwrap().cube("Sales").unwrap();
    let load = || {
        let (rows, options) =
            (Cursor::new(csv.clone()), LoadOptions { clear: true, ..Default::default() });
        load_cube(&cube, Source::reader("rows", rows), &options, &()).unwrap()
    };
    assert_eq!(load().written, CELLS as u64);

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("client");
    let (base, mut top) = ([[17, 40, 3, 2, 1, 0]], empty.top());
    group.bench_function("read a cell", |bencher| bencher.iter(|| cube.values(&base).unwrap()));
    group.bench_function("grand total", |bencher| bencher.iter(|| cube.values(&[&top]).unwrap()));
    group.sample_size(10);
    group.bench_function("load CSV", |bencher| bencher.iter(load));
    group.bench_function("export", |bencher| {
        bencher.iter(|| cube.export(&ExportOptions::default(), |_, _| Ok(())).unwrap());
    });
    cube.add_rule(&Rule::new("['D5':'Element 4'] = B:['D5':'Element 1'] * ['D5':'Element 2']"))
        .unwrap();
    top[5] = 4;
    group.bench_function("rule total", |bencher| bencher.iter(|| cube.values(&[&top]).unwrap()));
    group.finish();
    criterion.final_summary();
}
