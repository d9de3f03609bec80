//! Maximal correlation on a basis: the scan's statistic, its test and its strength.
//!
//! Each column gets a few orthonormal functions. The cross-moments `C` of two columns' functions
//! hold the pair's dependence: `|C|²` over leading blocks tests it, and the top singular value
//! estimates the Hirschfeld-Gebelein-Rényi maximal correlation.

mod basis;
mod bins;
mod cross;
mod joint;
mod p_value;
mod panels;
mod spectrum;
mod strength;
mod table;
#[cfg(test)]
mod tests;
mod waves;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use basis::Basis;
pub(crate) use bins::{by_rank, keep_commonest};
pub(crate) use cross::Cross;
use joint::Joint;
pub(crate) use p_value::{LN_UNREMARKABLE, ln_weighted_least};
pub(crate) use panels::Panels;
pub(crate) use spectrum::{Mode, modes};
pub(crate) use strength::{beyond_noise, carried_strength, rounded};

use crate::engine::{Kernel, Reuse, Side, prepare_pair};
use crate::prepare::Ranked;
use crate::simd::Isa;
use crate::{Column, Control, Error};

/// The most bases kept for columns without ties.
const REMEMBERED_BASES: usize = 256;

/// The levels of a categorical column that keep their own function when it is adjusted.
const MOST_INDICATORS: usize = 32;

/// The largest table of two categorical columns; beyond it their rarer levels are pooled.
const MOST_CELLS: usize = 1 << 20;

/// Returns the strength that a scan ranks this pair by, or `None` where it is undefined.
///
/// It lies in `[0, 1]`, is about `|r|` for a Gaussian pair and about 1 for a noiseless curve, and
/// is marked down when few rows carry the dependence.
///
/// # Errors
/// [`Error::LengthMismatch`] when the columns differ in length.
pub fn strength(x: &Column, y: &Column, control: &Control) -> Result<Option<f64>, Error> {
    Column::common_len(&[x, y])?;
    let (pair, hgr) = (prepare_pair(x, y, control)?, Hgr::new(Isa::best()));
    Ok(hgr.strength_of(&pair[0].beside(&pair[1]), &pair[1].beside(&pair[0])))
}

pub(crate) struct Hgr {
    pub isa: Isa,
    /// Columns without ties share a basis, which depends only on their length.
    untied: Mutex<HashMap<usize, Arc<Basis>>>,
}

/// A column as bins, with a basis of functions on them.
pub(crate) struct Binned {
    bins: Vec<u16>,
    basis: Arc<Basis>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    cells: Vec<u32>,
    sums: Vec<[f64; basis::WIDTH]>,
    moments: Vec<f64>,
    pooled: Option<[Binned; 2]>,
}

impl Hgr {
    pub fn new(isa: Isa) -> Self {
        Self { isa, untied: Mutex::default() }
    }

    /// Returns the strength of two columns without gaps, unless one is constant.
    pub fn strength_of(&self, x: &Ranked, y: &Ranked) -> Option<f64> {
        if x.distinct().min(y.distinct()) < 2 {
            return None;
        }
        let [x_bins, y_bins] = [x, y].map(|column| self.summarise(column, Reuse::Once));
        let (x, y) = (Side { column: x, summary: &x_bins }, Side { column: y, summary: &y_bins });
        self.cross(x, y, &mut Scratch::default()).map(|(cross, joint)| cross.strength(&joint))
    }

    /// Returns the pair's cross-moments, or `None` if pooling leaves a column constant.
    pub fn cross<'a>(
        &self,
        x: Side<'a, Self>,
        y: Side<'a, Self>,
        scratch: &'a mut Scratch,
    ) -> Option<(Cross<'a>, Joint<'a>)> {
        let (x, y) = (x.summary, y.summary);
        let (mut x, mut y) = if x.orientation() <= y.orientation() { (x, y) } else { (y, x) };
        let (x_bins, y_bins) = (x.basis.counts.len(), y.basis.counts.len());
        if x_bins < 2 || y_bins < 2 {
            return None;
        }
        if y.basis.is_nominal() && x_bins * y_bins > MOST_CELLS {
            let most = |other: usize| (MOST_CELLS / other).max(MOST_CELLS.isqrt());
            let [fewer_x, fewer_y] =
                scratch.pooled.insert([x.pooled(most(y_bins)), y.pooled(most(x_bins))]);
            (x, y) = (fewer_x, fewer_y);
        }
        let joint = Joint::new(x, y, &mut scratch.cells);
        let cross = Cross::new(
            &x.basis,
            &y.basis,
            &joint,
            self.isa,
            &mut scratch.sums,
            &mut scratch.moments,
        );
        Some((cross, joint))
    }
}

impl Binned {
    /// Returns a key by which categories come first, and swapping a pair changes nothing.
    fn orientation(&self) -> (bool, bool, &[u32]) {
        (!self.basis.is_nominal(), self.basis.is_long_flag(), &self.basis.counts)
    }

    /// Returns the leading functions row by row, each of variance 1 or else zero: the core of a
    /// numeric column's, or the indicators of the commonest levels, which are not centred.
    pub fn functions(&self) -> Vec<Vec<f64>> {
        let Basis { counts, n, table, .. } = &*self.basis;
        let by_row = |by_bin: Vec<f64>| self.bins.iter().map(|&b| by_bin[usize::from(b)]).collect();
        if !self.basis.is_nominal() {
            let function = |slot: usize| table.iter().map(|row| row[slot].into()).collect();
            return (0..cross::CORE.min(self.basis.extent())).map(function).map(by_row).collect();
        }
        let indicator = |of: usize| {
            let share = f64::from(counts[of]) / n;
            let height = if share < 1.0 { (share * (1.0 - share)).sqrt().recip() } else { 0.0 };
            (0..counts.len()).map(|bin| if bin == of { height } else { 0.0 }).collect()
        };
        (0..(counts.len() - 1).clamp(1, MOST_INDICATORS)).map(indicator).map(by_row).collect()
    }

    /// Returns a categorical column with its rarest bins merged, to leave at `most` bins.
    fn pooled(&self, most: usize) -> Self {
        let last = most.min(self.basis.counts.len()) - 1;
        let (kept, merged) = self.basis.counts.split_at(last);
        let basis = Basis::indicators([kept, &[merged.iter().sum()]].concat());
        Self {
            bins: self.bins.iter().map(|&bin| bin.min(last as u16)).collect(),
            basis: Arc::new(basis),
        }
    }
}

impl Kernel for Hgr {
    type Summary = Binned;
    type Scratch = Scratch;

    fn summarise(&self, column: &Ranked, _: Reuse) -> Binned {
        let (bin_of_level, counts) = bins::bin(column);
        let basis = if column.is_nominal() {
            Arc::new(Basis::indicators(counts))
        } else if column.has_ties() {
            Arc::new(Basis::waves(counts, self.isa))
        } else {
            let mut untied = self.untied.lock().unwrap_or_else(PoisonError::into_inner);
            if untied.len() == REMEMBERED_BASES {
                untied.clear();
            }
            untied
                .entry(column.len())
                .or_insert_with(|| Arc::new(Basis::waves(counts, self.isa)))
                .clone()
        };
        Binned { bins: column.by_row(&bin_of_level), basis }
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, scratch: &mut Scratch) -> Option<f64> {
        self.cross(x, y, scratch).map(|(cross, _)| cross.maximal_correlation())
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        _: f64,
        scratch: &mut Scratch,
        _: &Control,
    ) -> Result<f64, Error> {
        Ok(self.cross(x, y, scratch).map_or(1.0, |(cross, _)| cross.ln_p_value().exp()))
    }
}
