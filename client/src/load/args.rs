//! Parsers for the protocol's enumerations on a command line.

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use palomino_protocol::{ObjectType, SplashMode};

use super::dimension::PerColumn;

/// Reads `default`, `add`, `set` or `disable`.
pub fn splash_mode() -> impl TypedValueParser<Value = SplashMode> {
    let value = |name, help| PossibleValue::new(name).help(help);
    choice([
        (value("default", "Scale the base cells to the new total"), SplashMode::Default),
        (value("add", "Add the value to each base cell"), SplashMode::Add),
        (value("set", "Set each base cell to the value"), SplashMode::Set),
        (value("disable", "Refuse the write").aliases(["disabled", "none"]), SplashMode::Disable),
    ])
}

/// Reads `normal`, `system`, `attribute` or `user-info`.
pub fn object_type() -> impl TypedValueParser<Value = ObjectType> {
    let user_info = PossibleValue::new("user-info").aliases(["userinfo", "user_info", "info", "3"]);
    choice([
        (PossibleValue::new("normal").alias("0"), ObjectType::Normal),
        (PossibleValue::new("system").alias("1"), ObjectType::System),
        (PossibleValue::new("attribute").aliases(["attributes", "2"]), ObjectType::Attribute),
        (user_info, ObjectType::UserInfo),
    ])
}

pub(super) fn per_column<T: ValueEnum>(text: &str) -> Result<PerColumn<T>, String> {
    let (column, value) = text.rsplit_once('=').unzip();
    let value = T::from_str(value.unwrap_or(text).trim(), true).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<String> = choices.map(|choice| choice.get_name().to_owned()).collect();
        format!("expected one of {}, alone or after COLUMN=", names.join(", "))
    })?;
    Ok(PerColumn { column: column.map(str::to_owned), value })
}

fn choice<T: Copy + Default + Send + Sync + 'static>(
    choices: [(PossibleValue, T); 4],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.clone().map(|choice| choice.0)).map(move |text| {
        let chosen = choices.iter().find(|choice| choice.0.matches(&text, true));
        chosen.map(|choice| choice.1).unwrap_or_default()
    })
}
