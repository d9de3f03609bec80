//! Generated pairs whose shape is known.

mod cloud;
mod curve;
mod dice;
mod figure;
mod margin;
mod paper;
mod wear;

use dice::Dice;
pub use paper::{PAPER_TYPES, PaperTypes};
use rand::seq::IndexedRandom;

use crate::{Example, Label, Rng, Source, Split};

/// The classes of the `shape` target.
pub const SHAPES: [&str; 12] = [
    "none", "linear", "monotone", "u-shape", "wave", "step", "fan", "ring", "cross", "clusters",
    "boundary", "other",
];

/// Pairs of 12 to 16,000 rows, with the label `shape` among [`SHAPES`].
///
/// They are made to look like real columns: skewed, rounded, clumped, truncated and contaminated.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    real: Vec<Vec<f64>>,
}

/// In the order of [`SHAPES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    None,
    Linear,
    Monotone,
    OneTurn,
    Wave,
    Step,
    Fan,
    Ring,
    Cross,
    Clusters,
    Boundary,
    Other,
}

/// How often each shape is drawn. Lines and curves lead, as they do in real tables.
const SHARES: [(Shape, f64); 12] = [
    (Shape::None, 5.0),
    (Shape::Linear, 22.0),
    (Shape::Monotone, 15.0),
    (Shape::OneTurn, 8.0),
    (Shape::Wave, 8.0),
    (Shape::Step, 5.0),
    (Shape::Fan, 9.0),
    (Shape::Ring, 4.0),
    (Shape::Cross, 7.0),
    (Shape::Clusters, 8.0),
    (Shape::Boundary, 8.0),
    (Shape::Other, 5.0),
];

type Points = Vec<[f64; 2]>;

impl Shapes {
    /// Also draws x from the values of these real columns. Gaps are ignored.
    pub fn with_margins<'a>(columns: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let present = |column: &[f64]| column.iter().copied().filter(|v| v.is_finite()).collect();
        Self {
            real: columns.into_iter().map(present).filter(|c: &Vec<f64>| c.len() >= 100).collect(),
        }
    }
}

impl Source for Shapes {
    fn draw(&self, rng: &mut Rng, _: Split) -> Example {
        let (shape, real) = (SHARES[rng.pick(&SHARES.map(|(_, share)| share))].0, &self.real[..]);
        let (fewest, most) = [(12.0, 60.0), (60.0, 1500.0), (1500.0, 5000.0), (5000.0, 16_000.0)]
            [rng.pick(&[9.0, 81.0, 8.8, 1.2])];
        let n = rng.scale(fewest, most).round() as usize;
        let mut points = match shape {
            Shape::None => cloud::independent(n, real, rng),
            Shape::Linear if rng.chance(0.25) => cloud::line(n, real, rng),
            Shape::Linear | Shape::Monotone | Shape::Fan | Shape::Boundary if rng.chance(0.22) => {
                cloud::log_normal(shape, n, rng)
            }
            Shape::Linear | Shape::Monotone | Shape::OneTurn | Shape::Wave | Shape::Step => {
                curve::draw(shape, n, real, rng)
            }
            Shape::Fan => cloud::fan(n, real, rng),
            Shape::Boundary => cloud::boundary(n, real, rng),
            Shape::Clusters => cloud::clusters(n, rng),
            Shape::Ring => figure::ring(n, rng),
            Shape::Cross => figure::cross(n, real, rng),
            Shape::Other => figure::other(n, rng),
        };
        wear::wear(shape, &mut points, rng);
        let (signs, swap) = ([rng.sign(), rng.sign()], rng.count(0, 1));
        points.iter_mut().for_each(|p| *p = [signs[0] * p[swap], signs[1] * p[1 - swap]]);
        example(&points).labelled("shape", Label::Class(SHAPES[shape as usize].to_owned()))
    }
}

/// Returns some of a pair's complete rows, which number ten or more, worn as generated pairs are.
pub(crate) fn worn_copy(x: &[f64], y: &[f64], rng: &mut Rng) -> Example {
    let rows = x.iter().zip(y).map(|(&x, &y)| [x, y]);
    let rows: Points = rows.filter(|row| row.iter().all(|value| value.is_finite())).collect();
    let count = rng.scale(80.0, rows.len().clamp(81, 5000) as f64).round() as usize;
    let mut points: Points = rows.sample(rng, count).copied().collect();
    wear::blur(&mut points, rng);
    wear::wear(Shape::Other, &mut points, rng);
    example(&points)
}

fn example(points: &Points) -> Example {
    let (x, y) = points.iter().map(|&[x, y]| (x, y)).unzip();
    Example::new(x, y)
}

fn rotated([x, y]: [f64; 2], angle: f64) -> [f64; 2] {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::SeedableRng;

    use super::*;

    #[test]
    fn every_shape_is_drawn_with_finite_rows() {
        let awkward = [vec![1.0; 200], vec![f64::NAN; 200], (0..200).map(f64::from).collect()];
        let source = Shapes::with_margins(awkward.iter().map(Vec::as_slice));
        let mut rng = Rng::seed_from_u64(1);
        let mut seen = HashSet::new();
        for _ in 0..2000 {
            let pair = source.draw(&mut rng, Split::Training);
            assert!(pair.x.len() >= 10 && pair.x.iter().chain(&pair.y).all(|v| v.is_finite()));
            seen.extend(pair.label("shape").map(Label::to_string));
        }
        assert_eq!(seen.len(), SHAPES.len());
    }
}
