//! The shipped model's picture: eight channels and five numbers.
//!
//! Stored models depend on every constant here. A change needs a new [`super::PictureKind`].

use super::frame::Span;
use super::grid::Grid;
use super::{Drawing, SIDE, Turn};

pub(super) const CHANNELS: usize = 8;
pub(super) const SCALARS: usize = 5;

// Channels 0 to 3 hold the root density of the wide frame at 32 × 32, a quarter of a pixel each.
/// The wide frame's root density, less what independence would give.
const EXCESS: usize = 4;
/// The root density of the inliers.
const INLIERS: usize = 5;
/// The inliers' `F(x, y) − F(x) G(y)`, whose integral is their covariance (Hoeffding).
const SIGNED_GAP: usize = 6;
/// The size of that gap, whose square integrates to a quarter of the squared distance covariance.
const GAP_SIZE: usize = 7;

const FINE: usize = 2 * SIDE;
type Pixels = [[[f32; CHANNELS]; SIDE]; SIDE];

#[inline(always)]
pub(super) fn draw(x: &[f64], y: &[f64], wide: [Span; 2], inner: [Span; 2]) -> Drawing {
    let mut pixels = [[[0.0; CHANNELS]; SIDE]; SIDE];
    let whole = Grid::<FINE>::new(x, y, wide[0], wide[1]);
    let inliers = Grid::<{ FINE + 1 }>::new(x, y, inner[0], inner[1]);
    draw_wide(&whole, &mut pixels);
    draw_inliers(&inliers, &mut pixels);
    let chance = draw_gap(&inliers, &mut pixels);

    let n = inliers.rows.max(1) as f32;
    let zoom = |axis: usize| {
        let ratio = wide[axis].radius() / inner[axis].radius();
        if ratio.is_nan() { 0.0 } else { ratio.clamp(1.0, 100.0).ln() as f32 }
    };
    let scalars = vec![
        // Training stops near 2^14 rows, where the picture no longer changes.
        (n.min(16_384.0) / 300.0).ln() / 2.0,
        8.0 / n.sqrt(),
        5.0 * (chance / n).sqrt(),
        3.0 * (1.0 - n / x.len().max(1) as f32).max(0.0).sqrt(),
        (zoom(0) + zoom(1)) / 2.0,
    ];
    Drawing {
        pixels: pixels.as_flattened().as_flattened().to_vec(),
        scalars,
        inliers: inliers.rows,
        canonical: Turn::canonical(&whole.weights),
    }
}

/// Returns, for each channel of a turned pixel, the channel it comes from and its sign.
pub(super) fn channel_sources(turn: Turn) -> [(usize, f32); CHANNELS] {
    std::array::from_fn(|channel| match channel {
        0..EXCESS => {
            let (i, j) = turn.source(channel / 2, channel % 2, 2);
            (2 * i + j, 1.0)
        }
        SIGNED_GAP => (channel, turn.sign()),
        _ => (channel, 1.0),
    })
}

#[inline(always)]
fn draw_wide(grid: &Grid<FINE>, pixels: &mut Pixels) {
    let share = grid.share_per_weight();
    let mut coarse = [[0_u32; SIDE]; SIDE];
    for (i, line) in grid.weights.iter().enumerate() {
        let mut roots = [0.0; FINE];
        for (root, &weight) in roots.iter_mut().zip(line) {
            *root = root_density(weight, share);
        }
        for j in 0..SIDE {
            pixels[i / 2][j][2 * (i % 2)..][..2].copy_from_slice(&roots[2 * j..][..2]);
            coarse[i / 2][j] += line[2 * j] + line[2 * j + 1];
        }
    }
    let mut margin_y = [0.0; SIDE];
    for (j, margin) in margin_y.iter_mut().enumerate() {
        *margin = root_density(coarse.iter().map(|line| line[j]).sum(), share) / SIDE as f32;
    }
    for (pixels, line) in pixels.iter_mut().zip(&coarse) {
        let margin_x = root_density(line.iter().sum(), share);
        let mut excess = [0.0; SIDE];
        for j in 0..SIDE {
            excess[j] = root_density(line[j], share) - margin_x * margin_y[j];
        }
        paint(pixels, EXCESS, excess);
    }
}

#[inline(always)]
fn draw_inliers(grid: &Grid<{ FINE + 1 }>, pixels: &mut Pixels) {
    let (weights, share) = (&grid.weights, grid.share_per_weight());
    for (i, pixels) in pixels.iter_mut().enumerate() {
        // A pixel has one node at its centre, and half of each node on its border.
        let mut line = [0.0; FINE + 1];
        for (j, sum) in line.iter_mut().enumerate() {
            let border = (weights[2 * i][j] + weights[2 * i + 2][j]) as f32;
            *sum = weights[2 * i + 1][j] as f32 + border / 2.0;
        }
        let mut roots = [0.0; SIDE];
        for (j, root) in roots.iter_mut().enumerate() {
            let weight = line[2 * j + 1] + (line[2 * j] + line[2 * j + 2]) / 2.0;
            *root = (weight * share).sqrt() * (SIDE / 2) as f32;
        }
        paint(pixels, INLIERS, roots);
    }
}

/// Draws both gap channels, and returns `n` times the squared dCor that chance alone would give.
#[inline(always)]
fn draw_gap(grid: &Grid<{ FINE + 1 }>, pixels: &mut Pixels) -> f32 {
    let share = grid.share_per_weight();
    let mut below = grid.weights;
    for line in &mut below {
        (1..=FINE).for_each(|j| line[j] += line[j - 1]);
    }
    for i in 1..=FINE {
        let previous = below[i - 1];
        below[i].iter_mut().zip(previous).for_each(|(sum, previous)| *sum += previous);
    }
    let x = Margin::new(std::array::from_fn(|i| below[i][FINE] as f32 * share));
    let y = Margin::new(std::array::from_fn(|j| below[FINE][j] as f32 * share));
    // Below this, a column is constant but for rounding.
    if x.mean_distance.min(y.mean_distance) < 1e-4 {
        return 0.0;
    }
    let distance_variances = (x.distance_variance * y.distance_variance).sqrt();
    let per_pixel = (SIDE * SIDE) as f32;
    let signed_scale = 0.5 * per_pixel / (x.variance * y.variance).sqrt();
    for (i, pixels) in pixels.iter_mut().enumerate() {
        let (mut sums, mut squares) = ([0.0; FINE], [0.0; FINE]);
        for i in [2 * i, 2 * i + 1] {
            for j in 0..FINE {
                let gap = below[i][j] as f32 * share - x.below[i] * y.below[j];
                sums[j] += gap;
                squares[j] += gap * gap;
            }
        }
        let (mut signed, mut size) = ([0.0; SIDE], [0.0; SIDE]);
        for j in 0..SIDE {
            signed[j] = (sums[2 * j] + sums[2 * j + 1]) * signed_scale;
            size[j] =
                ((squares[2 * j] + squares[2 * j + 1]) * per_pixel / distance_variances).sqrt();
        }
        paint(pixels, SIGNED_GAP, signed);
        paint(pixels, GAP_SIZE, size);
    }
    x.mean_distance * y.mean_distance / distance_variances
}

/// One column's distribution function `F`, and integrals of `K(a, b) = F(min) (1 − F(max))`.
struct Margin {
    below: [f32; FINE],
    /// The sum of `K`.
    variance: f32,
    /// The sum of `K²`.
    distance_variance: f32,
    /// The sum of `K(a, a)`.
    mean_distance: f32,
}

impl Margin {
    fn new(below: [f32; FINE]) -> Self {
        let mut margin = Self { below, variance: 0.0, distance_variance: 0.0, mean_distance: 0.0 };
        let (mut earlier, mut earlier_squares) = (0.0, 0.0);
        for share in below {
            let above = (1.0 - share).max(0.0);
            margin.variance += (2.0 * earlier + share) * above;
            margin.distance_variance += (2.0 * earlier_squares + share * share) * above * above;
            margin.mean_distance += share * above;
            earlier += share;
            earlier_squares += share * share;
        }
        margin
    }
}

#[inline(always)]
fn root_density(weight: u32, share: f32) -> f32 {
    (weight as f32 * share).sqrt() * SIDE as f32
}

#[inline(always)]
fn paint(pixels: &mut [[f32; CHANNELS]; SIDE], channel: usize, values: [f32; SIDE]) {
    pixels.iter_mut().zip(values).for_each(|(pixel, value)| pixel[channel] = value);
}
