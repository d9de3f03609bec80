//! Dates and times written as text.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike};
use covary_stats::Unit;

use super::number::Number;
use super::{Conventions, Notation, Reading};
use crate::DateOrder::{self, DayFirst, MonthFirst};
use crate::text::quoted;

/// Formats that no country reads another way. chrono's `%B` takes short month names too.
const UNAMBIGUOUS: [&str; 9] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%B %d, %Y",
    "%B %d %Y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const MONTHS: [&str; 3] = ["%Y-%m %d", "%B %Y %d", "%B-%Y %d"];
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

const NANOS: i128 = 1_000_000_000;

/// Reads `labels` as moments or as times of day, if any of the `sample` is one.
pub(super) fn read(labels: &[String], sample: &[&str], given: Conventions) -> Option<Reading> {
    let either = |label: &&str| moment(label, DayFirst).or_else(|| moment(label, MonthFirst));
    if !sample.iter().any(|label| either(label).is_some()) {
        sample.iter().find_map(|label| clock(label))?;
        let values = labels.iter().map(|label| clock(label)).collect();
        let remark = Some("read as times of day".to_owned());
        return Some(Reading { remark, ..Reading::new(values, Unit::Number, Notation::Plain) });
    }
    let read_as = |order| -> Vec<_> {
        labels.iter().map(|label| moment(label, order).map(Number::Whole)).collect()
    };
    let values = read_as(given.dates.unwrap_or(DayFirst));
    let mut reading = Reading::new(values, Unit::Timestamp, Notation::Dates(given.dates));
    let year_first = |label: &String| label.bytes().take_while(u8::is_ascii_digit).count() == 4;
    if given.dates.is_some() || labels.iter().all(year_first) {
        return Some(reading);
    }
    let other = read_as(MonthFirst);
    let Some(differs) = (0..labels.len()).find(|&at| other[at] != reading.values[at]) else {
        return Some(reading);
    };
    let only = |a: &[Option<Number>], b: &[Option<Number>]| {
        (0..labels.len()).find(|&at| a[at].is_some() && b[at].is_none()).map(|at| &labels[at])
    };
    let fix = "set --dates to day-first or month-first";
    match (only(&reading.values, &other), only(&other, &reading.values)) {
        (Some(label), None) => {
            reading.notation = Notation::Dates(Some(DayFirst));
            reading.remark = Some(format!("read as dates, day first as in {}", quoted(label)));
        }
        (None, Some(label)) => {
            reading.notation = Notation::Dates(Some(MonthFirst));
            reading.remark = Some(format!("read as dates, month first as in {}", quoted(label)));
            reading.values = other;
        }
        (Some(day), Some(month)) => {
            let (day, month) = (quoted(day), quoted(month));
            reading.doubt = Some(format!("{day} has the day first, but {month} the month; {fix}"));
            // Every cell is a date of some kind, so the column must not pass for categories.
            reading.values.iter_mut().zip(other).for_each(|(day, month)| *day = day.or(month));
        }
        (None, None) => {
            let label = quoted(&labels[differs]);
            reading.doubt = Some(format!("{label} may have the day or the month first; {fix}"));
        }
    }
    Some(reading)
}

/// Returns nanoseconds since 1970 for a date with an optional time and zone. No zone means UTC.
pub(super) fn moment(text: &str, order: DateOrder) -> Option<i128> {
    if text.len() < 6 || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let local = if order == DayFirst { DAY_FIRST } else { MONTH_FIRST };
    // chrono's `%Y` takes any number of digits, so 01/02/24 would be in the year 1.
    let plausible = |date: &NaiveDate| (1000..=9999).contains(&date.year());
    let midnight = |date: NaiveDate| i128::from(date.to_epoch_days()) * 86_400 * NANOS;
    let with_day = UNAMBIGUOUS.iter().chain(&local).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        plausible(&date).then(|| Some(midnight(date) + since_midnight(rest)?))?
    });
    with_day.or_else(|| {
        let first_day = format!("{text} 1");
        let parse = |format: &&str| NaiveDate::parse_from_str(&first_day, format).ok();
        MONTHS.iter().filter_map(parse).find(plausible).map(midnight)
    })
}

/// Parses what follows a date.
fn since_midnight(text: &str) -> Option<i128> {
    if text.is_empty() {
        return Some(0);
    }
    let (time, zone) = time(text.strip_prefix(['T', 't', ' ', ','])?.trim_start())?;
    let offset = match zone.trim_start().trim_start_matches("UTC").trim_start_matches("GMT") {
        "" | "Z" | "z" => 0,
        hours if hours.len() == 3 => format!("{hours}00").parse().map(seconds_east).ok()?,
        zone => zone.parse().map(seconds_east).ok()?,
    };
    Some(time - offset * NANOS)
}

fn seconds_east(offset: FixedOffset) -> i128 {
    offset.local_minus_utc().into()
}

/// Returns nanoseconds since midnight, and the text that follows.
fn time(text: &str) -> Option<(i128, &str)> {
    let formats = if text.contains(['M', 'm']) { &TIMES[..] } else { &TIMES[2..] };
    let (time, rest) =
        formats.iter().find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let seconds = i128::from(time.num_seconds_from_midnight());
    Some((seconds * NANOS + i128::from(time.nanosecond()), rest))
}

/// Returns the seconds since midnight of a time alone. Two-digit minutes tell it from a ratio.
pub(super) fn clock(text: &str) -> Option<Number> {
    text.split_once(':').filter(|(_, minutes)| minutes.len() >= 2)?;
    let (nanos, _) = time(text).filter(|(_, rest)| rest.is_empty())?;
    Some(Number::Real(nanos as f64 / NANOS as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        // `date -u -d 2024-02-01T15:30 +%s`
        let (afternoon, day) = (1_706_801_400 * NANOS, 1_706_745_600 * NANOS);
        for text in [
            "2024-02-01T15:30:00Z",
            "2024-02-01 15:30",
            "2024-02-01 15:30:00.000 UTC",
            "2024-02-01T21:00:00+05:30",
            "2024-02-01T10:30:00-0500",
            "2024-02-01 16:30:00+01",
            "1/2/2024 3:30 PM",
        ] {
            assert_eq!(moment(text, DayFirst), Some(afternoon), "{text}");
        }
        for text in
            ["2024/02/01", "01.02.2024", "1 Feb 2024", "February 1, 2024", "2/1/24", "2024-02"]
        {
            assert_eq!(moment(text, MonthFirst), Some(day), "{text}");
        }
        assert_eq!(moment("1970-01-01T00:00:00.000000001", DayFirst), Some(1));
        for text in ["2023-02-29", "1.2.10", "10-20-30", "2024-02-01x", "123456"] {
            assert_eq!(moment(text, DayFirst), None, "{text}");
        }
    }
}
