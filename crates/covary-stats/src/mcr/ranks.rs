//! A column's distribution function, as a few straight pieces.

use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::encoder::Encoder;
use super::inputs::Example;
use crate::maximal::locate;

const PIECES: usize = 32;

/// Takes a value to about the share of the fitted rows below it, counting ties as half.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranks {
    values: Vec<f64>,
    shares: Vec<f64>,
}

impl Ranks {
    /// Fits each feature that is a standard score with over two values. `encoded` holds the `sample`.
    pub fn of_each(encoder: &Encoder, encoded: &Dense, sample: &[Example]) -> Vec<Option<Self>> {
        let fit = |(at, (_, numeric)): (usize, (usize, bool))| {
            numeric.then(|| Self::fit(encoded.column(at), sample)).filter(|ranks| ranks.count() > 2)
        };
        encoder.sources().enumerate().map(fit).collect()
    }

    /// Returns the number of distinct values, or some 33 if there are more.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// Returns the nearest value within the fitted range.
    pub fn clamp(&self, value: f64) -> f64 {
        value.min(self.values[self.values.len() - 1]).max(self.values[0])
    }

    pub fn share(&self, value: f64) -> f64 {
        match locate(&self.values, value) {
            (at, 0.0) => self.shares[at],
            (at, part) => self.shares[at] + part * (self.shares[at + 1] - self.shares[at]),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.values.len() == self.shares.len() && self.count() > 2
    }

    fn fit(values: &[f64], sample: &[Example]) -> Self {
        let mut sorted: Vec<(f64, f64)> =
            values.iter().zip(sample).map(|(&v, e)| (v, e.weight)).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = sorted.iter().map(|(_, weight)| weight).sum();
        let ties: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
        let (mut ranks, mut below) = (Self { values: Vec::new(), shares: Vec::new() }, 0.0);
        for (at, tied) in ties.iter().enumerate() {
            let above = below + tied.iter().map(|(_, weight)| weight).sum::<f64>();
            let piece = |weight: f64| (weight / total * PIECES as f64) as usize;
            if ties.len() <= PIECES
                || at == 0
                || at + 1 == ties.len()
                || piece(above) > piece(below)
            {
                ranks.values.push(tied[0].0);
                ranks.shares.push((below + above) / (2.0 * total));
            }
            below = above;
        }
        ranks
    }
}
