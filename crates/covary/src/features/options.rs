//! The ways of generating features.

use std::fmt;
use std::str::FromStr;

use covary_features::{Generator, Shuffled, Task};
use serde::{Deserialize, Serialize};

use super::gate::NetworkGate;
use crate::{DependenceModel, Error, StatsError};

/// How features are generated.
#[derive(Clone, Debug, Default)]
pub struct FeatureOptions {
    /// The method.
    pub method: Method,
    /// Whether the target holds classes or quantities.
    pub task: Task,
    /// The judge of pairs for [`Method::Learned`]; by default [`DependenceModel::usefulness`].
    pub model: Option<DependenceModel>,
}

/// A method of generating features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// A few cross-fitted predictions of the target, and none unless validation shows a gain.
    #[default]
    Auto,
    /// Regressions of the pairs that the network expects to help (Kim and Kim, 2020).
    Learned,
    /// Regressions of every dependent pair (Kaul, Maheshwary and Pudi, 2017).
    #[serde(rename = "autolearn")]
    AutoLearn,
    /// The control for [`Method::Learned`]: as many pairs, chosen at random.
    RandomGate,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 4] = [Self::Auto, Self::Learned, Self::AutoLearn, Self::RandomGate];

    /// Returns the name that the command line and Python use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Learned => "learned",
            Self::AutoLearn => "autolearn",
            Self::RandomGate => "random-gate",
        }
    }
}

impl FeatureOptions {
    /// Hands the method, with its gate, to `work`.
    pub(super) fn with_generator<T>(
        &self,
        work: impl FnOnce(Generator<'_>) -> Result<T, StatsError>,
    ) -> Result<T, Error> {
        let gate = || NetworkGate::new(self.model.as_ref());
        Ok(match self.method {
            Method::Auto => work(Generator::Auto),
            Method::Learned => work(Generator::Gated(&gate()?)),
            Method::AutoLearn => work(Generator::AutoLearn),
            Method::RandomGate => work(Generator::Gated(&Shuffled(gate()?))),
        }?)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = StatsError;

    fn from_str(name: &str) -> Result<Self, StatsError> {
        let known = Self::ALL.into_iter().find(|method| method.name() == name);
        known.ok_or_else(|| StatsError::InvalidOption {
            option: "method",
            value: format!("{name:?}"),
            expected: format!("one of {}", Self::ALL.map(Self::name).join(", ")),
        })
    }
}
