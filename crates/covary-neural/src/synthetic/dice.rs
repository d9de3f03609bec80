//! Short forms for the random choices that the generators make.

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use crate::Rng;

pub(super) trait Dice {
    /// Uniform between the two.
    fn between(&mut self, low: f64, high: f64) -> f64;
    fn normal(&mut self) -> f64;
    fn exponential(&mut self) -> f64;

    fn unit(&mut self) -> f64 {
        self.between(0.0, 1.0)
    }

    /// Uniform in the logarithm.
    fn scale(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// From `low` to `high`, both included.
    fn count(&mut self, low: usize, high: usize) -> usize {
        (self.between(low as f64, (high + 1) as f64) as usize).min(high)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    fn sign(&mut self) -> f64 {
        if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    /// Zero, or with the given probability uniform between the two.
    fn sometimes(&mut self, probability: f64, low: f64, high: f64) -> f64 {
        if self.chance(probability) { self.between(low, high) } else { 0.0 }
    }

    /// An index, in proportion to the weights.
    fn pick(&mut self, weights: &[f64]) -> usize {
        let mut left = self.between(0.0, weights.iter().sum());
        let passed = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        passed.unwrap_or(0)
    }

    fn repeat<T>(&mut self, n: usize, mut draw: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..n).map(|_| draw(self)).collect()
    }
}

impl Dice for Rng {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random::<f64>()
    }

    fn normal(&mut self) -> f64 {
        self.sample(StandardNormal)
    }

    fn exponential(&mut self) -> f64 {
        self.sample(Exp1)
    }
}
