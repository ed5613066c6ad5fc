//! The reference model.

use std::collections::BTreeMap;
use std::fmt;

use num_rational::BigRational as Exact;
use num_traits::{One, ToPrimitive, Zero};
use palomino_protocol::{ElementId, ErrorCode, SplashMode};

/// One element of each dimension.
pub type Path = Vec<ElementId>;

/// A number with two decimals, which a request can spell exactly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Decimal {
    /// The number times 100.
    pub hundredths: i32,
}

impl Decimal {
    /// A whole number.
    pub const fn whole(number: i16) -> Self {
        Self { hundredths: number as i32 * 100 }
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        f64::from(self.hundredths) / 100.0
    }

    fn exact(self) -> Exact {
        Exact::new(self.hundredths.into(), 100.into())
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.to_f64())
    }
}

/// A dimension. The leaves have the first ids, and the totals the following ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Hierarchy {
    /// How many leaves there are.
    pub leaves: u32,
    /// Each total's children and their weights. A child has a lower id than its parent.
    pub totals: Vec<Vec<(ElementId, Decimal)>>,
}

impl Hierarchy {
    /// How many elements there are.
    pub fn size(&self) -> u32 {
        self.leaves + self.totals.len() as u32
    }

    /// Each leaf under an element, with the sum over all routes of the product of their weights.
    fn weights(&self, id: ElementId) -> BTreeMap<ElementId, Exact> {
        let Some(children) =
            id.checked_sub(self.leaves).and_then(|total| self.totals.get(total as usize))
        else {
            return [(id, Exact::one())].into();
        };
        let mut weights = BTreeMap::new();
        for &(child, weight) in children.iter().filter(|(child, _)| *child < id) {
            for (leaf, below) in self.weights(child) {
                *weights.entry(leaf).or_insert_with(Exact::zero) += below * weight.exact();
            }
        }
        weights
    }
}

/// One `/cell/replace_bulk` call.
#[derive(Clone, Debug)]
pub struct Call {
    /// The cells and their values, which take effect in order.
    pub writes: Vec<(Path, Decimal)>,
    /// What happens at a consolidated cell.
    pub splash: SplashMode,
    /// Whether values are added instead of set.
    pub add: bool,
    /// Cells that must not change, with the base cells under them.
    pub locked: Vec<Path>,
}

impl Call {
    /// Sets one cell, with nothing locked.
    pub fn one(path: Path, value: Decimal, splash: SplashMode) -> Self {
        Self { writes: vec![(path, value)], splash, add: false, locked: Vec::new() }
    }
}

/// A cube with exact values.
#[derive(Clone, PartialEq)]
pub struct Cube {
    dimensions: Vec<Hierarchy>,
    cells: BTreeMap<Path, Exact>,
}

impl fmt::Debug for Cube {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Cube")
            .field("dimensions", &self.dimensions)
            .field("cells", &self.cells())
            .finish()
    }
}

impl Cube {
    /// A cube with values in some of its base cells.
    pub fn new(
        dimensions: Vec<Hierarchy>,
        cells: impl IntoIterator<Item = (Path, Decimal)>,
    ) -> Self {
        let mut cube = Self { dimensions, cells: BTreeMap::new() };
        for (path, value) in cells {
            cube.store(path, value.exact());
        }
        cube
    }

    /// The dimensions.
    pub fn dimensions(&self) -> &[Hierarchy] {
        &self.dimensions
    }

    /// The filled base cells, with the doubles nearest to their values.
    pub fn cells(&self) -> BTreeMap<Path, f64> {
        self.cells.iter().map(|(path, value)| (path.clone(), nearest(value))).collect()
    }

    /// Whether all of a path's elements are leaves.
    pub fn is_base(&self, path: &[ElementId]) -> bool {
        self.dimensions.iter().zip(path).all(|(dimension, &id)| id < dimension.leaves)
    }

    /// The base cells under a cell, filled or not, with their weights.
    pub fn area(&self, path: &[ElementId]) -> BTreeMap<Path, f64> {
        self.exact_area(path).into_iter().map(|(cell, weight)| (cell, nearest(&weight))).collect()
    }

    /// What a cell reads; nothing if no base cell under it is filled.
    pub fn value(&self, path: &[ElementId]) -> Option<f64> {
        let area = self.exact_area(path);
        area.keys().any(|cell| self.cells.contains_key(cell)).then(|| nearest(&self.sum(&area)))
    }

    /// The cube after a call, or the error that the call must end in.
    pub fn apply(&self, call: &Call) -> Result<Self, ErrorCode> {
        if call.add && matches!(call.splash, SplashMode::Add | SplashMode::Set) {
            return Err(ErrorCode::InvalidSplashMode);
        }
        let mut cube = self.clone();
        for (path, value) in &call.writes {
            cube.write(call, path, &value.exact())?;
        }
        Ok(cube)
    }

    fn write(&mut self, call: &Call, path: &[ElementId], value: &Exact) -> Result<(), ErrorCode> {
        let is_base = self.is_base(path);
        if !is_base && call.splash == SplashMode::Disable {
            return Err(ErrorCode::SplashDisabled);
        }
        let mut free = self.exact_area(path);
        let total = self.sum(&free);
        for cell in call.locked.iter().flat_map(|lock| self.exact_area(lock).into_keys()) {
            free.remove(&cell);
        }
        if free.is_empty() {
            return Err(ErrorCode::InvalidCoordinates);
        }
        let (sum, weight) = (self.sum(&free), free.values().sum::<Exact>());
        let goal = if call.add { value + &sum } else { value - (total - &sum) };
        for cell in free.into_keys() {
            let old = self.cells.get(&cell).cloned().unwrap_or_else(Exact::zero);
            let new = match call.splash {
                _ if is_base && call.add => old + value,
                _ if is_base => value.clone(),
                SplashMode::Add => old + value,
                SplashMode::Set => value.clone(),
                _ if value.is_zero() && call.add => old,
                _ if value.is_zero() => Exact::zero(),
                _ if !sum.is_zero() => old * &goal / &sum,
                _ if !weight.is_zero() => &goal / &weight,
                _ => return Err(ErrorCode::SplashNotPossible),
            };
            self.store(cell, new);
        }
        Ok(())
    }

    fn store(&mut self, path: Path, value: Exact) {
        if value.is_zero() {
            self.cells.remove(&path);
        } else {
            self.cells.insert(path, value);
        }
    }

    fn exact_area(&self, path: &[ElementId]) -> BTreeMap<Path, Exact> {
        let extend = |area: BTreeMap<Path, Exact>, (dimension, &id): (&Hierarchy, &ElementId)| {
            let leaves = dimension.weights(id);
            let longer = area.iter().flat_map(|(start, weight)| {
                leaves
                    .iter()
                    .map(move |(&leaf, factor)| ([&start[..], &[leaf]].concat(), weight * factor))
            });
            longer.collect()
        };
        self.dimensions.iter().zip(path).fold([(Vec::new(), Exact::one())].into(), extend)
    }

    fn sum(&self, area: &BTreeMap<Path, Exact>) -> Exact {
        area.iter().filter_map(|(cell, weight)| Some(self.cells.get(cell)? * weight)).sum()
    }
}

fn nearest(exact: &Exact) -> f64 {
    exact.to_f64().unwrap_or(f64::NAN)
}
