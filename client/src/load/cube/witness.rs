//! Telling whether a write was applied when its reply is lost.
//!
//! Palo applies a request whole or not at all. So a few of its cells, read before it is sent, show
//! afterwards which of the two happened, as long as nobody else writes to them.

use std::time::Duration;

use foldhash::HashMap;
use palomino_protocol::{ElementId, Value};
use serde::{Deserialize, Serialize};

use super::axis::Kind;
use super::batch::Batch;
use crate::error::refuse;
use crate::{Cube, Elements, Error, Result, WriteOptions};

/// How long a request that the server had just accepted may take to reach its write lock.
const GRACE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Witness {
    path: Vec<ElementId>,
    before: f64,
    /// What the request makes of it and how exact that is, unless a splash decides.
    after: Option<(f64, f64)>,
}

/// A request that is about to go out, and what will settle its fate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Attempt {
    pub(super) session: String,
    /// The first and last line of its rows.
    pub(super) lines: (u64, u64),
    /// None are needed if the request does no harm when it arrives twice.
    pub(super) witnesses: Vec<Witness>,
    /// One of its base cells, if it has a numeric one.
    pub(super) base_cell: Option<Vec<ElementId>>,
}

/// Up to `most` of the cells that an adding request changes.
pub(super) fn of_sums(
    cube: &Cube,
    batch: &Batch,
    items: &[usize],
    most: usize,
) -> Result<Vec<Witness>> {
    #[derive(Default)]
    struct Sum {
        net: f64,
        gross: f64,
        terms: f64,
    }
    let mut sums: HashMap<&[ElementId], Sum> = HashMap::default();
    let mut all_seen = true;
    for &item in items.iter().filter(|&&item| batch.items[item].number != 0.0) {
        let (path, number) = (batch.path(item), batch.items[item].number);
        if sums.len() < most {
            sums.entry(path).or_default();
        }
        match sums.get_mut(path) {
            Some(sum) => {
                *sum = Sum {
                    net: sum.net + number,
                    gross: sum.gross + number.abs(),
                    terms: sum.terms + 1.0,
                };
            }
            None => all_seen = false,
        }
    }
    if sums.values().all(|sum| sum.net == 0.0) {
        // Bookings that cancel out prove nothing, and do no harm twice.
        return if all_seen { Ok(Vec::new()) } else { of_sums(cube, batch, items, usize::MAX) };
    }
    let sums: Vec<_> = sums.into_iter().collect();
    let before = read(cube, sums.iter().map(|(path, _)| *path))?;
    let witness = |((path, sum), before): ((&[ElementId], Sum), f64)| {
        // The server prints 15 digits, and each addition rounds.
        let slack = (2e-14 + sum.terms * f64::EPSILON) * (before.abs() + sum.gross);
        Witness { path: path.to_vec(), before, after: Some((before + sum.net, slack)) }
    };
    Ok(sums.into_iter().zip(before).map(witness).collect())
}

/// Every cell of a request that splashes, and a base cell under each total, since a splash may
/// change the parts and not the total.
pub(super) fn of_splashes(
    cube: &Cube,
    elements: &[Elements],
    batch: &Batch,
    items: &[usize],
) -> Result<Vec<Witness>> {
    let mut paths: Vec<Vec<ElementId>> = items.iter().map(|&it| batch.path(it).to_vec()).collect();
    let totals = items.iter().filter(|&&item| batch.items[item].kind == Kind::Total);
    paths.extend(totals.map(|&item| base_cell_under(elements, batch.path(item))));
    let before = read(cube, paths.iter().map(Vec::as_slice))?;
    Ok(paths
        .into_iter()
        .zip(before)
        .map(|(path, before)| Witness { path, before, after: None })
        .collect())
}

pub(super) fn base_cell_under(elements: &[Elements], path: &[ElementId]) -> Vec<ElementId> {
    let leaf = |(elements, &id): (&Elements, &ElementId)| {
        let down = |id: &ElementId| Some(elements.with_id(*id)?.children.first()?.0);
        std::iter::successors(Some(id), down).take(elements.len() + 1).last().unwrap_or(id)
    };
    elements.iter().zip(path).map(leaf).collect()
}

impl Attempt {
    /// Whether the request was applied. If not, it never will be, and may be sent again.
    pub(super) fn was_applied(&self, cube: &Cube) -> Result<bool> {
        cube.client().end_session(&self.session)?;
        if self.look(cube)? == Some(true) {
            return Ok(true);
        }
        std::thread::sleep(GRACE);
        let (first, last) = self.lines;
        match self.look(cube)? {
            Some(applied) => Ok(applied),
            None => refuse!(
                "the reply for lines {first} to {last} was lost, and their values are too small \
                 beside those in {} to tell whether they were added; earlier lines are written",
                cube.name
            ),
        }
    }

    /// `None` if the witnesses would look the same either way.
    fn look(&self, cube: &Cube) -> Result<Option<bool>> {
        self.wait_for_writes(cube)?;
        let now = read(cube, self.witnesses.iter().map(|witness| witness.path.as_slice()))?;
        let seen = || self.witnesses.iter().zip(&now);
        let unchanged = seen().all(|(witness, &now)| now == witness.before);
        if self.witnesses.iter().all(|witness| witness.after.is_none()) {
            return Ok(Some(!unchanged));
        }
        match (unchanged, seen().all(|(witness, &now)| witness.is_after(now))) {
            (true, true) => Ok(None),
            (false, false) => {
                let (first, last) = self.lines;
                refuse!(
                    "another writer has changed the cells of lines {first} to {last} in {}, so it \
                     cannot be told whether those lines were added; earlier lines are written, and \
                     later ones are not",
                    cube.name
                )
            }
            (_, applied) => Ok(Some(applied)),
        }
    }

    /// Adding nothing queues behind any write that the server is still working on.
    fn wait_for_writes(&self, cube: &Cube) -> Result<()> {
        let Some(path) = &self.base_cell else { return Ok(()) };
        let options = WriteOptions { add: true, ..WriteOptions::default() };
        match cube.client().patiently(|| cube.write(path, &Value::Number(0.0), &options)) {
            Err(Error::Palo(_)) => Ok(()),
            other => other,
        }
    }
}

impl Witness {
    fn is_after(&self, now: f64) -> bool {
        self.after.is_none_or(|(after, slack)| (now - after).abs() <= slack)
    }
}

/// Stops a load that resumes if the cells that it last wrote have changed since.
pub(super) fn check_undisturbed(cube: &Cube, witnesses: &[Witness]) -> Result<()> {
    let now = read(cube, witnesses.iter().map(|witness| witness.path.as_slice()))?;
    if !witnesses.iter().zip(now).all(|(witness, now)| witness.is_after(now)) {
        refuse!(
            "another writer has changed {} since the checkpoint was made, or the server has lost \
             data; put the cube back as it was before this load, and delete the checkpoint",
            cube.name
        );
    }
    Ok(())
}

fn read<'a>(cube: &Cube, paths: impl Iterator<Item = &'a [ElementId]>) -> Result<Vec<f64>> {
    let cells = cube.stored(&paths.collect::<Vec<_>>())?;
    Ok(cells.iter().map(|cell| cell.number().filter(|it| it.is_finite()).unwrap_or(0.0)).collect())
}
