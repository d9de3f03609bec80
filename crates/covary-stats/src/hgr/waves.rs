//! The functions of a numeric column: its rank, and cosines of its rank, made orthonormal.

use std::f64::consts::{PI, SQRT_2};

use crate::simd::{self, add_lanes};

/// Vectors are padded with zeros to a multiple of this, so that loops need no remainder.
const LANES: usize = 8;

/// The functions that a column's ties have not flattened.
pub(super) struct Waves {
    /// Slot 0 is the rank, and slot `k` the cosine with `k + 1` half-periods.
    pub slots: Vec<usize>,
    /// One over the root of each bin's share of the rows, padded.
    pub inverse_roots: Vec<f64>,
    vectors: Vec<f64>,
}

impl Waves {
    /// Averages the first `wanted` functions over each bin, and orthonormalises them in turn.
    #[inline(always)]
    pub fn new(counts: &[u32], wanted: usize) -> Self {
        let (bins, n) = (counts.len(), f64::from(counts.iter().sum::<u32>()));
        let padded = bins.next_multiple_of(LANES);
        let (mut inverse_roots, mut vector) = (vec![0.0; padded], vec![0.0; padded]);
        // At each edge between bins: sin kθ, sin (k-1)θ and cos θ, for θ = π × the share below it.
        let [mut sines, mut earlier_sines, mut cosines] = [(); 3].map(|()| vec![0.0; padded + 1]);
        let mut below = 0.0;
        for (bin, &count) in counts.iter().enumerate() {
            let (count, root) = (f64::from(count), (f64::from(count) / n).sqrt());
            (inverse_roots[bin], vector[bin]) =
                (root.recip(), (2.0 * below + count - n) / n * root);
            below += count;
            (sines[bin + 1], cosines[bin + 1]) = (PI * below / n).sin_cos();
        }
        // What is left of a function must be spread over several rows to be worth a slot. The
        // offset keeps round variances, which small balanced columns have, off the threshold.
        let least_variance = (10.0 / n).clamp(0.002, 0.1) + 1e-9;

        let mut waves =
            Self { slots: Vec::new(), inverse_roots, vectors: Vec::with_capacity(wanted * padded) };
        let mut shares = Vec::with_capacity(wanted);
        for slot in 0..wanted {
            if slot > 0 {
                for ((earlier, sine), cosine) in earlier_sines.iter_mut().zip(&sines).zip(&cosines)
                {
                    *earlier = 2.0 * cosine * sine - *earlier;
                }
                std::mem::swap(&mut sines, &mut earlier_sines);
                let scale = SQRT_2 / (PI * (slot + 1) as f64);
                let edges = sines.iter().zip(&sines[1..]);
                for ((out, (low, high)), inverse) in
                    vector.iter_mut().zip(edges).zip(&waves.inverse_roots)
                {
                    *out = (high - low) * scale * inverse;
                }
                shares.clear();
                for earlier in waves.vectors() {
                    shares.push(dot(earlier, &vector));
                }
                let earlier = waves.vectors.as_chunks::<LANES>().0;
                for (at, chunk) in vector.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let mut rest = *chunk;
                    for (index, share) in shares.iter().enumerate() {
                        let earlier = &earlier[index * (padded / LANES) + at];
                        rest = simd::vector(|lane| rest[lane] - share * earlier[lane]);
                    }
                    *chunk = rest;
                }
            }
            let variance = dot(&vector, &vector);
            if slot == 0 || variance > least_variance {
                let scale = variance.sqrt().recip();
                vector.iter_mut().for_each(|value| *value *= scale);
                waves.slots.push(slot);
                waves.vectors.extend_from_slice(&vector);
            }
            if waves.slots.len() + 1 == bins {
                break;
            }
        }
        waves
    }

    /// Returns a padded unit vector for each slot: its function times the root of each bin's share.
    #[inline(always)]
    pub fn vectors(&self) -> impl Iterator<Item = &[f64]> {
        self.vectors.chunks_exact(self.inverse_roots.len())
    }
}

/// Returns the inner product of two padded vectors.
#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        lanes = simd::vector(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    add_lanes(std::hint::black_box(lanes))
}
