//! Orthonormal functions on a column's bins.

use std::f64::consts::PI;

use crate::null::{Entry, Form, ln_share_alike};
use crate::simd::{Isa, sum_terms};

/// The functions of a numeric column: enough for a wave of eight periods at any phase.
pub(super) const WIDTH: usize = 24;
/// The numbers of leading functions that blocks use.
pub(super) const DEPTHS: [usize; 5] = [1, 2, 4, 8, WIDTH];
/// Rows needed for each function, so that a short column cannot fit its noise.
const ROWS_PER_FUNCTION: usize = 4;

/// Functions with mean 0 and variance 1 over the column's rows, and no correlation.
///
/// A numeric column has its rank, then the cosines of 2 to [`WIDTH`] half-periods of its rank. A
/// categorical one has its centred indicators, which are not stored, and has them at every depth.
pub(super) struct Basis {
    /// The rows in each bin.
    pub counts: Vec<u32>,
    /// The rows in all.
    pub n: f64,
    /// Each bin's functions. One that ties leave no room for is zero. Empty for categories.
    pub table: Vec<[f32; WIDTH]>,
    /// For each depth, the first of `spans` that has its functions.
    pub span_of_depth: [usize; DEPTHS.len()],
    pub spans: Vec<Span>,
    /// The log of the smallest p-value that the column allows.
    pub ln_least_p: f64,
}

/// Some leading functions of a basis.
pub(super) struct Span {
    /// The rows or columns of the cross-moments that they occupy.
    pub extent: usize,
    /// The root of their number.
    pub root_rank: f64,
    pub form: Form,
}

impl Basis {
    pub fn indicators(counts: Vec<u32>) -> Self {
        let n: f64 = counts.iter().copied().map(f64::from).sum();
        let leverages: Vec<f64> =
            counts.iter().map(|&count| 1.0 / f64::from(count) - 1.0 / n).collect();
        let rank = counts.len() - 1;
        // Leverage is itself a function of the category, so the projection keeps all of it.
        let deviations = counts
            .iter()
            .zip(&leverages)
            .map(|(&c, h)| f64::from(c) * (h - rank as f64 / n).powi(2));
        let span = Span::new(counts.len(), rank, &counts, &leverages, deviations.sum());
        let ln_least_p = ln_share_alike(counts.iter().copied());
        Self { counts, n, table: Vec::new(), span_of_depth: [0; _], spans: vec![span], ln_least_p }
    }

    pub fn waves(counts: Vec<u32>, isa: Isa) -> Self {
        isa.run(
            #[inline(always)]
            || {
                let n: f64 = counts.iter().copied().map(f64::from).sum();
                let bins = counts.len();
                let mut table = vec![[0.0; WIDTH]; bins];
                let mut span_of_depth = [0; _];
                let mut spans: Vec<Span> = Vec::new();
                let inverse_roots: Vec<f64> =
                    counts.iter().map(|&c| f64::from(c).sqrt().recip()).collect();
                let (slots, vectors) =
                    orthonormal_waves(&counts, (n as usize / ROWS_PER_FUNCTION).clamp(1, WIDTH));
                let mut leverages = vec![0.0; bins];
                let mut rank = 0;
                for (depth, span_index) in DEPTHS.into_iter().zip(&mut span_of_depth) {
                    let previous =
                        std::mem::replace(&mut rank, slots.partition_point(|&slot| slot < depth));
                    for (&slot, vector) in
                        slots[..rank].iter().zip(vectors.chunks_exact(bins)).skip(previous)
                    {
                        for bin in 0..bins {
                            let value = vector[bin] * inverse_roots[bin];
                            table[bin][slot] = (value * n.sqrt()) as f32;
                            leverages[bin] += value * value;
                        }
                    }
                    if rank > previous {
                        let weighted: Vec<f64> =
                            leverages.iter().zip(&inverse_roots).map(|(h, r)| h / r).collect();
                        let kept = vectors
                            .chunks_exact(bins)
                            .take(rank)
                            .map(|v| dot(v, &weighted).powi(2));
                        spans.push(Span::new(
                            slots[rank - 1] + 1,
                            rank,
                            &counts,
                            &leverages,
                            kept.sum(),
                        ));
                    }
                    *span_index = spans.len() - 1;
                }
                let ln_least_p = ln_share_alike(counts.iter().copied());
                Self { counts, n, table, span_of_depth, spans, ln_least_p }
            },
        )
    }

    pub fn is_nominal(&self) -> bool {
        self.table.is_empty()
    }

    /// Returns, for each bin, the sum of the leading functions times `coefficients`.
    pub fn combine(&self, coefficients: &[f64]) -> Vec<f64> {
        if self.is_nominal() {
            let bins = coefficients.iter().zip(&self.counts);
            return bins
                .map(|(weight, &count)| weight * (self.n / f64::from(count)).sqrt())
                .collect();
        }
        let at =
            |row: &[f32; WIDTH]| row.iter().zip(coefficients).map(|(&f, c)| f64::from(f) * c).sum();
        self.table.iter().map(at).collect()
    }
}

impl Span {
    /// `leverages` is the diagonal of the projection on the functions, for each bin, and
    /// `kept_leverage` the squared length of its own projection.
    fn new(
        extent: usize,
        rank: usize,
        counts: &[u32],
        leverages: &[f64],
        kept_leverage: f64,
    ) -> Self {
        let entry = |(&rows, &h): (&u32, &f64)| Entry {
            rows: f64::from(rows),
            diagonal: h,
            row_squares: h,
        };
        let entries: Vec<Entry> = counts.iter().zip(leverages).map(entry).collect();
        let (n, rank) = (entries.iter().map(|entry| entry.rows).sum::<f64>(), rank as f64);
        // The sum of the projection's cubed entries is at most this, and equal for indicators.
        // The bound takes one pass, and errs towards larger p-values.
        let cubes =
            entries.iter().map(|e| e.rows * e.diagonal * e.diagonal).sum::<f64>() - rank / n;
        Self {
            extent,
            root_rank: rank.sqrt(),
            form: Form::new(&entries, kept_leverage, cubes, rank),
        }
    }
}

/// Averages the first `wanted` functions over each bin, and orthonormalises them in turn.
///
/// Returns the slots of those that ties have not flattened, and for each a unit vector: the
/// function times the root of each bin's share of the rows.
#[inline(always)]
pub(super) fn orthonormal_waves(counts: &[u32], wanted: usize) -> (Vec<usize>, Vec<f64>) {
    let bins = counts.len();
    let n: f64 = counts.iter().copied().map(f64::from).sum();
    let mut edges = vec![0.0; bins + 1];
    (0..bins).for_each(|bin| edges[bin + 1] = edges[bin] + f64::from(counts[bin]) / n);
    let roots: Vec<f64> = counts.iter().map(|&count| (f64::from(count) / n).sqrt()).collect();
    let inverse_roots: Vec<f64> = roots.iter().map(|root| root.recip()).collect();
    // What is left of a function must be spread over several rows to be worth a slot.
    let least_variance = (10.0 / n).clamp(0.002, 0.1);

    let (mut sines, cosines): (Vec<f64>, Vec<f64>) =
        edges.iter().map(|edge| (PI * edge).sin_cos()).unzip();
    let mut earlier_sines = vec![0.0; bins + 1];
    let (mut slots, mut vectors) = (Vec::new(), Vec::with_capacity(wanted * bins));
    let mut vector: Vec<f64> =
        (0..bins).map(|bin| (edges[bin] + edges[bin + 1] - 1.0) * roots[bin]).collect();
    for slot in 0..wanted {
        if slots.len() + 1 == bins {
            break;
        }
        if slot > 0 {
            for ((earlier, sine), cosine) in earlier_sines.iter_mut().zip(&mut sines).zip(&cosines)
            {
                (*earlier, *sine) = (*sine, 2.0 * cosine * *sine - *earlier);
            }
            let scale = std::f64::consts::SQRT_2 / (PI * (slot + 1) as f64);
            for (((out, low), high), inverse) in
                vector.iter_mut().zip(&sines).zip(&sines[1..]).zip(&inverse_roots)
            {
                *out = (high - low) * scale * inverse;
            }
            let mut shares = [0.0; WIDTH];
            for (share, earlier) in shares.iter_mut().zip(vectors.chunks_exact(bins)) {
                *share = dot(earlier, &vector);
            }
            for (share, earlier) in shares.iter().zip(vectors.chunks_exact(bins)) {
                vector
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(value, earlier)| *value -= share * earlier);
            }
        }
        let variance = dot(&vector, &vector);
        // The offset keeps round variances, which small balanced columns have, off the threshold.
        if slot == 0 || variance > least_variance + 1e-9 {
            let scale = variance.sqrt().recip();
            slots.push(slot);
            vectors.extend(vector.iter().map(|value| value * scale));
        }
    }
    (slots, vectors)
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_terms(a, b, |a, b| [a * b])[0]
}
