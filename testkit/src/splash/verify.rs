//! Holding any server to the exact model.

use std::collections::BTreeSet;
use std::fmt::Write;

use palomino_client::{Cell, Client, Error, ErrorCode, ObjectType, Result};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::requests::{on_cube, paths, send};
use super::{Case, Cube, Path, cases, smaller};
use crate::scratch::Scratch;

/// How far a value may be off, as a share of the terms that it is made of.
const TOLERANCE: f64 = 1e-8;

/// A case in which a server and the model differ, made as small as it can be.
#[derive(Clone, Debug)]
pub struct Failure {
    /// How many cases passed before it.
    pub passed: u32,
    /// The cube and the call.
    pub case: Case,
    /// How they differ.
    pub reason: String,
    /// A transcript that the server fails.
    pub transcript: String,
}

/// How the server differs, and the lines of a transcript that show it, after the cube is created.
struct Deviation {
    reason: String,
    lines: String,
}

/// Makes random calls on random cubes, in a database of its own that it then deletes. Each call must
/// end as the model says, and leave the model's values in all base cells and in the written totals.
///
/// The same seed gives the same cases. `progress` hears of each case that passes.
pub fn verify(
    client: &Client,
    count: u32,
    seed: u64,
    mut progress: impl FnMut(u32),
) -> Result<Option<Failure>> {
    let scratch = Scratch::random(client, "verify-splash", ObjectType::Normal)?;
    let check = |case: &Case| check(client, &scratch.database.name, case);
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let strategy = cases();
    for passed in 0..count {
        let tree = strategy.new_tree(&mut runner).map_err(|it| Error::Refused(it.to_string()))?;
        let mut case = tree.current();
        let Some(mut deviation) = check(&case)? else {
            progress(passed + 1);
            continue;
        };
        'shrinking: loop {
            for candidate in smaller::than(&case) {
                // A server that has died can show nothing smaller.
                let Ok(found) = check(&candidate) else { break 'shrinking };
                if let Some(found) = found {
                    (case, deviation) = (candidate, found);
                    continue 'shrinking;
                }
            }
            break;
        }
        let transcript = transcript(&scratch.database.name, &case, &deviation);
        return Ok(Some(Failure { passed, case, reason: deviation.reason, transcript }));
    }
    Ok(None)
}

fn check(client: &Client, database: &str, case: &Case) -> Result<Option<Deviation>> {
    for request in case.cube.creation(database) {
        send(client, &request)?.into_result()?;
    }
    let outcome = match send(client, &case.call.request(database)) {
        Err(error @ Error::NoReply { .. }) => Err(error),
        reply => Ok(reply?.into_result().err()),
    };
    let wanted = case.cube.apply(&case.call);
    let mut lines = format!("> {}\n", case.call.request(database));
    let _ = match wanted {
        Ok(_) => writeln!(lines, "< 200\n| 1;"),
        Err(code) => writeln!(lines, "< 400\n| {};...", code.number()),
    };
    let refusal = match outcome {
        Err(error) => return Ok(Some(Deviation { reason: error.to_string(), lines })),
        Ok(Some(error)) if error.code() == Some(ErrorCode::NotImplemented) => {
            let advice =
                "the cases hold calls that Palo gets wrong, so the server must not be strict";
            return Err(Error::Refused(format!("{advice}: {error}")));
        }
        Ok(refusal) => refusal,
    };
    let reason = if refusal.as_ref().and_then(Error::code) == wanted.as_ref().err().copied() {
        compare(client, database, case, wanted.as_ref().unwrap_or(&case.cube), &mut lines)?
    } else {
        let wanted =
            wanted.map_or_else(|code| format!("error {}", code.number()), |_| "success".into());
        let got = refusal.map_or("succeeds".to_owned(), |error| format!("fails: {error}"));
        Some(format!("the model gives {wanted}, but the call {got}"))
    };
    for request in case.cube.destruction(database) {
        send(client, &request)?.into_result()?;
    }
    Ok(reason.map(|reason| Deviation { reason, lines }))
}

/// Reads every base cell and the written totals, and adds the first that is wrong to `lines`.
fn compare(
    client: &Client,
    database: &str,
    case: &Case,
    wanted: &Cube,
    lines: &mut String,
) -> Result<Option<String>> {
    let extend = |paths: Vec<Path>, dimension: &super::Hierarchy| {
        let longer = |start| (0..dimension.leaves).map(move |id| [start, &[id][..]].concat());
        paths.iter().flat_map(|start| longer(&start[..])).collect()
    };
    let mut cells = wanted.dimensions().iter().fold(vec![Vec::new()], extend);
    let totals = case.call.writes.iter().map(|(path, _)| path).filter(|it| !wanted.is_base(it));
    cells.extend(totals.cloned().collect::<BTreeSet<_>>());
    let read =
        |cells: &[Path]| on_cube("/cell/values", database, &format!("paths={}", paths(cells)));
    let reply = send(client, &read(&cells))?.into_result()?;
    let (mut rows, stored) = (reply.rows(), wanted.cells());
    for path in cells {
        let got = rows.next().map(|mut row| Cell::read(&mut row)).transpose()?;
        let (value, terms) = if wanted.is_base(&path) {
            let value = stored.get(&path).copied();
            (value, value.map_or(0.0, f64::abs))
        } else {
            let term = |(cell, weight): (Path, f64)| Some((stored.get(&cell)? * weight).abs());
            (wanted.value(&path), wanted.area(&path).into_iter().filter_map(term).sum())
        };
        let number =
            if got == Some(Cell::Empty) { Some(0.0) } else { got.as_ref().and_then(Cell::number) };
        if number.is_some_and(|it| (it - value.unwrap_or(0.0)).abs() <= TOLERANCE * terms.max(1.0))
        {
            continue;
        }
        let row = value.map_or("1;0;;".to_owned(), |value| format!("1;1;{value};"));
        let _ = writeln!(lines, "> {}\n< 200\n| {row}", read(std::slice::from_ref(&path)));
        let shown = |value: Option<f64>| value.map_or("empty".to_owned(), |it| it.to_string());
        let got = match got {
            Some(Cell::Empty) => shown(None),
            Some(Cell::Number(number)) => shown(Some(number)),
            other => format!("{other:?}"),
        };
        return Ok(Some(format!(
            "cell {} is {got}, but {} in the model",
            paths([&path]),
            shown(value)
        )));
    }
    Ok(None)
}

fn transcript(database: &str, case: &Case, Deviation { reason, lines }: &Deviation) -> String {
    let mut text = format!("# After the write, {}.\n", reason.replace('\n', " "));
    let _ = writeln!(text, "> /database/create?new_name={database}\n< 200\n| ...");
    for request in case.cube.creation(database) {
        let _ = writeln!(text, "> {request}");
    }
    let _ = writeln!(text, "{lines}> /database/destroy?name_database={database}");
    text
}
