//! Which of several spellings a column uses. The values that allow only one decide for the rest.

use std::fmt::Display;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::batch::Batch;

/// A set of conventions, one bit for each.
pub(crate) type Set = u8;

/// A type whose values are spelt by up to three conventions.
pub(crate) trait Spelling: Copy + PartialEq + Display {
    const NOUN: &str;
    const OPTION: &str;
    /// The option with its choices.
    const SETTLE: &str;
    /// The option's value for each convention.
    const CONVENTIONS: &[&str];
    /// Which of a column's conventions is this type's.
    const SLOT: usize;
    const ALL: Set = (1 << Self::CONVENTIONS.len()) - 1;

    /// What the text may mean while its convention is unknown.
    fn readings(text: &str) -> Readings<Self>;

    /// What the text means by one convention.
    fn read(text: &str, convention: usize) -> Option<Self>;

    /// The convention of this text where its column tells nothing, if only one is in real use.
    fn customary(text: &str, prefers_point: bool) -> Option<usize>;

    /// A spelling, fit for a column of this convention, that needs no other value to explain it.
    fn respell(self, convention: usize) -> String;
}

/// What a text means under each convention.
#[derive(Clone, Copy)]
pub(crate) struct Readings<T>(pub [Option<T>; 3]);

impl<T: Spelling> Readings<T> {
    pub fn any(self) -> bool {
        self.possible() != 0
    }

    #[inline]
    pub fn possible(self) -> Set {
        self.under(T::ALL).fold(0, |set, (convention, _)| set | 1 << convention)
    }

    #[inline]
    pub fn under(self, set: Set) -> impl Iterator<Item = (usize, T)> {
        members(set).filter_map(move |convention| Some((convention, self.0[convention]?)))
    }

    /// The value, if each of these conventions reads it, and reads the same.
    #[inline]
    pub fn agreed(self, set: Set) -> Option<T> {
        let value = *self.0.get(set.trailing_zeros() as usize)?;
        members(set).all(|convention| self.0[convention] == value).then_some(value)?
    }

    /// Whether two of these conventions read different values.
    pub fn conflict(self, set: Set) -> bool {
        let set = self.possible() & set;
        set != 0 && self.agreed(set).is_none()
    }
}

#[inline]
fn members(set: Set) -> impl Iterator<Item = usize> {
    (0..3).filter(move |convention| set >> convention & 1 == 1)
}

/// What is known about the spelling of one column.
#[derive(Default)]
pub(crate) struct Convention {
    /// The conventions that are still possible; none until the column is first read.
    possible: AtomicU8,
    /// The line that last narrowed them; 0 if none did.
    witness: AtomicU64,
}

impl Convention {
    #[inline]
    pub fn get(&self) -> Set {
        self.possible.load(Relaxed)
    }

    pub fn set(&self, set: Set) {
        self.possible.store(set, Relaxed);
    }

    /// Settles on a convention that no line bears out.
    pub fn assume(&self, convention: usize) {
        self.set(1 << convention);
        self.witness.store(0, Relaxed);
    }

    pub fn witness(&self) -> Option<u64> {
        Some(self.witness.load(Relaxed)).filter(|&line| line > 0)
    }

    /// Narrows the conventions to those that read the most values of a column in `batch`, so
    /// that one odd value costs only its own row.
    pub fn learn<T: Spelling>(&self, batch: &Batch, column: usize) {
        let before = self.get();
        if before.is_power_of_two() {
            return;
        }
        let evidence: Vec<(u64, Set)> = (0..batch.len())
            .filter_map(|row| {
                let field = batch.fields(row).get(column).filter(|field| !field.is_number)?;
                let possible = T::readings(batch.read(*field)).possible() & before;
                (possible != 0 && possible != before).then(|| (batch.line(row), possible))
            })
            .collect();
        let votes =
            |convention: usize| evidence.iter().filter(|e| e.1 >> convention & 1 == 1).count();
        let most = members(before).map(votes).max();
        let leaders = members(before).filter(|&convention| Some(votes(convention)) == most);
        let leaders: Set = leaders.fold(0, |set, convention| set | 1 << convention);
        for &(line, possible) in &evidence {
            let narrowed = self.get() & possible;
            if narrowed & leaders != 0 && narrowed != self.get() {
                self.set(narrowed);
                self.witness.store(line, Relaxed);
            }
        }
    }
}
