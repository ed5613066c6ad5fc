//! Printing long runs of numeric cells on other cores, while the engine goes on reading.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};

use palomino_engine::Cell;
use palomino_protocol::{ElementId, RowWriter};

use super::cell_rows::write_cell;

const ROWS_PER_BLOCK: usize = 2048;
const BLOCKS_AT_ONCE: usize = 16;

/// Takes cells with their paths, and adds their rows to a reply in the same order.
#[derive(Default)]
pub struct Press {
    block: Block,
    printing: VecDeque<Receiver<RowWriter>>,
}

#[derive(Default)]
struct Block {
    paths: Vec<ElementId>,
    numbers: Vec<Option<f64>>,
}

impl Press {
    #[inline]
    pub fn push(&mut self, path: &[ElementId], number: Option<f64>, rows: &mut RowWriter) {
        self.block.paths.extend_from_slice(path);
        self.block.numbers.push(number);
        if self.block.numbers.len() == ROWS_PER_BLOCK {
            self.hand_over(rows);
        }
    }

    /// Adds all rows that are still due.
    pub fn flush(&mut self, rows: &mut RowWriter) {
        self.collect(0, rows);
        self.block.print(rows);
        self.block.paths.clear();
        self.block.numbers.clear();
    }

    #[cold]
    fn hand_over(&mut self, rows: &mut RowWriter) {
        let (paths, numbers) = (self.block.paths.len(), self.block.numbers.len());
        let next = Block { paths: Vec::with_capacity(paths), numbers: Vec::with_capacity(numbers) };
        let (block, (done, printed)) =
            (std::mem::replace(&mut self.block, next), mpsc::sync_channel(1));
        rayon::spawn(move || {
            let mut rows = RowWriter::with_capacity(4 * paths + 24 * numbers);
            block.print(&mut rows);
            drop(done.send(rows));
        });
        self.printing.push_back(printed);
        self.collect(BLOCKS_AT_ONCE, rows);
    }

    /// Waits for the oldest blocks, until only so many are left.
    fn collect(&mut self, left: usize, rows: &mut RowWriter) {
        let due = self.printing.drain(..self.printing.len().saturating_sub(left));
        due.flat_map(|printed| printed.recv()).for_each(|block| rows.verbatim(block.as_bytes()));
    }
}

impl Block {
    fn print(&self, rows: &mut RowWriter) {
        let Some(width) = self.paths.len().checked_div(self.numbers.len()) else { return };
        for (path, &number) in self.paths.chunks(width).zip(&self.numbers) {
            write_cell(rows, &Cell::Number(number)).ids(path.iter().copied()).end();
        }
    }
}
