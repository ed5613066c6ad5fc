//! Loading, aggregation, splashing and export in the engine, on a million cells.
#![allow(clippy::unwrap_used, reason = "a benchmark that cannot be set up should stop")]

mod sales;

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use palomino_engine::{Area, Export, Writes};
use palomino_protocol::{RowWriter, SplashMode, number};
use sales::{CELLS, Sales};

fn load(criterion: &mut Criterion, empty: &Sales) {
    let batches = empty.random_batches();
    let mut group = criterion.benchmark_group("load");
    group.sample_size(10).throughput(Throughput::Elements(CELLS as u64));
    group.bench_function("cells", |bencher| bencher.iter(|| empty.with_all(&batches)));
    group.throughput(Throughput::Elements(102_041));
    group.bench_function("elements", |bencher| {
        bencher.iter(|| Sales::new(&[&[100_000, 2000, 40, 1]]));
    });
}

fn read(criterion: &mut Criterion, sales: &Sales) {
    let (reader, top) = (sales.reader(), sales.top());
    let mut report: Area = top.iter().map(|&id| vec![id]).collect();
    (report[0], report[2]) = ((4000..=top[0]).collect(), (0..=top[2]).collect());
    let slice = [top[0], 1003, top[2], 2, top[4], 1];
    let mut group = criterion.benchmark_group("read");
    group.bench_function("base cell", |bencher| {
        bencher.iter(|| reader.cell(black_box(&[17, 40, 3, 2, 1, 0])));
    });
    group.bench_function("grand total", |bencher| bencher.iter(|| reader.cell(&top)));
    group.bench_function("slice", |bencher| bencher.iter(|| reader.cell(&slice)));
    group.bench_function("report", |bencher| bencher.iter(|| reader.area(&report, |_, _| Ok(()))));
    group.bench_function("export", |bencher| {
        bencher
            .iter(|| reader.export(&Export::default(), |path, cell| drop(black_box((path, cell)))));
    });
}

fn splash(criterion: &mut Criterion, sales: &Sales) {
    let top = sales.top();
    let mut group = criterion.benchmark_group("splash");
    let scale = Writes::one(&top, 1e9);
    group.bench_function("scale everything", |bencher| {
        bencher.iter(|| sales.with(scale.clone().into()));
    });
    for splash in [SplashMode::Set, SplashMode::Add] {
        let fill = Writes { splash, ..Writes::one(&[4000, top[1], top[2], 4, 2, 0], 2.5) };
        group.bench_function(format!("{splash:?} 240,000 cells"), |bencher| {
            bencher.iter(|| sales.with(fill.clone().into()));
        });
    }
}

fn numbers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("number");
    group.bench_function("parse", |bencher| bencher.iter(|| number::parse(black_box(b"8476.25"))));
    group.bench_function("print 1000", |bencher| {
        bencher
            .iter(|| RowWriter::new().numbers((0..1000).map(|nth| f64::from(nth) * 13.37)).end());
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let empty = Sales::new(sales::SHAPE);
    let filled = empty.with_all(&empty.random_batches());
    load(&mut criterion, &empty);
    read(&mut criterion, &filled);
    splash(&mut criterion, &filled);
    numbers(&mut criterion);
    criterion.final_summary();
}
