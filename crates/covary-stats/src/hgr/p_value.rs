//! The test of independence: the most surprising block, corrected for having looked at several.

use super::basis::{Basis, ROWS_PER_FUNCTION};
use super::cross::{Blocks, Cross};
use crate::null::{ENUMERATED_BELOW, Null, share_of_pairings, two_by_two};

/// Above this weighted p-value nothing is at stake, and coincidences are not worth working out.
pub(crate) const LN_UNREMARKABLE: f64 = -1.6;
// Enumeration takes a short numeric column to have just its rank.
const _: () = assert!(ENUMERATED_BELOW <= 2 * ROWS_PER_FUNCTION);

impl Cross<'_> {
    /// Returns the log of the p-value.
    ///
    /// Each block's p-value is divided by its weight, and the smallest is corrected as if the
    /// blocks were independent. They overlap, so that errs on the safe side.
    pub fn ln_p_value(&self) -> f64 {
        let mut blocks = self.blocks();
        if let ([r, _], [s, _]) = (&self.x.counts[..], &self.y.counts[..]) {
            return two_by_two(self.rows() as u32, *r, *s, blocks[0].energy.sqrt());
        }
        if self.rows() < ENUMERATED_BELOW && !self.x.is_nominal() {
            return exact_p_value(self.x, self.y, blocks[0].energy).ln();
        }
        self.add_common_levels(&mut blocks);
        let null = |index: usize| Null::new(&blocks[index].x.form, &blocks[index].y.form);
        // The body alone is a lower bound on a block's p-value, and usually settles the winner.
        let mut bounds = [f64::INFINITY; Blocks::MOST];
        for (index, block) in blocks.iter().enumerate() {
            if index == 0 || null(index).stands_out(block.energy) {
                bounds[index] = null(index).ln_body(block.energy) - block.weight.ln();
            }
        }
        let mut least = f64::INFINITY;
        while let Some(index) = (0..blocks.len()).min_by(|&a, &b| bounds[a].total_cmp(&bounds[b]))
            && bounds[index] < least
        {
            let mut weighted = std::mem::replace(&mut bounds[index], f64::INFINITY);
            if weighted < LN_UNREMARKABLE {
                let coincidences = null(index).ln_coincidences(blocks[index].energy);
                weighted =
                    weighted.max((coincidences - blocks[index].weight.ln()).min(LN_UNREMARKABLE));
            }
            least = least.min(weighted);
        }
        let least = ln_weighted_least(least, blocks.iter().map(|block| block.weight));
        least.max(self.x.ln_least_p).max(self.y.ln_least_p).min(0.0)
    }
}

/// Returns the log of the chance that the least of some independent p-values, each divided by its
/// weight, is as small as `e` to the power `least`.
#[inline]
pub(crate) fn ln_weighted_least(least: f64, weights: impl Iterator<Item = f64>) -> f64 {
    if least < -11.5 {
        return least;
    }
    if least == f64::INFINITY {
        return 0.0;
    }
    let level = least.exp();
    (1.0 - weights.map(|weight| (1.0 - weight * level).max(0.0)).product::<f64>()).ln()
}

/// Returns the share of all pairings of two short columns' ranks that reach `energy`.
fn exact_p_value(x: &Basis, y: &Basis, energy: f64) -> f64 {
    let [f, g] = [x, y].map(|basis| -> Vec<f64> {
        let bins = basis.table.iter().zip(&basis.counts);
        bins.flat_map(|(functions, &rows)| std::iter::repeat_n(functions[0].into(), rows as usize))
            .collect()
    });
    // The slack keeps rounding error from excluding the observed pairing and its equals.
    let least = (energy.sqrt() - 1e-5) * x.n;
    share_of_pairings(f.len(), |row, partners| f[row] * g[partners[row]], |sum| sum.abs() >= least)
}
