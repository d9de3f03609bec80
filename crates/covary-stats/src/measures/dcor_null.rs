//! The distance correlation test, from the exact permutation moments of its statistic.

use super::dcor::Dcor;
use crate::engine::Side;
use crate::null::{ENUMERATED_BELOW, Entry, Form, Null, share_of_pairings, two_by_two};

/// Returns the p-value of the biased estimator's value, `dcor`.
pub(super) fn p_value(x: Side<Dcor>, y: Side<Dcor>, dcor: f64) -> f64 {
    if x.column.distinct() == 2 && y.column.distinct() == 2 {
        return two_by_two(x.column.len() as u32, x.column.starts[1], y.column.starts[1], dcor)
            .exp();
    }
    let statistic = dcor * dcor * (x.summary.variance * y.summary.variance).sqrt();
    if x.column.len() < ENUMERATED_BELOW {
        let (a, b) = (centred(x), centred(y));
        let term = |row: usize, partners: &[usize]| {
            let product = |other: usize| a[row][other] * b[partners[row]][partners[other]];
            product(row) + 2.0 * (0..row).map(product).sum::<f64>()
        };
        return share_of_pairings(a.len(), term, |sum| sum >= statistic * (1.0 - 1e-9) - 1e-12);
    }
    let (a, b) = (form(x), form(y));
    Null::new(&a, &b).with_unequal_weights().ln_p_value(statistic).exp()
}

/// Returns the negated, doubly centred distance matrix, entry by entry.
fn centred(side: Side<Dcor>) -> Vec<Vec<f64>> {
    let (n, levels) = (side.column.len() as f64, &side.column.levels);
    let entry = |i: u32, j: u32| {
        let (a, b) = (side.summary.levels[i as usize], side.summary.levels[j as usize]);
        let nominal = side.column.is_nominal();
        let distance = if nominal { f64::from(i != j) } else { (a.value - b.value).abs() };
        (a.row_sum + b.row_sum) / n - side.summary.total / (n * n) - distance
    };
    levels.iter().map(|&i| levels.iter().map(|&j| entry(i, j)).collect()).collect()
}

/// Describes `A`, the negated and doubly centred matrix of a column's distances, in linear time.
///
/// Between levels `k < l` its entry is `low[k] + high[l]`, so its sums are running sums.
fn form(side: Side<Dcor>) -> Form {
    let (column, distances) = (side.column, side.summary);
    let n = column.len() as f64;
    let counts: Vec<f64> = column.counts().map(f64::from).collect();
    let mean = distances.total / (n * n);
    let apart = if column.is_nominal() { 0.5 } else { 0.0 };
    let margins: Vec<f64> = distances.levels.iter().map(|l| l.row_sum / n - mean / 2.0).collect();
    let shifted = |sign: f64| -> Vec<f64> {
        margins.iter().zip(&distances.levels).map(|(m, l)| m + sign * l.value - apart).collect()
    };
    let (low, high) = (shifted(1.0), shifted(-1.0));

    let mut entries: Vec<Entry> = (counts.iter().zip(&margins))
        .map(|(&rows, margin)| {
            let diagonal = 2.0 * margin;
            Entry { rows, diagonal, row_squares: rows * diagonal * diagonal }
        })
        .collect();
    let mut cubes: f64 = entries.iter().map(|e| e.rows * e.row_squares * e.diagonal).sum();
    // The diagonal's mean is `mean`; weights are its deviations.
    let weight = |entry: &Entry| entry.rows * (entry.diagonal - mean);
    let mut diagonal_form: f64 = entries.iter().map(|e| weight(e).powi(2) * e.diagonal).sum();
    let (mut powers, mut weighted) = ([0.0; 4], [0.0; 2]);
    for ((entry, &low), &high) in entries.iter_mut().zip(&low).zip(&high) {
        let [rows, first, second, third] = powers;
        entry.row_squares += second + high * (2.0 * first + high * rows);
        cubes +=
            2.0 * entry.rows * (third + high * (3.0 * second + high * (3.0 * first + high * rows)));
        diagonal_form += 2.0 * weight(entry) * (weighted[1] + high * weighted[0]);
        add_powers(&mut powers, entry.rows, low);
        weighted = [weighted[0] + weight(entry), weighted[1] + weight(entry) * low];
    }
    let mut powers = [0.0; 3];
    for ((entry, &low), &high) in entries.iter_mut().zip(&low).zip(&high).rev() {
        entry.row_squares += powers[2] + low * (2.0 * powers[1] + low * powers[0]);
        add_powers(&mut powers, entry.rows, high);
    }
    Form::new(&entries, diagonal_form, cubes, trace_of_cube(side, &counts))
}

/// Adds `rows · value^k` to the `k`th sum.
fn add_powers(sums: &mut [f64], rows: f64, value: f64) {
    sums.iter_mut().fold(rows, |term, sum| {
        *sum += term;
        term * value
    });
}

/// Returns the trace of `A³`.
fn trace_of_cube(side: Side<Dcor>, counts: &[f64]) -> f64 {
    let n = side.column.len() as f64;
    if side.column.is_nominal() {
        // `A / n` has the spectrum of `diag(p) - p pᵀ`, for the levels' shares p.
        let [p2, p3, p4] = [2, 3, 4].map(|k| counts.iter().map(|c| (c / n).powi(k)).sum::<f64>());
        return n.powi(3) * (p3 - 3.0 * p4 + 3.0 * p3 * p2 - p2.powi(3));
    }
    // `A` sums one centred step function for each gap between levels, weighted by twice the gap.
    // Steps k ≤ l, with shares F below them, have the inner product n F_k (1 - F_l).
    let (mut singles, mut doubles, mut trace) = (0.0, 0.0, 0.0);
    for (pair, &below) in side.summary.levels.windows(2).zip(&side.column.starts[1..]) {
        let (gap, f) = (2.0 * n * (pair[1].value - pair[0].value), f64::from(below) / n);
        let (first, middle, last) = (gap * f * f, gap * f * (1.0 - f), gap * (1.0 - f) * (1.0 - f));
        // A triple of steps is counted once for each way to order it.
        trace += last * (doubles + 3.0 * singles * middle + first * middle);
        doubles += middle * (6.0 * singles + 3.0 * first);
        singles += first;
    }
    trace
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::with_pair;
    use crate::measures::Estimator;
    use crate::prepare::Prepared;
    use crate::simd::Isa;
    use crate::testing::{any_pair, permutation_cumulants};

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(150))]
        #[test]
        fn moments_equal_those_of_all_permutations((x, y) in any_pair(3..8)) {
            let kernel = Dcor { isa: Isa::Portable, estimator: Estimator::Biased };
            with_pair(&kernel, (&Prepared::new(&x), None), (&Prepared::new(&y), None), |x, y| {
                if x.column.len() > 2 {
                    let (a, b) = (form(x), form(y));
                    let expected = permutation_cumulants(&centred(x), &centred(y));
                    for (found, expected) in Null::new(&a, &b).cumulants().iter().zip(expected) {
                        assert!((found - expected).abs() < 1e-9 * (1.0 + expected.abs()), "{found} {expected}");
                    }
                }
            });
        }
    }
}
