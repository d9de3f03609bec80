//! The first pass: what one column holds, in bounded memory.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Column, Unit, Values};

/// A column's bins are cut from a sample of its values: an equal share of so many, within these
/// bounds. The second pass counts each bin exactly, so uneven ones cost only a little resolution.
const SAMPLED_CELLS: usize = 1 << 20;
const SAMPLE: [usize; 2] = [1 << 13, 1 << 16];
/// Beyond twice this many levels, only this many of the commonest so far are kept.
const LEVELS: usize = 1 << 15;

/// A mergeable summary of a column.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Margin {
    /// The rows, gaps included.
    pub rows: u64,
    /// The gaps, infinite cells included.
    pub gaps: u64,
    /// The infinite cells.
    pub infinite: u64,
    /// The sum of the gaps' keys, which is the same for columns with the same gaps.
    pub(super) gap_print: u64,
    pub(super) numbers: Option<Spread>,
    pub(super) levels: HashMap<String, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Spread {
    pub origin: i128,
    pub unit: Unit,
    pub range: [f64; 2],
    /// The values whose rows have the lowest keys, which is a fair sample whatever their order.
    sample: Vec<(u64, f64)>,
    /// No key from here up can enter it.
    bar: u64,
    size: usize,
}

impl Margin {
    /// Takes in more rows, with their [`keys`](super::keys), of one of so many `columns`.
    pub fn add(&mut self, column: &Column, keys: &[u64], columns: usize) {
        let gaps = column.gaps();
        let (rows, gap_print) = (column.len() as u64, gaps.iter().map(|&row| keys[row as usize]));
        self.gap_print = gap_print.fold(self.gap_print, u64::wrapping_add);
        (self.rows, self.gaps) = (self.rows + rows, self.gaps + gaps.len() as u64);
        match &column.values {
            Values::Numeric(numbers) => {
                let is_infinite = |row: &&u32| numbers.offsets[**row as usize].is_infinite();
                self.infinite += gaps.iter().filter(is_infinite).count() as u64;
                if gaps.len() == column.len() {
                    return;
                }
                let (origin, unit, range) = (numbers.origin, numbers.unit, [f64::MAX, f64::MIN]);
                let size = (SAMPLED_CELLS / columns.max(1)).clamp(SAMPLE[0], SAMPLE[1]);
                let empty = Spread { size, origin, unit, range, sample: Vec::new(), bar: u64::MAX };
                let spread = self.numbers.get_or_insert(empty);
                spread.add(
                    keys.iter().copied().zip(numbers.offsets_from(spread.origin).iter().copied()),
                );
            }
            Values::Categorical(categories) => {
                let mut counts = vec![0; categories.levels.len() + 1];
                for &code in &categories.codes {
                    counts[(code as usize).min(categories.levels.len())] += 1;
                }
                self.add_levels(categories.levels.iter().cloned().zip(counts));
            }
        }
    }

    /// Takes in the summary of other rows.
    pub fn merge(&mut self, other: Self) {
        (self.rows, self.gaps) = (self.rows + other.rows, self.gaps + other.gaps);
        self.infinite += other.infinite;
        self.gap_print = self.gap_print.wrapping_add(other.gap_print);
        self.add_levels(other.levels.into_iter());
        match (&mut self.numbers, other.numbers) {
            (Some(own), Some(other)) => {
                let shift = other.origin.saturating_sub(own.origin) as f64;
                let ends = other.range.map(|end| (u64::MAX, end));
                own.add(other.sample.into_iter().chain(ends).map(|(key, v)| (key, v + shift)));
            }
            (own @ None, other) => *own = other,
            _ => {}
        }
    }

    /// Returns whether the column holds fewer than two distinct values.
    pub fn is_constant(&self) -> bool {
        self.numbers.as_ref().map_or(self.levels.len() < 2, |own| own.range[0] == own.range[1])
    }

    /// Returns whether the column holds numbers.
    pub fn is_numeric(&self) -> bool {
        self.numbers.is_some()
    }

    /// Returns whether some level was seen twice.
    pub fn has_repeated_level(&self) -> bool {
        self.levels.values().any(|&rows| rows > 1)
    }

    /// Returns the levels and their rows, commonest first.
    pub(super) fn commonest(&self) -> Vec<(&String, u64)> {
        let mut levels: Vec<_> = self.levels.iter().map(|(label, &rows)| (label, rows)).collect();
        levels.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
        levels
    }

    fn add_levels(&mut self, levels: impl Iterator<Item = (String, u64)>) {
        for (label, rows) in levels.filter(|&(_, rows)| rows > 0) {
            *self.levels.entry(label).or_default() += rows;
        }
        if self.levels.len() > 2 * LEVELS {
            let mut levels: Vec<_> = self.levels.drain().collect();
            levels.select_nth_unstable_by(LEVELS, |a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
            self.levels.extend(levels.into_iter().take(LEVELS));
        }
    }
}

impl Spread {
    pub fn sample(&self) -> Vec<f64> {
        let mut all = self.clone();
        all.trim();
        all.sample.into_iter().map(|(_, value)| value).collect()
    }

    fn add(&mut self, cells: impl Iterator<Item = (u64, f64)>) {
        let [mut low, mut high] = self.range;
        for (key, value) in cells.filter(|(_, value)| value.is_finite()) {
            (low, high) = (crate::simd::min(low, value), crate::simd::max(high, value));
            if key < self.bar {
                self.sample.push((key, value));
                if self.sample.len() == 2 * self.size {
                    self.trim();
                }
            }
        }
        self.range = [low, high];
    }

    fn trim(&mut self) {
        if self.sample.len() > self.size {
            self.bar = self.sample.select_nth_unstable_by_key(self.size, |cell| cell.0).1.0;
            self.sample.truncate(self.size);
        }
    }
}
