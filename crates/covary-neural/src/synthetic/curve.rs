//! Curves with noise around them: `linear`, `monotone`, `u-shape`, `wave` and `step`.
//!
//! A formula only proposes a curve. Whether it shows the wanted shape depends on where the rows
//! fall and on the noise, so each proposal is measured, and kept only if its shape is beyond doubt.

use std::f64::consts::{PI, TAU};

use super::dice::Dice;
use super::margin::{Margin, Noise};
use super::{Points, Shape};
use crate::Rng;

type Curve = Box<dyn Fn(f64) -> f64>;

/// Draws `n` points around a curve of the given shape.
pub(super) fn draw(shape: Shape, n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    loop {
        let margin = Margin::any(rng, real);
        for _ in 0..6 {
            let curve = propose(shape, &margin, rng);
            let outline = Outline::new(&curve, &margin);
            let noisiest = match shape {
                Shape::Linear => 4.0,
                Shape::Step => 0.6,
                _ => 1.4,
            };
            let quietest = if rng.chance(0.15) { 0.004 } else { noisiest / 16.0 };
            let noise = rng.scale(quietest, noisiest);
            if outline.shape(noise) == Some(shape) {
                return scatter(shape, &curve, &outline, &margin, noise, n, rng);
            }
        }
    }
}

fn scatter(
    shape: Shape,
    curve: &Curve,
    outline: &Outline,
    margin: &Margin<'_>,
    noise: f64,
    n: usize,
    rng: &mut Rng,
) -> Points {
    let kind = Noise::any(rng);
    // The log of the ratio of the noise at the two ends. A loose line with a large one is a fan,
    // but a tight line or a clear curve keeps its name.
    let is_straight = shape == Shape::Linear || outline.bend < 0.5 * noise;
    let most = if is_straight { (0.22 / noise).clamp(0.6, 2.2) } else { 2.2 };
    let widening = rng.sometimes(0.55, 0.0, most) * rng.sign();
    let follows_height = rng.chance(0.6);
    let blur = match shape {
        Shape::Wave | Shape::Step => rng.sometimes(0.2, 0.0, 0.012),
        _ => rng.sometimes(0.35, 0.0, 0.06),
    };
    let widest = (widening.abs() * 0.35).exp();
    rng.repeat(n, |rng| {
        let x = margin.draw(rng);
        // Rows far out would otherwise send a steep curve off the page.
        let height = curve(if shape == Shape::Linear { x } else { x.clamp(-0.25, 1.3) });
        let along = if follows_height { (height - outline.low) / outline.range } else { x };
        let width = (widening * (along.clamp(0.0, 1.0) - 0.5)).exp() * 1.2 / widest.max(1.2);
        [x + blur * rng.normal(), height + noise * outline.deviation * width * kind.draw(rng)]
    })
}

/// Proposes a curve on about `[0, 1]`.
fn propose(shape: Shape, margin: &Margin<'_>, rng: &mut Rng) -> Curve {
    let centre = margin.quantile(rng.between(0.13, 0.87));
    let family = match shape {
        Shape::Linear => rng.pick(&[9.0, 2.0, 1.0, 1.0, 1.5, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0]),
        Shape::Monotone => rng.pick(&[0.0, 5.0, 3.0, 3.0, 2.0, 2.0, 2.0, 1.0, 0.0, 0.0, 0.0, 2.0]),
        Shape::OneTurn => 7 + rng.pick(&[7.0, 2.5, 1.5, 0.0, 1.5]),
        Shape::Wave => 9 + rng.pick(&[6.0, 1.5, 2.5]),
        _ => 4,
    };
    match family {
        0 => Box::new(|x| x),
        1 => {
            let (power, shift) = (rng.scale(0.2, 5.0), rng.scale(0.005, 0.5));
            Box::new(move |x| (x + shift).max(0.0).powf(power))
        }
        2 => {
            let rate = rng.sign() * rng.scale(1.0, 9.0);
            Box::new(move |x| (rate * x).exp())
        }
        3 => {
            // From a logarithm, at a power near 0, to a hyperbola.
            let (power, shift) = (rng.between(-1.5, -0.01), rng.scale(0.01, 0.6));
            Box::new(move |x| (x + shift).max(0.6 * shift).powf(power))
        }
        4 => {
            let is_step = shape == Shape::Step;
            let width = if is_step { rng.scale(0.0003, 0.05) } else { rng.scale(0.08, 0.4) };
            let tilt = rng.sometimes(0.25, -0.3, 0.4);
            Box::new(move |x| ((x - centre) / width).tanh() + tilt * x)
        }
        5 => {
            let (softness, slope) = (rng.scale(0.005, 0.15), rng.sometimes(0.5, 0.0, 0.3));
            Box::new(move |x| (1.0 + slope) * x + (1.0 - slope) * (x - centre).hypot(softness))
        }
        6 => {
            let (power, slope) = (rng.between(1.8, 5.0), rng.sometimes(0.5, 0.0, 0.1));
            Box::new(move |x| (x - centre).abs().powf(power).copysign(x - centre) + slope * x)
        }
        7 => {
            let power = if rng.chance(0.4) { 2.0 } else { rng.scale(0.6, 4.5) };
            let right = rng.sometimes(0.5, -1.0, 1.0).exp();
            let centre = if shape == Shape::Monotone { rng.between(-0.1, 0.25) } else { centre };
            Box::new(move |x| (x - centre).abs().powf(power) * if x > centre { right } else { 1.0 })
        }
        8 => {
            let (left, tilt) = (rng.scale(0.07, 0.4), rng.sometimes(0.3, -0.5, 0.5));
            let right = left * rng.sometimes(0.5, -1.0, 1.0).exp();
            let width = move |x: f64| if x > centre { right } else { left };
            Box::new(move |x| (-((x - centre) / width(x)).powi(2)).exp() + tilt * x)
        }
        9 => periodic(if shape == Shape::Wave { (0.9, 9.0) } else { (0.45, 1.15) }, rng),
        10 => {
            let degree = rng.count(3, 6);
            let root = |k: usize, jitter: f64| {
                0.5 + 0.5 * (PI * (k as f64 + jitter) / degree as f64).cos()
            };
            let roots: Vec<f64> = (0..degree).map(|k| root(k, rng.between(0.2, 0.8))).collect();
            Box::new(move |x| roots.iter().map(|root| x.clamp(-0.04, 1.04) - root).product())
        }
        _ => {
            let (terms, slope) = match shape {
                Shape::Linear => (5, rng.scale(10.0, 40.0)),
                Shape::Monotone => (4, rng.between(2.0, 9.0)),
                Shape::OneTurn => (3, 0.0),
                _ => (rng.count(4, 9), 0.0),
            };
            let decay = if shape == Shape::Wave { 0.0 } else { 1.0 };
            let term =
                |k: usize| (PI * k as f64, rng.normal() / (k as f64).powf(decay), rng.unit() * TAU);
            let terms: Vec<_> = (1..=terms).map(term).collect();
            Box::new(move |x| {
                slope * x + terms.iter().map(|(k, size, at)| size * (k * x + at).sin()).sum::<f64>()
            })
        }
    }
}

/// A sine, triangle or rounded square wave, perhaps damped, chirped or on a slope.
fn periodic((fewest, most): (f64, f64), rng: &mut Rng) -> Curve {
    let (cycles, phase) = (rng.scale(fewest, most), rng.unit());
    let (chirp, damping) = (rng.sometimes(0.2, -0.45, 0.8), rng.sometimes(0.25, -2.5, 2.5));
    let (tilt, form) = (rng.sometimes(0.3, -4.0, 4.0), rng.pick(&[7.0, 1.5, 0.7, 0.8]));
    let peak = rng.between(0.08, 0.6);
    Box::new(move |x| {
        let at = cycles * (x + chirp * x * (x - 1.0)) + phase;
        let height = match form {
            0 => (TAU * at).sin(),
            1 => 2.0 * (at.rem_euclid(1.0) / peak).min((1.0 - at.rem_euclid(1.0)) / (1.0 - peak)),
            2 => (3.0 * (TAU * at).sin()).tanh(),
            _ => 2.0 * (PI * at).sin().abs().powf(6.0 * peak + 0.5),
        };
        height * (damping * (x - 0.5)).exp() + tilt * x
    })
}

/// A curve where the eye meets it: at quantiles of x, and at even steps along the axis.
struct Outline {
    heights: Vec<f64>,
    /// The heights at the quantiles alone.
    typical: Vec<f64>,
    low: f64,
    range: f64,
    deviation: f64,
    /// The distance from the best line, as a share of `deviation`.
    bend: f64,
    /// The largest change of height within a tenth of the axis, as a share of `range`.
    jump: f64,
}

impl Outline {
    fn new(curve: &Curve, margin: &Margin<'_>) -> Self {
        let mut places = margin.landmarks.clone();
        places.extend((0..20).map(|step| (f64::from(step) + 0.5) / 20.0));
        let mut points: Vec<(f64, f64)> = places.iter().map(|&x| (x, curve(x))).collect();
        let typical = points[..margin.landmarks.len()].iter().map(|point| point.1).collect();
        points.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / points.len() as f64
        };
        let (mid_x, mid_y) = (mean(&|x, _| x), mean(&|_, y| y));
        let variance = mean(&|_, y| (y - mid_y).powi(2));
        let covariance = mean(&|x, y| (x - mid_x) * (y - mid_y));
        let explained = covariance.powi(2) / (variance * mean(&|x, _| (x - mid_x).powi(2)));
        let heights: Vec<f64> = points.iter().map(|point| point.1).collect();
        let low = heights.iter().copied().fold(f64::MAX, f64::min);
        let range = heights.iter().copied().fold(f64::MIN, f64::max) - low;
        let mut jump = 0.0_f64;
        for (i, (x, y)) in points.iter().enumerate() {
            let near = points[i..].iter().take_while(|other| other.0 < x + 0.1).last();
            jump = jump.max(near.map_or(0.0, |other| (other.1 - y).abs() / range));
        }
        let bend = (1.0 - explained).max(0.0).sqrt();
        Self { heights, typical, low, range, deviation: variance.sqrt(), bend, jump }
    }

    /// Names the shape under `noise`, a share of the curve's deviation; `None` if in doubt.
    fn shape(&self, noise: f64) -> Option<Shape> {
        if !self.range.is_normal() {
            return None;
        }
        let scatter = noise * self.deviation;
        let plain =
            turns(&self.typical[1..self.typical.len() - 1], (0.16 * self.range).max(scatter));
        let faint = turns(&self.heights, (0.05 * self.range).max(0.35 * scatter));
        match (plain, faint) {
            (2.., _) => Some(Shape::Wave),
            (1, 1) => Some(Shape::OneTurn),
            (0, 0) if self.bend < (0.22 * noise).clamp(0.06, 0.2) => Some(Shape::Linear),
            (0, _) if self.jump > 0.72 && self.has_two_plateaus() => Some(Shape::Step),
            (0, 0) if self.jump > 0.5 && self.has_two_plateaus() => None,
            (0, 0) if self.bend > (0.48 * noise).max(0.14) => Some(Shape::Monotone),
            _ => None,
        }
    }

    fn has_two_plateaus(&self) -> bool {
        let near = |level: f64| {
            let heights = self.typical.iter().map(|height| (height - self.low) / self.range);
            heights.filter(|height| (height - level).abs() < 0.15).count()
        };
        near(0.0).min(near(1.0)) >= 5
    }
}

/// Counts the changes of direction between moves of more than `least`.
fn turns(heights: &[f64], least: f64) -> usize {
    let (mut low, mut high, mut rising, mut moves) = (heights[0], heights[0], None, 0_usize);
    for &height in heights {
        (low, high) = (low.min(height), high.max(height));
        let rose = rising != Some(true) && height - low > least;
        if rose || (rising != Some(false) && high - height > least) {
            (low, high, rising, moves) = (height, height, Some(rose), moves + 1);
        }
    }
    moves.saturating_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_wiggles_are_not_turns() {
        assert_eq!(turns(&[0.0, 3.0, 2.5, 6.0], 1.0), 0);
        assert_eq!(turns(&[0.0, 3.0, 2.5, 6.0, 1.0], 1.0), 1);
        assert_eq!(turns(&[0.0, 3.0, 2.5, 6.0, 1.0], 0.1), 3);
    }
}
