//! Loads through a connection that fails.

use std::path::Path;
use std::time::Duration;

use palomino_client::load::cube::{Action, CheckOptions, LoadOptions};
use palomino_client::{Client, Cube, SplashMode};

use crate::proxy::{Fate, Proxy, WRITE};
use crate::scratch::Scratch;
use crate::support::{adding, cells, fails, load, number, size};

/// Six rows of which each adds to one of three cells.
const ROWS: &str = "Regions,Measures,Value\nItaly,Units,1\nFrance,Units,10\nMars,Units,5\n\
                    Italy,Units,100\nGermany,Units,1000\nItaly,Units,0.5\n";
const SUMS: [&str; 3] = ["Germany,Units,1000", "France,Units,10", "Italy,Units,101.5"];

fn second_write(scratch: &Scratch, fate: Fate) -> Proxy {
    Proxy::start(
        &scratch.url,
        move |path, nth| if (path, nth) == (WRITE, 2) { fate } else { Fate::Pass },
    )
}

fn checkpointed(folder: &Path) -> LoadOptions {
    let check = CheckOptions { rejects: Some(folder.join("rejects.csv")), ..Default::default() };
    LoadOptions { checkpoint: Some(folder.join("state")), commit_size: size(2), check, ..adding() }
}

/// Runs a load whose connection is gone for good once its second write has met `fate`.
fn break_off(scratch: &Scratch, cube: &Cube, fate: Fate, text: &str, options: &LoadOptions) {
    let down = std::sync::atomic::AtomicBool::new(false);
    let proxy = Proxy::start(&scratch.url, move |path, nth| {
        let is_last = (path, nth) == (WRITE, 2);
        match (down.fetch_or(is_last, std::sync::atomic::Ordering::SeqCst), is_last) {
            (true, _) => Fate::LoseRequest,
            (_, true) => fate,
            _ => Fate::Pass,
        }
    });
    let client =
        Client::builder(&proxy.url).retry_for(Duration::from_millis(30)).connect().unwrap();
    let cube = client.database(&scratch.database.name).unwrap().cube(&cube.name).unwrap();
    fails(load(&cube, text, options), &["may or may not be written"]);
}

#[test]
fn an_expired_session_costs_one_login() {
    let scratch = Scratch::new();
    let proxy = second_write(&scratch, Fate::Expire);
    let cube = scratch.through(&proxy, &scratch.sales());
    load(&cube, ROWS, &LoadOptions { commit_size: size(2), ..adding() }).unwrap();
    assert_eq!(proxy.count("/server/login"), 2);
    assert_eq!(cells(&cube), SUMS);
}

#[test]
fn an_addition_lands_once_whatever_is_lost() {
    let scratch = Scratch::new();
    let direct = scratch.sales();
    let late = Duration::from_millis(600);
    for fate in [Fate::LoseRequest, Fate::LoseReply, Fate::Linger(late)] {
        for connections in [1, 3] {
            let cube = scratch.through(&second_write(&scratch, fate), &direct);
            let options = LoadOptions {
                commit_size: size(2),
                connections: size(connections),
                clear: true,
                ..adding()
            };
            assert_eq!(load(&cube, ROWS, &options).unwrap().0.written, 5);
            if fate == Fate::Linger(late) {
                std::thread::sleep(late);
            }
            assert_eq!(cells(&direct), SUMS);
        }
    }
}

#[test]
fn a_splash_that_leaves_its_total_alone_also_lands_once() {
    let scratch = Scratch::new();
    let direct = scratch.sales();
    for fate in [Fate::LoseRequest, Fate::LoseReply] {
        let cube = scratch.through(&second_write(&scratch, fate), &direct);
        let options = LoadOptions { splash: SplashMode::Add, clear: true, ..Default::default() };
        load(&cube, "Regions,Measures,Value\nGap,Units,1\nGap,Units,2\n", &options).unwrap();
        assert_eq!(cells(&direct), ["Germany,Units,3", "France,Units,3"]);
    }
}

#[test]
fn a_value_too_small_to_see_is_never_guessed_at() {
    let scratch = Scratch::new();
    let cube = scratch.through(&second_write(&scratch, Fate::LoseReply), &scratch.sales());
    let text = "Regions,Measures,Value\nItaly,Units,4e15\nItaly,Units,1\n";
    fails(
        load(&cube, text, &LoadOptions { commit_size: size(1), ..adding() }),
        &["lines 3 to 3", "too small"],
    );
}

#[test]
fn a_checkpoint_resumes_exactly_and_then_adds_nothing() {
    for fate in [Fate::LoseRequest, Fate::LoseReply] {
        let (scratch, folder) = (Scratch::new(), tempfile::tempdir().unwrap());
        let (cube, options) =
            (scratch.sales(), LoadOptions { clear: true, ..checkpointed(folder.path()) });
        break_off(&scratch, &cube, fate, ROWS, &options);
        for resumed in [2, 6] {
            let other_sizes =
                LoadOptions { commit_size: size(5), connections: size(2), ..options.clone() };
            let (summary, _) = load(&cube, ROWS, &other_sizes).unwrap();
            assert_eq!((summary.resumed, summary.written, summary.rejected), (resumed, 5, 1));
            assert_eq!(cells(&cube), SUMS);
            let rejects = std::fs::read_to_string(folder.path().join("rejects.csv")).unwrap();
            assert_eq!(rejects, "Regions,Measures,Value,errorMessage\nMars,Units,5,Regions:Mars\n");
        }
    }
}

#[test]
fn a_resumed_insert_does_not_reject_its_own_rows() {
    let (scratch, folder) = (Scratch::new(), tempfile::tempdir().unwrap());
    let options = LoadOptions { action: Action::Insert, add: false, ..checkpointed(folder.path()) };
    let text =
        "Regions,Measures,Value\nItaly,Units,1\nItaly,Price,2\nFrance,Units,3\nItaly,Units,4\n";
    let cube = scratch.sales();
    break_off(&scratch, &cube, Fate::LoseReply, text, &options);
    let (summary, rejects) = load(&cube, text, &options).unwrap();
    assert!(
        summary.written == 3 && rejects.len() == 1 && rejects[0].starts_with("line 5"),
        "{rejects:?}"
    );
}

#[test]
fn a_checkpoint_refuses_another_writer_file_or_load() {
    let (scratch, folder) = (Scratch::new(), tempfile::tempdir().unwrap());
    let (cube, options) = (scratch.sales(), checkpointed(folder.path()));
    break_off(&scratch, &cube, Fate::LoseReply, ROWS, &options);
    fails(load(&cube, &ROWS.replace(",10\n", ",11\n"), &options), &["does not begin with"]);
    fails(load(&cube, ROWS, &LoadOptions { add: false, ..options.clone() }), &["other options"]);
    cube.set(&["Italy", "Units"], 7.0).unwrap();
    fails(load(&cube, ROWS, &options), &["another writer"]);
    assert_eq!(number(&cube, &["Germany", "Units"]), 0.0);

    std::fs::write(folder.path().join("state"), "my notes").unwrap();
    fails(load(&cube, ROWS, &options), &["not a checkpoint"]);
}

#[test]
fn a_checkpoint_does_not_vouch_for_a_cube_that_was_cleared() {
    for (add, is_broken_off) in [(true, true), (false, true), (true, false), (false, false)] {
        let (scratch, folder) = (Scratch::new(), tempfile::tempdir().unwrap());
        let (cube, options) = (scratch.sales(), LoadOptions { add, ..checkpointed(folder.path()) });
        if is_broken_off {
            break_off(&scratch, &cube, Fate::LoseRequest, ROWS, &options);
        } else {
            load(&cube, ROWS, &options).unwrap();
        }
        cube.clear().unwrap();
        fails(load(&cube, ROWS, &options), &["no longer holds", "delete the checkpoint"]);
    }
}

#[test]
fn a_resumed_load_may_have_emptied_its_own_cells() {
    let (scratch, folder) = (Scratch::new(), tempfile::tempdir().unwrap());
    let options = LoadOptions { commit_size: size(1), ..checkpointed(folder.path()) };
    let (cube, text) = (scratch.sales(), "Italy,Units,1\nItaly,Units,-1\nFrance,Units,3\n");
    break_off(&scratch, &cube, Fate::LoseReply, text, &options);
    load(&cube, text, &options).unwrap();
    assert_eq!(cells(&cube), ["France,Units,3"]);
}

#[test]
fn the_row_that_stopped_a_load_can_be_mended_before_it_resumes() {
    let (scratch, folder) = (Scratch::new(), tempfile::tempdir().unwrap());
    let (cube, options) =
        (scratch.sales(), LoadOptions { die_on_error: true, ..checkpointed(folder.path()) });
    fails(load(&cube, ROWS, &options), &["line 4", "--die-on-error"]);
    let (summary, _) = load(&cube, &ROWS.replace("Mars", "France"), &options).unwrap();
    assert_eq!(
        (summary.written, summary.rejected, number(&cube, &["France", "Units"])),
        (6, 0, 15.0)
    );
}
