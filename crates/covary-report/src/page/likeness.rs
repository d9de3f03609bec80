//! The map of the pairs, and each pair's look-alikes.

use rayon::prelude::*;

use super::data::Pair;
use crate::plot::to_place;
use crate::words;

const LOOK_ALIKES: usize = 4;
/// The most bytes that [`place`] adds to a pair.
pub(super) const BYTES_A_PAIR: usize = 20 + 14 * LOOK_ALIKES;

/// A way to describe scatter plots as vectors, so that plots which look alike are close.
pub trait Representation: Sync {
    /// Describes the plot of two columns without gaps.
    fn vector(&self, x: &[f64], y: &[f64]) -> Vec<f32>;
    /// Returns how alike two vectors are, at most 1.
    fn similarity(&self, a: &[f32], b: &[f32]) -> f64;
    /// Lays the vectors out on a plane.
    fn map(&self, vectors: &[Vec<f32>]) -> Vec<[f64; 2]>;
}

pub(super) fn place(pairs: &mut [Pair], representation: &impl Representation) {
    let take = |(at, pair): (usize, &mut Pair)| Some((at, pair.portrait.as_mut()?.vector.take()?));
    let (members, vectors): (Vec<usize>, Vec<_>) =
        pairs.iter_mut().enumerate().filter_map(take).unzip();
    let facts: Vec<usize> = members.iter().map(|&at| pairs[at].repeats.unwrap_or(at)).collect();

    // A pair that states the same fact looks alike as a matter of course.
    let alike = |one: usize| {
        let others = (0..members.len()).filter(|&other| facts[other] != facts[one]);
        let score =
            |other: usize| (other, representation.similarity(&vectors[one], &vectors[other]));
        let mut scored: Vec<(usize, f64)> = others.map(score).collect();
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = scored.into_iter().take(LOOK_ALIKES);
        best.map(|(other, score)| (members[other], words::decimals(score, 2))).collect()
    };
    let (points, alike): (_, Vec<_>) = rayon::join(
        || representation.map(&vectors),
        || (0..members.len()).into_par_iter().map(alike).collect(),
    );

    let ends = [0, 1].map(|axis| {
        points.iter().fold((f64::MAX, f64::MIN), |(a, b), p| (a.min(p[axis]), b.max(p[axis])))
    });
    let place = |value: f64, (low, high): (f64, f64)| {
        to_place(if high > low { 0.04 + 0.92 * (value - low) / (high - low) } else { 0.5 })
    };
    for ((&at, point), alike) in members.iter().zip(&points).zip(alike) {
        if let Some(portrait) = &mut pairs[at].portrait {
            portrait.map = Some([0, 1].map(|axis| place(point[axis], ends[axis])));
            portrait.alike = alike;
        }
    }
}
