//! Benjamini-Hochberg q-values in bounded memory.

/// The width of a bin in `ln p`, and so the most by which a q-value can exceed the exact one.
const BIN_WIDTH: f64 = 0.007;
/// Below this, a p-value is zero even when multiplied by any number of tests.
const LN_ZERO: f64 = -800.0;

/// A mergeable histogram of p-values, largest first.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Histogram {
    /// Each bin's count and its largest `ln p`.
    bins: Vec<(u64, f64)>,
}

/// The q-value for each bin of a [`Histogram`].
pub(super) struct QValues {
    by_bin: Vec<f64>,
    pub tests: u64,
    pub discoveries: u64,
}

impl Histogram {
    pub fn add(&mut self, ln_p: f64) {
        self.add_to(bin(ln_p), 1, ln_p);
    }

    pub fn merge(&mut self, other: &Self) {
        for (bin, &(count, largest)) in other.bins.iter().enumerate() {
            self.add_to(bin, count, largest);
        }
    }

    /// Applies the step-up rule to each bin's largest p-value, which is never below the exact rule.
    pub fn q_values(&self, fdr: f64) -> QValues {
        let tests: u64 = self.bins.iter().map(|bin| bin.0).sum();
        let (mut rank, mut q, mut discoveries) = (tests, 1.0, 0);
        let by_bin = self.bins.iter().map(|&(count, largest)| {
            if count > 0 {
                q = (largest.exp() * (tests as f64 / rank as f64)).min(q);
                rank -= count;
                discoveries += if q <= fdr { count } else { 0 };
            }
            q
        });
        QValues { by_bin: by_bin.collect(), tests, discoveries }
    }

    fn add_to(&mut self, bin: usize, count: u64, ln_p: f64) {
        if bin >= self.bins.len() {
            self.bins.resize(bin + 1, (0, f64::NEG_INFINITY));
        }
        let (total, largest) = &mut self.bins[bin];
        (*total, *largest) = (*total + count, largest.max(ln_p));
    }
}

impl QValues {
    /// Returns the q-value of a p-value that was added to the histogram.
    pub fn get(&self, ln_p: f64) -> f64 {
        self.by_bin[bin(ln_p)]
    }
}

fn bin(ln_p: f64) -> usize {
    (-ln_p.max(LN_ZERO) * BIN_WIDTH.recip()) as usize
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn q_values_are_never_below_the_exact_ones_and_within_one_percent() {
        let mut rng = crate::testing::rng(1);
        let mut p: Vec<f64> =
            (0..20_000).map(|i| rng.random::<f64>().powi(1 + 40 * (i % 7 / 6))).collect();
        let (mut histogram, mut other) = (Histogram::default(), Histogram::default());
        p[..500].iter().for_each(|p| histogram.add(p.ln()));
        p[500..].iter().for_each(|p| other.add(p.ln()));
        histogram.merge(&other);
        let q = histogram.q_values(0.05);
        p.sort_by(f64::total_cmp);
        let mut exact: f64 = 1.0;
        for (index, p) in p.iter().enumerate().rev() {
            exact = exact.min(p * 20_000.0 / (index + 1) as f64);
            assert!((1.0 - 1e-12..1.01).contains(&(q.get(p.ln()) / exact)));
        }
        assert_eq!(q.discoveries as usize, p.iter().filter(|p| q.get(p.ln()) <= 0.05).count());
    }
}
