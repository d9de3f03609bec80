//! A few orthonormal functions of a column, and the arithmetic on sets of functions.
//!
//! A set of functions is a slice that holds one whole function after another.

use std::f32::consts::PI;

use covary_stats::{Categories, Column, Values};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::seq::SliceRandom;

use crate::rows::rng;

const COSINES: usize = 4;
/// The functions of the target whose means stand for a column's rarer levels.
const MEANS: usize = 4;
/// A function that keeps less of its variance than this beside others adds only rounding.
pub(super) const COLLINEAR: f32 = 2e-3;

/// Functions of unit length that are orthogonal to each other and to a constant.
pub(super) struct Basis {
    pub functions: Vec<f32>,
    pub rows: usize,
    /// Whether the first functions are smoother, and so worth trying without the others.
    pub ordered: bool,
}

impl Basis {
    /// Gives numbers cosines of their ranks, and up to `levels` of the commonest levels an
    /// indicator. Rarer levels share their means of the `target`'s functions. Gaps get an indicator.
    pub fn of(column: &Column, levels: usize, target: &[f32]) -> Self {
        let rows = column.len();
        let mut raw = match &column.values {
            Values::Numeric(numbers) => cosines(&numbers.offsets),
            Values::Categorical(categories) => of_levels(categories, levels, target),
        };
        if column.present() < rows {
            raw.extend((0..rows).map(|row| f32::from(!column.has(row))));
        }
        let (functions, _) = beyond(&constant(rows), &raw, rows);
        Self { functions, rows, ordered: matches!(column.values, Values::Numeric(_)) }
    }

    pub fn width(&self) -> usize {
        self.functions.len() / self.rows
    }

    /// Returns up to `count` functions.
    pub fn leading(&self, count: usize) -> &[f32] {
        &self.functions[..count.min(self.width()) * self.rows]
    }

    /// Returns the numbers of leading functions that are tried together.
    pub fn depths(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let (width, ordered) = (self.width(), self.ordered);
        (1..=width).filter(move |&depth| depth == width || ordered && depth <= 2)
    }
}

pub(super) fn constant(rows: usize) -> Vec<f32> {
    vec![(rows as f32).sqrt().recip(); rows]
}

pub(super) fn view(functions: &[f32], rows: usize) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(functions, rows, functions.len() / rows)
}

/// Returns the inner product of each of `left` with each of `right`.
pub(super) fn products(left: &[f32], right: &[f32], rows: usize) -> Mat<f64> {
    // In stretches, so that single precision never sums a whole long column.
    const STRETCH: usize = 4096;
    let (left, right) = (view(left, rows), view(right, rows));
    let mut sums = Mat::<f64>::zeros(left.ncols(), right.ncols());
    let mut part = Mat::<f32>::zeros(left.ncols(), right.ncols());
    for start in (0..rows).step_by(STRETCH) {
        let [left, right] = [left, right].map(|m| m.subrows(start, STRETCH.min(rows - start)));
        matmul(&mut part, Accum::Replace, left.transpose(), right, 1.0, Par::Seq);
        faer::zip!(&mut sums, &part).for_each(|faer::unzip!(sum, part)| *sum += f64::from(*part));
    }
    sums
}

/// Removes from `functions` their parts along the orthonormal `span`.
pub(super) fn remove(span: &[f32], functions: &mut [f32], rows: usize) {
    let shares = products(span, functions, rows);
    let shares = Mat::from_fn(shares.nrows(), shares.ncols(), |i, j| shares[(i, j)] as f32);
    let functions = MatMut::from_column_major_slice_mut(functions, rows, shares.ncols());
    matmul(functions, Accum::Add, view(span, rows), shares, -1.0, Par::Seq);
}

/// Returns orthonormal functions for what `raw` adds to `span`, and which of `raw` add anything.
pub(super) fn beyond(span: &[f32], raw: &[f32], rows: usize) -> (Vec<f32>, Vec<usize>) {
    let square = |function: &[f32]| products(function, function, rows)[(0, 0)] as f32;
    let (mut rest, mut new, mut kept) = (raw.to_vec(), Vec::new(), Vec::new());
    // Twice, since one removal leaves rounding errors along a long span.
    (0..2).for_each(|_| remove(span, &mut rest, rows));
    for (at, function) in rest.chunks_exact_mut(rows).enumerate() {
        remove(&new, function, rows);
        let left = square(function);
        if left > COLLINEAR * square(&raw[at * rows..][..rows]) {
            let scale = left.sqrt().recip();
            new.extend(function.iter().map(|value| value * scale));
            kept.push(at);
        }
    }
    (new, kept)
}

fn cosines(values: &[f64]) -> Vec<f32> {
    let present = values.iter().copied().zip(0_u32..).filter(|(value, _)| value.is_finite());
    let mut sorted: Vec<(f64, u32)> = present.collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (rows, mut below) = (values.len(), 0);
    let mut waves = vec![0.0; COSINES * rows];
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        let share = (below as f32 + tied.len() as f32 / 2.0) / sorted.len() as f32;
        let first = (PI * share).cos();
        let (mut before, mut cosine) = (1.0, first);
        for wave in waves.chunks_exact_mut(rows) {
            tied.iter().for_each(|&(_, row)| wave[row as usize] = cosine);
            (before, cosine) = (cosine, 2.0 * first * cosine - before);
        }
        below += tied.len();
    }
    // A value that most rows share would otherwise make a wave look like a constant.
    for wave in waves.chunks_exact_mut(rows) {
        let middle = sorted.get(sorted.len() / 2).map_or(0.0, |&(_, row)| wave[row as usize]);
        let sum: f64 = sorted.iter().map(|&(_, row)| f64::from(wave[row as usize] - middle)).sum();
        let mean = (sum / sorted.len() as f64) as f32;
        sorted.iter().for_each(|&(_, row)| wave[row as usize] = wave[row as usize] - middle - mean);
    }
    waves
}

fn of_levels(Categories { codes, levels }: &Categories, most: usize, target: &[f32]) -> Vec<f32> {
    let mut counts = vec![0_usize; levels.len()];
    for &code in codes.iter().filter(|&&code| (code as usize) < levels.len()) {
        counts[code as usize] += 1;
    }
    let mut used: Vec<usize> = (0..levels.len()).filter(|&code| counts[code] > 0).collect();
    used.sort_by(|&a, &b| counts[b].cmp(&counts[a]).then(levels[a].cmp(&levels[b])));
    // The others imply the commonest level, whose indicator is nearest to a constant.
    let own = used.iter().skip(usize::from(used.len() <= most)).take(most);
    let indicator =
        |&level: &usize| codes.iter().map(move |&code| f32::from(code as usize == level));
    let mut functions: Vec<f32> = own.flat_map(indicator).collect();
    if used.len() > most + 1 {
        let mut is_rare = vec![true; levels.len()];
        used[..most].iter().for_each(|&level| is_rare[level] = false);
        let mut order: Vec<usize> = (0..codes.len()).collect();
        order.retain(|&row| is_rare.get(codes[row] as usize) == Some(&true));
        order.shuffle(&mut rng(0, 0));
        for function in target.chunks_exact(codes.len()).take(MEANS) {
            functions.extend(running_means(codes, levels.len(), &order, function));
        }
    }
    functions
}

/// Gives each row in `order` the shrunk mean of `values` on the earlier rows of its level. A row
/// never sees its own value, so this gains no more on noise than a fixed function would.
fn running_means(codes: &[u32], levels: usize, order: &[usize], values: &[f32]) -> Vec<f32> {
    let (mut seen, mut means) = (vec![[0.0, 2.0]; levels], vec![0.0; codes.len()]);
    for &row in order {
        let [sum, count] = &mut seen[codes[row] as usize];
        means[row] = *sum / *count;
        (*sum, *count) = (*sum + values[row], *count + 1.0);
    }
    means
}
