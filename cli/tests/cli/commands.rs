//! The smaller commands, the formats and the exit codes.

use crate::shell::{Shell, finish};

#[test]
fn objects_are_created_listed_and_deleted() {
    let shell = Shell::with_small_cube();
    shell.run("database create DB").expect(1, &["exists"]);
    shell.ok("database create DB --action create-if-missing");
    assert!(shell.ok("database list").contains(&shell.scratch.database.name));
    shell.ok("cell set DB C All --value 4");
    let cubes: serde_json::Value =
        serde_json::from_str(&shell.ok("cube list DB --format json")).unwrap();
    assert_eq!((&cubes[0]["dimensions"][0], &cubes[0]["filled_cells"]), (&"D".into(), &2.into()));
    assert!(
        shell
            .ok("--format csv dimension list DB")
            .ends_with("\nD,13,3,1,2,1,normal,#_D,#_GROUP_DIMENSION_DATA_D\n")
    );

    shell.run("cube create DB C D Nope --action recreate").expect(1, &["no dimension 'Nope'"]);
    shell.run("dimension delete DB D").expect(1, &["--cascade"]);
    shell.ok("cube clear DB C --fix D=A");
    assert_eq!(shell.ok("cube export DB C"), "D,Value\nB,2\n");
    shell.ok("dimension delete DB D --cascade");
    assert_eq!(shell.ok("cube list DB --format json"), "[]\n");
    shell.run("cube delete DB C").expect(1, &["no cube 'C'"]);
    shell.ok("database delete DB");
    shell.run("cube list DB").expect(1, &["no database"]);
}

#[test]
fn the_cell_decides_between_number_and_text() {
    let shell = Shell::with_small_cube();
    shell.write("note.csv", "N\nNote\n");
    shell.ok("dimension load DB D note.csv --column N --element-type N=TEXT");
    for (element, value, shown) in [
        ("Note", "007", "007"),
        ("Note", "0", "0"),
        ("Note", "-a:b", "-a:b"),
        ("A", "007", "7"),
        ("A", "0", ""),
    ] {
        shell.ok(&format!("cell set DB C {element} --value {value}"));
        assert_eq!(shell.ok(&format!("cell get DB C {element}")), format!("{shown}\n"));
    }
    shell.run("cell set DB C A --value nan").expect(1, &["not a number"]);
    shell.run("cell set DB C All --value 1 --splash disable").expect(1, &["5005"]);
    shell.ok("cell set DB C All --value 1.5 --splash set");
    assert_eq!(shell.ok("cube read DB C --fix D=Note --fix D=All"), "D,Value\nNote,'-a:b\nAll,3\n");
    assert_eq!(
        shell.ok("cube view DB C --rows D --fix D=All --format csv"),
        "D,Value\nAll,3\nA,1.5\nB,1.5\n"
    );
}

#[test]
fn bad_usage_is_exit_code_2() {
    let shell = Shell::with_small_cube();
    for line in [
        "cube load DB C d.csv --add --splash set",
        "cube load DB C d.csv --commit-size 0",
        "cube load DB C d.csv --fix D",
        "cube check DB C d.csv --on-missing create",
        "cube check DB C d.csv --on-missing default",
        "dimension load DB D d.csv --parent P",
        "dimension load DB D d.csv",
        "dimension load DB D d.csv --column C --mode C=sometimes",
        "database list --url ftp://localhost",
        "cube export DB C --output cells.xlsx",
        "cube frobnicate",
    ] {
        shell.run(line).expect(2, &["error"]);
    }
    shell.run("cube load DB C absent.csv").expect(1, &["absent.csv"]);
}

#[test]
fn a_dry_run_lists_the_changes_and_the_cells_at_stake() {
    let shell = Shell::with_small_cube();
    shell.ok("cell set DB C A --value 1");
    shell.write("new.csv", "P,C,F\nA,A1,2\nAll,B,-1\n");
    let load = "dimension load DB D new.csv --parent P --child C --factor F";
    let preview = shell.run(&format!("{load} --dry-run --format csv")).expect(0, &["refused"]);
    let expected = "change,element,detail\nretype,A,numeric to consolidated\nadd,A1,numeric\n\
        reweight,B,\"under All, weight -1 (was 1)\"\nlink,A1,\"under A, weight 2\"\nlose,A,1 cell in C\n";
    assert_eq!(preview.out, expected);
    shell.run(load).expect(1, &["'A'"]);
    assert_eq!(shell.number("C All"), 1.0);
}

#[test]
fn the_password_comes_from_the_environment_or_a_file() {
    let shell = Shell::new();
    let refused = finish(shell.command("database list").env("PALO_PASSWORD", "s3cret"));
    assert!(!refused.expect(1, &["PALO_PASSWORD"]).err.contains("s3cret"));
    shell.write("secret", "admin\n");
    finish(shell.command("database list --password-file secret").env("PALO_PASSWORD", "no"))
        .expect(0, &[]);
}

#[test]
fn rules_are_found_by_their_external_id_and_never_doubled() {
    let shell = Shell::with_small_cube();
    for _ in 0..2 {
        shell.ok("rule add DB C \"['B'] = 2\" --external-id two");
        shell.ok("rule add DB C ['A']=1");
    }
    shell.ok("rule update DB C two \"['B'] = 3\" --comment three");
    shell.ok("rule delete DB C");
    shell.run("rule delete DB C two nine").expect(1, &["no rule 'nine'"]);
    let listed = shell.ok("rule list DB C --format csv");
    assert!(listed.ends_with("\n0,['B'] = 3,two,three,true,1\n1,['A'] = 1,,,true,2\n"), "{listed}");
    shell.ok("rule delete DB C two 1");
    assert_eq!(shell.ok("rule list DB C --format json"), "[]\n");
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let shell = Shell::new();
    assert!(shell.ok("completions bash").contains("--commit-size"));
    assert!(shell.ok("man").contains(".TH palomino 1"));
    shell.ok("man pages");
    assert!(shell.read("pages/palomino-cube-load.1").contains("checkpoint"));
}
