//! Where numbers lie along an axis.

use super::{Axis, ticks, to_place};
use crate::series::spread;

/// The values that are sorted to choose a scale.
const SORTED: usize = 2048;
/// The share of the values at each end that may lie beyond the axis.
const TAIL: f64 = 0.004;
/// A straight axis gives way to a logarithm if it puts the middle 80% of the values in this share.
const CRAMPED: f64 = 0.1;
const MARGIN: f64 = 0.03;

/// Maps values to `[0, 1]`. A few strays may map outside.
pub(super) struct Scale {
    bend: Bend,
    /// The ends, bent and halved. Halving keeps the width of `-1e308..1e308` finite.
    low: f64,
    high: f64,
    /// The least distance between two values, as a share of the axis, if they lie on a coarse grid.
    pub grid: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Bend {
    None,
    Log,
    /// Straight within this distance of zero, and a logarithm beyond.
    Asinh(f64),
}

impl Bend {
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::None => value / 2.0,
            Self::Log => value.ln(),
            Self::Asinh(knee) => (value / knee).clamp(-1e300, 1e300).asinh(),
        }
    }

    fn undo(self, bent: f64) -> f64 {
        let value = match self {
            Self::None => bent * 2.0,
            Self::Log => bent.exp(),
            Self::Asinh(knee) => bent.sinh() * knee,
        };
        value.clamp(f64::MIN, f64::MAX)
    }
}

impl Scale {
    /// Chooses a scale for finite values, of which there is at least one.
    pub fn new(values: &[f64], may_bend: bool) -> Self {
        let mut sorted = Vec::from_iter(spread(values.len(), SORTED).iter().map(|&at| values[at]));
        sorted.sort_unstable_by(f64::total_cmp);
        let mut scale = Self::fitted(values, &sorted, Bend::None);
        let bulk =
            |scale: &Self| scale.unit(quantile(&sorted, 0.9)) - scale.unit(quantile(&sorted, 0.1));
        if may_bend && values.len() >= 30 && bulk(&scale) < CRAMPED {
            let bent = Self::fitted(values, &sorted, logarithm(values, &sorted));
            if bulk(&bent) > (2.5 * bulk(&scale)).max(2.0 * CRAMPED) {
                scale = bent;
            }
        }
        let steps = sorted.windows(2).map(|pair| scale.unit(pair[1]) - scale.unit(pair[0]));
        let step = steps.filter(|&step| step > 0.0).fold(1.0, f64::min);
        let margin = MARGIN.max(step.min(0.1) / 2.0);
        let pad = (scale.high - scale.low) * margin;
        (scale.low, scale.high) = (scale.low - pad, scale.high + pad);
        if scale.high - scale.low > f64::MAX {
            (scale.low, scale.high) = (f64::MIN / 2.0, f64::MAX / 2.0);
        }
        scale.grid = (step > 0.003 && step <= 0.1).then_some(step / (1.0 + 2.0 * margin));
        scale
    }

    /// Spans the values, less those that lie far beyond all but a few others.
    fn fitted(values: &[f64], sorted: &[f64], bend: Bend) -> Self {
        let [low, high] = [TAIL, 1.0 - TAIL].map(|share| bend.apply(quantile(sorted, share)));
        let reach = if high > low { 0.75 * (high - low) } else { f64::INFINITY };
        let fence = bend.undo(low - reach)..=bend.undo(high + reach);
        let middle = quantile(sorted, 0.5);
        let inside = values.iter().filter(|value| fence.contains(value));
        let (least, most) = inside.fold((middle, middle), |(a, b), &v| (a.min(v), b.max(v)));
        let (low, high) = (bend.apply(least), bend.apply(most));
        let pad = if high > low { 0.0 } else { (low.abs() / 4.0).max(0.5) };
        Self { bend, low: low - pad, high: high + pad, grid: None }
    }

    pub fn unit(&self, value: f64) -> f64 {
        (self.bend.apply(value) - self.low) / (self.high - self.low)
    }

    pub fn axis(&self, title: &str, origin: i128, dates: bool) -> Axis {
        let (low, high) = (self.bend.undo(self.low), self.bend.undo(self.high));
        let (ticks, remark) = match self.bend {
            Bend::None if dates => ticks::of_dates(low, high, origin),
            Bend::None => ticks::straight(low, high, origin),
            Bend::Log => (ticks::of_powers(low, high, low), Some("log scale".into())),
            Bend::Asinh(knee) => (ticks::of_powers(low, high, knee), Some("log-like scale".into())),
        };
        let mut placed: Vec<(u16, String)> = Vec::new();
        for (value, label) in ticks {
            let (unit, last) = (self.unit(value), placed.last().map(|&(place, _)| place));
            let has_room = last.is_none_or(|last| to_place(unit) > last + to_place(0.09));
            if (0.0..=1.0).contains(&unit) && has_room {
                placed.push((to_place(unit), label));
            }
        }
        Axis { title: title.into(), remark, ticks: placed, levels: false, ordered: true }
    }
}

fn logarithm(values: &[f64], sorted: &[f64]) -> Bend {
    if values.iter().all(|&value| value > 0.0) {
        return Bend::Log;
    }
    let mut sizes = Vec::from_iter(sorted.iter().map(|v| v.abs()).filter(|&size| size > 0.0));
    sizes.sort_unstable_by(f64::total_cmp);
    if sizes.is_empty() { Bend::None } else { Bend::Asinh(quantile(&sizes, 0.1)) }
}

/// Returns the value nearest to this share of the way through some sorted values.
pub(super) fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}
