//! Statements and look-ups, in each database that is at hand.
#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::sync::OnceLock;

use palomino_table::{Hints, Options, Result, Source, Table};

use crate::support::{assert_fails, numbers, rows, source};

const DATA: &str = r#"
DROP TABLE IF EXISTS staff;
DROP TABLE IF EXISTS teams;
DROP TABLE IF EXISTS digits;
CREATE TABLE staff (name varchar(20), "State" varchar(20), born date, salary decimal(10,3), team int, "odd ""name" float);
INSERT INTO staff VALUES
  ('Ann', 'Utah', '1970-05-01', 1000.125, 10, 0.5), ('Bob', 'Utah', '1961-01-02', 2000.125, 11, NULL),
  ('Cy', 'Utah', NULL, 4000.125, 14, NULL), ('Dée', 'Ohio', '1980-12-31', 1.234, 14, NULL),
  ('O''Neil', 'Ohio', '1960-10-19', NULL, 17, NULL), ('Fay', 'Texas', '1990-01-01', 7, NULL, NULL);
CREATE TABLE teams (id int, code varchar(5), title varchar(20));
INSERT INTO teams VALUES (10, 'a', 'Sales'), (11, 'b', 'Legal'), (14, '007', 'Works'),
  (20, 'c', 'One'), (20, 'c', 'Two'), (21, 'd', NULL);
CREATE TABLE digits (d int);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)"#;

/// The URL of each database that is at hand, filled with the test's tables.
fn urls() -> &'static [String] {
    static URLS: OnceLock<Vec<String>> = OnceLock::new();
    let sqlite = Path::new(env!("CARGO_TARGET_TMPDIR")).join("staff.db");
    URLS.get_or_init(|| crate::databases::fill(&sqlite, DATA))
}

fn options(job: &str) -> Options {
    toml::from_str(job).unwrap()
}

fn open(url: &str, job: &str) -> Result<Table> {
    Table::open(Source::new(url), &options(job), &Hints::default())
}

/// The rows, with each number as short as it can be: the databases pad decimals differently.
fn read(url: &str, job: &str) -> Vec<String> {
    let short = |field: &str| match field.parse::<f64>() {
        Ok(number) => ((number * 1e9).round() / 1e9).to_string(),
        Err(_) => field.to_owned(),
    };
    let rows = rows(&mut open(url, job).unwrap()).unwrap();
    rows.iter().map(|row| row.split('|').map(short).collect::<Vec<_>>().join("|")).collect()
}

#[test]
fn decimals_dates_and_null() {
    for url in urls() {
        let job = "table = 'staff'\norder-by = 'name'";
        assert_eq!(
            read(url, job)[..3],
            [
                "Ann|Utah|1970-05-01|1000.125|10|0.5",
                "Bob|Utah|1961-01-02|2000.125|11|",
                "Cy|Utah||4000.125|14|"
            ]
        );
        assert_eq!(numbers(&mut open(url, job).unwrap(), 3).unwrap()[3..], [1.234, 7.0]);
        assert_eq!(open(url, job).unwrap().columns()[5], "odd \"name");
        let job = "table = 'staff'\nselect = ['`odd \"name` as x', 'NAME']\nwhere = 'team = 10'";
        assert_eq!(read(url, job), ["0.5|Ann"]);
    }
}

#[test]
fn every_aggregate() {
    let job = "table = 'staff'
        where = \"state in ('Utah', 'Ohio') or team < 0\"
        group-by = 'state as Region'
        order-by = 'born'
        aggregate = ['count(*) as Heads, count(salary), Average=avg(team)', 'sum(salary * 2)',
            'min(born), max(born)', 'count(distinct team)', 'first(name), last(name)',
            'first(name order by team desc, name)']";
    for url in urls() {
        assert_eq!(
            read(url, job),
            [
                "Ohio|2|1|15.5|2.468|1960-10-19|1980-12-31|2|O'Neil|Dée|O'Neil",
                "Utah|3|3|11.666666667|14000.75|1961-01-02|1970-05-01|3|Bob|Ann|Cy"
            ]
        );
        let mut table = open(url, job).unwrap();
        assert_eq!(table.columns()[..4], ["Region", "Heads", "count(salary)", "Average"]);
        assert_eq!(table.measures(), (1..11).collect::<Vec<_>>());
        assert_eq!(table.preview(1)[0][0], "Ohio");
        let (sql, values) = table.statement().unwrap().split_once('\n').unwrap();
        assert!(!sql.contains("Utah") && values == r#"-- with "Utah", "Ohio""#, "{sql}");
        assert_eq!(
            read(url, "table = 'staff'\naggregate = 'distinct(state)'"),
            ["Ohio", "Texas", "Utah"]
        );
    }
}

#[test]
fn values_stay_values() {
    for url in urls() {
        let names = |rest: &str| {
            read(url, &format!("table = 'staff'\nselect = 'name'\norder-by = 'name'\n{rest}"))
        };
        assert_eq!(names("where = \"name = 'O''Neil'\""), ["O'Neil"]);
        assert_eq!(
            names("where = ['born > 1960-10-19', 'salary * 2 > ?']\nparam = '100'"),
            ["Ann", "Bob"]
        );
        assert!(names("where = 'name = ?'\nparam = \"x' or '1' = '1\"").is_empty());
        let job = "query = \"select name, team, '?' as mark from staff where team > ? -- why?\"
            where = 'name <> ?'\nparam = ['11', 'Cy']\naggregate = 'sum(team)'";
        assert_eq!(read(url, job), ["31"]);
    }
}

#[test]
fn the_source_is_only_read() {
    for url in urls() {
        for query in [
            "delete from teams",
            "delete from teams returning id",
            "select 1; delete from teams",
            "drop table teams",
        ] {
            assert!(open(url, &format!("query = '{query}'")).is_err(), "{query}");
        }
        assert!(open(url, "table = 'teams; delete from teams'").is_err());
        assert_eq!(read(url, "query = 'select count(*) from teams;'"), ["6"]);
    }
    let absent = format!("{}/absent.db", env!("CARGO_TARGET_TMPDIR"));
    assert_fails(open(&format!("sqlite://{absent}"), "table = 'a'"), &["cannot connect"]);
    assert!(!Path::new(&absent).exists());
}

#[test]
fn mistakes_are_named_and_passwords_are_not() {
    for url in urls() {
        assert_fails(
            open(url, "table = 'staff'\ngroup-by = 'stat'"),
            &["no column 'stat'", "State"],
        );
        assert_fails(open(url, "table = 'staf'"), &["staf"]);
        assert_fails(open(url, ""), &["--table or --query"]);
        assert_fails(open(url, "table = 'staff'\nlookup = 'team=teams(id,titel)'"), &["titel"]);
        assert!(!open(url, "table = 'staff'").unwrap().name().contains("w0rd"));
        if let Some((login, place)) = url.rsplit_once('@') {
            let error = open(&format!("{login}secret@{place}"), "table = 'staff'").err().unwrap();
            assert!(error.to_string().contains("cannot connect"), "{error}");
            assert!(!format!("{error} {error:?}").contains("secret"), "{error}");
        }
    }
    for (job, part) in [
        ("aggregate = 'median(a)'", "count, min"),
        ("aggregate = 'first(a)'", "order by"),
        ("where = 'a = 1) or (1 = 1'", "brackets"),
        ("where = 'a = 1; drop table a'", "no ;"),
        ("lookup = 'a=b'", "COLUMN=TABLE"),
    ] {
        assert_fails(options(&format!("table = 'a'\n{job}")).check(), &[part]);
    }
}

#[test]
fn keys_are_looked_up_in_one_query() {
    for url in urls() {
        let job = "table = 'staff'\nselect = 'team, name'\norder-by = 'name'\nlookup = 'team=teams(ID,title)'";
        let mut table = open(url, job).unwrap();
        let expected = ["Sales|Ann", "Legal|Bob", "Works|Cy", "Works|Dée", "|Fay", "17|O'Neil!"];
        assert_eq!(rows(&mut table).unwrap(), expected);
        assert_eq!(table.progress().lookup_queries(), 1);
    }
}

#[test]
fn a_file_has_its_keys_looked_up_too() {
    for url in urls() {
        let job =
            format!("lookup = ['id=teams(id,title)', 'code=teams(code,id)']\nlookup-in = '{url}'");
        let text = "id,code\n10,007\n20,a\n21,a\n10x,a\n99999999999,a\n11,7\n";
        let mut table = Table::open(source(text), &options(&job), &Hints::default()).unwrap();
        let row = table.next_row().unwrap().unwrap();
        assert_eq!((row.get(0), row.get(1), row.problem()), ("Sales", "14", None));
        assert_eq!(row.save().to_vec(), ["10", "007"]);
        for problem in [
            "id: '20' has several matches",
            "id: '21' has no name",
            "id: '10x' has no match",
            "id: '99999999999' has no match",
            "code: '7' has no match",
        ] {
            let row = table.next_row().unwrap().unwrap();
            assert_eq!(row.problem().unwrap(), format!("{problem} in teams"));
        }
    }
}

#[test]
fn many_rows_stream_and_many_keys_go_in_batches() {
    let query = "select a.d * 1000 + b.d * 100 + c.d * 10 + e.d as id, f.d from digits a, digits b, digits c, digits e, digits f";
    for url in urls() {
        let mut table =
            open(url, &format!("query = '{query}'\nlookup = 'id=teams(id,title)'")).unwrap();
        let rows = rows(&mut table).unwrap();
        assert_eq!(
            (rows.len(), rows.iter().filter(|row| !row.ends_with('!')).count()),
            (100_000, 30)
        );
        assert!((10..40).contains(&table.progress().lookup_queries()));
    }
}
