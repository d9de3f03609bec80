//! The permutation test, for statistics whose null distribution has no formula.
//!
//! It stops as soon as enough permutations have reached the observed value, which keeps the
//! p-value valid: Besag and Clifford (1991), Biometrika 78(2).

use std::cmp::Ordering;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::engine::{Kernel, Reuse, Side};
use crate::prepare::Ranked;
use crate::{Control, Error};

/// Stopping after this many permutations reach the value knows p to about a fifth of itself.
const ENOUGH: usize = 20;
/// A permutation this close to the observed value differs only by rounding, and counts as a tie.
const TIE: f64 = 1e-11;

/// Returns the chance that a random pairing of the columns' values reaches `observed`, from at
/// most `most` permutations. The smallest p-value is `1 / (most + 1)`.
///
/// The pairings are drawn from the two sorted columns, so the order of the rows plays no part.
pub(crate) fn permutation_p_value<K: Kernel>(
    kernel: &K,
    (x, y): (&Ranked, &Ranked),
    observed: f64,
    most: usize,
    control: &Control,
) -> Result<f64, Error> {
    let (x, y) = if K::SYMMETRIC && compare_margins(x, y).is_gt() { (y, x) } else { (x, y) };
    let (fixed, y_levels) = (with_levels(x, sorted_levels(x)), sorted_levels(y));
    let fixed = Side { column: &fixed, summary: &kernel.summarise(&fixed, Reuse::Once) };
    let shared = K::SUMMARY_IGNORES_ROWS.then(|| kernel.summarise(y, Reuse::Once));
    let first_seed = Xoshiro256PlusPlus::seed_from_u64(control.seed).next_u64();
    let reaches = |scratch: &mut K::Scratch, index: usize| {
        let mut levels = y_levels.clone();
        levels.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(first_seed ^ index as u64));
        let (column, mut fresh) = (&with_levels(y, levels), None);
        let summary = match &shared {
            Some(shared) => shared,
            None => fresh.insert(kernel.summarise(column, Reuse::Once)),
        };
        let value = kernel.value(fixed, Side { column, summary }, scratch);
        value.is_none_or(|value| value >= observed - TIE)
    };

    control.progress.begin(most as u64);
    let (mut done, mut reached) = (0, 0);
    while done < most {
        // Batches grow, so that little is wasted past an early stop and threads seldom wait.
        let batch = (done / 4).max(ENOUGH).min(most - done);
        for hit in control.map(batch, 4 * x.len(), |scratch, at| reaches(scratch, done + at))? {
            (done, reached) = (done + 1, reached + usize::from(hit));
            if reached == ENOUGH {
                return Ok(reached as f64 / done as f64);
            }
        }
        control.progress.advance(batch as u64);
    }
    Ok((reached + 1) as f64 / (most + 1) as f64)
}

/// Orders two columns by what they hold, whatever their rows' order, offset and scale.
pub(crate) fn compare_margins(x: &Ranked, y: &Ranked) -> Ordering {
    (x.is_nominal(), &x.starts).cmp(&(y.is_nominal(), &y.starts)).then_with(|| {
        let mut values = x.scaled_values().into_iter().zip(y.scaled_values());
        let differ = |(a, b): &(f64, f64)| (a - b).abs() > 1e-9 * a.abs().max(b.abs());
        values.find(differ).map_or(Ordering::Equal, |(a, b)| a.total_cmp(&b))
    })
}

fn sorted_levels(column: &Ranked) -> Vec<u32> {
    (0..)
        .zip(column.counts())
        .flat_map(|(level, n)| std::iter::repeat_n(level, n as usize))
        .collect()
}

/// Returns the same values in other rows.
fn with_levels(column: &Ranked, levels: Vec<u32>) -> Ranked {
    Ranked::from_levels(levels, column.counts().collect(), &column.values, column.categorical)
}
