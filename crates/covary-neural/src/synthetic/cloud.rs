//! Filled regions: `none`, `fan`, `boundary`, `clusters`, and the clouds that pass for a line or
//! a curve.

use std::f64::consts::{PI, TAU};

use super::dice::Dice;
use super::margin::{Margin, Noise};
use super::{Points, Shape, rotated};
use crate::Rng;

pub(super) fn independent(n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    let (x, y) = (Margin::any(rng, real), Margin::any(rng, real));
    rng.repeat(n, |rng| [x.draw(rng), y.draw(rng)])
}

/// Two measurements of one quantity, both with errors; or overlapping groups along a line.
pub(super) fn line(n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    if rng.chance(0.5) {
        let (common, kind, noise) = (Margin::any(rng, real), Noise::any(rng), rng.scale(0.02, 0.4));
        return rng.repeat(n, |rng| {
            let value = common.draw(rng);
            [value + noise * kind.draw(rng), value + noise * kind.draw(rng)]
        });
    }
    let (count, within) = (rng.count(2, 4), rng.between(0.2, 0.92));
    let mut along = 0.0;
    let groups = rng.repeat(count, |rng| {
        along += rng.between(1.0, 3.7);
        let centre = [along + 0.2 * rng.normal(), along * 0.85 + 0.2 * rng.normal()];
        (centre, [rng.between(0.85, 1.2), rng.between(0.85, 1.2)])
    });
    let weights = rng.repeat(count, |rng| rng.scale(0.35, 1.0));
    rng.repeat(n, |rng| {
        let ((centre, width), offset) = (groups[rng.pick(&weights)], correlated(within, rng));
        [0, 1].map(|axis| centre[axis] + width[axis] * offset[axis])
    })
}

/// Correlated normals, each skewed by an exponential: sizes, prices and counts. The two skews
/// and the correlation decide the shape.
pub(super) fn log_normal(shape: Shape, n: usize, rng: &mut Rng) -> Points {
    let (a, b, correlation) = match (shape, rng.pick(&[1.0, 1.0, 1.0])) {
        (Shape::Linear, 0) => {
            let skew = rng.between(0.2, 1.1);
            (skew, skew * rng.between(0.93, 1.07), 1.0 - rng.scale(0.002, 0.05))
        }
        (Shape::Linear, _) => {
            (rng.between(0.0, 0.36), rng.between(0.05, 0.33), rng.between(0.15, 0.95))
        }
        (Shape::Monotone, 0) => {
            (rng.scale(0.3, 1.6), -rng.scale(0.3, 1.6), 1.0 - rng.scale(0.01, 0.22))
        }
        (Shape::Monotone, _) => {
            let skew = rng.between(-0.1, 0.6);
            (skew, skew + rng.scale(0.42, 1.6), 1.0 - rng.scale(0.005, 0.12))
        }
        (Shape::Fan, _) => {
            let skew = rng.between(0.5, 1.1);
            (skew, skew * rng.between(0.85, 1.2), rng.between(0.55, 0.88))
        }
        (_, 0) => (rng.between(0.6, 1.3), -rng.between(0.6, 1.3), rng.between(0.3, 0.58)),
        _ => (rng.between(-0.3, 0.1), rng.between(0.75, 1.3), rng.between(0.35, 0.68)),
    };
    // Sizes are often spread more evenly on the log scale than a normal is.
    let flat = rng.chance(0.35);
    let skewed = |skew: f64, z: f64| (skew * z).exp_m1() / skew;
    rng.repeat(n, |rng| {
        let u = if flat { Noise::Uniform.draw(rng) + 0.25 * rng.normal() } else { rng.normal() };
        let v = correlation * u + (1.0 - correlation * correlation).sqrt() * rng.normal();
        [skewed(a, u), skewed(b, v)]
    })
}

pub(super) fn fan(n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    let (margin, kind) = (Margin::any(rng, real), Noise::any(rng));
    let (narrowest, power) = (rng.sometimes(0.7, 0.0, 0.22), rng.scale(0.7, 1.8));
    let slope = rng.sign() * rng.sometimes(0.7, 0.0, 4.5);
    // Noise with a sharp edge could leave one side flat, which is a boundary.
    let is_sharp = matches!(kind, Noise::Uniform | Noise::Skewed(_));
    let kind = if is_sharp && (0.9..2.7).contains(&slope.abs()) { Noise::Normal } else { kind };
    let (form, rate) = (rng.pick(&[6.0, 1.5, 1.5, 0.5]), rng.between(1.6, 3.5));
    let waist = margin.quantile(rng.between(0.3, 0.7));
    rng.repeat(n, |rng| {
        let x = margin.draw(rng);
        let width = match form {
            0 => narrowest + x.max(0.0).powf(power),
            1 => narrowest + (1.0 - x).max(0.0).powf(power),
            2 => (rate * (x.min(1.2) - 1.0)).exp(),
            _ => narrowest / 2.0 + 1.6 * (x - waist).abs(),
        };
        [x, slope * x + width * kind.draw(rng)]
    })
}

/// Rows between a flat floor and a ceiling that leaves one corner empty.
pub(super) fn boundary(n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    let margin = Margin::any(rng, real);
    let (form, power) = (rng.pick(&[5.0, 2.0, 1.5, 0.7, 0.8]), rng.sometimes(0.6, -0.9, 1.0).exp());
    let (least, reversed) = (rng.sometimes(0.4, 0.0, 0.2), rng.chance(0.5));
    let (knee, rate) = (rng.between(0.35, 0.8), rng.between(2.0, 7.0));
    let ceiling = move |x: f64| {
        let x = (if reversed { 1.0 - x } else { x }).clamp(0.0, 1.2);
        least
            + match form {
                0 => x.powf(power),
                1 => (rate * (x.min(1.0) - 1.0)).exp(),
                2 => (x / knee).min(1.0),
                3 => 0.25 + 0.75 * f64::from(x > knee),
                _ => (1.0 - (1.0 - x.min(1.0)).powi(2)).sqrt(),
            }
    };
    let (filling, lean) = (rng.pick(&[5.0, 2.5, 1.3, 1.2]), rng.scale(0.55, 2.5));
    // Either each x has its share of rows, or the region is filled evenly.
    let (even, blur) = (rng.chance(0.4), rng.sometimes(0.5, 0.0, 0.035));
    rng.repeat(n, |rng| {
        let mut x = margin.draw(rng);
        for _ in 0..8 {
            if !even || rng.unit() < ceiling(x) {
                break;
            }
            x = margin.draw(rng);
        }
        let share = match filling {
            0 => rng.unit(),
            1 => rng.unit().powf(lean),
            2 => rng.normal().abs() / 2.0,
            _ => rng.exponential() / 3.0,
        };
        [x, share * ceiling(x) + blur * rng.normal()]
    })
}

/// Two to six blobs, with clear space around at least one of them.
pub(super) fn clusters(n: usize, rng: &mut Rng) -> Points {
    let (count, in_line) = (2 + rng.pick(&[4.0, 3.5, 2.0, 1.0, 0.5]), rng.chance(0.2));
    let (size, longest) = (rng.scale(0.025, 0.13), rng.scale(1.1, 9.0));
    let variety = rng.scale(1.1, 2.6);
    let common_angle = rng.chance(0.5).then(|| rng.sometimes(0.7, 0.0, PI));
    let blobs = rng.repeat(count, |rng| {
        let x = rng.unit();
        let (size, stretch) =
            (size * rng.scale(1.0 / variety, variety), rng.scale(1.0, longest).sqrt());
        Blob {
            centre: [x, if in_line { x + 0.05 * rng.normal() } else { rng.unit() }],
            widths: [size * stretch, size / stretch],
            angle: common_angle.unwrap_or_else(|| rng.between(0.0, PI)),
        }
    });
    let is_apart = |(i, blob): (usize, &Blob)| {
        blobs.iter().enumerate().all(|(j, other)| i == j || blob.separation(other) > 2.35)
    };
    if blobs.iter().enumerate().filter(|&blob| is_apart(blob)).count() < count.div_ceil(3) {
        return clusters(n, rng);
    }
    let lightest = if rng.chance(0.25) { 0.08 } else { 0.4 };
    let (weights, kind) = (rng.repeat(count, |rng| rng.scale(lightest, 1.0)), Noise::any(rng));
    let round = rng.chance(0.12);
    rng.repeat(n, |rng| {
        let blob = &blobs[rng.pick(&weights)];
        let offset = match round {
            true => rotated([2.0 * rng.unit().sqrt(), 0.0], rng.between(0.0, TAU)),
            false => [kind.draw(rng), kind.draw(rng)],
        };
        let offset = rotated([0, 1].map(|axis| blob.widths[axis] * offset[axis]), blob.angle);
        [0, 1].map(|axis| blob.centre[axis] + offset[axis])
    })
}

struct Blob {
    centre: [f64; 2],
    widths: [f64; 2],
    angle: f64,
}

impl Blob {
    /// The distance between the centres, over the sum of the deviations along the line between.
    fn separation(&self, other: &Self) -> f64 {
        let between = [0, 1].map(|axis| other.centre[axis] - self.centre[axis]);
        let reach = |blob: &Self| {
            let [along, across] = rotated(between, -blob.angle);
            (along * blob.widths[0]).hypot(across * blob.widths[1])
        };
        (between[0].powi(2) + between[1].powi(2)) / (reach(self) + reach(other))
    }
}

fn correlated(correlation: f64, rng: &mut Rng) -> [f64; 2] {
    let x = rng.normal();
    [x, correlation * x + (1.0 - correlation * correlation).sqrt() * rng.normal()]
}
