//! Which rows a picture shows: thinning, the outlier rule, and the two frames around a column.

use std::borrow::Cow;

use pulp::{Arch, Simd, WithSimd};
use rand::{RngExt, SeedableRng};

/// A picture of more rows than this is drawn from a sample. It has long since converged, and the
/// bound keeps the fixed-point counts within 32 bits.
pub(super) const MOST_ROWS: usize = 1 << 17;

/// A closed interval of a column's values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub low: f64,
    pub high: f64,
}

/// Two ways to frame one column.
pub(super) struct Frames {
    /// Modified z-scores up to 3.5; everything, where over half the values tie.
    pub inliers: Span,
    /// All but stray values: a cluster of over 1% of the rows stays, however far off it lies.
    pub wide: Span,
}

/// Returns the complete rows whose modified z-score is at most 3.5 in both columns.
///
/// The score is `0.6745 |v − median| / MAD`. A column in which over half the values tie has no
/// MAD, and loses no rows. These are the rows that the correlation heads describe.
///
/// # Examples
/// ```
/// let (x, y) = covary_neural::inliers(&[1.0, 2.0, 3.0, 90.0], &[5.0, 7.0, 6.0, 8.0]);
/// assert_eq!((x, y), (vec![1.0, 2.0, 3.0], vec![5.0, 7.0, 6.0]));
/// ```
pub fn inliers(x: &[f64], y: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let (x, y) = complete(rows(x, y));
    let (span_x, span_y) = (Frames::around(&x).inliers, Frames::around(&y).inliers);
    rows(&x, &y).filter(|&(x, y)| span_x.holds(x) && span_y.holds(y)).unzip()
}

/// Returns the complete rows, or an even sample of at most [`MOST_ROWS`] of them.
#[inline(always)]
pub(super) fn shown_rows<'a>(x: &'a [f64], y: &'a [f64]) -> (Cow<'a, [f64]>, Cow<'a, [f64]>) {
    let n = x.len().min(y.len());
    if n > MOST_ROWS {
        let (x, y) = complete(thinned(x, y));
        if x.len() >= MOST_ROWS / 2 {
            return (x.into(), y.into());
        }
    } else if rows(x, y).fold(true, |all, (x, y)| all & x.is_finite() & y.is_finite()) {
        return (x[..n].into(), y[..n].into());
    }
    let (x, y) = complete(rows(x, y));
    let (x, y) = if x.len() > MOST_ROWS { thinned(&x, &y).unzip() } else { (x, y) };
    (x.into(), y.into())
}

impl Span {
    const ALL: Self = Self { low: f64::MIN, high: f64::MAX };

    #[inline(always)]
    pub fn holds(self, value: f64) -> bool {
        (self.low <= value) & (value <= self.high)
    }

    #[inline(always)]
    fn holds_each<S: Simd>(self, simd: S, values: S::f64s) -> S::m64s {
        let above = simd.less_than_or_equal_f64s(simd.splat_f64s(self.low), values);
        simd.and_m64s(above, simd.less_than_or_equal_f64s(values, simd.splat_f64s(self.high)))
    }

    /// Halving first keeps the width of `-1e308..1e308` finite.
    #[inline(always)]
    pub fn radius(self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    #[inline(always)]
    pub fn middle(self) -> f64 {
        self.high / 2.0 + self.low / 2.0
    }

    /// Returns, for each column, the smallest span around the rows that lie within both limits.
    pub fn enclosing(columns: [&[f64]; 2], limits: [Self; 2]) -> [Self; 2] {
        let spans = Arch::new().dispatch(Enclose { columns, limits });
        spans.map(|span| if span.low <= span.high { span } else { Self { low: 0.0, high: 0.0 } })
    }
}

/// Written with explicit vectors, since the compiler leaves a conditional minimum scalar.
struct Enclose<'a> {
    columns: [&'a [f64]; 2],
    limits: [Span; 2],
}

impl WithSimd for Enclose<'_> {
    type Output = [Span; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [Span; 2] {
        let Self { columns, limits } = self;
        let ((x, rest_x), (y, rest_y)) = (S::as_simd_f64s(columns[0]), S::as_simd_f64s(columns[1]));
        let (top, bottom) = (simd.splat_f64s(f64::INFINITY), simd.splat_f64s(f64::NEG_INFINITY));
        let (mut lows, mut highs) = ([top; 2], [bottom; 2]);
        for (&x, &y) in x.iter().zip(y) {
            let kept = simd.and_m64s(limits[0].holds_each(simd, x), limits[1].holds_each(simd, y));
            for (axis, values) in [x, y].into_iter().enumerate() {
                lows[axis] = simd.min_f64s(lows[axis], simd.select_f64s(kept, values, top));
                highs[axis] = simd.max_f64s(highs[axis], simd.select_f64s(kept, values, bottom));
            }
        }
        let mut spans = [0, 1].map(|axis| Span {
            low: simd.reduce_min_f64s(lows[axis]),
            high: simd.reduce_max_f64s(highs[axis]),
        });
        for (x, y) in
            rows(rest_x, rest_y).filter(|&(x, y)| limits[0].holds(x) && limits[1].holds(y))
        {
            for (span, value) in spans.iter_mut().zip([x, y]) {
                *span = Span { low: span.low.min(value), high: span.high.max(value) };
            }
        }
        spans
    }
}

impl Frames {
    /// Frames a column without gaps, by selection alone.
    #[inline(always)]
    pub fn around(values: &[f64]) -> Self {
        let n = values.len();
        if n == 0 {
            return Self { inliers: Span::ALL, wide: Span::ALL };
        }
        let mut keys = vec![0; n];
        keys.iter_mut().zip(values).for_each(|(slot, &value)| *slot = key(value));
        let centre = median(&mut keys);

        let mut fence = Span::ALL;
        if n >= 20 {
            let strays = 1 + n / 100;
            let (lower, upper) = keys.split_at_mut(n / 2);
            let low = value(*lower.select_nth_unstable(strays).1);
            let high = value(*upper.select_nth_unstable(upper.len() - 1 - strays).1);
            let margin = Span { low, high }.radius();
            if margin > 0.0 {
                fence = Span { low: low - margin, high: high + margin };
            }
        }
        let wide = Span::enclosing([values; 2], [fence; 2])[0];

        keys.iter_mut().zip(values).for_each(|(slot, &value)| *slot = key((value - centre).abs()));
        let reach = median(&mut keys) * (3.5 / 0.6745);
        let inliers = Span { low: centre - reach, high: centre + reach };
        Self { inliers: if reach > 0.0 { inliers } else { Span::ALL }, wide }
    }
}

#[inline(always)]
pub(super) fn rows<'a>(x: &'a [f64], y: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    x.iter().copied().zip(y.iter().copied())
}

fn complete(rows: impl Iterator<Item = (f64, f64)>) -> (Vec<f64>, Vec<f64>) {
    rows.filter(|(x, y)| x.is_finite() && y.is_finite()).unzip()
}

/// Takes one row from each of [`MOST_ROWS`] equal runs, at a scrambled place within the run so
/// that no period in the rows can line up with the sample.
fn thinned<'a>(x: &'a [f64], y: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    let n = x.len().min(y.len()) as u64;
    let mut rng = crate::Rng::seed_from_u64(0);
    let start = move |run: u64| run * n / MOST_ROWS as u64;
    // Listing the rows first lets the cache misses of the reads overlap.
    let chosen: Vec<u64> =
        (0..MOST_ROWS as u64).map(|run| rng.random_range(start(run)..start(run + 1))).collect();
    chosen.into_iter().map(|row| (x[row as usize], y[row as usize]))
}

/// Returns the median, leaving the smaller half of the keys before index `len / 2`.
#[inline(always)]
fn median(keys: &mut [i64]) -> f64 {
    let n = keys.len();
    let (lower, &mut high, _) = keys.select_nth_unstable(n / 2);
    if n % 2 == 1 {
        return value(high);
    }
    let low = lower.iter().fold(i64::MIN, |most, &key| most.max(key));
    Span { low: value(low), high: value(high) }.middle()
}

/// Maps a float to an integer of the same order.
#[inline(always)]
fn key(value: f64) -> i64 {
    reflect_negatives(value.to_bits() as i64)
}

#[inline(always)]
fn value(key: i64) -> f64 {
    f64::from_bits(reflect_negatives(key) as u64)
}

#[inline(always)]
fn reflect_negatives(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn plain_median(mut values: Vec<f64>) -> f64 {
        values.sort_by(f64::total_cmp);
        (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
    }

    proptest! {
        #[test]
        fn inliers_follow_the_modified_z_score(steps in prop::collection::vec(-9..9_i32, 1..80)) {
            let x: Vec<f64> = steps.iter().map(|&step| f64::from(step.pow(3))).collect();
            let centre = plain_median(x.clone());
            let mad = plain_median(x.iter().map(|v| (v - centre).abs()).collect());
            let kept = |v: &f64| mad == 0.0 || 0.6745 * (v - centre).abs() / mad <= 3.5;
            let expected: Vec<f64> = x.iter().copied().filter(kept).collect();
            prop_assert_eq!(inliers(&x, &x).0, expected);
        }
    }

    #[test]
    fn the_wide_frame_keeps_a_far_cluster_and_drops_a_stray() {
        let mut values: Vec<f64> = (0..200).map(|i| f64::from(i) / 200.0).collect();
        values.extend([50.0; 10]);
        values.push(1e6);
        let frames = Frames::around(&values);
        assert_eq!(frames.wide, Span { low: 0.0, high: 50.0 });
        assert!(!frames.inliers.holds(50.0));
    }

    #[test]
    fn a_long_pair_with_few_complete_rows_keeps_them_all() {
        let x: Vec<f64> = (0..3 * MOST_ROWS).map(|row| row as f64).collect();
        let y: Vec<f64> = x.iter().map(|&x| if x < 50.0 { x } else { f64::NAN }).collect();
        assert_eq!(shown_rows(&x, &y).0.len(), 50);
        let (sample, _) = shown_rows(&x, &x);
        assert_eq!(sample.len(), MOST_ROWS);
        assert!(sample.iter().enumerate().all(|(run, &row)| row as usize / 3 == run));
    }
}
