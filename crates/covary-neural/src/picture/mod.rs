//! From a pair of columns to the picture that a network reads.

mod detailed;
mod frame;
mod grid;
mod turn;

use covary_stats::Isa;
pub use frame::inliers;
use frame::{Frames, Span, rows};
use serde::{Deserialize, Serialize};
pub(crate) use turn::Turn;

/// The pixels along each side of a picture.
pub(crate) const SIDE: usize = 16;

/// How a pair is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PictureKind {
    /// The 16 × 16 density histogram of the [`inliers`], as in Kim and Kim (2020).
    Paper,
    /// That view, a finer one that keeps far clusters, their departures from independence, and
    /// the number of rows.
    #[default]
    Detailed,
}

/// A pair of columns as a 16 × 16 image, whatever their location and scale.
#[derive(Clone, Debug)]
pub struct Picture {
    kind: PictureKind,
    /// Indexed by x, then y, then channel.
    pub(crate) pixels: Vec<f32>,
    /// Facts about the pair that no turn changes.
    pub(crate) scalars: Vec<f32>,
    rows: usize,
    varies: bool,
    pub(crate) canonical: Turn,
}

/// The part of a [`Picture`] that depends on its kind.
struct Drawing {
    pixels: Vec<f32>,
    scalars: Vec<f32>,
    inliers: usize,
    canonical: Turn,
}

impl PictureKind {
    pub(crate) fn channels(self) -> usize {
        match self {
            Self::Paper => 1,
            Self::Detailed => detailed::CHANNELS,
        }
    }

    pub(crate) fn scalars(self) -> usize {
        match self {
            Self::Paper => 0,
            Self::Detailed => detailed::SCALARS,
        }
    }
}

impl Picture {
    /// Draws the rows in which both columns are finite.
    ///
    /// # Complexity
    /// `O(n)`, without a sort. Beyond 131,072 rows, an even sample of that many is drawn.
    ///
    /// # Edge cases
    /// Any input gives finite pixels: ties, constants, extreme magnitudes and no rows at all.
    pub fn new(kind: PictureKind, x: &[f64], y: &[f64]) -> Self {
        Isa::best().run(
            #[inline(always)]
            || {
                let (x, y) = frame::shown_rows(x, y);
                let (frames_x, frames_y) = (Frames::around(&x), Frames::around(&y));
                let inner = Span::enclosing([&x, &y], [frames_x.inliers, frames_y.inliers]);
                let Drawing { pixels, scalars, inliers, canonical } = match kind {
                    PictureKind::Paper => histogram(&x, &y, inner),
                    PictureKind::Detailed => {
                        detailed::draw(&x, &y, [frames_x.wide, frames_y.wide], inner)
                    }
                };
                let varies = inliers >= 4 && inner.iter().all(|span| span.low < span.high);
                Self { kind, pixels, scalars, rows: x.len(), varies, canonical }
            },
        )
    }

    /// Returns the number of rows drawn, outliers included.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Returns whether the inliers number four or more, and vary in both columns. If not, their
    /// correlations are undefined, whatever a head says.
    pub fn varies(&self) -> bool {
        self.varies
    }

    /// Returns the pixels, indexed by x, then y, then channel.
    pub fn pixels(&self) -> &[f32] {
        &self.pixels
    }

    pub(crate) fn kind(&self) -> PictureKind {
        self.kind
    }

    /// Appends the pixels as they are after `turn`.
    pub(crate) fn write_turned(&self, turn: Turn, out: &mut Vec<f32>) {
        match self.kind {
            PictureKind::Paper => self.write_channels(turn, [(0, 1.0)], out),
            PictureKind::Detailed => {
                self.write_channels(turn, detailed::channel_sources(turn), out);
            }
        }
    }

    fn write_channels<const C: usize>(
        &self,
        turn: Turn,
        sources: [(usize, f32); C],
        out: &mut Vec<f32>,
    ) {
        let pixels = self.pixels.as_chunks::<C>().0;
        for cell in 0..SIDE * SIDE {
            let (i, j) = turn.source(cell / SIDE, cell % SIDE, SIDE);
            let pixel = &pixels[i * SIDE + j];
            out.extend_from_slice(&sources.map(|(channel, sign)| pixel[channel % C] * sign));
        }
    }
}

/// The paper's picture: hard bins, scaled so that a uniform density is 1.
fn histogram(x: &[f64], y: &[f64], [span_x, span_y]: [Span; 2]) -> Drawing {
    let bin = |span: Span, value: f64| {
        let from_low = (value - span.middle()) / span.radius() + 1.0;
        ((from_low * (SIDE / 2) as f64) as usize).min(SIDE - 1)
    };
    let mut counts = [[0_u32; SIDE]; SIDE];
    for (x, y) in rows(x, y).filter(|&(x, y)| span_x.holds(x) && span_y.holds(y)) {
        counts[bin(span_x, x)][bin(span_y, y)] += 1;
    }
    let cells = counts.as_flattened();
    let inliers = cells.iter().sum::<u32>() as usize;
    let scale = cells.len() as f32 / inliers.max(1) as f32;
    Drawing {
        pixels: cells.iter().map(|&count| count as f32 * scale).collect(),
        scalars: Vec::new(),
        inliers,
        canonical: Turn::canonical(&counts),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn turned(picture: &Picture, turn: Turn) -> Vec<f32> {
        let mut pixels = picture.scalars.clone();
        picture.write_turned(turn, &mut pixels);
        pixels
    }

    fn distance(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn turning_the_picture_is_turning_the_pair(
            points in prop::collection::vec((0..17_i32, -20..40_i32), 8..300),
            bits in 0..8_u8,
        ) {
            let turn = Turn::numbered(bits);
            let (x, y): (Vec<f64>, Vec<f64>) =
                points.iter().map(|&(x, y)| (f64::from(x), f64::from(y.pow(3) + x))).unzip();
            let moved = |values: &[f64], flip: bool| -> Vec<f64> {
                values.iter().rev().map(|v| 7e12 + if flip { -4.0 * v } else { 4.0 * v }).collect()
            };
            let (u, v) = (moved(&x, turn.flip_x), moved(&y, turn.flip_y));
            let (u, v) = if turn.swap { (v, u) } else { (u, v) };
            let before = Picture::new(PictureKind::Detailed, &x, &y);
            let after = Picture::new(PictureKind::Detailed, &u, &v);
            prop_assert!(distance(&turned(&before, turn), &turned(&after, Turn::default())) < 1e-3);
            let canonical = |picture: &Picture| turned(picture, picture.canonical);
            prop_assert!(distance(&canonical(&before), &canonical(&after)) < 1e-3);
        }

        #[test]
        fn any_numbers_give_finite_pixels(
            points in prop::collection::vec((awkward(), awkward()), 0..60)
        ) {
            let (x, y): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
            for kind in [PictureKind::Paper, PictureKind::Detailed] {
                let pixels = turned(&Picture::new(kind, &x, &y), Turn::default());
                prop_assert!(pixels.iter().all(|pixel| pixel.abs() < 1e3));
            }
        }
    }

    fn awkward() -> impl Strategy<Value = f64> {
        let edges = [0.0, -0.0, 5e-324, 1.0, 1.0 + 2e-16, 1.0 + 1e-15, 50.0, f64::MAX, f64::MIN];
        prop_oneof![1 => prop::num::f64::ANY, 6 => prop::sample::select(edges.to_vec())]
    }

    #[test]
    fn the_papers_picture_is_the_density_of_the_inliers() {
        let mut x: Vec<f64> = (0..32).map(f64::from).collect();
        x.push(1e4);
        let picture = Picture::new(PictureKind::Paper, &x, &x);
        for (cell, &pixel) in picture.pixels().iter().enumerate() {
            assert_eq!(pixel, if cell / SIDE == cell % SIDE { 16.0 } else { 0.0 });
        }
    }
}
