//! Kendall's tau-b: concordant less discordant pairs of rows, over those not tied.

use super::prefix_tree::{Aligned, PrefixTree, WAYS, steps, with_depth};
use crate::engine::{Kernel, Reuse, Side};
use crate::null::{normal_p_value, skewed_p_value};
use crate::prepare::Ranked;
use crate::simd::{Isa, vector};
use crate::{Control, Error};

/// Up to this length, comparing every pair of rows as bits beats the tree.
const BITS_UP_TO: usize = 1024;
/// Up to this length, columns without ties get the exact p-value, as they do in SciPy.
const EXACT_UP_TO: usize = 33;

pub(crate) struct Kendall {
    pub isa: Isa,
}

pub(crate) struct Summary {
    /// The pairs of rows that are not tied.
    untied: f64,
    signs: Option<Signs>,
}

/// One bit for each pair of rows `j < i`.
struct Signs {
    /// Whether row `j` is below row `i`.
    below: Vec<u64>,
    /// Whether they differ; empty if all rows do.
    differ: Vec<u64>,
}

/// For each entry, the rows added below it less those added above it.
type Node = Aligned<[i32; WAYS]>;

/// The tree, and the levels of y in the order of x.
type Buffers = (Vec<Node>, Vec<u32>);

impl Kernel for Kendall {
    type Summary = Summary;
    type Scratch = Buffers;

    fn accepts(&self, column: &Ranked) -> bool {
        !column.is_nominal()
    }

    fn summarise(&self, column: &Ranked, reuse: Reuse) -> Summary {
        let tied: u64 = column.counts().map(|count| row_pairs(count as usize)).sum();
        let signs =
            (reuse == Reuse::Often && column.len() <= BITS_UP_TO).then(|| Signs::new(column));
        Summary { untied: (row_pairs(column.len()) - tied) as f64, signs }
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, buffers: &mut Buffers) -> Option<f64> {
        let balance = self.isa.run(
            #[inline(always)]
            || match (&x.summary.signs, &y.summary.signs) {
                (Some(a), Some(b)) => a.balance(b, x.summary.untied.min(y.summary.untied) as i64),
                _ => {
                    let (x, y) = (x.column, y.column);
                    let (x, y) = if x.distinct() < y.distinct() { (y, x) } else { (x, y) };
                    with_depth!(y.distinct(), balance_by_tree(x, y, buffers))
                }
            },
        );
        Some((balance as f64 / (x.summary.untied * y.summary.untied).sqrt()).clamp(-1.0, 1.0))
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        tau: f64,
        _: &mut Buffers,
        _: &Control,
    ) -> Result<f64, Error> {
        let balance = (tau * (x.summary.untied * y.summary.untied).sqrt()).round();
        let (x, y, n) = (x.column, y.column, x.column.len());
        if n <= EXACT_UP_TO && !x.has_ties() && !y.has_ties() {
            return Ok(exact_p_value(n, (row_pairs(n) as f64 - balance.abs()) as usize / 2));
        }
        let z = balance / balance_variance(x, y).sqrt();
        let r = z / (n as f64 - 1.0).sqrt();
        let skewed = skewed_p_value(r, (x, &x.centred_ranks()), (y, &y.centred_ranks()));
        Ok(normal_p_value(z).max(skewed.unwrap_or(0.0)))
    }
}

impl Signs {
    fn new(column: &Ranked) -> Self {
        // Row i owns i bits from bit i(i-1)/2 on. A spare word takes the last row's overhang.
        let words = (row_pairs(column.len()) as usize).div_ceil(64) + 2;
        let mut below = vec![0; words];
        let mut differ = vec![0; if column.has_ties() { words } else { 0 }];
        let (mut lower, mut others) = ([0_u64; BITS_UP_TO / 64], [u64::MAX; BITS_UP_TO / 64]);
        let flip = |set: &mut [u64], rows: &[u32]| {
            rows.iter().for_each(|&row| set[row as usize / 64] ^= 1 << (row % 64));
        };
        for group in column.groups() {
            group.iter().for_each(|&row| place(&lower, row as usize, &mut below));
            flip(&mut lower, group);
            if column.has_ties() {
                flip(&mut others, group);
                group.iter().for_each(|&row| place(&others, row as usize, &mut differ));
                flip(&mut others, group);
            }
        }
        Self { below, differ }
    }

    /// `untied` is the smaller of the two columns' counts of untied pairs.
    #[inline(always)]
    fn balance(&self, other: &Self, untied: i64) -> i64 {
        let opposed = self.below.iter().zip(&other.below).map(|(a, b)| a ^ b);
        let ones = |word: u64| i64::from(word.count_ones());
        match (&self.differ[..], &other.differ[..]) {
            ([], []) => untied - 2 * opposed.map(ones).sum::<i64>(),
            ([], differ) | (differ, []) => {
                untied
                    - 2 * opposed.zip(differ).map(|(word, differ)| ones(word & differ)).sum::<i64>()
            }
            (a, b) => {
                let differ = a.iter().zip(b).map(|(a, b)| a & b);
                opposed
                    .zip(differ)
                    .map(|(word, differ)| ones(differ) - 2 * ones(word & differ))
                    .sum()
            }
        }
    }
}

/// Copies the first `row` bits of `set` to the part of `bits` that the row owns.
fn place(set: &[u64], row: usize, bits: &mut [u64]) {
    let start = row_pairs(row) as usize;
    let (out, shift) = (&mut bits[start / 64..][..row / 64 + 2], start % 64);
    let last = set[row / 64] & ((1 << (row % 64)) - 1);
    let mut carry = 0;
    for (out, word) in out.iter_mut().zip(set[..row / 64].iter().chain([&last, &0])) {
        let wide = u128::from(*word) << shift;
        *out |= wide as u64 | carry;
        carry = (wide >> 64) as u64;
    }
}

fn row_pairs(rows: usize) -> u64 {
    rows as u64 * (rows as u64).saturating_sub(1) / 2
}

/// Walks up x, comparing each row's y with that of all the rows strictly before it.
#[inline(always)]
fn balance_by_tree<const DEPTH: usize>(
    x: &Ranked,
    y: &Ranked,
    (nodes, levels): &mut Buffers,
) -> i64 {
    static STEPS: Aligned<[[i32; WAYS]; WAYS]> = steps!(-1, 0, 1);
    // Hidden from the compiler, which could otherwise break up the vectors.
    let Aligned(steps) = std::hint::black_box(&STEPS);
    let mut tree = PrefixTree::<Node, DEPTH>::new(y.distinct(), nodes);
    // Fetched ahead of the walk, so that the cache misses overlap.
    let y_levels = &y.levels[..];
    levels.clear();
    levels.extend(x.order().iter().map(|&row| y_levels[row as usize]));
    let (mut root, mut balance) = (tree.root(), 0);
    let read = |node: &Node, digit: usize| i64::from(node.0[digit]);
    let add = |node: &mut Node, digit: usize| {
        node.0 = vector(|entry| node.0[entry] + steps[digit][entry]);
    };
    if x.has_ties() {
        for span in x.starts.windows(2) {
            let group = &levels[span[0] as usize..span[1] as usize];
            for &level in group {
                tree.read(level, |node, digit| balance += read(node, digit));
            }
            for &level in group {
                tree.add(&mut root, level, add);
            }
        }
    } else {
        for &level in levels.iter() {
            tree.read(level, |node, digit| balance += read(node, digit));
            tree.add(&mut root, level, add);
        }
    }
    balance
}

/// Returns the balance's variance over all permutations (Kendall, 1970, with ties).
fn balance_variance(x: &Ranked, y: &Ranked) -> f64 {
    // With a = sign(x_i - x_j), it needs only Σa² and the squared row sums of a, which are ranks.
    let n = x.len() as f64;
    let sums = |column: &Ranked| {
        let levels = column.counts().map(f64::from).zip(column.centred_ranks());
        let (pairs, rows) = levels.fold((0.0, 0.0), |(pairs, rows), (count, rank)| {
            (pairs + count * (n - count), rows + 4.0 * count * rank * rank)
        });
        (pairs, rows - pairs)
    };
    let ((x_pairs, x_triples), (y_pairs, y_triples)) = (sums(x), sums(y));
    (x_pairs * y_pairs / 2.0 + x_triples * y_triples / (n - 2.0).max(1.0)) / (n * (n - 1.0))
}

/// Returns twice the share of the permutations of `n` with at most `inversions` inversions.
fn exact_p_value(n: usize, inversions: usize) -> f64 {
    let mut chances = vec![0.0; inversions + 1];
    chances[0] = 1.0;
    for size in 2..=n {
        // The newest element adds from 0 to size - 1 inversions, each equally often.
        for total in (0..=inversions).rev() {
            let sources = &chances[total.saturating_sub(size - 1)..=total];
            chances[total] = sources.iter().sum::<f64>() / size as f64;
        }
    }
    2.0 * chances.iter().sum::<f64>()
}
