//! Dates as people write them. A time of day after the date is ignored.

use jiff::ToSpan;

use crate::convention::{Readings, Spelling};
use crate::{Date, DateOrder};

/// Each month in English, German and French. Three letters or more of a name stand for it.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier",
    "february februar février",
    "march märz mrz mars",
    "april avril",
    "may mai",
    "june juni juin",
    "july juli juillet",
    "august août",
    "september septembre",
    "october oktober octobre",
    "november novembre",
    "december dezember décembre",
];

impl Spelling for Date {
    const NOUN: &str = "date";
    const OPTION: &str = "--date-order";
    const SETTLE: &str = "--date-order dmy, mdy or ymd";
    const CONVENTIONS: &[&str] = &["dmy", "mdy", "ymd"];
    const SLOT: usize = 1;

    fn readings(text: &str) -> Readings<Self> {
        let text = without_time(text);
        let mut readings = match Parts::of(text) {
            Some(parts) => parts.readings(),
            None => [serial(text); 3],
        };
        // Short years come first only between hyphens, unless the user says so.
        if !text.contains('-') && readings[0] != readings[2] {
            readings[DateOrder::Ymd as usize] = None;
        }
        Readings(readings)
    }

    fn read(text: &str, convention: usize) -> Option<Self> {
        let text = without_time(text);
        Parts::of(text).map_or_else(|| serial(text), |parts| parts.readings()[convention])
    }

    fn customary(text: &str, _: bool) -> Option<usize> {
        without_time(text).contains('.').then_some(DateOrder::Dmy as usize)
    }

    fn respell(self, _: usize) -> String {
        self.to_string()
    }
}

fn without_time(text: &str) -> &str {
    let Some((before, _)) = text.split_once(':') else { return text };
    before.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches([' ', 'T', ','])
}

/// The three numbers of a date as they stand, and which of them was a month's name.
struct Parts<'a> {
    digits: [&'a str; 3],
    named_month: Option<(usize, i8)>,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut parts = Self { digits: [""; 3], named_month: None };
        if text.len() == 8 && is_digits(text) {
            parts.digits = [&text[..4], &text[4..6], &text[6..]];
            return matches!(&text[..2], "19" | "20" | "21").then_some(parts);
        }
        let mut count = 0;
        for word in text.split(['-', '/', '.', ',', ' ', '\u{a0}']).filter(|word| !word.is_empty())
        {
            let ordinal = || ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
            if let Some(digits) = Some(word)
                .filter(|word| is_digits(word))
                .or_else(ordinal)
                .filter(|word| is_digits(word))
            {
                *parts.digits.get_mut(count)? = digits;
            } else if count == 0 && is_weekday(word) {
                continue;
            } else if parts.named_month.replace((count, month(word)?)).is_some() {
                return None;
            }
            count += 1;
        }
        (count == 3).then_some(parts)
    }

    fn readings(&self) -> [Option<Date>; 3] {
        let [first, second, third] = self.digits;
        let number = |digits: &str| digits.parse::<i8>().ok().filter(|_| digits.len() <= 2);
        let date = |year: &str, month: Option<i8>, day: &str| {
            let year = match (year.len(), year.parse::<i16>().ok()?) {
                (4, year) => year,
                (2, year) => year + if year < 50 { 2000 } else { 1900 },
                _ => return None,
            };
            Date::new(year, month?, number(day)?).ok()
        };
        match (self.named_month, first.len()) {
            (Some((0, month)), _) => [date(third, Some(month), second); 3],
            (Some((1, month)), 4) => [date(first, Some(month), third); 3],
            (Some((1, month)), _) => [date(third, Some(month), first); 3],
            (Some(_), _) => [None; 3],
            (None, 4) => [date(first, number(second), third); 3],
            (None, _) => [
                date(third, number(second), first),
                date(third, number(first), second),
                date(first, number(second), third),
            ],
        }
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_weekday(word: &str) -> bool {
    let start = word.get(..3).unwrap_or("");
    ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
        .iter()
        .any(|day| day.eq_ignore_ascii_case(start))
}

fn month(word: &str) -> Option<i8> {
    let word = Some(word.to_lowercase()).filter(|word| word.chars().count() >= 3)?;
    let mut fitting =
        (1..).zip(MONTHS).filter(|month| month.1.split(' ').any(|name| name.starts_with(&word)));
    let (number, _) = fitting.next()?;
    fitting.next().is_none().then_some(number)
}

/// A date that a spreadsheet shows as its count of days, from 1954 to 2119.
fn serial(text: &str) -> Option<Date> {
    let (days, time) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let days = days
        .parse::<i32>()
        .ok()
        .filter(|days| (20_000..80_000).contains(days) && is_digits(time))?;
    jiff::civil::date(1899, 12, 30).checked_add(days.days()).ok()
}
