//! From the paper's raw values, which can be negative, to probabilities.
//!
//! A class's probability is proportional to `softened(r)^a · exp(b r)`. That rises with the raw value
//! `r`, so the likeliest class is the paper's. Under weak dependence the raw values are already
//! right (`a = 1, b = 0`), and for well-separated classes the exponential is.
//!
//! `a` and `b` must come from the moments alone, or merged fits would differ from whole ones. So
//! they minimise the log loss on made-up rows, which have the class means and the covariance that
//! raw values have on rows left out of the fit, and heavy tails.
//!
//! A rich feature map can give raw values that are right as they are, as for ordered classes, and
//! moments cannot show that. So real rows choose a share of the probability that comes straight
//! from the raw values. It is chosen with the map, and kept with it.

use faer::Side;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::inputs::Example;

const MADE_UP_ROWS: usize = 512;
/// The scales of the made-up noise, each with the share of the rows that have it.
const TAILS: [(f64, f64); 3] = [(0.65, 0.6), (1.1, 0.33), (2.2, 0.07)];
/// The width of the bend at zero, in standard deviations of the raw values within a class.
const SOFTNESS: f64 = 0.3;
/// The bounds on `a` and `b`. A positive `a` keeps the order of the classes strict.
const LEAST: [f64; 2] = [0.01, 0.0];
/// Below 1, so that a class whose raw value is negative stays possible.
const MOST_DIRECT: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    softness: f64,
    exponents: [f64; 2],
    /// The share of the probability that is spread evenly, since no sample proves a certainty.
    doubt: f64,
    /// The share of the probability that is the raw values, cut off at zero.
    #[serde(default)]
    pub direct: f64,
}

/// A made-up row: its class, its weight, and the two terms of each class.
struct Row(usize, f64, Vec<[f64; 2]>);

impl Link {
    /// `by_class` and `covariance` are those of `(f − μ)ᵀ g` on the `size` fitted rows.
    pub fn fit(
        priors: &[f64],
        by_class: &Dense,
        covariance: &Dense,
        leverage: f64,
        size: f64,
    ) -> Self {
        let classes = priors.len();
        // A row left out has the raw values `(r − leverage · label) / (1 − leverage)`.
        let gain = (1.0 - leverage).recip();
        let means = Dense::from_fn(classes, classes, |class, label| {
            let raw = priors[class] * (1.0 + by_class[(class, label)]);
            (raw - leverage * f64::from(class == label)) * gain
        });
        let between = by_class.scaled_by_row(|label| priors[label].sqrt());
        let between = Dense::product(between.view().transpose(), between.view());
        let within = Dense::from_fn(classes, classes, |i, j| {
            // The diagonal allows for what a sample of this size cannot show, and for rounding.
            let unseen = f64::from(i == j) * (0.01 * priors[i] / size + 1e-10 * gain * gain);
            (covariance[(i, j)] - between[(i, j)]) * priors[i] * priors[j] * gain * gain + unseen
        });
        let variance =
            (0..classes).map(|class| within[(class, class)]).sum::<f64>() / classes as f64;
        let softness = SOFTNESS * variance.max(1e-12).sqrt();
        let doubt = 0.5 / (size + 1.0);
        let mut link = Self { softness, exponents: [1.0, 0.0], doubt, direct: 0.0 };
        if let Ok(factors) = within.view().llt(Side::Lower) {
            let rows =
                link.make_up(priors, &means, &Dense::product(factors.L(), noise(classes).view()));
            link.exponents = minimize(&rows, 0.05 / size.min(1e4));
        }
        link
    }

    pub fn apply(&self, raw: &mut [f64]) {
        let plain = if self.direct > 0.0 { cut_off(raw) } else { Vec::new() };
        raw.iter_mut().for_each(|value| *value = dot(self.terms(*value), self.exponents));
        softmax(raw);
        raw.iter_mut().zip(plain).for_each(|(value, own)| *value += self.direct * (own - *value));
        let even = self.doubt / raw.len() as f64;
        raw.iter_mut().for_each(|value| *value = *value * (1.0 - self.doubt) + even);
    }

    /// Returns the `direct` share with the least log loss on examples, given their left-out values.
    pub fn best_direct(&self, raw: &[f64], examples: &[Example]) -> f64 {
        let chances = |(raw, example): (&[f64], &Example)| {
            let (mut linked, class) = (raw.to_vec(), example.class as usize);
            Self { direct: 0.0, ..*self }.apply(&mut linked);
            [example.weight, linked[class], cut_off(raw)[class]]
        };
        let rows = raw.chunks_exact(raw.len() / examples.len()).zip(examples);
        let rows: Vec<[f64; 3]> = rows.map(chances).collect();
        // The likelihood is concave, so its slope changes sign once.
        let (mut share, mut step) = (0.0, MOST_DIRECT);
        for _ in 0..10 {
            step /= 2.0;
            let slope = |[weight, linked, plain]: &[f64; 3]| {
                weight * (plain - linked) / (linked + (share + step) * (plain - linked))
            };
            if rows.iter().map(slope).sum::<f64>() > 0.0 {
                share += step;
            }
        }
        share
    }

    fn terms(&self, raw: f64) -> [f64; 2] {
        // The logarithm of `(r + √(r² + 4 s²)) / 2`, less a constant.
        [(raw / (2.0 * self.softness)).asinh(), raw]
    }

    fn make_up(&self, priors: &[f64], means: &Dense, noise: &Dense) -> Vec<Row> {
        let row = |at: usize| {
            let (class, (scale, share)) =
                (at % priors.len(), TAILS[at / priors.len() % TAILS.len()]);
            let raw = means.column(class).iter().zip(noise.column(at));
            let terms = raw.map(|(mean, noise)| self.terms(mean + scale * noise)).collect();
            let repeats = noise.columns() / (priors.len() * TAILS.len());
            Row(class, priors[class] * share / repeats as f64, terms)
        };
        (0..noise.columns()).map(row).collect()
    }
}

/// Returns the positive parts of raw values, scaled to sum to 1.
fn cut_off(raw: &[f64]) -> Vec<f64> {
    let sum: f64 = raw.iter().map(|value| value.max(0.0)).sum();
    raw.iter().map(|value| value.max(0.0) / sum.max(f64::MIN_POSITIVE)).collect()
}

/// Returns standard normal columns, as many for each class and tail. Each comes with its negative.
fn noise(classes: usize) -> Dense {
    let half = (MADE_UP_ROWS / 2).next_multiple_of(classes * TAILS.len());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut noise = Dense::zeros(classes, 2 * half);
    let (first, second) = noise.values_mut().split_at_mut(classes * half);
    for (value, opposite) in first.iter_mut().zip(second) {
        let (radius, angle): (f64, f64) = (random.random(), random.random());
        *value = (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos();
        *opposite = -*value;
    }
    noise
}

/// Minimises the log loss plus `pull` times half the squared distance from `(1, 0)`, within the
/// bounds. It is convex, so Newton's steps, halved until they descend, reach the one minimum.
fn minimize(rows: &[Row], pull: f64) -> [f64; 2] {
    let mut at = [1.0, 0.0];
    let mut here = Local::at(at, rows, pull);
    for _ in 0..100 {
        let target = here.lowest_point(at);
        let mut step = [target[0] - at[0], target[1] - at[1]];
        if step[0].abs() + step[1].abs() < 1e-8 {
            return target;
        }
        for _ in 0..40 {
            let next = [at[0] + step[0], at[1] + step[1]];
            let there = Local::at(next, rows, pull);
            if there.loss <= here.loss + 1e-13 {
                (at, here) = (next, there);
                break;
            }
            step = step.map(|step| step / 2.0);
        }
    }
    at
}

/// The loss at a point, with its first and second derivatives.
struct Local {
    loss: f64,
    slope: [f64; 2],
    curve: [[f64; 2]; 2],
}

impl Local {
    fn at(exponents: [f64; 2], rows: &[Row], pull: f64) -> Self {
        let apart = [exponents[0] - 1.0, exponents[1]];
        let (slope, curve) = (apart.map(|apart| pull * apart), [[pull, 0.0], [0.0, pull]]);
        let mut local = Self { loss: pull * dot(apart, apart) / 2.0, slope, curve };
        let mut chances = Vec::new();
        for Row(class, weight, terms) in rows {
            chances.clear();
            chances.extend(terms.iter().map(|&terms| dot(terms, exponents)));
            local.loss += weight * (softmax(&mut chances) - dot(terms[*class], exponents));
            let mean =
                [0, 1].map(|i| chances.iter().zip(terms).map(|(p, t)| p * t[i]).sum::<f64>());
            for (i, j) in [(0, 0), (0, 1), (1, 1)] {
                let product = |(p, t): (&f64, &[f64; 2])| p * (t[i] - mean[i]) * (t[j] - mean[j]);
                local.curve[i][j] += weight * chances.iter().zip(terms).map(product).sum::<f64>();
            }
            (0..2).for_each(|i| local.slope[i] += weight * (mean[i] - terms[*class][i]));
        }
        local
    }

    /// Returns the minimum, within the bounds, of the quadratic that matches the loss `at` a point.
    fn lowest_point(&self, at: [f64; 2]) -> [f64; 2] {
        let ([g, h], [[a, b], [_, c]]) = (self.slope, self.curve);
        let room = [LEAST[0] - at[0], LEAST[1] - at[1]];
        let free = [(b * h - c * g) / (a * c - b * b), (b * g - a * h) / (a * c - b * b)];
        let edges = [
            [room[0], (-(h + b * room[0]) / c).max(room[1])],
            [(-(g + b * room[1]) / a).max(room[0]), room[1]],
        ];
        let height = |[x, y]: [f64; 2]| g * x + h * y + (a * x * x + c * y * y) / 2.0 + b * x * y;
        let step = match free[0] >= room[0] && free[1] >= room[1] {
            true => free,
            false => edges[usize::from(height(edges[1]) < height(edges[0]))],
        };
        [at[0] + step[0], at[1] + step[1]]
    }
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// Turns logits into probabilities, and returns the logarithm of their exponentials' sum.
fn softmax(logits: &mut [f64]) -> f64 {
    let largest = logits.iter().copied().fold(f64::MIN, f64::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - largest).exp());
    let sum: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|value| *value /= sum);
    largest + sum.ln()
}
