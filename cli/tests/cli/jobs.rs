//! Job files.

use crate::shell::{Shell, example};

#[test]
fn the_example_runs_on_its_own_and_again_on_a_server() {
    let shell = Shell::new();
    let job = example().join("job.toml");
    let report = shell.ok(&format!("run \"{}\" --embedded", job.display()));
    assert!(
        report.contains("All Products          992,852") && report.contains("420,000"),
        "{report}"
    );
    for _ in 0..2 {
        assert_eq!(shell.ok(&format!("run \"{}\" --var database=DB", job.display())), report);
    }
}

#[test]
fn a_job_is_checked_whole_before_its_first_step() {
    let shell = Shell::with_small_cube();
    let first = "[variables]\ndb = 'x'\n[[step]]\ncommand = 'cube delete'\ndatabase = '${db}'\ncube = 'C'\n";
    let load = "[[step]]\ncommand = 'cube load'\ndatabase = 'x'\ncube = 'C'\n";
    for (rest, parts) in [
        (
            format!("{load}file = 'd.csv'\ncomit-size = 5"),
            ["line 12", "'comit-size'; did you mean 'commit-size'"],
        ),
        (format!("{load}file = 'd.csv'\nsplash = 'lots'"), ["line 12", "lots"]),
        (format!("{load}file = 'd.csv'\nadd = 'yes'"), ["line 12", "true or false"]),
        (format!("{load}file = 'd.csv'\nadd = true\nsplash = 'set'"), ["line 7", "--add"]),
        (format!("{load}file = 'gone.csv'"), ["line 11", "gone.csv"]),
        (format!("{load}file = '${{nope}}'"), ["line 11", "nope"]),
        (format!("{load}file = 'd.csv'\nurl = 'x'"), ["line 12", "'url'"]),
        (load.to_owned(), ["line 7", "'file'"]),
        ("[[step]]\ncommand = 'serve'".to_owned(), ["line 8", "not a step"]),
        ("[[steps]]".to_owned(), ["line 7", "'step'"]),
        ("[defaults]\ncub = 'C'".to_owned(), ["line 8", "'cube'"]),
        ("= =".to_owned(), ["line 7", "job.toml"]),
    ] {
        shell.write("job.toml", format!("{first}{rest}\n"));
        shell.run("run job.toml --var db=DB").expect(2, &parts);
    }
    shell.ok("cell get DB C A");
}

#[test]
fn steps_pass_files_on_and_rejects_make_the_exit_code_3() {
    let shell = Shell::with_small_cube();
    std::fs::create_dir(shell.folder.path().join("job")).unwrap();
    shell.write("job/facts.csv", "D,V\nA,1\nZ,2\n");
    let job = "[variables]\ndb = ''\n[defaults]\ndatabase = '${db}'\ncube = 'C'\n\
        [[step]]\ncommand = 'cube check'\nfile = 'facts.csv'\noutput = 'good.csv'\nrejects = 'bad.csv'\n\
        [[step]]\ncommand = 'cube load'\nfile = 'good.csv'\ncommit_size = 1\n\
        [[step]]\ncommand = 'cell get'\nelements = ['All']\n";
    shell.write("job/job.toml", job);
    assert_eq!(shell.run("run job/job.toml --var db=DB").expect(3, &["D:Z"]).out, "1\n");
    assert_eq!(shell.read("job/bad.csv"), "D,V,errorMessage\nZ,2,D:Z\n");
    shell.run("run job/job.toml --var db=absent").expect(1, &["job.toml, line 6 (cube check)"]);
}
