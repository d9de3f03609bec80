//! The settings of a training run.

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{Optimizer, Rng};
use crate::Error;
use crate::error::require;
use crate::file::digest;

/// How a network is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    /// The number of gradient steps.
    pub steps: u64,
    /// For a classifier, the passes over its samples. If set, it decides `steps`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epochs: Option<f64>,
    /// The pairs or samples in each step.
    pub batch_size: usize,
    /// The parts of a batch that run in parallel, each normalised on its own. This changes the
    /// result, and the number of threads does not.
    pub shards: usize,
    /// How a gradient becomes a step.
    #[serde(skip_serializing_if = "Optimizer::is_adam")]
    pub optimizer: Optimizer,
    /// The highest learning rate.
    pub learning_rate: f64,
    /// How the learning rate changes.
    pub schedule: Schedule,
    /// The multiple of each weight that is added to its gradient.
    pub weight_decay: f64,
    /// The share of values dropped: in a DenseNet, after each convolution but the first.
    pub dropout: f64,
    /// The share of the steps, at the end, in which the norms use their running moments as
    /// prediction does. That removes the batch's noise from precise scores.
    pub frozen_norms: f64,
    /// The pairs on which a dependence model is measured and calibrated.
    pub validation_pairs: usize,
    /// Seeds the weights, the batches and the dropout.
    pub seed: u64,
}

/// How the learning rate changes over a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Schedule {
    /// It does not, as in the paper.
    Constant,
    /// It rises over the first 3% of the steps, then falls in a line to zero.
    Linear,
    /// It is divided at set points, which keep their places in a run of any length.
    Drops {
        /// The points, such as epochs 150 and 250.
        at: Vec<f64>,
        /// The end of the run on the same scale, such as 350.
        of: f64,
        /// What the rate is divided by at each.
        divisor: f64,
    },
}

/// The independent uses of randomness.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Weights,
    Training,
    Validation,
    Dropout,
    Order,
}

/// Where training runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// On the CPU's cores.
    #[default]
    Cpu,
    /// On the default wgpu adapter. It needs the `gpu` feature.
    Gpu,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            steps: 2000,
            epochs: None,
            optimizer: Optimizer::Adam,
            batch_size: 64,
            shards: 2,
            learning_rate: 2e-3,
            schedule: Schedule::Linear,
            weight_decay: 0.0,
            dropout: 0.0,
            frozen_norms: 0.0,
            validation_pairs: 2000,
            seed: 0,
        }
    }
}

impl Training {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let expect = |name: &str, value: f64, holds: bool, expected: &str| {
            require(holds, || format!("{name} must be {expected}, not {value}"))
        };
        let count = |name: &str, value: usize| {
            expect(name, value as f64, (1..=1 << 20).contains(&value), "from 1 to 1048576")
        };
        let share = |name: &str, value: f64| {
            expect(name, value, (0.0..1.0).contains(&value), "at least 0 and below 1")
        };
        expect("steps", self.steps as f64, self.steps > 0, "at least 1")?;
        count("batch_size", self.batch_size)?;
        count("validation_pairs", self.validation_pairs)?;
        let fits = (1..=self.batch_size / 2).contains(&self.shards);
        expect("shards", self.shards as f64, fits, "from 1 to half the batch_size")?;
        let rate = self.learning_rate;
        expect("learning_rate", rate, rate > 0.0 && rate.is_finite(), "above 0")?;
        match self.optimizer {
            Optimizer::Adam => {}
            Optimizer::Sgd { momentum } => share("momentum", momentum)?,
            Optimizer::Adadelta { decay } => share("decay", decay)?,
        }
        if let Some(epochs) = self.epochs {
            expect("epochs", epochs, epochs > 0.0 && epochs <= 1e9, "above 0 and at most 1e9")?;
        }
        if let Schedule::Drops { at, of, divisor } = &self.schedule {
            expect("the divisor", *divisor, *divisor >= 1.0, "at least 1")?;
            at.iter().try_for_each(|&at| {
                expect("a drop", at, at > 0.0 && at < *of, "between 0 and `of`")
            })?;
        }
        share("weight_decay", self.weight_decay)?;
        share("dropout", self.dropout)?;
        share("frozen_norms", self.frozen_norms)
    }

    /// Returns the learning rate of the step that follows `done` others.
    pub(super) fn rate(&self, done: u64) -> f64 {
        let (done, steps) = (done as f64, self.steps as f64);
        self.learning_rate
            * match &self.schedule {
                Schedule::Constant => 1.0,
                Schedule::Linear => ((done + 1.0) / (0.03 * steps)).min(1.0 - done / steps),
                Schedule::Drops { at, of, divisor } => {
                    divisor.powi(-(at.iter().filter(|&at| done * of >= at * steps).count() as i32))
                }
            }
    }

    pub(crate) fn rng(&self, stream: Stream, step: u64, index: usize) -> Rng {
        let words = [self.seed, stream as u64, step, index as u64];
        let mix = |state: u64, word: u64| Rng::seed_from_u64(state ^ word).random();
        Rng::seed_from_u64(words.into_iter().fold(0, mix))
    }

    /// Tells runs apart by their settings, the id of their first model, and their data.
    pub(crate) fn fingerprint(&self, model: &str, data: impl Iterator<Item = u64>) -> u64 {
        let settings = serde_json::to_string(self).expect("settings are plain data");
        digest(settings.bytes().chain(model.bytes()).map(u64::from).chain(data))
    }
}

impl Device {
    pub(super) fn open(self) -> Result<burn::tensor::Device, Error> {
        match self {
            Self::Cpu => Ok(burn::tensor::Device::flex()),
            #[cfg(feature = "gpu")]
            Self::Gpu => Ok(burn::tensor::Device::wgpu(Default::default())),
            #[cfg(not(feature = "gpu"))]
            Self::Gpu => Err(Error::Invalid(
                "this build cannot train on a GPU; build Covary with `--features gpu`".to_owned(),
            )),
        }
    }
}
