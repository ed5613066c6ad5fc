//! Functions of dates, which are seconds since 1970 in UTC.

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp};

use super::{Args, Argument, Function, Type, Value, numeric, textual};

const DATE: Argument = (Type::Number, "a date, in seconds since 1970");
const SPELT: Argument = (Type::Text, "MM-DD-YY or MM-DD-YYYY, with any separators");
const PARTS: &[Argument] =
    &[(Type::Number, "the year"), (Type::Number, "the month"), (Type::Number, "the day")];
const FORMAT: Argument = (
    Type::Text,
    r"\Y \y year, \m \M month, \d \D day, \h \H hour, \i minute, \s second, \p AM or PM",
);

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const DAY: f64 = 86_400.0;

pub const FUNCTIONS: &[Function] = &[
    numeric("NOW", &[], "The present time.", |_| Ok((Timestamp::now().as_second() as f64).into())),
    numeric("DATE", PARTS, "The start of a day; surplus months and days carry over.", |args| {
        Ok(date(args.number(0), args.number(1), args.number(2)).unwrap_or(0.0).into())
    }),
    numeric("DATEVALUE", &[SPELT], "The date that a text spells, else 0.", |args| {
        Ok(read(args.text(0)).unwrap_or(0.0).into())
    }),
    numeric("WEEKDAY", &[DATE], "The day of the week, from 1 for Sunday.", |args| {
        Ok(moment(args).map_or(0.0, |it| it.weekday().to_sunday_one_offset().into()).into())
    }),
    textual("VALUEDATE", &[DATE], "A date as MM-DD-YY.", |args| Ok(spell(args))),
    textual("DATEFORMAT", &[DATE, FORMAT], "A date in a format.", |args| Ok(spell(args))),
];

fn date(year: f64, month: f64, day: f64) -> Option<f64> {
    let months = year.trunc() * 12.0 + month.trunc() - 1.0;
    let (year, month) = (months.div_euclid(12.0) as i16, months.rem_euclid(12.0) as i8 + 1);
    let first = Date::new(year, month, 1).ok()?.duration_since(EPOCH.date());
    Some(first.as_secs_f64() + (day.trunc() - 1.0) * DAY)
}

fn read(text: &str) -> Option<f64> {
    let digits = |range| {
        let field: &str = text.get(range)?;
        field.bytes().all(|byte| byte.is_ascii_digit()).then(|| field.parse::<f64>().ok())?
    };
    let year = match text.len() {
        8 => 2000.0 + digits(6..8)?,
        10.. => digits(6..10).filter(|year| (1970.0..=2037.0).contains(year))?,
        _ => return None,
    };
    date(year, digits(0..2)?, digits(3..5)?)
}

fn moment(args: &Args<'_, '_>) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::from_secs(args.number(0) as i64)).ok()
}

fn spell(args: &Args<'_, '_>) -> Value {
    let Some(moment) = moment(args) else { return "".into() };
    let format = Some(args.text(1)).filter(|format| !format.is_empty()).unwrap_or(r"\m-\d-\y");
    let (mut out, mut letters) = (String::new(), format.chars().peekable());
    let two = |part: i8| format!("{part:02}");
    while let Some(letter) = letters.next() {
        let field = letters.next_if(|next| letter == '\\' && r"YymMdDhHisp\".contains(*next));
        out += &match field {
            Some('Y') => moment.year().to_string(),
            Some('y') => two(moment.year().rem_euclid(100) as i8),
            Some('m') => two(moment.month()),
            Some('M') => moment.strftime("%b").to_string(),
            Some('d') => two(moment.day()),
            Some('D') => moment.day().to_string(),
            Some('h') => two(moment.hour()),
            Some('H') => two((moment.hour() + 11) % 12 + 1),
            Some('i') => two(moment.minute()),
            Some('s') => two(moment.second()),
            Some('p') => if moment.hour() < 12 { "AM" } else { "PM" }.to_owned(),
            _ => letter.to_string(),
        };
    }
    out.into()
}
