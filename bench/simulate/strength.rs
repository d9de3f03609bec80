//! What `strength` makes of pairs whose dependence is known.

use std::f64::consts::TAU;

use covary_stats::{Column, Error, strength};
use rand::RngExt;

use crate::{Rng, normal, one_thread, print_header, print_row, rng};

const DRAWS: usize = 200;
const ROWS: usize = 5000;

pub fn run() -> Result<(), Error> {
    print_header("Gaussian pair, n = 5,000", ["Mean absolute error"].iter());
    for r in [0.0_f64, 0.1, 0.3, 0.5, 0.7, 0.9] {
        let strengths = simulate(ROWS, |_, rng| {
            let x = normal(rng);
            (x, r * x + (1.0 - r * r).sqrt() * normal(rng))
        })?;
        let error =
            strengths.iter().map(|strength| (strength - r).abs()).sum::<f64>() / DRAWS as f64;
        print_row(&format!("r = {r}"), [format!("{error:.4}")]);
    }

    print_header("Noiseless, uniform x, n = 5,000", ["Lowest"].iter());
    let curve = |name: &str, f: &dyn Fn(f64, f64, &mut Rng) -> f64| {
        let strengths = simulate(ROWS, |phase, rng| {
            let x = rng.random();
            (x, f(x, phase, rng))
        });
        strengths.map(|strengths| print_row(name, [format!("{:.3}", strengths[0])]))
    };
    curve("line", &|x, _, _| x)?;
    curve("parabola", &|x, _, _| (x - 0.5).powi(2))?;
    curve("median step", &|x, _, _| f64::from(x > 0.5))?;
    curve("ring", &|x, _, rng| (x * (1.0 - x)).sqrt() * if rng.random() { 1.0 } else { -1.0 })?;
    for periods in 1..=8 {
        curve(&format!("sine, {periods} periods"), &|x, phase, _| {
            (TAU * (f64::from(periods) * x + phase)).sin()
        })?;
    }

    print_header("Independent, n = 200", ["Median", "95th percentile"].iter());
    let strengths = simulate(200, |_, rng| (normal(rng), normal(rng)))?;
    print_row("normal", [DRAWS / 2, DRAWS * 95 / 100].map(|at| format!("{:.3}", strengths[at])));
    Ok(())
}

/// Returns the sorted strengths of pairs whose points come from `point(phase, rng)`. The phase
/// runs from 0 to 1 over the draws.
fn simulate(rows: usize, point: impl Fn(f64, &mut Rng) -> (f64, f64)) -> Result<Vec<f64>, Error> {
    let mut strengths = Vec::new();
    for draw in 0..DRAWS {
        let mut rng = rng(&[rows, draw]);
        let (x, y): (Vec<f64>, Vec<f64>) =
            (0..rows).map(|_| point(draw as f64 / DRAWS as f64, &mut rng)).unzip();
        strengths.extend(strength(
            &Column::numeric("x", x),
            &Column::numeric("y", y),
            &one_thread(0),
        )?);
    }
    strengths.sort_by(f64::total_cmp);
    Ok(strengths)
}
