//! Algorithm 1 of Kim and Kim (2020): draw pairs, picture them, compute their targets, descend.

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;

use super::validation::Validation;
use super::{
    Course, Device, Metric, Pass, Rng, Shard, Source, Split, Stream, Target, Trainer, Training,
    loss,
};
use crate::error::require;
use crate::model::Design;
use crate::network::{Graph, Weights, floats};
use crate::picture::Turn;
use crate::{DenseNet, Error, Network, Picture, PictureKind, Symmetry};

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

/// A picture, how it is turned in training, and each target's answer for the unturned pair.
pub(super) struct Lesson {
    pub picture: Picture,
    pub turn: Turn,
    pub answers: Vec<Option<f32>>,
}

struct Pairs {
    task: Task,
    design: Design,
    validation: Validation,
}

impl Trainer<Network> {
    /// Checks the task, draws the validation pairs and the first weights.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a bad setting or label, or a target that no source has labels for.
    pub fn new(task: Task, device: Device) -> Result<Self, Error> {
        task.check()?;
        let heads = task.targets.iter().map(|target| target.head.clone()).collect();
        let design =
            Design { picture: task.picture, network: task.network.clone(), heads, taught: None };
        let mut model = Network::untrained(design, &mut task.training.rng(Stream::Weights, 0, 0))?;
        if let Some(start) = &task.start_from {
            model.copy_from(start)?;
        }
        let lessons = task.lessons(Split::Validation, 0, task.training.validation_pairs)?;
        let fingerprint = task.fingerprint(&model, &lessons);
        let validation = Validation::new(lessons);
        for (index, Target { head, .. }) in task.targets.iter().enumerate() {
            require(validation.covers(index), || {
                format!("no validation pair has a label for the target {:?}", head.name)
            })?;
        }
        let (training, description) = (task.training.clone(), model.design.description());
        let course = Pairs { task, design: model.design, validation };
        Self::start(course, training, description, model.weights, fingerprint, device)
    }

    /// Returns the current model, its probabilities calibrated on the validation pairs.
    pub fn calibrated_network(&self) -> Network {
        self.finish().expect("calibration cannot fail").0
    }
}

impl Course for Pairs {
    type Model = Network;

    fn shards(&mut self, pass: &Pass<'_>) -> Result<Vec<Shard>, Error> {
        let Self { task, design, .. } = &*self;
        let lessons = task.lessons(Split::Training, pass.step, task.training.batch_size)?;
        Ok(pass
            .graphs(lessons.len())
            .map(|(graph, part)| task.shard(design, graph, &lessons[part]))
            .collect())
    }

    fn measure(&self, weights: Weights) -> Vec<Metric> {
        self.validation.measure(&Network::new(self.design.clone(), weights))
    }

    fn finish(&self, weights: Weights) -> Result<(Network, Vec<Metric>), Error> {
        let mut model = Network::new(self.design.clone(), weights);
        let metrics = self.validation.measure(&model);
        self.validation.calibrate(&mut model);
        Ok((model, metrics))
    }
}

impl Task {
    fn check(&self) -> Result<(), Error> {
        self.training.check()?;
        require(self.training.epochs.is_none(), || {
            "every step draws fresh pairs, so there are no epochs; set steps".to_owned()
        })?;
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

    pub(super) fn lessons(
        &self,
        split: Split,
        step: u64,
        count: usize,
    ) -> Result<Vec<Lesson>, Error> {
        let stream = if split == Split::Training { Stream::Training } else { Stream::Validation };
        let lesson = |index| self.lesson(&mut self.training.rng(stream, step, index), split);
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
        // Rounded, since the last bits of an answer can differ between processors.
        let data = validation.iter().take(256).flat_map(|lesson| {
            let answers = lesson.answers.iter().flatten().map(|a| (a * 16.0).round() as i64 as u64);
            answers.chain([lesson.picture.rows() as u64])
        });
        self.training.fingerprint(&model.id(), self.weights().map(f64::to_bits).chain(data))
    }

    pub(super) fn shard(&self, design: &Design, mut graph: Graph<'_>, lessons: &[Lesson]) -> Shard {
        let (pixels, scalars) = design.stack(lessons.iter().map(|l| (&l.picture, l.turn)));
        let (pixels, scalars) = (graph.constant(pixels), scalars.map(|s| graph.constant(s)));
        let (_, sums) = design.forward(&mut graph, &pixels, scalars.as_ref(), |_| ());

        let losses = self.targets.iter().zip(sums).enumerate().map(|(index, (target, sums))| {
            let odd = target.head.symmetry == Symmetry::Odd;
            let turned = |lesson: &Lesson| {
                lesson.answers[index].map(|a| if odd { a * lesson.turn.sign() } else { a })
            };
            let answers: Vec<Option<f32>> = lessons.iter().map(turned).collect();
            let share = target.weight / self.training.batch_size as f64;
            loss::total_loss(&graph, &target.head, sums, &answers) * share
        });
        let loss = losses.reduce(|a, b| a + b).expect("there is at least one target");
        let gradient = graph.gradient(&loss);
        Shard { loss: floats(loss)[0].into(), gradient, moments: graph.moments }
    }
}
