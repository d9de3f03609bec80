//! Kernel ridge on one input, in time and memory linear in the rows.
//!
//! The kernel `exp(-(x - x')²)` is the integral over `t` of `c b(x - t) b(x' - t)`, for the bump
//! `b(u) = exp(-2u²)`. The trapezoid rule on knots 0.4 apart gives that integral to 4e-7, so kernel
//! ridge is plain ridge on the bumps at the knots. Only the 16 bumps nearest to a row are above
//! 1e-8, which makes the normal equations a band, whatever the number of rows.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::rows::dot;

const SPACING: f64 = 0.4;
const WIDTH: usize = 16;
/// The ridge penalty.
const ALPHA: f64 = 1.0;
/// Further out than any standardised training row, and near enough to number its knot.
const FAR: f64 = 1e6;

type Lanes = [f64; WIDTH];

/// For each row, its first knot and the bumps from there on.
pub(crate) struct Bumps(Vec<(i32, Lanes)>);

/// The factorised equations of one standardised x, which serve every y.
pub(crate) struct KernelRidge {
    pub bumps: Bumps,
    first: i32,
    /// The upper Cholesky factor; row `i` starts at its diagonal.
    band: Vec<Lanes>,
}

/// A fitted regression: the weight of each bump from the knot `first` on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Weights {
    first: i32,
    weights: Vec<f64>,
}

impl Bumps {
    pub fn at(x: &[f64]) -> Self {
        // exp(-2(d - jh)²) = exp(-2d²) exp(4dh)^j exp(-2j²h²), which takes two exponentials a row.
        static BY_KNOT: LazyLock<Lanes> = LazyLock::new(|| {
            let scale = (SPACING * std::f64::consts::FRAC_2_SQRT_PI).sqrt();
            std::array::from_fn(|knot| scale * (-2.0 * (knot as f64 * SPACING).powi(2)).exp())
        });
        let row = |&x: &f64| {
            let x = x.clamp(-FAR, FAR);
            let first = (x / SPACING).floor() - (WIDTH / 2 - 1) as f64;
            let distance = x - first * SPACING;
            let ratio = (4.0 * distance * SPACING).exp();
            let (mut bumps, mut power) = (*BY_KNOT, (-2.0 * distance * distance).exp());
            for bump in &mut bumps {
                *bump *= power;
                power *= ratio;
            }
            (first as i32, bumps)
        };
        Self(x.iter().map(row).collect())
    }

    /// Writes each row's forecast. Far from every training row it is 0.
    #[inline(always)]
    pub fn forecast(&self, Weights { first, weights }: &Weights, out: &mut [f64]) {
        for ((start, bumps), out) in self.0.iter().zip(out) {
            let start = start.wrapping_sub(*first) as usize;
            *out = match weights.get(start..).and_then(<[f64]>::first_chunk::<WIDTH>) {
                Some(weights) => dot(bumps, weights),
                None => {
                    let weight = |knot| weights.get(start.wrapping_add(knot)).map_or(0.0, |w| *w);
                    dot(bumps, &std::array::from_fn::<_, WIDTH, _>(weight))
                }
            };
        }
    }
}

impl KernelRidge {
    #[inline(always)]
    pub fn new(x: &[f64]) -> Self {
        let bumps = Bumps::at(x);
        let starts = || bumps.0.iter().map(|row| row.0);
        let (first, last) = (starts().min().unwrap_or(0), starts().max().unwrap_or(0));
        let mut band = vec![[0.0; WIDTH]; (last - first) as usize + WIDTH];
        for (start, bumps) in &bumps.0 {
            add_outer_product(&mut band[(start - first) as usize..], bumps, 1.0);
        }
        for knot in 0..band.len() {
            let (row, later) = band[knot..].split_first_mut().expect("the knot is in the band");
            row[0] += ALPHA;
            let scale = row[0].sqrt().recip();
            for entry in row.iter_mut() {
                *entry *= scale;
            }
            add_outer_product(later, &row[1..], -1.0);
        }
        Self { bumps, first, band }
    }

    #[inline(always)]
    pub fn fit(&self, y: &[f64]) -> Weights {
        let (first, knots) = (self.first, self.band.len());
        // Summed apart for each first knot: overlapping stores would stall one another.
        let mut by_start = vec![[0.0; WIDTH]; knots - WIDTH + 1];
        for ((start, bumps), y) in self.bumps.0.iter().zip(y) {
            let sums = &mut by_start[(start - first) as usize];
            for lane in 0..WIDTH {
                sums[lane] += bumps[lane] * y;
            }
        }
        let mut weights = vec![0.0; knots + WIDTH];
        for (start, sums) in by_start.iter().enumerate() {
            for (total, sum) in weights[start..].iter_mut().zip(sums) {
                *total += sum;
            }
        }
        for (knot, row) in self.band.iter().enumerate() {
            let solved = weights[knot] / row[0];
            for (rest, entry) in weights[knot..].iter_mut().zip(row) {
                *rest -= entry * solved;
            }
            weights[knot] = solved;
        }
        for (knot, row) in self.band.iter().enumerate().rev() {
            let own = std::mem::take(&mut weights[knot]);
            weights[knot] = (own - dot(row, &weights[knot..][..WIDTH])) / row[0];
        }
        weights.truncate(knots);
        Weights { first, weights }
    }
}

/// Adds `sign v vᵀ` to the top corner of a band.
#[inline(always)]
fn add_outer_product(band: &mut [Lanes], v: &[f64], sign: f64) {
    let mut padded = [0.0; 2 * WIDTH];
    padded[..v.len()].copy_from_slice(v);
    for (at, row) in band.iter_mut().take(v.len()).enumerate() {
        let (factor, rest) = (sign * padded[at], &padded[at..][..WIDTH]);
        for lane in 0..WIDTH {
            row[lane] += factor * rest[lane];
        }
    }
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::Solve;
    use faer::{Mat, Side};

    use super::*;
    use crate::rows::standardise;
    use crate::testing::normals;

    #[test]
    fn forecasts_are_those_of_exact_kernel_ridge() {
        let marginals: [fn(f64) -> f64; 4] = [|z| z, |z| z.powi(7), f64::round, |_| 0.0];
        for (marginal, rows) in marginals.into_iter().zip([300, 200, 50, 1]) {
            let mut x: Vec<f64> = normals(rows, 1).into_iter().map(marginal).collect();
            standardise(&mut x);
            let y: Vec<f64> = x.iter().zip(normals(rows, 2)).map(|(x, e)| x.cos() + e).collect();
            let kernel = |a: f64, b: f64| (-(a - b).powi(2)).exp();
            let system = Mat::from_fn(rows, rows, |i, j| kernel(x[i], x[j]) + f64::from(i == j));
            let dual = system.llt(Side::Lower).unwrap().solve(Mat::from_fn(rows, 1, |i, _| y[i]));

            let new: Vec<f64> =
                (-200..200).map(|at| f64::from(at) * 0.093).chain([1e300]).collect();
            let mut found = vec![f64::NAN; new.len()];
            Bumps::at(&new).forecast(&KernelRidge::new(&x).fit(&y), &mut found);
            for (at, found) in new.into_iter().zip(found) {
                let exact: f64 = (0..rows).map(|i| dual[(i, 0)] * kernel(at, x[i])).sum();
                assert!((found - exact).abs() < 2e-5, "{found} for {exact} at {at}");
            }
        }
    }
}
