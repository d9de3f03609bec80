//! Stability selection by the randomised lasso (Meinshausen and Bühlmann, 2010), with the settings
//! that AutoLearn takes from scikit-learn's former `RandomizedLasso`.

use covary_stats::{Control, Error};
use rand::RngExt;
use rayon::prelude::*;

use super::lasso::{Design, Lasso};
use crate::rows::{rng, sample, sum_over};

const RESAMPLES: usize = 200;
const SHARE_OF_ROWS: f64 = 0.75;
/// In each resample, a random half of the columns is multiplied by this.
const WEAKNESS: f32 = 0.5;
/// The resamples that share a pass over the design.
const BATCH: usize = 25;
/// The ratio of each penalty tried to the one before.
const STEP: f64 = 0.93;
/// The search ends after this many steps without a better penalty, which is about a halving.
const PATIENCE: usize = 10;

/// Returns, for each column, the share of the resamples whose lasso of the standardised `target`
/// uses it.
pub(super) fn scores(
    design: &Design,
    target: &[f64],
    control: &Control,
) -> Result<Vec<f64>, Error> {
    let (rows, width) = (design.rows, design.width());
    let y: Vec<f32> = target.iter().map(|y| (y / (rows as f64).sqrt()) as f32).collect();
    let whole = best_by_aic(design, &y, control)?;
    if whole.penalty == 0.0 {
        return Ok(vec![0.0; width]);
    }
    let taken = (SHARE_OF_ROWS * rows as f64).ceil() as usize;
    let resample = |index: usize| {
        let mut rng = rng(control.seed, 1 + index as u64);
        let mut mask = vec![0.0; rows];
        sample(rows, taken, &mut rng).into_iter().for_each(|row| mask[row] = 1.0);
        let mut scales = vec![1.0; width];
        for scales in scales.chunks_mut(64) {
            let coins: u64 = rng.random();
            for (bit, scale) in scales.iter_mut().enumerate() {
                *scale = if coins >> bit & 1 == 0 { 1.0 } else { WEAKNESS };
            }
        }
        let penalty = whole.penalty * taken as f64 / rows as f64;
        let start = whole.solution.iter().filter(|&&(at, _)| scales[at] == 1.0);
        Lasso { solution: start.copied().collect(), mask, scales, penalty, residuals: Vec::new() }
    };
    let batch = |batch: usize| {
        let mut lassos: Vec<Lasso> = (batch * BATCH..).take(BATCH).map(resample).collect();
        design.solve(&y, &mut lassos, control)?;
        control.progress.advance(BATCH as u64);
        Ok(lassos.into_iter().flat_map(|lasso| lasso.solution).collect())
    };
    control.progress.begin(RESAMPLES as u64);
    let used: Result<Vec<Vec<_>>, Error> =
        (0..RESAMPLES / BATCH).into_par_iter().map(batch).collect();
    let mut counts = vec![0_u32; width];
    used?.into_iter().flatten().for_each(|(at, _)| counts[at] += 1);
    Ok(counts.into_iter().map(|count| f64::from(count) / RESAMPLES as f64).collect())
}

/// Returns the lasso on all rows with the least `n (1 - R²) + 2 df`. That is Akaike's criterion with
/// the target's variance for the noise's, which stays defined with more columns than rows.
fn best_by_aic(design: &Design, y: &[f32], control: &Control) -> Result<Lasso, Error> {
    let (rows, width) = (design.rows, design.width());
    let pull = |at: usize| sum_over(design.column(at), y, |x, y| x * y).abs();
    let mut lasso = [Lasso {
        mask: vec![1.0; rows],
        scales: vec![1.0; width],
        penalty: (0..width).map(pull).fold(0.0, f32::max).into(),
        solution: Vec::new(),
        residuals: Vec::new(),
    }];
    let (mut best, mut least, mut stale) = (lasso[0].clone(), rows as f64, 0);
    // Below this, a correlation is within 32-bit rounding of the solver's slack.
    while stale < PATIENCE && lasso[0].penalty > 2e-3 {
        lasso[0].penalty *= STEP;
        design.solve(y, &mut lasso, control)?;
        let Lasso { residuals, solution, .. } = &lasso[0];
        let unexplained = f64::from(sum_over(residuals, residuals, |a, b| a * b));
        let aic = rows as f64 * unexplained + 2.0 * solution.len() as f64;
        stale += 1;
        if aic < least {
            (best, least, stale) = (lasso[0].clone(), aic, 0);
        }
    }
    Ok(best)
}
