//! The sum of the products of two numeric columns' distances, in `O(n log n)`.
//!
//! Walking up x, `Σ_{i<j} (x_j - x_i) b_ij = Σ_j x_j (2 Σ_{i<j} b_ij - b_j·)`, and the inner sum
//! follows from the count and the sum of the earlier, smaller y values.

use std::hint::black_box;

use super::dcor::{Dcor, Level};
use super::prefix_tree::{Aligned, PrefixTree, WAYS, steps, with_depth};
use crate::engine::Side;
use crate::simd::{Isa, vector};

/// Rows taken at a time.
const BATCH: usize = 256;
/// With more levels than this the tree is mostly out of the first-level cache, and is walked in bands.
const BANDED_ABOVE: usize = 1 << 14;
/// Levels in a band: a tree of three digits, which about fills the first-level cache.
const BAND: u32 = 1 << 12;

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Walk {
    nodes: Vec<Node>,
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
            with_depth!(levels, whole(&mut self.nodes, x, y, isa))
        } else {
            with_depth!(levels.div_ceil(BAND as usize), in_bands(self, x, y, isa))
        }
    }
}

/// Yields the points in the order of x, and sums the terms that need no tree.
struct Climb<'a> {
    /// Each row's level of x; empty without ties, when a row's position is its level.
    x_levels: &'a [u32],
    x_table: &'a [Level],
    y_table: &'a [Level],
    position: usize,
    /// The number and the sum of the y values passed.
    seen: f64,
    seen_sum: f64,
    /// The terms of the two results, since they were last taken.
    sums: [f64; 2],
}

impl<'a> Climb<'a> {
    #[inline(always)]
    fn new(x: Side<'a, Dcor>, y: Side<'a, Dcor>) -> Self {
        let x_levels = if x.column.has_ties() { &x.column.levels[..] } else { &[] };
        let (x_table, y_table) = (&x.summary.levels[..], &y.summary.levels[..]);
        Self { x_levels, x_table, y_table, position: 0, seen: 0.0, seen_sum: 0.0, sums: [0.0; 2] }
    }

    /// Moves on to `row`, whose y has this `level`.
    #[inline(always)]
    fn step(&mut self, row: u32, level: u32) -> Point {
        let a = self.x_table
            [self.x_levels.get(row as usize).map_or(self.position, |&level| level as usize)];
        let b = self.y_table[level as usize];
        self.sums[0] += a.value * (2.0 * (self.seen * b.value - self.seen_sum) + b.row_sum);
        self.sums[1] += a.row_sum * b.row_sum;
        self.position += 1;
        (self.seen, self.seen_sum) = (self.seen + 1.0, self.seen_sum + b.value);
        Point { x: a.value, y: b.value, level }
    }

    /// Adds a batch's terms and its [`rises`] to the `results`. Summing each batch apart keeps the
    /// rounding error of long columns small.
    #[inline(always)]
    fn settle(&mut self, rises: f64, results: &mut [f64; 2]) {
        let [linear, row_products] = std::mem::take(&mut self.sums);
        *results = [results[0] + 8.0 * rises - 2.0 * linear, results[1] + row_products];
    }
}

fn whole<const DEPTH: usize>(
    nodes: &mut Vec<Node>,
    x: Side<Dcor>,
    y: Side<Dcor>,
    isa: Isa,
) -> [f64; 2] {
    isa.run(
        #[inline(always)]
        || {
            let mut tree = PrefixTree::<Node, DEPTH>::new(y.column.distinct(), nodes);
            let (mut climb, mut results, y_levels) =
                (Climb::new(x, y), [0.0; 2], &y.column.levels[..]);
            for rows in x.column.order().chunks(BATCH) {
                let points = rows.iter().map(
                    #[inline(always)]
                    |&row| climb.step(row, y_levels[row as usize]),
                );
                let rises = rises(&mut tree, points, |level| level);
                climb.settle(rises, &mut results);
            }
            results
        },
    )
}

/// Finds the rises from one band of y's levels to another while dealing the points into their
/// bands, then the rises within each band.
fn in_bands<const DEPTH: usize>(
    buffers: &mut Walk,
    x: Side<Dcor>,
    y: Side<Dcor>,
    isa: Isa,
) -> [f64; 2] {
    let Walk { nodes, banded } = buffers;
    let mut ends: Vec<u32> = y.column.starts.iter().copied().step_by(BAND as usize).collect();
    banded.resize(y.column.len(), Point::default());
    isa.run(
        #[inline(always)]
        || {
            let mut tree =
                PrefixTree::<Node, DEPTH>::new(y.column.distinct().div_ceil(BAND as usize), nodes);
            let (mut climb, mut results, y_levels) =
                (Climb::new(x, y), [0.0; 2], &y.column.levels[..]);
            let (mut batch, banded, ends) =
                ([Point::default(); BATCH], &mut banded[..], &mut ends[..]);
            for rows in x.column.order().chunks(BATCH) {
                // Short loops, so that their cache misses overlap.
                for (point, &row) in batch.iter_mut().zip(rows) {
                    point.level = y_levels[row as usize];
                }
                for (point, &row) in batch.iter_mut().zip(rows) {
                    *point = climb.step(row, point.level);
                }
                let points = batch[..rows.len()].iter().copied().inspect(
                    #[inline(always)]
                    |point| {
                        let end = &mut ends[(point.level / BAND) as usize];
                        banded[*end as usize] = *point;
                        *end += 1;
                    },
                );
                climb.settle(rises(&mut tree, points, |level| level / BAND), &mut results);
            }
            let mut start = 0;
            for &end in ends.iter() {
                let points = banded[std::mem::replace(&mut start, end as usize)..end as usize]
                    .iter()
                    .copied();
                let mut tree = PrefixTree::<Node, 3>::new(BAND as usize, nodes);
                climb.settle(rises(&mut tree, points, |level| level % BAND), &mut results);
            }
            results
        },
    )
}

/// Adds the points to the tree in turn, and sums each one's x times its rise above all those before
/// it that have a lower key.
#[inline(always)]
fn rises<const DEPTH: usize>(
    tree: &mut PrefixTree<Node, DEPTH>,
    points: impl Iterator<Item = Point>,
    key: impl Fn(u32) -> u32,
) -> f64 {
    static COUNT_STEPS: Aligned<[[i32; WAYS]; WAYS]> = steps!(0, 0, 1);
    static SUM_STEPS: Aligned<[[f64; WAYS]; WAYS]> = steps!(0.0, 0.0, 1.0);
    // Hidden from the compiler, which would spot the constant first entry and break up the vectors.
    let (Aligned(count_steps), Aligned(sum_steps)) = black_box((&COUNT_STEPS, &SUM_STEPS));
    let (mut root, mut total) = (tree.root(), 0.0);
    for Point { x, y, level } in points {
        let (mut count, mut sum) = (0, -0.0);
        tree.read(key(level), |node, digit| {
            (count, sum) = (count + node.counts[digit], sum + node.sums[digit])
        });
        tree.add(
            &mut root,
            key(level),
            #[inline(always)]
            |node, digit| {
                node.counts = vector(|k| node.counts[k] + count_steps[digit][k]);
                node.sums = vector(|k| node.sums[k] + y * sum_steps[digit][k]);
            },
        );
        total += x * (f64::from(count) * y - sum);
    }
    total
}
