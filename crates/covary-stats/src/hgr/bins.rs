//! Reducing a column to a bounded number of bins, so that a pair costs `O(n)` whatever it holds.

use std::cmp::Reverse;

use crate::prepare::Ranked;

/// Bins for a numeric column. They keep over 99% of the variance of the fastest basis function.
/// The number is odd so that no edge lies at the median.
const RANK_BINS: u64 = 255;
/// Categories kept apart; the rest are pooled.
const MOST_CATEGORIES: usize = 1024;
/// Categories with fewer rows are pooled, unless most rows are in such categories.
const RARE_BELOW: u32 = 5;

/// Returns each level's bin, and the rows in each bin.
pub(super) fn bin(column: &Ranked) -> (Vec<u16>, Vec<u32>) {
    if column.is_nominal() { pool_rare(column) } else { by_rank(column) }
}

/// Cuts the ranks into equal parts, keeping tied rows together.
fn by_rank(column: &Ranked) -> (Vec<u16>, Vec<u32>) {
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

/// Keeps the commonest categories apart, and puts the rest in one bin.
pub(crate) fn pool_rare(column: &Ranked) -> (Vec<u16>, Vec<u32>) {
    let counts: Vec<u32> = column.counts().collect();
    let mut commonest: Vec<usize> = (0..counts.len()).collect();
    commonest.sort_by_key(|&level| Reverse(counts[level]));
    let mut covered = 0;
    let typical = commonest.iter().map(|&level| counts[level]).find(|&count| {
        covered += count as usize;
        2 * covered >= column.len()
    });
    let enough = typical.unwrap_or(0).clamp(2, RARE_BELOW);
    commonest
        .truncate(commonest.partition_point(|&level| counts[level] >= enough).min(MOST_CATEGORIES));

    let mut kept: Vec<u32> = commonest.iter().map(|&level| counts[level]).collect();
    let pooled = column.len() as u32 - kept.iter().sum::<u32>();
    // A pool that is itself rare joins the commonest category, where it does least harm.
    let pool = if pooled < enough && kept.len() > 1 { 0 } else { kept.len() };
    kept.resize(kept.len().max(pool + 1), 0);
    kept[pool] += pooled;
    let mut bins = vec![pool as u16; counts.len()];
    commonest.iter().enumerate().for_each(|(bin, &level)| bins[level] = bin as u16);
    (bins, kept)
}
