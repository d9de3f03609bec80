//! The joint distribution of two binned columns.

use super::Binned;

/// A pair's rows, counted into a table when that is the shorter to walk.
pub(crate) enum Joint<'a> {
    Rows {
        x: &'a [u16],
        y: &'a [u16],
    },
    /// Counts with x varying fastest.
    Table {
        counts: &'a [u32],
        x_bins: usize,
    },
}

impl<'a> Joint<'a> {
    pub(super) fn new(x: &'a Binned, y: &'a Binned, counts: &'a mut Vec<u32>) -> Self {
        let (x_bins, y_bins) = (x.basis.counts.len(), y.basis.counts.len());
        if x_bins * y_bins > x.bins.len() && !y.basis.is_nominal() {
            return Self::Rows { x: &x.bins, y: &y.bins };
        }
        counts.clear();
        counts.resize(x_bins * y_bins, 0);
        for (&x, &y) in x.bins.iter().zip(&y.bins) {
            counts[usize::from(y) * x_bins + usize::from(x)] += 1;
        }
        Self::Table { counts, x_bins }
    }

    /// Calls `visit(x, y, rows)` so that the rows add up to those in each pair of bins.
    #[inline(always)]
    pub(super) fn for_each(&self, mut visit: impl FnMut(usize, usize, f64)) {
        match *self {
            Self::Rows { x, y } => {
                for (&x, &y) in x.iter().zip(y) {
                    visit(x.into(), y.into(), 1.0);
                }
            }
            Self::Table { counts, x_bins } => {
                for (y, counts) in counts.chunks_exact(x_bins).enumerate() {
                    for (x, &count) in counts.iter().enumerate() {
                        visit(x, y, count.into());
                    }
                }
            }
        }
    }
}
