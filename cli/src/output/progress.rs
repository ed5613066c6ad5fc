//! Following a load: a bar on a terminal, and the first rejects.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use palomino_client::load::Observer;
use palomino_client::load::cube::{Reject, Summary};
use palomino_table::{Progress, Table};

use super::{count, tell};

const SHOWN: u64 = 20;

pub struct Watcher {
    bar: ProgressBar,
    dry_run: bool,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    source: String,
    progress: Progress,
    summary: Option<Summary>,
    rejects: u64,
    created: u64,
}

impl Watcher {
    pub fn new(quiet: bool, dry_run: bool) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self { bar: bar.with_finish(ProgressFinish::AndClear), dry_run, seen: Mutex::default() }
    }

    /// Takes the bar away, and returns the last summary.
    pub fn finish(self) -> Option<Summary> {
        self.bar.finish_and_clear();
        let mut seen = self.seen();
        if seen.rejects > SHOWN {
            tell(&format!("and {} more; --rejects FILE keeps them all", seen.rejects - SHOWN));
        }
        seen.summary.take()
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Watcher {
    fn opened(&self, table: &mut Table) {
        let mut seen = self.seen();
        (seen.source, seen.progress) = (table.name().to_owned(), table.progress());
        if let Some(statement) = table.statement().filter(|_| self.dry_run) {
            tell(statement);
            tell(&table.columns().join(" | "));
            table.preview(10).iter().for_each(|row| tell(&row.join(" | ")));
        }
        let template = match seen.progress.bytes_total() {
            Some(total) => {
                self.bar.set_length(total);
                "{bar:30} {percent:>3}%  {msg}  {eta} left"
            }
            None => "{spinner} {msg}  {elapsed}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
        if !self.bar.is_hidden() {
            self.bar.set_message("reading");
            self.bar.enable_steady_tick(std::time::Duration::from_millis(100));
        }
    }

    fn progress(&self, summary: &Summary) {
        let mut seen = self.seen();
        self.bar.set_position(seen.progress.bytes_read());
        self.bar.set_message(format!(
            "{}, {} rejected",
            count(summary.rows, "row"),
            summary.rejected
        ));
        seen.summary = Some(summary.clone());
    }

    fn created(&self, dimension: &str, element: &str) {
        let mut seen = self.seen();
        seen.created += 1;
        if self.dry_run && seen.created <= SHOWN {
            self.bar.suspend(|| tell(&format!("would create {dimension}:{element}")));
        }
    }

    fn rejected(&self, reject: &Reject) {
        let mut seen = self.seen();
        seen.rejects += 1;
        if seen.rejects <= SHOWN {
            self.bar.suspend(|| tell(&format!("rejected: {}, {reject}", seen.source)));
        }
    }
}
