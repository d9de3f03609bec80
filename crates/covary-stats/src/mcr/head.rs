//! The closed form: `P(y|x) = P(y) (1 + (f − μ)ᵀ g(y))`, with `g(y) = Λ⁻¹ (E[f|y] − μ)`.

use faer::MatRef;
use serde::{Deserialize, Serialize};

use super::dense::{Dense, eigen};
use super::link::Link;
use super::moments::Moments;
use super::spectrum::{Shrinkage, Spectrum};
use crate::Error;

/// Maximal correlation regression on a fixed set of features.
///
/// Shrinkage treats the features alike, so they should be on comparable scales.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    mean: Vec<f64>,
    priors: Vec<f64>,
    /// `g`: a row a feature and a column a class.
    weights: Dense,
    /// From `(f − μ)ᵀ g` to the discriminant scores: a row a class and a column a score.
    directions: Dense,
    correlations: Vec<f64>,
    shrinkage: f64,
    pub(super) link: Link,
}

/// What a classifier can say of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// A probability for each class. They rank the classes as the raw values do.
    Probabilities,
    /// The paper's `P(y|x)` for each class. They sum to 1, but can be negative.
    Raw,
    /// The discriminant scores: the functions of the features that correlate most with the class.
    Scores,
}

impl Head {
    /// Solves the closed form.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if a feature was not, and [`Error::InvalidOption`] for the shrinkage.
    pub fn fit(moments: &Moments, shrinkage: Shrinkage) -> Result<Self, Error> {
        Self::from_spectrum(&Spectrum::of(moments)?, shrinkage)
    }

    /// Does as [`Head::fit`], with the decomposition at hand.
    ///
    /// # Errors
    /// As for [`Head::fit`].
    pub fn from_spectrum(spectrum: &Spectrum, shrinkage: Shrinkage) -> Result<Self, Error> {
        let shrinkage = match shrinkage {
            Shrinkage::Auto => spectrum.best_shrinkage(None).0,
            Shrinkage::Fixed(amount) => Shrinkage::fixed(amount).map(|_| amount)?,
        };
        let Spectrum { variances, classes, priors, .. } = spectrum;
        let ridge = shrinkage * spectrum.unit;
        let solved = classes.scaled_by_row(|axis| (variances[axis] + ridge).recip());
        // The mean of `(f − μ)ᵀ g` in each class, and its covariance over all rows.
        let by_class = Dense::product(solved.view().transpose(), classes.view());
        let spread = solved.scaled_by_row(|axis| variances[axis].sqrt());
        let covariance = Dense::product(spread.view().transpose(), spread.view());
        let count = (priors.len() - 1).min(spectrum.mean.len());
        let (directions, correlations) = discriminants(priors, &by_class, &covariance, count)?;
        let (leverage, size) = (spectrum.leverage(ridge), spectrum.sample_size);
        Ok(Self {
            mean: spectrum.mean.clone(),
            priors: priors.clone(),
            weights: Dense::product(spectrum.axes.view(), solved.view()),
            link: Link::fit(priors, &by_class, &covariance, leverage, size),
            directions,
            correlations,
            shrinkage,
        })
    }

    /// Returns the number of features.
    pub fn width(&self) -> usize {
        self.mean.len()
    }

    /// Returns `μ`, the mean of each feature.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// Returns `P(y)` for each class.
    pub fn priors(&self) -> &[f64] {
        &self.priors
    }

    /// Returns `g(class)`, a weight for each feature.
    pub fn weights(&self, class: usize) -> &[f64] {
        self.weights.column(class)
    }

    /// Returns what was added to the covariance's diagonal, as a multiple of its mean.
    pub fn shrinkage(&self) -> f64 {
        self.shrinkage
    }

    /// Returns how much each discriminant score correlates with the class, on the fitted rows.
    pub fn correlations(&self) -> &[f64] {
        &self.correlations
    }

    /// Returns how many values `output` has for each row.
    pub fn outputs(&self, output: Output) -> usize {
        if output == Output::Scores { self.correlations.len() } else { self.priors.len() }
    }

    /// Returns the probability of each class for one row of features.
    ///
    /// # Panics
    /// As for [`Head::apply`].
    pub fn probabilities(&self, features: &[f64]) -> Vec<f64> {
        self.apply(&mut features.to_vec(), 1, Output::Probabilities)
    }

    /// Returns `output` row after row. `features` come one feature after another, and are centred.
    ///
    /// # Panics
    /// Unless there are `rows` times [`Head::width`] features.
    pub fn apply(&self, features: &mut [f64], rows: usize, output: Output) -> Vec<f64> {
        for (values, mean) in features.chunks_exact_mut(rows.max(1)).zip(&self.mean) {
            values.iter_mut().for_each(|value| *value -= mean);
        }
        let features = MatRef::from_column_major_slice(features, rows, self.width());
        let mut by_row = Dense::product(self.weights.view().transpose(), features.transpose());
        for row in by_row.values_mut().chunks_exact_mut(self.priors.len()) {
            row.iter_mut()
                .zip(&self.priors)
                .for_each(|(term, prior)| *term = prior * (1.0 + *term));
        }
        self.convert(by_row.values().to_vec(), output)
    }

    /// Turns rows of raw values into `output`.
    pub fn convert(&self, mut raw: Vec<f64>, output: Output) -> Vec<f64> {
        let classes = self.priors.len();
        match output {
            Output::Raw => {}
            Output::Probabilities => {
                raw.chunks_exact_mut(classes).for_each(|row| self.link.apply(row))
            }
            Output::Scores => {
                let terms = Dense::from_fn(classes, raw.len() / classes, |class, row| {
                    let prior = self.priors[class];
                    if prior > 0.0 { raw[row * classes + class] / prior - 1.0 } else { 0.0 }
                });
                raw = Dense::product(self.directions.view().transpose(), terms.view())
                    .values()
                    .to_vec();
            }
        }
        raw
    }

    /// Returns whether the parts of a stored head fit together.
    pub fn is_whole(&self) -> bool {
        let classes = self.priors.len();
        classes > 0
            && self.weights.is(self.width(), classes)
            && self.directions.is(classes, self.correlations.len())
    }
}

/// Returns the `count` best mixtures of `(f − μ)ᵀ g`, with unit variance, and their correlations.
fn discriminants(
    priors: &[f64],
    by_class: &Dense,
    covariance: &Dense,
    count: usize,
) -> Result<(Dense, Vec<f64>), Error> {
    let classes = priors.len();
    let roots: Vec<f64> = priors.iter().map(|prior| prior.sqrt()).collect();
    let weighted = Dense::from_fn(classes, classes, |i, j| roots[i] * by_class[(i, j)] * roots[j]);
    let (values, vectors) = eigen(&weighted)?;
    let mut directions =
        Dense::from_fn(classes, count, |i, j| roots[i] * vectors[(i, classes - 1 - j)]);
    let spread = Dense::product(covariance.view(), directions.view());
    let mut correlations = vec![0.0; count];
    for (at, correlation) in correlations.iter_mut().enumerate() {
        let (value, direction) = (values[classes - 1 - at], directions.column_mut(at));
        let variance: f64 = direction.iter().zip(spread.column(at)).map(|(a, b)| a * b).sum();
        let mut scale = 0.0;
        if value > values[classes - 1] * 1e-12 && variance > 0.0 {
            // Later classes score higher. The root keeps symmetric classes from tying.
            let rise: f64 = direction.iter().zip(0..).map(|(d, i)| d * f64::sqrt(i.into())).sum();
            scale = variance.sqrt().recip().copysign(rise);
            *correlation = (value / variance.sqrt()).min(1.0);
        }
        direction.iter_mut().for_each(|entry| *entry *= scale);
    }
    Ok((directions, correlations))
}
