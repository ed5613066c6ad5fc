//! A database as a zip of the files that Palo would save for it.

use std::fmt::{Display, Formatter};
use std::io::{self, BufWriter, Seek, Write};
use std::time::SystemTime;

use palomino_engine::{CellKind, Cube, Database, Dimension, Notation, Space};
use palomino_protocol::{ElementType, ObjectType, Value};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The dimensions with a lower id show those of `System`; the first two have elements.
const ALIASES: u32 = 3;

pub fn write(out: impl Write + Seek, database: &Database) -> io::Result<()> {
    let mut zip = ZipWriter::new(out);
    let options = SimpleFileOptions::default().compression_level(Some(1));
    let folder = database.name();
    zip.add_directory(folder, options)?;
    let mut file = |name: String, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        zip.start_file(format!("{folder}/database{name}.csv"), options)?;
        let mut out = BufWriter::with_capacity(1 << 16, &mut zip);
        write(&mut out)?;
        out.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    };
    file(String::new(), &|out| structure(out, database))?;
    for cube in database.cubes() {
        let space = &Space::new(database, cube).map_err(io::Error::other)?;
        file(format!("_CUBE_{}", cube.id()), &|out| cells(out, cube, space))?;
        file(format!("_CUBE_{}_rules", cube.id()), &|out| rules(out, cube, space))?;
    }
    zip.finish()?.flush()
}

fn structure(out: &mut dyn Write, database: &Database) -> io::Result<()> {
    let image = database.image();
    let kind = if image.kind == ObjectType::UserInfo { 3 } else { 1 };
    writeln!(out, "# PALO DATABASE DATA\n# version: 5.1.4 (5800)\n[DATABASE]")?;
    writeln!(out, "{};{};{kind};\n[DIMENSIONS]", image.next_dimension, image.next_cube)?;
    for dimension in database.dimensions() {
        let (id, name, own) = (dimension.id(), Quoted(dimension.name()), is_own(dimension.kind()));
        if id < ALIASES {
            writeln!(out, "{id};{name};3;\"System\";{name};0;0;0;")?;
        } else {
            let (kind, changeable) =
                (dimension_kind(dimension), u8::from(!dimension.image().frozen));
            writeln!(out, "{id};{name};{kind};{own};{own};{changeable};")?;
        }
    }
    let own_dimensions = database.dimensions().filter(|dimension| dimension.id() >= ALIASES);
    own_dimensions.into_iter().try_for_each(|dimension| elements(out, dimension))?;
    writeln!(out, "[CUBES]")?;
    for cube in database.cubes() {
        let (id, name, own) = (cube.id(), Quoted(cube.name()), is_own(cube.kind()));
        let (dimensions, kind) = (List(cube.dimensions().iter()), cube_kind(cube));
        writeln!(out, "{id};{name};{dimensions};{kind};{own};{own};")?;
    }
    writeln!(out, "# PALO DATABASE DATA END")
}

fn elements(out: &mut dyn Write, dimension: &Dimension) -> io::Result<()> {
    let (id, name, all) = (dimension.id(), Quoted(dimension.name()), dimension.elements());
    let palomino_engine::Extent { level, indent, depth } = all.extent();
    writeln!(out, "[DIMENSION {id}]\n{id};{name};{level};{indent};{depth};{};", all.next_id())?;
    writeln!(out, "[ELEMENTS DIMENSION {id}]")?;
    let mut by_id: Vec<_> = all.iter().collect();
    by_id.sort_unstable_by_key(palomino_engine::Element::id);
    for element in by_id {
        let (id, name, kind) = (element.id(), Quoted(element.name()), element.kind());
        let textual = kind == ElementType::Consolidated && element.cell_kind() == CellKind::Text;
        write!(out, "{id};{name};{};{};{};", element.position(), kind.number(), u8::from(textual))?;
        write!(out, "{};{};{};", element.level(), element.indent(), element.depth())?;
        let children = List(element.children().iter().map(|&(child, _)| child));
        let weights = List(element.children().iter().map(|&(_, weight)| Exact(weight)));
        writeln!(out, "{};{children};{weights};", List(element.parents().iter()))?;
    }
    Ok(())
}

fn cells(out: &mut dyn Write, cube: &Cube, space: &Space<'_>) -> io::Result<()> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let sizes = List(space.dimensions().iter().map(|dimension| dimension.elements().len()));
    writeln!(out, "# PALO CUBE DATA\n[CUBE]\n{}.{};{sizes};", now.as_secs(), now.subsec_micros())?;
    for dimension in space.dimensions().iter().filter(|dimension| dimension.id() < ALIASES) {
        writeln!(out, "[ALIAS]\n{};", dimension.id())?;
        for element in dimension.elements().iter() {
            writeln!(out, "{};{};", element.id(), Quoted(element.name()))?;
        }
    }
    writeln!(out, "[NUMERIC]")?;
    let mut heading = "[STRING]\n";
    cube.each_stored_cell(|path, value| match (List(path.iter()), value) {
        (path, Value::Number(number)) => writeln!(out, "{path};{};", Exact(number)),
        (path, Value::Text(text)) => {
            writeln!(out, "{}{path};{};", std::mem::take(&mut heading), Quoted(&text))
        }
    })?;
    writeln!(out, "{heading}# PALO CUBE DATA END")
}

fn rules(out: &mut dyn Write, cube: &Cube, space: &Space<'_>) -> io::Result<()> {
    let highest = i64::from(cube.rules().next_id()) - 1;
    writeln!(out, "# PALO CUBE RULES\n[RULES INFO]\n{highest};\n[RULES2]")?;
    for id in cube.rules().ids() {
        let rule = cube.rules().get(id, space, Notation::Saved).map_err(io::Error::other)?;
        let (draft, position) = (rule.draft, Exact(rule.position));
        let [text, external, comment] =
            [&draft.definition, &draft.external_id, &draft.comment].map(|text| Quoted(text));
        let (time, active) = (draft.time, u8::from(draft.active));
        writeln!(out, "{id};{text};{external};{comment};{time};{active};{position};")?;
    }
    writeln!(out, "# PALO CUBE RULES END")
}

fn is_own(kind: ObjectType) -> u8 {
    matches!(kind, ObjectType::Normal | ObjectType::UserInfo).into()
}

fn dimension_kind(dimension: &Dimension) -> u8 {
    match (dimension.kind(), dimension.name()) {
        (ObjectType::Normal, _) => 1,
        (ObjectType::UserInfo, _) => 9,
        (_, "#_CELL_PROPERTIES_") => 10,
        (ObjectType::Attribute, _) => 4,
        (_, "#_CUBE_") => 5,
        (_, "#_CONFIGURATION_") => 6,
        (_, "#_DIMENSION_") => 7,
        _ => 8,
    }
}

fn cube_kind(cube: &Cube) -> u8 {
    match (cube.kind(), cube.name()) {
        (ObjectType::Normal, _) => 2,
        (ObjectType::UserInfo, _) => 6,
        (ObjectType::Attribute, _) => 3,
        (_, "#_CONFIGURATION") => 4,
        (_, "#_SUBSET_LOCAL" | "#_SUBSET_GLOBAL" | "#_VIEW_LOCAL" | "#_VIEW_GLOBAL") => 5,
        _ => 1,
    }
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        write!(out, "\"{}\"", self.0.replace('"', "\"\""))
    }
}

/// A number with every digit that it takes to read the same one back.
struct Exact(f64);

impl Display for Exact {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        let plain = (1e-5..1e16).contains(&self.0.abs()) || self.0 == 0.0;
        if plain { self.0.fmt(out) } else { write!(out, "{:e}", self.0) }
    }
}

struct List<I>(I);

impl<I: Iterator<Item: Display> + Clone> Display for List<I> {
    fn fmt(&self, out: &mut Formatter<'_>) -> std::fmt::Result {
        let mut separator = "";
        self.0.clone().try_for_each(|item| {
            out.write_str(std::mem::replace(&mut separator, ","))?;
            item.fmt(out)
        })
    }
}
