//! Jedox's own sample files, which lie outside the project and have known totals.

use std::path::Path;

use crate::shell::{Shell, assert_close};

fn with_samples() -> Option<Shell> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/jedox-samples");
    if !folder.exists() {
        eprintln!("skipped: there is no {}", folder.display());
        return None;
    }
    let shell = Shell::new();
    shell.copy_from(&folder);
    Some(shell)
}

/// How many elements a dimension has at each depth.
fn depths(shell: &Shell, dimension: &str) -> Vec<usize> {
    let elements = shell.scratch.database.dimension(dimension).unwrap().elements().unwrap();
    let at = |depth| elements.iter().filter(|element| element.depth == depth).count();
    (0..10).map(at).take_while(|&count| count > 0).collect()
}

#[test]
fn regions_products_and_facts_give_the_known_totals() {
    let Some(shell) = with_samples() else { return };
    shell.ok("dimension load DB Regions PaloRegionsPC.csv --parent parentnode --child childnode --attribute text_ge");
    assert_eq!(depths(&shell, "Regions"), [1, 4, 19]);
    assert_eq!(shell.ok("cell get DB #_Regions text_ge Austria"), "Österreich\n");
    shell.ok("dimension load DB Products PaloProductsNC.csv --layout nc");
    assert_eq!(depths(&shell, "Products"), [1, 4, 25]);
    assert!(shell.ok("dimension export DB Products").contains("\nStationary PC's,Desktop L,2,"));
    for name in ["Months", "Years", "Datatypes"] {
        shell.ok(&format!("dimension load DB {name} FileToOlap.csv --column {name} --top All"));
    }
    shell.ok("dimension load DB Measures FileToOlap.csv --column Measures");
    shell.ok("cube create DB Sales Products Regions Months Years Datatypes Measures");
    shell.run("cube load DB Sales FileToOlap.csv").expect(0, &["327 written", "0 repeated"]);

    let turnover = |at: &str| shell.number(&format!("Sales {at} All All All Turnover"));
    let both = turnover("\"Desktop L\" Europe") + turnover("\"Desktop Pro\" Europe");
    assert_close(both, 2_011_089.729_875_388_7);
    assert_close(turnover("\"All Products\" Europe"), 2.0 * 2_011_089.729_875_388_7);
    assert_close(turnover("\"Desktop L\" West"), 588_428.560_587_140_9);
}

#[test]
fn order_lines_add_up_to_the_known_totals() {
    let Some(shell) = with_samples() else { return };
    shell.ok("dimension load DB Time BikerOrderlines.csv --date OrderDate");
    assert_eq!(depths(&shell, "Time"), [1, 4, 12, 366]);
    for name in ["ProductID", "Country", "Channel"] {
        shell
            .ok(&format!("dimension load DB {name} BikerOrderlines.csv --column {name} --top All"));
    }
    shell.dimension("Figures", &["OrderQty", "LineTotal"]);
    shell.ok("cube create DB Orders Time Country Figures");
    let load = "cube load DB Orders BikerOrderlines.csv --date OrderDate --measure OrderQty,LineTotal --add";
    shell.run(load).expect(0, &["11753 rows read"]);
    assert_eq!(shell.number("Orders 2012 All OrderQty"), 164_458.0);
    assert_close(shell.number("Orders 2012 All LineTotal"), 54_531_866.230_595_2);
    assert_close(shell.number("Orders 2012 Germany LineTotal"), 5_492_033.190_943_463);

    shell.ok("cube create DB Units ProductID Country Channel");
    let repeated = format!(" {} repeated", 11_753 - 4_830);
    shell
        .run("cube load DB Units BikerOrderlines.csv --measure OrderQty --add")
        .expect(0, &[&repeated]);
    assert_eq!(shell.ok("cube export DB Units").lines().count(), 1 + 4_830);
}

#[test]
fn customers_products_and_categories_have_the_known_sizes() {
    let Some(shell) = with_samples() else { return };
    shell.ok("dimension load DB Customers BikerCustomerRegions.csv --levels Region,Country,CustomerID --attribute SalesPerson");
    assert_eq!(depths(&shell, "Customers"), [4, 21, 440]);
    assert_eq!(shell.ok("cell get DB #_Customers SalesPerson 298"), "José\n");
    shell.ok("dimension load DB Products BikerProducts.csv --column ProductID --attribute ABC --numeric-attribute StandardCost");
    assert_eq!(
        (depths(&shell, "Products"), shell.number("#_Products StandardCost 771")),
        (vec![295], 573.65)
    );
    for (name, parent, child) in
        [("Ids", "ParentProductCategoryID", "ProductCategoryID"), ("Names", "ParentName", "Name")]
    {
        shell.ok(&format!(
            "dimension load DB {name} BikerProductCategories.csv --parent {parent} --child {child}"
        ));
        assert_eq!(depths(&shell, name), [4, 37]);
    }
}
