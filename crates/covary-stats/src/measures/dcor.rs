//! Exact distance correlation in `O(n log n)`.
//!
//! With distances `a` between the x values and `b` between the y values, both estimators need
//! `Σ a_ij b_ij`, the products of the row sums, and the totals. Only the first is hard. Numbers
//! are `|x_i - x_j|` apart; categories are 1 apart, or 0 when equal.
//!
//! Székely, Rizzo and Bakirov (2007), Annals of Statistics 35(6); Székely and Rizzo (2014),
//! Annals of Statistics 42(6).

use super::dcor_null;
use super::dcor_walk::Walk;
use crate::engine::{Kernel, Reuse, Side};
use crate::prepare::Ranked;
use crate::simd::Isa;
use crate::{Control, Error};

/// A covariance this small beside the terms it is the difference of is rounding error.
const ROUNDING: f64 = 1e-13;

pub(crate) struct Dcor {
    pub isa: Isa,
    pub estimator: Estimator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Estimator {
    /// The root of the ratio of V-statistics.
    Biased,
    /// The ratio of U-statistics.
    Unbiased,
}

#[derive(Clone)]
pub(crate) struct Distances {
    /// Each level's scaled value, and its summed distance to all rows.
    pub(super) levels: Vec<Level>,
    /// The sum of all distances.
    pub(super) total: f64,
    /// The squared distance covariance of the column with itself.
    pub(super) variance: f64,
    /// The same by the biased estimator, on which the test is built.
    biased_variance: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub value: f64,
    pub row_sum: f64,
}

impl Kernel for Dcor {
    type Summary = Distances;
    type Scratch = Walk;

    fn summarise(&self, column: &Ranked, _: Reuse) -> Distances {
        let n = column.len() as f64;
        let counts = || column.counts().map(f64::from);
        let (levels, squares): (Vec<Level>, f64) = if column.is_nominal() {
            let levels = counts().map(|count| Level { value: 0.0, row_sum: n - count });
            (levels.collect(), counts().map(|count| count * (n - count)).sum())
        } else {
            let values = self.values(column);
            let [sum, squares] =
                counts().zip(&values).fold([0.0; 2], |[sum, squares], (count, v)| {
                    [sum + count * v, squares + count * v * v]
                });
            let mut sum_below = 0.0;
            let levels =
                values.iter().zip(counts()).zip(&column.starts).map(|((&value, count), &below)| {
                    let row_sum = value * (2.0 * f64::from(below) - n) + sum - 2.0 * sum_below;
                    sum_below += count * value;
                    Level { value, row_sum }
                });
            (levels.collect(), 2.0 * (n * squares - sum * sum))
        };
        let [total, row_squares] =
            counts().zip(&levels).fold([0.0; 2], |[total, squares], (count, l)| {
                [total + count * l.row_sum, squares + count * l.row_sum * l.row_sum]
            });
        let [variance, biased_variance] = [self.estimator, Estimator::Biased]
            .map(|e| e.covariance(n, squares, row_squares, total * total));
        Distances { levels, total, variance, biased_variance }
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, walk: &mut Walk) -> Option<f64> {
        if !(x.summary.variance > 0.0 && y.summary.variance > 0.0) {
            return None;
        }
        // The inner column, y, is the categorical one, or else the one with the shallower tree.
        let key = |side: Side<Self>| (!side.column.is_nominal(), side.column.distinct());
        let (x, y) = if key(x) < key(y) { (y, x) } else { (x, y) };
        let covariance = if std::ptr::eq(x.column, y.column) {
            x.summary.variance
        } else {
            let [products, row_products] = match (x.column.is_nominal(), y.column.is_nominal()) {
                (true, _) => both_nominal(x, y),
                (false, true) => one_nominal(x, y),
                (false, false) => walk.products(x, y, self.isa),
            };
            let totals = x.summary.total * y.summary.total;
            self.estimator.covariance(x.column.len() as f64, products, row_products, totals)
        };
        let ratio = covariance / (x.summary.variance * y.summary.variance).sqrt();
        Some(match self.estimator {
            Estimator::Biased => ratio.clamp(0.0, 1.0).sqrt(),
            Estimator::Unbiased => ratio.clamp(-1.0, 1.0),
        })
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        value: f64,
        walk: &mut Walk,
        _: &Control,
    ) -> Result<f64, Error> {
        if self.estimator == Estimator::Biased {
            return Ok(dcor_null::p_value(x, y, value));
        }
        // The same test, but on this estimator's values, whose lone extremes have been pulled in.
        let biased = Self { isa: self.isa, estimator: Estimator::Biased };
        let summaries = [x, y].map(|side| Distances {
            variance: side.summary.biased_variance,
            ..side.summary.clone()
        });
        let (x, y) = (Side { summary: &summaries[0], ..x }, Side { summary: &summaries[1], ..y });
        Ok(biased.value(x, y, walk).map_or(1.0, |dcor| dcor_null::p_value(x, y, dcor)))
    }
}

impl Dcor {
    fn values(&self, column: &Ranked) -> Vec<f64> {
        let mut values = column.values.clone();
        if self.estimator == Estimator::Unbiased {
            // How far a lone extreme lies beyond its neighbour cancels from a U-statistic. Taking
            // that out exactly spares the rounding error that an outlier would leave.
            let last = values.len() - 1;
            if column.counts().next() == Some(1) {
                values[0] = values[1];
            }
            if column.counts().next_back() == Some(1) {
                values[last] = values[last - 1];
            }
        }
        column.scale(&mut values);
        values
    }
}

impl Estimator {
    /// Returns the squared distance covariance, up to a factor that depends only on `n`.
    fn covariance(self, n: f64, products: f64, row_products: f64, totals: f64) -> f64 {
        let (rows, pairs) = match self {
            Estimator::Biased => (n, n * n),
            Estimator::Unbiased if n < 4.0 => return 0.0,
            Estimator::Unbiased => (n - 2.0, (n - 1.0) * (n - 2.0)),
        };
        let covariance = products - 2.0 * row_products / rows + totals / pairs;
        if covariance.abs() > ROUNDING * products { covariance } else { 0.0 }
    }
}

/// Returns `Σ a_ij b_ij` and `Σ a_i· b_i·` for numeric x and categorical y. The first is
/// all of x's distances, less those within a category.
fn one_nominal(x: Side<Dcor>, y: Side<Dcor>) -> [f64; 2] {
    let mut seen = vec![(0.0, 0.0); y.column.distinct()];
    let (mut within, mut row_products) = (0.0, 0.0);
    for &row in x.column.order() {
        let a = x.summary.levels[x.column.levels[row as usize] as usize];
        let category = y.column.levels[row as usize] as usize;
        let (count, sum) = &mut seen[category];
        within += *count * a.value - *sum;
        (*count, *sum) = (*count + 1.0, *sum + a.value);
        row_products += a.row_sum * y.summary.levels[category].row_sum;
    }
    [x.summary.total - 2.0 * within, row_products]
}

/// The same for two categorical columns, by counting the pairs of rows that agree in both.
fn both_nominal(x: Side<Dcor>, y: Side<Dcor>) -> [f64; 2] {
    let n = x.column.len() as f64;
    let mut seen = vec![0_u64; y.column.distinct()];
    let (mut agreeing, mut row_products) = (0, 0.0);
    for (rows, a) in x.column.groups().zip(&x.summary.levels) {
        let categories = || rows.iter().map(|&row| y.column.levels[row as usize] as usize);
        let mut row_sums = 0.0;
        for category in categories() {
            agreeing += 2 * seen[category] + 1;
            seen[category] += 1;
            row_sums += y.summary.levels[category].row_sum;
        }
        row_products += a.row_sum * row_sums;
        categories().for_each(|category| seen[category] = 0);
    }
    [x.summary.total + y.summary.total - n * n + agreeing as f64, row_products]
}
