//! The test kit's commands: `control`, `copy`, `diff`, `replay`, `verify-splash` and dry runs.

use palomino_testkit::{Config, Model, TestServer};

use crate::shell::{Ran, Shell, finish};

fn shop() -> TestServer {
    let model =
        Model::new("Shop").dimension("R").weighted("All", [("A", 1.0), ("B", 2.0)]).texts(["T"]);
    model.cube("C", ["R"]).cell(["A"], 30.0).cell(["B"], 5.0).start().unwrap()
}

fn run(shell: &Shell, server: &TestServer, line: &str) -> Ran {
    shell.run(&format!("{line} --url {}", server.url()))
}

#[test]
fn control_commands_reach_every_call() {
    let (shell, server) = (Shell::new(), shop());
    let ok = |line: &str| run(&shell, &server, line).expect(0, &[]).out;
    for line in
        ["control ready", "cell set Shop C A --value 1", "control snapshot one", "control reset"]
    {
        ok(line);
    }
    assert_eq!(ok("cell get Shop C A"), "30\n");
    assert_eq!(ok("control snapshots --format csv"), "name,databases,cells\none,Shop,2\n");
    ok("control restore one");
    ok("control forget one");
    run(&shell, &server, "control restore one").expect(1, &["no snapshot"]);

    assert_eq!(ok("control fault * --times 0 --error 1009 --message nope"), "1\n");
    run(&shell, &server, "cell get Shop C A").expect(1, &["nope"]);
    assert!(ok("control faults").contains("error 1009"));
    assert!(ok("control log --format csv").lines().last().unwrap().contains("/server/login,1009"));
    ok("control faults --clear");
    ok("control expire-sessions");
    assert_eq!(ok("cell get Shop C A"), "1\n");

    ok("control warnings --check");
    server.client().unwrap().request("/server/markers", &palomino_client::Query::new()).unwrap();
    assert!(
        run(&shell, &server, "control warnings --check")
            .expect(1, &[])
            .out
            .contains("always-fails")
    );
}

#[test]
fn copy_and_diff_use_the_other_login_and_exit_codes() {
    let (shell, here) = (Shell::new(), shop());
    let there =
        TestServer::with(Config { admin_password: Some("other".into()), ..Config::default() })
            .unwrap();
    let both = |line: &str| {
        let mut command = shell.command(&format!("{line} {} --url {}", there.url(), here.url()));
        finish(command.env("PALO_OTHER_PASSWORD", "other"))
    };
    run(&shell, &here, &format!("copy Shop --to {}", there.url()))
        .expect(1, &["PALO_OTHER_PASSWORD"]);
    both("copy Shop --to").expect(0, &["1 cube", "2 cells"]);
    assert_eq!(both("diff Shop --with").expect(0, &["no differences"]).out, "");
    run(&shell, &here, "cell set Shop C B --value 6").expect(0, &[]);
    both("copy Shop --to").expect(1, &["--overwrite"]);
    let found = both("diff Shop --format csv --with").expect(1, &["1 difference"]).out;
    assert_eq!(found, "what,object,item,here,there\ncell,C,B,6,5\n");
    both("diff Shop --tolerance 0.2 --with").expect(0, &[]);
    both("copy Shop --overwrite --to").expect(0, &[]);
    both("diff Shop --with").expect(0, &[]);
}

#[test]
fn a_dry_run_explains_and_writes_nothing() {
    let (shell, server) = (Shell::new(), shop());
    let dry = |cell: &str| {
        run(&shell, &server, &format!("cell set Shop C {cell} --dry-run --format csv"))
    };
    let scaled = dry("All --value 100").expect(0, &["is 40 and must become 100", "2 base cells"]);
    assert_eq!(scaled.out, "R,weight,old,new,why\nA,1,30,75,times 2.5\nB,2,5,12.5,times 2.5\n");
    assert!(dry("T --value hello").expect(0, &[]).out.ends_with("T,,,hello,set\n"));
    dry("All --value 1 --splash disable").expect(1, &["5005"]);
    assert_eq!(run(&shell, &server, "cell get Shop C All").out, "40\n");
}

#[test]
fn verify_splash_writes_a_failure_that_replay_repeats() {
    let (shell, server) = (Shell::new(), shop());
    run(&shell, &server, "verify-splash --cases 20 --seed 1").expect(0, &["20 cases passed"]);
    run(&shell, &server, "control fault /cell/replace --times 0 --error 2").expect(0, &[]);
    run(&shell, &server, "verify-splash --seed 1 -o bug.palo").expect(1, &["--seed 1 fails"]);
    run(&shell, &server, "replay bug.palo").expect(1, &["bug.palo, line", "1 of 1"]);
    run(&shell, &server, "replay . --embedded").expect(0, &["1 transcript passed"]);
    run(&shell, &server, "replay bug.palo --reset").expect(0, &[]);
    shell.write("bad.palo", "GET /server/info");
    run(&shell, &server, "replay bad.palo").expect(2, &["bad.palo, line 1"]);
}
