//! The one trainer: shards of a batch give gradients, and an optimiser descends them.
//!
//! A [`Course`] says what a batch is and what its loss is: pairs for a dependence model, and
//! labelled samples for a classifier.

mod loss;
mod optimizer;
mod pairs;
mod settings;
mod sources;
mod target;
#[cfg(test)]
pub(crate) mod tests;
mod validation;

use std::ops::Range;

use burn::tensor::{Tensor, TensorData};
pub use optimizer::Optimizer;
pub use pairs::Task;
use rayon::prelude::*;
pub(crate) use settings::Stream;
pub use settings::{Device, Schedule, Training};
pub use sources::{LabelledPairs, TablePairs};
pub use target::{Example, Label, Source, Split, Target};
pub use validation::Metric;

use crate::file::{Description, Run, RunState, Stored};
use crate::network::{Graph, Mode, Weights, floats};
use crate::{Error, Network};

/// The generator behind everything random in training.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// A run that trains a model `M`, advanced a step at a time on the current rayon pool.
///
/// Everything random is seeded by its step and its place in the batch. So the result does not depend on
/// the number of threads, and a resumed run ends exactly as an unbroken one would.
///
/// # Examples
/// ```
/// use std::sync::Arc;
/// use covary_neural::{Device, Target, Task, Trainer, Training, synthetic::Shapes};
///
/// let task = Task {
///     targets: vec![Target::shape(), Target::dcor()],
///     sources: vec![(Arc::new(Shapes::default()), 1.0)],
///     training: Training { steps: 3, validation_pairs: 50, ..Training::default() },
///     ..Task::default()
/// };
/// let mut trainer = Trainer::new(task, Device::Cpu)?;
/// while !trainer.is_done() {
///     trainer.step()?;
/// }
/// assert_eq!(trainer.calibrated_network().heads().len(), 2);
/// # Ok::<(), covary_neural::Error>(())
/// ```
pub struct Trainer<M = Network> {
    course: Box<dyn Course<Model = M>>,
    training: Training,
    description: Description,
    /// Its parameters are stale: the current ones are on the device.
    weights: Weights,
    parameters: Tensor<1>,
    /// What the optimiser remembers of each parameter.
    memory: Vec<Tensor<1>>,
    portable: bool,
    run: Run,
}

/// What a model learns from, and how it is judged.
pub(crate) trait Course: Send + Sync {
    type Model;

    /// Runs one batch forwards and backwards.
    fn shards(&mut self, pass: &Pass<'_>) -> Result<Vec<Shard>, Error>;
    fn measure(&self, weights: Weights) -> Vec<Metric>;
    fn finish(&self, weights: Weights) -> Result<(Self::Model, Vec<Metric>), Error>;
}

/// The state of the network at one step.
pub(crate) struct Pass<'a> {
    pub step: u64,
    training: &'a Training,
    parameters: &'a Tensor<1>,
    moments: &'a [f32],
    mode: Mode,
}

/// What one shard of a batch gives. The losses and the gradients of the shards add up.
pub(crate) struct Shard {
    pub loss: f64,
    pub gradient: Tensor<1>,
    pub moments: Vec<f32>,
}

impl<'a> Pass<'a> {
    /// Returns a graph for each shard, with its part of the batch.
    pub fn graphs(
        &self,
        batch: usize,
    ) -> impl IndexedParallelIterator<Item = (Graph<'a>, Range<usize>)> {
        let shards = self.training.shards;
        (0..shards).into_par_iter().map(move |shard| {
            let rng = self.training.rng(Stream::Dropout, self.step, shard);
            let graph = Graph::new(self.parameters.clone(), self.moments, self.mode, rng);
            (graph, shard * batch / shards..(shard + 1) * batch / shards)
        })
    }
}

impl<M> Trainer<M> {
    /// Returns the number of steps in the whole run.
    pub fn steps(&self) -> u64 {
        self.training.steps
    }

    /// Returns the number of steps taken.
    pub fn steps_done(&self) -> u64 {
        self.run.step
    }

    /// Returns whether every step has been taken.
    pub fn is_done(&self) -> bool {
        self.run.step >= self.training.steps
    }

    /// Takes one gradient step on a fresh batch, and returns the batch's loss.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a bad label, and [`Error::Diverged`] if the loss is not finite.
    pub fn step(&mut self) -> Result<f64, Error> {
        let (training, step) = (&self.training, self.run.step);
        let frozen = step as f64 >= (1.0 - training.frozen_norms) * training.steps as f64;
        let shards = self.shards(self.portable, frozen)?;

        let loss: f64 = shards.iter().map(|shard| shard.loss).sum();
        let gradient = shards.iter().map(|shard| shard.gradient.clone()).reduce(|a, b| a + b);
        let gradient = gradient.expect("there is at least one shard");
        // Adam squares the gradient, and ReLU can hide a NaN from the loss but not from a norm.
        let squared_length = floats(gradient.clone().square().sum());
        let mut watched = shards.iter().flat_map(|shard| &shard.moments).chain(&squared_length);
        if !loss.is_finite() || !watched.all(|value| value.is_finite()) {
            return Err(Error::Diverged { step: step + 1 });
        }
        if !frozen {
            // A mean over about the last tenth of the steps so far, and at most the last fifty.
            let pace = (10.0 / (step + 10) as f32).max(0.02);
            for (index, running) in self.weights.moments.iter_mut().enumerate() {
                let sum: f32 = shards.iter().map(|shard| shard.moments[index]).sum();
                *running += pace * (sum / shards.len() as f32 - *running);
            }
        }
        drop(shards);
        self.parameters =
            self.training.descend(step, self.parameters.clone(), gradient, &mut self.memory);
        self.run.step += 1;
        Ok(loss)
    }

    /// Measures the current model.
    pub fn validate(&self) -> Vec<Metric> {
        self.course.measure(self.current_weights())
    }

    /// Returns the current model, made ready for use, and its last and fullest measurement.
    ///
    /// # Errors
    /// [`Error::Stats`] if a classifier's features are not finite.
    pub fn finish(&self) -> Result<(M, Vec<Metric>), Error> {
        self.course.finish(self.current_weights())
    }

    /// Returns all that [`Trainer::resume`] needs. A dependence model's can be read as a model too.
    pub fn checkpoint(&self) -> Vec<u8> {
        let optimizer = self.memory.iter().cloned().flat_map(floats).collect();
        self.description
            .write(&self.current_weights(), Some(&RunState { run: self.run, optimizer }))
    }

    /// Goes on from a checkpoint of the same task.
    ///
    /// # Errors
    /// Those of [`Network::from_bytes`], and [`Error::ForeignCheckpoint`] if the settings
    /// or the data differ.
    pub fn resume(&mut self, checkpoint: &[u8]) -> Result<(), Error> {
        let stored = Stored::open(checkpoint)?;
        if stored.run().is_none_or(|run| run.fingerprint != self.run.fingerprint) {
            return Err(Error::ForeignCheckpoint);
        }
        let (weights, state) = stored.read(self.weights.layout.clone())?;
        let (count, device) = (weights.parameters.len(), self.parameters.device());
        let state = state.filter(|state| state.optimizer.len() == self.memory.len() * count);
        let RunState { run, optimizer } = state.ok_or(Error::ForeignCheckpoint)?;
        self.memory = optimizer.chunks(count).map(|values| vector(values, &device)).collect();
        self.parameters = vector(&weights.parameters, &device);
        (self.weights, self.run) = (weights, run);
        Ok(())
    }

    pub(crate) fn start(
        course: impl Course<Model = M> + 'static,
        training: Training,
        description: Description,
        weights: Weights,
        fingerprint: u64,
        device: Device,
    ) -> Result<Self, Error> {
        keep_freed_memory();
        let parameters = vector(&weights.parameters, &device.open()?);
        Ok(Self {
            course: Box::new(course),
            memory: (0..training.optimizer.memories()).map(|_| parameters.zeros_like()).collect(),
            portable: device != Device::Cpu,
            run: Run { fingerprint, step: 0 },
            training,
            description,
            weights,
            parameters,
        })
    }

    fn shards(&mut self, portable: bool, frozen: bool) -> Result<Vec<Shard>, Error> {
        let Self { course, training, parameters, weights, run, .. } = self;
        let mode = Mode { portable, frozen, dropout: training.dropout };
        course.shards(&Pass {
            step: run.step,
            training,
            parameters,
            moments: &weights.moments,
            mode,
        })
    }

    fn current_weights(&self) -> Weights {
        let Weights { layout, moments, .. } = &self.weights;
        Weights {
            layout: layout.clone(),
            parameters: floats(self.parameters.clone()),
            moments: moments.clone(),
        }
    }
}

/// glibc returns freed memory to the system beyond twice the largest block it has yet unmapped
/// (see mallopt). Each step would then fault all its pages in again, a quarter of its time.
/// Freeing one large, untouched block raises that limit; other allocators are not affected.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

fn vector(values: &[f32], device: &burn::tensor::Device) -> Tensor<1> {
    Tensor::from_data(TensorData::new(values.to_vec(), [values.len()]), device)
}
