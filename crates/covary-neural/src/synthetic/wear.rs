//! What happens to data on its way into a table, short of changing its shape.

use super::dice::Dice;
use super::{Points, Shape};
use crate::Rng;

/// Skews, truncates, clumps, rounds and contaminates the points.
pub(super) fn wear(shape: Shape, points: &mut Points, rng: &mut Rng) {
    use Shape::{Clusters, Cross, Linear, Monotone, None, Other, Ring};
    let n = points.len();
    if shape != None && rng.chance(0.05) {
        let (sites, jitter) = (rng.count(50, 200).min(n), rng.between(0.004, 0.025));
        let widths = [0, 1].map(|axis| Extent::of(points, axis).width);
        for row in sites..n {
            let site = points[rng.count(0, sites - 1)];
            points[row] = [0, 1].map(|axis| site[axis] + jitter * widths[axis] * rng.normal());
        }
    }
    for axis in 0..2 {
        if matches!(shape, None | Ring | Cross | Clusters | Other) && rng.chance(0.2) {
            let (extent, rate) = (Extent::of(points, axis), rng.between(-1.8, 1.8));
            let skewed = |value: f64| (rate * extent.share(value).clamp(-0.5, 1.5)).exp();
            points.iter_mut().for_each(|point| point[axis] = skewed(point[axis]));
        }
        if rng.chance(0.13) {
            cut(points, axis, rng);
        }
        if rng.chance(0.27) {
            let fewest = match shape {
                None | Linear => 3.0,
                Monotone | Shape::OneTurn | Shape::Fan | Shape::Boundary => 6.0,
                _ => 12.0,
            };
            round(points, axis, rng.scale(fewest, 60.0), rng);
        }
    }
    if rng.chance(0.25) {
        contaminate(points, rng);
    }
}

/// Adds noise of a few percent of its width to each column, half of the time.
pub(super) fn blur(points: &mut Points, rng: &mut Rng) {
    for axis in 0..2 {
        let noise = Extent::of(points, axis).width * rng.sometimes(0.5, 0.0, 0.025);
        points.iter_mut().for_each(|point| point[axis] += noise * rng.normal());
    }
}

/// The bulk of a column, from a sample of its rows.
struct Extent {
    sorted: Vec<f64>,
    low: f64,
    width: f64,
}

impl Extent {
    fn of(points: &Points, axis: usize) -> Self {
        let mut sorted: Vec<f64> = points.iter().take(100).map(|point| point[axis]).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let (low, high) = (sorted[1], sorted[sorted.len() - 2]);
        Self { sorted, low, width: if high > low { high - low } else { 1.0 } }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.low) / self.width
    }
}

/// Drops one tail, or piles it up at a limit.
fn cut(points: &mut Points, axis: usize, rng: &mut Rng) {
    let (sorted, side) = (Extent::of(points, axis).sorted, rng.sign());
    let tail = (rng.between(0.01, 0.08) * sorted.len() as f64) as usize;
    let limit = sorted[if side > 0.0 { sorted.len() - 1 - tail } else { tail }];
    let is_beyond = |point: &[f64; 2]| side * (point[axis] - limit) > 0.0;
    if rng.chance(0.5) {
        points.retain(|point| !is_beyond(point));
    } else {
        points.iter_mut().filter(|point| is_beyond(point)).for_each(|point| point[axis] = limit);
    }
}

/// Rounds every value, or heaps only some of them on round numbers.
fn round(points: &mut Points, axis: usize, levels: f64, rng: &mut Rng) {
    let (step, origin) = (Extent::of(points, axis).width / levels, rng.unit());
    let share = 1.0 - rng.sometimes(0.2, 0.3, 0.7);
    for point in points {
        if share == 1.0 || rng.chance(share) {
            point[axis] = ((point[axis] / step + origin).round() - origin) * step;
        }
    }
}

/// Replaces a few rows by background noise, wild values, or a code for "missing".
fn contaminate(points: &mut Points, rng: &mut Rng) {
    let extents = [0, 1].map(|axis| Extent::of(points, axis));
    let (kind, axis) = (rng.pick(&[2.0, 2.0, 1.0]), rng.count(0, 1));
    let share = rng.scale(0.002, if kind == 0 { 0.09 } else { 0.03 });
    let (reach, code) = (rng.scale(0.3, 6.0), -rng.scale(0.1, 4.0));
    let at = |axis: usize, share: f64| extents[axis].low + share * extents[axis].width;
    let count = (share * points.len() as f64).ceil() as usize;
    for point in &mut points[..count] {
        match kind {
            0 => *point = [0, 1].map(|axis| at(axis, rng.between(-0.1, 1.1))),
            1 => {
                let axis = if rng.chance(0.7) { axis } else { 1 - axis };
                point[axis] = at(axis, 0.5 + reach * (0.5 + rng.normal()));
            }
            _ => point[axis] = at(axis, code),
        }
    }
}
