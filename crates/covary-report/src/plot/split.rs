//! A pair coloured by a third column, with a trend for each of its groups.

use serde::Serialize;

use super::groups::COLOURS;
use super::scale::quantile;
use super::side::Side;
use super::{Marks, Plot, Points, caveats, to_place};
use crate::series::{Series, spread};
use crate::words;

const MOST_POINTS: usize = 900;
const MOST_LEVELS: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Group {
    pub name: String,
    pub points: Points,
    /// The ends of the least-squares line through all the group's rows: x, y, x, y.
    pub trend: Option<[u16; 4]>,
}

impl Plot {
    /// Plots the first two of three series without gaps, which stand for `n` rows.
    pub(crate) fn split([mut x, mut y, by]: [&Series; 3], n: usize) -> Option<Self> {
        let rows = Some(x.len()).filter(|&rows| rows > 0)?;
        let mut sides = [x, y].map(Side::of);
        if let [Side::Numbers(_), Side::Levels(_)] = sides {
            sides.reverse();
            (x, y) = (y, x);
        }
        // A trend across levels that have no order would mean nothing.
        let mut has_trend = true;
        for side in &mut sides {
            if let Side::Levels(levels) = side {
                has_trend &= levels.ordered || levels.all <= 2;
                levels.keep_commonest(MOST_LEVELS);
            }
        }
        let trend = |points| if has_trend { trend(points) } else { None };
        let levels = Side::of(by).into_groups(by, COLOURS);
        let unit = |row: usize| Some([sides[0].unit(row)?, sides[1].unit(row)?]);
        let drawn = spread(rows, MOST_POINTS);
        let group = |(level, name): (usize, &String)| {
            let belongs = |row: &usize| levels.level(*row) == Some(level);
            let point = |row: usize| {
                let at = unit(row)?;
                Some([0, 1].map(|side| to_place(at[side] + sides[side].jitter(2 * row + side))))
            };
            Group {
                name: name.clone(),
                points: Points(drawn.iter().copied().filter(belongs).filter_map(point).collect()),
                trend: trend((0..rows).filter(belongs).filter_map(unit).collect()),
            }
        };
        let marks = Marks::Split {
            by: by.name.clone(),
            ordered: levels.ordered && levels.all > 2,
            groups: levels.names.iter().enumerate().map(group).collect(),
            trend: trend((0..rows).filter_map(unit).collect()),
        };
        let mut caveats = caveats(&sides, rows, n);
        caveats.extend(levels.omission().map(|shown| format!("Coloured for {shown}")));
        if drawn.len() < rows {
            caveats.push(format!("{} rows are drawn as points", words::count(drawn.len())));
        }
        let (x, y) = (sides[0].axis(&x.name), sides[1].axis(&y.name));
        Some(Self { x, y, marks, caveats, curves: None, contrast: None })
    }
}

/// Fits a line, and returns the part of it that runs through the bulk of the points.
fn trend(points: Vec<[f64; 2]>) -> Option<[u16; 4]> {
    let mean = |side: usize| points.iter().map(|p| p[side]).sum::<f64>() / points.len() as f64;
    let (mid_x, mid_y) = (mean(0), mean(1));
    let spread: f64 = points.iter().map(|[x, _]| (x - mid_x).powi(2)).sum();
    if points.len() < 5 || spread < 1e-9 {
        return None;
    }
    let slope = points.iter().map(|[x, y]| (x - mid_x) * (y - mid_y)).sum::<f64>() / spread;
    let mut xs: Vec<f64> = points.iter().map(|[x, _]| *x).collect();
    xs.sort_unstable_by(f64::total_cmp);
    let end = |share: f64| {
        let x = quantile(&xs, share);
        let y = mid_y + slope * (x - mid_x);
        let inside = y.clamp(0.0, 1.0);
        [if inside == y { x } else { mid_x + (inside - mid_y) / slope }, inside].map(to_place)
    };
    let ([x1, y1], [x2, y2]) = (end(0.01), end(0.99));
    Some([x1, y1, x2, y2])
}
