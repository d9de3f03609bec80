//! Writes `examples/bikes.csv`: two invented years of a city's bike share, one row a day.
//!
//! ```sh
//! cargo run --release -p covary --example bike_shares > examples/bikes.csv
//! ```

use std::f64::consts::TAU;
use std::fmt::{self, Write};

use chrono::{Datelike, NaiveDate, Weekday};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const HEADER: &str = "day_id,date,weekday,holiday,weather,temperature_c,daylight_h,wind_kmh,\
                      rain_mm,rentals,trip_minutes,forecast_error,depot_kwh,repairs,city";

fn main() -> fmt::Result {
    print!("{}", table()?);
    Ok(())
}

fn table() -> Result<String, fmt::Error> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2024);
    let mut csv = format!("{HEADER}\n");
    let first = NaiveDate::from_ymd_opt(2023, 1, 1).ok_or(fmt::Error)?;
    for (day, date) in first.iter_days().take(731).enumerate() {
        let [a, b, c, d, e, f, g]: [f64; 7] = std::array::from_fn(|_| rng.sample(StandardNormal));
        let season = |peak_day: f64| (TAU * (day as f64 - peak_day) / 365.25).cos();
        let holiday = rng.random_bool(0.03);
        let day_off = holiday || matches!(date.weekday(), Weekday::Sat | Weekday::Sun);

        // The warmest day comes weeks after the longest, so the two trace a loop.
        let daylight = 12.2 + 3.6 * season(171.0);
        let temperature = 16.0 + 12.0 * season(210.0) + 2.2 * a;
        let wind = 13.0 * (0.45 * b).exp();
        let (weather, rain) = match rng.random::<f64>() {
            ..0.45 => ("clear", 0.0),
            ..0.75 => ("cloudy", 0.0),
            _ => ("rain", 4.0 * (0.8 * c).exp()),
        };
        // People ride when it is neither cold nor hot; the depot heats and cools.
        let comfort = (-((temperature - 17.0) / 9.0).powi(2)).exp();
        let rentals = (900.0 + 3200.0 * comfort) * (0.09 * d - 0.025 * rain).exp();
        let depot = 180.0 + 11.0 * (temperature - 16.0).abs() + 14.0 * e;
        let minutes = if day_off { 24.0 } else { 14.0 } * (0.12 * f).exp();
        // The forecast is right on average, but less sure in a strong wind.
        let error = 0.6 * wind * wind * g;
        let repairs = (0..20).filter(|_| rng.random_bool(0.3)).count();

        let wind = if rng.random_bool(0.04) { String::new() } else { format!("{wind:.1}") };
        let meter_broken = (400..421).contains(&day);
        let depot = if meter_broken { "n/a".to_owned() } else { format!("{depot:.0}") };
        let (id, weekday, error) = (day + 1, date.weekday(), error.round() as i64);
        writeln!(
            csv,
            "{id},{date},{weekday},{holiday},{weather},{temperature:.1},{daylight:.2},{wind},\
             {rain:.1},{rentals:.0},{minutes:.1},{error},{depot},{repairs},Exampleton"
        )?;
    }
    Ok(csv)
}

#[test]
fn the_committed_table_is_this_program_s_output() {
    let committed = include_str!("../../../examples/bikes.csv");
    assert!(
        committed.lines().eq(table().unwrap().lines()),
        "run the command in this file's header"
    );
}
