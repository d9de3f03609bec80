//! Reducing a column to a bounded number of bins, so that a pair costs `O(n)` whatever it holds.

use std::cmp::Reverse;

use crate::prepare::Ranked;

/// Bins for a numeric column. They keep over 99% of the variance of the fastest basis function.
/// The number is odd so that no edge lies at the median.
const RANK_BINS: u64 = 255;
/// Categories kept apart; the rest are pooled.
const MOST_CATEGORIES: usize = u16::MAX as usize;
/// Categories with fewer rows are pooled, unless most rows are in such categories.
const RARE_BELOW: u32 = 5;

/// Returns each level's bin, and the rows in each bin.
pub(super) fn bin(column: &Ranked) -> (Vec<u16>, Vec<u32>) {
    if column.is_nominal() { pool_rare(column.counts()) } else { by_rank(column) }
}

/// Cuts the ranks into equal parts, keeping tied rows together.
pub(crate) fn by_rank(column: &Ranked) -> (Vec<u16>, Vec<u32>) {
    let n = column.len() as u64;
    if n <= RANK_BINS {
        return ((0..column.distinct() as u16).collect(), column.counts().collect());
    }
    let (mut bins, mut counts) = (Vec::with_capacity(column.distinct()), Vec::new());
    // Mid-ranks are in units of 1 / (2 · RANK_BINS) rows, so that edges are whole numbers.
    let mut edge = 0;
    for (&start, count) in column.starts.iter().zip(column.counts()) {
        let twice_rank = 2 * u64::from(start) + u64::from(count);
        // A level on an edge goes towards the median, so that negating the column mirrors its bins.
        let position = twice_rank * RANK_BINS - u64::from(twice_rank > n);
        if position >= edge {
            edge = (position / (2 * n) + 1) * 2 * n;
            counts.push(0);
        }
        let bin = counts.len() - 1;
        counts[bin] += count;
        bins.push(bin as u16);
    }
    (bins, counts)
}

pub(super) fn pool_rare(
    counts: impl ExactSizeIterator<Item = u32> + Clone,
) -> (Vec<u16>, Vec<u32>) {
    let rows_from = |least: u32| counts.clone().filter(|&count| count >= least).sum::<u32>();
    let enough = (2..=RARE_BELOW).rfind(|&least| 2 * rows_from(least) >= rows_from(0)).unwrap_or(2);
    keep_commonest(counts, enough, MOST_CATEGORIES)
}

/// Gives a bin each, commonest first, to at `most` categories that have `enough` rows. Any others
/// share a last bin.
pub(crate) fn keep_commonest(
    levels: impl ExactSizeIterator<Item = u32> + Clone,
    enough: u32,
    most: usize,
) -> (Vec<u16>, Vec<u32>) {
    let mut commonest: Vec<(usize, u32)> =
        levels.clone().enumerate().filter(|&(_, count)| count >= enough).collect();
    commonest.sort_by_key(|&(_, count)| Reverse(count));
    commonest.truncate(most);
    let mut bins = vec![commonest.len() as u16; levels.len()];
    commonest.iter().enumerate().for_each(|(bin, &(level, _))| bins[level] = bin as u16);
    let mut counts: Vec<u32> = commonest.iter().map(|&(_, count)| count).collect();
    let pooled = levels.sum::<u32>() - counts.iter().sum::<u32>();
    counts.extend((pooled > 0).then_some(pooled));
    (bins, counts)
}
