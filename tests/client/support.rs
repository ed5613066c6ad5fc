//! Short ways to build a model and load rows.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use palomino_client::load::Observer;
use palomino_client::load::cube::{LoadOptions, Reject, Summary};
use palomino_client::load::dimension::{Options, Report};
use palomino_client::table::{Source, Writer};
use palomino_client::{
    Client, Cube, ExportOptions, ObjectType, Result, export_cube, export_dimension, load_cube,
    load_dimension,
};

use crate::proxy::Proxy;
use crate::scratch::Scratch;

/// Regions with a total and a difference, and measures with a text.
const REGIONS: &str =
    "parent,child,factor\nAll,Germany,1\nAll,France,1\nGap,Germany,1\nGap,France,-1\n,Italy,\n";
const MEASURES: &str =
    "parent,child,factor,type,position\n,Units,,numeric,0\n,Price,,numeric,1\n,Note,,text,2\n";

pub fn csv(text: &str) -> Source {
    Source::reader("rows.csv", std::io::Cursor::new(text.to_owned()))
}

pub fn size(number: usize) -> Option<NonZeroUsize> {
    NonZeroUsize::new(number)
}

pub fn words(text: &str) -> Vec<String> {
    text.split(' ').map(str::to_owned).collect()
}

impl Scratch {
    pub fn dimension(&self, name: &str, text: &str, options: &Options) -> Result<Report> {
        load_dimension(&self.database, name, csv(text), options, &())
    }

    /// The cube `C` over one dimension `D`, loaded from this text.
    pub fn cube_over(&self, text: &str) -> Cube {
        self.dimension("D", text, &Options::default()).unwrap();
        self.database.create_cube("C", &["D"], ObjectType::Normal).unwrap()
    }

    /// The cube `Sales` over `Regions` and `Measures`.
    pub fn sales(&self) -> Cube {
        self.dimension("Regions", REGIONS, &Options::default()).unwrap();
        self.dimension("Measures", MEASURES, &Options::default()).unwrap();
        self.database.create_cube("Sales", &["Regions", "Measures"], ObjectType::Normal).unwrap()
    }

    pub fn through(&self, proxy: &Proxy, cube: &Cube) -> Cube {
        let client = Client::connect(&proxy.url, "admin", "admin").unwrap();
        client.database(&self.database.name).unwrap().cube(&cube.name).unwrap()
    }

    pub fn exported(&self, dimension: &str) -> String {
        let dimension = self.database.dimension(dimension).unwrap();
        written(|writer| export_dimension(&dimension, writer).unwrap())
    }

    /// Each element in its order, a total as `name(child*weight ...)`.
    pub fn outline(&self, dimension: &str) -> String {
        let elements = self.database.dimension(dimension).unwrap().elements().unwrap();
        let outline = elements.iter().map(|element| {
            let children = elements.children(element).map(|(child, weight)| match weight {
                1.0 => child.name.clone(),
                _ => format!("{}*{weight}", child.name),
            });
            format!("{}({})", element.name, children.collect::<Vec<_>>().join(" "))
                .replace("()", "")
        });
        outline.collect::<Vec<_>>().join(" ")
    }
}

pub fn written(write: impl FnOnce(&mut Writer<&mut Vec<u8>>)) -> String {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    write(&mut writer);
    writer.flush().unwrap();
    drop(writer);
    String::from_utf8(bytes).unwrap()
}

/// The stored cells, as the lines of an export without its header.
pub fn cells(cube: &Cube) -> Vec<String> {
    let (elements, options) = (cube.elements().unwrap(), ExportOptions::default());
    let text = written(|writer| export_cube(cube, &elements, &options, writer).unwrap());
    text.lines().skip(1).map(str::to_owned).collect()
}

pub fn number(cube: &Cube, names: &[&str]) -> f64 {
    cube.get(names).unwrap().number().unwrap_or(0.0)
}

#[derive(Default)]
struct Rejects(Mutex<Vec<String>>);

impl Observer for Rejects {
    fn rejected(&self, reject: &Reject) {
        self.0.lock().unwrap().push(reject.to_string());
    }
}

/// Returns the summary, and the rejects as they print.
pub fn load(cube: &Cube, text: &str, options: &LoadOptions) -> Result<(Summary, Vec<String>)> {
    let rejects = Rejects::default();
    Ok((load_cube(cube, csv(text), options, &rejects)?, rejects.0.into_inner().unwrap()))
}

pub fn adding() -> LoadOptions {
    LoadOptions { add: true, ..LoadOptions::default() }
}

#[track_caller]
pub fn fails<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} not all in: {message}");
}
