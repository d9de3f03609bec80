//! Linear binning: each row is shared among the four grid nodes around it.
//!
//! Unlike hard bins, this has no edges for rounded values to fall on, so a flipped column gives
//! exactly the flipped grid. Weights are integers, so the order of the rows does not matter.

use super::frame::{Span, rows};

/// The places that a row can take between two nodes.
const STEPS: u32 = 64;
/// The most nodes along a side, and one to spare for a zero weight beyond the last.
const STRIDE: usize = 34;
const CHUNK: usize = 256;

/// The weight at each of `N × N` nodes, indexed by x and then y.
pub(super) struct Grid<const N: usize> {
    pub weights: [[u32; N]; N],
    /// How many rows lay inside the spans.
    pub rows: usize,
}

impl<const N: usize> Grid<N> {
    /// Bins the rows inside both spans, whose ends fall on the first and last nodes.
    #[inline(always)]
    pub fn new(x: &[f64], y: &[f64], span_x: Span, span_y: Span) -> Self {
        // Each entry packs the weights of two nodes that are neighbours along y. The two extra
        // lines at the end take the rows that are left out.
        let mut packed = [0_u64; (STRIDE + 2) * STRIDE];
        let left_out = (STRIDE as u32 * STEPS) << 16;
        let (axis_x, axis_y) = (Axis::new(span_x, N), Axis::new(span_y, N));
        let mut places = [0_u32; CHUNK];
        for (x, y) in x.chunks(CHUNK).zip(y.chunks(CHUNK)) {
            for (place, (x, y)) in places.iter_mut().zip(rows(x, y)) {
                let inside = span_x.holds(x) & span_y.holds(y);
                *place = if inside { axis_x.place(x) << 16 | axis_y.place(y) } else { left_out };
            }
            for &place in &places[..x.len()] {
                let (at_x, at_y) = (place >> 16, place & 0xffff);
                let node = (at_x / STEPS) as usize * STRIDE + (at_y / STEPS) as usize;
                let along_y = u64::from(STEPS - at_y % STEPS) | u64::from(at_y % STEPS) << 32;
                packed[node] += along_y * u64::from(STEPS - at_x % STEPS);
                packed[node + STRIDE] += along_y * u64::from(at_x % STEPS);
            }
        }
        let mut weights = [[0; N]; N];
        for (line, packed) in weights.iter_mut().zip(packed.chunks_exact(STRIDE)) {
            line[0] = packed[0] as u32;
            for j in 1..N {
                line[j] = packed[j] as u32 + (packed[j - 1] >> 32) as u32;
            }
        }
        let total: u32 = weights.as_flattened().iter().sum();
        Self { weights, rows: (total / (STEPS * STEPS)) as usize }
    }

    /// Returns the factor that turns a weight into a share of the rows.
    #[inline(always)]
    pub fn share_per_weight(&self) -> f32 {
        1.0 / (self.rows.max(1) as f32 * (STEPS * STEPS) as f32)
    }
}

/// Maps a span onto `0..=(nodes − 1) · STEPS`.
#[derive(Clone, Copy)]
struct Axis {
    middle: f64,
    radius: f64,
    half: f64,
}

impl Axis {
    #[inline(always)]
    fn new(span: Span, nodes: usize) -> Self {
        let radius = if span.radius() > 0.0 { span.radius() } else { 1.0 };
        Self { middle: span.middle(), radius, half: (nodes - 1) as f64 * f64::from(STEPS / 2) }
    }

    #[inline(always)]
    fn place(self, value: f64) -> u32 {
        // The middle of a span a few ulps wide is rounded, which can put its ends beyond ±1.
        let from_middle = ((value - self.middle) / self.radius).clamp(-1.0, 1.0);
        // Adding 2^52 leaves the nearest integer in the low bits; ties go to even, so that
        // mirrored values get mirrored places.
        (from_middle * self.half + (self.half + (1_u64 << 52) as f64)).to_bits() as u32
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn weights_are_products_of_hat_functions(
            points in prop::collection::vec((-9..140_i32, -9..140_i32), 0..600)
        ) {
            let (x, y): (Vec<f64>, Vec<f64>) =
                points.iter().map(|&(x, y)| (f64::from(x), f64::from(y))).unzip();
            let span = Span { low: 0.0, high: 128.0 };
            let inside = || rows(&x, &y).filter(|&(x, y)| span.holds(x) && span.holds(y));
            let hat = |node: usize, v: f64| (64.0 - (v - 64.0 * node as f64).abs()).max(0.0);
            let grid = Grid::<3>::new(&x, &y, span, span);
            prop_assert_eq!(grid.rows, inside().count());
            for (i, j) in (0..9).map(|node| (node / 3, node % 3)) {
                let expected: f64 = inside().map(|(x, y)| hat(i, x) * hat(j, y)).sum();
                prop_assert_eq!(f64::from(grid.weights[i][j]), expected);
            }
        }
    }
}
