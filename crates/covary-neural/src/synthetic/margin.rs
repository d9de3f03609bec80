//! Distributions of one column, and of noise.

use super::dice::Dice;
use crate::Rng;

/// The quantiles by which a [`Margin`] is judged.
const LANDMARKS: usize = 40;

/// A distribution, rescaled so that its 1st and 99th percentiles are near 0 and 1.
pub(super) struct Margin<'a> {
    family: Family<'a>,
    low: f64,
    width: f64,
    /// Evenly spaced quantiles.
    pub landmarks: Vec<f64>,
}

enum Family<'a> {
    Uniform,
    Normal,
    Kumaraswamy(f64, f64),
    LogNormal(f64),
    Weibull(f64),
    HeavyTailed,
    /// Weights, centres and widths.
    Lumps([f64; 3], [f64; 3], [f64; 3]),
    Real(&'a [f64]),
}

impl<'a> Margin<'a> {
    /// Picks a distribution with no wide gap in its bulk, since that would make clusters.
    pub fn any(rng: &mut Rng, real: &'a [Vec<f64>]) -> Self {
        loop {
            let of_real = if real.is_empty() { 0.0 } else { 20.0 };
            let family = match rng.pick(&[24.0, 17.0, 11.0, 9.0, 6.0, 2.0, 13.0, of_real]) {
                0 => Family::Uniform,
                1 => Family::Normal,
                2 => Family::Kumaraswamy(rng.scale(0.6, 3.0), rng.scale(0.6, 4.0)),
                3 => Family::LogNormal(rng.between(0.15, 0.95)),
                4 => Family::Weibull(rng.between(0.85, 2.0)),
                5 => Family::HeavyTailed,
                6 => Family::Lumps(
                    [1.0, rng.scale(0.3, 1.5), rng.sometimes(0.4, 0.2, 1.0)],
                    [0.0, rng.between(1.8, 4.2), rng.between(-3.5, 7.0)],
                    [1.0, rng.scale(0.7, 1.5), rng.scale(0.6, 1.6)],
                ),
                _ => Family::Real(&real[rng.count(0, real.len() - 1)]),
            };
            let margin = Self::new(family, rng);
            let bulk = &margin.landmarks[2..LANDMARKS - 2];
            let spread = margin.landmarks[3 * LANDMARKS / 4] - margin.landmarks[LANDMARKS / 4];
            if spread > 0.1 && bulk.windows(2).all(|pair| pair[1] - pair[0] < 0.2) {
                return margin;
            }
        }
    }

    pub fn draw(&self, rng: &mut Rng) -> f64 {
        (self.family.draw(rng) - self.low) / self.width
    }

    /// Returns the quantile at `share`, from the landmarks.
    pub fn quantile(&self, share: f64) -> f64 {
        self.landmarks[((share * LANDMARKS as f64) as usize).min(LANDMARKS - 1)]
    }

    fn new(family: Family<'a>, rng: &mut Rng) -> Self {
        let mut sample = rng.repeat(3 * LANDMARKS, |rng| family.draw(rng));
        sample.sort_unstable_by(f64::total_cmp);
        let (low, width) = (sample[1], sample[sample.len() - 2] - sample[1]);
        let landmarks = sample[1..].iter().step_by(3).map(|v| (v - low) / width).collect();
        Self { family, low, width, landmarks }
    }
}

impl Family<'_> {
    fn draw(&self, rng: &mut Rng) -> f64 {
        match self {
            Self::Uniform => rng.unit(),
            Self::Normal => rng.normal(),
            Self::Kumaraswamy(a, b) => (1.0 - rng.unit().powf(1.0 / b)).powf(1.0 / a),
            Self::LogNormal(sigma) => (sigma * rng.normal()).exp(),
            Self::Weibull(shape) => rng.exponential().powf(1.0 / shape),
            Self::HeavyTailed => Noise::HeavyTailed.draw(rng),
            Self::Lumps(weights, centres, widths) => {
                let lump = rng.pick(weights);
                centres[lump] + widths[lump] * rng.normal()
            }
            Self::Real(values) => values[rng.count(0, values.len() - 1)],
        }
    }
}

/// A distribution with mean 0 and variance 1.
#[derive(Clone, Copy)]
pub(super) enum Noise {
    Normal,
    Uniform,
    Laplace,
    HeavyTailed,
    /// Log-normal, leaning the way of the parameter's sign.
    Skewed(f64),
}

impl Noise {
    pub fn any(rng: &mut Rng) -> Self {
        match rng.pick(&[48.0, 13.0, 11.0, 10.0, 18.0]) {
            0 => Self::Normal,
            1 => Self::Uniform,
            2 => Self::Laplace,
            3 => Self::HeavyTailed,
            _ => Self::Skewed(rng.sign() * rng.between(0.15, 0.55)),
        }
    }

    pub fn draw(self, rng: &mut Rng) -> f64 {
        match self {
            Self::Normal => rng.normal(),
            Self::Uniform => rng.between(-1.0, 1.0) * 3_f64.sqrt(),
            Self::Laplace => rng.sign() * rng.exponential() / 2_f64.sqrt(),
            // Student's t with four degrees of freedom.
            Self::HeavyTailed => rng.normal() / (rng.exponential() + rng.exponential()).sqrt(),
            Self::Skewed(lean) => {
                // The divisor is the standard deviation to second order in `lean`.
                (lean * rng.normal() - lean * lean / 2.0).exp_m1()
                    / (lean * (1.0 + lean * lean / 4.0))
            }
        }
    }
}
