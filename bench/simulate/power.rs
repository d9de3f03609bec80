//! Power at level 0.05.

use covary_stats::{Column, Error, Measure, Values, measure};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::shapes::{CLASSIC, SHAPES, SIZES};
use crate::{one_thread, p_value, print_header, print_row, rng};

const LEVEL: f64 = 0.05;
/// With this many permutations, a test rejects when fewer than ten reach the observed value.
const PERMUTATIONS: usize = 199;
/// The independent pairs that a critical value is read from.
const NULL_DRAWS: usize = 3999;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "hgr,pearson,dcor")]
    measures: Vec<Measure>,
    /// Also run dCor's permutation test
    #[arg(long)]
    permuted_dcor: bool,
    /// 100, 1000 or both
    #[arg(long, value_delimiter = ',', default_value = "100,1000")]
    rows: Vec<usize>,
    #[arg(long, default_value_t = 1000)]
    draws: usize,
    #[arg(long, default_value_t = 1)]
    seed: usize,
}

#[derive(Clone, Copy)]
enum Test {
    Shipped(Measure),
    /// A rank statistic, and the value above which its permutation test rejects.
    Tabled(Measure, f64),
    PermutedDcor,
}

pub fn run(options: &Options) -> Result<(), Error> {
    for (size, rows) in options.sizes() {
        let tests = options.tests(rows)?;
        let names = tests.iter().map(|test| match test {
            Test::Shipped(measure) | Test::Tabled(measure, _) => measure.name(),
            Test::PermutedDcor => "dcor, permuted",
        });
        print_header(&format!("Shape, n = {rows}"), names);
        let mut table = Vec::new();
        for (index, shape) in SHAPES.iter().enumerate() {
            let powers =
                tests.iter().map(|&test| options.power(test, index, rows, shape.noise[size]));
            let powers = powers.collect::<Result<Vec<_>, _>>()?;
            print_row(shape.name, powers.iter().map(|power| format!("{power:.2}")));
            table.push(powers);
        }
        for (name, part) in
            [("**Mean of the first eight**", &table[..CLASSIC]), ("**Mean**", &table[..])]
        {
            let mean =
                |test| part.iter().map(|row: &Vec<f64>| row[test]).sum::<f64>() / part.len() as f64;
            print_row(name, (0..tests.len()).map(|test| format!("{:.3}", mean(test))));
        }
    }
    Ok(())
}

pub fn calibrate(options: &Options) -> Result<(), Error> {
    print_header("Shape", options.rows.iter());
    for (index, shape) in SHAPES.iter().enumerate() {
        let mut noises = Vec::new();
        for (_, rows) in options.sizes() {
            let tests = options.tests(rows)?;
            let (mut low, mut high) = (0.01_f64, 100.0);
            for _ in 0..9 {
                let noise = (low * high).sqrt();
                let mut best: f64 = 0.0;
                for &test in &tests {
                    best = best.max(options.power(test, index, rows, noise)?);
                }
                *if best > 0.8 { &mut low } else { &mut high } = noise;
            }
            noises.push(format!("{low:.3}"));
        }
        print_row(shape.name, noises);
    }
    Ok(())
}

impl Options {
    fn tests(&self, rows: usize) -> Result<Vec<Test>, Error> {
        let shipped = self.measures.iter().map(|&measure| match measure {
            Measure::Mic | Measure::MicE => tabled(measure, rows),
            _ => Ok(Test::Shipped(measure)),
        });
        shipped.chain(self.permuted_dcor.then_some(Ok(Test::PermutedDcor))).collect()
    }

    fn sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        SIZES.into_iter().enumerate().filter(|(_, rows)| self.rows.contains(rows))
    }

    fn power(&self, test: Test, shape: usize, rows: usize, noise: f64) -> Result<f64, Error> {
        let rejects = |draw| {
            let [x, y] = SHAPES[shape].draw(rows, noise, &mut rng(&[self.seed, shape, draw]));
            Ok(usize::from(match test {
                Test::Shipped(measure) => {
                    p_value(&x, &y, measure, draw)?.is_some_and(|p| p <= LEVEL)
                }
                Test::Tabled(name, critical) => {
                    measure(&x, &y, name, &one_thread(draw))?.is_some_and(|value| value > critical)
                }
                Test::PermutedDcor => permuted_dcor_rejects(&x, y, draw)?,
            }))
        };
        let rejected: Result<usize, Error> = (0..self.draws).into_par_iter().map(rejects).sum();
        Ok(rejected? as f64 / self.draws as f64)
    }
}

/// Without ties, all pairs of one length share their permutations, so one set serves every draw.
fn tabled(name: Measure, rows: usize) -> Result<Test, Error> {
    let ranks = Column::numeric("", Vec::from_iter((0..rows).map(|rank| rank as f64)));
    let permuted = |draw| {
        let mut other = Vec::from_iter((0..rows).map(|rank| rank as f64));
        other.shuffle(&mut rng(&[draw]));
        Ok(measure(&ranks, &Column::numeric("", other), name, &one_thread(draw))?.unwrap_or(0.0))
    };
    let mut values: Vec<f64> =
        (0..NULL_DRAWS).into_par_iter().map(permuted).collect::<Result<_, Error>>()?;
    values.sort_by(|a, b| b.total_cmp(a));
    // The margin keeps rounding from lifting a tie above the critical value.
    Ok(Test::Tabled(name, values[(LEVEL * NULL_DRAWS as f64) as usize] + 1e-11))
}

fn permuted_dcor_rejects(x: &Column, mut y: Column, seed: usize) -> Result<bool, Error> {
    let (control, mut rng) = (one_thread(seed), rng(&[seed]));
    let observed = measure(x, &y, Measure::Dcor, &control)?;
    let mut reached = 1;
    for _ in 0..PERMUTATIONS {
        if let Values::Numeric(numbers) = &mut y.values {
            numbers.offsets.to_mut().shuffle(&mut rng);
        }
        reached += usize::from(measure(x, &y, Measure::Dcor, &control)? >= observed);
        if reached as f64 > LEVEL * (PERMUTATIONS + 1) as f64 {
            return Ok(false);
        }
    }
    Ok(true)
}
