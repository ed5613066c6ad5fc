//! What is written is safe in a spreadsheet and loads back.
#![allow(clippy::unwrap_used)]

use palomino_table::{Hints, Options, Table, Writer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::source;

fn write(rows: &[Vec<&str>]) -> String {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    rows.iter().try_for_each(|row| writer.row(row)).and_then(|()| writer.flush()).unwrap();
    drop(writer);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn formulas_are_guarded_and_numbers_are_not() {
    let row = vec!["=cmd", "@x", "+a", "-1+2", "'=x", "-1.5", "-1e-7", "-2,5", "-", "PC's", "a\"b"];
    assert_eq!(write(&[row]), "'=cmd,'@x,'+a,'-1+2,''=x,-1.5,-1e-7,\"-2,5\",-,PC's,\"a\"\"b\"\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_loads_back(texts in prop::collection::vec("[a1,;|\"' \t\r\n=+@é\u{308}-]{0,8}", 1..6)) {
        let mut rows = vec![vec!["Key", "Text"]];
        rows.extend(texts.iter().map(|text| vec!["k", text]));
        let hints = Hints { columns: &["Key"], ..Hints::default() };
        let mut table = Table::open(source(write(&rows)), &Options::default(), &hints).unwrap();
        for text in &texts {
            let row = table.next_row().unwrap().unwrap();
            prop_assert_eq!((row.text(1), row.problem()), (text.as_str(), None));
        }
        prop_assert!(table.next_row().unwrap().is_none());
    }
}
