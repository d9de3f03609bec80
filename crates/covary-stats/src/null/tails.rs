//! Tail probabilities, as logarithms so that strong findings do not all underflow to zero.

use std::sync::LazyLock;

/// The relative size at which the terms of a series stop mattering.
const CONVERGED: f64 = 1e-13;

/// Returns the chance that a standard normal variable is at least `|z|` from zero.
pub(crate) fn normal_p_value(z: f64) -> f64 {
    ln_gamma_tail(0.5, z * z / 2.0).exp()
}

/// Returns the log of the chance that chi-squared with this many degrees of freedom exceeds `x`.
pub fn ln_chi_squared_tail(freedom: f64, x: f64) -> f64 {
    ln_gamma_tail(freedom / 2.0, x / 2.0)
}

/// Returns the log of the share of permutations that keep every row within its group.
pub(crate) fn ln_share_alike(counts: impl Iterator<Item = u32> + Clone) -> f64 {
    counts.clone().map(ln_factorial).sum::<f64>() - ln_factorial(counts.sum())
}

/// Returns the log of the exact two-sided p-value of a 2×2 table with correlation `phi`, one of
/// whose rows holds `r` of the `n` observations and one of whose columns holds `s`.
pub(crate) fn two_by_two(n: u32, r: u32, s: u32, phi: f64) -> f64 {
    let [upper, lower] = [r, n - r].map(|r| {
        let overlap = Overlap { n, r, s };
        let excess = phi.abs() * overlap.per_correlation();
        // The slack keeps rounding error in phi from excluding the observed table itself.
        overlap.ln_tail((overlap.mean() + excess - (1e-6 + 1e-5 * excess).min(0.25)).ceil() as u32)
    });
    ln_sum(upper, lower).min(0.0)
}

/// Returns `ln(e^a + e^b)`.
pub(super) fn ln_sum(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY { high } else { high + (low - high).exp().ln_1p() }
}

/// Returns the log of the chance that a gamma variable of unit scale exceeds `x`.
pub(crate) fn ln_gamma_tail(shape: f64, x: f64) -> f64 {
    ln_gamma_tail_within(shape, x, CONVERGED)
}

/// Does as [`ln_gamma_tail`], dropping the terms below `tolerance`.
pub(super) fn ln_gamma_tail_within(shape: f64, x: f64, tolerance: f64) -> f64 {
    if x <= 0.0 {
        return 0.0;
    }
    let ln_front = shape * x.ln() - x - ln_gamma(shape);
    if x < shape + 4.0 && (shape > 0.05 || x < 1.0) {
        let (mut term, mut sum, mut next) = (1.0 / shape, 0.0, shape);
        while term > 0.01 * tolerance * sum {
            sum += term;
            next += 1.0;
            term *= x / next;
        }
        return (1.0 - ln_front.exp() * sum).max(f64::MIN_POSITIVE).ln();
    }
    // Legendre's continued fraction, as a sum of the differences between its convergents.
    let mut base = x + 1.0 - shape;
    let (mut ratio, mut step) = (1.0 / base, 0.0);
    let (mut term, mut sum) = (ratio, ratio);
    while term.abs() > tolerance * sum {
        (step, base) = (step + 1.0, base + 2.0);
        ratio = 1.0 / (base + step * (shape - step) * ratio);
        term *= base * ratio - 1.0;
        sum += term;
    }
    ln_front + sum.ln()
}

/// How many rows two random sets, of `r` and `s` of the `n` rows, share: a hypergeometric count.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub n: u32,
    pub r: u32,
    pub s: u32,
}

impl Overlap {
    pub fn mean(self) -> f64 {
        f64::from(self.r) * f64::from(self.s) / f64::from(self.n)
    }

    pub fn most(self) -> u32 {
        self.r.min(self.s)
    }

    /// Returns the shared rows beyond the mean that raise the sets' correlation by one.
    pub fn per_correlation(self) -> f64 {
        let [n, r, s] = [self.n, self.r, self.s].map(f64::from);
        (r * s * (n - r) * (n - s)).sqrt() / n
    }

    /// Returns the log of the chance of sharing `least` rows or more, from about the mean up.
    pub fn ln_tail(self, least: u32) -> f64 {
        let Self { n, r, s } = self;
        if least > self.most() {
            return f64::NEG_INFINITY;
        }
        if least <= (r + s).saturating_sub(n) {
            return 0.0;
        }
        let (mut term, mut sum) = (1.0, 1.0);
        for shared in least..self.most() {
            term *= self.next_ratio(shared);
            sum += term;
            if term < CONVERGED * sum {
                break;
            }
        }
        (self.ln_chance(least) + sum.ln()).min(0.0)
    }

    /// Does as [`Overlap::ln_tail`] for a count between the mean and the most, in constant time.
    /// It interpolates between whole counts, and bounds the later terms by a geometric series.
    pub fn ln_smooth_tail(self, least: f64) -> f64 {
        let (whole, part) = (least as u32, least.fract());
        let [first, second, third, later] = [0, 1, 2, 3].map(|step| self.next_ratio(whole + step));
        let beyond = first * (1.0 + second * (1.0 + third / (1.0 - later)));
        (self.ln_chance(whole) + (1.0 - part) * (1.0 + beyond).ln() + part * beyond.ln()).min(0.0)
    }

    fn ln_chance(self, shared: u32) -> f64 {
        let Self { n, r, s } = self;
        let small = &*SMALL_FACTORIALS;
        let ln = |k: u32| small.get(k as usize).copied().unwrap_or_else(|| ln_factorial(k));
        (ln(r) + ln(s) + ln(n - r) + ln(n - s) - ln(n))
            - (ln(shared) + ln(r - shared) + ln(s - shared) + ln(n + shared - r - s))
    }

    /// Returns the chance of sharing one row more, over that of sharing `shared`.
    fn next_ratio(self, shared: u32) -> f64 {
        let Self { n, r, s } = self;
        f64::from(r.saturating_sub(shared)) * f64::from(s.saturating_sub(shared))
            / (f64::from(shared + 1) * f64::from(n + shared + 1 - r - s))
    }
}

static SMALL_FACTORIALS: LazyLock<[f64; 2048]> =
    LazyLock::new(|| std::array::from_fn(|n| if n < 2 { 0.0 } else { ln_gamma(n as f64 + 1.0) }));

pub(crate) fn ln_factorial(n: u32) -> f64 {
    SMALL_FACTORIALS.get(n as usize).copied().unwrap_or_else(|| ln_gamma(f64::from(n) + 1.0))
}

/// Stirling's series, after stepping up to where it is accurate. It needs fewer divisions than
/// Lanczos's sum, and a scan calls it for every pair.
fn ln_gamma(mut x: f64) -> f64 {
    let mut steps = 1.0;
    while x < 10.0 {
        (steps, x) = (steps * x, x + 1.0);
    }
    let r = 1.0 / (x * x);
    let series =
        (1.0 / 12.0 - r * (1.0 / 360.0 - r * (1.0 / 1260.0 - r * (1.0 / 1680.0 - r / 1188.0)))) / x;
    (x - 0.5) * x.ln() - x + series + (std::f64::consts::TAU.sqrt() / steps).ln()
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{DiscreteCDF, Hypergeometric};
    use statrs::function::gamma::gamma_ur;

    use super::*;

    #[test]
    fn gamma_tail_matches_statrs_and_goes_on_past_underflow() {
        for shape in [1e-3, 0.5, 1.0, 7.3, 32.0, 900.0] {
            for z in [-0.01, 0.3, 1.0, 4.0, 30.0, 90.0] {
                let x = shape + z * f64::sqrt(shape);
                let expected = gamma_ur(shape, x).ln();
                assert!(
                    expected.is_infinite() || (ln_gamma_tail(shape, x) - expected).abs() < 1e-8
                );
            }
        }
        assert!((ln_gamma_tail(1.0, 5000.0) + 5000.0).abs() < 1e-9);
    }

    #[test]
    fn overlap_tail_matches_statrs() {
        for (n, r, s, least) in
            [(10, 5, 5, 4), (1000, 1, 1, 1), (200, 150, 90, 72), (900, 40, 30, 6)]
        {
            let expected =
                Hypergeometric::new(n.into(), r.into(), s.into()).unwrap().sf(u64::from(least) - 1);
            assert!((Overlap { n, r, s }.ln_tail(least) - expected.ln()).abs() < 1e-8);
        }
    }

    #[test]
    fn two_by_two_counts_both_tails_and_the_observed_table() {
        assert!((two_by_two(8, 4, 4, 1.0).exp() - 2.0 / 70.0).abs() < 1e-12);
        assert!((two_by_two(8, 4, 4, 0.5).exp() - 34.0 / 70.0).abs() < 1e-12);
        assert!((two_by_two(1000, 999, 999, 1.0).exp() - 1e-3).abs() < 1e-12);
        assert_eq!(two_by_two(8, 4, 4, 0.0), 0.0);
    }
}
