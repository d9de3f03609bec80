//! The randomised dependence coefficient: the largest canonical correlation between random
//! functions of the two columns' ranks.
//!
//! A column's features are `sin(s/2 · (w u + b))`, for its mid-ranks `u` as shares of the rows and
//! standard normal `w` and `b`. Both columns use the same draws, which keeps the measure symmetric.
//!
//! Lopez-Paz, Hennig and Schölkopf (2013), Advances in Neural Information Processing Systems 26.

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::engine::{Kernel, Reuse, Side};
use crate::null::{Entry, Form, Null, two_by_two};
use crate::prepare::Ranked;
use crate::simd::{Isa, sum_terms};
use crate::{Control, Error};

/// The paper's k.
const FEATURES: usize = 20;
/// The paper's s.
const SCALE: f64 = 1.0 / 6.0;
/// A feature is dropped if the earlier ones explain all but this share of its length, as in R's
/// `cancor`, which the paper uses. Three or four of a numeric column's features remain.
const COLLINEAR: f64 = 1e-7;

pub(crate) struct Rdc {
    isa: Isa,
    seed: u64,
    /// The slope and the intercept inside each feature's sine.
    lines: [[f64; 2]; FEATURES],
}

/// Orthonormal, centred functions that span a column's features: one value for each row in each.
type Basis = Vec<Vec<f64>>;

impl Rdc {
    pub fn new(isa: Isa, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let lines = std::array::from_fn(|_| {
            // Box and Muller's pair of normal variables.
            let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
            let (sine, cosine) = (std::f64::consts::TAU * rng.random::<f64>()).sin_cos();
            [sine, cosine].map(|part| SCALE / 2.0 * radius * part)
        });
        Self { isa, seed, lines }
    }

    /// Returns the basis by level, so that the order of the rows cannot touch its rounding.
    #[inline(always)]
    fn basis(&self, column: &Ranked) -> Basis {
        let n = column.len() as f64;
        let roots: Vec<f64> = column.counts().map(|count| f64::from(count).sqrt()).collect();
        let shares: Vec<f64> =
            column.centred_ranks().iter().map(|r| (r + (n + 1.0) / 2.0) / n).collect();
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        // Scaled by the root of each level's count, functions have a plain dot product.
        let mut units = vec![roots.iter().map(|root| root / n.sqrt()).collect::<Vec<f64>>()];
        let mut feature = vec![0.0; roots.len()];
        for [slope, intercept] in self.lines {
            if units.len() == roots.len() {
                break;
            }
            if column.is_nominal() {
                // A random function of the indicators is a random number for each category.
                feature
                    .iter_mut()
                    .zip(&roots)
                    .for_each(|(f, root)| *f = root * rng.random::<f64>());
            } else {
                for ((feature, root), share) in feature.iter_mut().zip(&roots).zip(&shares) {
                    *feature = root * small_sine(slope * share + intercept);
                }
            }
            let centred = remove(&units[..1], &mut feature);
            if remove(&units[1..], &mut feature) > COLLINEAR * centred {
                // What is left is small enough that rounding has tilted it. Once more puts it right.
                let length = remove(&units, &mut feature);
                units.push(feature.iter().map(|value| value / length).collect());
            }
        }
        units.remove(0);
        for unit in &mut units {
            unit.iter_mut().zip(&roots).for_each(|(value, root)| *value /= root);
        }
        units
    }

    /// Returns the correlations between the functions of two bases.
    fn correlations(&self, x: &Basis, y: &Basis) -> Mat<f64> {
        Mat::from_fn(x.len(), y.len(), |a, b| {
            self.isa.run(
                #[inline(always)]
                || dot(&x[a], &y[b]),
            )
        })
    }
}

impl Kernel for Rdc {
    type Summary = Basis;
    type Scratch = ();

    fn summarise(&self, column: &Ranked, _: Reuse) -> Basis {
        let by_level = self.isa.run(
            #[inline(always)]
            || self.basis(column),
        );
        by_level.into_iter().map(|function| column.by_row(&function)).collect()
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, (): &mut ()) -> Option<f64> {
        if x.summary.is_empty() || y.summary.is_empty() {
            return None;
        }
        let correlations = self.correlations(x.summary, y.summary);
        Some(correlations.singular_values().ok()?.first()?.min(1.0))
    }

    /// Tests the sum of all the squared canonical correlations, whose moments are known exactly.
    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        rdc: f64,
        (): &mut (),
        _: &Control,
    ) -> Result<f64, Error> {
        if let ([_, r, n], [_, s, _]) = (&x.column.starts[..], &y.column.starts[..]) {
            return Ok(two_by_two(*n, *r, *s, rdc).exp());
        }
        let energy = self.correlations(x.summary, y.summary).squared_norm_l2();
        let ln_p = Null::new(&projection(x), &projection(y)).ln_p_value(energy);
        Ok(ln_p.exp().max(f64::MIN_POSITIVE))
    }
}

/// Describes the projection on a column's basis.
fn projection(side: Side<Rdc>) -> Form {
    let (mut entries, rank) = (Vec::with_capacity(side.column.distinct()), side.summary.len());
    // For each three functions, the sum of their product over the rows.
    let (mut triples, mut values) = (vec![0.0; rank.pow(3)], vec![0.0; rank]);
    for rows in side.column.groups() {
        values
            .iter_mut()
            .zip(side.summary)
            .for_each(|(v, function)| *v = function[rows[0] as usize]);
        let (rows, leverage) = (rows.len() as f64, values.iter().map(|v| v * v).sum());
        entries.push(Entry { rows, diagonal: leverage, row_squares: leverage });
        for (plane, a) in triples.chunks_exact_mut(rank * rank).zip(&values) {
            for (line, b) in plane.chunks_exact_mut(rank).zip(&values) {
                line.iter_mut().zip(&values).for_each(|(sum, c)| *sum += rows * a * b * c);
            }
        }
    }
    let along_leverage = |plane: &[f64]| plane.iter().step_by(rank + 1).sum::<f64>().powi(2);
    let diagonal_form = triples.chunks_exact(rank * rank).map(along_leverage).sum();
    Form::new(&entries, diagonal_form, dot(&triples, &triples), rank as f64)
}

/// Takes from `vector` its parts along some orthonormal `units`, and returns the length left.
#[inline(always)]
fn remove(units: &[Vec<f64>], vector: &mut [f64]) -> f64 {
    for unit in units {
        let share = dot(unit, vector);
        vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= share * unit);
    }
    dot(vector, vector).sqrt()
}

/// Returns the sine of a number between -1.5 and 1.5, by a series that vector units can sum.
#[inline(always)]
fn small_sine(angle: f64) -> f64 {
    let square = angle * angle;
    let term = |rest: f64, k: u32| 1.0 - rest * (square * (1.0 / f64::from(2 * k * (2 * k + 1))));
    angle * (1..10).rev().fold(1.0, term)
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_terms(a, b, |a, b| [a * b])[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Marginal, assert_close, rng};
    use crate::{Column, Measure, measure};

    #[test]
    fn the_basis_is_orthonormal_and_spans_the_features() {
        let rdc = Rdc::new(Isa::best(), 5);
        for marginal in &Marginal::ALL[..5] {
            let column = Ranked::from_numbers(&marginal.draw(300, &mut rng(1)));
            let mut units = rdc.summarise(&column, Reuse::Once);
            units.push(vec![300_f64.sqrt().recip(); 300]);
            for (a, b) in (0..units.len()).flat_map(|a| (0..=a).map(move |b| (a, b))) {
                assert!((dot(&units[a], &units[b]) - f64::from(a == b)).abs() < 1e-12);
            }
            for [slope, intercept] in rdc.lines {
                let feature = |rank: &f64| (slope * (rank + 150.5) / 300.0 + intercept).sin();
                let mut feature =
                    Vec::from_iter(column.by_row(&column.centred_ranks()).iter().map(feature));
                assert!(remove(&units, &mut feature) < 1e-7, "{marginal:?}");
            }
        }
    }

    #[test]
    fn curves_and_functions_of_a_category_score_one() {
        let numbers = |f: fn(f64) -> f64| {
            Column::numeric("", Vec::from_iter((-200..200).map(|row| f(f64::from(row)))))
        };
        let labels = Column::categorical("", (0..400).map(|row| Some((row % 7).to_string())));
        let rdc =
            |x: &Column, y: &Column| measure(x, y, Measure::Rdc, &Control::default()).unwrap();
        assert_close(rdc(&numbers(|x| x), &numbers(|x| x.powi(3))), Some(1.0), 1e-12, "monotone");
        assert_close(rdc(&numbers(|x| x), &numbers(|x| x * x)), Some(1.0), 1e-3, "parabola");
        assert_close(rdc(&labels, &numbers(|x| (x + 200.0) % 7.0)), Some(1.0), 1e-12, "labels");
    }
}
