//! Round values to label an axis with.

use chrono::{DateTime, Datelike, NaiveDate};

use crate::words;

/// The most steps along an axis.
const STEPS: f64 = 7.0;

/// Offsets with their labels, and a remark for the axis's title.
type Ticks = (Vec<(f64, String)>, Option<String>);

/// Values that share many leading digits are labelled by their distance from the first.
pub(super) fn straight(low: f64, high: f64, origin: i128) -> Ticks {
    let step = round_step(high / STEPS - low / STEPS);
    let (values, largest) = (multiples(low, high, step), low.abs().max(high.abs()));
    let Some(&first) = values.first().filter(|_| origin != 0 || largest > 1e6 * step) else {
        let label = |value| (value, words::abbreviated(value, largest));
        return (values.into_iter().map(label).collect(), None);
    };
    let label = |(at, value)| (value, words::abbreviated(at as f64 * step, high - low));
    let base = match origin {
        0 if (1e-4..1e16).contains(&first.abs()) => words::round(first, 15).to_string(),
        _ => words::cell(first, origin, false, 15),
    };
    (values.into_iter().enumerate().map(label).collect(), Some(format!("minus {base}")))
}

/// Returns zero, and powers of ten from the size `least` upward on either side of it.
pub(super) fn of_powers(low: f64, high: f64, least: f64) -> Vec<(f64, String)> {
    let exponent = |size: f64| size.max(f64::MIN_POSITIVE).log10();
    let (first, last) = (exponent(least), exponent(high.max(-low)));
    let sides = if low < -least && high > least { 2.0 } else { 1.0 };
    let decades = (last - first) * sides;
    let leads: &[f64] = if decades < 2.5 { &[1.0, 3.0] } else { &[1.0] };
    let powers = (first.floor() as i32..=last as i32).rev();
    let powers = powers.step_by((decades / STEPS).ceil().max(1.0) as usize);
    let sizes = powers.flat_map(|power| leads.iter().map(move |lead| lead * 10_f64.powi(power)));
    let signed = sizes.filter(|&size| size >= least).flat_map(|size| [-size, size]);
    let mut values: Vec<f64> = signed.chain([0.0]).filter(|v| (low..=high).contains(v)).collect();
    values.sort_unstable_by(f64::total_cmp);
    let label = |value: f64| match value.abs() {
        1e3..1e4 => words::abbreviated(value, 1e4),
        size => words::abbreviated(value, size),
    };
    values.into_iter().map(|value| (value, label(value))).collect()
}

/// Takes nanoseconds from `origin`, and returns whole years, months, days or times of day.
pub(super) fn of_dates(low: f64, high: f64, origin: i128) -> Ticks {
    const DAY: f64 = 86_400.0;
    const LENGTHS: [f64; 17] = [
        1.0,
        2.0,
        5.0,
        15.0,
        30.0,
        60.0,
        120.0,
        300.0,
        900.0,
        1800.0,
        3600.0,
        7200.0,
        21_600.0,
        43_200.0,
        DAY,
        2.0 * DAY,
        7.0 * DAY,
    ];
    let [from, to] = [low, high].map(|offset| (origin as f64 + offset) / 1e9);
    let moment = |seconds: f64| DateTime::from_timestamp(seconds as i64, 0);
    let (Some(start), Some(end), true) = (moment(from), moment(to), to - from >= 2.0) else {
        let (ticks, remark) = straight(low, high, origin);
        return (ticks, Some(format!("nanoseconds {}", remark.unwrap_or("from 1970".into()))));
    };
    // Dates make long labels, so they get fewer steps.
    let wanted = (to - from) / (STEPS - 1.5);
    let mut lengths = LENGTHS.into_iter().chain([14.0 * DAY]);
    let (moments, pattern, shared): (Vec<_>, _, _) = match lengths.find(|&step| step >= wanted) {
        Some(step) => {
            let moments = multiples(from, to, step).into_iter().filter_map(moment).collect();
            match step {
                ..60.0 => (moments, "%H:%M:%S", Some("from %Y-%m-%d")),
                60.0..DAY => (moments, "%H:%M", Some("from %Y-%m-%d")),
                _ => (moments, "%-d %b", Some("from %b %Y")),
            }
        }
        None => {
            let wanted = wanted / (30.44 * DAY);
            let months = [1.0, 2.0, 3.0, 6.0].into_iter().find(|&months| months >= wanted);
            let step = months.unwrap_or(12.0 * round_step((wanted / 12.0).max(1.0)));
            let [from, to] = [start, end].map(|at| f64::from(at.year() * 12 + at.month0() as i32));
            let first_of = |month: f64| {
                let (year, month) = (month.div_euclid(12.0), month.rem_euclid(12.0));
                let date = NaiveDate::from_ymd_opt(year as i32, month as u32 + 1, 1)?;
                Some(date.and_hms_opt(0, 0, 0)?.and_utc())
            };
            let moments = multiples(from, to, step).into_iter().filter_map(first_of).collect();
            (moments, if months.is_some() { "%b %Y" } else { "%Y" }, None)
        }
    };
    let tick = |moment: DateTime<_>| {
        let nanos = i128::from(moment.timestamp()) * 1_000_000_000;
        (nanos.saturating_sub(origin) as f64, moment.format(pattern).to_string())
    };
    (moments.into_iter().map(tick).collect(), shared.map(|shared| start.format(shared).to_string()))
}

/// Returns the least of 1, 2 or 5 times a power of ten that is no less than `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|lead| lead * power)
        .into_iter()
        .find(|&s| s >= least)
        .unwrap_or(10.0 * power)
}

fn multiples(low: f64, high: f64, step: f64) -> Vec<f64> {
    let first = (low / step).ceil();
    let values = (0..=STEPS as u8).map(|at| (first + f64::from(at)) * step);
    values.filter(|&value| value <= high).collect()
}
