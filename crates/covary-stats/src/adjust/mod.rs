//! Testing pairs given other columns, and on rows that come in clusters or in series.
//!
//! Each column keeps the functions of the plain test. Whatever the given columns or its own past
//! predict is taken out of them, and the cross-moments of the rest are tested.

mod design;
mod frame;
mod residuals;
#[cfg(test)]
mod tests;
mod whiten;

use std::sync::{Arc, OnceLock};

pub(crate) use design::{Design, Detail, dot};
pub(crate) use frame::{Frame, Removed};
pub(crate) use residuals::Partial;
use residuals::Residuals;

use crate::hgr::Hgr;
use crate::prepare::{Prepared, Ranked};
use crate::{Column, Error, Values};

/// Residuals are kept for reuse while they hold at most about this many numbers.
const MOST_KEPT: usize = 1 << 26;
/// A column that keeps less of its variance within occasions stands for the occasion itself.
const FREE_OF_OCCASION: f64 = 0.5;

/// What a scan allows for, besides each pair. Rows with a gap in any of these are left out.
#[derive(Clone, Debug, Default)]
pub struct Adjustment<'a> {
    /// Strengths and p-values are those of what these columns leave unexplained.
    pub given: Vec<Column<'a>>,
    /// Rows with the same value here may depend on each other.
    pub cluster: Option<Column<'a>>,
    /// Rows that are near in this order may depend on each other. It must be numeric.
    pub time: Option<Column<'a>>,
}

/// Prepared columns, with what is needed to adjust any pair of them.
pub(crate) struct Adjuster<'a> {
    frame: Frame,
    prepared: &'a [Prepared],
    /// For each column, its residuals for each kind of [`Removed`]. Empty if there is no room.
    kept: Vec<[OnceLock<Arc<Residuals>>; 3]>,
}

/// One pair on its complete rows.
pub(crate) struct Adjusted<'a> {
    frame: &'a Frame,
    residuals: &'a dyn Fn(Removed) -> [Arc<Residuals>; 2],
    given: OnceLock<[Arc<Residuals>; 2]>,
}

impl Adjustment<'_> {
    /// Returns whether there is nothing to allow for.
    pub fn is_empty(&self) -> bool {
        self.columns().next().is_none()
    }

    /// Returns the number of rows that are left out for a gap.
    pub fn incomplete_rows(&self) -> usize {
        let rows = self.columns().next().map_or(0, Column::len);
        (0..rows).filter(|&row| !self.columns().all(|column| column.has(row))).count()
    }

    /// Returns all the columns.
    pub fn columns(&self) -> impl Iterator<Item = &Column<'_>> {
        self.given.iter().chain(&self.cluster).chain(&self.time)
    }

    /// Returns the rows to use, in order of cluster and time, and their frame.
    pub(crate) fn arrange(&self, rows: usize) -> Result<(Vec<u32>, Frame), Error> {
        if let Some(Column { name, values: Values::Categorical(_) }) = &self.time {
            let (value, expected) = (format!("{name:?}"), "a column of numbers or dates".into());
            return Err(Error::InvalidOption { option: "time", value, expected });
        }
        let complete = |row: &u32| self.columns().all(|column| column.has(*row as usize));
        let mut order: Vec<u32> = (0..rows as u32).filter(complete).collect();
        let [cluster, time] = [&self.cluster, &self.time].map(|c| c.as_ref().map(Prepared::new));
        for key in [&time, &cluster].into_iter().flatten() {
            order.sort_by_key(|&row| key.aligned_levels()[row as usize]);
        }
        let given = self.given.iter().map(|column| Prepared::new(column).take(&order)).collect();
        let [cluster, time] = [cluster, time].map(|key| key.map(|key| key.take(&order)));
        let frame = Frame::new(order.len(), given, cluster, time);
        Ok((order, frame))
    }
}

impl<'a> Adjuster<'a> {
    pub fn new(frame: Frame, prepared: &'a [Prepared]) -> Self {
        let room = MOST_KEPT / (8 * frame.rows()).max(1);
        let kept = (0..prepared.len().min(room)).map(|_| Default::default()).collect();
        Self { frame, prepared, kept }
    }

    pub fn has_given(&self) -> bool {
        self.frame.has_given()
    }

    /// Runs `task` on the pair, unless a column is constant on its complete rows.
    pub fn with_pair<T>(
        &self,
        hgr: &Hgr,
        pair: [usize; 2],
        task: impl FnOnce(&Adjusted) -> T,
    ) -> Option<T> {
        let [x, y] = pair.map(|column| &self.prepared[column]);
        let narrowed = [x.beside(y), y.beside(x)];
        if narrowed.iter().any(|column| column.distinct() < 2) {
            return None;
        }
        let is_whole = narrowed[0].len() == self.frame.rows();
        let own = (!is_whole).then(|| {
            let rows = (0..self.frame.rows() as u32).filter(|&row| x.has(row) && y.has(row));
            self.frame.take(&rows.collect::<Vec<_>>())
        });
        let frame = own.as_ref().unwrap_or(&self.frame);
        let residuals = |removed: Removed| {
            [0, 1].map(|side| {
                let fresh = || Arc::new(frame.residuals(hgr, &narrowed[side], removed));
                match self.kept.get(pair[side]).filter(|_| is_whole) {
                    Some(kept) => kept[removed as usize].get_or_init(fresh).clone(),
                    None => fresh(),
                }
            })
        };
        Some(task(&Adjusted { frame, residuals: &residuals, given: OnceLock::new() }))
    }
}

impl Adjusted<'_> {
    pub fn rows(&self) -> usize {
        self.frame.rows()
    }

    /// Returns the pair after the given columns alone, which is what its strength is taken from.
    pub fn partial(&self) -> Partial<'_> {
        let [x, y] = self.given.get_or_init(|| (self.residuals)(Removed::Given));
        Partial::new(x, y)
    }

    pub fn ln_p_value(&self) -> f64 {
        let mut found = None;
        let removed = self.frame.removed_for_test(|| {
            let given = self.given.get_or_init(|| (self.residuals)(Removed::Given));
            let mut sides = found.insert((self.residuals)(Removed::Occasion)).iter().zip(given);
            sides.all(|(after, before)| {
                after.variance_left > FREE_OF_OCCASION * before.variance_left
            })
        });
        if removed == Removed::Given {
            return self.partial().ln_p_value(self.frame);
        }
        let [x, y] = found.unwrap_or_else(|| (self.residuals)(removed));
        Partial::new(&x, &y).ln_p_value(self.frame)
    }
}

/// Returns the strength of a pair given some columns, all without gaps, or `None` if those fix
/// one of the two.
pub(crate) fn partial_strength(hgr: &Hgr, pair: [&Ranked; 2], given: Vec<Ranked>) -> Option<f64> {
    if pair.iter().any(|column| column.distinct() < 2) {
        return None;
    }
    let frame = Frame::new(pair[0].len(), given, None, None);
    let [x, y] = pair.map(|column| frame.residuals(hgr, column, Removed::Given));
    (!x.is_empty() && !y.is_empty()).then(|| Partial::new(&x, &y).strength())
}
