//! The shapes on which power is measured.
//!
//! Their noise was fixed before the `hgr` test was tuned, with `simulate calibrate`, and must
//! stay as it is for results to compare.

use std::f64::consts::{PI, TAU};

use covary_stats::Column;
use rand::RngExt;

use crate::{Rng, normal};

/// The sample sizes for which noise is given.
pub const SIZES: [usize; 2] = [100, 1000];
/// The first shapes are those of Simon and Tibshirani (2014), arXiv:1401.7645.
pub const CLASSIC: usize = 8;

pub struct Shape {
    pub name: &'static str,
    /// The standard deviation of the normal noise added to y, at each of [`SIZES`].
    pub noise: [f64; 2],
    /// Makes a noiseless point from a uniform number in `[0, 1)`.
    point: fn(f64, &mut Rng) -> (f64, f64),
}

pub const SHAPES: [Shape; 20] = [
    shape("linear", [1.055, 3.22], |x, _| (x, x)),
    shape("quadratic", [0.638, 2.129], |x, _| (x, 4.0 * (x - 0.5).powi(2))),
    shape("cubic", [5.048, 18.769], |x, _| {
        let t = x - 1.0 / 3.0;
        (x, 128.0 * t.powi(3) - 48.0 * t * t - 12.0 * t)
    }),
    shape("sine, 2 periods", [1.263, 4.371], |x, _| (x, (4.0 * PI * x).sin())),
    shape("sine, 8 periods", [0.882, 3.523], |x, _| (x, (16.0 * PI * x).sin())),
    shape("fourth root", [0.523, 1.715], |x, _| (x, x.powf(0.25))),
    shape("circle", [0.392, 1.0], |x, rng| (x, sign(rng) * (1.0 - (2.0 * x - 1.0).powi(2)).sqrt())),
    shape("step", [1.459, 4.958], |x, _| (x, f64::from(x > 0.5))),
    shape("linear, Gaussian x", [3.338, 10.941], |_, rng| {
        let x = normal(rng);
        (x, x)
    }),
    shape("exponential, Gaussian x", [5.14, 18.434], |_, rng| {
        let x = normal(rng);
        (x, x.exp())
    }),
    shape("cross", [0.241, 0.514], |x, rng| (x, sign(rng) * (x - 0.5))),
    shape("fan", [0.311, 0.965], |x, rng| (x, x * normal(rng))),
    shape("diamond", [0.111, 0.533], |u, rng| {
        let v: f64 = rng.random();
        (u + v, u - v)
    }),
    shape("spiral", [0.113, 0.594], |t, _| (t * (2.0 * TAU * t).cos(), t * (2.0 * TAU * t).sin())),
    shape("checkerboard", [0.422, 2.89], |x, rng| {
        let row = (4.0 * x).floor() % 2.0 + 2.0 * f64::from(rng.random_bool(0.5));
        (4.0 * x, row + rng.random::<f64>())
    }),
    shape("dependent subgroup", [0.604, 3.587], |u, rng| {
        let x = normal(rng);
        (x, if u < 0.35 { x } else { normal(rng) })
    }),
    shape("W", [0.673, 2.288], |x, _| (x, 4.0 * ((2.0 * x - 1.0).powi(2) - 0.5).powi(2))),
    shape("two parabolas", [0.445, 0.914], |x, rng| (x, sign(rng) * (2.0 * x - 1.0).powi(2))),
    shape("spike", [0.279, 1.286], |x, _| (x, (-(20.0 * (x - 0.3)).powi(2)).exp())),
    shape("five clusters", [0.429, 1.037], |u, rng| {
        let (x, y) =
            [(0.0, 0.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)][(5.0 * u) as usize];
        (x + 0.2 * normal(rng), y)
    }),
];

impl Shape {
    pub fn draw(&self, rows: usize, noise: f64, rng: &mut Rng) -> [Column<'static>; 2] {
        let points = (0..rows).map(|_| {
            let (x, y) = (self.point)(rng.random(), rng);
            (x, y + noise * normal(rng))
        });
        let (x, y): (Vec<f64>, Vec<f64>) = points.unzip();
        [Column::numeric("x", x), Column::numeric("y", y)]
    }
}

const fn shape(
    name: &'static str,
    noise: [f64; 2],
    point: fn(f64, &mut Rng) -> (f64, f64),
) -> Shape {
    Shape { name, noise, point }
}

fn sign(rng: &mut Rng) -> f64 {
    if rng.random() { 1.0 } else { -1.0 }
}
