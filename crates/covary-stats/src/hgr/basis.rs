//! Orthonormal functions on a column's bins.

use super::waves::{Waves, dot};
use crate::null::{Entry, Form, ln_share_alike};
use crate::simd::Isa;

/// The functions of a numeric column: enough for a wave of eight periods at any phase.
pub(super) const WIDTH: usize = 24;
/// The numbers of leading functions that blocks use.
pub(super) const DEPTHS: [usize; 5] = [1, 2, 4, 8, WIDTH];
/// Rows needed for each function, so that a short column cannot fit its noise.
pub(super) const ROWS_PER_FUNCTION: usize = 4;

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
    /// For categories with rare levels: the indicators of the first `extent` bins alone, which are
    /// common, against the rest together.
    pub common: Option<Span>,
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
        let spans = vec![Span::indicators(counts.len(), &counts, n)];
        // Two levels of √n rows are expected to share one row, so sharing a few is no surprise.
        let is_common = |count: u32| f64::from(count) >= n.sqrt();
        let mut extent = counts.iter().take_while(|&&count| is_common(count)).count();
        if extent > 0 && !is_common(counts[extent..].iter().sum()) {
            extent -= 1;
        }
        let common = (extent > 0 && extent + 1 < counts.len()).then(|| {
            let merged = [&counts[..extent], &[counts[extent..].iter().sum()]].concat();
            Span::indicators(extent, &merged, n)
        });
        let ln_least_p = ln_share_alike(counts.iter().copied());
        Self { counts, n, table: Vec::new(), span_of_depth: [0; _], spans, common, ln_least_p }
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
                let waves = Waves::new(&counts, (n as usize / ROWS_PER_FUNCTION).clamp(1, WIDTH));
                // Each bin's share of the projection's trace, and that over the root of its share.
                let mut traces = vec![0.0; waves.inverse_roots.len()];
                let mut weighted = traces.clone();
                let mut rank = 0;
                for (depth, span_index) in DEPTHS.into_iter().zip(&mut span_of_depth) {
                    let previous = std::mem::replace(
                        &mut rank,
                        waves.slots.partition_point(|&slot| slot < depth),
                    );
                    for (&slot, vector) in
                        waves.slots[..rank].iter().zip(waves.vectors()).skip(previous)
                    {
                        for ((row, value), inverse) in
                            table.iter_mut().zip(vector).zip(&waves.inverse_roots)
                        {
                            row[slot] = (value * inverse) as f32;
                        }
                        traces
                            .iter_mut()
                            .zip(vector)
                            .for_each(|(trace, value)| *trace += value * value);
                    }
                    if rank > previous {
                        for ((out, trace), inverse) in
                            weighted.iter_mut().zip(&traces).zip(&waves.inverse_roots)
                        {
                            *out = trace * inverse;
                        }
                        let mut kept = 0.0;
                        for vector in waves.vectors().take(rank) {
                            kept += dot(vector, &weighted).powi(2) / n;
                        }
                        let leverages = traces
                            .iter()
                            .zip(&counts)
                            .map(|(trace, &count)| trace / f64::from(count));
                        spans.push(Span::new(
                            waves.slots[rank - 1] + 1,
                            rank,
                            &counts,
                            &leverages.collect::<Vec<_>>(),
                            kept,
                        ));
                    }
                    *span_index = spans.len() - 1;
                }
                let ln_least_p = ln_share_alike(counts.iter().copied());
                Self { counts, n, table, span_of_depth, spans, common: None, ln_least_p }
            },
        )
    }

    /// Returns the number of slots up to the last that holds a function.
    pub fn extent(&self) -> usize {
        self.spans.last().map_or(0, |span| span.extent)
    }

    pub fn is_nominal(&self) -> bool {
        self.table.is_empty()
    }

    /// Returns whether this is a two-valued column whose rarer value is too rare for the waves to
    /// resolve, yet has rows enough to be fitted on the other column's bins.
    pub fn is_long_flag(&self) -> bool {
        let is_rare = |count: u32| f64::from(count) * 10.0 < self.n;
        !self.is_nominal()
            && self.n >= 1000.0
            && matches!(self.counts[..], [a, b] if is_rare(a.min(b)))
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
    fn indicators(extent: usize, counts: &[u32], n: f64) -> Self {
        let leverages: Vec<f64> =
            counts.iter().map(|&count| 1.0 / f64::from(count) - 1.0 / n).collect();
        // Leverage is itself a function of the category, so the projection keeps all of it.
        let mean = (counts.len() - 1) as f64 / n;
        let kept =
            counts.iter().zip(&leverages).map(|(&count, h)| f64::from(count) * (h - mean).powi(2));
        Self::new(extent, counts.len() - 1, counts, &leverages, kept.sum())
    }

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
