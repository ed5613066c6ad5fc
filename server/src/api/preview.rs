//! `/browser/preview`, for the web page: what `/cell/replace` would do with the same parameters.

use palomino_engine::{CellDifference, Change, Spread};
use palomino_protocol::{ErrorCode, Result};
use serde_json::{Value, json};

use super::{Call, Reply, cell_write};

const LISTED_CELLS: usize = 500;

/// It takes the rights of the write itself. Those reach every base cell under the total, so neither
/// the list nor the sums tell of a cell that the user may not read.
pub fn preview(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let write = cell_write::one_cell(call, database, cube)?;
    if !write.locked.is_empty() {
        // The goal would give away what the spared cells hold.
        return Err(ErrorCode::InvalidCoordinates.because("a preview takes no locked_paths"));
    }
    let change = Change::Cells(database.id(), cube.id(), write.clone().into());
    call.model.check_locks(&*call.rights.admit(&change)?, call.rights.user())?;
    let preview = call.model.preview(database.id(), cube.id(), &write, LISTED_CELLS)?;

    let cell =
        |cell: &CellDifference| json!({ "path": cell.path, "old": cell.old, "new": cell.new });
    let answer = json!({
        "spread": preview.spread.map(describe),
        "changed": preview.changed,
        "cells": preview.cells.iter().map(cell).collect::<Value>(),
    });
    let mut reply = Reply::plain();
    reply.rows.verbatim(answer.to_string().as_bytes());
    Ok(reply)
}

fn describe(spread: Spread) -> Value {
    match spread {
        Spread::Nothing => json!({ "kind": "nothing" }),
        Spread::Empty => json!({ "kind": "empty" }),
        Spread::AddToEach(value) => json!({ "kind": "add", "value": value }),
        Spread::SetEach(value) => json!({ "kind": "set", "value": value }),
        Spread::Scale { sum, goal } => json!({ "kind": "scale", "sum": sum, "goal": goal }),
        Spread::Evenly { weight, goal } => {
            json!({ "kind": "evenly", "weight": weight, "goal": goal })
        }
    }
}
