//! Dates and times written as text.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike};
use covary_stats::Unit;

use super::number::Number;
use super::{Conventions, Notation, Reading};
use crate::DateOrder::{self, DayFirst, MonthFirst, YearFirst};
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
const YEAR_FIRST: [&str; 3] = ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d"];
const MONTHS: [&str; 7] =
    ["%Y-%m %d", "%Y/%m %d", "%m/%Y %d", "%B %Y %d", "%B-%Y %d", "%B-%y %d", "%m.%Y %d"];
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

const NANOS: i128 = 1_000_000_000;
/// A year of two digits is in the hundred years from this one.
const FIRST_SHORT_YEAR: i32 = 1940;

/// Reads `labels` as moments or as times of day, if any of the `sample` is one.
pub(super) fn read(labels: &[String], sample: &[&str], given: Conventions) -> Option<Reading> {
    let orders = [given.dates.unwrap_or(DayFirst), MonthFirst];
    let is_date = |label: &&str| orders.iter().any(|&order| moment(label, order).is_some());
    if !sample.iter().any(is_date) {
        return sample.iter().find_map(|label| clock(label)).map(|_| read_clocks(labels));
    }
    // 10.2015 is a number, unless other cells are such as 09.2015.
    let is_number = |label: &&str| label.parse::<f64>().is_ok();
    if sample.iter().any(is_number) && !labels.iter().any(|label| is_dotted_month(label)) {
        sample.iter().find(|label| is_date(label) && !is_number(label))?;
    }
    let mut reading = read_dates(labels, given);
    let doubt = doubt_about_years(labels, &mut reading);
    reading.doubt = reading.doubt.or(doubt).or_else(|| doubt_about_order(labels, given));
    Some(reading)
}

/// Whether `label` is a month that shows itself as one, such as 09.2015.
pub(crate) fn is_dotted_month(label: &str) -> bool {
    matches!(
        label.as_bytes(),
        [b'0', b'1'..=b'9', b'.', b'1', b'9', _, _] | [b'0', b'1'..=b'9', b'.', b'2', b'0', _, _]
    )
}

fn read_clocks(labels: &[String]) -> Reading {
    let values: Vec<_> = labels.iter().map(|label| clock(label)).collect();
    let beyond_a_day = |at: &usize| values[*at].is_some_and(|own| own.real() >= 86_400.0);
    let colons = |at: usize| labels[at].matches(':').count();
    let long = (0..labels.len()).filter(beyond_a_day).min_by_key(|&at| colons(at));
    let doubt = long
        .filter(|&at| colons(at) == 1 && (0..labels.len()).any(|other| colons(other) == 2))
        .map(|at| {
            format!("{} may count hours or minutes; write it as h:mm:ss", quoted(&labels[at]))
        });
    let remark = if long.is_some() { "read as durations" } else { "read as times of day" };
    let remark = Some(remark.to_owned());
    Reading { remark, doubt, ..Reading::new(values, Unit::Number, Notation::Plain) }
}

/// Says which century the years of two digits were given, or why they can be given none.
fn doubt_about_years(labels: &[String], reading: &mut Reading) -> Option<String> {
    let is_short =
        |label: &String| label.split(|c: char| !c.is_ascii_digit()).all(|n| n.len() != 4);
    let years = labels.iter().zip(&reading.values).filter_map(|(label, value)| {
        let days = value.filter(|_| is_short(label))?.whole()?.div_euclid(86_400 * NANOS);
        Some((NaiveDate::from_epoch_days(days as i32)?.year(), label))
    });
    let ((first, early), (last, late)) = (years.clone().min()?, years.max()?);
    let said = format!("years of two digits read as {first} to {last}");
    reading.remark = Some(reading.remark.take().map_or(said.clone(), |r| format!("{r}; {said}")));
    let (early, late) = (quoted(early), quoted(late));
    (last - first > 90).then(|| {
        format!("{early} and {late} may be of one century or two; write years in four digits")
    })
}

/// Doubts dates such as 24/03/15 whose last numbers vary as days do, and whose first do not.
fn doubt_about_order(labels: &[String], given: Conventions) -> Option<String> {
    let (mut firsts, mut lasts, mut example) = ([false; 100], [false; 32], None);
    for label in labels.iter().filter(|label| given.dates.is_none() && label.contains('/')) {
        let mut numbers = label.split(['/', ' ']).map(|own| own.parse::<usize>().ok());
        if let (Some(Some(first)), Some(Some(last))) = (numbers.next(), numbers.nth(1)) {
            (*firsts.get_mut(first)?, *lasts.get_mut(last)?, example) = (true, true, Some(label));
        }
    }
    let count = |seen: &[bool]| seen.iter().filter(|&&seen| seen).count();
    let days_last = !lasts[0] && lasts[28..].contains(&true) && count(&lasts) > count(&firsts);
    let label = quoted(example.filter(|_| days_last)?);
    Some(format!("{label} may have the year first; set --dates to year-first or day-first"))
}

fn read_dates(labels: &[String], given: Conventions) -> Reading {
    let read_as = |order| -> Vec<_> {
        labels.iter().map(|label| moment(label, order).map(Number::Whole)).collect()
    };
    let values = read_as(given.dates.unwrap_or(DayFirst));
    let mut reading = Reading::new(values, Unit::Timestamp, Notation::Dates(given.dates));
    let year_first = |label: &String| label.bytes().take_while(u8::is_ascii_digit).count() == 4;
    if given.dates.is_some() || labels.iter().all(year_first) {
        return reading;
    }
    let other = read_as(MonthFirst);
    let Some(differs) = (0..labels.len()).find(|&at| other[at] != reading.values[at]) else {
        return reading;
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
    reading
}

/// Returns nanoseconds since 1970 for a date with an optional time and zone. No zone means UTC.
pub(super) fn moment(text: &str, order: DateOrder) -> Option<i128> {
    if text.len() < 6 || !text.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let local = match order {
        DayFirst => DAY_FIRST,
        MonthFirst => MONTH_FIRST,
        YearFirst => YEAR_FIRST,
    };
    // chrono's `%Y` takes any number of digits, so 01/02/24 would be in the year 1.
    let plausible = |date: &NaiveDate| (1000..=9999).contains(&date.year());
    let midnight = |date: NaiveDate, format: &str| {
        let too_late = format.contains("%y") && date.year() >= FIRST_SHORT_YEAR + 100;
        let date = if too_late { date.with_year(date.year() - 100)? } else { date };
        Some(i128::from(date.to_epoch_days()) * 86_400 * NANOS)
    };
    let with_day = UNAMBIGUOUS.iter().chain(&local).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        plausible(&date).then(|| Some(midnight(date, format)? + since_midnight(rest)?))?
    });
    with_day.or_else(|| {
        let first_day = format!("{text} 1");
        MONTHS.iter().find_map(|format| {
            let date = NaiveDate::parse_from_str(&first_day, format).ok().filter(plausible)?;
            let as_number = format.starts_with("%m.") && (text.len() < 7 || date.year() / 100 > 20);
            midnight(date, format).filter(|_| !as_number)
        })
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

/// Returns the seconds of a time of day or a duration. Two-digit minutes tell it from a ratio.
pub(super) fn clock(text: &str) -> Option<Number> {
    let (hours, rest) = text.split_once(':').filter(|(_, minutes)| minutes.len() >= 2)?;
    let nanos = |text: &str| time(text).filter(|(_, rest)| rest.is_empty()).map(|own| own.0);
    let duration = || {
        let hours = i128::from(hours.parse::<u32>().ok()?);
        Some(nanos(&format!("0:{rest}"))? + hours * 3600 * NANOS)
    };
    Some(Number::Real(nanos(text).or_else(duration)? as f64 / NANOS as f64))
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
