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
pub(crate) use transform::locate;

use crate::hgr::{Mode, modes};
use crate::prepare::Prepared;
use crate::simd::{Isa, sum_terms};
use crate::{Column, Error};

/// Functions `f_k(x)` and `g_k(y)` that are as correlated as any can be.
///
/// Each has mean 0 and variance 1 on the fitted rows, and is uncorrelated with those before it.
/// A categorical column takes any value for each level, so for a contingency table the
/// correlations are exactly its singular values (levels beyond the commonest 1,024 are pooled). A numeric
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
        let joint = x_axis.products(&y_axis);
        let covariance = covariance(&joint);
        let (x_bases, y_bases) =
            (orthonormal_bases(&x_axis, components), orthonormal_bases(&y_axis, components));

        let n = x_rows.len() as f64;
        let mut best = (f64::NEG_INFINITY, Vec::new());
        for x_basis in &x_bases {
            let half = x_basis * &covariance;
            for y_basis in &y_bases {
                // Each basis spans the constant too, which is no function of interest.
                let [a, b] = [x_basis, y_basis].map(|basis| basis.nrows() - 1);
                let modes = modes(&half * y_basis.transpose()).take(components.min(a).min(b));
                let modes: Vec<Mode> = modes.collect();
                // Finer splines are charged for what noise alone would add, as in `hgr`, and for
                // two standard errors, which are large if a few extreme rows make the correlation.
                let noise = ((a as f64).sqrt() + (b as f64).sqrt()).powi(2) / n;
                let worth = |square: f64| (square - noise) / (1.0 - noise).max(1e-3);
                if modes.iter().map(|mode| worth(mode.square)).sum::<f64>() < best.0 {
                    continue;
                }
                let found: Vec<_> =
                    modes.iter().map(|mode| Component::new(mode, x_basis, y_basis)).collect();
                let sure =
                    |c: &Component| (c.correlation - 2.0 * c.spread(&joint) / n.sqrt()).max(0.0);
                let score = found.iter().map(|c| worth(sure(c).powi(2))).sum();
                if score > best.0 {
                    best = (score, found);
                }
            }
        }

        let (mut f, mut g, mut correlations) = (Vec::new(), Vec::new(), Vec::new());
        for mut component in best.1 {
            // Either sign would do; this one makes f rise with x on the whole.
            if x_axis.trend(&component.f) < 0.0 {
                component.f.iter_mut().chain(&mut component.g).for_each(|value| *value = -*value);
            }
            f.push(component.f);
            g.push(component.g);
            correlations.push(component.correlation);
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
    let gram = axis.products(axis);
    let orthonormal = |mut basis: Mat<f64>| {
        // Every knot is a value of the column, so the functions are independent and this succeeds.
        if let Ok(factor) = (&basis * &gram * basis.transpose()).llt(Side::Lower) {
            solve_lower_triangular_in_place(factor.L(), basis.as_mut(), Par::Seq);
        }
        basis
    };
    axis.bases(components).into_iter().map(orthonormal).collect()
}

/// Centres the mean products of two axes' weights. A row's weights sum to 1, so the margins are
/// their means.
fn covariance(joint: &Mat<f64>) -> Mat<f64> {
    let x_means: Vec<f64> = joint.row_iter().map(|row| row.sum()).collect();
    let y_means: Vec<f64> = joint.col_iter().map(|column| column.sum()).collect();
    Mat::from_fn(x_means.len(), y_means.len(), |i, j| joint[(i, j)] - x_means[i] * y_means[j])
}

/// One pair of functions, by their values at the axes' points.
struct Component {
    correlation: f64,
    f: Vec<f64>,
    g: Vec<f64>,
}

impl Component {
    fn new(mode: &Mode, x_basis: &Mat<f64>, y_basis: &Mat<f64>) -> Self {
        let at_points = |basis: &Mat<f64>, coefficients: &[f64]| {
            basis
                .col_iter()
                .map(|point| point.iter().zip(coefficients).map(|(a, b)| a * b).sum())
                .collect()
        };
        Self {
            correlation: mode.square.sqrt().min(1.0),
            f: at_points(x_basis, &mode.x),
            g: at_points(y_basis, &mode.y),
        }
    }

    /// Returns the standard deviation of one row's influence on the correlation.
    fn spread(&self, joint: &Mat<f64>) -> f64 {
        let influence = |f: f64, g: f64| f * g - self.correlation * (f * f + g * g) / 2.0;
        Isa::best().run(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                for (j, &g) in self.g.iter().enumerate() {
                    let term = |share: f64, f| [share * influence(f, g).powi(2)];
                    sum += sum_terms(joint.col_as_slice(j), &self.f, term)[0];
                }
                f64::sqrt(sum)
            },
        )
    }
}
