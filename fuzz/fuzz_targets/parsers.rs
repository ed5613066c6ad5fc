//! The parsers of parameters and of replies, and that they read back what the writers write.
#![no_main]

use palomino_protocol::{Error, Params, Query, RowWriter, Rows, list, name, number};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    parameters(input);
    reply(&String::from_utf8_lossy(input));
});

fn parameters(form: &[u8]) {
    for (_, value) in Params::parse(form).iter() {
        let written = Query::new().bytes("a", value);
        assert_eq!(Params::parse(written.as_bytes()).get("a"), Some(value));
        list::quoted_groups(value);
        list::quoted(value, b':').for_each(drop);
        for item in list::split(value, b',').chain(list::split_terminated(value, b':')) {
            number::parse_id(item);
            if let Some(number) = number::parse(item) {
                let printed: f64 = number::format(number).parse().unwrap();
                assert!(printed.is_infinite() || (printed - number).abs() <= number.abs() * 1e-14);
            }
        }
    }
}

fn reply(body: &str) {
    for mut row in Rows::new(body) {
        let _ = Error::read(row.clone());
        while let Ok(text) = row.clone().text() {
            let _ =
                (row.clone().number(), row.clone().optional::<u32>(), row.clone().list::<f64>());
            let _ = (name::check_element(&text), name::check_database(&text), name::fold(&text));
            let mut writer = RowWriter::new();
            writer.text(&text).end();
            let written = String::from_utf8(writer.into_bytes()).unwrap();
            assert_eq!(Rows::new(&written).next().unwrap().text().unwrap(), text);
            row.next();
        }
    }
}
