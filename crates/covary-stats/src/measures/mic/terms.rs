//! The terms `c ln c` that a column's cost is made of, looked up for a block of edges at a time.

use std::array::from_fn;

use crate::simd::Isa;

/// The edges that are solved for side by side.
pub(super) const BLOCK: usize = 16;
/// The entries that one AVX-512 instruction can choose among.
const WINDOW: usize = 16;

/// One number for each edge of a block.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Lanes(pub [f64; BLOCK]);

/// `c ln c` for each count from `-most` to `most`, and a little beyond; zero below 1.
#[derive(Default)]
pub(crate) struct Terms {
    table: Vec<f64>,
    most: usize,
}

impl Terms {
    /// Makes room for the counts of this many points.
    pub(super) fn cover(&mut self, points: usize) {
        if points > self.most {
            let terms = (1..points + 2 * WINDOW).map(|count| count as f64 * (count as f64).ln());
            self.table = std::iter::repeat_n(0.0, points + 1).chain(terms).collect();
            self.most = points;
        }
    }

    #[inline(always)]
    pub(super) fn of(&self, count: u32) -> f64 {
        self.table[self.most + count as usize]
    }

    /// Adds to each lane of each of the `sums`, with this `sign`, the term of the lane's end less
    /// the sum's start. The `ends` ascend.
    #[inline(always)]
    pub(super) fn add(
        &self,
        sums: &mut [Lanes],
        starts: impl Iterator<Item = u32> + Clone,
        ends: &[u32; BLOCK],
        sign: f64,
        #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))] isa: Isa,
    ) {
        for (part, ends) in ends.as_chunks::<8>().0.iter().enumerate() {
            // The lanes' terms lie the same distances apart in the table, whatever the start.
            let offsets: [usize; 8] = from_fn(|lane| (ends[lane] - ends[0]) as usize);
            let firsts = starts.clone().map(|start| self.most + ends[0] as usize - start as usize);
            let work =
                sums.iter_mut().map(|sums| &mut sums.0.as_chunks_mut::<8>().0[part]).zip(firsts);
            #[cfg(target_arch = "x86_64")]
            if let Some(simd) = isa.avx512()
                && offsets[7] < 2 * WINDOW
            {
                match offsets[7] < WINDOW {
                    true => self.by_shuffle::<1>(work, offsets, sign, simd),
                    false => self.by_shuffle::<2>(work, offsets, sign, simd),
                }
                continue;
            }
            for (sums, first) in work {
                let terms = &self.table[first..][..=offsets[7]];
                *sums = from_fn(|lane| sums[lane] + sign * terms[offsets[lane].min(offsets[7])]);
            }
        }
    }

    /// Loads a stretch of the table whole and picks the terms out of it, which is several times
    /// as fast as loading them one by one.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn by_shuffle<'a, const WINDOWS: usize>(
        &self,
        work: impl Iterator<Item = (&'a mut [f64; 8], usize)>,
        offsets: [usize; 8],
        sign: f64,
        simd: pulp::core_arch::x86::Avx512f,
    ) {
        use pulp::cast;
        let later = (0..8).fold(0, |mask, lane| mask | u8::from(offsets[lane] >= WINDOW) << lane);
        for (sums, first) in work {
            let vectors = self.table[first..first + WINDOWS * WINDOW].as_chunks::<8>().0;
            let mut terms =
                simd._mm512_permutex2var_pd(cast(vectors[0]), cast(offsets), cast(vectors[1]));
            if let [_, _, low, high] = *vectors {
                let far = simd._mm512_permutex2var_pd(cast(low), cast(offsets), cast(high));
                terms = simd._mm512_mask_blend_pd(later, terms, far);
            }
            *sums =
                cast(simd._mm512_add_pd(cast(*sums), simd._mm512_mul_pd(cast([sign; 8]), terms)));
        }
    }
}
