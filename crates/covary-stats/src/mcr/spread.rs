//! The mean and standard deviation of a numeric column, for any offset and any magnitude.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::inputs::Strided;
use crate::simd::{Isa, sum_terms};

/// New values further out than this many deviations count as this far, so products stay finite.
const FARTHEST: f64 = 1e100;
/// Distances are quartered, so that those between the largest floats and their means are finite.
const QUARTER: f64 = 0.25;

/// A mergeable summary. `mean` and `deviation` are those of the quartered distances from `anchor`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread {
    origin: i128,
    /// One of the values. Subtracting it is exact where an offset dwarfs the spread.
    anchor: f64,
    /// The weight of the rows that hold a value.
    pub weight: f64,
    mean: f64,
    deviation: f64,
}

impl Spread {
    /// Summarises some rows of a column, and says whether any is a gap. Overwrites the `values`.
    pub fn of(isa: Isa, origin: i128, values: &mut [f64], weights: &[f64]) -> (Self, bool) {
        let Some(&anchor) = values.iter().find(|value| value.is_finite()) else {
            return (Self::default(), true);
        };
        isa.run(
            #[inline(always)]
            || {
                // The bits of a magnitude order as it does, and an integer maximum is vectorised.
                let magnitude = |value: &f64| value.abs().to_bits();
                values.iter_mut().for_each(|value| *value = *value * QUARTER - anchor * QUARTER);
                let mut largest = values.iter().map(magnitude).fold(0, u64::max);
                let (gaps, mut weights) =
                    (!f64::from_bits(largest).is_finite(), Cow::from(weights));
                if gaps {
                    for (value, weight) in values.iter_mut().zip(weights.to_mut()) {
                        let kept = if value.is_finite() { u64::MAX } else { 0 };
                        [*value, *weight] =
                            [*value, *weight].map(|v| f64::from_bits(v.to_bits() & kept));
                    }
                    largest = values.iter().map(magnitude).fold(0, u64::max);
                }
                let unit = f64::from_bits(largest).max(f64::MIN_POSITIVE);
                let scale = unit.recip();
                let [weight, sum] =
                    sum_terms(values, &weights, |value, weight| [weight, value * scale * weight]);
                let mean = sum / weight;
                let [squares] = sum_terms(values, &weights, |value, weight| {
                    [(value * scale - mean).powi(2) * weight]
                });
                let deviation = (squares / weight).sqrt() * unit;
                (Self { origin, anchor, weight, mean: mean * unit, deviation }, gaps)
            },
        )
    }

    pub fn merge(self, other: Self) -> Self {
        if self.weight == 0.0 || other.weight == 0.0 {
            return if self.weight == 0.0 { other } else { self };
        }
        let weight = self.weight + other.weight;
        let (own, theirs) = (self.weight / weight, other.weight / weight);
        let apart = self.distance_to(&other);
        let within = (self.deviation * own.sqrt()).hypot(other.deviation * theirs.sqrt());
        let deviation = within.hypot(apart * (own * theirs).sqrt());
        Self { weight, mean: self.mean + apart * theirs, deviation, ..self }
    }

    /// Returns `(a, b)` such that this standard score is `a` times the `old` one, plus `b`.
    pub fn rescale(&self, old: &Self) -> (f64, f64) {
        match old.weight > 0.0 {
            true => (old.deviation * self.scale(), self.distance_to(old) * self.scale()),
            false => (0.0, 0.0),
        }
    }

    /// Writes the standard scores of some rows. A gap gets 0, as the mean would.
    pub fn standardize(&self, isa: Isa, numbers: &Strided, rows: &[u32], out: &mut [f64]) {
        numbers.gather(rows, out);
        let (scale, shift) = (self.scale(), self.shift(numbers.origin));
        isa.run(
            #[inline(always)]
            || {
                for value in out {
                    let distance = (*value * QUARTER - self.anchor * QUARTER) + shift - self.mean;
                    let score = (distance * scale).clamp(-FARTHEST, FARTHEST);
                    *value = if value.is_finite() { score } else { 0.0 };
                }
            },
        );
    }

    fn scale(&self) -> f64 {
        if self.deviation >= f64::MIN_POSITIVE { self.deviation.recip() } else { 0.0 }
    }

    fn shift(&self, origin: i128) -> f64 {
        match origin == self.origin {
            true => 0.0,
            false => origin.saturating_sub(self.origin) as f64 * QUARTER,
        }
    }

    /// Returns the other's mean less this one.
    fn distance_to(&self, other: &Self) -> f64 {
        let anchors = (other.anchor * QUARTER - self.anchor * QUARTER) + self.shift(other.origin);
        anchors + (other.mean - self.mean)
    }
}
