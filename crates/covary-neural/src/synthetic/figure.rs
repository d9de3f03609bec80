//! Line drawings: `ring`, `cross` and `other`.

use std::f64::consts::{PI, TAU};

use super::dice::Dice;
use super::margin::{Margin, Noise};
use super::{Points, rotated};
use crate::Rng;

pub(super) fn ring(n: usize, rng: &mut Rng) -> Points {
    let (flatness, angle) = (rng.sometimes(0.5, 0.0, 0.68), rng.between(0.0, PI));
    let (crowding, wobble) = (rng.sometimes(0.4, 0.0, 0.8), rng.sometimes(0.25, 0.0, 0.12));
    let (lobes, inner) = (rng.count(2, 5) as f64, rng.sometimes(0.1, 0.35, 0.65));
    let sweep = TAU * (1.0 - rng.sometimes(0.12, 0.0, 0.14));
    let squareness = 2.0 * rng.sometimes(0.12, -0.6, 1.3).exp();
    let noisiest = if inner > 0.0 { 0.1 } else { 0.27 };
    let (noise, radial) = (rng.scale(0.012, noisiest) * (1.0 - flatness), rng.chance(0.4));
    let (kind, start) = (Noise::any(rng), rng.between(0.0, TAU));
    let points = rng.repeat(n, |rng| {
        let at = rng.between(0.0, sweep);
        let at = at + crowding * at.sin() + start;
        let (sin, cos) = at.sin_cos();
        let mut radius = 1.0 + wobble * (lobes * at).sin();
        if squareness != 2.0 {
            radius /=
                (sin.abs().powf(squareness) + cos.abs().powf(squareness)).powf(1.0 / squareness);
        }
        radius *= if inner > 0.0 && rng.chance(0.4) { inner } else { 1.0 };
        radius += if radial { noise * kind.draw(rng) } else { 0.0 };
        rotated([radius * cos, radius * sin * (1.0 - flatness)], angle)
    });
    blurred(points, if radial { 0.0 } else { noise }, rng)
}

/// Straight or bent strokes that cross, fork or spread from one point.
pub(super) fn cross(n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    if rng.chance(0.45) {
        return branches(n, real, rng);
    }
    let first =
        if rng.chance(0.3) { rng.count(0, 3) as f64 * PI / 4.0 } else { rng.between(0.0, PI) };
    let opening = if rng.chance(0.4) { PI / 2.0 } else { rng.between(0.5, PI / 2.0) };
    // Each stroke is an angle, and how far it reaches backwards from the centre.
    let strokes = match rng.pick(&[7.0, 1.0, 1.5, 0.7]) {
        0 => vec![(0.0, rng.scale(0.6, 1.0)), (opening, rng.scale(0.4, 1.0))],
        1 => vec![(0.0, 1.0), (opening, 0.0)],
        2 => {
            vec![(0.0, 0.0), (PI - rng.between(0.35, 1.1), 0.0), (PI + rng.between(0.35, 1.1), 0.0)]
        }
        _ => vec![(0.0, 1.0), (PI / 3.0, 1.0), (2.0 * PI / 3.0, 1.0)],
    };
    let weights = rng.repeat(strokes.len(), |rng| rng.scale(0.4, 1.0));
    let (tapered, bend) = (rng.chance(0.3), rng.sometimes(0.25, -0.3, 0.3));
    let points = rng.repeat(n, |rng| {
        let (angle, back) = strokes[rng.pick(&weights)];
        let share = if tapered { (0.5 + 0.22 * rng.normal()).abs() } else { rng.unit() };
        let along = share * (1.0 + back) - back;
        rotated([along, bend * along * along], first + angle)
    });
    blurred(points, rng.scale(0.008, 0.16) * opening / 1.5, rng)
}

/// Two or three functions of x that meet at one place.
fn branches(n: usize, real: &[Vec<f64>], rng: &mut Rng) -> Points {
    let margin = Margin::any(rng, real);
    let form = rng.pick(&[5.0, 2.0, 2.0]);
    let meeting = if form == 1 { 0.0 } else { margin.quantile(rng.between(0.25, 0.7)) };
    let slopes = match (form, rng.pick(&[4.0, 4.0, 0.8])) {
        // Rays from one end that lean both ways would be a U on its side.
        (1, _) => vec![1.0, rng.between(0.0, 0.55)],
        (_, 0) => vec![1.0, -1.0],
        (_, 1) => vec![1.0, rng.between(-1.0, 0.3)],
        _ => vec![1.0, rng.between(-0.2, 0.2), -1.0],
    };
    let weights = rng.repeat(slopes.len(), |rng| rng.scale(0.4, 1.0));
    let power = rng.sometimes(0.3, -0.4, 0.8).exp();
    let (kind, noise) = (Noise::any(rng), rng.scale(0.004, 0.055) * (slopes[0] - slopes[1]));
    rng.repeat(n, |rng| {
        let x = margin.draw(rng);
        let from = if form == 2 { (x - meeting).max(0.0) } else { x - meeting };
        let reach = (2.0 * from).abs().powf(power).copysign(from) / 2.0;
        [x, slopes[rng.pick(&weights)] * reach + noise * kind.draw(rng)]
    })
}

/// Plain structure that none of the named shapes describes.
pub(super) fn other(n: usize, rng: &mut Rng) -> Points {
    if rng.chance(0.3) {
        return scribbles(n, rng);
    }
    let mut angle = rng.sometimes(0.6, 0.0, TAU);
    let points = match rng.pick(&[2.0, 1.5, 2.0, 1.2, 1.2, 1.0, 1.2, 1.0]) {
        0 => {
            let (laps, arms, power) = (rng.between(1.4, 3.2), rng.count(1, 2), rng.scale(0.5, 1.2));
            rng.repeat(n, |rng| {
                let (along, arm) = (rng.unit().powf(power), rng.count(1, arms) as f64);
                rotated([along, 0.0], TAU * (laps * along + arm) / arms as f64)
            })
        }
        1 => {
            angle = rng.sometimes(0.2, 0.0, TAU);
            let cells = [rng.count(3, 5), rng.count(3, 5)];
            rng.repeat(n, |rng| {
                let cell = 2 * rng.count(0, (cells[0] * cells[1] - 1) / 2);
                let row = cell / cells[0];
                let column = cell % cells[0] + usize::from(cells[0].is_multiple_of(2)) * (row % 2);
                [(column as f64 + rng.unit()) / 2.0, (row as f64 + rng.unit()) / 2.0]
            })
        }
        2 => {
            angle = rng.between(0.2, 1.37);
            let (stripes, width) = (rng.count(2, 5), rng.between(0.4, 1.3));
            rng.repeat(n, |rng| {
                let stripe = rng.count(0, stripes - 1) as f64 / (stripes - 1) as f64;
                [rng.between(-1.2, 1.2), width * stripe]
            })
        }
        3 => {
            let (a, b) = [(1.0, 2.0), (2.0, 3.0), (1.0, 3.0), (3.0, 4.0)][rng.count(0, 3)];
            let phase = rng.between(-0.2, 0.2) + if b == 3.0 && a == 1.0 { PI / 2.0 } else { 0.0 };
            rng.repeat(n, |rng| {
                let at = rng.between(0.0, TAU);
                [(a * at).sin(), (b * at + phase).sin()]
            })
        }
        4 => {
            let (spikes, depth) = (rng.count(4, 7) as f64, rng.between(0.45, 0.7));
            rng.repeat(n, |rng| {
                let at = rng.unit();
                rotated([1.0 - depth * (2.0 * (at * spikes).fract() - 1.0).abs(), 0.0], TAU * at)
            })
        }
        5 => {
            angle = PI / 4.0 + rng.between(-0.2, 0.2);
            rng.repeat(n, |rng| [rng.between(-1.0, 1.0), rng.between(-1.0, 1.0)])
        }
        6 => {
            let count = rng.count(7, 13);
            let corners = rng.repeat(count, |rng| [rng.between(-1.0, 1.0), rng.between(-1.0, 1.0)]);
            rng.repeat(n, |rng| {
                let (stroke, along) = (rng.count(1, count - 1), rng.unit());
                [0, 1].map(|i| corners[stroke - 1][i] * (1.0 - along) + corners[stroke][i] * along)
            })
        }
        _ => rng.repeat(n, moons),
    };
    let points = points.into_iter().map(|point| rotated(point, angle)).collect();
    blurred(points, rng.scale(0.006, 0.06), rng)
}

/// Many short strokes and smudges, as on a map or in a robot's log.
fn scribbles(n: usize, rng: &mut Rng) -> Points {
    let (count, background) = (rng.count(8, 30), rng.sometimes(0.4, 0.0, 0.4));
    let strokes = rng.repeat(count, |rng| {
        let widths = [rng.scale(0.04, 0.2), rng.scale(0.003, 0.03)];
        ([rng.unit(), rng.unit()], widths, rng.between(0.0, PI))
    });
    let weights = rng.repeat(count, |rng| rng.scale(0.25, 1.0));
    rng.repeat(n, |rng| {
        if rng.chance(background) {
            return [rng.unit(), rng.unit()];
        }
        let (centre, widths, angle) = strokes[rng.pick(&weights)];
        let offset = rotated([widths[0] * rng.between(-1.0, 1.0), widths[1] * rng.normal()], angle);
        [0, 1].map(|axis| centre[axis] + offset[axis])
    })
}

/// A point on one of two interleaved half circles.
pub(super) fn moons(rng: &mut Rng) -> [f64; 2] {
    let (sin, cos) = rng.between(0.0, PI).sin_cos();
    if rng.chance(0.5) { [cos, sin] } else { [1.0 - cos, 0.5 - sin] }
}

fn blurred(mut points: Points, noise: f64, rng: &mut Rng) -> Points {
    let kind = Noise::any(rng);
    points.as_flattened_mut().iter_mut().for_each(|value| *value += noise * kind.draw(rng));
    points
}
