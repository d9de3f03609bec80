//! The transformations under which a pair is most correlated.

use covary_stats::MaximalCorrelation;
use serde::Serialize;

use super::side::Side;
use super::to_place;
use crate::series::{Series, spread};

/// The rows that the functions are fitted on. More would not change their picture.
const FITTED: usize = 4000;
const STRETCHES: usize = 24;
const TRIED: usize = 6;
/// Functions that this share of the rows carry count in full.
const BROAD: f64 = 0.03;

/// The value of `f(x)` and of `g(y)` on some rows.
pub(crate) struct Functions {
    rows: Vec<usize>,
    values: [Vec<f64>; 2],
    correlation: f64,
}

/// Each function along its axis: a place or the index of a level, and the value in hundredths.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Curves {
    pub x: Vec<(u16, i32)>,
    pub y: Vec<(u16, i32)>,
    pub correlation: f32,
    pub rows: usize,
}

impl Functions {
    /// Returns `None` if a series is constant on the rows taken.
    pub fn fit(series: [&Series; 2]) -> Option<Self> {
        let (first, is_broad) = Self::best_of(series, 1)?;
        // The leading functions may only single out a few extreme rows, which says little of the rest.
        Some(if is_broad { first } else { Self::best_of(series, TRIED)?.0 })
    }

    /// Also returns whether enough rows carry them.
    fn best_of(series: [&Series; 2], components: usize) -> Option<(Self, bool)> {
        let rows = spread(series[0].len(), FITTED);
        let taken = series.map(|series| series.take(&rows));
        let [x, y] = taken.each_ref().map(Series::column);
        let fit = MaximalCorrelation::fit(&x, &y, components).ok()?;
        let (all, count) =
            ([fit.transform_x(&x).ok()?, fit.transform_y(&y).ok()?], fit.correlations().len());
        let component =
            |at: usize| all.each_ref().map(|own| own.iter().copied().skip(at).step_by(count));
        let breadth = |at: usize| {
            let [f, g] = component(at);
            let add = |[sum, squares]: [f64; 2], (f, g): (f64, f64)| {
                [sum + (f * g).abs(), squares + (f * g).powi(2)]
            };
            let [sum, squares] = f.zip(g).fold([0.0; 2], add);
            (sum * sum / squares / rows.len() as f64 / BROAD).sqrt().min(1.0)
        };
        let merit = |at: usize| fit.correlations()[at] * breadth(at);
        let best = (0..count).rev().max_by(|&a, &b| merit(a).total_cmp(&merit(b)))?;
        let (values, is_broad) = (component(best).map(Vec::from_iter), breadth(best) == 1.0);
        Some((Self { rows, values, correlation: fit.correlations()[best] }, is_broad))
    }
}

impl Curves {
    /// `order` tells which of the functions belongs to each side.
    pub(super) fn new(sides: &[Side<'_>; 2], functions: &Functions, order: [usize; 2]) -> Self {
        let [x, y] =
            [0, 1].map(|at| curve(&sides[at], &functions.rows, &functions.values[order[at]]));
        Self { x, y, correlation: functions.correlation as f32, rows: functions.rows.len() }
    }
}

/// Averages the function over each level, or over each stretch of the axis.
fn curve(side: &Side<'_>, rows: &[usize], values: &[f64]) -> Vec<(u16, i32)> {
    let count = if let Side::Levels(levels) = side { levels.names.len() } else { STRETCHES };
    let mut sums = vec![[0.0; 3]; count];
    for (&row, value) in rows.iter().zip(values) {
        let Some(unit) = side.unit(row) else { continue };
        let [rows, units, values] = &mut sums[((unit * count as f64) as usize).min(count - 1)];
        (*rows, *units, *values) = (*rows + 1.0, *units + unit, *values + value);
    }
    let point = |(at, [rows, units, values]): (usize, [f64; 3])| {
        let place = if let Side::Levels(_) = side { at as u16 } else { to_place(units / rows) };
        (rows > 0.0).then_some((place, (100.0 * values / rows).round() as i32))
    };
    sums.into_iter().enumerate().filter_map(point).collect()
}
