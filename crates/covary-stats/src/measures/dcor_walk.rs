//! The sum of the products of two numeric columns' distances, in `O(n log n)`.
//!
//! Walking up x, `Σ_{i<j} (x_j - x_i) b_ij = Σ_j x_j (2 Σ_{i<j} b_ij - b_j·)`, and the inner sum
//! follows from the count and the sum of the earlier, smaller y values.

use std::hint::black_box;

use super::dcor::Dcor;
use super::prefix_tree::{Aligned, PrefixTree, WAYS, steps, with_depth};
use crate::engine::Side;
use crate::simd::Isa;

/// Rows fetched at a time, ahead of the tree, so that their cache misses overlap.
const BATCH: usize = 256;
/// With more levels than this the tree is mostly out of the first-level cache, and is walked in bands.
const BANDED_ABOVE: usize = 1 << 14;
/// Levels in a band: a tree of three digits, which about fills the first-level cache.
const BAND: u32 = 1 << 12;

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Walk {
    nodes: Vec<Node>,
    batch: Vec<Point>,
    banded: Vec<Point>,
}

/// For each entry, the number and the sum of the values added below it.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Node {
    sums: [f64; WAYS],
    counts: [i32; WAYS],
}

#[derive(Clone, Copy, Default)]
struct Point {
    x: f64,
    y: f64,
    /// The level of y.
    level: u32,
}

impl Walk {
    /// Returns `Σ a_ij b_ij` and `Σ a_i· b_i·`.
    pub(super) fn products(&mut self, x: Side<Dcor>, y: Side<Dcor>, isa: Isa) -> [f64; 2] {
        let levels = y.column.distinct();
        if levels <= BANDED_ABOVE {
            return with_depth!(levels, walk(self, x, y, 1, isa));
        }
        let [across, row_products] =
            with_depth!(levels.div_ceil(BAND as usize), walk(self, x, y, BAND, isa));
        let within = isa.run(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                for first in (0..levels).step_by(BAND as usize) {
                    let [start, end] = [first, levels.min(first + BAND as usize)]
                        .map(|level| y.column.starts[level] as usize);
                    let mut tree = PrefixTree::<Node, 3>::new(BAND as usize, &mut self.nodes);
                    sum += rises(&mut tree, &self.banded[start..end], |level| level % BAND);
                }
                sum
            },
        );
        [across + 8.0 * within, row_products]
    }
}

/// Walks up x. With a `band` above 1, rises within a band of levels are left out, and the points
/// are dealt into their bands instead.
fn walk<const DEPTH: usize>(
    buffers: &mut Walk,
    x: Side<Dcor>,
    y: Side<Dcor>,
    band: u32,
    isa: Isa,
) -> [f64; 2] {
    let Walk { nodes, batch, banded } = buffers;
    let mut tree =
        PrefixTree::<Node, DEPTH>::new(y.column.distinct().div_ceil(band as usize), nodes);
    let mut next = Vec::new();
    if band > 1 {
        next.extend(y.column.starts.iter().step_by(band as usize));
        banded.resize(y.column.len(), Point::default());
    }
    let (x_levels, y_levels) = (&x.column.levels[..], &y.column.levels[..]);
    let (x_table, y_table) = (&x.summary.levels[..], &y.summary.levels[..]);
    let (tied, shift) = (x.column.has_ties(), band.ilog2());
    batch.resize(BATCH.min(x_levels.len()), Point::default());
    isa.run(
        #[inline(always)]
        || {
            let (mut products, mut row_products) = (0.0, 0.0);
            let (mut seen, mut seen_sum) = (0.0, 0.0);
            for (index, rows) in x.column.order().chunks(BATCH).enumerate() {
                let batch = &mut batch[..rows.len()];
                batch
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(point, &row)| point.level = y_levels[row as usize]);
                // Summing each batch apart keeps the rounding error of long columns small.
                let (mut part, mut row_part) = (0.0, 0.0);
                for (position, (point, &row)) in (index * BATCH..).zip(batch.iter_mut().zip(rows)) {
                    let a = x_table[if tied { x_levels[row as usize] as usize } else { position }];
                    let b = y_table[point.level as usize];
                    part += a.value * (2.0 * (seen * b.value - seen_sum) + b.row_sum);
                    row_part += a.row_sum * b.row_sum;
                    (seen, seen_sum) = (seen + 1.0, seen_sum + b.value);
                    (point.x, point.y) = (a.value, b.value);
                }
                products += 4.0 * rises(&mut tree, batch, |level| level >> shift) - part;
                row_products += row_part;
                if band > 1 {
                    for point in batch {
                        let slot: &mut u32 = &mut next[(point.level >> shift) as usize];
                        banded[*slot as usize] = *point;
                        *slot += 1;
                    }
                }
            }
            [2.0 * products, row_products]
        },
    )
}

/// Adds the points to the tree in turn, and sums each one's x times its rise above all those before
/// it that have a lower key.
#[inline(always)]
fn rises<const DEPTH: usize>(
    tree: &mut PrefixTree<Node, DEPTH>,
    points: &[Point],
    key: impl Fn(u32) -> u32,
) -> f64 {
    static STEPS: (Aligned<[[i32; WAYS]; WAYS]>, Aligned<[[f64; WAYS]; WAYS]>) =
        (steps!(0, 0, 1), steps!(0.0, 0.0, 1.0));
    // Hidden from the compiler, which would spot the constant first entry and break up the vectors.
    let (Aligned(count_steps), Aligned(sum_steps)) = black_box(&STEPS);
    let (mut root, mut total) = (tree.root(), 0.0);
    for &Point { x, y, level } in points {
        let (mut count, mut sum) = (0, -0.0);
        tree.read(key(level), |node, digit| {
            (count, sum) = (count + node.counts[digit], sum + node.sums[digit])
        });
        tree.add(
            &mut root,
            key(level),
            #[inline(always)]
            |node, digit| {
                node.counts = std::array::from_fn(|k| node.counts[k] + count_steps[digit][k]);
                node.sums = std::array::from_fn(|k| node.sums[k] + y * sum_steps[digit][k]);
            },
        );
        total += x * (f64::from(count) * y - sum);
    }
    total
}
