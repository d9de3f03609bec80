//! The features' covariance on its principal axes, where any shrinkage is a division.

use super::dense::{Dense, eigen};
use super::moments::{Moments, Scatter};
use crate::Error;

/// An axis with less than this share of the largest variance is rounding, from collinear features.
const NEGLIGIBLE: f64 = 1e-12;
/// The shrinkages tried, in quarter decades of the mean variance.
const GRID: std::ops::RangeInclusive<i32> = -32..=20;

/// How much is added to the diagonal of the features' covariance.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shrinkage {
    /// The amount with the least generalised cross-validation error.
    #[default]
    Auto,
    /// This multiple of the features' mean variance. 0 gives the paper's closed form.
    Fixed(f64),
}

impl Shrinkage {
    /// Checks a fixed amount.
    ///
    /// # Errors
    /// [`Error::InvalidOption`] unless it is finite and not negative.
    pub fn fixed(amount: f64) -> Result<Self, Error> {
        match (0.0..f64::INFINITY).contains(&amount) {
            true => Ok(Self::Fixed(amount)),
            false => Err(Error::invalid("shrinkage", amount, "auto, or a number from 0 up")),
        }
    }
}

impl std::str::FromStr for Shrinkage {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.parse() {
            Ok(amount) => Self::fixed(amount),
            Err(_) if text == "auto" => Ok(Self::Auto),
            Err(_) => Err(Error::invalid("shrinkage", format!("{text:?}"), "auto, or a number")),
        }
    }
}

/// The eigendecomposition of a set of [`Moments`].
pub struct Spectrum {
    pub(super) variances: Vec<f64>,
    /// A row a feature and a column an axis.
    pub(super) axes: Dense,
    /// Each class's mean less the overall mean: a row an axis and a column a class.
    pub(super) classes: Dense,
    pub(super) mean: Vec<f64>,
    pub(super) priors: Vec<f64>,
    pub(super) sample_size: f64,
    pub(super) weight: f64,
    /// The mean variance of the features that vary.
    pub(super) unit: f64,
}

impl Spectrum {
    /// Decomposes the moments, in time cubic in the lesser of their rows and features.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if a feature was not.
    pub fn of(moments: &Moments) -> Result<Self, Error> {
        let (width, weight) = (moments.width(), moments.weight());
        let squares = |feature: usize| match &moments.scatter {
            Scatter::Full(full) => full[(feature, feature)],
            Scatter::Root(root) => root.column(feature).iter().map(|v| v * v).sum(),
        };
        let squares: Vec<f64> = (0..width).map(squares).collect();
        if !squares.iter().all(|sum| sum.is_finite()) {
            return Err(Error::NotFinite);
        }
        // Merging leaves a constant feature with a variance of rounding errors, not quite 0.
        let least = squares.iter().fold(0.0, |most: f64, &sum| most.max(sum)) * 1e-24;
        let varying: Vec<usize> = (0..width).filter(|&at| squares[at] > least).collect();
        let (values, vectors) = eigen(&match &moments.scatter {
            Scatter::Root(root) => root.gram_of_rows(),
            Scatter::Full(full) => {
                Dense::from_fn(varying.len(), varying.len(), |i, j| full[(varying[i], varying[j])])
            }
        })?;
        let first = values.partition_point(|&value| value <= values[values.len() - 1] * NEGLIGIBLE);
        let (values, vectors) = (&values[first..], vectors.subcols(first, values.len() - first));
        let mut axes = Dense::zeros(width, values.len());
        if let Scatter::Root(root) = &moments.scatter {
            axes = Dense::product(root.view().transpose(), vectors);
            for (axis, length) in values.iter().map(|value| value.sqrt()).enumerate() {
                axes.column_mut(axis).iter_mut().for_each(|entry| *entry /= length);
            }
        } else {
            for axis in 0..values.len() {
                let entries = varying.iter().zip(vectors.col(axis).iter());
                entries.for_each(|(&feature, &entry)| axes[(feature, axis)] = entry);
            }
        }
        let (mean, priors) = (moments.mean(), moments.priors());
        let apart = Dense::from_fn(width, priors.len(), |feature, class| {
            if priors[class] > 0.0 { moments.means[(feature, class)] - mean[feature] } else { 0.0 }
        });
        Ok(Self {
            variances: values.iter().map(|value| value / weight).collect(),
            classes: Dense::product(axes.view().transpose(), apart.view()),
            unit: squares.iter().sum::<f64>() / weight / varying.len().max(1) as f64,
            sample_size: moments.sample_size(),
            axes,
            mean,
            priors,
            weight,
        })
    }

    /// Returns the shrinkage that should predict new rows best, and the share of the variance that
    /// it should leave unexplained there, by generalised cross-validation (Golub, Heath and Wahba).
    ///
    /// What is predicted is the one-hot label or, if each class has a value, that.
    pub fn best_shrinkage(&self, values: Option<&[f64]>) -> (f64, f64) {
        let classes = || self.priors.iter().enumerate();
        let covariance = |axis, class| self.priors[class] * self.classes[(axis, class)];
        let explained = |axis: usize| {
            let squared: f64 = match values {
                None => classes().map(|(class, _)| covariance(axis, class).powi(2)).sum(),
                Some(v) => classes().map(|(c, _)| covariance(axis, c) * v[c]).sum::<f64>().powi(2),
            };
            squared / self.variances[axis]
        };
        let total: f64 = match values {
            None => classes().map(|(_, prior)| prior * (1.0 - prior)).sum(),
            Some(values) => {
                let mean: f64 = classes().map(|(class, prior)| prior * values[class]).sum();
                classes().map(|(class, prior)| prior * (values[class] - mean).powi(2)).sum()
            }
        };
        let total = total.max(f64::MIN_POSITIVE);
        let shares: Vec<f64> = (0..self.variances.len()).map(|a| explained(a) / total).collect();
        // The floor keeps rounding from choosing where the fit is perfect.
        let unexplained = (1.0 - shares.iter().sum::<f64>()).max(0.0) + 1e-7;
        let candidates = GRID.rev().map(|step| {
            let shrinkage = 10_f64.powf(f64::from(step) / 4.0);
            let ridge = shrinkage * self.unit;
            let axes = self.variances.iter().zip(&shares);
            let lost: f64 = axes.map(|(e, share)| share * (ridge / (e + ridge)).powi(2)).sum();
            (shrinkage, (unexplained + lost) / (1.0 - self.leverage(ridge)).powi(2))
        });
        let candidates: Vec<_> = candidates.collect();
        let least = candidates.iter().fold(f64::INFINITY, |least, (_, error)| error.min(least));
        // Of amounts that are as good, the largest is the best conditioned.
        *candidates
            .iter()
            .find(|(_, error)| *error <= least * (1.0 + 1e-6) + 1e-9)
            .unwrap_or(&candidates[0])
    }

    /// Returns the mean influence of a row on its own fitted value.
    pub(super) fn leverage(&self, ridge: f64) -> f64 {
        let freedom: f64 = self.variances.iter().map(|e| e / (e + ridge)).sum();
        ((1.0 + freedom) / self.sample_size).min(1.0 - 1e-6)
    }

    /// Returns `½ tr((Λ + ridge)⁻¹ Cov(E[f|Y]))`.
    pub(super) fn h_score(&self, ridge: f64) -> f64 {
        let term = |class: usize| {
            let axes = self.classes.column(class).iter().zip(&self.variances);
            self.priors[class] * axes.map(|(z, e)| z * z / (e + ridge)).sum::<f64>()
        };
        (0..self.priors.len()).map(term).sum::<f64>() / 2.0
    }
}
