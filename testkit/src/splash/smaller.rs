//! The cases that are one step simpler than a case.
//!
//! Proptest shrinks the random choices behind a case, and one choice moves paths all over it. These
//! steps remove one thing and leave the rest where it is, so they get much further.

use palomino_protocol::{ElementId, SplashMode};

use super::{Call, Case, Cube, Decimal, Hierarchy, Path};

const ONE: Decimal = Decimal::whole(1);

/// A case whose parts can be edited.
#[derive(Clone)]
struct Parts {
    dimensions: Vec<Hierarchy>,
    cells: Vec<(Path, Decimal)>,
    call: Call,
}

/// The largest steps come first. Repeating any of them comes to an end.
pub fn than(case: &Case) -> Vec<Case> {
    let cells = case.cube.cells().into_iter();
    let cells = cells.map(|(path, it)| (path, Decimal { hundredths: (it * 100.0).round() as i32 }));
    let dimensions = case.cube.dimensions().to_vec();
    let parts = Parts { dimensions, cells: cells.collect(), call: case.call.clone() };
    let mut found = Vec::new();
    let mut offer = |applies: bool, edit: &dyn Fn(&mut Parts)| {
        if applies {
            let mut parts = parts.clone();
            edit(&mut parts);
            found.push(Case { cube: Cube::new(parts.dimensions, parts.cells), call: parts.call });
        }
    };
    let Parts { dimensions, cells, call } = &parts;
    for place in 0..dimensions.len() {
        offer(dimensions.len() > 1, &|it| {
            it.dimensions.remove(place);
            it.paths().for_each(|path| _ = path.remove(place));
        });
    }
    for at in 0..call.writes.len() {
        offer(call.writes.len() > 1, &|it| drop(it.call.writes.remove(at)));
    }
    (0..call.locked.len()).for_each(|at| offer(true, &|it| drop(it.call.locked.remove(at))));
    (0..cells.len()).for_each(|at| offer(true, &|it| drop(it.cells.remove(at))));
    offer(call.add, &|it| it.call.add = false);
    offer(call.splash != SplashMode::Default, &|it| it.call.splash = SplashMode::Default);
    for (place, dimension) in dimensions.iter().enumerate() {
        for id in (0..dimension.size()).rev() {
            offer(parts.is_unused(place, id), &|it| it.remove(place, id));
        }
        for (nth, children) in dimension.totals.iter().enumerate() {
            let total = dimension.leaves + nth as u32;
            let mut called = call.writes.iter().map(|(path, _)| path).chain(&call.locked);
            let is_called = called.any(|path| path[place] == total);
            for (at, &(child, weight)) in children.iter().enumerate() {
                offer(is_called, &|it| {
                    it.paths()
                        .filter(|path| path[place] == total)
                        .for_each(|path| path[place] = child);
                });
                offer(children.len() > 1, &|it| _ = it.dimensions[place].totals[nth].remove(at));
                offer(weight != ONE, &|it| it.dimensions[place].totals[nth][at].1 = ONE);
            }
        }
    }
    for (at, (_, value)) in cells.iter().enumerate() {
        offer(*value != ONE, &|it| it.cells[at].1 = ONE);
    }
    for (at, (_, value)) in call.writes.iter().enumerate() {
        offer(*value != ONE, &|it| it.call.writes[at].1 = ONE);
    }
    found
}

impl Parts {
    fn paths(&mut self) -> impl Iterator<Item = &mut Path> {
        let valued = self.cells.iter_mut().chain(&mut self.call.writes);
        valued.map(|(path, _)| path).chain(&mut self.call.locked)
    }

    fn is_unused(&self, place: usize, id: ElementId) -> bool {
        let mut children = self.dimensions[place].totals.iter().flatten();
        children.all(|&(child, _)| child != id)
            && self.clone().paths().all(|path| path[place] != id)
    }

    /// Takes out an unused element, and closes the gap in the ids.
    fn remove(&mut self, place: usize, id: ElementId) {
        let close_up = |other: &mut ElementId| *other -= u32::from(*other > id);
        self.paths().for_each(|path| close_up(&mut path[place]));
        let dimension = &mut self.dimensions[place];
        match id.checked_sub(dimension.leaves) {
            Some(total) => drop(dimension.totals.remove(total as usize)),
            None => dimension.leaves -= 1,
        }
        dimension.totals.iter_mut().flatten().for_each(|(child, _)| close_up(child));
    }
}
