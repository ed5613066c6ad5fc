//! Proptest strategies. All shrink towards few elements, few cells and the number 1.

use palomino_protocol::SplashMode;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{Call, Cube, Decimal, Hierarchy, Path};

const MOST_DIMENSIONS: usize = 3;

/// Few numbers, so that sums often cancel. Some cancel only in exact arithmetic: 0.1 + 0.2 - 0.3.
const HUNDREDTHS: &[i32] = &[100, 100, 100, -100, 200, 0, 50, 10, 20, -30, -300];

/// A cube, and a call to make on it.
#[derive(Clone, Debug)]
pub struct Case {
    /// The cube before the call.
    pub cube: Cube,
    /// The call, which may be one that must fail.
    pub call: Call,
}

fn weights() -> impl Strategy<Value = Decimal> {
    select(HUNDREDTHS).prop_map(|hundredths| Decimal { hundredths })
}

fn values() -> impl Strategy<Value = Decimal> {
    prop_oneof![2 => weights(), 1 => (-100_000..100_000).prop_map(|hundredths| Decimal { hundredths })]
}

/// Small hierarchies with several parents, diamonds, and weights that are negative or 0.
pub fn hierarchies() -> impl Strategy<Value = Hierarchy> {
    (1..=4_u32, vec(vec((any::<Index>(), weights()), 1..=4), 0..=4)).prop_map(|(leaves, picks)| {
        let totals = picks.into_iter().zip(leaves as usize..).map(|(picks, earlier)| {
            let mut children: Vec<_> = picks
                .into_iter()
                .map(|(pick, weight)| (pick.index(earlier) as u32, weight))
                .collect();
            children.sort_by_key(|&(child, _)| child);
            children.dedup_by_key(|&mut (child, _)| child);
            children
        });
        Hierarchy { leaves, totals: totals.collect() }
    })
}

/// A path that is chosen before the dimensions are known, so that they can shrink independently.
type Pick = [Index; MOST_DIMENSIONS];

fn resolve(pick: &Pick, dimensions: &[Hierarchy], size: fn(&Hierarchy) -> u32) -> Path {
    let picks = dimensions.iter().zip(pick.iter().cycle());
    picks.map(|(dimension, pick)| pick.index(size(dimension).max(1) as usize) as u32).collect()
}

/// Cubes of one to three dimensions, from empty to full.
pub fn cubes() -> impl Strategy<Value = Cube> {
    (vec(hierarchies(), 1..=MOST_DIMENSIONS), vec((any::<Pick>(), values()), 0..16)).prop_map(
        |(dimensions, picks)| {
            let cells: Vec<_> = picks
                .iter()
                .map(|(pick, value)| {
                    (resolve(pick, &dimensions, |dimension| dimension.leaves), *value)
                })
                .collect();
            Cube::new(dimensions, cells)
        },
    )
}

/// Calls of one or two writes on one cube, in any mode, with or without the add flag and locks.
pub fn calls(cube: &Cube) -> impl Strategy<Value = Call> + use<> {
    with_calls(Just(cube.clone())).prop_map(|case| case.call)
}

/// [`cubes`], each with one of its [`calls`].
pub fn cases() -> impl Strategy<Value = Case> {
    with_calls(cubes())
}

fn with_calls(cubes: impl Strategy<Value = Cube>) -> impl Strategy<Value = Case> {
    use SplashMode::{Add, Default, Disable, Set};
    let modes = select(&[Default, Default, Default, Default, Add, Set, Disable][..]);
    let locks = prop_oneof![Just(Vec::new()), vec(any::<Pick>(), 1..=2)];
    let parts =
        (cubes, vec((any::<Pick>(), values()), 1..=2), modes, prop::bool::weighted(0.25), locks);
    parts.prop_map(|(cube, writes, splash, add, locked)| {
        let path = |pick: &Pick| resolve(pick, cube.dimensions(), Hierarchy::size);
        let writes = writes.iter().map(|(pick, value)| (path(pick), *value)).collect();
        let call = Call { writes, splash, add, locked: locked.iter().map(path).collect() };
        Case { cube, call }
    })
}
