//! The feature map of an additive model: a smooth curve of each numeric column.

use std::f64::consts::{PI, SQRT_2};

use serde::{Deserialize, Serialize};

use super::encoder::Encoded;
use super::inputs::{Example, rows_of};
use super::map::FeatureMap;
use super::ranks::Ranks;

const COSINES: usize = 6;

/// Gives a numeric column its value and cosines of its rank, and passes indicators through.
///
/// Faster cosines are smaller, so one shrinkage smooths every curve. All are flat beyond the range
/// that was fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    ranks: Vec<Option<Ranks>>,
}

impl Basis {
    pub(super) fn fit(encoded: &Encoded, sample: &[Example]) -> Self {
        Self { ranks: Ranks::of_each(encoded.encoder(), &encoded.matrix(&rows_of(sample)), sample) }
    }
}

impl FeatureMap for Basis {
    fn width(&self) -> usize {
        self.ranks.iter().map(|ranks| 1 + ranks.as_ref().map_or(0, cosines)).sum()
    }

    fn apply(&self, rows: usize, inputs: &[f64], mut out: &mut [f64]) {
        for (ranks, values) in self.ranks.iter().zip(inputs.chunks_exact(rows)) {
            let (own, rest) = out.split_at_mut(rows * (1 + ranks.as_ref().map_or(0, cosines)));
            out = rest;
            let Some(ranks) = ranks else {
                own.copy_from_slice(values);
                continue;
            };
            for (row, &value) in values.iter().enumerate() {
                own[row] = ranks.clamp(value);
                let first = (PI * ranks.share(value)).cos();
                let (mut before, mut cosine) = (1.0, first);
                for order in 1..=cosines(ranks) {
                    own[order * rows + row] = cosine * SQRT_2 / order as f64;
                    (before, cosine) = (cosine, 2.0 * first * cosine - before);
                }
            }
        }
    }

    fn takes(&self, inputs: usize) -> bool {
        self.ranks.len() == inputs && self.ranks.iter().flatten().all(Ranks::is_whole)
    }
}

fn cosines(ranks: &Ranks) -> usize {
    (ranks.count() - 1).min(COSINES)
}
