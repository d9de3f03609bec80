//! Findings that one level or value makes.

use super::facts::RowSet;
use super::tally::Tally;
use super::{Explainer, Explanation};
use crate::Finding;

/// Two sets of rows with this share in common are the same.
pub(super) const SAME_ROWS: f64 = 0.9;
/// A value carries a finding if less than this share of the strength is left without it.
const LEFT: f64 = 0.4;
/// The same, where both columns have a value just for those rows, as for "no garage".
const LEFT_IF_SHARED: f64 = 0.7;

impl Explainer<'_> {
    /// Finds a two-valued column that marks the rows of one of the other's values. If the other
    /// has two as well, there are rows but nothing to say.
    pub(super) fn same_rows(
        &self,
        pair: [usize; 2],
        tally: &Tally,
    ) -> Option<(Option<Explanation>, RowSet)> {
        let flag = (0..2).find(|&side| self.prepared[pair[side]].ranked.distinct() == 2)?;
        let column = pair[1 - flag];
        let matches = (0..tally.margins[flag].len()).filter_map(|bin| tally.counterpart(flag, bin));
        let matches = matches.filter(|&(bin, _)| self.sketch(column).levels[bin].is_some());
        let (bin, overlap) = matches.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let level = self.sketch(column).levels[bin].filter(|_| overlap >= SAME_ROWS)?;
        let (value, row) = self.value(column, level);
        let said =
            (tally.used(1 - flag) > 2).then_some(Explanation::SameRows { column, value, row });
        Some((said, RowSet::new(self.sketch(column), bin)))
    }

    /// Finds the value without which little is left, and its rows if both columns single them out.
    pub(super) fn carried(
        &self,
        finding: &Finding,
        tally: &Tally,
    ) -> Option<(Explanation, Option<RowSet>)> {
        let pair = [finding.x, finding.y];
        let mut suspects = Vec::new();
        for side in (0..2).filter(|&side| tally.used(side) > 2) {
            let levels = &self.sketch(pair[side]).levels;
            let largest = |values: &[f64]| {
                let single = (0..levels.len()).filter(|&bin| levels[bin].is_some());
                single.max_by(|&a, &b| values[a].total_cmp(&values[b]))
            };
            // A level that stands out, or the common one that all the others stand out from.
            let bins = [largest(&tally.contributions(side)), largest(&tally.margins[side])];
            for bin in bins.into_iter().flatten() {
                let rest = tally.without(side, bin);
                // On few rows nothing is left of any finding.
                let doubt = 2.0 / rest.rows.sqrt();
                let is_shared = tally.counterpart(side, bin).is_some_and(|of| of.1 >= SAME_ROWS);
                let most = finding.strength * if is_shared { LEFT_IF_SHARED } else { LEFT } - doubt;
                if most > 0.0 && rest.excess() < 0.5 * tally.excess() {
                    suspects.push((tally.margins[side][bin], side, bin, most, is_shared));
                }
            }
        }
        // The fewer the rows that it takes, the more telling.
        suspects.sort_by(|a, b| a.0.total_cmp(&b.0));
        suspects.dedup();
        suspects.into_iter().find_map(|(rows, side, bin, most, is_shared)| {
            let (column, sketch) = (pair[side], self.sketch(pair[side]));
            // If the other column is left constant, nothing is left of the finding.
            let strength_without = self.strength_without(pair, side, bin).unwrap_or(0.0);
            if strength_without >= most {
                return None;
            }
            let (value, row) = self.value(column, sketch.levels[bin]?);
            let share = rows / tally.rows;
            let said = Explanation::CarriedBy { column, value, row, share, strength_without };
            Some((said, is_shared.then(|| RowSet::new(sketch, bin))))
        })
    }

    fn strength_without(&self, pair: [usize; 2], side: usize, bin: usize) -> Option<f64> {
        let [x, y] = pair.map(|column| &self.prepared[column]);
        let bins = (0..).zip(&self.sketch(pair[side]).bins);
        let others = bins.filter(|&(row, &of)| usize::from(of) != bin && x.has(row) && y.has(row));
        let rows: Vec<u32> = others.map(|(row, _)| row).collect();
        self.hgr.strength_of(&x.take(&rows), &y.take(&rows))
    }
}
