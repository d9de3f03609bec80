//! Run-time choice of instruction set.
//!
//! Kernels are plain Rust over fixed-size arrays, compiled once for each instruction set. They use
//! no fused multiply-add and fix their order of summation, so every set gives the same bits.

#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};

#[cfg(target_arch = "x86_64")]
pulp::simd_type!({
    /// AVX-512 with a vector population count (Ice Lake, Zen 4 and later).
    pub struct Popcount512 {
        avx512f: f!("avx512f"),
        avx512bw: f!("avx512bw"),
        avx512dq: f!("avx512dq"),
        avx512vl: f!("avx512vl"),
        avx512vpopcntdq: f!("avx512vpopcntdq"),
        bmi1: f!("bmi1"),
        bmi2: f!("bmi2"),
        lzcnt: f!("lzcnt"),
        popcnt: f!("popcnt"),
    }
});

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// The build's baseline: SSE2 on x86-64, Neon on Arm.
    Portable,
    /// AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2(V3),
    /// AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(V4),
    /// AVX-512 with a vector population count.
    #[cfg(target_arch = "x86_64")]
    Avx512Popcount(Popcount512),
}

impl Isa {
    /// Lists the usable instruction sets, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            Popcount512::try_new().map(Self::Avx512Popcount),
            #[cfg(target_arch = "x86_64")]
            V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            V3::try_new().map(Self::Avx2),
            Some(Self::Portable),
        ];
        sets.into_iter().flatten()
    }

    /// Returns the fastest usable instruction set.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// Returns the proof that AVX-512 can be used, for a kernel that names its instructions.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn avx512(self) -> Option<pulp::core_arch::x86::Avx512f> {
        match self {
            Self::Avx512(simd) => Some(simd.avx512f),
            Self::Avx512Popcount(simd) => Some(simd.avx512f),
            Self::Portable | Self::Avx2(_) => None,
        }
    }

    /// Runs `kernel` with this set's instructions. They reach only inlined code, so the closure
    /// and what it calls in its loops must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self {
            Self::Portable => kernel(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.vectorize(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512Popcount(simd) => simd.vectorize(kernel),
        }
    }
}

/// Returns the smaller of two numbers in one instruction, which `f64::min` cannot for NaN's sake.
#[inline(always)]
pub(crate) fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Returns the larger of two numbers, as [`min`] does the smaller.
#[inline(always)]
pub(crate) fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Returns `exp(x)` for `x ≤ 0`, to a few units in the last place and no less than 1e-304. Unlike the
/// standard function, it is vectorised.
#[inline(always)]
pub(crate) fn exp_of_negative(x: f64) -> f64 {
    // Adding this rounds to a whole number, and leaves that number in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    // ln 2 in two parts, of which the first has exact multiples.
    const LN_2: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];
    let x = max(x, -700.0);
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let halvings = shifted - ROUNDER;
    let rest = x - halvings * LN_2[0] - halvings * LN_2[1];
    let series = (1..=12).rev().fold(1.0, |sum, k| 1.0 + sum * (rest * f64::from(k).recip()));
    f64::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 52))
}

/// Builds an array lane by lane. The standard `from_fn` is not always inlined, and then runs
/// without the chosen instructions.
#[inline(always)]
pub(crate) fn vector<T: Copy + Default, const N: usize>(lane: impl Fn(usize) -> T) -> [T; N] {
    let mut lanes = [T::default(); N];
    for (index, slot) in lanes.iter_mut().enumerate() {
        *slot = lane(index);
    }
    lanes
}

/// Independent partial sums that a reduction keeps, to fill the vector units.
const LANES: usize = 16;

/// Sums `terms(x[i], y[i])` over two equally long slices, `N` sums at a time.
#[inline(always)]
pub fn sum_terms<A: Copy, B: Copy, const N: usize>(
    x: &[A],
    y: &[B],
    terms: impl Fn(A, B) -> [f64; N],
) -> [f64; N] {
    let mut lanes = [[0.0; LANES]; N];
    let ((x_chunks, x_rest), (y_chunks, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    for (x, y) in x_chunks.iter().zip(y_chunks) {
        for lane in 0..LANES {
            let terms = terms(x[lane], y[lane]);
            for sum in 0..N {
                lanes[sum][lane] += terms[sum];
            }
        }
    }
    // Keeps the compiler from vectorising across the sums, to suit the code below.
    let mut sums = std::hint::black_box(lanes).map(|lanes| {
        let eight: [f64; 8] = vector(|lane| lanes[lane] + lanes[lane + 8]);
        add_lanes(eight)
    });
    for (&x, &y) in x_rest.iter().zip(y_rest) {
        for (sum, term) in sums.iter_mut().zip(terms(x, y)) {
            *sum += term;
        }
    }
    sums
}

/// Adds up a vector by halves, which takes three steps in place of seven.
#[inline(always)]
pub(crate) fn add_lanes(lanes: [f64; 8]) -> f64 {
    let four: [f64; 4] = vector(|lane| lanes[lane] + lanes[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_is_the_standard_one() {
        for x in (0..70_000).map(|step| -0.009_991 * f64::from(step)) {
            assert!((exp_of_negative(x) / x.exp() - 1.0).abs() < 2e-15, "{x}");
        }
        assert!((0.0..1e-303).contains(&exp_of_negative(f64::NEG_INFINITY)));
    }
}
