//! Heads: the linear maps from Z to what a model predicts.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// One thing that a model predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Head {
    /// The name that labels, metrics and predictions go by.
    pub name: String,
    /// Its activation and its loss.
    pub output: Output,
    /// What flipping or swapping the axes does to it.
    pub symmetry: Symmetry,
}

/// The kind of value that a head gives, which sets its activation and its loss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    /// One of these classes: softmax and cross-entropy.
    Classes(Vec<String>),
    /// A probability: sigmoid and binary cross-entropy.
    Probability,
    /// A score in `[0, 1]`: sigmoid and squared error.
    Unit,
    /// A score in `[-1, 1]`: tanh and squared error.
    Signed,
    /// Any score: no activation, and squared error.
    Real,
}

/// What flipping or swapping the axes does to a head's value.
///
/// Heads that are not directed read the picture in its canonical orientation, so their symmetry
/// holds by construction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Symmetry {
    /// Anything may change.
    #[default]
    Directed,
    /// Nothing changes, as with a shape or dCor.
    Invariant,
    /// A flip of one axis reverses the sign, as with Pearson's correlation.
    Odd,
}

impl Head {
    /// Returns the head's classes; a score has none.
    pub fn classes(&self) -> &[String] {
        match &self.output {
            Output::Classes(classes) => classes,
            _ => &[],
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.classes().len().max(1)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let name = &self.name;
        if let Output::Classes(classes) = &self.output {
            require(classes.len() >= 2 && all_distinct(classes), || {
                format!("the target {name:?} needs two or more distinct classes, not {classes:?}")
            })?;
        }
        let has_sign = matches!(self.output, Output::Signed | Output::Real);
        require(has_sign || self.symmetry != Symmetry::Odd, || {
            format!("the target {name:?} is odd, so its output must be signed or real")
        })
    }

    /// Turns the linear map's sums into probabilities or a score.
    pub(crate) fn activate(&self, sums: &mut [f32]) {
        match self.output {
            Output::Classes(_) => softmax(sums),
            Output::Probability | Output::Unit => sums[0] = 1.0 / (1.0 + (-sums[0]).exp()),
            Output::Signed => sums[0] = sums[0].tanh(),
            Output::Real => {}
        }
    }
}

pub(super) fn all_distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> bool {
    let mut seen = HashSet::new();
    names.into_iter().all(|name| seen.insert(name))
}

pub(crate) fn softmax(sums: &mut [f32]) {
    let most = sums.iter().copied().fold(f32::MIN, f32::max);
    sums.iter_mut().for_each(|sum| *sum = (*sum - most).exp());
    let total: f32 = sums.iter().sum();
    sums.iter_mut().for_each(|share| *share /= total);
}
