//! `/dimension/dfilter`, and the bits of a data filter's mode, which views share.

use palomino_engine::{Area, Cell, Condition, DataFilter, Measure, Ranking, Space};
use palomino_protocol::{CubeId, ErrorCode, Result, list};

use super::args::{self, missing};
use super::{Call, Reply};

/// The lowest of these bits that is set decides.
const MEASURES: [(u32, Measure); 7] = [
    (1, Measure::Minimum),
    (2, Measure::Maximum),
    (4, Measure::Sum),
    (8, Measure::Average),
    (16, Measure::Any),
    (32, Measure::All),
    (64, Measure::Text),
];
const SUM: u32 = 4;
const ANY_MEASURE: u32 = 127;
const ONLY_CONSOLIDATED: u32 = 128;
const ONLY_LEAVES: u32 = 256;
const UPPER: u32 = 512;
const LOWER: u32 = 1024;
const MIDDLE: u32 = 2048;
const NO_RULES: u32 = 8192;

/// How many elements to keep, and the upper and lower percentage. One that is not above 0 is not set.
pub type Amounts = [f64; 3];

pub fn dfilter(call: &Call<'_>) -> Result<Reply> {
    let ((database, dimension), (_, cube)) = (call.dimension()?, call.cube()?);
    let area = area(call.args.required("area")?, &Space::new(database, cube)?);
    let mode = call.args.integer("mode").unwrap_or(SUM);
    let condition = call.args.text("condition", ErrorCode::ConversionFailed)?;
    let condition = (!condition.is_empty()).then(|| condition.parse()).transpose()?;
    let amounts = amounts(call.args.get("values").unwrap_or_default())?;
    let mut reply = Reply::about_dimension(dimension);
    if mode & ANY_MEASURE == 0 {
        // php-olapi sends this when it is given no test, and Palo keeps no element.
        if matches!(mode, ONLY_CONSOLIDATED | ONLY_LEAVES) && condition.is_none() {
            return Ok(reply);
        }
        let message = "mode needs one of 1 (min), 2 (max), 4 (sum), 8 (average), 16 (any), 32 (all) and 64 (text)";
        return Err(ErrorCode::InvalidMode.because(message));
    }
    let filter = data_filter(cube.id(), area, mode, condition, amounts)?;
    let passed = call.model.filter(database.id(), dimension.id(), &filter, call.rights)?;
    for (id, value) in passed {
        let element = dimension.element(id)?;
        crate::api::reply::write_element(
            &mut reply.rows,
            element,
            element.indent(),
            element.depth(),
        );
        reply.rows.end();
        match value {
            Cell::Number(Some(number)) => reply.rows.bare("1;1").number(number),
            Cell::Text(Some(text)) => reply.rows.bare("2;1").text(&text),
            Cell::Text(None) => reply.rows.bare("2;0;"),
            _ => reply.rows.bare("1;0;"),
        }
        .end();
    }
    Ok(reply)
}

/// By ids only. Palo ignores surplus lists here.
fn area(text: &[u8], space: &Space<'_>) -> Area {
    let lists = space.dimensions().iter().zip(text.split(|&byte| byte == b','));
    let ids = lists.map(|(dimension, items)| match items {
        b"" | b"*" => dimension.elements().ids().collect(),
        _ => list::split(items, b':').map(args::id).collect(),
    });
    ids.collect()
}

fn amounts(text: &[u8]) -> Result<Amounts> {
    let mut amounts = [0.0; 3];
    for (amount, text) in amounts.iter_mut().zip(list::split_terminated(text, b':')) {
        *amount = args::float(text)?;
    }
    if amounts[0].fract() != 0.0 {
        return Err(ErrorCode::ConversionFailed.because("the first of values is a whole number"));
    }
    Ok(amounts)
}

/// The filter for a mode. Without the bit of a measure, it goes by the sum.
pub fn data_filter(
    cube: CubeId,
    area: Area,
    mode: u32,
    condition: Option<Condition>,
    amounts: Amounts,
) -> Result<DataFilter> {
    let measure = MEASURES.iter().find(|(bit, _)| mode & bit != 0).map_or(Measure::Sum, |of| of.1);
    let consolidated = match (mode & ONLY_CONSOLIDATED != 0, mode & ONLY_LEAVES != 0) {
        (true, true) => {
            let message = "a mode has 128 (only consolidated) or 256 (only leaves), not both";
            return Err(ErrorCode::InvalidType.because(message));
        }
        (consolidated, leaves) => (consolidated || leaves).then_some(consolidated),
    };
    let ranking = ranking(mode, amounts);
    let by_percent = mode & (UPPER | LOWER | MIDDLE) != 0 || amounts[1].max(amounts[2]) > 0.0;
    if measure == Measure::Text && by_percent {
        return Err(missing("a numeric mode for a percentage"));
    }
    let use_rules = mode & NO_RULES == 0;
    Ok(DataFilter { cube, area, measure, condition, consolidated, ranking, use_rules })
}

/// An amount that is set implies its bit.
fn ranking(mode: u32, [top, upper, lower]: Amounts) -> Ranking {
    match (upper > 0.0, lower > 0.0) {
        _ if top > 0.0 => Ranking::Top(top as usize),
        _ if mode & UPPER != 0 => Ranking::Upper(upper),
        _ if mode & LOWER != 0 => Ranking::Lower(lower),
        _ if mode & MIDDLE != 0 => Ranking::Middle(upper, lower),
        (true, true) => Ranking::Middle(upper, lower),
        (true, false) => Ranking::Upper(upper),
        (false, true) => Ranking::Lower(lower),
        (false, false) => Ranking::All,
    }
}
