//! The leading maximal correlations of a pair, and the transformations that reach them.

mod axis;
#[cfg(test)]
mod tests;
mod transform;

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, Par, Side};
use serde::{Deserialize, Serialize};

use axis::Axis;
use transform::Transform;

use crate::hgr::{Mode, modes};
use crate::prepare::Prepared;
use crate::{Column, Error};

/// Functions `f_k(x)` and `g_k(y)` that are as correlated as any can be.
///
/// Each has mean 0 and variance 1 on the fitted rows, and is uncorrelated with those before it.
/// A categorical column takes any value for each level, so for a contingency table the
/// correlations are exactly its singular values; rare levels are pooled as in a scan. A numeric
/// column takes a linear spline in its normal scores, with as many knots as the data support.
/// Unlike ACE, the fit is one singular value decomposition and needs no iterations.
///
/// The correlations are those of the fitted rows, so on few rows they run high.
/// [`Measure::Hgr`](crate::Measure::Hgr) corrects for that.
///
/// # Examples
/// ```
/// use covary_stats::{Column, MaximalCorrelation};
///
/// let x: Vec<f64> = (-200..=200).map(f64::from).collect();
/// let y = Column::numeric("y", x.iter().map(|x| x * x).collect::<Vec<_>>());
/// let fit = MaximalCorrelation::fit(&Column::numeric("x", x), &y, 1)?;
/// assert!(fit.correlations()[0] > 0.99);
/// let f = fit.transform_x(&Column::numeric("new", vec![-50.5, 50.5]))?;
/// assert!((f[0] - f[1]).abs() < 0.05);
/// # Ok::<(), covary_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MaximalCorrelation {
    format: Format,
    correlations: Vec<f64>,
    x: Transform,
    y: Transform,
}

/// The version of the serialised form.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "1")]
    First,
}

impl MaximalCorrelation {
    /// Fits up to `components` pairs of functions on the rows that both columns hold. There are
    /// fewer when a column has too few levels or rows for that many.
    ///
    /// # Errors
    /// [`Error::Constant`], [`Error::LengthMismatch`], or [`Error::InvalidOption`] for no components.
    pub fn fit(x: &Column, y: &Column, components: usize) -> Result<Self, Error> {
        if components == 0 {
            return Err(Error::InvalidOption {
                option: "components",
                value: "0".into(),
                expected: "at least 1".into(),
            });
        }
        Column::common_len(&[x, y])?;
        let prepared = [x, y].map(Prepared::new);
        let (x_rows, y_rows) = (prepared[0].beside(&prepared[1]), prepared[1].beside(&prepared[0]));
        let (x_axis, y_axis) = (Axis::new(x, y, &x_rows)?, Axis::new(y, x, &y_rows)?);
        let covariance = x_axis.covariance(&y_axis);
        let (x_bases, y_bases) =
            (orthonormal_bases(&x_axis, components), orthonormal_bases(&y_axis, components));

        let n = x_rows.len() as f64;
        let mut best = (f64::NEG_INFINITY, Vec::new(), &x_bases[0], &y_bases[0]);
        for x_basis in &x_bases {
            let half = x_basis * &covariance;
            for y_basis in &y_bases {
                // Each basis spans the constant too, which is no function of interest.
                let [a, b] = [x_basis, y_basis].map(|basis| basis.nrows() - 1);
                let found: Vec<Mode> =
                    modes(&half * y_basis.transpose()).take(components.min(a).min(b)).collect();
                // What noise alone would add is charged against finer splines, as in `hgr`.
                let noise = ((a as f64).sqrt() + (b as f64).sqrt()).powi(2) / n;
                let score =
                    found.iter().map(|mode| (mode.square - noise) / (1.0 - noise).max(1e-3)).sum();
                if score > best.0 {
                    best = (score, found, x_basis, y_basis);
                }
            }
        }

        let (_, found, x_basis, y_basis) = best;
        let (mut f, mut g, mut correlations) = (Vec::new(), Vec::new(), Vec::new());
        for mode in found {
            let mut pair = [at_points(x_basis, &mode.x), at_points(y_basis, &mode.y)];
            // Either sign would do; this one makes f rise with x on the whole.
            if x_axis.trend(&pair[0]) < 0.0 {
                pair.iter_mut().flatten().for_each(|value| *value = -*value);
            }
            let [f_k, g_k] = pair;
            f.push(f_k);
            g.push(g_k);
            correlations.push(mode.square.sqrt().min(1.0));
        }
        Ok(Self {
            format: Format::First,
            correlations,
            x: x_axis.into_transform(f),
            y: y_axis.into_transform(g),
        })
    }

    /// Returns the correlation of each pair of functions, largest first.
    pub fn correlations(&self) -> &[f64] {
        &self.correlations
    }

    /// Returns `f(x)`: for each row, one value for each of the [correlations](Self::correlations).
    ///
    /// A gap gives NaN, and a level not seen in fitting gives 0, the mean. The functions are flat
    /// beyond the fitted range.
    ///
    /// # Errors
    /// [`Error::WrongType`] for numbers in place of categories, or the reverse.
    pub fn transform_x(&self, x: &Column) -> Result<Vec<f64>, Error> {
        self.x.apply(x)
    }

    /// Returns `g(y)`, as [`MaximalCorrelation::transform_x`] does `f(x)`.
    pub fn transform_y(&self, y: &Column) -> Result<Vec<f64>, Error> {
        self.y.apply(y)
    }
}

/// Returns the axis's candidate bases, made orthonormal: a row for each function, and a column for
/// each point.
fn orthonormal_bases(axis: &Axis, components: usize) -> Vec<Mat<f64>> {
    let gram = axis.gram();
    let orthonormal = |mut basis: Mat<f64>| {
        // Every knot is a value of the column, so the functions are independent and this succeeds.
        if let Ok(factor) = (&basis * &gram * basis.transpose()).llt(Side::Lower) {
            solve_lower_triangular_in_place(factor.L(), basis.as_mut(), Par::Seq);
        }
        basis
    };
    axis.bases(components).into_iter().map(orthonormal).collect()
}

fn at_points(basis: &Mat<f64>, coefficients: &[f64]) -> Vec<f64> {
    basis.col_iter().map(|point| point.iter().zip(coefficients).map(|(a, b)| a * b).sum()).collect()
}
