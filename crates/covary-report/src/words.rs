//! Numbers and dates as people write them.

use chrono::{DateTime, Timelike};

/// Writes a count with commas between thousands.
pub(crate) fn count(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// Writes a value to at most `digits` significant digits, but keeps every whole digit of a value
/// below a million. A year gets no comma.
pub(crate) fn number(value: f64, digits: usize) -> String {
    let size = value.abs();
    let text = match size {
        0.0 => return "0".into(),
        1e6..1e15 => return abbreviated(round(value, digits), size),
        1e4..1e6 if size.fract() == 0.0 || digits <= 6 => count(size.round() as usize),
        1e-4..1e6 => round(size, digits.max((size.log10() + 1.0) as usize)).to_string(),
        _ => format!("{:e}", round(size, digits)),
    };
    if value < 0.0 { format!("−{text}") } else { text }
}

/// Writes a tick's value in the unit, such as thousands, that suits the `largest` on its axis.
pub(crate) fn abbreviated(value: f64, largest: f64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|&(unit, _)| largest >= unit) {
        Some((unit, suffix)) if value != 0.0 && (1e4..1e15).contains(&largest) => {
            number(value / unit, 9) + suffix
        }
        _ => number(value, 9),
    }
}

/// Writes a moment, given in nanoseconds since 1970, as its date and any time of day.
pub(crate) fn moment(nanos: i128) -> String {
    let seconds = i64::try_from(nanos.div_euclid(1_000_000_000)).ok();
    let Some(moment) = seconds.and_then(|seconds| DateTime::from_timestamp(seconds, 0)) else {
        return number(nanos as f64, 4);
    };
    let pattern = match (moment.num_seconds_from_midnight(), moment.second()) {
        (0, _) => "%Y-%m-%d",
        (_, 0) => "%Y-%m-%d %H:%M",
        _ => "%Y-%m-%d %H:%M:%S",
    };
    moment.format(pattern).to_string()
}

/// Writes a cell of a numeric column.
pub(crate) fn cell(offset: f64, origin: i128, dates: bool, digits: usize) -> String {
    match (dates, origin) {
        (true, _) => moment(origin.saturating_add(offset as i128)),
        (false, 0) => number(offset, digits),
        (false, _) => origin.saturating_add(offset as i128).to_string(),
    }
}

/// Rounds to `digits` significant digits, in decimal, so that the result prints short.
pub(crate) fn round(value: f64, digits: usize) -> f64 {
    let rounded = format!("{value:.*e}", digits.saturating_sub(1)).parse::<f64>();
    rounded.ok().filter(|rounded| rounded.is_finite()).unwrap_or(value)
}

/// Rounds to a number of decimal places.
pub(crate) fn decimals(value: f64, places: i32) -> f64 {
    (value * 10_f64.powi(places)).round() / 10_f64.powi(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_keep_their_size() {
        let cases = [
            (0.1 + 0.2, "0.3"),
            (2007.0, "2007"),
            (-39.149, "−39.1"),
            (215_000.4, "215,000"),
            (8_425_333.0, "8.43M"),
            (1.5e-170, "1.5e-170"),
            (-0.0, "0"),
        ];
        for (value, text) in cases {
            assert_eq!(number(value, 3), text);
        }
        assert_eq!([0.0, 5e3, 12.5e3].map(|v| abbreviated(v, 2e4)), ["0", "5k", "12.5k"]);
        assert_eq!(cell(0.0, 1_700_000_040_000_000_000, true, 3), "2023-11-14 22:14");
    }
}
