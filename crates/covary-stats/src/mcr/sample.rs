//! Seeded samples and folds of the rows.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::inputs::{Cells, Example, Inputs, rows_of};
use super::summing::BLOCK;
use crate::{Control, Error};

const COUNT: usize = 2_000;

/// Returns up to 2,000 examples in a seeded, shuffled order. Equal rows of one class become one,
/// with their total weight, so the sample depends neither on the rows' order nor on how repeats are
/// written.
///
/// # Errors
/// Cancellation.
pub fn sample(
    inputs: &Inputs,
    examples: &[Example],
    control: &Control,
) -> Result<Vec<Example>, Error> {
    let hash_label = |label: &String| label.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
    let labels = inputs.columns.iter().map(|input| match input.cells {
        Cells::Levels(categories) => categories.levels.iter().map(hash_label).collect(),
        Cells::Numbers(_) => Vec::new(),
    });
    let labels: Vec<Vec<u64>> = labels.collect();
    let blocks: Vec<_> = examples.chunks(BLOCK).collect();
    let hashes = control.map(blocks.len(), BLOCK * inputs.width(), |(), at| {
        let (rows, mut values) = (rows_of(blocks[at]), [0.0; BLOCK]);
        let mut hashes: Vec<u64> =
            blocks[at].iter().map(|e| mix(control.seed, e.class.into())).collect();
        for (input, labels) in inputs.columns.iter().zip(&labels) {
            match input.cells {
                Cells::Numbers(numbers) => {
                    numbers.gather(&rows, &mut values);
                    // Adding zero turns -0 into 0.
                    let bits =
                        |value: f64| if value.is_finite() { (value + 0.0).to_bits() } else { 1 };
                    hashes.iter_mut().zip(values).for_each(|(hash, v)| *hash = mix(*hash, bits(v)));
                }
                Cells::Levels(categories) => {
                    for (hash, &row) in hashes.iter_mut().zip(&rows) {
                        let label = labels.get(categories.codes[row as usize] as usize);
                        *hash = mix(*hash, label.copied().unwrap_or(1));
                    }
                }
            }
        }
        hashes
    })?;
    let (mut lowest, mut bound) = (BTreeMap::<u64, Example>::new(), u64::MAX);
    for (hash, example) in hashes.into_iter().flatten().zip(examples) {
        if hash > bound {
            continue;
        }
        match lowest.entry(hash) {
            Entry::Occupied(mut repeat) => repeat.get_mut().weight += example.weight,
            Entry::Vacant(new) => _ = new.insert(*example),
        }
        if lowest.len() > COUNT {
            bound = lowest.pop_last().map_or(bound, |(highest, _)| highest.saturating_sub(1));
        }
    }
    Ok(lowest.into_values().collect())
}

/// Deals the examples into `count` seeded folds with equal shares of each class. Yields each fold
/// after all the others together.
pub fn stratified_folds(
    examples: &[Example],
    count: usize,
    seed: u64,
) -> impl Iterator<Item = [Vec<Example>; 2]> {
    let mut order: Vec<usize> = (0..examples.len()).collect();
    order.sort_by_cached_key(|&at| (examples[at].class, mix(mix(seed, 0), at as u64)));
    let mut folds = vec![0; examples.len()];
    order.iter().enumerate().for_each(|(turn, &at)| folds[at] = turn % count);
    (0..count).map(move |fold| {
        let mut parts = [Vec::new(), Vec::new()];
        examples
            .iter()
            .zip(&folds)
            .for_each(|(&example, &own)| parts[usize::from(own == fold)].push(example));
        parts
    })
}

/// SplitMix64's finaliser.
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let mut z = (hash ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
