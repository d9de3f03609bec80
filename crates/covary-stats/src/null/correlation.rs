//! P-values of correlations: the textbook ones, held back where a few rows make the value.

use statrs::function::beta::checked_beta_reg;

use super::tails::{Overlap, normal_p_value};
use crate::prepare::Ranked;

/// A column, and the ascending score of each of its levels.
type Scored<'a> = (&'a Ranked, &'a [f64]);

/// Returns the two-sided p-value of the t test of `r`, or [`coincidence_bound`] if that is larger.
pub(crate) fn correlation_p_value(r: f64, x: Scored, y: Scored) -> f64 {
    let freedom = x.0.len() as f64 - 2.0;
    let t_test = checked_beta_reg(freedom / 2.0, 0.5, (1.0 - r) * (1.0 + r)).unwrap_or(1.0);
    t_test.max(coincidence_bound(r, x, y))
}

/// Returns a lower estimate of the permutation p-value of the scores' correlation, `r`.
///
/// Each column is cut in two where that explains most of its variance. Pairings that overlap the
/// parts as much as the data do have an exactly known share, and a nearly normal correlation. For
/// well-spread columns the result is below the textbook p-value. For mostly equal values, or an
/// outlier in the same row of both, it is far above it and close to the truth.
pub(crate) fn coincidence_bound(r: f64, x: Scored, y: Scored) -> f64 {
    let n = x.0.len() as u32;
    let ((x_cut, x_fit), (y_cut, y_fit)) = (best_cut(x), best_cut(y));
    let rising = r >= 0.0;
    let rows = x.0.levels.iter().zip(&y.0.levels);
    let shared = rows.filter(|&(&a, &b)| a < x_cut && (b < y_cut) == rising).count() as u32;
    let below = y.0.starts[y_cut as usize];
    let overlap =
        Overlap { n, r: x.0.starts[x_cut as usize], s: if rising { below } else { n - below } };
    let shared = shared.max(overlap.mean().ceil() as u32);
    let fit = x_fit * y_fit;
    let expected = fit * (f64::from(shared) - overlap.mean()) / overlap.per_correlation();
    // The small constants let a correlation that the cuts explain exactly count as reached.
    let z = (r.abs() - expected - 1e-7) / ((1.0 - fit * fit).max(1e-18) / f64::from(n)).sqrt();
    let beyond = normal_p_value(z) / 2.0;
    overlap.ln_tail(shared).exp() * if z > 0.0 { beyond } else { 1.0 - beyond }
}

/// Returns the first level above the best cut, and the scores' correlation with the cut.
fn best_cut((column, scores): Scored) -> (u32, f64) {
    let n = column.len() as f64;
    let weighted = || column.counts().map(f64::from).zip(scores);
    let mean = weighted().map(|(count, score)| count * score).sum::<f64>() / n;
    let spread: f64 = weighted().map(|(count, score)| count * (score - mean).powi(2)).sum();
    let (mut best, mut sum) = ((1, 0.0), 0.0);
    for (cut, (count, score)) in (1..column.distinct()).zip(weighted()) {
        sum += count * (score - mean);
        let below = f64::from(column.starts[cut]);
        let explained = sum * sum * n / (below * (n - below));
        if explained > best.1 {
            best = (cut as u32, explained);
        }
    }
    (best.0, (best.1 / spread).sqrt().min(1.0))
}
