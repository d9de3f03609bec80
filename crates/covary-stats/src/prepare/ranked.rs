//! A column without gaps, reduced to its distinct values and each row's place among them.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::sort::sort;
use crate::Categories;

/// A complete column in terms of its *levels*: its distinct values, ascending.
///
/// Categories are put in the order of their labels, so nothing here depends on the order of rows
/// except `levels` and `order`.
#[derive(Clone, Debug)]
pub(crate) struct Ranked {
    /// Each row's level.
    pub levels: Vec<u32>,
    /// The number of rows below each level, and last the number of all rows.
    pub starts: Vec<u32>,
    /// Each level's value; for categories, its index.
    pub values: Vec<f64>,
    pub categorical: bool,
    order: OnceLock<Vec<u32>>,
}

impl Ranked {
    /// Ranks finite numbers.
    pub fn from_numbers(numbers: &[f64]) -> Self {
        let (order, mut values) = sort(numbers);
        let mut levels = vec![0; numbers.len()];
        let mut starts = vec![0; numbers.len() + 1];
        let (mut distinct, mut previous) = (0, f64::NAN);
        for (position, &row) in order.iter().enumerate() {
            let value = values[position];
            // A tie's writes land on the next level's slots, which that level overwrites.
            (values[distinct], starts[distinct]) = (value, position as u32);
            distinct += usize::from(value != previous);
            levels[row as usize] = distinct as u32 - 1;
            previous = value;
        }
        starts[distinct] = numbers.len() as u32;
        starts.truncate(distinct + 1);
        values.truncate(distinct);
        starts.shrink_to_fit();
        values.shrink_to_fit();
        Self { levels, starts, values, categorical: false, order: order.into() }
    }

    /// Ranks the rows that are not gaps.
    pub fn from_categories(categories: &Categories) -> Self {
        let mut level_of = vec![0; categories.levels.len()];
        for (level, code) in categories.sorted_codes().into_iter().enumerate() {
            level_of[code] = level as u32;
        }
        let levels: Vec<u32> = categories
            .codes
            .iter()
            .filter_map(|&code| level_of.get(code as usize))
            .copied()
            .collect();
        let mut counts = vec![0; level_of.len()];
        levels.iter().for_each(|&level| counts[level as usize] += 1);
        Self::from_levels(levels, counts, &[], true)
    }

    /// Builds a column from each row's level and each level's count, dropping unused levels.
    /// `values` is ignored for categories.
    pub fn from_levels(
        mut levels: Vec<u32>,
        mut counts: Vec<u32>,
        values: &[f64],
        categorical: bool,
    ) -> Self {
        let mut starts = vec![0; counts.len() + 1];
        let mut kept = vec![0.0; counts.len()];
        let (mut distinct, mut rows) = (0, 0);
        for (level, slot) in counts.iter_mut().enumerate() {
            let count = std::mem::replace(slot, distinct as u32);
            starts[distinct] = rows;
            kept[distinct] = if categorical { distinct as f64 } else { values[level] };
            distinct += usize::from(count > 0);
            rows += count;
        }
        starts[distinct] = rows;
        starts.truncate(distinct + 1);
        kept.truncate(distinct);
        let renumbered = counts;
        if distinct < renumbered.len() {
            levels.iter_mut().for_each(|level| *level = renumbered[*level as usize]);
        }
        Self { levels, starts, values: kept, categorical, order: OnceLock::new() }
    }

    /// Returns the column over some of its rows, in their order.
    pub fn take(&self, rows: &[u32]) -> Self {
        self.with_levels(rows.iter().map(|&row| self.levels[row as usize]).collect())
    }

    /// Returns a column of rows that have these of this one's levels.
    pub(super) fn with_levels(&self, mut levels: Vec<u32>) -> Self {
        let mut values = Cow::Borrowed(&self.values[..]);
        // A few rows of a long column are renumbered first, to spare a pass over all its levels.
        if 16 * levels.len() < self.distinct() {
            let mut used = levels.clone();
            used.sort_unstable();
            used.dedup();
            levels.iter_mut().for_each(|level| *level = used.partition_point(|l| l < level) as u32);
            values = used.iter().map(|&level| self.values[level as usize]).collect();
        }
        let mut counts = vec![0; values.len()];
        levels.iter().for_each(|&level| counts[level as usize] += 1);
        Self::from_levels(levels, counts, &values, self.categorical)
    }

    /// Returns the number of rows in a level.
    pub fn count(&self, level: u32) -> u32 {
        self.starts[level as usize + 1] - self.starts[level as usize]
    }

    /// Returns the number of rows.
    pub fn len(&self) -> usize {
        self.levels.len()
    }

    /// Returns the number of levels.
    pub fn distinct(&self) -> usize {
        self.values.len()
    }

    pub fn has_ties(&self) -> bool {
        self.distinct() < self.len()
    }

    /// Returns whether the levels have no order. Two categories count as 0 and 1.
    pub fn is_nominal(&self) -> bool {
        self.categorical && self.distinct() > 2
    }

    /// Returns the number of rows in each level.
    #[inline(always)]
    pub fn counts(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        self.starts.iter().zip(&self.starts[1..]).map(|(start, end)| end - start)
    }

    /// Returns the rows by ascending level. Tied rows come in no particular order.
    pub fn order(&self) -> &[u32] {
        self.order.get_or_init(|| {
            let mut next = self.starts.clone();
            let mut order = vec![0; self.len()];
            for (row, &level) in self.levels.iter().enumerate() {
                order[next[level as usize] as usize] = row as u32;
                next[level as usize] += 1;
            }
            order
        })
    }

    /// Returns the rows of each level in turn.
    #[inline(always)]
    pub fn groups(&self) -> impl Iterator<Item = &[u32]> {
        let order = self.order();
        self.starts.windows(2).map(move |span| &order[span[0] as usize..span[1] as usize])
    }

    /// Returns each level's mid-rank, less the mean rank.
    pub fn centred_ranks(&self) -> Vec<f64> {
        let n = self.len() as f64;
        let spans = self.starts.iter().zip(&self.starts[1..]);
        spans.map(|(&start, &end)| (f64::from(start) + f64::from(end) - n) / 2.0).collect()
    }

    /// Returns each level's distance from the median, scaled into `[-1, 1]`, so that no offset or
    /// magnitude can cost precision later.
    pub fn scaled_values(&self) -> Vec<f64> {
        let mut values = self.values.clone();
        self.scale(&mut values);
        values
    }

    /// Does as [`Ranked::scaled_values`] to other ascending values, one for each level.
    pub fn scale(&self, values: &mut [f64]) {
        let (Some(&low), Some(&high)) = (values.first(), values.last()) else { return };
        let middle = self.starts.partition_point(|&start| start as usize <= self.len() / 2) - 1;
        let median = values[middle];
        // Halving keeps the difference of two huge values finite.
        let half = if (high - low).is_finite() { 1.0 } else { 0.5 };
        let reach = (high * half - median * half).max(median * half - low * half);
        let reach = if reach > 0.0 { reach } else { 1.0 };
        values.iter_mut().for_each(|value| *value = (*value * half - median * half) / reach);
    }

    /// Looks up each row's entry in a table with one entry for each level.
    pub fn by_row<T: Copy>(&self, by_level: &[T]) -> Vec<T> {
        self.levels.iter().map(|&level| by_level[level as usize]).collect()
    }
}
