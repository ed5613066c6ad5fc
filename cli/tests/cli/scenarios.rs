//! What the three Talend components are shown doing, from end to end.

use crate::shell::Shell;

const CELL: &str = "Sales \"Desktop L\" Germany Jan 2009 Actual Turnover";

/// A cube of the demo's shape, since a real Palo starts without one.
fn with_sales() -> Shell {
    let shell = Shell::new();
    shell.dimension("Products", &["Desktop L", "Notebook SX"]);
    for (name, element) in [("Regions", "Germany"), ("Months", "Jan"), ("Years", "2009")] {
        shell.dimension(name, &[element]);
    }
    shell.dimension("Datatypes", &["Actual"]);
    shell.dimension("Measures", &["Turnover"]);
    shell.ok("cube create DB Sales Products Regions Months Years Datatypes Measures");
    shell
}

#[test]
fn a_year_month_date_dimension_is_built_from_dates() {
    let shell = Shell::new();
    shell.write("dates.csv", "Year,Month,Date\n2009,2009-01,2009-01-30\n2009,2009-01,2009-01-31\n2009,2009-02,2009-02-01\n");
    let tree = "\
Time              type          weight
────────────────  ────────────  ──────
2009              consolidated
├─ 2009-01        consolidated       1
│  ├─ 2009-01-30  numeric            1
│  └─ 2009-01-31  numeric            1
└─ 2009-02        consolidated       1
   └─ 2009-02-01  numeric            1
";
    for shape in [
        "--levels Year,Month,Date",
        "--levels Date:year,Date:month,Date:day",
        "--date Date --date-levels year,month,day",
    ] {
        shell.ok(&format!("dimension load DB Time dates.csv --action recreate {shape}"));
        assert_eq!(shell.ok("dimension show DB Time"), tree);
    }
}

#[test]
fn a_value_is_written_to_a_cell() {
    let shell = with_sales();
    shell.write("row.csv", "Desktop L,Germany,Jan,2009,Actual,Turnover,1234.56\n");
    shell.run("cube load DB Sales row.csv").expect(0, &["1 written"]);
    assert_eq!(shell.ok(&format!("cell get DB {CELL}")), "1234.56\n");
    shell.ok(&format!("cell set DB {CELL} --value -34.56 --add"));
    assert_eq!(shell.ok(&format!("cell get DB {CELL}")), "1200\n");
}

#[test]
fn smart_products_is_rejected_while_its_neighbours_are_written() {
    let shell = with_sales();
    let header = "Products,Regions,Months,Years,Datatypes,Measures,Value";
    let row = |product, value| format!("{product},Germany,Jan,2009,Actual,Turnover,{value}");
    let (first, bad, last) = (row("Desktop L", 1), row("Smart Products", 2), row("Notebook SX", 3));
    shell.write("rows.csv", format!("{header}\n{first}\n{bad}\n{last}\n"));
    let good = format!("{header}\n{first}\n{last}\n");
    let rejects = format!("{header},errorMessage\n{bad},Products:Smart Products\n");

    let checked = shell.run("cube check DB Sales rows.csv --rejects r.csv");
    assert_eq!(checked.expect(3, &["rows.csv, line 3: Products:Smart Products"]).out, good);
    assert_eq!(
        (shell.read("r.csv"), shell.ok("cube export DB Sales")),
        (rejects.clone(), format!("{header}\n"))
    );
    shell.run("cube check DB Sales rows.csv --on-missing stop").expect(1, &["line 3"]);

    shell
        .run("cube load DB Sales rows.csv --rejects r.csv")
        .expect(3, &["2 written", "1 rejected"]);
    assert_eq!((shell.read("r.csv"), shell.ok("cube export DB Sales")), (rejects.clone(), good));
    shell.run("cube load DB Sales r.csv --rejects r.csv").expect(1, &["overwritten"]);
    assert_eq!(shell.read("r.csv"), rejects);
}
