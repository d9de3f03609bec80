//! Sorting a column's rows by value.
//!
//! Each value is scaled to a short integer key, packed with its row into one word, and sorted by
//! radix. Values too close for the keys to tell apart are then put in order by comparison, so the
//! result is exact and the worst case is `O(n log n)`.

/// Below this length a comparison sort beats clearing the radix counters.
const RADIX_FROM: usize = 96;
/// Key bits beyond `log2(n)`: enough that few distinct values share a key.
const SPARE_BITS: u32 = 7;
/// The widest digit whose counters and write positions stay in the first-level cache.
const WIDEST_DIGIT: u32 = 12;

/// Returns the rows in ascending order of their finite `values`, and the values in that order.
pub(super) fn sort(values: &[f64]) -> (Vec<u32>, Vec<f64>) {
    let n = values.len();
    let bits = if n < RADIX_FROM { 32 } else { (n.ilog2() + 1 + SPARE_BITS).min(32) };
    let (low, high) = range(values);
    // A range that overflows or vanishes makes keys tie, and the comparison sort does the work.
    let scale = ((1_u64 << bits) - 1) as f64 / (high - low);
    let largest = ((1_u64 << bits) - 1) as u32;
    let key = |value: f64| u64::from((((value - low) * scale) as u32).min(largest));
    let mut packed: Vec<u64> =
        values.iter().enumerate().map(|(row, &value)| key(value) << 32 | row as u64).collect();
    if n < RADIX_FROM {
        packed.sort_unstable();
    } else if bits <= 2 * WIDEST_DIGIT {
        radix_sort::<2>(&mut packed, bits.div_ceil(2));
    } else {
        radix_sort::<3>(&mut packed, bits.div_ceil(3));
    }

    let mut order: Vec<u32> = packed.iter().map(|&word| word as u32).collect();
    let mut sorted: Vec<f64> = order.iter().map(|&row| values[row as usize]).collect();
    let mut run = Vec::new();
    let mut at = 0;
    while let Some(step) = sorted[at..].windows(2).position(|pair| pair[0] > pair[1]) {
        let inside = at + step;
        let same_key = |word: &&u64| *word >> 32 == packed[inside] >> 32;
        let start = inside - packed[..inside].iter().rev().take_while(same_key).count();
        at = inside + packed[inside..].iter().take_while(same_key).count();
        run.clear();
        run.extend(sorted[start..at].iter().copied().zip(order[start..at].iter().copied()));
        run.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (position, &(value, row)) in (start..at).zip(&run) {
            (sorted[position], order[position]) = (value, row);
        }
    }
    (order, sorted)
}

fn range(values: &[f64]) -> (f64, f64) {
    let (mut low, mut high) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    let mut widen = |chunk: &[f64]| {
        for (lane, &value) in chunk.iter().enumerate() {
            low[lane] = if value < low[lane] { value } else { low[lane] };
            high[lane] = if value > high[lane] { value } else { high[lane] };
        }
    };
    let (chunks, rest) = values.as_chunks::<8>();
    chunks.iter().for_each(|chunk| widen(chunk));
    widen(rest);
    (low.into_iter().fold(f64::INFINITY, f64::min), high.into_iter().fold(f64::MIN, f64::max))
}

/// Sorts by the upper half of each word, least significant digit first.
fn radix_sort<const DIGITS: usize>(words: &mut Vec<u64>, width: u32) {
    let size = 1 << width;
    let digit =
        |word: u64, place: usize| (word >> (32 + place as u32 * width)) as usize & (size - 1);
    let mut counters = vec![0_u32; DIGITS * size];
    for &word in words.iter() {
        for place in 0..DIGITS {
            counters[place * size + digit(word, place)] += 1;
        }
    }
    let mut spare = vec![0; words.len()];
    for (place, next) in counters.chunks_exact_mut(size).enumerate() {
        let mut total = 0;
        next.iter_mut().for_each(|slot| total += std::mem::replace(slot, total));
        for &word in words.iter() {
            let slot = &mut next[digit(word, place)];
            spare[*slot as usize] = word;
            *slot += 1;
        }
        std::mem::swap(words, &mut spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Marginal, rng};

    #[test]
    fn sorts_like_the_standard_library_at_every_size_and_scale() {
        for n in [0, 1, 2, 95, 96, 1000, 140_000] {
            for marginal in Marginal::ALL {
                for scale in [1.0, 1e-320, 1e308] {
                    let mut values = marginal.draw(n, &mut rng(n as u64));
                    values.iter_mut().for_each(|v| *v = (*v * scale).clamp(f64::MIN, f64::MAX));
                    let (mut order, sorted) = sort(&values);
                    assert!(sorted.is_sorted(), "{marginal:?} {n} {scale}");
                    assert!(order.iter().zip(&sorted).all(|(&row, &v)| values[row as usize] == v));
                    order.sort_unstable();
                    assert!(order.into_iter().eq(0..n as u32));
                }
            }
        }
    }
}
