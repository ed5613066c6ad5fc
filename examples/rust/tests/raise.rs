use std::error::Error;

use palomino_client::Cell;
use palomino_example::raise;
use palomino_testkit::control::{DropWhen, Fault};
use palomino_testkit::splash::cubes;
use palomino_testkit::{Model, TestServer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn shop() -> Model {
    Model::new("Shop")
        .dimension("Region")
        .total("Europe", ["France", "Spain"])
        .cube("Plan", ["Region"])
        .cell(["France"], 30.0)
        .cell(["Spain"], 10.0)
}

#[test]
fn a_raise_keeps_the_shares() -> Result<(), Box<dyn Error>> {
    let server = shop().start()?;
    let plan = server.client()?.database("Shop")?.cube("Plan")?;

    raise(&plan, &["Europe"], 50.0)?;

    assert_eq!(plan.get(&["France"])?, Cell::Number(45.0));
    assert_eq!(server.control().warnings(), []);
    Ok(())
}

#[test]
fn a_lost_reply_does_not_raise_twice() -> Result<(), Box<dyn Error>> {
    let server = shop().start()?;
    let plan = server.client()?.database("Shop")?.cube("Plan")?;
    server.control().inject(Fault::on("/cell/replace*").drop_connection(DropWhen::After))?;

    raise(&plan, &["Europe"], 50.0)?;

    assert_eq!(server.control().faults()[0].struck, 1);
    assert_eq!(plan.get(&["Europe"])?, Cell::Number(60.0));
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_raise_of_100_percent_doubles_every_cell_under_a_total(model in cubes()) {
        let top: Vec<u32> = model.dimensions().iter().map(|it| it.size() - 1).collect();
        prop_assume!(model.value(&top).is_some_and(|total| total != 0.0));
        let server = TestServer::start()?;
        let cube = model.create_in(&server.client()?.create_database("Test")?)?;
        let names: Vec<String> = top.iter().map(|id| format!("e{id}")).collect();

        raise(&cube, &names.iter().map(String::as_str).collect::<Vec<_>>(), 100.0)?;

        for (path, old) in model.cells() {
            let factor = if model.area(&top).contains_key(&path) { 2.0 } else { 1.0 };
            let new = cube.values(&[path])?[0].number().unwrap_or(0.0);
            prop_assert!((new - old * factor).abs() < 1e-6, "{old} became {new}");
        }
    }
}
