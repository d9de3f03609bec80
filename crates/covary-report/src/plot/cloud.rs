//! Numbers against numbers: the points, or their density.

use serde::{Serialize, Serializer};

use super::side::Along;
use super::{END, Marks, to_place};

/// Places, written as two characters each.
#[derive(Clone, Debug)]
pub(crate) struct Points(pub Vec<[u16; 2]>);

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Density {
    pub across: Bins,
    pub up: Bins,
    /// Each cell's shade, row by row from the bottom: 0 if empty, and otherwise 1 to `SHADES`.
    #[serde(serialize_with = "run_lengths")]
    pub shades: Vec<u8>,
    /// The rows in the fullest cell.
    pub fullest: usize,
}

/// Equal stretches of an axis, in places.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Bins {
    pub start: f32,
    pub width: f32,
    pub count: usize,
}

pub(super) fn marks(x: &Along<'_>, y: &Along<'_>, most_points: usize) -> Marks {
    let place = |(&a, &b): (&f64, &f64)| Some([to_place(x.unit(a)?), to_place(y.unit(b)?)]);
    let points: Vec<[u16; 2]> = x.values.iter().zip(y.values).filter_map(place).collect();
    if x.values.len() <= most_points {
        return Marks::Points { points: Points(points) };
    }
    let wanted = (2.2 * (points.len() as f32).cbrt()).clamp(24.0, 72.0);
    let across = Bins::new(x, points.iter().map(|point| point[0]), wanted);
    let up = Bins::new(y, points.iter().map(|point| point[1]), wanted * 0.7);
    let mut counts = vec![0_usize; across.count * up.count];
    for [x, y] in points {
        counts[up.holding(y) * across.count + across.holding(x)] += 1;
    }
    let fullest = counts.iter().copied().max().unwrap_or(0);
    // A logarithm would flatten the bulk, and the count itself would hide all but the peak.
    let height = |count: usize| (count as f64).powf(0.25) - 1.0;
    let shade = |&count: &usize| match count {
        0 | 1 => count as u8,
        _ => 1 + (f64::from(Density::SHADES - 1) * height(count) / height(fullest)).round() as u8,
    };
    Marks::Density(Density { across, up, shades: counts.iter().map(shade).collect(), fullest })
}

impl Density {
    pub const SHADES: u8 = 8;

    /// Returns the column, the row and the shade of each cell that is not empty.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        let filled = self.shades.iter().enumerate().filter(|&(_, &shade)| shade > 0);
        filled.map(|(at, &shade)| (at % self.across.count, at / self.across.count, shade))
    }
}

impl Bins {
    /// Values on a grid get bins that each hold as many of them, or false stripes would show.
    fn new(along: &Along<'_>, places: impl Iterator<Item = u16>, wanted: f32) -> Self {
        let end = f32::from(END);
        let (mut start, mut width) = (0.0, end / wanted.round());
        if let (Some(grid), Some(first)) = (along.scale.grid, places.min()) {
            let step = grid as f32 * end;
            (start, width) =
                (f32::from(first) - step / 2.0, (width / step).round().max(1.0) * step);
        }
        Self { start, width, count: (((end - start) / width - 0.01).ceil() as usize).max(1) }
    }

    pub fn holding(self, place: u16) -> usize {
        (((f32::from(place) - self.start) / self.width) as usize).min(self.count - 1)
    }

    /// Returns the place where a bin begins.
    pub fn edge(self, bin: usize) -> u16 {
        ((self.start + bin as f32 * self.width).round() as u16).min(END)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let digits = self.0.as_flattened().iter().flat_map(|place| [place / 64, place % 64]);
        let text: String = digits.map(|digit| char::from(DIGITS[usize::from(digit)])).collect();
        serializer.serialize_str(&text)
    }
}

/// Writes a letter for each shade, from `a`, and a number for each run of empty cells.
fn run_lengths<S: Serializer>(shades: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    let run = |run: &[u8]| match run[0] {
        0 => run.len().to_string(),
        _ => run.iter().map(|shade| char::from(b'a' + shade - 1)).collect(),
    };
    let text: String = shades.chunk_by(|a, b| (*a == 0) == (*b == 0)).map(run).collect();
    serializer.serialize_str(&text)
}
