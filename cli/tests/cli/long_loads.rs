//! Loads that are killed, and pipes that stay open.

use std::fmt::Write as _;
use std::io::Write;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::proxy::{Fate, Proxy, WRITE};
use crate::shell::{Shell, finish};

const KILLS: u64 = 20;

/// `PALOMINO_TEST_ROWS` sets the size.
#[test]
fn an_adding_load_that_is_killed_twenty_times_ends_on_the_exact_total() {
    let rows: usize = std::env::var("PALOMINO_TEST_ROWS").map_or(30_000, |it| it.parse().unwrap());
    let shell = Shell::new();
    let (mut facts, mut sums) = ("X,Y,Value\n".to_owned(), std::collections::BTreeMap::new());
    for row in 0..rows {
        let (x, y, value) = (row % 97, row * 7 % 53, row % 11 + 1);
        writeln!(facts, "x{x},y{y},{value}.25").unwrap();
        *sums.entry(format!("x{x},y{y}")).or_insert(0.0) += value as f64 + 0.25;
    }
    shell.write("facts.csv", facts);
    shell.ok("dimension load DB X facts.csv --column X");
    shell.ok("dimension load DB Y facts.csv --column Y");
    shell.ok("cube create DB C X Y");

    let (wrote, writes) = mpsc::channel();
    let proxy = Proxy::start(&shell.scratch.url, move |path, nth| {
        if path == WRITE {
            let _ = wrote.send(());
        }
        match (path, nth % 7, nth % 31) {
            (WRITE, 3, _) | ("/cell/values", 5, _) => Fate::LoseReply,
            (WRITE, _, 9) => Fate::LoseRequest,
            _ => Fate::Pass,
        }
    });
    let load = format!(
        "cube load DB C facts.csv --add --checkpoint state --commit-size {} --url {}",
        rows / 120,
        proxy.url
    );
    for kill in 0..KILLS {
        let line = format!("{load} --connections {}", kill % 3 + 1);
        let mut child = shell.command(&line).stderr(Stdio::null()).spawn().unwrap();
        writes.try_iter().for_each(drop);
        for _ in 0..=kill % 4 {
            writes.recv_timeout(Duration::from_mins(1)).unwrap();
        }
        std::thread::sleep(Duration::from_micros(kill % 5 * 400));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "the load ended before kill {kill}");
    }
    finish(&mut shell.command(&load)).expect(0, &[&format!("{rows} written"), "done before"]);
    let export = shell.ok("cube export DB C");
    let cells = export.lines().skip(1).map(|line| line.rsplit_once(',').unwrap());
    assert!(sums == cells.map(|(cell, sum)| (cell.to_owned(), sum.parse().unwrap())).collect());
}

#[test]
fn rows_from_an_open_pipe_arrive_before_it_closes() {
    let shell = Shell::with_small_cube();
    let mut command = shell.command("cube load DB C - --add");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    for (rows, total) in [("D,Value\nA,1\n", "1\n"), ("B,2\n", "3\n")] {
        pipe.write_all(rows.as_bytes()).unwrap();
        let start = Instant::now();
        while shell.ok("cell get DB C All") != total {
            assert!(start.elapsed() < Duration::from_secs(30), "the rows never arrived");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    drop(pipe);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_rate_limit_holds_rows_back() {
    let shell = Shell::with_small_cube();
    shell.write("facts.csv", format!("D,Value\n{}", "A,1\n".repeat(50)));
    let start = Instant::now();
    shell.ok("cube load DB C facts.csv --add --rate-limit 100");
    assert!(start.elapsed() >= Duration::from_millis(500));
    assert_eq!(shell.number("C A"), 50.0);
}
