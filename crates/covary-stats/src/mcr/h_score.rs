//! The H-score: how much a set of features tells of the class.

use super::dense::Dense;
use super::encoder::Encoder;
use super::inputs::{Example, Inputs, rows_of};
use super::map::Mapped;
use super::spectrum::Spectrum;
use super::summing::BLOCK;
use crate::{Control, Error};

/// Returns `H = ½ tr(Λ⁻¹ Cov(E[f|Y]))`, from 0 to `(classes − 1) / 2`.
///
/// It is half the sum of the squared canonical correlations between the features and the label, and
/// no invertible linear map of the features changes it. Noise alone gives about
/// `features · (classes − 1) / (2 · rows)`, so the plain score favours wide sets.
///
/// If `shrunk`, the standardised features' `Λ` is first moved towards a multiple of the identity, by
/// the amount of Ledoit and Wolf, as Ibrahim, Ponomareva and Mazumder (2021) advise.
///
/// # Errors
/// Those of [`Moments::of`](super::Moments::of).
pub fn h_score(
    inputs: &Inputs,
    examples: &[Example],
    classes: usize,
    shrunk: bool,
    control: &Control,
) -> Result<f64, Error> {
    let encoder = Encoder::fit(inputs, examples, control)?;
    let mapped = Mapped { encoded: encoder.bind(inputs)?, map: None };
    let spectrum = Spectrum::of(&mapped.moments(examples, classes, control)?)?;
    if !shrunk || spectrum.variances.is_empty() {
        return Ok(spectrum.h_score(0.0));
    }
    let blocks: Vec<_> = examples.chunks(BLOCK).collect();
    let fourths =
        control.stage(blocks.len(), BLOCK * mapped.width(), |features: &mut Dense, at| {
            features.reshape(blocks[at].len(), mapped.width());
            mapped.write(&rows_of(blocks[at]), features.values_mut());
            let mut lengths = vec![0.0; blocks[at].len()];
            for (feature, mean) in spectrum.mean.iter().enumerate() {
                let cells = lengths.iter_mut().zip(features.column(feature));
                cells.for_each(|(length, value)| *length += (value - mean).powi(2));
            }
            lengths
                .iter()
                .zip(blocks[at])
                .map(|(length, e)| length * length * e.weight)
                .sum::<f64>()
        })?;
    let trace: f64 = spectrum.variances.iter().sum();
    let squares: f64 = spectrum.variances.iter().map(|variance| variance * variance).sum();
    let noise = (fourths.iter().sum::<f64>() / spectrum.weight - squares) / spectrum.sample_size;
    let distance = squares - trace * spectrum.unit;
    // A covariance that already is a multiple of the identity has nothing to gain.
    let share = if distance > 1e-12 * squares { (noise / distance).clamp(0.0, 1.0) } else { 0.0 };
    Ok(spectrum.h_score(share / (1.0 - share) * spectrum.unit))
}
