//! The test and the strength of a pair that has been counted into a table.

use std::sync::Arc;

use super::basis::Basis;
use super::joint::Joint;
use super::{Binned, Cross, Hgr, bins};

/// What [`Hgr::of_table`] finds.
pub(crate) struct Verdict {
    pub ln_p: f64,
    pub strength: f64,
    pub maximal_correlation: f64,
}

impl Hgr {
    /// Takes counts with x varying fastest, and each side's totals. None of those may be zero, and
    /// they must sum to less than 2^31. Returns `None` if pooling leaves a side constant.
    pub fn of_table(
        &self,
        counts: &[u32],
        totals: [&[u32]; 2],
        nominal: [bool; 2],
    ) -> Option<Verdict> {
        let [x, y] = [0, 1].map(|side| {
            let (bins, basis) = if nominal[side] {
                let (bins, counts) = bins::pool_rare(totals[side].iter().copied());
                (bins, (counts.len() > 1).then(|| Basis::indicators(counts)))
            } else {
                let basis = Basis::waves(totals[side].to_vec(), self.isa);
                ((0..totals[side].len() as u16).collect(), Some(basis))
            };
            Some(Binned { bins, basis: Arc::new(basis?) })
        });
        let (x, y) = (x?, y?);
        let swapped = x.orientation() > y.orientation();
        let (first, second) = if swapped { (&y, &x) } else { (&x, &y) };
        let x_bins = first.basis.counts.len();
        let mut pooled = vec![0; x_bins * second.basis.counts.len()];
        for (row, &y) in counts.chunks_exact(x.bins.len()).zip(&y.bins) {
            for (count, &x) in row.iter().zip(&x.bins) {
                let (fast, slow) = if swapped { (y, x) } else { (x, y) };
                pooled[usize::from(slow) * x_bins + usize::from(fast)] += count;
            }
        }
        let (joint, mut sums, mut moments) =
            (Joint::Table { counts: &pooled, x_bins }, vec![], vec![]);
        let cross =
            Cross::new(&first.basis, &second.basis, &joint, self.isa, &mut sums, &mut moments);
        Some(Verdict {
            ln_p: cross.ln_p_value(),
            strength: cross.strength(&joint),
            maximal_correlation: cross.maximal_correlation(),
        })
    }
}
