//! Counting the values that go to a cell which an earlier value went to.

use super::Summary;

/// The cells remembered in order to count repeats.
pub const TRACKED_CELLS: usize = 1_000_000;
/// How many slots are fetched from memory side by side.
const AHEAD: usize = 64;

/// The hashes of the cells written, in a table with linear probing. It is larger than any cache,
/// and a library's set would wait for memory once for every value.
#[derive(Default)]
pub(super) struct Repeats {
    /// 0 is a free slot. At least a third are free.
    slots: Vec<u64>,
    len: usize,
}

impl Repeats {
    pub(super) fn count(&mut self, cells: &[u64], summary: &mut Summary) {
        self.reserve(cells.len());
        for cells in cells.chunks(AHEAD) {
            std::hint::black_box(cells.iter().fold(0, |sum, &it| sum ^ self.slots[self.home(it)]));
            for cell in cells.iter().map(|&cell| cell.max(1)) {
                let at = self.find(cell);
                if self.slots[at] == cell {
                    summary.repeated += 1;
                } else if self.len < TRACKED_CELLS {
                    (self.slots[at], self.len) = (cell, self.len + 1);
                } else {
                    summary.repeated_is_minimum = true;
                }
            }
        }
    }

    fn reserve(&mut self, more: usize) {
        let slots_for = |cells: usize| cells.min(TRACKED_CELLS) * 3 / 2 + 1;
        if self.slots.len() < slots_for(self.len + more) {
            let larger = vec![0; slots_for(self.len * 12 + more)];
            for cell in std::mem::replace(&mut self.slots, larger) {
                if cell != 0 {
                    let at = self.find(cell);
                    self.slots[at] = cell;
                }
            }
        }
    }

    fn home(&self, cell: u64) -> usize {
        (((cell >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// The slot that holds the cell, or the free one in which it belongs.
    fn find(&self, cell: u64) -> usize {
        let mut at = self.home(cell);
        while self.slots[at] != cell && self.slots[at] != 0 {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }
}

#[cfg(test)]
mod tests {
    use super::{Repeats, Summary, TRACKED_CELLS};

    #[test]
    fn repeats_are_exact_up_to_the_limit_and_a_minimum_beyond() {
        let cells: Vec<u64> =
            (0..=TRACKED_CELLS as u64).map(|it| it.wrapping_mul(0x9E37_79B9_7F4A_7C15)).collect();
        let (mut repeats, mut summary) = (Repeats::default(), Summary::default());
        for batch in cells[..TRACKED_CELLS].chunks(10_000) {
            repeats.count(batch, &mut summary);
            repeats.count(&cells[..3], &mut summary);
        }
        assert_eq!((summary.repeated, summary.repeated_is_minimum), (300, false));
        repeats.count(&cells[TRACKED_CELLS - 1..], &mut summary);
        assert_eq!((summary.repeated, summary.repeated_is_minimum), (301, true));
    }
}
