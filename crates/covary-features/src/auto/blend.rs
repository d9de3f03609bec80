//! Choosing, on held-out predictions, how to mix the experts and whether to use them at all.

use std::num::NonZeroUsize;

use covary_stats::{Column, Control, Measure, measure};

use crate::rows::sum_over;

/// Weights are multiples of one over this.
const SHARES: usize = 12;
/// The standard errors by which the blend must beat the target's mean.
const CLEAR_GAIN: f64 = 2.5;
const SHARPNESS_ROWS: usize = 20_000;

/// Returns weights that sum to 1, by giving one share at a time to whichever expert then leaves the
/// least squared error (Caruana and others, 2004).
pub(super) fn weights(experts: &[&[f64]], truth: &[f64]) -> Vec<f64> {
    let error = |own: &&[f64]| own.iter().zip(truth).map(|(own, truth)| own - truth).collect();
    let errors: Vec<Vec<f64>> = experts.iter().map(error).collect();
    let products = |a: &Vec<f64>| errors.iter().map(|b| sum_over(a, b, |a, b| a * b)).collect();
    let products: Vec<Vec<f64>> = errors.iter().map(products).collect();
    let mut shares = vec![0.0; experts.len()];
    for _ in 0..SHARES {
        let cost =
            |at: usize| products[at][at] + 2.0 * sum_over(&products[at], &shares, |p, s| p * s);
        let best = (0..experts.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        shares[best.unwrap_or(0)] += 1.0;
    }
    shares.iter().map(|shares| shares / SHARES as f64).collect()
}

pub(super) fn mix<'a>(parts: impl Iterator<Item = (f64, &'a [f64])>) -> Vec<f64> {
    let mut mixed = Vec::new();
    for (weight, part) in parts {
        mixed.resize(part.len(), 0.0);
        mixed.iter_mut().zip(part).for_each(|(sum, value)| *sum += weight * value);
    }
    mixed
}

/// Returns whether rows of `width` predictions are clearly nearer the truth than its mean is.
/// A few rows can swamp the errors of a quantity with a long tail, so its ranks may vouch for it.
pub(super) fn helps(predicted: &[f64], truth: &[f64], width: usize) -> bool {
    let rows = (truth.len() / width) as f64;
    let mean = |at: usize| truth.iter().skip(at).step_by(width).sum::<f64>() / rows;
    let means: Vec<f64> = (0..width).map(mean).collect();
    let distance = |a: &[f64], b: &[f64]| sum_over(a, b, |a, b| (a - b) * (a - b));
    let pairs = predicted.chunks_exact(width).zip(truth.chunks_exact(width));
    let gains: Vec<f64> =
        pairs.map(|(own, truth)| distance(&means, truth) - distance(own, truth)).collect();
    let gain = gains.iter().sum::<f64>() / rows;
    let error = sum_over(&gains, &gains, |own, _| (own - gain).powi(2)).sqrt() / rows;
    let ranks_agree = || {
        let [x, y] = [predicted, truth].map(|values| Column::numeric("", values));
        let alone = Control { threads: Some(NonZeroUsize::MIN), ..Control::default() };
        let found = measure(&x, &y, Measure::Spearman, &alone).ok().flatten();
        found.is_some_and(|rho| rho * rows.sqrt() > 2.0 * CLEAR_GAIN)
    };
    gain > 1e-9 && (gain > CLEAR_GAIN * error || width == 1 && ranks_agree())
}

/// Returns the factor for the raw values whose softmax has the least log loss.
pub(super) fn sharpness(raw: &[f64], truth: &[f64], width: usize) -> f64 {
    let stride = (truth.len() / width).div_ceil(SHARPNESS_ROWS);
    let loss = |factor: f64| -> f64 {
        let rows = raw.chunks_exact(width).zip(truth.chunks_exact(width)).step_by(stride);
        let chance = |(raw, truth)| sum_over(&softmax(raw, factor), truth, |p, own| p * own);
        rows.map(|row| -chance(row).max(1e-12).ln()).sum()
    };
    let tried = (0..=20).map(|step| (f64::from(step) / 4.0).exp2()).map(|f| (f, loss(f)));
    tried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |best| best.0)
}

pub(super) fn softmax(raw: &[f64], factor: f64) -> Vec<f64> {
    let largest = raw.iter().copied().fold(f64::MIN, f64::max);
    let mut chances: Vec<f64> = raw.iter().map(|raw| ((raw - largest) * factor).exp()).collect();
    let sum: f64 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= sum);
    chances
}
