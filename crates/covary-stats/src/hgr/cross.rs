//! A pair's cross-moments, and the blocks of them that are examined.

use super::basis::{Basis, DEPTHS, Span, WIDTH};
use super::joint::Joint;
use crate::simd::{Isa, sum_terms, vector};

/// The depth up to which every function of x meets every function of y.
pub(super) const CORE: usize = 8;

/// Indices into [`DEPTHS`] for x and y, and the block's share of the test's level.
///
/// Square blocks find trends, turns and rings; thin ones find a wiggly function of either column.
const BLOCKS: [(usize, usize, f64); 8] = [
    (0, 0, 0.40),
    (1, 1, 0.14),
    (2, 0, 0.06),
    (0, 2, 0.06),
    (2, 2, 0.14),
    (4, 0, 0.05),
    (0, 4, 0.05),
    (3, 3, 0.10),
];

/// The mean of each function of x times each function of y. If just one column is categorical, it
/// is x. For two numeric columns only the entries that some block covers are filled.
pub(crate) struct Cross<'a> {
    pub(super) x: &'a Basis,
    pub(super) y: &'a Basis,
    /// Row-major, with a row for each function of x.
    pub(super) moments: &'a [f64],
    pub(super) stride: usize,
    /// If y is a [long flag](Basis::is_long_flag), its R² on the bins of x; else 0.
    pub(super) flag_fit: f64,
    pub(super) isa: Isa,
}

/// Leading functions of x against leading functions of y.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub x: &'a Span,
    pub y: &'a Span,
    pub weight: f64,
    /// The sum of its squared cross-moments.
    pub energy: f64,
}

/// A pair's distinct blocks. Those that short bases make equal are merged, with their weights.
pub(super) struct Blocks<'a> {
    blocks: [Block<'a>; Blocks::MOST],
    count: usize,
}

impl<'a> Cross<'a> {
    pub(super) fn new(
        x: &'a Basis,
        y: &'a Basis,
        joint: &Joint,
        isa: Isa,
        sums: &mut Vec<[f64; WIDTH]>,
        moments: &'a mut Vec<f64>,
    ) -> Self {
        let stride = if y.is_nominal() { y.counts.len() } else { WIDTH };
        moments.clear();
        moments.resize(stride * if x.is_nominal() { x.counts.len() } else { WIDTH }, 0.0);
        if y.is_nominal() {
            let roots = |basis: &Basis| {
                basis.counts.iter().map(|&c| f64::from(c).sqrt()).collect::<Vec<_>>()
            };
            let (x_roots, y_roots) = (roots(x), roots(y));
            joint.for_each(|row, column, count| {
                let root = x_roots[row] * y_roots[column];
                moments[row * stride + column] = count / root - root / x.n;
            });
        } else {
            isa.run(
                #[inline(always)]
                || against_waves(x, y, joint, sums, moments.as_chunks_mut().0),
            );
        }
        let mut flag_fit = 0.0;
        if y.is_long_flag() {
            let bins = sums.iter().zip(&x.counts);
            flag_fit =
                bins.map(|(sum, &count)| sum[0] * sum[0] / f64::from(count)).sum::<f64>() / x.n;
        }
        Self { x, y, moments, stride, flag_fit, isa }
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.x.n as usize
    }

    /// Returns the rows of a block.
    #[inline]
    pub(super) fn entries(&self, x: &Span, y: &Span) -> impl Iterator<Item = &[f64]> + Clone {
        let width = y.extent;
        (0..x.extent).map(move |row| &self.moments[row * self.stride..][..width])
    }

    pub(super) fn blocks(&self) -> Blocks<'a> {
        let first = Block { x: &self.x.spans[0], y: &self.y.spans[0], weight: 0.0, energy: 0.0 };
        let mut blocks = Blocks { blocks: [first; _], count: 0 };
        let mut places = [[u8::MAX; DEPTHS.len()]; DEPTHS.len()];
        let energies = self.isa.run(
            #[inline(always)]
            || self.energies(),
        );
        for (&(x_depth, y_depth, weight), energy) in BLOCKS.iter().zip(energies) {
            let (x, y) = (self.x.span_of_depth[x_depth], self.y.span_of_depth[y_depth]);
            if places[x][y] == u8::MAX {
                places[x][y] = blocks.count as u8;
                blocks.blocks[blocks.count] =
                    Block { x: &self.x.spans[x], y: &self.y.spans[y], weight, energy };
                blocks.count += 1;
            } else {
                blocks.blocks[usize::from(places[x][y])].weight += weight;
            }
        }
        blocks
    }

    /// Gives half of each block's weight to a copy with the rare levels merged. Their chance
    /// coincidences are so large that they would otherwise hide what the common levels show.
    pub(super) fn add_common_levels(&self, blocks: &mut Blocks<'a>) {
        if self.x.common.is_none() && self.y.common.is_none() {
            return;
        }
        for index in 0..blocks.count {
            blocks.blocks[index].weight /= 2.0;
            let all = blocks.blocks[index];
            let (x, y) =
                (self.x.common.as_ref().unwrap_or(all.x), self.y.common.as_ref().unwrap_or(all.y));
            let row_energy = |row: &[f64]| {
                let (common, rare) = row.split_at(y.extent);
                let merged: f64 = rare
                    .iter()
                    .zip(merging(self.y, y))
                    .map(|(moment, weight)| moment * weight)
                    .sum();
                common.iter().map(|moment| moment * moment).sum::<f64>() + merged * merged
            };
            let mut merged = vec![0.0; all.y.extent];
            for (row, weight) in self.entries(all.x, all.y).skip(x.extent).zip(merging(self.x, x)) {
                merged.iter_mut().zip(row).for_each(|(sum, moment)| *sum += weight * moment);
            }
            let energy = self.entries(x, all.y).chain([&merged[..]]).map(row_energy).sum();
            blocks.blocks[blocks.count + index] = Block { x, y, weight: all.weight, energy };
        }
        blocks.count *= 2;
    }

    /// Returns the sum of the squares in each of [`BLOCKS`].
    #[inline(always)]
    fn energies(&self) -> [f64; BLOCKS.len()] {
        if self.y.is_nominal() {
            return [sum_terms(self.moments, self.moments, |moment, _| [moment * moment])[0]; _];
        }
        // For each depth of x, the squares summed down each column. Only those in blocks are used.
        let rows = self.moments.as_chunks::<WIDTH>().0;
        let mut columns = [[0.0; WIDTH]; DEPTHS.len()];
        let (mut sums, mut start) = ([0.0; WIDTH], 0);
        for (out, depth) in columns.iter_mut().zip(DEPTHS) {
            let end = if self.x.is_nominal() { rows.len() } else { depth };
            for row in &rows[start..end] {
                sums = vector(|k| sums[k] + row[k] * row[k]);
            }
            (*out, start) = (sums, end);
        }
        let columns = std::hint::black_box(&columns);
        let mut energies = [0.0; BLOCKS.len()];
        for (energy, (x, y, _)) in energies.iter_mut().zip(BLOCKS) {
            *energy = columns[x][..DEPTHS[y]].iter().sum();
        }
        energies
    }
}

impl<'a> std::ops::Deref for Blocks<'a> {
    type Target = [Block<'a>];

    fn deref(&self) -> &[Block<'a>] {
        &self.blocks[..self.count]
    }
}

impl Blocks<'_> {
    /// Categories against numbers make one block for each depth, and one more of common levels.
    pub const MOST: usize = 2 * DEPTHS.len();
}

/// Returns the weights that combine the indicators of the bins beyond `span` into one.
fn merging(basis: &Basis, span: &Span) -> impl Iterator<Item = f64> {
    let rare = if basis.common.is_some() { &basis.counts[span.extent..] } else { &[] };
    let total = f64::from(rare.iter().sum::<u32>());
    rare.iter().map(move |&count| (f64::from(count) / total).sqrt())
}

/// Sums y's functions within each bin of x, then applies x's functions to the sums.
#[inline(always)]
fn against_waves(
    x: &Basis,
    y: &Basis,
    joint: &Joint,
    sums: &mut Vec<[f64; WIDTH]>,
    moments: &mut [[f64; WIDTH]],
) {
    sums.clear();
    sums.resize(x.counts.len(), [0.0; WIDTH]);
    joint.for_each(
        #[inline(always)]
        |x_bin, y_bin, count| {
            let (sum, functions) = (&mut sums[x_bin], y.table[y_bin]);
            *sum = vector(|k| sum[k] + count * f64::from(functions[k]));
        },
    );
    if x.is_nominal() {
        for ((moments, sum), &count) in moments.iter_mut().zip(sums).zip(&x.counts) {
            let scale = (x.n * f64::from(count)).sqrt().recip();
            *moments = sum.map(|sum| sum * scale);
        }
        return;
    }
    // Separate loops, so that each one's totals stay in registers.
    let bins = || x.table.iter().zip(sums.iter());
    let (mut first_row, mut first_column) = ([0.0; WIDTH], [0.0; WIDTH]);
    for (functions, sum) in bins() {
        first_row = vector(|k| first_row[k] + f64::from(functions[0]) * sum[k]);
        first_column = vector(|k| first_column[k] + f64::from(functions[k]) * sum[0]);
    }
    let mut core = [[0.0; CORE]; CORE];
    for (functions, sum) in bins() {
        for (row, &function) in core.iter_mut().zip(functions) {
            *row = vector(|k| row[k] + f64::from(function) * sum[k]);
        }
    }
    let (core, first_row, first_column) = std::hint::black_box((core, first_row, first_column));
    let scale = x.n.recip();
    moments[0] = first_row.map(|sum| sum * scale);
    moments.iter_mut().zip(first_column).for_each(|(row, sum)| row[0] = sum * scale);
    for (row, sums) in moments.iter_mut().zip(core) {
        row[..CORE].copy_from_slice(&sums.map(|sum| sum * scale));
    }
}
