//! Maximal correlation without its upward bias, and made cautious enough to rank pairs by.

use super::basis::{Basis, Span};
use super::cross::{Block, Cross};
use super::joint::Joint;
use super::spectrum::Mode;

/// A mode that at least this share of the rows carry counts in full.
const FULL_SHARE: f64 = 0.25;
/// A finding that this many rows carry keeps 63% of its strength; one with 50 keeps 99%.
const FEW_ROWS: f64 = 10.0;
/// More than the error of a squared singular value from single-precision cross-moments.
const SCREEN_ERROR: f64 = 2e-5;

impl Cross<'_> {
    /// Returns the largest bias-corrected singular value of any block.
    pub fn maximal_correlation(&self) -> f64 {
        let mut best = 0.0;
        for block in self.blocks().iter() {
            if self.may_exceed(block, best)
                && let Some(mode) = self.modes(block).next()
            {
                best = self.corrected(mode.square, block).max(best);
            }
        }
        rounded(best)
    }

    /// Returns the strength: the best of the modes, and of each column's fit to the other.
    ///
    /// A mode is marked down unless it involves a good share of the rows, or a single shared level
    /// would score 1. A column that is a true function of the other needs no such share. Either is
    /// marked down when only a handful of rows carry it.
    pub fn strength(&self, joint: &Joint) -> f64 {
        let mut best = self.category_fit();
        for block in self.blocks().iter() {
            if !self.may_exceed(block, best) {
                continue;
            }
            // A block with one function of a column is the regression of that column's rank.
            let is_fit = block.x.extent == 1 || block.y.extent == 1;
            for mode in self.modes(block) {
                let value = self.corrected(mode.square, block);
                if value <= best {
                    break;
                }
                best =
                    carried_strength(value, self.share(&mode, joint), self.x.n, is_fit).max(best);
            }
        }
        rounded(best)
    }

    /// Returns a number that the strength cannot exceed, without a pass over the rows.
    /// The result is tight, and always the same, unless it is below `of_no_use`.
    pub fn strength_bound(&self, of_no_use: f64) -> f64 {
        let (support, margin) = (support(1.0, self.x.n), 1e-6);
        let bound = |square: f64, block: &Block| {
            self.corrected(square + SCREEN_ERROR, block) * support + margin
        };
        self.blocks().iter().fold(self.category_fit() + margin, |best, block| {
            let loose = bound(block.energy, block);
            best.max(if loose <= best || loose < of_no_use {
                loose
            } else {
                bound(self.top_bound(block), block)
            })
        })
    }

    fn may_exceed(&self, block: &Block, value: f64) -> bool {
        self.corrected(block.energy, block) > value
            && self.corrected(self.top_bound(block), block) > value
    }

    fn corrected(&self, square: f64, block: &Block) -> f64 {
        beyond_noise(square, block.x.root_rank, block.y.root_rank, self.x.n)
    }

    /// Returns the share of the rows that carry a mode: `mean(|t|)² / mean(t²)` for `t = f(x) g(y)`.
    fn share(&self, mode: &Mode, joint: &Joint) -> f64 {
        let (f, g) = (self.x.combine(&mode.x), self.y.combine(&mode.y));
        let (mut sum, mut squares) = (0.0, 0.0);
        joint.for_each(|x, y, count| {
            let product = (f[x] * g[y]).abs();
            sum += count * product;
            squares += count * product * product;
        });
        sum * sum / (self.x.n * squares)
    }

    /// Returns how well the other column predicts a categorical one or a flag: the root of Goodman and
    /// Kruskal's tau, which is the R² of all its indicators together.
    fn category_fit(&self) -> f64 {
        let fit = |response: &Basis, predictor: &Span, explained: &dyn Fn(usize) -> f64| {
            let shares = || response.counts.iter().map(|&count| f64::from(count) / response.n);
            let total = 1.0 - shares().map(|share| share * share).sum::<f64>();
            let tau = shares().enumerate().map(|(bin, share)| share * explained(bin)).sum::<f64>()
                / total;
            beyond_noise(tau, 1.0, predictor.root_rank, self.x.n)
                * support(1.0 - shares().fold(0.0, f64::max), self.x.n)
        };
        let mut best = 0.0;
        if self.flag_fit > 0.0 {
            let root_rank = ((self.x.counts.len() - 1) as f64).sqrt();
            let rarer = f64::from(self.y.counts[0].min(self.y.counts[1])) / self.y.n;
            best = beyond_noise(self.flag_fit, 1.0, root_rank, self.x.n) * support(rarer, self.x.n);
        }
        if self.x.is_nominal() {
            for span in &self.y.spans {
                let row = |bin: usize| {
                    self.moments[bin * self.stride..][..span.extent].iter().map(|m| m * m).sum()
                };
                best = fit(self.x, span, &row).max(best);
            }
        }
        if self.y.is_nominal() {
            let column =
                |bin: usize| self.moments[bin..].iter().step_by(self.stride).map(|m| m * m).sum();
            best = fit(self.y, &self.x.spans[0], &column).max(best);
        }
        best
    }
}

/// Rescales a squared correlation so that the most that noise usually gives, between `a` functions
/// and `b` on `n` rows, becomes 0 while 1 stays 1. That edge is `(√a + √b)² / n`.
pub(crate) fn beyond_noise(square: f64, root_a: f64, root_b: f64, n: f64) -> f64 {
    let edge = (root_a + root_b).powi(2) / n;
    if edge < 0.999 { ((square - edge) / (1.0 - edge)).clamp(0.0, 1.0).sqrt() } else { 0.0 }
}

/// Marks down a mode's corrected value for the `share` of the `n` rows that carry it.
pub(crate) fn carried_strength(value: f64, share: f64, n: f64, is_fit: bool) -> f64 {
    let breadth = if is_fit { 1.0 } else { (share / FULL_SHARE).sqrt().min(1.0) };
    value * breadth * support(share, n)
}

/// Returns the factor for a finding that `share` of the rows carry. Half is as good as all.
fn support(share: f64, n: f64) -> f64 {
    let rows = n * if share < 0.5 { share / (1.0 - share) } else { 1.0 };
    1.0 - (-rows / FEW_ROWS).exp()
}

/// Drops the digits that single-precision bases leave uncertain, so that perfect pairs tie at 1.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
