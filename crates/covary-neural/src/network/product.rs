//! The one matrix kernel behind convolution and both of its gradients.
//!
//! The left matrix is never built: its entry `(i, j)` is `values[rows[i] + columns[j]]`, which
//! describes the patches of an image, and their transpose, without copying them.

use pulp::{Arch, Simd, WithSimd};

/// The floats in the widest vector; narrower ones divide it.
pub(super) const WIDEST: usize = 16;
/// The rows whose sums stay in registers together.
const TILE: usize = 8;
/// The terms of each sum taken in one pass, so that the right matrix stays in cache.
const DEPTH: usize = 256;

/// A matrix whose entry `(i, j)` is `values[rows[i] + columns[j]]`.
#[derive(Clone, Copy)]
pub(super) struct Gathered<'a> {
    pub values: &'a [f32],
    pub rows: &'a [usize],
    pub columns: &'a [usize],
}

impl Gathered<'_> {
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }

    /// Multiplies by a row-major matrix. A row of the result does not depend on the other rows.
    pub fn times(self, right: &[f32], width: usize) -> Vec<f32> {
        self.times_on(Arch::new(), right, width)
    }

    /// Adds the product to `out`; `width` is a multiple of [`WIDEST`].
    pub fn add_times(self, right: &[f32], width: usize, out: &mut [f32]) {
        self.add_times_on(Arch::new(), right, width, out);
    }

    fn times_on(self, arch: Arch, right: &[f32], width: usize) -> Vec<f32> {
        if !width.is_multiple_of(WIDEST) {
            let padded = width.next_multiple_of(WIDEST);
            let product = self.times_on(arch, &resized(right, width, padded), padded);
            return resized(&product, padded, width);
        }
        let mut out = vec![0.0; self.rows.len() * width];
        self.add_times_on(arch, right, width, &mut out);
        out
    }

    fn add_times_on(self, arch: Arch, right: &[f32], width: usize, out: &mut [f32]) {
        let reach = |offsets: &[usize]| offsets.iter().copied().max().unwrap_or(0);
        assert!(reach(self.rows) + reach(self.columns) < self.values.len());
        assert_eq!(right.len(), self.columns.len() * width);
        arch.dispatch(Product { left: self, right, width, out });
    }
}

/// Transposes each of a run of row-major matrices.
pub(super) fn transposed_blocks(values: &[f32], rows: usize, columns: usize) -> Vec<f32> {
    let mut out = vec![0.0; values.len()];
    for (out, block) in
        out.chunks_exact_mut(rows * columns).zip(values.chunks_exact(rows * columns))
    {
        // A few rows at a time, so that they stay in cache while their columns are read.
        for (band, lines) in block.chunks(TILE * columns).enumerate() {
            for (column, out) in out.chunks_exact_mut(rows).enumerate() {
                let entries = out[band * TILE..].iter_mut().zip(lines.chunks_exact(columns));
                entries.for_each(|(out, line)| *out = line[column]);
            }
        }
    }
    out
}

/// Cuts each row, or pads it with zeros.
fn resized(matrix: &[f32], from: usize, to: usize) -> Vec<f32> {
    let mut out = vec![0.0; matrix.len() / from * to];
    let kept = from.min(to);
    for (out, row) in out.chunks_exact_mut(to).zip(matrix.chunks_exact(from)) {
        out[..kept].copy_from_slice(&row[..kept]);
    }
    out
}

struct Product<'a> {
    left: Gathered<'a>,
    right: &'a [f32],
    width: usize,
    out: &'a mut [f32],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (right, out) = (S::as_simd_f32s(self.right).0, S::as_mut_simd_f32s(self.out).0);
        let vectors = self.width / S::F32_LANES;
        for (columns, right) in self.left.columns.chunks(DEPTH).zip(right.chunks(DEPTH * vectors)) {
            for (rows, out) in self.left.rows.chunks(TILE).zip(out.chunks_mut(TILE * vectors)) {
                let left = Gathered { values: self.left.values, rows, columns };
                let mut first = 0;
                while S::REGISTER_COUNT >= 32 && first + 2 <= vectors {
                    add_tile::<S, 2>(simd, left, right, out, first, vectors);
                    first += 2;
                }
                for first in first..vectors {
                    add_tile::<S, 1>(simd, left, right, out, first, vectors);
                }
            }
        }
    }
}

/// Adds to `V` vectors, from the `first`, of at most [`TILE`] rows of the result.
#[inline(always)]
fn add_tile<S: Simd, const V: usize>(
    simd: S,
    left: Gathered<'_>,
    right: &[S::f32s],
    out: &mut [S::f32s],
    first: usize,
    vectors: usize,
) {
    // A short tile repeats its last row, and the extra sums are dropped.
    let mut starts = [left.values.as_ptr(); TILE];
    for (i, start) in starts.iter_mut().enumerate() {
        *start = start.wrapping_add(left.rows[i.min(left.rows.len() - 1)]);
    }
    let mut sums = [[simd.splat_f32s(0.0); V]; TILE];
    for (&column, right) in left.columns.iter().zip(right.chunks_exact(vectors)) {
        let right = &right[first..first + V];
        for i in 0..TILE {
            // SAFETY: `add_times_on` checked that the largest row plus the largest column is inside
            // `values`. A check here would double the instructions in the loop.
            let entry = simd.splat_f32s(unsafe { *starts[i].add(column) });
            for v in 0..V {
                sums[i][v] = simd.mul_add_e_f32s(entry, right[v], sums[i][v]);
            }
        }
    }
    for (out, sums) in out.chunks_exact_mut(vectors).zip(sums) {
        for (out, sum) in out[first..first + V].iter_mut().zip(sums) {
            *out = simd.add_f32s(*out, sum);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn every_instruction_set_matches_the_definition(
            rows in prop::collection::vec(0..50_usize, 1..20),
            columns in prop::collection::vec(0..50_usize, 1..300),
            width in 1..70_usize,
        ) {
            // Small integers, so that every order of summation is exact.
            let ramp = |len: usize| (0..len).map(|i| (i * i % 11) as f32 - 5.0).collect::<Vec<_>>();
            let (values, right) = (ramp(100), ramp(columns.len() * width));
            let entry = |row: usize, k: usize| -> f32 {
                columns.iter().zip(right.chunks(width)).map(|(c, r)| values[row + c] * r[k]).sum()
            };
            let expected: Vec<f32> =
                rows.iter().flat_map(|&row| (0..width).map(move |k| entry(row, k))).collect();
            let left = Gathered { values: &values, rows: &rows, columns: &columns };
            let arches = [
                Some(Arch::Scalar),
                Some(Arch::new()),
                #[cfg(target_arch = "x86_64")]
                pulp::x86::V3::try_new().map(Arch::V3),
            ];
            for arch in arches.into_iter().flatten() {
                prop_assert_eq!(&left.times_on(arch, &right, width), &expected);
            }
        }
    }
}
