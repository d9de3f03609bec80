//! Mutual information, in nats, by whichever of three estimators suits the pair.
//!
//! Two numeric columns take the first estimator of Kraskov, Stögbauer and Grassberger (2004),
//! Physical Review E 69(6). Classes against numbers take that of Ross (2014), PLoS ONE 9(2).
//! Two columns with few values take their table of counts.

mod classes;
mod counts;
mod neighbours;
mod spread;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::LazyLock;

use crate::engine::{Kernel, Reuse, Side};
use crate::null::permutation_p_value;
use crate::prepare::Ranked;
use crate::simd::Isa;
use crate::{Control, Error};

/// The neighbours that a row's local density is judged by.
const K: usize = 3;
/// A row counts as nearer than the last neighbour only below this share of its distance, so that
/// rounding error cannot decide between two equal distances.
const NEARER: f64 = 1.0 - 1e-9;
/// With this many rows for each degree of freedom, counting overstates by 0.01 nats at most.
const ROWS_PER_CELL: usize = 50;

pub(crate) struct Mi<'a> {
    pub isa: Isa,
    pub control: &'a Control,
}

#[derive(Default)]
pub(crate) struct Scratch {
    points: spread::Points,
    tree: tree::Tree,
}

impl Kernel for Mi<'_> {
    /// The column's values, standardised, sorted and all different; empty for classes.
    type Summary = Vec<f64>;
    type Scratch = Scratch;
    const SUMMARY_IGNORES_ROWS: bool = true;

    fn summarise(&self, column: &Ranked, _: Reuse) -> Vec<f64> {
        if is_classes(column) { Vec::new() } else { spread::coordinates(column) }
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, scratch: &mut Scratch) -> Option<f64> {
        let (x, y) = if is_classes(y.column) { (y, x) } else { (x, y) };
        let freedom = (x.column.distinct() - 1) * (y.column.distinct() - 1);
        let nats = if is_classes(y.column) || freedom <= x.column.len() / ROWS_PER_CELL {
            counts::information(x.column, y.column)
        } else if is_classes(x.column) {
            classes::information(x.column, y.column, y.summary)?
        } else if x.column.len() > K {
            let swapped = scratch.points.place(x.column, y.column);
            let axes = if swapped { [y, x] } else { [x, y] }.map(|side| &side.summary[..]);
            scratch.tree.build(&mut scratch.points, axes);
            neighbours::information(&scratch.tree, axes, self.isa, self.control).ok()?
        } else {
            return None;
        };
        Some(nats.max(0.0))
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        nats: f64,
        _: &mut Scratch,
        control: &Control,
    ) -> Result<f64, Error> {
        let most = if x.column.len() <= 500 { 9_999 } else { 999 };
        permutation_p_value(self, (x.column, y.column), nats, most, control)
    }
}

fn is_classes(column: &Ranked) -> bool {
    column.categorical || column.distinct() == 2
}

/// Returns a table of the digamma function at the small whole numbers.
fn small_digammas() -> &'static [f64; 4096] {
    static TABLE: LazyLock<[f64; 4096]> = LazyLock::new(|| {
        let mut value = -std::f64::consts::EULER_GAMMA;
        std::array::from_fn(|n| {
            value += if n > 1 { 1.0 / (n - 1) as f64 } else { 0.0 };
            value
        })
    });
    &TABLE
}

#[inline(always)]
fn digamma(n: usize) -> f64 {
    small_digammas().get(n).copied().unwrap_or_else(|| {
        let x = n as f64;
        x.ln() - (0.5 + 1.0 / (12.0 * x)) / x
    })
}
