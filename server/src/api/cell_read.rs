//! The calls under `/cell/` that read.

use palomino_engine::{Cell, Cube, Database, Expansion, Export, Function, UserReader};
use palomino_protocol::{ElementId, ErrorCode, Result, list};

use super::args::{self, missing};
use super::cell_rows::{self, CellRows};
use super::{Call, Reply, paths};
use crate::limits::CELLS_PER_EXPORT;

fn open<'a>(call: &Call<'a>) -> Result<(UserReader<'a>, (&'a Database, &'a Cube))> {
    let (database, cube) = call.cube()?;
    Ok((call.rights.reader(database, cube)?, (database, cube)))
}

pub fn value(call: &Call<'_>) -> Result<Reply> {
    let (reader, cube) = open(call)?;
    let mut rows = CellRows::new(call, cube, &reader, false)?;
    let path = paths::required_path(call.args, reader.space())?;
    rows.cell(&path, &reader.cell(&path)?);
    rows.finish()
}

pub fn values(call: &Call<'_>) -> Result<Reply> {
    let (reader, cube) = open(call)?;
    let mut rows = CellRows::new(call, cube, &reader, false)?;
    let ids = paths::paths(call.args, reader.space(), |_| Ok(()))?;
    reader.space().check_descent(&ids)?;
    let paths = ids.chunks(reader.space().dimensions().len());
    // One long text may be asked for many times.
    cell_rows::check_size(cube.1.text_bytes(paths.clone()))?;
    for (path, cell) in paths.clone().zip(reader.cells(paths)) {
        match cell {
            Ok(cell) => rows.cell(path, &cell),
            Err(error) if reader.space().kind(path).is_ok() => return Err(error),
            Err(_) => rows.error(ErrorCode::InvalidCoordinates),
        }
    }
    rows.finish()
}

pub fn area(call: &Call<'_>) -> Result<Reply> {
    let (reader, cube) = open(call)?;
    let mut rows = CellRows::new(call, cube, &reader, true)?;
    let area =
        call.area(reader.space(), reader.rights())?.ok_or_else(|| missing("area or name_area"))?;
    let print = |path: &[ElementId], cell: Cell| {
        rows.cell(path, &cell);
        Ok(())
    };
    reader.space().check_area(&area)?;
    match (call.args.integer("function").filter(|&number| number != 0), call.args.get("expand")) {
        (None, None) => reader.area(&area, print),
        (Some(number), Some(expand)) => {
            let function = function(number)?;
            let expansions =
                list::split(expand, b',').map(expansion).collect::<Result<Vec<_>>>()?;
            reader.area_function(&area, function, &expansions, print)
        }
        _ => Err(missing("both function and expand, or neither")),
    }?;
    rows.finish()
}

fn function(number: u32) -> Result<Function> {
    match number {
        1 => Ok(Function::Average),
        2 => Ok(Function::Count),
        3 => Ok(Function::Maximum),
        4 => Ok(Function::Minimum),
        _ => Err(ErrorCode::InvalidAreaFunction
            .because("function is 1 (average), 2 (count), 3 (maximum) or 4 (minimum)")),
    }
}

fn expansion(number: &[u8]) -> Result<Expansion> {
    match args::integer(number) {
        1 => Ok(Expansion::Itself),
        2 => Ok(Expansion::Children),
        4 => Ok(Expansion::Leaves),
        _ => Err(ErrorCode::InvalidExpandType
            .because("expand is 1 (itself), 2 (children) or 4 (leaves)")),
    }
}

pub fn export(call: &Call<'_>) -> Result<Reply> {
    let (reader, cube) = open(call)?;
    let mut rows = CellRows::new(call, cube, &reader, true)?;
    let condition = call.args.text("condition", ErrorCode::ConversionFailed)?;
    let (only_numbers, only_texts) =
        (call.args.integer("type") == Some(1), call.args.integer("type") == Some(2));
    let export = Export {
        area: call.area(reader.space(), reader.rights())?,
        after: paths::path(call.args, reader.space())?,
        block_size: (call.args.integer("blocksize").unwrap_or(1000) as usize)
            .min(CELLS_PER_EXPORT + 1),
        base: !only_texts,
        consolidated: !call.args.flag("base_only"),
        texts: !only_numbers,
        skip_empty: call.args.flag_or("skip_empty", true),
        use_rules: call.args.flag("use_rules"),
        condition: (!condition.is_empty()).then(|| condition.parse()).transpose()?,
    };
    let mut count = 0;
    let progress = reader.export(&export, |path, cell| {
        count += 1;
        rows.cell(path, &cell);
    })?;
    if count > CELLS_PER_EXPORT {
        let message = format!("a block has at most {CELLS_PER_EXPORT} cells; lower blocksize");
        return Err(ErrorCode::TooManyCells.because(message));
    }
    let mut reply = rows.finish()?;
    reply.rows.integer(progress).integer(1000).end();
    Ok(reply)
}
