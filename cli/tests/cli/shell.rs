//! Running the binary in a folder and a database of a test's own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::scratch::Scratch;

pub struct Shell {
    pub scratch: Scratch,
    pub folder: tempfile::TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn example() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/sales")
}

impl Shell {
    pub fn new() -> Self {
        Self { scratch: Scratch::new(), folder: tempfile::tempdir().unwrap() }
    }

    /// `line` is split at spaces, but not between double quotes. `DB` is the test's database.
    pub fn command(&self, line: &str) -> Command {
        let pieces = line.split('"').enumerate();
        let words =
            pieces.flat_map(
                |(at, it)| if at % 2 == 1 { vec![it] } else { it.split_whitespace().collect() },
            );
        let mut command = Command::new(env!("CARGO_BIN_EXE_palomino"));
        command.args(words.map(|word| word.replace("DB", &self.scratch.database.name)));
        for name in ["PALO_USER", "PALO_PASSWORD_FILE", "PALO_ADMIN_PASSWORD", "PALOMINO_LOG"] {
            command.env_remove(name);
        }
        command.env("PALO_URL", &self.scratch.url).env("PALO_PASSWORD", "admin");
        command.current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        finish(&mut self.command(line))
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).expect(0, &[]).out
    }

    #[track_caller]
    pub fn number(&self, cell: &str) -> f64 {
        self.ok(&format!("cell get DB {cell}")).trim().parse().unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    pub fn copy_from(&self, folder: &Path) {
        for entry in std::fs::read_dir(folder).unwrap().flatten() {
            std::fs::copy(entry.path(), self.folder.path().join(entry.file_name())).unwrap();
        }
    }

    /// A flat dimension.
    pub fn dimension(&self, name: &str, elements: &[&str]) {
        self.write("elements.csv", format!("Name\n{}\n", elements.join("\n")));
        self.ok(&format!("dimension load DB {name} elements.csv --column Name"));
    }

    /// The cube `C` over `D`, which is `All` over `A` and `B`.
    pub fn with_small_cube() -> Self {
        let shell = Self::new();
        shell.write("d.csv", "P,C\nAll,A\nAll,B\n");
        shell.ok("dimension load DB D d.csv --parent P --child C");
        shell.ok("cube create DB C D");
        shell
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

impl Ran {
    /// Checks the exit code, and that standard error holds each of `parts`.
    #[track_caller]
    pub fn expect(self, code: i32, parts: &[&str]) -> Self {
        assert!(
            self.code == code && parts.iter().all(|it| self.err.contains(it)),
            "wanted {code} {parts:?}: {self:?}"
        );
        self
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-12, "{found} is not {expected}");
}
