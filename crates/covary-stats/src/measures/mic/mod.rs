//! The maximal information coefficient: the most information that any small grid captures, as a
//! share of the most that a grid of its size could.
//!
//! Grids have at most `n^0.6` cells. One column is cut into *rows* of equal counts, and the best
//! *columns* on the other are found by dynamic programming; then the two change places.
//!
//! Reshef et al. (2011), Science 334(6062), and its supplement; for MIC_e, Reshef et al. (2016),
//! Journal of Machine Learning Research 17(211).

mod clumps;
mod columns;
mod terms;
#[cfg(test)]
mod tests;

use clumps::{Layout, Tally};
use columns::Search;
use terms::Terms;

use crate::engine::{Kernel, Reuse, Side};
use crate::null::permutation_p_value;
use crate::prepare::Ranked;
use crate::simd::Isa;
use crate::{Control, Error};

/// The papers' alpha: a grid has at most `n` to this power cells.
const ALPHA: f64 = 0.6;
/// The papers' c: the places tried for each edge between columns.
const CLUMPS_PER_COLUMN: usize = 15;

pub(crate) struct Mic<'a> {
    pub isa: Isa,
    pub control: &'a Control,
    pub grids: Grids,
}

/// The grids that are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grids {
    /// All of them, for the original MIC.
    All,
    /// Those with no more columns than rows, for MIC_e.
    FewerColumns,
}

impl Kernel for Mic<'_> {
    type Summary = ();
    type Scratch = Terms;

    fn accepts(&self, column: &Ranked) -> bool {
        !column.is_nominal()
    }

    fn summarise(&self, _: &Ranked, _: Reuse) {}

    fn value(&self, x: Side<Self>, y: Side<Self>, terms: &mut Terms) -> Option<f64> {
        let n = x.column.len();
        terms.cover(n);
        let cells = (n as f64).powf(ALPHA).max(4.0) as usize;
        let layouts = [Layout::new(x.column, y.column), Layout::new(y.column, x.column)];
        let best = self.control.map(2 * (cells / 2 - 1), n, |(tally, search), task| {
            self.isa.run(
                #[inline(always)]
                || self.score(&layouts[task % 2], 2 + task / 2, cells, terms, tally, search),
            )
        });
        let best = best.ok()?.into_iter().try_fold(0.0, |best, score| score.map(|s| s.max(best)));
        Some(best.ok()?.min(1.0))
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        mic: f64,
        _: &mut Terms,
        control: &Control,
    ) -> Result<f64, Error> {
        let most = if x.column.len() <= 100 { 9_999 } else { 999 };
        permutation_p_value(self, (x.column, y.column), mic, most, control)
    }
}

impl Mic<'_> {
    /// Returns the best score among the grids with this many rows.
    #[inline(always)]
    fn score(
        &self,
        layout: &Layout,
        rows: usize,
        cells: usize,
        terms: &Terms,
        tally: &mut Tally,
        search: &mut Search,
    ) -> Result<f64, Error> {
        tally.count(layout, rows, CLUMPS_PER_COLUMN * (cells / rows));
        let columns = match self.grids {
            Grids::All => cells / rows,
            Grids::FewerColumns => rows.min(cells / rows),
        };
        // Ties can leave fewer rows than were asked for, and a grid is judged by those it has.
        let scores =
            (2..).zip(search.informations(tally, columns, terms, self.isa, self.control)?);
        let scores = scores.map(|(columns, nats)| nats / (tally.rows.min(columns) as f64).ln());
        Ok(scores.fold(0.0, f64::max))
    }
}
