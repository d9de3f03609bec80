//! The eight types of the paper's shape experiment.

use std::f64::consts::TAU;

use super::dice::Dice;
use super::{example, figure, rotated};
use crate::{Example, Label, Rng, Source, Split};

/// The classes of [`PaperTypes`]. The paper names the last four; the others are a reconstruction.
pub const PAPER_TYPES: [&str; 8] =
    ["independent", "linear", "quadratic", "sine", "polynomial3", "polynomial4", "circle", "moons"];

/// Pairs of 1,000 rows, with the label `type` among [`PAPER_TYPES`].
///
/// Except on the circle and the moons, x is standard normal and y is a function of x. Normal
/// noise is added, at a level that varies from pair to pair.
#[derive(Clone, Copy, Debug, Default)]
pub struct PaperTypes;

impl Source for PaperTypes {
    fn draw(&self, rng: &mut Rng, _: Split) -> Example {
        let (class, noise) = (rng.count(0, PAPER_TYPES.len() - 1), rng.between(0.1, 0.4));
        let points = rng.repeat(1000, |rng| {
            let x = rng.normal();
            let jittered =
                |point: [f64; 2], rng: &mut Rng| point.map(|v| v + noise / 3.0 * rng.normal());
            let height = match class {
                0 => 0.0,
                1 => x,
                2 => x * x,
                3 => (3.0 * x).sin(),
                4 => x.powi(3) - 2.0 * x,
                5 => x.powi(4) - 3.0 * x * x,
                6 => return jittered(rotated([1.0, 0.0], rng.between(0.0, TAU)), rng),
                _ => return jittered(figure::moons(rng), rng),
            };
            [x, height + noise * rng.normal()]
        });
        example(&points).labelled("type", Label::Class(PAPER_TYPES[class].to_owned()))
    }
}
