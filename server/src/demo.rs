//! The `Demo` database: a computer shop's sales, with made-up figures.

use palomino_engine::{Change, Child, DatabaseChange, ElementEdit, Model, Writes};
use palomino_protocol::{DatabaseId, DimensionId, ElementId, ObjectType, Result};

/// Each dimension's totals with their children. A `-` marks a child of weight -1.
const DIMENSIONS: [(&str, &[(&str, &str)]); 6] = [
    (
        "Products",
        &[
            ("All Products", "Desktops,Laptops,Accessories"),
            ("Desktops", "Desktop S,Desktop M,Desktop L,Workstation"),
            ("Laptops", "Laptop 13,Laptop 15,Laptop 17"),
            ("Accessories", "Monitor,Keyboard,Mouse"),
        ],
    ),
    (
        "Regions",
        &[
            ("Europe", "West,East,South,North"),
            ("West", "Germany,France,Netherlands"),
            ("East", "Poland,Austria"),
            ("South", "Italy,Spain"),
            ("North", "Sweden,Denmark"),
        ],
    ),
    (
        "Months",
        &[
            ("Year", "Q1,Q2,Q3,Q4"),
            ("Q1", "Jan,Feb,Mar"),
            ("Q2", "Apr,May,Jun"),
            ("Q3", "Jul,Aug,Sep"),
            ("Q4", "Oct,Nov,Dec"),
        ],
    ),
    ("Years", &[("All Years", "2008,2009,2010")]),
    ("Datatypes", &[("Variance", "Actual,-Budget")]),
    ("Measures", &[("Units", ""), ("Gross Profit", "Turnover,-Cost of Sales")]),
];

/// The price of each product, in the order above.
const PRICES: [f64; 10] = [449.0, 649.0, 899.0, 1899.0, 799.0, 999.0, 1299.0, 229.0, 39.0, 19.0];

pub fn add_to(model: &Model) -> Result<Model> {
    let kind = ObjectType::Normal;
    let mut model = model.apply(&Change::CreateDatabase { name: "Demo".into(), kind })?;
    let demo = model.database_named("Demo")?.id();
    let mut dimensions = Vec::new();
    for (name, totals) in DIMENSIONS {
        model = model.apply(&Change::Database(
            demo,
            DatabaseChange::CreateDimension { name: name.into(), kind },
        ))?;
        let id = model.database(demo)?.dimension_named(name)?.id();
        model = model
            .apply(&Change::Database(demo, DatabaseChange::Elements(id, hierarchy(totals))))?;
        dimensions.push(id);
    }
    let sales = sales(&model, demo, &dimensions)?;
    model = model.apply(&Change::Database(
        demo,
        DatabaseChange::CreateCube { name: "Sales".into(), kind, dimensions },
    ))?;
    model.apply(&Change::Cells(demo, model.database(demo)?.cube_named("Sales")?.id(), sales.into()))
}

fn hierarchy(totals: &[(&str, &str)]) -> Vec<ElementEdit> {
    let (mut names, mut links) = (Vec::new(), Vec::new());
    for &(total, list) in totals {
        let children = list
            .split_terminator(',')
            .map(|child| child.strip_prefix('-').map_or((child, 1.0), |name| (name, -1.0)));
        for name in [total].into_iter().chain(children.clone().map(|(name, _)| name)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let children = children.map(|(name, weight)| Child { element: name.into(), weight });
        links.push(ElementEdit::SetChildren(total.into(), children.collect()));
    }
    names.into_iter().map(ElementEdit::numeric).chain(links).collect()
}

/// Actuals for the first two years and budgets for the last two, so 2010 is there to be planned.
fn sales(model: &Model, demo: DatabaseId, dimensions: &[DimensionId]) -> Result<Writes> {
    let leaves = |place: usize| -> Result<Vec<ElementId>> {
        let elements = model.database(demo)?.dimension(dimensions[place])?.elements();
        Ok(elements
            .iter()
            .filter(|element| element.level() == 0)
            .map(|element| element.id())
            .collect())
    };
    let [products, regions, months, years, datatypes, measures] = [0, 1, 2, 3, 4, 5].map(leaves);
    let (regions, months, years, datatypes, measures) =
        (regions?, months?, years?, datatypes?, measures?);
    let mut writes = Writes::default();
    for (product, price) in products?.into_iter().zip(PRICES) {
        for (&region, &month) in
            regions.iter().flat_map(|region| months.iter().map(move |month| (region, month)))
        {
            for (year, datatype) in [(0, 0), (1, 0), (1, 1), (2, 1)] {
                let noise = (product * 31 + region * 17 + month * 7 + year as u32 * 13) % 23;
                let noise = if datatype == 0 { f64::from(noise) } else { 12.0 };
                let market = 400.0 / f64::from(region) / f64::sqrt(price);
                let units =
                    (market * (20.0 + noise + f64::from(month) / 2.0 + 3.0 * year as f64)).round();
                for (&measure, value) in
                    measures.iter().zip([units, units * price, (units * price * 0.72).round()])
                {
                    writes.paths.extend([
                        product,
                        region,
                        month,
                        years[year],
                        datatypes[datatype],
                        measure,
                    ]);
                    writes.values.push(value.into());
                }
            }
        }
    }
    Ok(writes)
}
