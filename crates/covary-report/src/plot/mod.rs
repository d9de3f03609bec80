//! What to draw for a pair of columns. The terminal, the SVG and the page all draw this.
//!
//! Positions are *places*: whole numbers from 0 to [`END`] along an axis, rightward and upward.

mod cloud;
mod curves;
mod groups;
mod scale;
mod side;
mod split;
#[cfg(test)]
mod tests;
mod ticks;

use covary_stats::{Column, Error};
use serde::Serialize;

pub(crate) use cloud::{Bins, Density, Points};
pub(crate) use curves::{Curves, Functions};
pub(crate) use groups::{Contrast, Quartiles};
use side::Side;
use split::Group;

use crate::series::{Printable, Series, Subject, complete_rows};
use crate::words;

/// The last place on an axis.
pub(crate) const END: u16 = 4095;
/// Beyond this many rows, a plot shows their density.
pub(crate) const MOST_POINTS: usize = 3000;
/// Beyond this many rows, a plot is made from an even sample.
pub(crate) const MOST_ROWS: usize = 100_000;

/// A picture of two columns: points when they are few, their density when they are many, boxes for
/// numbers against categories, and a mosaic or a table of counts for two sets of categories.
#[derive(Clone, Debug, Serialize)]
pub struct Plot {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    #[serde(flatten)]
    pub(crate) marks: Marks,
    /// What the picture leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) caveats: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) curves: Option<Curves>,
    /// The plainest difference between groups.
    #[serde(skip)]
    pub(crate) contrast: Option<Contrast>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Axis {
    pub title: String,
    /// What a reader must know of the axis, such as "log scale".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    pub ticks: Vec<(u16, String)>,
    /// Whether each tick is a level, and not a point on a scale.
    pub levels: bool,
    pub ordered: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Marks {
    Points {
        points: Points,
    },
    Density(Density),
    /// A box for each tick of the axis that has levels.
    Boxes {
        boxes: Vec<Quartiles>,
    },
    /// For each level of y, the rows at each level of x, drawn as shares of a band.
    Mosaic {
        counts: Vec<Vec<usize>>,
        bands: Vec<[u16; 2]>,
    },
    /// The same counts, for levels too many to tell apart by colour.
    Counts {
        counts: Vec<Vec<usize>>,
    },
    /// Points and trends for each group of a third column.
    Split {
        by: String,
        ordered: bool,
        groups: Vec<Group>,
        trend: Option<[u16; 4]>,
    },
}

impl Plot {
    /// Plots the rows that both columns hold, or returns `None` if there are none.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] when the columns differ in length.
    pub fn new(x: &Subject, y: &Subject, printable: Printable) -> Result<Option<Self>, Error> {
        let count = Column::common_len(&[&x.column, &y.column])?;
        let complete = |row: usize| x.column.has(row) && y.column.has(row);
        let rows = complete_rows(count, MOST_ROWS, complete);
        let series = [Series::of(x, &rows, printable), Series::of(y, &rows, printable)];
        let n = (0..count).filter(|&row| complete(row)).count();
        Ok(Self::of(series.each_ref(), n, MOST_POINTS, None))
    }

    /// Plots two series without gaps, which stand for `n` rows. Given their
    /// maximal-correlation `functions`, it draws those too.
    pub(crate) fn of(
        series: [&Series; 2],
        n: usize,
        most_points: usize,
        functions: Option<&Functions>,
    ) -> Option<Self> {
        let rows = Some(series[0].len()).filter(|&rows| rows > 0)?;
        let mut sides = series.map(Side::of);
        let swapped = groups::lie_better_swapped(&sides);
        let [x_at, y_at] = if swapped { [1, 0] } else { [0, 1] };
        let names = [&*series[x_at].name, &*series[y_at].name];
        if swapped {
            sides.reverse();
        }
        let (marks, contrast) = match &mut sides {
            [Side::Numbers(x), Side::Numbers(y)] => (cloud::marks(x, y, most_points), None),
            [Side::Levels(levels), Side::Numbers(along)] => groups::boxes(levels, along, names),
            [Side::Numbers(along), Side::Levels(levels)] => {
                groups::boxes(levels, along, [names[1], names[0]])
            }
            [Side::Levels(x), Side::Levels(y)] => groups::table(x, y, names),
        };
        let [x, mut y] = [0, 1].map(|at| sides[at].axis(names[at]));
        if let Marks::Mosaic { bands, .. } = &marks {
            y.ticks.iter_mut().zip(bands).for_each(|(tick, [low, high])| tick.0 = (low + high) / 2);
        }
        let curves = functions.map(|functions| Curves::new(&sides, functions, [x_at, y_at]));
        Some(Self { x, y, marks, caveats: caveats(&sides, rows, n), curves, contrast })
    }
}

impl Axis {
    pub fn heading(&self) -> String {
        match &self.remark {
            Some(remark) => format!("{} ({remark})", self.title),
            None => self.title.clone(),
        }
    }
}

fn caveats(sides: &[Side<'_>; 2], rows: usize, n: usize) -> Vec<String> {
    let is_off =
        |side: &Side<'_>, row| matches!(side, Side::Numbers(_)) && side.unit(row).is_none();
    let off = match (0..rows).filter(|&row| sides.iter().any(|side| is_off(side, row))).count() {
        0 => None,
        1 => Some("1 row lies beyond the axes".to_owned()),
        off => Some(format!("{} rows lie beyond the axes", words::count(off))),
    };
    let sampled = (rows < n)
        .then(|| format!("A sample of {} of the {} rows", words::count(rows), words::count(n)));
    sampled.into_iter().chain(off).collect()
}

pub(crate) fn to_place(unit: f64) -> u16 {
    (unit.clamp(0.0, 1.0) * f64::from(END)).round() as u16
}

pub(crate) fn to_unit(place: u16) -> f64 {
    f64::from(place) / f64::from(END)
}
