//! The permutation distribution of a quadratic statistic, without permuting.
//!
//! Its body is a gamma curve with the exact mean, variance and skewness. That curve's tail is too
//! thin when a few coinciding rows can make the statistic large, so the chance of such
//! coincidences is worked out apart, and the larger p-value stands.

use super::form::{Form, Spike};
use super::tails::{Overlap, ln_gamma_tail_within, ln_sum};

/// Stretches of two continuous columns that usually share more rows than this are no coincidence:
/// with equal eigenvalues, the body's curve covers them.
const SMOOTH_OVERLAP: f64 = 10.0;

/// The null distribution of `T = Σ A_ij B_ij`.
#[derive(Clone, Copy)]
pub(crate) struct Null<'a> {
    a: &'a Form,
    b: &'a Form,
    mean: f64,
    variance: f64,
    /// How much more skewed than the statistic the fitted curve is.
    extra_skew: f64,
}

impl<'a> Null<'a> {
    #[inline]
    pub fn new(a: &'a Form, b: &'a Form) -> Self {
        let mean = a.traces[0] * b.traces[0] / f64::from(a.n - 1);
        let variance = a.terms[0] * b.weighted_terms[0] + a.terms[1] * b.weighted_terms[1];
        Self { a, b, mean, variance, extra_skew: 1.0 }
    }

    /// Allows for unequal eigenvalues. The far tail then follows the largest of them, which is
    /// up to a quarter larger than the average that skewness reflects.
    pub fn with_unequal_weights(self) -> Self {
        Self { extra_skew: 1.25, ..self }
    }

    /// Returns the mean, the variance and the third cumulant.
    pub fn cumulants(&self) -> [f64; 3] {
        let third = self.a.terms[2..].iter().zip(&self.b.weighted_terms[2..]).map(|(a, b)| a * b);
        [self.mean, self.variance, third.sum()]
    }

    /// Returns whether `statistic` is more than one standard deviation above the mean.
    #[inline]
    pub fn stands_out(&self, statistic: f64) -> bool {
        statistic > self.mean && (statistic - self.mean).powi(2) > self.variance
    }

    /// Returns the log of the chance that `T` reaches `statistic`.
    pub fn ln_p_value(&self, statistic: f64) -> f64 {
        self.ln_body(statistic).max(self.ln_coincidences(statistic))
    }

    /// Returns the part of [`Null::ln_p_value`] that comes from the moments.
    pub fn ln_body(&self, statistic: f64) -> f64 {
        let [mean, variance, third] = self.cumulants();
        if variance <= 1e-12 * mean * mean {
            return 0.0;
        }
        let tail = |variance: f64, third: f64| {
            // The floor keeps the curve's tail from being thinner than a positive statistic's.
            let scale = self.extra_skew * (third / (2.0 * variance)).max(variance / (2.0 * mean));
            let shape = variance / (scale * scale);
            ln_gamma_tail_within(shape, shape + (statistic - mean) / scale, 1e-5)
        };
        let mut ln_p = tail(variance, third);
        // When rare coincidences make most of the variance, the curve bends to fit them and misses
        // the ordinary spread. So curves that leave out some or all of them are tried too.
        let [plain_variance, plain_third] = self.limiting_cumulants();
        if variance > 1.1 * plain_variance && third > plain_third {
            let steps = (variance / plain_variance).ln().ceil().min(8.0);
            let factors =
                [variance / plain_variance, third / plain_third].map(|f| f.powf(1.0 / steps));
            let (mut variance, mut third) = (plain_variance, plain_third);
            for _ in 0..steps as usize {
                ln_p = ln_p.max(tail(variance, third));
                (variance, third) = (variance * factors[0], third * factors[1]);
            }
        }
        ln_p
    }

    /// Returns the part of [`Null::ln_p_value`] that comes from small sets of rows coinciding.
    pub fn ln_coincidences(&self, statistic: f64) -> f64 {
        if statistic <= self.mean {
            return f64::NEG_INFINITY;
        }
        let mut ln_p = f64::NEG_INFINITY;
        for a in &self.a.spikes {
            for b in &self.b.spikes {
                ln_p = ln_sum(ln_p, self.ln_coincidence(statistic, a, b));
            }
        }
        ln_p.min(0.0)
    }

    /// Returns the log of the chance that some set of class `a` overlaps one of class `b` so much
    /// that `T` reaches `statistic`. A correlation `phi` between the sets adds `weight · phi²`.
    fn ln_coincidence(&self, statistic: f64, a: &Spike, b: &Spike) -> f64 {
        let overlap = Overlap { n: self.a.n, r: a.rows, s: b.rows };
        if self.extra_skew == 1.0 && overlap.mean() * a.graded.min(b.graded) > SMOOTH_OVERLAP {
            return f64::NEG_INFINITY;
        }
        let weight = a.eigenvalue * b.eigenvalue;
        let usual = weight / f64::from(self.a.n - 1);
        let needed = statistic - (self.mean - usual).max(0.0);
        let excess = (needed / weight).sqrt() * overlap.per_correlation();
        let (shared, most) = (overlap.mean() + excess, overlap.most());
        let ln_sets = a.ln_count + b.ln_count;
        let ln_tail = if shared >= f64::from(most) {
            // One overlap cannot add enough: it takes several, each as unlikely as the first.
            let times = (excess / (f64::from(most) - overlap.mean())).powi(2);
            overlap.ln_tail(most) * times + ln_sets.max(0.0) * (times - 1.0) - times * times.ln()
        } else if shared.floor() <= overlap.mean() {
            overlap.ln_tail(shared as u32 + 1)
        } else {
            // Interpolated, since the rows of a set need not weigh exactly the same.
            overlap.ln_smooth_tail(shared)
        };
        // The body already allows for a normal tail; only what goes beyond it is news. Rows of
        // graded weight blur the steps of the count, which calls for some continuity correction.
        let blur = 0.3 * a.graded.max(b.graded);
        let z =
            (excess - blur).max(0.0) / overlap.per_correlation() * f64::from(self.a.n - 1).sqrt();
        // A rational form of the normal tail, good to 0.3%.
        let usual_share =
            (-0.5 * z * z - ln_tail).exp() / (1.657 * z + 0.85 * (z * z + 5.51).sqrt());
        if usual_share >= 1.0 {
            return f64::NEG_INFINITY;
        }
        let ln_sets = ln_sets + (1.0 - usual_share).ln();
        // The rest of the statistic varies too, and sometimes helps.
        let rest = (self.limiting_cumulants()[0].min(self.variance) - 2.0 * usual * usual).max(0.0);
        let slope = 0.5 * ln_tail / needed;
        ln_sets + ln_tail + (0.5 * slope * slope * rest).min(-0.25 * ln_tail)
    }

    /// Returns the variance and third cumulant that `T` would have if no row stood out.
    fn limiting_cumulants(&self) -> [f64; 2] {
        let (a, b, per_row) = (self.a.traces, self.b.traces, 1.0 / f64::from(self.a.n - 1));
        [2.0 * a[1] * b[1] * per_row.powi(2), 8.0 * a[2] * b[2] * per_row.powi(3)]
    }
}
