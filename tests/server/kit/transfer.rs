//! Copying and comparing databases.

use palomino_client::{Cell, Database, ElementType, ErrorCode, Rule};
use palomino_testkit::control::Fault;
use palomino_testkit::transfer::{CopyOptions, DiffOptions, Slice, copy, diff};
use palomino_testkit::{Model, TestServer};

const ODD: &str = "24\" TFT, a:b; é";

/// A server with a database of every kind of thing, whose ids no copy has.
fn source() -> (TestServer, Database) {
    let model = Model::new("Shop")
        .dimension("Item")
        .leaves(["gone", ODD, "Tea", "Late"])
        .total("Early", ["Tea", ODD])
        .weighted("Late", [("Tea", -0.5)])
        .attribute("Tea", "Price", 2.5)
        .attribute(ODD, "Note", "a\n\"b\":c")
        .dimension("Measure")
        .leaves(["Units", "Twice"])
        .texts(["Remark"])
        .cube("Sales", ["Item", "Measure"])
        .cell(["Tea", "Units"], 1e21)
        .cell([ODD, "Units"], 0.1)
        .cell(["Early", "Remark"], "007")
        .rule("['Twice'] = ['Units'] * 2")
        .cube("Pairs", ["Item", "Item"])
        .cell(["Tea", ODD], 3.0);
    let server = model.start().unwrap();
    let shop = server.client().unwrap().database("Shop").unwrap();
    shop.dimension("Item").unwrap().delete_elements(&[0]).unwrap();
    let rule =
        Rule { active: false, comment: "off".into(), position: 0.5, ..Rule::new("unfinished") };
    shop.cube("Sales").unwrap().add_rule(&rule).unwrap();
    shop.cube("#_GROUP_CUBE_DATA").unwrap().set(&["viewer", "Pairs"], "N").unwrap();
    shop.cube("#_CONFIGURATION").unwrap().set(&["DefaultRight"], "R").unwrap();
    (server, shop)
}

fn differences(here: &Database, there: &Database, slice: Slice) -> Vec<String> {
    let mut found = Vec::new();
    let options = DiffOptions { slice, tolerance: 0.0 };
    diff(here, there, &options, |it| {
        let [here, there] =
            [it.here, it.there].map(|side| side.map_or("-".to_owned(), |it| it.to_string()));
        found.push(format!("{} {} {}: {here} / {there}", it.what, it.object, it.item));
        Ok(())
    })
    .unwrap();
    found
}

#[test]
fn a_copy_is_whole_and_a_real_palo_could_take_it() {
    let ((first, shop), second) = (source(), TestServer::start().unwrap());
    let twin = copy(&shop, &second.client().unwrap(), &CopyOptions::default()).unwrap().database;
    assert_eq!(differences(&shop, &twin, Slice::default()), [""; 0]);
    let read = |cube: &str, names: &[&str]| twin.cube(cube).unwrap().get(names).unwrap();
    assert_eq!(read("Sales", &[ODD, "Twice"]), Cell::Number(0.2));
    assert_eq!(read("Sales", &["Early", "Remark"]), Cell::Text("007".into()));
    assert_eq!(read("#_Item", &["Note", ODD]), Cell::Text("a\n\"b\":c".into()));
    assert_eq!(read("#_GROUP_CUBE_DATA", &["viewer", "Pairs"]), Cell::Text("N".into()));
    let items = twin.dimension("Item").unwrap().elements().unwrap();
    assert_eq!(items.with_id(items.named("Tea").unwrap().parents[0]).unwrap().name, "Early");
    assert_eq!([first, second].map(|server| server.control().warnings()), [[], []]);
}

#[test]
fn each_kind_of_difference_is_named() {
    let (server, shop) = source();
    let options = CopyOptions { name: Some("Twin".into()), ..CopyOptions::default() };
    let twin = copy(&shop, &server.client().unwrap(), &options).unwrap().database;
    let (item, sales) = (twin.dimension("Item").unwrap(), twin.cube("Sales").unwrap());
    item.create_elements(&["Milk"], ElementType::Numeric).unwrap();
    item.set_children(&[(2, [(1, 2.0)])]).unwrap();
    let query =
        twin.dimension("Measure").unwrap().query().integer("element", 1).integer("position", 0);
    twin.client().request("/element/move", &query).unwrap();
    sales.set(&["Milk", "Units"], 4.0).unwrap();
    sales.set(&["Tea", "Units"], 5.0).unwrap();
    sales.set(&["Early", "Remark"], "").unwrap();
    sales.delete_rules(&[1]).unwrap();
    twin.cube("Pairs").unwrap().delete().unwrap();
    twin.cube("#_Item").unwrap().set(&["Price", "Tea"], 3.0).unwrap();
    let wanted = [
        "children Item Late: Tea * -0.5 / Tea * 2",
        "element Item Milk: - / Milk",
        "order Measure Twice: after Units / before Units",
        "cell #_GROUP_CUBE_DATA viewer, Pairs: N / -",
        "cell #_Item Price, Tea: 2.5 / 3",
        "rule Sales unfinished: inactive at 0.5, id \"\", comment \"off\" / -",
        "cell Sales Milk, Units: - / 4",
        "cell Sales Tea, Units: 1e+21 / 5",
        "cell Sales Early, Remark: 007 / -",
        "cube Pairs : Pairs (Normal) over Item, Item / -",
    ];
    assert_eq!(differences(&shop, &twin, Slice::default()), wanted);
}

#[test]
fn a_slice_takes_only_its_cubes_and_cells() {
    let ((_first, shop), second) = (source(), TestServer::start().unwrap());
    let slice = Slice {
        cubes: vec!["sales".into()],
        fixes: vec![("Item".into(), "Late".into())],
        no_cells: false,
    };
    let mut options = CopyOptions { slice: slice.clone(), ..CopyOptions::default() };
    let copied = copy(&shop, &second.client().unwrap(), &options).unwrap();
    assert_eq!(
        (copied.cubes, copied.left_out, copied.database.cube("Sales").unwrap().filled_count),
        (1, 0, 1)
    );
    assert_eq!(differences(&shop, &copied.database, slice), [""; 0]);
    options.slice.fixes[0].1 = "Lat".into();
    assert_eq!(
        copy(&shop, &second.client().unwrap(), &options).unwrap_err().code(),
        Some(ErrorCode::ElementNotFound)
    );
}

#[test]
fn a_database_is_replaced_only_on_request_and_only_by_a_whole_copy() {
    let (_first, shop) = source();
    let second = Model::new("Shop").dimension("Mine").start().unwrap();
    let client = second.client().unwrap();
    let limits = client.database("System").unwrap().cube("#_GROUP_DATABASE_DATA").unwrap();
    limits.set(&["viewer", "Shop"], "N").unwrap();
    let overwrite = CopyOptions { overwrite: true, ..CopyOptions::default() };

    assert!(copy(&shop, &client, &CopyOptions::default()).is_err());
    second.control().inject(Fault::on("/rule/create").error(ErrorCode::Internal)).unwrap();
    assert!(copy(&shop, &client, &overwrite).is_err());
    assert_eq!(client.databases().unwrap().len(), 3);
    client.database("Shop").unwrap().dimension("Mine").unwrap();

    let twin = copy(&shop, &client, &overwrite).unwrap().database;
    assert_eq!((twin.name.as_str(), client.databases().unwrap().len()), ("Shop", 3));
    assert_eq!(differences(&shop, &twin, Slice::default()), [""; 0]);
    assert_eq!(limits.get(&["viewer", "Shop"]).unwrap(), Cell::Text("N".into()));
}
