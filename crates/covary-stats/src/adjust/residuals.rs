//! The test and the strength of a pair, from what is left of its columns' functions.

use faer::{Mat, MatRef};

use super::design::dot;
use super::frame::Frame;
use crate::hgr::{LN_UNREMARKABLE, beyond_noise, carried_strength, ln_weighted_least, modes};
use crate::null::{ln_gamma_tail, ln_sign_flip_p_value};

/// The functions of x and of y in each block, and its share of the level. The finest blocks of
/// the plain test are left out: a regression cannot follow their functions closely enough.
const BLOCKS: [(usize, usize, f64); 7] = [
    (1, 1, 0.44),
    (2, 2, 0.16),
    (4, 1, 0.07),
    (1, 4, 0.07),
    (4, 4, 0.16),
    (8, 1, 0.05),
    (1, 8, 0.05),
];
/// Neighbouring units are merged until they number at most this, and cost at most so many products.
const MOST_UNITS: usize = 1 << 16;
const MOST_PRODUCTS: usize = 1 << 30;

/// A column's functions after adjustment, made orthonormal again.
pub(crate) struct Residuals {
    /// One function after another.
    values: Vec<f64>,
    rows: usize,
    /// Each function's place in the basis; always 0 for categories.
    slots: Vec<usize>,
    /// Each function's correlation between two rows of one unit.
    within_units: Vec<f64>,
    parameters: usize,
    /// The share of the first function's variance that the regression left.
    pub variance_left: f64,
}

/// Two columns' residuals, and their cross-moments.
pub(crate) struct Partial<'a> {
    x: &'a Residuals,
    y: &'a Residuals,
    moments: Mat<f64>,
    /// The distinct blocks: their functions of x and of y, and their weight.
    blocks: Vec<(usize, usize, f64)>,
    /// The rows, less the parameters fitted.
    free_rows: f64,
}

impl Residuals {
    pub(super) fn new(
        functions: Vec<Vec<f64>>,
        nominal: bool,
        variance_left: f64,
        parameters: usize,
        units: &[usize],
    ) -> Self {
        let rows = units[units.len() - 1];
        let (mut values, mut slots) = (Vec::with_capacity(rows * functions.len()), Vec::new());
        for (slot, mut function) in functions.into_iter().enumerate() {
            let before = dot(&function, &function);
            for earlier in values.chunks_exact(rows) {
                let share = dot(earlier, &function) / rows as f64;
                function.iter_mut().zip(earlier).for_each(|(value, e)| *value -= share * e);
            }
            let squares = dot(&function, &function);
            if squares > 1e-6 * before && squares > 1e-12 {
                let scale = (rows as f64 / squares).sqrt();
                values.extend(function.iter().map(|value| value * scale));
                slots.push(if nominal { 0 } else { slot });
            }
        }
        let couples = couples(units);
        let correlation = |function: &[f64]| {
            let totals =
                units.windows(2).map(|unit| function[unit[0]..unit[1]].iter().sum::<f64>());
            (totals.map(|total| total * total).sum::<f64>() - rows as f64) / couples
        };
        let within_units =
            values.chunks_exact(rows).map(|f| if couples > 0.0 { correlation(f) } else { 0.0 });
        Self {
            within_units: within_units.collect(),
            values,
            rows,
            slots,
            parameters,
            variance_left,
        }
    }

    /// Returns whether nothing is left of the column.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    fn matrix(&self, functions: usize) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values[..functions * self.rows], self.rows, functions)
    }

    fn functions(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.rows)
    }

    fn combine(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.rows];
        for (function, coefficient) in self.functions().zip(coefficients) {
            sum.iter_mut().zip(function).for_each(|(sum, value)| *sum += coefficient * value);
        }
        sum
    }
}

impl<'a> Partial<'a> {
    pub fn new(x: &'a Residuals, y: &'a Residuals) -> Self {
        let free_rows = x.rows as f64 - x.parameters.max(y.parameters) as f64;
        let mut blocks: Vec<(usize, usize, f64)> = Vec::new();
        for (x_depth, y_depth, weight) in BLOCKS {
            let a = x.slots.partition_point(|&slot| slot < x_depth);
            let b = y.slots.partition_point(|&slot| slot < y_depth);
            match blocks.iter_mut().find(|block| (block.0, block.1) == (a, b)) {
                Some(block) => block.2 += weight,
                None if a * b > 0 && free_rows > a.max(b) as f64 => blocks.push((a, b, weight)),
                None => {}
            }
        }
        let sums = x.matrix(x.slots.len()).transpose() * y.matrix(y.slots.len());
        Self { x, y, moments: sums / x.rows as f64, blocks, free_rows }
    }

    /// Returns the log of the p-value.
    ///
    /// Each block gets the larger of two. One takes the residuals' spread to be the same in every
    /// row, and so holds for rare levels. The other flips the signs of whole units, and so holds
    /// however the spread varies and whatever goes on within a unit.
    pub fn ln_p_value(&self, frame: &Frame) -> f64 {
        let (n, couples) = (self.x.rows as f64, couples(&frame.units));
        let shrinkage = n / self.free_rows * frame.cluster_shrinkage();
        let even = |&(a, b, weight): &(usize, usize, f64)| {
            let mean =
                |correlations: &[f64]| correlations.iter().sum::<f64>() / correlations.len() as f64;
            let shared = mean(&self.x.within_units[..a]) * mean(&self.y.within_units[..b]);
            let design_effect = 1.0 + shared.max(0.0) * couples / n;
            let statistic = n * self.energy(a, b) / (design_effect * shrinkage);
            (ln_gamma_tail((a * b) as f64 / 2.0, statistic / 2.0) - weight.ln(), a, b, weight)
        };
        let mut bounds: Vec<_> = self.blocks.iter().map(even).collect();
        bounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut least = f64::INFINITY;
        for (bound, a, b, weight) in bounds {
            if bound >= least.min(LN_UNREMARKABLE) {
                least = least.min(bound);
                break;
            }
            let flipped = ln_sign_flip_p_value(&self.unit_totals(a, b, &frame.units), shrinkage);
            least = least.min(bound.max(flipped - weight.ln()));
        }
        ln_weighted_least(least, self.blocks.iter().map(|block| block.2)).min(0.0)
    }

    /// Returns the strength, by the rules of the plain one.
    pub fn strength(&self) -> f64 {
        let mut best = 0.0;
        for &(a, b, _) in &self.blocks {
            if self.corrected(self.energy(a, b), a, b) <= best {
                continue;
            }
            for mode in modes(self.moments.submatrix(0, 0, a, b).to_owned()) {
                let value = self.corrected(mode.square, a, b);
                if value <= best {
                    break;
                }
                let (f, g) = (self.x.combine(&mode.x), self.y.combine(&mode.y));
                let [sum, squares] =
                    crate::simd::sum_terms(&f, &g, |f, g| [(f * g).abs(), (f * g).powi(2)]);
                let n = self.x.rows as f64;
                best =
                    carried_strength(value, sum * sum / (n * squares), n, a.min(b) == 1).max(best);
            }
        }
        crate::hgr::rounded(best)
    }

    /// Returns a number that the strength cannot exceed, without a pass over the rows.
    pub fn strength_bound(&self) -> f64 {
        let bounds = self.blocks.iter().map(|&(a, b, _)| self.corrected(self.energy(a, b), a, b));
        bounds.fold(0.0, f64::max) + 1e-6
    }

    fn energy(&self, a: usize, b: usize) -> f64 {
        (0..b).map(|column| &self.moments.col_as_slice(column)[..a]).map(|m| dot(m, m)).sum()
    }

    fn corrected(&self, square: f64, a: usize, b: usize) -> f64 {
        beyond_noise(square, (a as f64).sqrt(), (b as f64).sqrt(), self.free_rows)
    }

    /// Returns a row for each unit, with its total of each product of two functions.
    fn unit_totals(&self, a: usize, b: usize, units: &[usize]) -> Mat<f64> {
        let most = (MOST_PRODUCTS / (a * b).pow(2)).min(MOST_UNITS);
        let (count, step) = (units.len() - 1, (units.len() - 1).div_ceil(most));
        let mut totals = Mat::zeros(count.div_ceil(step), a * b);
        for (i, f) in self.x.functions().take(a).enumerate() {
            for (j, g) in self.y.functions().take(b).enumerate() {
                let totals = totals.col_as_slice_mut(i * b + j);
                if totals.len() == f.len() {
                    totals.iter_mut().zip(f.iter().zip(g)).for_each(|(out, (f, g))| *out = f * g);
                    continue;
                }
                for (unit, total) in totals.iter_mut().enumerate() {
                    let rows = units[unit * step]..units[count.min((unit + 1) * step)];
                    *total = f[rows.clone()].iter().zip(&g[rows]).map(|(f, g)| f * g).sum();
                }
            }
        }
        totals
    }
}

/// Returns the number of ordered couples of rows that share a unit.
fn couples(units: &[usize]) -> f64 {
    if units.len() > units[units.len() - 1] {
        return 0.0;
    }
    units.windows(2).map(|unit| (unit[1] - unit[0]) as f64).map(|rows| rows * (rows - 1.0)).sum()
}
