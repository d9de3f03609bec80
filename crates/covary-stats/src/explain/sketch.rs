//! A column in a few bins: coarse, but cheap to lay beside any other.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::hgr::keep_commonest;
use crate::prepare::{Prepared, Ranked};

/// The rows that stand for a long table. They know a correlation to about 0.02.
pub(super) const SAMPLE_ROWS: usize = 2048;
const MOST_BANDS: usize = 16;
/// Numbers with at most this many values, and any value with such a share, get a bin each.
const FEW_VALUES: usize = 32;
const MOST_CATEGORIES: usize = 250;

pub(super) struct Sketch {
    /// Each row's bin. A gap's is one past the last.
    pub bins: Vec<u8>,
    /// The same for the rows of the sample.
    pub sample: Vec<u8>,
    /// The ranks of the sample, from -1 to 1, with NaN for a gap. Empty for unordered levels.
    pub ranks: Vec<f32>,
    /// For each bin, its level if it holds only one.
    pub levels: Vec<Option<u32>>,
}

impl Sketch {
    pub fn new(column: &Prepared, sample: &[u32]) -> Self {
        let ranked = &column.ranked;
        let mut bin_of_level: Vec<u8> = match ranked.is_nominal() {
            true => keep_commonest(ranked.counts(), 2, MOST_CATEGORIES)
                .0
                .iter()
                .map(|&b| b as u8)
                .collect(),
            false => bands(ranked),
        };
        let count = bin_of_level.iter().max().map_or(0, |&last| last + 1);
        let (mut levels, mut seen) = (vec![None; count.into()], vec![false; count.into()]);
        for (level, bin) in (0..).zip(bin_of_level.iter().map(|&bin| usize::from(bin))) {
            levels[bin] = (!std::mem::replace(&mut seen[bin], true)).then_some(level);
        }
        bin_of_level.push(count);
        let bins: Vec<u8> =
            column.aligned_levels().iter().map(|&level| bin_of_level[level as usize]).collect();
        let ranks =
            sample.iter().filter(|_| !ranked.is_nominal()).map(|&row| rank(column, row) as f32);
        let ranks = ranks.collect();
        Self { sample: sample.iter().map(|&row| bins[row as usize]).collect(), bins, ranks, levels }
    }

    /// Returns the number of bins.
    pub fn len(&self) -> usize {
        self.levels.len()
    }
}

/// Returns a row's mid-rank, from -1 to 1, or NaN for a gap.
pub(super) fn rank(column: &Prepared, row: u32) -> f64 {
    let level = column.aligned_levels()[row as usize] as usize;
    column.ranked.starts.get(level..level + 2).map_or(f64::NAN, |ends| {
        (f64::from(ends[0]) + f64::from(ends[1])) / column.ranked.len() as f64 - 1.0
    })
}

/// Draws one row from each of some equal stretches, so that no period in the rows can bias them.
pub(super) fn sample(rows: usize, most: usize) -> Vec<u32> {
    let (count, mut rng) = (rows.min(most), Xoshiro256PlusPlus::seed_from_u64(0));
    let edge = |stretch: usize| (stretch as u64 * rows as u64 / count as u64) as u32;
    (0..count).map(|stretch| rng.random_range(edge(stretch)..edge(stretch + 1))).collect()
}

/// Cuts the ranks into equal parts. A common value stands alone, and so does a repeated extreme.
fn bands(column: &Ranked) -> Vec<u8> {
    let (n, last) = (column.len(), column.distinct().saturating_sub(1));
    if column.distinct() <= FEW_VALUES.min(n / 8) {
        return (0..column.distinct() as u8).collect();
    }
    let parts = (n.isqrt() / 2).clamp(3, MOST_BANDS);
    let (mut bin, mut previous) = (0, None);
    let band = |(level, (count, &start)): (usize, (u32, &u32))| {
        let is_common = count as usize * FEW_VALUES >= n || level == 0 || level == last;
        let part = (start as usize + count as usize / 2) * parts / n;
        let key = (part, (is_common && count >= 5).then_some(level));
        bin += u8::from(previous.replace(key).is_some_and(|previous| previous != key));
        bin
    };
    column.counts().zip(&column.starts).enumerate().map(band).collect()
}
