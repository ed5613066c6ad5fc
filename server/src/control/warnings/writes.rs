//! Writes that Palo gets wrong.

use std::collections::HashMap;

use palomino_engine::{Cell, CellKind, Cube, Database, Export, Model, Space, Writes};
use palomino_protocol::{ElementId, SplashMode, Value};

use super::{Found, Hazard};
use crate::api::Call;

/// Looking for sums that nearly cancel takes a pass over the area. In a cube with more filled
/// cells than this, only a strict server spends it.
const CELLS_ALWAYS_SUMMED: usize = 100_000;

/// A sum this much smaller than its terms is what rounding left of 0.
const ROUNDING: f64 = 1e-13;

pub fn check(path: &[u8], call: &Call<'_>, writes: &Writes) -> Found {
    let (database, cube) = call.cube().ok()?;
    if (database.id(), cube.id()) == (Model::SYSTEM, 0) {
        flag!(
            path.starts_with(b"/cell/") && writes.paths.chunks(2).any(|cell| cell[1..] == [0]),
            Caveat,
            "password-as-cell",
            "Palo keeps a password that is written as a cell in clear; use /server/change_password"
        );
    }
    let space = Space::new(database, cube).ok()?;
    let cells = writes.paths.chunks(space.dimensions().len()).zip(&writes.values);
    let cells = cells.zip(space.kinds(&writes.paths)).enumerate();
    let totals = cells.filter_map(|(at, ((path, value), kind))| match (value, kind) {
        (Value::Number(number), Ok(CellKind::Consolidated)) => Some((at, path, *number)),
        _ => None,
    });
    let totals: Vec<_> = totals.collect();
    if totals.is_empty() || writes.splash == SplashMode::Disable {
        return None;
    }
    flag!(
        writes.add && path == b"/cell/replace" && totals[0].2 == 0.0,
        WrongData,
        "add-zero-to-total",
        "Palo empties a total's area when 0 is added to it; leave the call out"
    );
    flag!(
        writes.add && writes.values.iter().any(|value| matches!(value, Value::Text(_))),
        WrongData,
        "bulk-add-drops-texts",
        "Palo drops the texts of a bulk write with add=1 and a total; send them apart"
    );
    let mut places = HashMap::new();
    flag!(
        totals.iter().any(|&(at, path, _)| places.insert(path, at).is_some()),
        WrongData,
        "total-repeated-in-bulk",
        "Palo does not write a total in turn that a bulk write lists twice; send two calls"
    );
    let affordable = call.shared.control.strict || cube.filled_cells() <= CELLS_ALWAYS_SUMMED;
    flag!(
        affordable
            && writes.splash == SplashMode::Default
            && totals.iter().any(|&(_, path, value)| {
                value != 0.0 && nearly_cancels(call, (database, cube), path, writes) == Some(true)
            }),
        WrongData,
        "values-nearly-cancel",
        "Palo splashes values near 1e16 where the cells add up to 0 but for rounding; empty the \
         total first"
    );
    None
}

/// Whether the unlocked cells under a total, as they are before the call, add up to a mere residue.
fn nearly_cancels(
    call: &Call<'_>,
    (database, cube): (&Database, &Cube),
    path: &[ElementId],
    writes: &Writes,
) -> Option<bool> {
    let reader = call.model.reader(database.id(), cube.id()).ok()?.stored();
    // A residue of 1 would take terms of 1e13 and more.
    if writes.locked.is_empty()
        && !matches!(reader.cell(path), Ok(Cell::Number(Some(total))) if total.abs() < 1.0)
    {
        return None;
    }
    let space = reader.space();
    let leaves_of = |path: &[ElementId]| space.kind(path).ok().map(|_| space.leaves(path));
    let leaves = leaves_of(path)?;
    let locks = writes.locked.iter().map(|path| leaves_of(path)).collect::<Option<Vec<_>>>()?;
    let area = leaves.iter().map(|leaves| leaves.ids.clone()).collect();
    let (mut sum, mut magnitude) = (0.0_f64, 0.0);
    let add = |path: &[ElementId], cell| {
        let locked =
            locks.iter().any(|lock| lock.iter().zip(path).all(|(of, &id)| of.contains(id)));
        if let (Cell::Number(Some(number)), false) = (cell, locked) {
            let axes = leaves.iter().zip(path);
            let weights =
                axes.map(|(of, id)| of.ids.binary_search(id).map_or(0.0, |at| of.weights[at]));
            let term = number * weights.product::<f64>();
            (sum, magnitude) = (sum + term, magnitude + term.abs());
        }
    };
    reader.export(&Export { area: Some(area), ..Export::default() }, add).ok()?;
    Some(sum != 0.0 && sum.abs() <= magnitude * ROUNDING)
}
