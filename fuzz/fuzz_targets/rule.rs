//! A rule's text: parsing it, evaluating it, and reading back the form in which it is stored.
#![no_main]

use std::sync::LazyLock;

use palomino_engine::{Change, Model, RuleChange, RuleDraft, Space, rule_xml, unbound_rule_xml};
use palomino_fuzz::{fixture, read_cubes};

static MODEL: LazyLock<Model> =
    LazyLock::new(|| palomino_server::fuzzing::import(&fixture("unsaved.zip")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let database = MODEL.database_named("S").unwrap();
    let cube = database.cube_named("Saved").unwrap();
    let space = Space::new(database, cube).unwrap();
    let _ = (unbound_rule_xml(text, &["SUM"]), rule_xml(text, &space));

    let apply = |change| MODEL.apply(&Change::Rules(database.id(), cube.id(), change));
    let saved = |model: &Model| {
        model.database(database.id()).unwrap().cube(cube.id()).unwrap().rules().saved(&space)
    };
    let draft = RuleDraft { definition: text.into(), active: true, ..RuleDraft::default() };
    if let Ok(model) = apply(RuleChange::Create(draft, None)) {
        read_cubes(&model);
        let restored = apply(RuleChange::Restore { rules: saved(&model), next_id: 0 }).unwrap();
        assert_eq!(saved(&restored), saved(&model));
    }
});
