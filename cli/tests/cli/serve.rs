//! `palomino serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::shell::{Shell, example, finish};

struct Serving(Child, String);

impl Serving {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, url)
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        drop(self.0.kill());
        drop(self.0.wait());
    }
}

#[test]
fn the_demo_cell_takes_a_value_and_a_signal_stops_the_server() {
    let shell = Shell::new();
    let mut server = Serving::start(&mut shell.command("serve --demo --port 0"));
    assert!(server.1.starts_with("http://127.0.0.1:"));
    let cell =
        format!("Demo Sales \"Desktop L\" Germany Jan 2009 Actual Turnover --url {}", server.1);
    finish(shell.command(&format!("cell set {cell} --value 1234.56")).env_remove("PALO_PASSWORD"))
        .expect(0, &[]);
    assert_eq!(shell.ok(&format!("cell get {cell}")), "1234.56\n");
    if cfg!(unix) {
        finish(Command::new("sh").args(["-c", &format!("kill {}", server.0.id())])).expect(0, &[]);
        assert!(server.0.wait().unwrap().success());
    }
}

#[test]
fn a_seed_has_run_when_the_port_opens() {
    let shell = Shell::with_small_cube();
    let job = "[[step]]\ncommand = 'database create'\ndatabase = 'Seeded'\n";
    shell.write("seed.toml", job);
    let mut command = shell.command("serve --port 0 --seed seed.toml");
    let server = Serving::start(command.env("PALO_ADMIN_PASSWORD", "other"));
    let list = format!("database list --url {}", server.1);
    shell.run(&list).expect(1, &["cannot log in"]);
    assert!(finish(shell.command(&list).env("PALO_PASSWORD", "other")).out.contains("Seeded"));

    let broken = example().join("orders.csv");
    shell.run(&format!("serve --port 0 --seed \"{}\"", broken.display())).expect(2, &["line 1"]);
}

#[test]
fn a_refusal_to_start_gives_its_cause_once() {
    let shell = Shell::new();
    let refused =
        finish(shell.command("serve --host 0.0.0.0 --port 0").env_remove("PALO_ADMIN_PASSWORD"));
    assert_eq!(refused.err.matches("set PALO_ADMIN_PASSWORD").count(), 1, "{}", refused.err);
}
