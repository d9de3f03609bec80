//! Seeded simulations that print Markdown tables: level, power and the accuracy of `strength`.

mod level;
mod power;
mod shapes;
mod strength;

use std::num::NonZeroUsize;

use clap::Parser;
use covary_stats::{Column, Control, Error, Measure, independence_test};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

type Rng = rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Parser)]
#[command(about)]
enum Command {
    /// How often tests reject independent columns, as a multiple of the nominal rate
    Level(level::Options),
    /// How often tests find noisy shapes at level 0.05
    Power(power::Options),
    /// The noise at which the best of some tests finds each shape 80% of the time
    Calibrate(power::Options),
    /// The strength of Gaussian pairs, noiseless curves and independent columns
    Strength,
}

fn main() -> Result<(), Error> {
    match Command::parse() {
        Command::Level(options) => level::run(&options),
        Command::Power(options) => power::run(&options),
        Command::Calibrate(options) => power::calibrate(&options),
        Command::Strength => strength::run(),
    }
}

/// Returns a generator of its own for each list of numbers.
fn rng(stream: &[usize]) -> Rng {
    let seed = stream.iter().fold(0, |seed, &part| Rng::seed_from_u64(seed ^ part as u64).random());
    Rng::seed_from_u64(seed)
}

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// The simulations spread their draws over the cores, so each computation keeps to one.
fn one_thread(seed: usize) -> Control {
    Control { threads: NonZeroUsize::new(1), seed: seed as u64, ..Control::default() }
}

fn p_value(x: &Column, y: &Column, measure: Measure, seed: usize) -> Result<Option<f64>, Error> {
    Ok(independence_test(x, y, measure, &one_thread(seed))?.p_value)
}

fn print_row<T: ToString>(first: &str, cells: impl IntoIterator<Item = T>) {
    let cells: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
    println!("| {first} | {} |", cells.join(" | "));
}

fn print_header<T: ToString>(first: &str, cells: impl ExactSizeIterator<Item = T>) {
    let count = cells.len();
    println!();
    print_row(first, cells);
    print_row("---", vec!["---:"; count]);
}
