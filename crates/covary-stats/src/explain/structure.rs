//! Pairs that are related by construction: copies, recodings, nestings and near copies.

use std::collections::HashMap;

use super::{Explainer, Explanation};
use crate::Values;
use crate::prepare::Ranked;

/// A rule must hold on this many rows outside the commonest value, or it may be luck.
const LEAST_ROWS: usize = 5;

impl Explainer<'_> {
    pub(super) fn structure(&self, pair: [usize; 2]) -> Option<Explanation> {
        let [x, y] = pair.map(|column| &self.prepared[column]);
        let narrowed = [x.beside(y), y.beside(x)];
        let finer = usize::from(narrowed[1].distinct() > narrowed[0].distinct());
        let (inner, outer) = (&*narrowed[finer], &*narrowed[1 - finer]);
        let (share, by_chance) = self.agreement(pair, inner.len());
        if share == 1.0 {
            return Some(Explanation::Copy);
        }
        if fixes(inner, outer) {
            return Some(match inner.distinct() == outer.distinct() {
                true => Explanation::Recoding,
                false => Explanation::Nested { inner: pair[finer], outer: pair[1 - finer] },
            });
        }
        // The fewer the values, the more often closely related columns are equal anyway.
        let beyond_chance = (share - by_chance) / (1.0 - by_chance);
        let least = if outer.distinct() < 8 { 0.9 } else { (0.5 + 1.5 * by_chance).min(0.75) };
        (beyond_chance > least && outer.distinct() > 2)
            .then_some(Explanation::MostlyEqual { share })
    }

    /// Returns the share of the pair's `n` rows in which its columns are equal and, if that is
    /// over half, about the share that independent columns would have.
    fn agreement(&self, pair: [usize; 2], n: usize) -> (f64, f64) {
        let equal: Vec<bool> = match pair.map(|column| &self.columns[column].values) {
            [Values::Numeric(x), Values::Numeric(y)] if x.unit == y.unit => {
                let shift = y.origin.saturating_sub(x.origin) as f64;
                let rows = x.offsets.iter().zip(&*y.offsets);
                rows.map(|(&x, &y)| (x == y + shift) & x.is_finite()).collect()
            }
            [Values::Categorical(x), Values::Categorical(y)] => {
                let codes: HashMap<&String, u32> = y.levels.iter().zip(0..).collect();
                let same: Vec<Option<&u32>> =
                    x.levels.iter().map(|level| codes.get(level)).collect();
                let rows = x.codes.iter().zip(&y.codes);
                rows.map(|(&x, y)| same.get(x as usize) == Some(&Some(y))).collect()
            }
            _ => return (0.0, 0.0),
        };
        let share = equal.iter().filter(|&&equal| equal).count() as f64 / n as f64;
        if share <= 0.5 {
            return (share, 0.0);
        }
        let [x, y] = pair.map(|column| &self.prepared[column]);
        let mut chances = vec![0.0; x.ranked.distinct()];
        for row in (0..equal.len()).filter(|&row| equal[row]) {
            let [a, b] = [x, y].map(|column| {
                let level = column.aligned_levels()[row];
                f64::from(column.ranked.count(level)) / column.ranked.len() as f64
            });
            chances[x.aligned_levels()[row] as usize] = a * b;
        }
        (share, chances.iter().sum())
    }
}

/// Returns whether `outer` is a function of `inner`. Values that seldom repeat fix anything, so
/// then the function must also keep their order, or give each level one band of them.
fn fixes(inner: &Ranked, outer: &Ranked) -> bool {
    let repeats = inner.distinct() * 2 <= inner.len();
    if !repeats && inner.categorical {
        return false;
    }
    let (mut previous, mut changes, mut rises, mut falls) = (None, 0, false, false);
    for rows in inner.groups() {
        let level = outer.levels[rows[0] as usize];
        let previous = previous.replace(level).unwrap_or(level);
        changes += usize::from(level != previous);
        (rises, falls) = (rises || level > previous, falls || level < previous);
        let in_bands =
            if outer.categorical { changes < outer.distinct() } else { !(rises && falls) };
        if !(repeats || in_bands) || rows.iter().any(|&row| outer.levels[row as usize] != level) {
            return false;
        }
    }
    outer.len() >= 2 * LEAST_ROWS
        && outer.len() - outer.counts().max().unwrap_or(0) as usize >= LEAST_ROWS
}
