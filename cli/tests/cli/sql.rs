//! The staff example, from each database that is at hand.

use crate::shell::{Shell, example};

const STATES: &str = "State,Heads,Average,Lowest,Highest,Oldest,Youngest
Iowa,1,4800,4800,4800,1979-01-15,1979-01-15
Ohio,2,6100,6100,6100,1960-10-20,1990-07-04
Utah,2,4650.375,4100.25,5200.5,1971-03-02,1984-11-30
";

#[test]
fn groups_and_looked_up_keys_arrive_in_cubes() {
    let shell = Shell::new();
    shell.copy_from(&example().with_file_name("staff"));
    let sqlite = shell.folder.path().join("test.db");
    for url in crate::databases::fill(&sqlite, &shell.read("staff.sql")) {
        shell.ok("database create DB --action recreate");
        let mut job = shell.command("run job.toml --var database=DB --var");
        let ran = crate::shell::finish(job.arg(format!("source={url}")));
        let ran = ran.expect(0, &["department: '17' has no match in departments", "1 rejected"]);
        assert!(!ran.err.contains("w0rd"), "{}", ran.err);
        let view = "cube view DB States --rows State --columns Measure --skip-empty --format csv";
        assert_eq!(shell.ok(view), STATES, "{url}");
        assert_eq!(
            shell.ok("cube export DB Departments"),
            "Department,Measure,Value\nSales,Heads,1\nLegal,Heads,1\nWorkshop,Heads,2\n"
        );

        shell.ok("cube clear DB States");
        let load = "cube load DB States --table employees --group-by state --dry-run";
        let mut preview = shell.command(&format!("{load} --aggregate Heads=count(*)"));
        crate::shell::finish(preview.arg(&url)).expect(0, &["GROUP BY", "Utah | 3", "4 written"]);
        assert_eq!(shell.ok("cube export DB States"), "State,Measure,Value\n");
    }
    shell.ok("database delete DB");
}
