//! The code under test: a little planning on top of Palo.

use palomino_client::{Cube, Result};

/// Raises a cell by a percentage. A total passes the raise on to its base cells.
pub fn raise(cube: &Cube, cell: &[&str], percent: f64) -> Result<()> {
    let now = cube.get(cell)?.number().unwrap_or(0.0);
    cube.set(cell, now * (1.0 + percent / 100.0))
}
