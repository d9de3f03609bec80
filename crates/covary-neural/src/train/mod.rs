//! Algorithm 1 of Kim and Kim (2020): draw pairs, picture them, compute their targets, descend.

mod loss;
mod settings;
mod sources;
mod target;
#[cfg(test)]
mod tests;
mod validation;

use std::sync::Arc;

use burn::optim::decay::WeightDecayConfig;
use burn::optim::{Adam, AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Tensor, TensorData};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
pub use settings::{Device, Schedule, Training};
pub use sources::{LabelledPairs, TablePairs};
pub use target::{Example, Label, Source, Split, Target};
pub use validation::Metric;
use validation::Validation;

use crate::error::require;
use crate::model::Design;
use crate::model::file::{self, Run, RunState, digest};
use crate::network::{Graph, Mode, floats};
use crate::picture::Turn;
use crate::{DenseNet, Error, Network, Picture, PictureKind, Symmetry};

/// The generator behind everything random in training.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The share of pairs shown in their canonical orientation, in which the heads will read them.
/// The others are turned at random, so that Z means something in every orientation.
const CANONICAL_SHARE: f64 = 0.8;

/// What to train, and on what.
#[derive(Clone, Default)]
pub struct Task {
    /// How pairs are drawn.
    pub picture: PictureKind,
    /// The network's size.
    pub network: DenseNet,
    /// What the heads learn. The loss is the weighted sum of theirs.
    pub targets: Vec<Target>,
    /// Where pairs come from, each source with its relative share.
    pub sources: Vec<(Arc<dyn Source>, f64)>,
    /// The optimiser's settings.
    pub training: Training,
    /// A model whose network, and whose matching heads, give the first weights.
    pub start_from: Option<Network>,
}

/// A training run, advanced a step at a time on the current rayon pool.
///
/// Every pair is seeded by its step and its place in the batch. So the result does not depend on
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
pub struct Trainer {
    task: Task,
    /// Its parameters are stale: the current ones are on the device.
    model: Network,
    parameters: Tensor<1>,
    adam: Adam,
    adam_state: Option<AdamState<1>>,
    portable: bool,
    validation: Validation,
    run: Run,
}

/// A picture, how it is turned in training, and each target's answer for the unturned pair.
struct Lesson {
    picture: Picture,
    turn: Turn,
    answers: Vec<Option<f32>>,
}

/// What one shard of a batch gives.
struct Shard {
    loss: f64,
    gradient: Tensor<1>,
    moments: Vec<f32>,
}

/// The independent uses of randomness.
#[derive(Clone, Copy)]
enum Stream {
    Weights,
    Training,
    Validation,
    Dropout,
}

impl Trainer {
    /// Checks the task, draws the validation pairs and the first weights.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a bad setting or label, or a target that no source has labels for.
    pub fn new(task: Task, device: Device) -> Result<Self, Error> {
        task.check()?;
        keep_freed_memory();
        let heads = task.targets.iter().map(|target| target.head.clone()).collect();
        let design = Design { picture: task.picture, network: task.network.clone(), heads };
        let mut model = Network::untrained(design, &mut task.rng(Stream::Weights, 0, 0))?;
        if let Some(start) = &task.start_from {
            model.copy_from(start)?;
        }
        let lessons = task.lessons(Split::Validation, 0, task.training.validation_pairs)?;
        let run = Run { fingerprint: task.fingerprint(&model, &lessons), step: 0 };
        let validation = Validation::new(lessons);
        for (index, Target { head, .. }) in task.targets.iter().enumerate() {
            require(validation.covers(index), || {
                format!("no validation pair has a label for the target {:?}", head.name)
            })?;
        }
        let decay = task.training.weight_decay as f32;
        let decay = (decay > 0.0).then(|| WeightDecayConfig::new(decay));
        Ok(Self {
            parameters: vector(&model.parameters, &device.open()?),
            adam: AdamConfig::new().with_epsilon(1e-8).with_weight_decay(decay).build(),
            adam_state: None,
            portable: device != Device::Cpu,
            task,
            model,
            validation,
            run,
        })
    }

    /// Returns the number of steps taken.
    pub fn steps_done(&self) -> u64 {
        self.run.step
    }

    /// Returns whether every step has been taken.
    pub fn is_done(&self) -> bool {
        self.run.step >= self.task.training.steps
    }

    /// Takes one gradient step on a fresh batch, and returns the batch's mean loss.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a bad label, and [`Error::Diverged`] if the loss is not finite.
    pub fn step(&mut self) -> Result<f64, Error> {
        let (training, step) = (&self.task.training, self.run.step);
        let lessons = self.task.lessons(Split::Training, step, training.batch_size)?;
        let frozen = step as f64 >= (1.0 - training.frozen_norms) * training.steps as f64;
        let mode = Mode { portable: self.portable, frozen, dropout: training.dropout };
        let start = |shard: usize| shard * lessons.len() / training.shards;
        let shards: Vec<Shard> = (0..training.shards)
            .into_par_iter()
            .map(|shard| self.shard(&lessons[start(shard)..start(shard + 1)], mode, shard))
            .collect();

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
            for (index, running) in self.model.moments.iter_mut().enumerate() {
                let sum: f32 = shards.iter().map(|shard| shard.moments[index]).sum();
                *running += pace * (sum / shards.len() as f32 - *running);
            }
        }
        let (rate, state) = (training.rate(step), self.adam_state.take());
        (self.parameters, self.adam_state) =
            self.adam.step(rate, self.parameters.clone(), gradient, state);
        self.run.step += 1;
        Ok(loss)
    }

    /// Measures the current model on the validation pairs.
    pub fn validate(&self) -> Vec<Metric> {
        self.validation.measure(&self.current_model())
    }

    /// Returns the current model, its probabilities calibrated on the validation pairs.
    pub fn calibrated_network(&self) -> Network {
        let mut model = self.current_model();
        self.validation.calibrate(&mut model);
        model
    }

    /// Returns all that [`Trainer::resume`] needs. It can be read as a model too.
    pub fn checkpoint(&self) -> Vec<u8> {
        let optimizer = match &self.adam_state {
            Some(AdamState { momentum }) => {
                [floats(momentum.moment_1.clone()), floats(momentum.moment_2.clone())].concat()
            }
            None => vec![0.0; 2 * self.model.parameters.len()],
        };
        file::write(&self.current_model(), Some(&RunState { run: self.run, optimizer }))
    }

    /// Goes on from a checkpoint of the same task.
    ///
    /// # Errors
    /// Those of [`Network::from_bytes`], and [`Error::ForeignCheckpoint`] if the settings
    /// or the validation pairs differ.
    pub fn resume(&mut self, checkpoint: &[u8]) -> Result<(), Error> {
        let (model, state) = file::read(checkpoint)?;
        let RunState { run, optimizer } = state
            .filter(|state| state.run.fingerprint == self.run.fingerprint)
            .filter(|_| model.design == self.model.design)
            .ok_or(Error::ForeignCheckpoint)?;
        let device = self.parameters.device();
        let (first, second) = optimizer.split_at(model.parameters.len());
        let (first, second) = (vector(first, &device), vector(second, &device));
        let momentum = AdaptiveMomentumState::new(run.step as usize, first, second);
        self.adam_state = Some(AdamState::new(momentum));
        self.parameters = vector(&model.parameters, &device);
        (self.model, self.run) = (model, run);
        Ok(())
    }

    fn current_model(&self) -> Network {
        Network { parameters: floats(self.parameters.clone()), ..self.model.clone() }
    }

    fn shard(&self, lessons: &[Lesson], mode: Mode, index: usize) -> Shard {
        let design = &self.model.design;
        let rng = self.task.rng(Stream::Dropout, self.run.step, index);
        let mut graph = Graph::new(self.parameters.clone(), &self.model.moments, mode, rng);
        let (pixels, scalars) = design.stack(lessons.iter().map(|l| (&l.picture, l.turn)));
        let (pixels, scalars) = (graph.constant(pixels), scalars.map(|s| graph.constant(s)));
        let (_, sums) = design.forward(&mut graph, &pixels, scalars.as_ref());

        let losses =
            self.task.targets.iter().zip(sums).enumerate().map(|(index, (target, sums))| {
                let odd = target.head.symmetry == Symmetry::Odd;
                let turned = |lesson: &Lesson| {
                    lesson.answers[index].map(|a| if odd { a * lesson.turn.sign() } else { a })
                };
                let answers: Vec<Option<f32>> = lessons.iter().map(turned).collect();
                let share = target.weight / self.task.training.batch_size as f64;
                loss::total_loss(&graph, &target.head, sums, &answers) * share
            });
        let loss = losses.reduce(|a, b| a + b).expect("there is at least one target");
        let gradient = graph.gradient(&loss);
        Shard { loss: floats(loss)[0].into(), gradient, moments: graph.moments }
    }
}

impl Task {
    fn check(&self) -> Result<(), Error> {
        self.training.check()?;
        require(!self.targets.is_empty(), || "training needs at least one target".to_owned())?;
        require(!self.sources.is_empty(), || "training needs at least one source".to_owned())?;
        self.weights().try_for_each(|weight| {
            require(weight > 0.0 && weight <= 1e9, || {
                format!("weights and shares must be above 0 and at most 1e9, not {weight}")
            })
        })
    }

    fn weights(&self) -> impl Iterator<Item = f64> {
        let shares = self.sources.iter().map(|(_, share)| *share);
        self.targets.iter().map(|target| target.weight).chain(shares)
    }

    fn rng(&self, stream: Stream, step: u64, index: usize) -> Rng {
        let words = [self.training.seed, stream as u64, step, index as u64];
        let mix = |state: u64, word: u64| Rng::seed_from_u64(state ^ word).random();
        Rng::seed_from_u64(words.into_iter().fold(0, mix))
    }

    fn lessons(&self, split: Split, step: u64, count: usize) -> Result<Vec<Lesson>, Error> {
        let stream = if split == Split::Training { Stream::Training } else { Stream::Validation };
        let lesson = |index| self.lesson(&mut self.rng(stream, step, index), split);
        (0..count).into_par_iter().map(lesson).collect()
    }

    fn lesson(&self, rng: &mut Rng, split: Split) -> Result<Lesson, Error> {
        let mut left = rng.random::<f64>() * self.sources.iter().map(|s| s.1).sum::<f64>();
        let chosen = self.sources.iter().find(|(_, share)| {
            left -= share;
            left < 0.0
        });
        let example = chosen.unwrap_or(&self.sources[0]).0.draw(rng, split);
        let answers: Vec<Option<f32>> =
            self.targets.iter().map(|target| target.answer(&example)).collect::<Result<_, _>>()?;
        let picture = Picture::new(self.picture, &example.x, &example.y);
        let directed = |(target, answer): (&Target, &Option<f32>)| {
            target.head.symmetry == Symmetry::Directed && answer.is_some()
        };
        let turn = if self.targets.iter().zip(&answers).any(directed) {
            Turn::default()
        } else if rng.random_bool(CANONICAL_SHARE) {
            picture.canonical
        } else {
            Turn::numbered(rng.random())
        };
        Ok(Lesson { picture, turn, answers })
    }

    /// Tells runs apart by their settings, their first weights and a sample of their data.
    fn fingerprint(&self, model: &Network, validation: &[Lesson]) -> u64 {
        let settings = serde_json::to_string(&self.training).expect("settings are plain data");
        let text = settings.into_bytes().into_iter().chain(model.id().into_bytes());
        // Rounded, since the last bits of an answer can differ between processors.
        let data = validation.iter().take(256).flat_map(|lesson| {
            let answers = lesson.answers.iter().flatten().map(|a| (a * 16.0).round() as i64 as u64);
            answers.chain([lesson.picture.rows() as u64])
        });
        digest(text.map(u64::from).chain(self.weights().map(f64::to_bits)).chain(data))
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
