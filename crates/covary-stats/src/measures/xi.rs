//! Chatterjee's xi: how little the rank of y moves from one row to the next, going up x.
//!
//! With `r` the rows at or below a row's y, `xi = 1 - n Σ|r_next - r| / Σ_ij |r_i - r_j|`. The
//! paper breaks ties in x at random; this is the mean over every way to do so, and over every
//! order of the categories when x has no order of its own.
//!
//! Chatterjee (2021), Journal of the American Statistical Association 116(536).

use super::xi_null;
use crate::engine::{Kernel, Reuse, Side};
use crate::null::permutation_p_value;
use crate::prepare::Ranked;
use crate::simd::Isa;
use crate::{Control, Error};

pub(crate) struct Xi {
    pub isa: Isa,
}

/// The rows of one level of x that a walk up y has passed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Passed {
    /// One over the level's rows.
    weight: f64,
    /// The weights of those passed, summed.
    share: f64,
    /// Their weighted ranks, summed.
    ranks: f64,
}

impl Kernel for Xi {
    /// `Σ_ij |r_i - r_j|`.
    type Summary = f64;
    type Scratch = Vec<Passed>;
    const SYMMETRIC: bool = false;
    const SUMMARY_IGNORES_ROWS: bool = true;

    fn summarise(&self, column: &Ranked, _: Reuse) -> f64 {
        let n = column.len() as f64;
        if !column.has_ties() {
            return n * (n * n - 1.0) / 3.0;
        }
        let levels =
            column.counts().map(f64::from).zip(column.starts.iter().map(|&s| f64::from(s)));
        2.0 * levels.map(|(count, below)| count * below * (n - below)).sum::<f64>()
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, passed: &mut Vec<Passed>) -> Option<f64> {
        if y.column.is_nominal() {
            return None;
        }
        let steps = if x.column.has_ties() || x.column.is_nominal() {
            mean_steps(x.column, y.column, passed)
        } else {
            let (order, levels, ends) = (x.column.order(), &y.column.levels, &y.column.starts[1..]);
            self.isa.run(
                #[inline(always)]
                || match y.column.has_ties() {
                    true => steps(order, |row| ends[levels[row] as usize]),
                    false => steps(order, |row| levels[row]),
                },
            )
        };
        Some(1.0 - x.column.len() as f64 * steps / y.summary)
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        xi: f64,
        _: &mut Vec<Passed>,
        control: &Control,
    ) -> Result<f64, Error> {
        let most = match x.column.len() {
            ..=2_000 => 9_999,
            2_001..=200_000 => 999,
            _ => 199,
        };
        match xi_null::p_value(x.column, y.column, xi) {
            Some(p_value) => Ok(p_value),
            None => permutation_p_value(self, (x.column, y.column), xi, most, control),
        }
    }
}

/// Returns `Σ|r_next - r|` along the rows in `order`, of which there is at least one.
#[inline(always)]
fn steps(order: &[u32], rank: impl Fn(usize) -> u32) -> f64 {
    const BATCH: usize = 256;
    let mut ranks = [rank(order[0] as usize); BATCH + 1];
    let mut total = 0;
    // Fetching a batch first leaves the differences to the vector units.
    for rows in order.chunks(BATCH) {
        ranks[1..].iter_mut().zip(rows).for_each(|(slot, &row)| *slot = rank(row as usize));
        let pairs = ranks.iter().zip(&ranks[1..=rows.len()]);
        total += pairs.map(|(a, b)| u64::from(a.abs_diff(*b))).sum::<u64>();
        ranks[0] = ranks[rows.len()];
    }
    total as f64
}

/// Returns the mean of `Σ|r_next - r|` over all orders of the tied rows.
///
/// Two rows of a level of `m` rows are neighbours with chance `2 / m`. Two rows of neighbouring
/// levels are with chance `1 / (m m')`, and two of `g` categories are neighbours with chance `2 / g`.
fn mean_steps(x: &Ranked, y: &Ranked, passed: &mut Vec<Passed>) -> f64 {
    let level = |count| Passed { weight: f64::from(count).recip(), ..Passed::default() };
    passed.clear();
    // An empty level at each end gives every level two neighbours.
    passed.push(Passed::default());
    passed.extend(x.counts().map(level));
    passed.push(Passed::default());
    let (nominal, adjacent) = (x.is_nominal(), 2.0 / x.distinct() as f64);
    let (mut all, mut total) = (Passed::default(), 0.0);
    for &row in y.order() {
        let rank = f64::from(y.starts[y.levels[row as usize] as usize + 1]);
        let distance = |level: &Passed| level.share * rank - level.ranks;
        let at = x.levels[row as usize] as usize;
        let [before, own, after] = &mut passed[at..at + 3] else { continue };
        let across = match nominal {
            true => adjacent * (distance(&all) - distance(own)),
            false => distance(before) + distance(after),
        };
        let weight = own.weight;
        total += 2.0 * distance(own) + weight * across;
        for level in [own, &mut all] {
            (level.share, level.ranks) = (level.share + weight, level.ranks + weight * rank);
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use crate::prepare::{Prepared, Ranked};
    use crate::testing::{any_pair, assert_close, complete_rows, seeded};
    use crate::{Control, Measure, measure};

    /// The paper's formula, averaged over every order of the rows that x allows.
    fn by_definition(x: &Ranked, y: &Ranked) -> f64 {
        let n = x.len();
        let count =
            |keep: &dyn Fn(u32) -> bool| y.levels.iter().filter(|&&l| keep(l)).count() as f64;
        let rank = |row: usize| count(&|level| level <= y.levels[row]);
        let above = y.levels.iter().map(|&own| count(&|level| level >= own));
        let scale: f64 = above.map(|l| 2.0 * l * (n as f64 - l)).sum();
        let values = (0..(1..=n).product()).filter_map(|mut code: usize| {
            let mut left: Vec<usize> = (0..n).collect();
            let order: Vec<usize> =
                (1..=n).rev().map(|size| (left.remove(code % size), code /= size).0).collect();
            let mut runs: Vec<u32> = order.iter().map(|&row| x.levels[row]).collect();
            runs.dedup();
            (runs.len() == x.distinct() && (x.is_nominal() || runs.is_sorted())).then(|| {
                let steps: f64 = order.windows(2).map(|w| (rank(w[0]) - rank(w[1])).abs()).sum();
                1.0 - n as f64 * steps / scale
            })
        });
        let values: Vec<f64> = values.collect();
        values.iter().sum::<f64>() / values.len() as f64
    }

    proptest::proptest! {
        #![proptest_config(seeded(300))]
        #[test]
        fn equals_the_mean_over_all_orders_of_tied_rows((x, y) in any_pair(2..8)) {
            let found = measure(&x, &y, Measure::Xi, &Control::default()).unwrap();
            let (x, y) = complete_rows(&x, &y);
            let (x, y) = (Prepared::new(&x).ranked, Prepared::new(&y).ranked);
            let defined = x.distinct() > 1 && y.distinct() > 1 && !y.is_nominal();
            assert_close(found, defined.then(|| by_definition(&x, &y)), 1e-12, "xi");
        }
    }
}
