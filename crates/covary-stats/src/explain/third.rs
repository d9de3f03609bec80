//! The search for one column that reverses a pair's trend or explains the pair away.
//!
//! One pass over a sample sums the pair's scores within each bin of a candidate. That gives the
//! pair's correlation within the bins and between them.

use super::facts::ALIKE;
use super::sketch::{SAMPLE_ROWS, sample};
use super::tally::Tally;
use super::{Explainer, Explanation};
use crate::Finding;
use crate::adjust::partial_strength;
use crate::simd::vector;

/// A candidate must have a value in this share of the pair's rows.
const LEAST_COVER: f64 = 0.8;
/// The weakest correlations, overall and within, that make a reversal.
const LEAST_TRENDS: (f64, f64) = (0.05, 0.1);
/// The share of the rows that must lie in bins where the trend is reversed.
const LEAST_AGREEMENT: f64 = 2.0 / 3.0;
/// A candidate must leave this share of each column's variance, or there is no "within" to speak of.
const LEAST_LEFT: f64 = 0.02;
/// A pair is explained if less than this share of its strength is left.
const EXPLAINED: f64 = 1.0 / 3.0;
/// The most rows on which that is checked.
const MOST_CHECKED: usize = 1 << 15;

/// A row's 1, x, y, xy, x² and y² by rank, then the scores f(x) and g(y) that correlate most.
type Terms = [f32; 8];

/// The variances of x and y, and their covariance, each times the number of rows.
#[derive(Clone, Copy, Default)]
struct Spread([f64; 3]);

impl Explainer<'_> {
    pub(super) fn third(&self, finding: &Finding) -> Option<Explanation> {
        let pair = [finding.x, finding.y];
        let (terms, link) = self.terms(finding);
        let rows: f64 = terms.iter().map(|row| f64::from(row[0])).sum();
        // The z-score that the best of this many candidates reaches once in a hundred searches.
        let surprising = (2.0 * (100.0 * self.plain_columns() as f64).ln()).sqrt();
        let (mut reversals, mut suspects, mut sums) = (Vec::new(), Vec::new(), Vec::new());
        for column in (0..self.plain_columns()).filter(|column| !pair.contains(column)) {
            let sketch = self.sketch(column);
            sums.clear();
            sums.resize(sketch.len() + 1, [0.0; 8]);
            self.hgr.isa.run(
                #[inline(always)]
                || {
                    for (&bin, row) in sketch.sample.iter().zip(&terms) {
                        let sum: &mut Terms = &mut sums[usize::from(bin)];
                        *sum = vector(|k| sum[k] + row[k]);
                    }
                },
            );
            sums.pop();
            sums.retain(|sum| sum[0] > 0.0);
            let total =
                sums.iter().fold([0.0; 8], |total: Terms, sum| vector(|k| total[k] + sum[k]));
            if f64::from(total[0]) < LEAST_COVER * rows || sums.len() as f32 * 4.0 > total[0] {
                continue;
            }
            if let Some((overall, within)) = reversal(&sums, &total, finding.strength, surprising) {
                reversals
                    .push((within.abs(), Explanation::ReversedWithin { column, overall, within }));
            }
            suspects.extend(share_explained(&sums, &total, link).map(|share| (share, column)));
        }
        if let Some((_, said)) = reversals.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            return Some(said);
        }
        suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A column's twin explains whatever that column is related to, and tells nothing.
        let is_twin = |column: usize| pair.iter().any(|&own| self.stands_for(column, own));
        let (_, column) = suspects.into_iter().take(8).find(|&(_, column)| !is_twin(column))?;
        self.explained_by(finding, column)
    }

    /// Returns whether `column` is alike to `own`, or all but gives it if that is a flag.
    fn stands_for(&self, column: usize, own: usize) -> bool {
        let pair = [own, column];
        let tally = || Tally::new(pair.map(|at| &self.sketch(at).sample[..]), self.sizes(pair));
        self.likeness(pair) >= ALIKE || self.sketch(own).len() == 2 && tally().explained(0) >= 0.9
    }

    /// Returns the terms of each row of the sample, zero for a gap, and the correlation of f and g.
    fn terms(&self, finding: &Finding) -> (Vec<Terms>, f64) {
        let pair = [finding.x, finding.y];
        let ([x, y], sizes) = (pair.map(|column| self.sketch(column)), self.sizes(pair));
        let is_ordered = !x.ranks.is_empty() && !y.ranks.is_empty();
        let is_trend = is_ordered && self.likeness(pair) >= 0.8 * finding.strength;
        let scores = (!is_trend).then(|| Tally::new([&x.bins, &y.bins], sizes).scores());
        let row = |row: usize| {
            let (a, b) = (usize::from(x.sample[row]), usize::from(y.sample[row]));
            if a == sizes[0] || b == sizes[1] {
                return [0.0; 8];
            }
            let (u, v) = if is_ordered { (x.ranks[row], y.ranks[row]) } else { (0.0, 0.0) };
            let (f, g) = scores.as_ref().map_or((u, v), |[f, g]| (f[a] as f32, g[b] as f32));
            [1.0, u, v, u * v, u * u, v * v, f, g]
        };
        let mut terms: Vec<Terms> = (0..self.sample.len()).map(row).collect();
        let rows = terms.iter().map(|row| row[0]).sum::<f32>().max(1.0);
        for score in [6, 7] {
            let mean = terms.iter().map(|row| row[score]).sum::<f32>() / rows;
            terms.iter_mut().for_each(|row| row[score] -= mean * row[0]);
            let variance = terms.iter().map(|row| row[score].powi(2)).sum::<f32>() / rows;
            terms.iter_mut().for_each(|row| row[score] /= variance.sqrt().max(1e-12));
        }
        let link = terms.iter().map(|row| row[6] * row[7]).sum::<f32>() / rows;
        (terms, link.into())
    }

    /// Checks a suspect as a scan given that column would.
    fn explained_by(&self, finding: &Finding, column: usize) -> Option<Explanation> {
        let three = [finding.x, finding.y, column].map(|column| &self.prepared[column]);
        let complete = |row: &u32| three.iter().all(|column| column.has(*row));
        // The weaker the finding, the more rows it takes to see that it has gone.
        let wanted = ((800.0 / finding.strength.powi(2)) as usize).clamp(SAMPLE_ROWS, MOST_CHECKED);
        let mut rows = sample(self.columns[column].len(), wanted);
        rows.retain(complete);
        let [x, y, z] = three.map(|column| column.take(&rows));
        let strength_within = partial_strength(&self.hgr, [&x, &y], vec![z])?;
        let doubt = 2.0 / (rows.len() as f64).sqrt();
        let is_explained = |strength: f64| strength_within.max(doubt) < EXPLAINED * strength;
        // The adjusted strength has fewer functions, so it must first be able to see the finding.
        (is_explained(finding.strength)
            && is_explained(partial_strength(&self.hgr, [&x, &y], vec![])?))
        .then_some(Explanation::ExplainedBy { column, strength_within })
    }
}

/// Returns the rank correlations overall and within the bins, if they are clearly opposed.
fn reversal(bins: &[Terms], total: &Terms, strength: f64, surprising: f64) -> Option<(f64, f64)> {
    let (rows, whole) = (f64::from(total[0]), Spread::of(total));
    let overall = whole.correlation();
    // A U has a slight trend too, but that is not what was found.
    let least = LEAST_TRENDS.0.max(0.25 * strength).max(2.0 / rows.sqrt());
    if overall.is_nan() || overall.abs() < least {
        return None;
    }
    let (mut inside, mut against) = (Spread::default(), 0.0);
    for bin in bins {
        let spread = Spread::of(bin);
        inside = Spread(vector(|k| inside.0[k] + spread.0[k]));
        against += if spread.0[2] * overall < 0.0 { f64::from(bin[0]) } else { 0.0 };
    }
    let within = inside.correlation();
    let least = LEAST_TRENDS.1.max(surprising / (rows - bins.len() as f64).sqrt());
    (-overall.signum() * within >= least
        && against >= LEAST_AGREEMENT * rows
        && (0..2).all(|k| inside.0[k] >= LEAST_LEFT * whole.0[k]))
    .then_some((overall, within))
}

/// Returns the share of the correlation `link` of f and g that lies between the bins, if that is
/// most of it and the bins tell about as much of each as they tell of each other.
fn share_explained(bins: &[Terms], total: &Terms, link: f64) -> Option<f64> {
    let between = |a: usize, b: usize| {
        let product = |sum: &Terms| f64::from(sum[a] * sum[b] / sum[0]);
        (bins.iter().map(product).sum::<f64>() - product(total)) / f64::from(total[0])
    };
    // Bins of a few rows each explain some of anything.
    let noise = (bins.len() - 1) as f64 / f64::from(total[0]);
    let share = (between(6, 7) / link - noise) / (1.0 - noise);
    let tells = |score: usize| {
        let explained = (between(score, score) - noise) / (1.0 - noise);
        explained >= 0.9 * link * link && explained < 0.995
    };
    (share >= 0.5 && tells(6) && tells(7)).then_some(share)
}

impl Spread {
    fn of(sums: &Terms) -> Self {
        let [n, x, y, xy, xx, yy, ..] = sums.map(f64::from);
        Self([xx - x * x / n, yy - y * y / n, xy - x * y / n])
    }

    fn correlation(self) -> f64 {
        self.0[2] / (self.0[0] * self.0[1]).sqrt()
    }
}
