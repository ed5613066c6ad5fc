//! The calls under `/rule/`, and `/cube/rules`.

use std::time::SystemTime;

use palomino_engine::{
    Activation, Change, Cube, Database, Notation, RuleChange, RuleDraft, RuleId, Space,
};
use palomino_protocol::{ErrorCode, Result, RowWriter, list};

use super::{Call, Reply, args};

pub fn list(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    describe(call, database, cube, &cube.rules().ids().collect::<Vec<_>>())
}

pub fn info(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    describe(call, database, cube, &required_ids(call, cube)?)
}

pub fn create(call: &Call<'_>) -> Result<Reply> {
    let (_, cube) = call.cube()?;
    let position = call.args.filled("position").and_then(|all| list::split(all, b',').next());
    let position = position.map(args::float).transpose()?;
    if call.args.integer("activate") == Some(2) {
        return Err(ErrorCode::MissingParameter.because("a new rule takes activate=0 or 1"));
    }
    let draft = draft(call, call.args.integer("activate") != Some(0))?;
    change(call, RuleChange::Create(draft, position), &[cube.rules().next_id()])
}

pub fn modify(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let ids = required_ids(call, cube)?;
    let activation = match call.args.integer("activate") {
        None | Some(1) => Activation::On,
        Some(2) => Activation::Toggle,
        Some(_) => Activation::Off,
    };
    let wanted = match (ids.first(), call.args.filled("definition"), call.args.filled("position")) {
        (Some(&first), Some(_), _) => {
            let space = Space::new(database, cube)?;
            let was_active = cube.rules().get(first, &space, Notation::Ids)?.draft.active;
            let toggles_on = activation == Activation::Toggle && !was_active;
            let mut draft = draft(call, activation == Activation::On || toggles_on)?;
            // Only `activate=0` keeps a text as it was typed.
            if !draft.active && call.args.integer("activate") != Some(0) {
                draft.definition = palomino_engine::canonical_rule(&draft.definition, &space)?;
            }
            RuleChange::Rewrite(first, draft)
        }
        (_, _, Some(range)) => RuleChange::Move(spread(&ids, range)?),
        _ => RuleChange::Activate(ids.clone(), activation),
    };
    change(call, wanted, &ids)
}

pub fn destroy(call: &Call<'_>) -> Result<Reply> {
    let (database, cube) = call.cube()?;
    let ids = ids(call).unwrap_or_else(|| cube.rules().ids().collect());
    call.commit(&Change::Rules(database.id(), cube.id(), RuleChange::Destroy(ids)))?;
    Ok(bare("").done())
}

pub fn parse(call: &Call<'_>) -> Result<Reply> {
    let definition = call.args.text("definition", ErrorCode::RuleSyntax)?;
    let functions = call.args.text("functions", ErrorCode::RuleSyntax)?;
    let xml = if functions.is_empty() {
        let (database, cube) = call.cube()?;
        palomino_engine::rule_xml(definition, &Space::new(database, cube)?)
    } else {
        palomino_engine::unbound_rule_xml(definition, &functions.split(',').collect::<Vec<_>>())
    };
    Ok(bare(&xml?))
}

pub fn functions(_: &Call<'_>) -> Result<Reply> {
    Ok(bare(&palomino_engine::functions_xml()?))
}

/// A reply without a token.
fn bare(body: &str) -> Reply {
    let mut rows = RowWriter::new();
    rows.verbatim(body.as_bytes());
    Reply { rows, ..Reply::plain() }
}

fn ids(call: &Call<'_>) -> Option<Vec<RuleId>> {
    call.args.filled("rule").map(|ids| list::split(ids, b',').map(args::id).collect())
}

fn required_ids(call: &Call<'_>, cube: &Cube) -> Result<Vec<RuleId>> {
    let ids = ids(call).ok_or_else(|| ErrorCode::RuleNotFound.because("the call needs rule"))?;
    ids.iter().try_for_each(|&id| cube.rules().check(id))?;
    Ok(ids)
}

fn draft(call: &Call<'_>, active: bool) -> Result<RuleDraft> {
    Ok(RuleDraft {
        definition: call.args.text("definition", ErrorCode::RuleSyntax)?.into(),
        external_id: call.args.text("external_identifier", ErrorCode::InvalidString)?.into(),
        comment: call.args.text("comment", ErrorCode::InvalidString)?.into(),
        time: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs()),
        active,
    })
}

/// Positions from `p` in steps of 1, or from `p,q` in equal steps that stop short of `q`.
fn spread(ids: &[RuleId], range: &[u8]) -> Result<Vec<(RuleId, f64)>> {
    let bounds = list::split(range, b',').map(args::float).collect::<Result<Vec<_>>>()?;
    let first = bounds.first().copied().filter(|&first| first != 0.0).unwrap_or(1.0);
    let step = bounds.get(1).map_or(1.0, |end| (end - first) / ids.len() as f64);
    Ok(ids.iter().zip(0..).map(|(&id, nth)| (id, first + step * f64::from(nth))).collect())
}

fn change(call: &Call<'_>, change: RuleChange, shown: &[RuleId]) -> Result<Reply> {
    let (database, cube) = call.cube_ids()?;
    let model = call.commit(&Change::Rules(database, cube, change))?;
    let database = model.database(database)?;
    describe(call, database, database.cube(cube)?, shown)
}

fn describe(call: &Call<'_>, database: &Database, cube: &Cube, ids: &[RuleId]) -> Result<Reply> {
    let notation = if call.args.flag("use_identifier") { Notation::Ids } else { Notation::Names };
    let (space, mut reply) = (Space::new(database, cube)?, Reply::about_cube_in(database));
    for &id in ids {
        let rule = cube.rules().get(id, &space, notation)?;
        let RuleDraft { definition, external_id, comment, time, active } = &rule.draft;
        reply.rows.integer(id).text(definition).text(external_id).text(comment);
        reply.rows.bare(&time.to_string()).integer(u32::from(*active)).number(rule.position).end();
    }
    Ok(reply)
}
