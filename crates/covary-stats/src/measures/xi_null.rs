//! The p-value of xi from its permutation moments, where those describe it well.
//!
//! Xi is a linear function of `Σ W_ij D_ij`, with `W_ij` the chance that two rows are neighbours
//! in x and `D_ij = |r_i - r_j|`. Its mean is 0 and its variance is known exactly (Mantel, 1967).
//! Without ties it is nearly normal, and with few levels of x it is skewed like a chi-squared
//! variable, so a gamma curve with its skewness serves for both.

use crate::null::ln_gamma_tail;
use crate::prepare::Ranked;

/// Shorter columns are permuted.
const FEWEST_ROWS: usize = 30;
/// More skewness than this from single pairs of rows means that a few of them decide the value.
const LUMPY: f64 = 0.15;

/// Sums over the entries of `W` or `D` off the diagonal.
struct Sums {
    total: f64,
    /// The squared deviations of the row sums from their mean.
    row_spread: f64,
    squares: f64,
    /// For `D`, after double centring.
    cubes: f64,
}

/// Returns the chance of a value of `xi` or more, or `None` if it takes permutations to know.
pub(super) fn p_value(x: &Ranked, y: &Ranked, xi: f64) -> Option<f64> {
    if x.len() < FEWEST_ROWS {
        return None;
    }
    let (n, (w, triangles), d) = (x.len() as f64, neighbours(x), distances(y));
    let [linear, quadratic] = variances(n, &w, &d);
    let deviation = (linear + quadratic).sqrt();
    let lumps = 4.0 * w.cubes * d.cubes.abs() / (n * n * deviation.powi(3));
    if !(linear < 0.25 * quadratic && lumps < LUMPY) {
        return None;
    }
    // The trace of D³ is taken at its upper bound, which it nearly reaches. W's constant
    // eigenvector, of eigenvalue 2, does not vary and is taken out.
    let cycles = ((triangles - 8.0).max(0.0) / w.centred_squares(n).powf(1.5)).min(1.0);
    let shape = 4.0 / (lumps + 8_f64.sqrt() * cycles).max(0.01).powi(2);
    let z = xi * w.total * d.total / (n * (n - 1.0)) / deviation;
    Some(ln_gamma_tail(shape, shape + z * shape.sqrt()).exp().max(f64::MIN_POSITIVE))
}

/// Returns the variance of `Σ W_ij D_ij` that the row sums cause, and the rest of it.
fn variances(n: f64, w: &Sums, d: &Sums) -> [f64; 2] {
    [
        4.0 * w.row_spread * d.row_spread / ((n - 1.0) * (n - 2.0).powi(2)),
        2.0 * w.centred_squares(n) * d.centred_squares(n) / (n * (n - 3.0)),
    ]
}

impl Sums {
    /// Returns the sum of squares left after taking out what the row sums explain.
    fn centred_squares(&self, n: f64) -> f64 {
        let explained = 2.0 * self.row_spread / (n - 2.0) + self.total.powi(2) / (n * (n - 1.0));
        // What is left of a matrix that its row sums explain is rounding error.
        if self.squares - explained > 1e-12 * self.squares { self.squares - explained } else { 0.0 }
    }
}

/// Describes `W`, and returns the trace of `W³` too.
fn neighbours(x: &Ranked) -> (Sums, f64) {
    let (n, levels) = (x.len() as f64, x.distinct() as f64);
    let counts = || x.counts().map(f64::from);
    // Summed over ordered pairs of rows in different levels.
    let across = |power: i32| {
        let terms = || counts().map(|m| m.powi(1 - power));
        if x.is_nominal() {
            let (sum, squares): (f64, f64) = (terms().sum(), terms().map(|t| t * t).sum());
            (2.0 / levels).powi(power) * (sum * sum - squares)
        } else {
            2.0 * terms().zip(terms().skip(1)).map(|(a, b)| a * b).sum::<f64>()
        }
    };
    let within = |power: i32| counts().map(|m| m * (m - 1.0) * (2.0 / m).powi(power)).sum::<f64>();
    let (mut row_spread, mut triangles) = (0.0, 0.0);
    for (level, m) in counts().enumerate() {
        // A row lacks a neighbour when it comes first or last of all.
        let at_end = level == 0 || level + 1 == x.distinct();
        let ends = if x.is_nominal() { 2.0 / levels } else { f64::from(at_end) };
        row_spread += m * (2.0 / n - ends / m).powi(2);
        triangles += 8.0 * (m - 1.0) * (m - 2.0) / (m * m);
    }
    if !x.is_nominal() {
        let spanning = |m: f64, other: f64| 6.0 * (m - 1.0) / (m * m * other);
        let pairs = counts().zip(counts().skip(1));
        triangles += pairs.map(|(a, b)| spanning(a, b) + spanning(b, a)).sum::<f64>();
    }
    let (squares, cubes) = (within(2) + across(2), within(3) + across(3));
    (Sums { total: 2.0 * (n - 1.0), row_spread, squares, cubes }, triangles)
}

/// Describes `D`.
fn distances(y: &Ranked) -> Sums {
    let n = y.len() as f64;
    let ranks = || y.counts().map(f64::from).zip(y.starts[1..].iter().map(|&end| f64::from(end)));
    let mean = ranks().map(|(count, rank)| count * rank).sum::<f64>() / n;
    let mut sum_below = 0.0;
    let level = |(count, end): (f64, f64)| {
        let row_sum = (end - mean) * (2.0 * (end - count) - n) - 2.0 * sum_below;
        sum_below += count * (end - mean);
        [count, end - mean, row_sum]
    };
    let levels: Vec<[f64; 3]> = ranks().map(level).collect();
    let total: f64 = levels.iter().map(|[count, _, row_sum]| count * row_sum).sum();
    let mut sums = Sums { total, row_spread: 0.0, squares: 0.0, cubes: 0.0 };
    // Between two levels, a centred entry is the lower one's `low` plus the higher one's `high`.
    let mut lows = [0.0; 4];
    for &[count, rank, row_sum] in &levels {
        let margin = (row_sum - total / (2.0 * (n - 1.0))) / (n - 2.0);
        let (low, high) = (margin + rank, margin - rank);
        let across = lows[3] + high * (3.0 * lows[2] + high * (3.0 * lows[1] + high * lows[0]));
        sums.cubes += count * (2.0 * across + (count - 1.0) * (2.0 * margin).powi(3));
        sums.squares += 2.0 * n * count * rank * rank;
        sums.row_spread += count * (row_sum - total / n).powi(2);
        lows = std::array::from_fn(|power| lows[power] + count * low.powi(power as i32));
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::Prepared;
    use crate::testing::{any_pair, complete_rows, permutation_cumulants, seeded};

    fn matrix(column: &Ranked, entry: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
        let levels = || column.levels.iter().map(|&level| level as usize).enumerate();
        let row = |(i, a)| levels().map(|(j, b)| if i == j { 0.0 } else { entry(a, b) }).collect();
        levels().map(row).collect()
    }

    proptest::proptest! {
        #![proptest_config(seeded(100))]
        #[test]
        fn the_variance_is_that_of_all_permutations((x, y) in any_pair(5..8)) {
            let (x, y) = complete_rows(&x, &y);
            let (x, y) = (Prepared::new(&x).ranked, Prepared::new(&y).ranked);
            proptest::prop_assume!(x.len() > 3 && x.distinct() > 1);
            let counts: Vec<f64> = x.counts().map(f64::from).collect();
            let w = matrix(&x, |a, b| match a.abs_diff(b) {
                0 => 2.0 / counts[a],
                _ if x.is_nominal() => 2.0 / (counts.len() as f64 * counts[a] * counts[b]),
                apart => f64::from(apart == 1) / (counts[a] * counts[b]),
            });
            let d = matrix(&y, |a, b| y.starts[a + 1].abs_diff(y.starts[b + 1]).into());
            let [linear, quadratic] = variances(x.len() as f64, &neighbours(&x).0, &distances(&y));
            assert!((linear + quadratic - permutation_cumulants(&w, &d)[1]).abs() < 1e-9);
        }
    }
}
